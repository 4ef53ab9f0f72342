// Small parts that every screen uses. Text only ever goes into the page as text.

import { state } from "./state.js";

const { h, ref, isVNode } = Vue;
const isProps = (value) => value?.constructor === Object && !isVNode(value);

// tags.p({ class: "quiet" }, "text") is a <p>.
export const tags = new Proxy({}, {
  get: (_, name) => (...given) => h(name, isProps(given[0]) ? given.shift() : null, given),
});
const { button, dialog, div, h1, h2, input, label, p, progress, span } = tags;

export const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

const sharedNames = Vue.computed(() => {
  const rows = state.room.essays;
  const ids = new Map(rows.map((row) => [row.name, row.id]));
  return new Set(rows.filter((row) => ids.get(row.name) !== row.id).map((row) => row.name));
});

// Two students of one name are told apart by their ids.
export function nameOf({ name, id }) {
  return name && sharedNames.value.has(name) ? `${name} (${id})` : name || id;
}

// Whose essays are much the same as this one. It is empty if there are none.
export function copiesOf({ copies }) {
  const names = copies.map((id) => nameOf(state.room.essays.find((row) => row.id === id) ?? { id }));
  return names.length ? `Much the same as the essay of ${names.join("; ")}.` : "";
}

export const link = (screen) => `#/${state.room.id}/${screen}`;
export const go = (hash) => (location.hash = hash);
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
export const isYours = (row) => ["graded", "changed", "accepted"].includes(row.status);

export function badge(status, words = STATUS[status][1]) {
  return span({ class: ["badge", status] }, span({ "aria-hidden": true }, STATUS[status][0]), words);
}

export function action(text, onClick, props = {}) {
  // The second click of a double click would fall on the next essay.
  return button({ type: "button", onClick: (event) => event.detail < 2 && onClick(event), ...props }, text);
}

// A labelled input on `object[key]`.
export function field(text, object, key, { tag = "input", hint, ...props } = {}, ...children) {
  const onInput = (event) => (object[key] = event.target.value);
  const control = tags[tag]({ value: object[key], onInput, ...props }, ...children);
  return label({ class: "field" }, span({ class: "name" }, text), hint && span({ class: "quiet" }, hint), control);
}

export function tick(text, object, key) {
  const onChange = (event) => (object[key] = event.target.checked);
  return label({ class: "tick" }, input({ type: "checkbox", checked: object[key], onChange }), span(text));
}

export function radio(name, isChosen, choose, ...content) {
  return label({ class: "option" }, input({ type: "radio", name, checked: isChosen, onChange: choose }), span(...content));
}

export function busy(text, share = null) {
  const amount = share === null ? {} : { value: share };
  return div({ class: "busy", role: "status" }, span(text), progress({ "aria-label": text, ...amount }));
}

export const problem = (text) => text && p({ class: "problem", role: "alert" }, text);

const question = ref(null);

// Whether the teacher confirms what cannot be undone.
export function ask(title, text, yes) {
  return new Promise((answer) => (question.value = { title, text, yes, answer }));
}

export function questionDialog() {
  if (!question.value) return null;
  const { title, text, yes, answer } = question.value;
  const close = (value) => (event) => event.target.closest("dialog").close(value);
  const onClose = (event) => {
    question.value = null;
    answer(event.target.returnValue === "yes");
  };
  return dialog(
    { "aria-labelledby": "question", onVnodeMounted: (node) => node.el.showModal(), onClose },
    h2({ id: "question" }, title),
    p(text),
    div({ class: "actions" }, action("Cancel", close("no")), action(yes, close("yes"), { class: "danger" })),
  );
}
