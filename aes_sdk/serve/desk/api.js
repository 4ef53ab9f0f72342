// Calls to the service. An LMS that builds its own screens makes the same ones.

const KEY = "aes-key";
// In localStorage, which all tabs share and, unlike a cookie, no other port of this machine gets.
const TOKEN = "aes-token";
const UNREACHABLE =
  "The desk is not answering. If its window was closed, start it again. What was saved is safe.";

export const access = Vue.reactive({ needsKey: false, needsToken: false, hasKey: Boolean(sessionStorage[KEY]) });

export class Failure extends Error {
  constructor(code, message, status) {
    super(message);
    this.code = code;
    // Nothing was decided, so the same request may be sent again.
    this.mayPass = [0, 401, 408, 502, 503, 504].includes(status);
  }
}

export function useKey(key) {
  if (key) sessionStorage[KEY] = key;
  else sessionStorage.removeItem(KEY);
  access.hasKey = Boolean(key);
}

const credential = () => sessionStorage[KEY] ?? localStorage[TOKEN];

// Keep the token of an address such as /#token=..., unless it is from an earlier start.
export async function takeToken() {
  const [, token] = location.hash.match(/^#token=(\w+)/) ?? [];
  if (!token) return;
  history.replaceState(null, "", "#/");
  const headers = { Authorization: `Bearer ${token}` };
  if (!(await fetch("v1/model", { headers }).catch(() => null))?.ok) return;
  localStorage[TOKEN] = token;
  useKey(null);
  access.needsKey = false;
}

// The desk was started again, and the tab that it opened has the new token.
export function onNewToken(then) {
  addEventListener("storage", (event) => {
    if (event.key !== TOKEN || !access.needsKey) return;
    access.needsKey = false;
    then();
  });
}

// XMLHttpRequest, since fetch does not tell how far an upload is.
function send(method, path, body, onUpload) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, `v1/${path}`);
    request.responseType = "blob";
    const key = credential();
    if (key) request.setRequestHeader("Authorization", `Bearer ${key}`);
    if (onUpload) request.upload.onprogress = (event) => onUpload(event.loaded / event.total);
    request.onerror = () => reject(new Failure("unreachable", UNREACHABLE, 0));
    request.onload = async () => {
      if (request.status === 401 && key === credential()) {
        access.needsToken = /realm="token"/.test(request.getResponseHeader("WWW-Authenticate"));
        access.needsKey = true;
      }
      if (request.status < 400) resolve(request);
      else reject(await failureOf(request));
    };
    if (body && !(body instanceof FormData)) {
      request.setRequestHeader("Content-Type", "application/json");
      body = JSON.stringify(body);
    }
    request.send(body);
  });
}

async function failureOf(request) {
  try {
    const { code, message } = JSON.parse(await request.response.text()).error;
    return new Failure(code, message, request.status);
  } catch {
    return new Failure("unreachable", UNREACHABLE, request.status);
  }
}

export async function call(method, path, body, onUpload) {
  const text = await (await send(method, path, body, onUpload)).response.text();
  return text ? JSON.parse(text) : null;
}

export async function saveFile(path) {
  const request = await send("GET", path);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(request.response);
  link.download = decodeURIComponent(request.getResponseHeader("Content-Disposition").split("''")[1]);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return link.download;
}
