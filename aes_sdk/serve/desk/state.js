// The class that is open, and the teacher's changes on their way to the service.

import { call, failureIn } from "./api.js";

const UNSENT = "aes-unsent:";
const REFUSED = "aes-refused:";
const POLL_MS = 600;
const RETRY_MS = 1500;

export const state = Vue.shallowReactive({
  room: /** @type {Class | null} */ (null),
  progress: /** @type {Progress | null} */ (null),
  unsent: 0,
  behind: false, // There has been a change since the class was read, so `progress` is out of date.
  stuck: false, // The service cannot be reached, and changes are waiting.
  notice: /** @type {{ text: string, isError?: boolean, undo?: boolean } | null} */ (null),
  step: 0, // The last change, which Undo takes back.
  loads: 0, // How often the class has been read, for what must be read again with it.
});

// Changes that a read which set out before them would not show yet, by essay.
const ahead = /** @type {Map<number, Pick<EssayRow, "version" | "marks" | "status">>} */ (new Map());
let wanted = /** @type {string | null} */ (null);
let poll = 0;
let reads = 0;
let sending = /** @type {Promise<void> | null} */ (null);
let changes = 0;
let stepsHere = /** @type {number[]} */ ([]); // Undo takes these first, even if another tab has made a later one.

// The class, for the screens that are only shown while one is open.
export function opened() {
  if (!state.room) throw new Error("No class is open.");
  return state.room;
}

/** @param {Mark[]} marks */
export const isMarked = (marks) => marks.length > 0 && !marks.includes(null);
/** @param {Mark[]} marks */
export const listOf = (marks) => marks.map((mark) => mark ?? "no mark").join(", ") || "no mark";
export const isReady = () => state.progress?.state === "ready" && !state.unsent && !state.behind;
export const classPath = (ending = "") => `classes/${opened().id}${ending}`;
/** @param {number | null} number */
export const rowOf = (number) => state.room?.essays.find((row) => row.number === number);

/** @param {string} text */
export function tell(text, more = {}) {
  state.notice = { text, ...more };
}

/** @param {unknown} error */
export function complain(error) {
  const failure = failureIn(error);
  if (failure.code !== "unauthorized") tell(failure.message, { isError: true });
}

/** @param {Class} room */
export function show(room) {
  if (room.id !== state.room?.id) forgetSteps();
  wanted = room.id;
  reads += 1;
  state.room = { ...room, essays: room.essays.map(withChangeAhead) };
  stepsHere = stepsHere.filter((step) => step <= room.step);
  state.step = stepsHere.at(-1) ?? room.step;
  state.loads += 1;
  follow(room.progress);
}

/** The class must be read again after this. @param {number} step */
export function madeStep(step) {
  reads += 1; // A read that is under way does not know of this step.
  state.step = step;
  stepsHere.push(step);
}

// After a change that Undo cannot take back, the steps before it are no longer the last thing done.
export function forgetSteps() {
  stepsHere = [];
  if (state.notice?.undo) state.notice = null;
}

export const isStepFromHere = () => stepsHere.includes(state.step);

/** @param {string | null} id */
export async function openClass(id) {
  wanted = id;
  if (state.room && state.room.id !== id) {
    state.room = state.progress = null;
    forgetSteps();
  }
  if (!id) return;
  const [read, saved] = [++reads, state.unsent ? null : changes];
  const room = await call("GET", `classes/${id}`);
  if (read !== reads || wanted !== id) return;
  if (saved === changes) state.behind = false;
  show(room);
}

export const reload = () => openClass(wanted).catch(complain);

/** @param {Progress} progress */
function follow(progress) {
  clearTimeout(poll);
  state.progress = progress;
  if (progress.state === "ready") return;
  const id = wanted;
  poll = setTimeout(async () => {
    const now = await call("GET", `classes/${id}/progress`).catch((failure) => (failure.mayPass ? progress : null));
    if (id !== wanted) return;
    if (!now || now.state === "ready") reload();
    else follow(now);
  }, POLL_MS);
}

/** @param {EssayRow} row */
function withChangeAhead(row) {
  const change = ahead.get(row.number);
  return change && change.version > row.version ? { ...row, ...change } : row;
}

/** The page moves on at once. The change waits in the browser's storage until the service has it. @param {EssayRow} row @param {Change} change */
export function decide(row, change, version = row.version) {
  if (state.notice?.undo) state.notice = null; // Its button would now undo this change.
  state.behind = true;
  const { number } = row;
  const marks = change.marks ?? row.marks;
  const status = change.how && isMarked(marks) && row.status !== "graded" ? change.how : row.status;
  ahead.set(number, { version: version + 1, marks, status });
  state.room = { ...opened(), essays: opened().essays.map(withChangeAhead) };
  const key = `${UNSENT}${Date.now()}:${String(++changes).padStart(6, "0")}:${number}`;
  localStorage[key] = JSON.stringify({ id: state.room.id, number, body: { version, ...change } });
  sendUnsent();
}

/** A comment that was typed in this tab and refused. It is kept until the teacher has chosen. @param {number} number */
export const refusedComment = (number) => sessionStorage.getItem(REFUSED + number);
/** @param {number} number */
export const forgetRefused = (number) => sessionStorage.removeItem(REFUSED + number);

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
  for (let [key] = unsentKeys(); key; [key] = unsentKeys()) {
    // Under a lock, or two tabs could send one essay's changes out of order.
    const send = () => localStorage[key] && sendOne(key, JSON.parse(localStorage[key]));
    await (navigator.locks ? navigator.locks.request(UNSENT, send) : send());
    sent = true;
    state.unsent = unsentKeys().length;
    if (state.stuck) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  Object.assign(state, { stuck: false, unsent: 0 });
  if (sent && wanted) reload();
}

/** @param {string} key @param {Unsent} unsent */
async function sendOne(key, { id, number, body }) {
  try {
    const { step } = await call("PATCH", `classes/${id}/essays/${number}`, body);
    if (id === wanted) madeStep(step);
  } catch (error) {
    const failure = failureIn(error);
    state.stuck = failure.mayPass;
    if (state.stuck) return;
    // Later changes to this essay were made on top of this one.
    for (const refused of unsentKeys().filter((other) => other.endsWith(`:${number}`))) {
      const { comment } = JSON.parse(localStorage[refused]).body;
      if (comment && failure.code === "conflict") sessionStorage[REFUSED + number] = comment;
      localStorage.removeItem(refused);
    }
    ahead.delete(number);
    const row = rowOf(number);
    const typed = refusedComment(number) ? " What you typed is kept beside that essay." : body.marks ? ` You gave: ${listOf(body.marks)}.` : "";
    tell(`${row ? `${row.name || row.id}: ` : ""}${failure.message}${typed}`, { isError: true });
  }
  state.stuck = false;
  localStorage.removeItem(key);
}

/** Take back a step, and give the numbers of its essays, or null if that was refused. @param {number} step @returns {Promise<number[] | null>} */
export async function undo(step) {
  const undone = await call("POST", classPath("/undo"), { step }).catch(complain);
  stepsHere = stepsHere.filter((other) => other !== step);
  await reload();
  return undone?.essays ?? null;
}
