// The essay under review: its mistakes with their explanations, and the teacher's notes.

import { call } from "./api.js";
import { Beside, othersOf, titleOf } from "./beside.js";
import { shortened, writeNote } from "./notes.js";
import { LEFT_OUT, paper, selected, wordsAt } from "./paper.js";
import { classPath, complain, opened, sendUnsent, show, tell } from "./state.js";
import { action, listen, tags } from "./ui.js";

const { div, p, span, strong } = tags;

/** @param {string} rule @param {boolean} marked */
export async function switchRule(rule, marked) {
  await sendUnsent();
  await call("PUT", classPath(`/rules/${rule}`), { marked }).then((room) => {
    show(room);
    tell(`“${room.rule_names[rule]}” is ${marked ? "marked again" : "no longer marked in this class. The Class step can switch it on again"}.`);
  }, complain);
}

export const Marked = Vue.defineComponent((/** @type {{ essay: Essay, onChange: (change: Change) => void }} */ props) => {
  const [first] = othersOf(props.essay);
  const view = Vue.reactive({
    mistake: /** @type {number | null} */ (null),
    selection: /** @type {Passage | null} */ (null),
    beside: first && first.student !== props.essay.student && props.essay.status === "review" ? first.number : null,
  });
  // The page of a student with a concern does not reprint their essay.
  const takesNotes = () => !props.essay.concerns.length && view.beside === null;

  /** @param {Note} [old] */
  async function write(old) {
    const note = await writeNote(props.essay.pieces, old ?? view.selection);
    if (note) props.onChange({ notes: [...without(old), note] });
  }
  /** @param {Note} [note] */
  const without = (note) => props.essay.notes.filter((other) => JSON.stringify(other) !== JSON.stringify(note));

  listen(document, "selectionchange", () => (view.selection = selected()));
  listen(window, "keydown", (event) => {
    if (!(event.altKey && event.code === "KeyN" && takesNotes()) || event.target.closest("textarea, dialog")) return;
    event.preventDefault();
    write();
  });

  /** @param {number} start */
  async function onMistake(start) {
    view.mistake = view.mistake === start ? null : start;
    await Vue.nextTick();
    document.getElementById("explanation")?.focus();
  }

  function close() {
    document.getElementById(`mistake-${view.mistake}`)?.focus();
    view.mistake = null;
  }

  /** @param {number} start */
  function explanation(start) {
    const { pieces, dismissed } = props.essay;
    const { rule, explanation: why, shown } = pieces.findLast((piece) => piece.start === start) ?? {};
    if (!rule || !shown) return null;
    const [isOff, name] = [dismissed.includes(start), opened().rule_names[rule]];
    const toggle = () => {
      props.onChange({ dismissed: isOff ? dismissed.filter((other) => other !== start) : [...dismissed, start] });
      close();
    };
    return div(
      { class: "margin", id: "explanation", role: "group", "aria-label": name, tabindex: -1, onKeydown: (event) => event.key === "Escape" && close() },
      p(strong(`${name}: `), shown.filter(Boolean).join(" → ")),
      p(why),
      div({ class: "actions" }, action(isOff ? "Mark it again" : "This is no mistake", toggle), action("Stop marking these in this class", () => switchRule(rule, false)), action("Close", close, { class: "plain" })),
    );
  }

  /** @param {Note} note */
  const margin = (note) => div(
    { class: "margin note" },
    p({ class: "quiet", dir: "auto" }, `Your note on “${shortened(wordsAt(props.essay.pieces, note))}”`),
    p({ dir: "auto" }, note.text, " ", action("Edit", () => write(note), { class: "plain" }), action("Delete", () => props.onChange({ notes: without(note) }), { class: "plain" })),
  );

  /** @param {Passage} paragraph */
  const below = ({ start, end }) => [
    view.mistake !== null && start <= view.mistake && view.mistake < end && explanation(view.mistake),
    props.essay.notes.filter((note) => start < note.end && note.end <= end).map(margin),
  ];

  return () => {
    const { essay } = props;
    const { pieces, notes, dismissed, ignored } = essay;
    const others = othersOf(essay);
    const other = others.find((row) => row.number === view.beside);
    /** @param {string} text @param {number | null} number */
    const tab = (text, number) => action(text, () => (view.beside = number), { "aria-pressed": view.beside === number, dir: "auto" });
    return div(
      div(
        { class: "toolbar" },
        others.length > 0 && div({ class: "tabs" }, tab("This essay", null), others.map((row) => tab(`Beside ${titleOf(row, essay).replace("Version", "version")}`, row.number))),
        takesNotes() && action(view.selection ? `Add a note on “${shortened(wordsAt(pieces, view.selection), 24)}”` : "Add a note", () => write(),
          { class: ["add-note", { primary: view.selection }], title: "Select some words first, or choose a sentence. Alt+N", onPointerdown: (event) => event.preventDefault() }),
      ),
      other ? Vue.h(Beside, { key: other.number, essay, other }) : [
        paper(pieces, { lit: notes, dismissed, onMistake, below }),
        ignored.length > 0 && p({ class: "quiet" }, span({ class: "left-out" }, "Not scored:"), ` ${ignored.map((kind) => LEFT_OUT[kind] ?? kind).join("; ")}.`),
        pieces.some((piece) => piece.mistake) && p({ class: "quiet" }, "Choose an underlined mistake to read its explanation, or to take the mark off."),
      ],
    );
  };
}, { props: ["essay", "onChange"] });
