// The page on which a student hands in. The service keeps what they type, and so does this tab
// until the service has it.

import { session } from "../../desk/storage.js";

/**
 * @typedef {{ title: string, task: string, words: [number | null, number | null] | null, name: string,
 *   is_open: boolean, typed: string | null, handed_in: { text: string, at: string } | null, turns: number,
 *   turns_left: number, place: number | null, feedback: { html: string, on: "newest" | "earlier" | "marked" } | null }} Work
 */

const TOKEN = `aes-launch-${new URLSearchParams(location.search).get("launch")}`;
const UNSAVED = `${TOKEN}-unsaved`;
const SAVE_MS = 3000;
const LONGEST_LAST_REQUEST = 20_000; // Characters that a browser still sends from a page that is closing.
const AWAY = "The connection is down. Your writing is still here: keep this page open, and try again in a moment.";
const FULL = "The school's server has run out of space, so this was not saved there. Your writing is still here: keep this page open, and tell your teacher.";
const HEADINGS = { newest: "Feedback on what you handed in", earlier: "Feedback on an earlier draft", marked: "Your marked work" };

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {number} number @param {string} one */
const count = (number, one) => `${number.toLocaleString("en")} ${one}${number === 1 ? "" : "s"}`;
// The service has escaped every word of the student's in the feedback.
const trusted = /** @type {any} */ (window).trustedTypes?.createPolicy("feedback", { createHTML: String });
const box = /** @type {HTMLTextAreaElement} */ (part("text"));
const picker = /** @type {HTMLInputElement} */ (part("file"));
const token = session[TOKEN];

/** @type {Work} */
let work;
let [saved, earlierText, isBusy, saveTimer, pollTimer] = ["", "", false, 0, 0];
// One request at a time, so that an old text or answer never overtakes a newer one.
let last = Promise.resolve();

class Refusal extends Error {}

/** @param {string} method @param {string} path @param {object} [body] */
function call(method, path, body) {
  const headers = { Authorization: `Bearer ${token}`, ...(body instanceof FormData ? {} : { "Content-Type": "application/json" }) };
  const answer = last.then(async () => {
    const keepalive = box.value.length < LONGEST_LAST_REQUEST && method === "PUT";
    const response = await fetch(path, { method, headers, body: body instanceof FormData ? body : JSON.stringify(body), keepalive, signal: AbortSignal.timeout(120_000) });
    if (response.status === 413) throw new Refusal("This is too large. Leave out the pictures, or copy your writing into the box.");
    const found = response.status === 204 ? null : await response.json();
    if (response.status >= 500) throw new Error(found.error.code);
    const kept = box.value === saved ? " What you wrote is kept." : " Copy your writing first: it is not all saved.";
    if (!response.ok) throw new Refusal(found.error.message + (response.status === 401 ? kept : ""));
    return found;
  });
  last = answer.catch(() => {});
  return answer;
}

/** A screen reader would read out a text that is set again. @param {string} id @param {string} text */
function say(id, text) {
  if (part(id).textContent !== text) part(id).textContent = text;
}

/** @param {unknown} error */
function complain(error) {
  const { message } = /** @type {Error} */ (error);
  say("problem", error instanceof Refusal ? message : message === "disk_full" ? FULL : AWAY);
}

const isHandedIn = () => box.value.trim() === work.handed_in?.text.trim();

function status() {
  const { handed_in, is_open } = work;
  const when = handed_in && new Date(handed_in.at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const closed = is_open ? "" : " Your teacher is not taking any more work here.";
  if (!handed_in) return closed.trim();
  if (isHandedIn()) return `✓ Handed in on ${when}.${closed}`;
  return `Your changes are not handed in${is_open ? " yet" : ""}. Your teacher has your version of ${when}.${closed}`;
}

function turns() {
  if (work.feedback?.on === "marked") return "Your teacher has marked this. The grade that counts is in your course's gradebook.";
  if (!work.is_open) return "";
  const left = work.turns_left - (work.place ? 1 : 0);
  const again = "You can change your answer and hand it in again.";
  if (!work.handed_in) return left ? `You can get feedback ${left === 1 ? "once" : `${left} times`}. Hand in a draft, read the feedback, improve your work and hand it in again. Your teacher can see each draft, and marks the last.` : "";
  if (left) return `You can get feedback ${count(left, "more time")}. ${again}`;
  return work.turns ? `You have no more turns for feedback. ${again}` : again;
}

function words() {
  const [fewest, most] = work.words ?? [];
  const wanted = fewest && most ? `${fewest} to ${most}` : fewest ? `at least ${fewest}` : most && `at most ${most}`;
  return count(box.value.match(/\S+/g)?.length ?? 0, "word") + (wanted ? ` (write ${wanted})` : "");
}

function showBox() {
  say("words", words());
  say("saved", box.value === saved ? (box.value && !isHandedIn() ? "Saved, but not handed in" : "") : "Not saved yet");
  say("status", status());
  say("turns", turns());
  say("hand-in", work.turns_left ? "Hand in and get feedback" : "Hand in");
  part("status").classList.toggle("done", isHandedIn());
  part("hand-in").toggleAttribute("disabled", isBusy || isHandedIn());
  part("choose").toggleAttribute("disabled", isBusy);
  part("actions").hidden = !work.is_open;
  box.readOnly = isBusy || !work.is_open;
}

/** @param {Work} latest */
function show(latest) {
  const { feedback, place } = latest;
  if (feedback?.html !== work?.feedback?.html) part("feedback").innerHTML = trusted?.createHTML(feedback?.html ?? "") ?? feedback?.html ?? "";
  work = latest;
  document.title = work.title;
  say("title", work.title);
  say("name", work.name);
  say("task", work.task);
  say("about", place || !feedback ? "Feedback" : HEADINGS[feedback.on]);
  const waiting = place === 1 ? "Your feedback is being made." : `You are number ${place} in the queue for feedback.`;
  say("place", place ? `${waiting} You can wait here, or come back later.` : "");
  part("task").hidden = !work.task;
  part("work").hidden = false;
  part("panel").hidden = !(feedback || place);
  part("feedback").hidden = Boolean(place);
  showBox();
  clearTimeout(pollTimer);
  // Those far back ask seldom, which leaves the service its time for making feedback.
  if (place) pollTimer = setTimeout(poll, Math.min(500 + 150 * place, 15_000));
}

async function poll() {
  try {
    show(await call("GET", "work"));
  } catch (error) {
    if (error instanceof Refusal) complain(error);
    else pollTimer = setTimeout(poll, 5000);
  }
}

/** @param {string} text */
function noteSaved(text) {
  saved = text;
  if (box.value === text) delete session[UNSAVED];
}

async function save() {
  const text = box.value;
  clearTimeout(saveTimer);
  saveTimer = 0;
  try {
    if (text !== saved) {
      await call("PUT", "work/typed", { text });
      if ([AWAY, FULL].includes(part("problem").textContent ?? "")) say("problem", "");
    }
    noteSaved(text);
    if (box.value !== text) onInput();
  } catch (error) {
    complain(error);
    if (!(error instanceof Refusal)) saveTimer ||= setTimeout(save, 2 * SAVE_MS);
  }
  showBox();
}

function onInput() {
  saveTimer ||= setTimeout(save, SAVE_MS);
  showBox();
  session[UNSAVED] = box.value;
}

/** @param {() => Promise<void>} task */
async function whileBusy(task) {
  isBusy = true;
  say("problem", "");
  showBox();
  await task().catch(complain);
  isBusy = false;
  showBox();
}

async function handIn() {
  const text = box.value;
  show(await call("POST", "work", { text }));
  noteSaved(text);
  part("put-back").hidden = true;
  if (work.place) part("about").focus();
}

/** @param {File} file */
async function useFile(file) {
  const form = new FormData();
  form.append("file", file);
  const { text, has_picture } = await call("POST", "work/file", form);
  [earlierText, box.value] = [box.value, text];
  part("put-back").hidden = !earlierText.trim();
  if (has_picture) say("problem", "Only the words of your file are in the box. Pictures cannot be handed in here.");
  onInput();
}

box.addEventListener("input", onInput);
part("hand-in").addEventListener("click", () => whileBusy(handIn));
part("choose").addEventListener("click", () => picker.click());
picker.addEventListener("change", () => {
  const [file] = picker.files ?? [];
  if (file) whileBusy(() => useFile(file)).then(() => (picker.value = ""));
});
part("put-back").addEventListener("click", () => {
  box.value = earlierText;
  part("put-back").hidden = true;
  onInput();
});
// A file that is dropped would replace the page.
addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  const [file] = event.dataTransfer?.files ?? [];
  if (file) event.preventDefault();
  if (file && !box.readOnly) whileBusy(() => useFile(file));
});
document.addEventListener("visibilitychange", () => work && document.hidden && save());
box.addEventListener("blur", save);

try {
  const first = await call("GET", "work");
  box.value = first.typed ?? first.handed_in?.text ?? "";
  saved = box.value;
  box.value = session[UNSAVED] ?? saved;
  show(first);
  save();
} catch (error) {
  // A launch that has run out may still save, and the next one may not get this frame's storage.
  if (session[UNSAVED]) await call("PUT", "work/typed", { text: session[UNSAVED] }).catch(() => {});
  say("title", "This could not be opened");
  say("problem", error instanceof Refusal ? error.message : "The connection is down. Open the assignment again in a moment.");
}
