// The browser's storage. In another site's frame it may be refused, and a plain object stands in.

/** @param {"localStorage" | "sessionStorage"} name @returns {Record<string, string>} */
function open(name) {
  try {
    return window[name];
  } catch {
    return name === "sessionStorage" && window !== top ? inFrameName() : {};
  }
}

// An LTI launch passes through several pages, and a frame's name outlasts them. A window's would
// not do, since any site can open a window under a name of its choice.
function inFrameName() {
  const kept = Object.fromEntries(new URLSearchParams(window.name));
  /** @param {boolean} isDone */
  function written(isDone) {
    window.name = String(new URLSearchParams(kept));
    return isDone;
  }
  return new Proxy(kept, { set: (_, key, value) => written(Reflect.set(kept, key, value)), deleteProperty: (_, key) => written(Reflect.deleteProperty(kept, key)) });
}

export const local = open("localStorage");
export const session = open("sessionStorage");

/** @param {Record<string, string>} storage @param {string} start */
export const keysIn = (storage, start) => Object.keys(storage).filter((key) => key.startsWith(start)).sort();
