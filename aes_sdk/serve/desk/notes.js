// Writing a note on a passage, and using again what the teacher has written before.

import { call } from "./api.js";
import { matchesIn, textOf, wordsAt } from "./paper.js";
import { classPath, complain, sendUnsent } from "./state.js";
import { action, ask, field, tags } from "./ui.js";

const { blockquote, details, div, li, option, p, summary, ul } = tags;
const SHORT = 70;

/** @param {string} text */
export const shortened = (text, most = SHORT) => (text.length > most ? `${text.slice(0, most).replace(/\s+\S*$/, "")}…` : text);

export const Phrases = Vue.defineComponent((/** @type {{ onPick: (phrase: string) => void }} */ props) => {
  const view = Vue.reactive({ phrases: /** @type {string[] | null} */ (null), search: "" });

  async function load() {
    await sendUnsent();
    await call("GET", classPath("/phrases")).then(({ phrases }) => (view.phrases = phrases), complain);
  }

  /** @param {string} phrase */
  const item = (phrase) => phrase.toLowerCase().includes(view.search.toLowerCase()) && li(action(phrase, () => props.onPick(phrase), { dir: "auto" }));
  return () => details(
    { class: "phrases", onToggle: (event) => event.target.hasAttribute("open") && load() },
    summary("Reuse what you wrote before"),
    view.phrases?.length === 0 && p({ class: "quiet" }, "Your notes, and the sentences that you add to comments, will be listed here."),
    view.phrases && view.phrases.length > 6 && field("Find", view, "search", { type: "search", class: "wide" }),
    ul(view.phrases?.map(item)),
  );
}, { props: ["onPick"] });

/** @param {string} text @param {string} phrase */
export const withPhrase = (text, phrase) => `${text.trimEnd()} ${phrase}`.trimStart();

/** The note as the teacher leaves it, or null. Without a passage, they choose a sentence. @param {Piece[]} pieces @param {Passage & { text?: string } | null} passage */
export async function writeNote(pieces, passage) {
  const sentences = matchesIn(textOf(pieces), /\S[^.!?\r\n]*[.!?”"')]*/g);
  const note = Vue.reactive({ text: passage?.text ?? "", sentence: "0" });
  const form = () => div(
    { class: "stack" },
    passage
      ? blockquote({ dir: "auto" }, wordsAt(pieces, passage))
      : field("On the sentence", note, "sentence", { tag: "select", autofocus: true }, sentences.map(({ text }, value) => option({ value }, shortened(text)))),
    field("Your note", note, "text", { tag: "textarea", rows: 3, required: true, maxlength: 2000, dir: "auto", autofocus: Boolean(passage), hint: "The student sees it beside these words." }),
    Vue.h(Phrases, { onPick: (phrase) => (note.text = withPhrase(note.text, phrase)) }),
  );
  if (!(await ask("A note for the student", Vue.h(form), "Save the note"))) return null;
  const { start, end } = passage ?? sentences[Number(note.sentence)];
  return { start, end, text: note.text.trim() };
}
