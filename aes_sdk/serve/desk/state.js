// The class that is open, and the teacher's changes on their way to the service.

import { call, failureIn, launched, UNREACHABLE } from "./api.js";
import { keysIn, local } from "./storage.js";

const UNSENT = "aes-unsent:";
const REFUSED = "aes-refused:";
const POLL_MS = 400;
const RETRY_MS = 1500;

export const state = Vue.shallowReactive({
  room: /** @type {Class | null} */ (null),
  progress: /** @type {Progress | null} */ (null),
  unsent: 0,
  behind: false, // There has been a change since the class was read, so `progress` is out of date.
  stuck: "", // Why the service cannot take the changes that are waiting.
  notice: /** @type {{ text: string, isError?: boolean, isUnsaved?: boolean, undo?: boolean } | null} */ (null),
  step: 0, // The last change, which Undo takes back.
  loads: 0, // How often the class has been read, for what must be read again with it.
});

// Changes that a read which set out before them would not show yet, by essay.
const ahead = /** @type {Map<number, Pick<EssayRow, "version" | "marks" | "status" | "score">>} */ (new Map());
// The essays that were read with their suggestions, and what the teacher has changed in them since.
const essays = Vue.shallowReactive(/** @type {Map<number, Essay>} */ (new Map()));
const edits = Vue.shallowReactive(/** @type {Map<number, Partial<Essay> & { version: number }>} */ (new Map()));
const refused = Vue.shallowRef(keysIn(local, REFUSED));
const forms = Vue.shallowReactive(/** @type {Set<() => string | false>} */ (new Set()));
const foreign = new Set(); // Classes that this tab cannot reach. Their changes wait for one that can.
let wanted = /** @type {string | null} */ (null);
let poll = 0;
let retry = 0;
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
// Whether the suggested grades are up to date, and whether the comments are too.
export const hasGrades = () => state.progress?.stage === "feedback" && !state.unsent && !state.behind;
export const isReady = () => hasGrades() && state.progress?.state === "ready";
export const classPath = (ending = "") => `classes/${opened().id}${ending}`;
/** @param {number | null} number */
export const rowOf = (number) => state.room?.essays.find((row) => row.number === number);

/** @param {Mark} mark @param {Line} line */
export const pointsOf = (mark, { levels, points }) => (levels.length ? (points[levels.indexOf(String(mark))] ?? levels.indexOf(String(mark)) + 1) : Number(mark));

/** @param {Mark[]} marks */
export function totalOf(marks) {
  const { rubric } = opened().settings;
  const sum = rubric.reduce((total, line, index) => total + line.weight * pointsOf(marks[index], line), 0);
  return String(rubric[0].name ? Number(sum.toFixed(2)) : marks[0]);
}

/** A component says when it holds something that was typed and not sent. @param {() => boolean} holds */
export function whileUnsaved(holds, words = "Not saved yet") {
  const form = () => holds() && words;
  forms.add(form);
  Vue.onBeforeUnmount(() => forms.delete(form));
}

export function savedState() {
  if (state.stuck) return "Not saved yet";
  if (state.notice?.isUnsaved || refusedEssays().length) return "A change is not saved";
  return [...forms].map((form) => form()).find(Boolean) || (state.unsent ? "Saving…" : "All saved");
}

/** @param {string} text */
export function tell(text, more = {}) {
  state.notice = { text, ...more };
}

/** @param {unknown} error */
export function complain(error) {
  const failure = failureIn(error);
  if (failure.code !== "unauthorized") tell(failure.message, { isError: true });
  if (failure.code === UNREACHABLE.code) readWhenBack();
}

// Reading the class takes the notice away, and makes each screen ask again for what it lacks.
function readWhenBack() {
  clearTimeout(retry);
  retry = setTimeout(() => openClass(wanted).catch((failure) => failure.code === UNREACHABLE.code && readWhenBack()), RETRY_MS);
}

/** @param {Class} room */
export function show(room) {
  if (room.id !== state.room?.id) forgetSteps();
  if (state.notice?.text === UNREACHABLE.message) tell("The desk is answering again.");
  wanted = room.id;
  if (foreign.delete(room.id)) sendUnsent();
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
    essays.clear();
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
    if (!now || now.state === "ready" || now.stage !== progress.stage) reload();
    else follow(now);
  }, POLL_MS);
}

/** @param {EssayRow} row */
function withChangeAhead(row) {
  const change = ahead.get(row.number);
  return change && change.version > row.version ? { ...row, ...change } : row;
}

/** As it was last read, with the teacher's changes since. @param {number} number @returns {Essay | undefined} */
export function essayOf(number) {
  const essay = essays.get(number);
  return essay && { ...essay, ...edits.get(number) };
}

// Away from them, their suggestions go out of date. Without the service, they are all that there is.
export const forgetEssays = () => state.stuck || essays.clear();

/** @param {number} number */
export async function readEssay(number) {
  const [{ id }, load] = [opened(), state.loads];
  const essay = await call("GET", classPath(`/essays/${number}`));
  const known = essays.get(number);
  const isOvertaken = known && (essay.version < known.version || (essay.version === known.version && load < state.loads));
  if (id !== state.room?.id || isOvertaken) return;
  if (essay.version >= (edits.get(number)?.version ?? 0) && !keysIn(local, UNSENT).some((key) => key.endsWith(`:${number}`))) edits.delete(number);
  essays.set(number, essay);
}

/** The page moves on at once. The change waits in the browser's storage until the service has it. @param {EssayRow} row @param {Change} change */
export function decide(row, change, version = row.version) {
  if (state.notice?.undo) state.notice = null; // Its button would now undo this change.
  state.behind = true;
  const { number } = row;
  const { marks = row.marks, how, ...written } = change;
  const status = how && isMarked(marks) && row.status !== "graded" ? how : row.status;
  ahead.set(number, { version: version + 1, marks, status, score: how && isMarked(marks) ? totalOf(marks) : row.score });
  edits.set(number, { ...edits.get(number), ...written, ...("comment" in written && { comment_is_settled: true }), version: version + 1 });
  state.room = { ...opened(), essays: opened().essays.map(withChangeAhead) };
  const key = `${UNSENT}${Date.now()}:${String(++changes).padStart(6, "0")}:${number}`;
  local[key] = JSON.stringify({ id: state.room.id, number, body: { version, ...change } });
  sendUnsent();
}

// A comment or note that the service refused is kept until the teacher has chosen.
export const refusedEssays = () => refused.value.map((key) => rowOf(Number(key.slice(REFUSED.length)))).filter((row) => row !== undefined);
/** @param {number} number @returns {Change | null} */
export const refusedFor = (number) => JSON.parse((refused.value.includes(REFUSED + number) && local[REFUSED + number]) || "null");

/** @param {number | ""} number With "", those of all essays. */
export function forgetRefused(number) {
  for (const key of keysIn(local, REFUSED + number)) delete local[key];
  refused.value = keysIn(local, REFUSED);
  state.notice = null;
}
addEventListener("storage", () => (refused.value = keysIn(local, REFUSED)));

export function sendUnsent() {
  state.unsent = unsentKeys().length;
  sending ??= sendAll().finally(() => (sending = null));
  return sending;
}

/** @param {string} key @returns {string} */
const classOf = (key) => JSON.parse(local[key] ?? "{}").id;
// All tabs share the storage, also those with another school's key or another course's launch.
const unsentKeys = () => keysIn(local, UNSENT).filter((key) => (launched ? classOf(key) === launched : !foreign.has(classOf(key))));

async function sendAll() {
  let sent = false;
  for (let [key] = unsentKeys(); key; [key] = unsentKeys()) {
    // Under a lock, or two tabs could send one essay's changes out of order.
    const send = () => local[key] && sendOne(key, JSON.parse(local[key]));
    await (local instanceof Storage && navigator.locks ? navigator.locks.request(UNSENT, send) : send());
    sent = true;
    state.unsent = unsentKeys().length;
    if (state.stuck) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  Object.assign(state, { stuck: "", unsent: 0 });
  if (sent && wanted) reload();
}

/** @param {string} key @param {Unsent} unsent */
async function sendOne(key, { id, number, body }) {
  try {
    const { step } = await call("PATCH", `classes/${id}/essays/${number}`, body);
    if (id === wanted) madeStep(step);
  } catch (error) {
    const failure = failureIn(error);
    // A desk that was started again wants its new token, which the tab that it opens will bring.
    state.stuck = failure.code === "unauthorized" ? UNREACHABLE.message : failure.mayPass ? failure.message : "";
    if (state.stuck) return;
    if (id !== state.room?.id && ["unknown_class", "missing_scope"].includes(failure.code)) return void foreign.add(id);
    refuse(number, failure.message);
  }
  state.stuck = "";
  delete local[key];
}

/** Later changes to this essay were made on top of the refused one, so they go with it. @param {number} number @param {string} message */
function refuse(number, message) {
  const keys = unsentKeys().filter((key) => key.endsWith(`:${number}`));
  const { comment, notes, marks } = Object.assign({}, refusedFor(number), ...keys.map((key) => JSON.parse(local[key]).body));
  if (comment || notes?.length) local[REFUSED + number] = JSON.stringify({ comment, notes });
  for (const key of keys) delete local[key];
  refused.value = keysIn(local, REFUSED);
  ahead.delete(number);
  edits.delete(number);
  const row = rowOf(number);
  const lost = row ? `${marks ? ` You gave: ${listOf(marks)}.` : ""}${refusedFor(number) ? " What you typed is kept beside that essay." : ""}` : "";
  tell(`${row ? `${row.name || row.id}: ` : ""}${message}${lost}`, { isError: true, isUnsaved: true });
}

/** Take back a step, and give the numbers of its essays, or null if that was refused. @param {number} step @returns {Promise<number[] | null>} */
export async function undo(step) {
  const undone = await call("POST", classPath("/undo"), { step }).catch(complain);
  stepsHere = stepsHere.filter((other) => other !== step);
  await reload();
  return undone?.essays ?? null;
}
