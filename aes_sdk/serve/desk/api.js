// Calls to the service. An LMS that builds its own screens makes the same ones.

import { local, session } from "./storage.js";

const KEY = "aes-key";
// In localStorage, which all tabs share and, unlike a cookie, no other port of this machine gets.
const TOKEN = "aes-token";
export const UNREACHABLE = {
  code: "unreachable",
  message: "The desk is not answering. If its window was closed, start it again. What was saved is safe.",
};
const TOO_LARGE = {
  code: "too_large",
  message: "These files are larger than your school's server takes. Add them in parts, or ask its administrator.",
};

// The class that an LMS has opened the desk on. Its token, which the launch's page has stored, reaches no other.
export const launched = new URLSearchParams(location.search).get("launch");

export const access = Vue.reactive({ needsKey: false, needsToken: false, hasKey: !launched && Boolean(session[KEY]) });

export class Failure extends Error {
  /** @param {{ code: string, message: string, problem?: string, facts?: Record<string, any> }} error @param {number} status */
  constructor({ code, message, problem = code, facts = {} }, status) {
    super(message);
    this.code = code;
    this.problem = problem;
    this.facts = facts;
    // Nothing was decided, so the same request may be sent again.
    this.mayPass = [0, 401, 408, 502, 503, 504, 507].includes(status);
  }
}

/** Any other error is a bug, and must not be shown as if the service had said it. @param {unknown} error */
export function failureIn(error) {
  if (error instanceof Failure) return error;
  throw error;
}

/** @param {string | null} key */
export function useKey(key) {
  if (key) session[KEY] = key;
  else delete session[KEY];
  access.hasKey = Boolean(key);
}

const credential = () => (launched ? session[`aes-launch-${launched}`] : (session[KEY] ?? local[TOKEN]));

// Keep the token of an address such as /#token=..., unless it is from an earlier start.
export async function takeToken() {
  const [, token] = location.hash.match(/^#token=(\w+)/) ?? [];
  if (!token || launched) return;
  history.replaceState(null, "", "#/");
  const headers = { Authorization: `Bearer ${token}` };
  if (!(await fetch("v1/model", { headers }).catch(() => null))?.ok) return;
  local[TOKEN] = token;
  useKey(null);
  access.needsKey = false;
}

/** The desk was started again, and the tab that it opened has the new token. @param {() => void} then */
export function onNewToken(then) {
  addEventListener("storage", (event) => {
    if (event.key !== TOKEN || !access.needsKey) return;
    access.needsKey = false;
    then();
  });
}

// XMLHttpRequest, since fetch does not tell how far an upload is.
/** @param {string} method @param {string} path @param {any} [body] @param {(share: number) => void} [onUpload] @returns {Promise<XMLHttpRequest>} */
function send(method, path, body, onUpload) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, `v1/${path}`);
    request.responseType = "blob";
    const key = credential();
    if (key) request.setRequestHeader("Authorization", `Bearer ${key}`);
    if (onUpload) request.upload.onprogress = (event) => onUpload(event.loaded / event.total);
    request.onerror = () => reject(new Failure(UNREACHABLE, 0));
    request.onload = async () => {
      if (request.status === 401 && key === credential()) {
        access.needsToken = /realm="token"/.test(request.getResponseHeader("WWW-Authenticate") ?? "");
        access.needsKey = true;
      }
      if (request.status < 400) resolve(request);
      else reject(await failureOf(request));
    };
    const isJson = body && !(body instanceof FormData);
    if (isJson) request.setRequestHeader("Content-Type", "application/json");
    request.send(isJson ? JSON.stringify(body) : body);
  });
}

/** @param {XMLHttpRequest} request */
async function failureOf(request) {
  try {
    return new Failure(JSON.parse(await request.response.text()).error, request.status);
  } catch {
    return new Failure(request.status === 413 ? TOO_LARGE : UNREACHABLE, request.status); // A proxy's page.
  }
}

/** @param {string} method @param {string} path @param {object} [body] @param {(share: number) => void} [onUpload] */
export async function call(method, path, body, onUpload) {
  const text = await (await send(method, path, body, onUpload)).response.text();
  return text ? JSON.parse(text) : null;
}

/** @param {string} path @returns {Promise<string>} */
export const readFile = async (path) => (await send("GET", path)).response.text();

/** @param {string} path */
export async function saveFile(path) {
  const request = await send("GET", path);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(request.response);
  link.download = decodeURIComponent(request.getResponseHeader("Content-Disposition")?.split("''")[1] ?? "download");
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return link.download;
}
