// Small parts that every screen uses. Text only ever goes into the page as text.

import { opened } from "./state.js";

const { h, shallowRef, isVNode } = Vue;

// tags.p({ class: "quiet" }, "text") is a <p>.
export const tags = new Proxy(/** @type {Record<string, (first?: Props | Child, ...rest: Child[]) => import("vue").VNode>} */ ({}), {
  get: (_, name) => (/** @type {any[]} */ ...given) => h(String(name), given[0]?.constructor === Object && !isVNode(given[0]) ? given.shift() : null, given),
});
const { button, dialog, div, h1, h2, input, label, p, progress, span } = tags;

/** @param {number} number @param {string} one */
export const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

const sharedNames = Vue.computed(() => {
  const rows = opened().students;
  const ids = new Map(rows.map((row) => [row.name, row.id]));
  return new Set(rows.filter((row) => ids.get(row.name) !== row.id).map((row) => row.name));
});

/** Two students of one name are told apart by their ids. @param {{ name: string, id: string }} student */
export function nameOf({ name, id }) {
  if (!name || !sharedNames.value.has(name)) return name || id;
  return id.startsWith(name) ? id : `${name} (${id})`;
}

/** Whose essays are much the same as this one. It is empty if there are none. @param {EssayRow} row */
export function copiesOf({ copies, reasons }) {
  const names = copies.map((id) => nameOf(opened().students.find((student) => student.id === id) ?? { id, name: "" }));
  return names.length ? `${reasons.length ? "Compare it with" : "Much the same as"} the essay of ${names.join("; ")}.` : "";
}

// A comparison for `sort`, which puts the rows that pass the test first.
/** @type {(test: (row: EssayRow) => boolean) => (x: EssayRow, y: EssayRow) => number} */
export const firstIf = (test) => (x, y) => Number(test(y)) - Number(test(x));

/** Listen for as long as the component is shown. @param {EventTarget} target @param {string} name @param {(event: ControlEvent) => unknown} listener */
export function listen(target, name, listener) {
  const controller = new AbortController();
  target.addEventListener(name, /** @type {EventListener} */ (listener), { signal: controller.signal });
  Vue.onBeforeUnmount(() => controller.abort());
}

/** @param {string} screen */
export const link = (screen) => `#/${opened().id}/${screen}`;
/** @param {string} hash */
export const go = (hash) => (location.hash = hash);
/** @param {string} text */
export const heading = (text) => h1({ tabindex: -1 }, text);

export const STATUS = {
  graded: ["✓", "Graded by you"],
  changed: ["✓", "Changed by you"],
  accepted: ["✓", "Accepted by you"],
  draft: ["○", "Suggested"],
  concern: ["!", "Concern: read it today"],
  review: ["!", "Needs your review"],
  waiting: ["…", "No grade yet"],
  unreadable: ["×", "Could not be read"],
  blank: ["×", "Nothing handed in"],
  set_aside: ["–", "Set aside: another essay counts"],
};
/** @param {EssayRow} row */
export const isYours = (row) => ["graded", "changed", "accepted"].includes(row.status);

/** @param {Status} status */
export function badge(status, words = STATUS[status][1]) {
  return span({ class: ["badge", status] }, span({ "aria-hidden": true }, STATUS[status][0]), words);
}

/** @param {Child} text @param {() => unknown} onClick @param {Props} props */
export function action(text, onClick, props = {}) {
  // The second click of a double click would fall on the next essay.
  return button({ type: "button", onClick: (event) => event.detail < 2 && onClick(), ...props }, text);
}

// A labelled input on `object[key]`.
/** @param {string} text @param {Record<string, any>} object @param {string} key @param {Props & { tag?: string, hint?: string }} options @param {...Child} children */
export function field(text, object, key, { tag = "input", hint, ...props } = {}, ...children) {
  const control = tags[tag]({ value: object[key], onInput: (event) => (object[key] = event.target.value), ...props }, ...children);
  return label({ class: "field" }, span({ class: "name" }, text), hint && span({ class: "quiet" }, hint), control);
}

/** @param {string} text @param {Record<string, any>} object @param {string} key */
export function tick(text, object, key) {
  const box = input({ type: "checkbox", checked: object[key], onChange: (event) => (object[key] = event.target.checked) });
  return label({ class: "tick" }, box, span(text));
}

/** @param {string} name @param {boolean} isChosen @param {() => void} choose @param {...Child} content */
export function radio(name, isChosen, choose, ...content) {
  return label({ class: "option" }, input({ type: "radio", name, checked: isChosen, onChange: choose }), span(...content));
}

/** @param {string} text @param {number | null} share */
export function busy(text, share = null) {
  const amount = share === null ? {} : { value: share };
  return div({ class: "busy", role: "status" }, span(text), progress({ "aria-label": text, ...amount }));
}

/** @param {string | null} text */
export const problem = (text) => text && p({ class: "problem", role: "alert" }, text);

const DRASTIC = /^(Delete|Remove|Undo|Save mine)/;
const question = shallowRef(/** @type {{ title: string, content: Child, choices: string[], answer: (choice: string) => void } | null} */ (null));

// The choice that the teacher makes, or "" if they cancel.
/** @param {string} title @param {Child} content @param {...string} choices @returns {Promise<string>} */
export function ask(title, content, ...choices) {
  return new Promise((answer) => (question.value = { title, content, choices, answer }));
}

export function questionDialog() {
  if (!question.value) return null;
  const { title, content, choices, answer } = question.value;
  const element = () => document.querySelector("dialog");
  const onClose = () => {
    question.value = null;
    // Chromium gives a box its focus back without the caret, and what is typed then goes nowhere.
    const focused = /** @type {HTMLElement | null} */ (document.activeElement);
    focused?.blur();
    focused?.focus({ preventScroll: true });
    answer(element()?.returnValue ?? "");
  };
  /** @param {string} choice */
  const choose = (choice) => /** @type {HTMLInputElement | null} */ (document.querySelector("dialog :invalid"))?.reportValidity() ?? element()?.close(choice);
  /** @param {string} choice @param {number} index */
  const lookOf = (choice, index) => (DRASTIC.test(choice) ? "danger" : index === 0 && "primary");
  /** @param {ControlEvent} event */
  const onKeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && !DRASTIC.test(choices[0]) && choose(choices[0]);
  return dialog(
    { key: title, "aria-labelledby": "question", onVnodeMounted: () => element()?.showModal(), onClose, onKeydown },
    h2({ id: "question" }, title),
    typeof content === "string" ? p(content) : content,
    div({ class: "actions" }, action("Cancel", () => element()?.close("")), choices.map((choice, index) => action(choice, () => choose(choice), { class: lookOf(choice, index) }))),
  );
}
