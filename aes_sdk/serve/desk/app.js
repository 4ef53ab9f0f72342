// The frame around the screens, and which screen an address stands for: #/CLASS/SCREEN/ESSAY.

import { access, call, failureIn, launched, onNewToken, takeToken, useKey } from "./api.js";
import { concernsBanner } from "./concerns.js";
import { Download } from "./download.js";
import { Essays } from "./essays.js";
import { Grade } from "./grade.js";
import { Home } from "./home.js";
import { Overview } from "./overview.js";
import { Review } from "./review.js";
import { Rubric } from "./rubric.js";
import { Send } from "./send.js";
import { complain, forgetEssays, forgetRefused, isStepFromHere, listOf, openClass, opened, refusedEssays, reload, rowOf, savedState, sendUnsent, state, tell, undo } from "./state.js";
import { local, session } from "./storage.js";
import { action, ask, busy, field, go, heading, link, nameOf, problem, questionDialog, tags } from "./ui.js";

const { h, nextTick, reactive, shallowRef } = Vue;
const { a, button, div, form, header, img, li, main, nav, ol, p, span } = tags;
/** @type {Record<string, string>} */
const STEPS = { essays: "Essays", rubric: "Rubric", grade: "Grade", class: "Class", download: "Download", ...(launched && { send: "Send grades" }) };
/** @type {Record<string, object>} */
const SCREENS = { essays: Essays, rubric: Rubric, grade: Grade, class: Overview, download: Download, essay: Review, ...(launched && { send: Send }) };
const NEED_A_RUBRIC = ["grade", "class", "download", "send"];
const NOTICE_MS = 8000;
const HAND_INS_MS = 30_000;
const EARLIER_STEP = "Undo takes back the last change to marks, a comment or the rubric, and that was made earlier or in another window. " +
  "It does not take back adding or removing essays, giving one away, or merging students.";

const route = shallowRef(/** @type {Route} */ ({ id: null, screen: "class", number: 0 }));
const undone = shallowRef(/** @type {number[]} */ ([]));
const login = reactive({ key: "", error: "" });
let isUndoing = false;

async function navigate() {
  const [, id, screen, number] = location.hash.split("/");
  if (launched && id !== launched) return location.replace(`#/${launched}/essays`);
  const isOpen = state.room?.id === id;
  route.value = { id: id || null, screen: Object.hasOwn(SCREENS, screen) ? screen : "class", number: Number(number) };
  scrollTo(0, 0);
  await nextTick(); // The screen that is left saves what it holds.
  if (screen !== "essay") forgetEssays();
  const opening = openClass(id || null).catch((failure) => {
    complain(failure);
    if (!(failure.mayPass || launched)) go("#/");
  });
  if (!isOpen) await opening;
  await nextTick();
  if (!document.activeElement?.closest("main")) document.querySelector("h1")?.focus({ preventScroll: true });
}

/** @param {Class} before @param {number[]} numbers */
function whatWasUndone(before, numbers) {
  if (JSON.stringify(before.settings.rubric) !== JSON.stringify(opened().settings.rubric)) return "The change to the rubric is undone.";
  if (numbers.length > 1) return `The change to ${numbers.length} essays is undone.`;
  const [old, row] = [before.essays.find((other) => other.number === numbers[0]), rowOf(numbers[0])];
  if (!old || !row) return "That change is undone.";
  const name = route.value.screen === "grade" && local["aes-hide-names"] === "true" ? "this essay" : nameOf(row);
  const [given, now] = [listOf(old.marks), listOf(row.marks)];
  return `The change for ${name} is undone${given === now ? "" : `: ${given} → ${now}`}.`;
}

async function takeBack() {
  if (isUndoing) return;
  isUndoing = true;
  try {
    await sendUnsent();
    const { step, room } = state;
    if (!step || !room || !(isStepFromHere() || (await ask("Undo an earlier change?", EARLIER_STEP, "Undo it")))) return;
    const numbers = await undo(step);
    if (!numbers || state.room?.id !== room.id) return;
    undone.value = numbers;
    tell(whatWasUndone(room, numbers));
  } finally {
    isUndoing = false;
  }
}

/** @param {ControlEvent} event */
async function signIn(event) {
  event.preventDefault();
  useKey(login.key.replace(/[^!-~]/g, ""));
  try {
    await call("GET", "model");
    Object.assign(login, { key: "", error: "" });
    await openClass(null); // The key may be another school's.
    state.notice = null;
    access.needsKey = false;
    navigate();
  } catch (error) {
    const failure = failureIn(error);
    useKey(null);
    login.error = failure.code === "unauthorized" ? "That key is not known here. Check it, or ask for a new one." : failure.message;
  }
}

async function signOut() {
  await sendUnsent();
  forgetRefused("");
  for (const key of Object.keys(session)) delete session[key];
  location.replace(location.pathname);
}

const keyForm = () => form(
  { class: "narrow stack", onSubmit: signIn },
  heading("Your key, please"),
  p("This desk serves several schools. Whoever runs it can give you your school's key."),
  field("Key", login, "key", { type: "password", required: true, class: "wide", autocomplete: "off" }),
  problem(login.error),
  div({ class: "actions" }, button({ class: "primary" }, "Open the desk")),
);

const tokenHelp = () => div(
  { class: "narrow stack" },
  heading("Open the desk from its window"),
  p("The window in which you started the desk shows its address. Copy the whole of it into this browser."),
  p("The address is new each time the desk starts, so that nobody else can read your classes. Your work is safe."),
);

const launchHelp = () => div(
  { class: "narrow stack" },
  heading("This page has been open too long"),
  p("Open the assignment again from your course. Your changes are kept."),
);

function screen() {
  const { id, screen: name, number } = route.value;
  if (access.needsKey) return launched ? launchHelp() : access.needsToken ? tokenHelp() : keyForm();
  if (!id) return h(Home);
  if (state.room?.id !== id) return div(heading("Opening the class"), busy("One moment…"));
  if (NEED_A_RUBRIC.includes(name) && !state.room.settings.rubric.length) return h(Rubric, { key: id });
  const props = { grade: { undone: undone.value }, essay: { number }, rubric: { key: `${id}/${state.room.settings.version}` } }[name];
  return h(SCREENS[name], { key: `${id}/${name}/${number}`, ...props });
}

function savedSign() {
  const [words, [row]] = [savedState(), refusedEssays()];
  return span({ class: ["saved", { warns: /not saved/i.test(words) }], role: "status" }, row ? a({ href: link(`essay/${row.number}`) }, words) : words);
}

function bar() {
  const room = !access.needsKey && route.value.id === state.room?.id && state.room;
  const current = route.value.screen === "essay" ? "class" : route.value.screen;
  /** @param {[string, string]} step @param {number} index */
  const step = ([name, text], index) => li(a({ href: link(name), "aria-current": name === current ? "step" : null }, span({ "aria-hidden": true }, index + 1), text));
  return header(
    !launched && a({ class: "home", href: "#/" }, img({ src: "desk/icon.svg", alt: "", width: 26, height: 26 }), span(room ? "All classes" : "Grading desk")),
    room && span({ class: "title", dir: "auto" }, room.settings.title),
    room && nav({ "aria-label": "Steps" }, ol(Object.entries(STEPS).map(step))),
    div(
      { class: "tools" },
      room && savedSign(),
      room && action("Undo", takeBack, { disabled: !state.step && !state.unsent, title: "Ctrl+Z" }),
      access.hasKey && action("Sign out", signOut),
    ),
  );
}

function notices() {
  const { notice, stuck, unsent } = state;
  const waiting = `${stuck} This browser keeps your last ${unsent === 1 ? "change" : `${unsent} changes`}, and saves as soon as it can.`;
  return div(
    { class: "notices", role: "status" },
    stuck && !access.needsKey && div({ class: "notice error" }, waiting),
    notice && notice.text !== stuck && !access.needsKey && div(
      { class: ["notice", { error: notice.isError }] },
      span({ dir: "auto" }, notice.text),
      notice.undo && action("Undo that", takeBack),
      notice.isError && action("Close", () => (state.notice = null)),
    ),
  );
}

Vue.watch(() => state.notice, (notice, _, onCleanup) => {
  if (!notice || notice.isError) return;
  const timer = setTimeout(() => (state.notice = null), NOTICE_MS);
  onCleanup(() => clearTimeout(timer));
});
Vue.watchEffect(() => {
  const { id, screen: name } = route.value;
  document.title = id && state.room && !access.needsKey ? `${STEPS[name] ?? "Essay"} · ${state.room.settings.title}` : "Grading desk";
});
addEventListener("hashchange", () => (location.hash.startsWith("#token=") ? takeToken().then(navigate) : navigate()));
onNewToken(navigate);
// Another tab may have changed the class.
const refresh = () => state.room && !access.needsKey && reload();
addEventListener("focus", refresh);
if (launched) setInterval(refresh, HAND_INS_MS);
// A file that is dropped beside its place would replace the page.
for (const name of /** @type {const} */ (["dragover", "drop"])) {
  addEventListener(name, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
}
addEventListener("keydown", (event) => {
  const target = /** @type {HTMLInputElement} */ (event.target);
  const isTyping = target.matches("textarea, input") && !(target.id.startsWith("mark-") && !target.value);
  const isOnGrades = ["grade", "class", "essay"].includes(route.value.screen) && state.room;
  if ((event.ctrlKey || event.metaKey) && event.key === "z" && isOnGrades && !isTyping && !event.repeat) {
    event.preventDefault();
    takeBack();
  }
});

await takeToken();
navigate();
sendUnsent();
Vue.createApp({ render: () => [bar(), main(!access.needsKey && concernsBanner(route.value), screen()), notices(), questionDialog()] }).mount("#desk");
