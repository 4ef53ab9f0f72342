// The class that is open, and the teacher's changes on their way to the service.

import { call } from "./api.js";

const UNSENT = "aes-unsent:";
const POLL_MS = 600;
const RETRY_MS = 1500;

export const state = Vue.shallowReactive({
  room: null,
  progress: null,
  unsent: 0,
  behind: false, // There has been a change since the class was read, so `progress` is out of date.
  stuck: false, // The service cannot be reached, and changes are waiting.
  notice: null, // { text, isError, undo }
  step: 0, // The last change, which Undo takes back.
  loads: 0, // How often the class has been read, for what must be read again with it.
});

// Changes that a read which set out before them would not show yet, by essay.
const ahead = new Map();
let wanted = null;
let poll = null;
let reads = 0;
let sending = null;
let changes = 0;

export const isMarked = (marks) => marks.length > 0 && !marks.includes(null);
export const isReady = () => state.progress.state === "ready" && !state.unsent && !state.behind;
export const classPath = (ending = "") => `classes/${state.room.id}${ending}`;
export const rowOf = (number) => state.room.essays.find((row) => row.number === number);

export function tell(text, more = {}) {
  state.notice = { text, ...more };
}

export function complain(failure) {
  if (failure.code !== "unauthorized") tell(failure.message, { isError: true });
}

export function show(room) {
  wanted = room.id;
  reads += 1;
  state.room = { ...room, essays: room.essays.map(withChangeAhead) };
  state.step = room.step;
  state.loads += 1;
  follow(room.progress);
}

export async function openClass(id) {
  wanted = id;
  if (state.room?.id !== id) state.room = state.progress = null;
  if (!id) return;
  const [read, saved] = [++reads, state.unsent ? null : changes];
  const room = await call("GET", `classes/${id}`);
  if (read !== reads || wanted !== id) return;
  if (saved === changes) state.behind = false;
  show(room);
}

export const reload = () => openClass(wanted).catch(complain);

function follow(progress) {
  clearTimeout(poll);
  state.progress = progress;
  if (progress.state === "ready") return;
  const id = wanted;
  poll = setTimeout(async () => {
    const now = await call("GET", `classes/${id}/progress`).catch((e) => (e.mayPass ? progress : null));
    if (id !== wanted) return;
    if (!now || now.state === "ready") reload();
    else follow(now);
  }, POLL_MS);
}

function withChangeAhead(row) {
  const change = ahead.get(row.number);
  return change && change.version > row.version ? { ...row, ...change } : row;
}

// The page moves on at once. The change waits in the browser's storage until the service has it.
export function decide(number, change) {
  if (state.notice?.undo) state.notice = null; // Its button would now undo this change.
  state.behind = true;
  const row = rowOf(number);
  const body = { version: row.version, ...change };
  const marks = change.marks ?? row.marks;
  const status = change.marks && isMarked(marks) && row.status !== "graded" ? change.how : row.status;
  ahead.set(number, { version: row.version + 1, marks, status });
  state.room = { ...state.room, essays: state.room.essays.map(withChangeAhead) };
  const key = `${UNSENT}${Date.now()}:${String(++changes).padStart(6, "0")}:${number}`;
  localStorage[key] = JSON.stringify({ id: state.room.id, number, body });
  sendUnsent();
}

export function sendUnsent() {
  state.unsent = unsentKeys().length;
  sending ??= sendAll().finally(() => (sending = null));
  return sending;
}

function unsentKeys() {
  return Object.keys(localStorage).filter((key) => key.startsWith(UNSENT)).sort();
}

async function sendAll() {
  let sent = false;
  for (let key; (key = unsentKeys()[0]); state.unsent = unsentKeys().length) {
    // Under a lock, or two tabs could send one essay's changes out of order.
    const send = () => localStorage[key] && sendOne(key, JSON.parse(localStorage[key]));
    await (navigator.locks ? navigator.locks.request(UNSENT, send) : send());
    sent = true;
    if (state.stuck) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  state.stuck = false;
  if (sent && wanted) reload();
}

async function sendOne(key, { id, number, body }) {
  try {
    const { step } = await call("PATCH", `classes/${id}/essays/${number}`, body);
    if (id === wanted) state.step = step;
  } catch (failure) {
    if ((state.stuck = failure.mayPass)) return;
    // Later changes to this essay were made on top of this one.
    unsentKeys().filter((own) => own.endsWith(`:${number}`)).forEach((own) => localStorage.removeItem(own));
    ahead.delete(number);
    complain(failure);
  }
  state.stuck = false;
  localStorage.removeItem(key);
}

// Take back the last change, and give the numbers of its essays.
export async function undo() {
  await sendUnsent();
  try {
    const { essays } = await call("POST", classPath("/undo"), { step: state.step });
    const row = essays.length === 1 && rowOf(essays[0]);
    await reload();
    tell(row ? "The last change is undone." : `The change to ${essays.length} essays is undone.`);
    return essays;
  } catch (failure) {
    complain(failure);
    await reload();
    return [];
  }
}
