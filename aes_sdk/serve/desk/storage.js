// The browser's storage. In another site's frame it may be refused, and a plain object stands in.

/** @param {"localStorage" | "sessionStorage"} name @returns {Record<string, string>} */
function open(name) {
  try {
    return window[name];
  } catch {
    return {};
  }
}

export const local = open("localStorage");
export const session = open("sessionStorage");

/** @param {Record<string, string>} storage @param {string} start */
export const keysIn = (storage, start) => Object.keys(storage).filter((key) => key.startsWith(start)).sort();
