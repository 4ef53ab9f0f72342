// Two essays side by side: copies with what they share lit, or two versions with what differs.

import { call } from "./api.js";
import { matchesIn, paper, textOf } from "./paper.js";
import { classPath, complain, opened } from "./state.js";
import { busy, nameOf, tags } from "./ui.js";

const { div, h2, p } = tags;

/** The essays that can stand beside this one. @param {EssayRow} row */
export function othersOf(row) {
  const { essays } = opened();
  const copies = essays.filter((other) => row.copies.includes(other.id) && other.copies.includes(row.id));
  const versions = essays.filter((other) => other.student === row.student && other.hand_in !== row.hand_in && other.status !== "blank");
  return [...copies, ...versions];
}

/** @param {EssayRow} row @param {EssayRow} other */
export const titleOf = (row, other) => (row.student === other.student ? `Version ${row.hand_in}` : nameOf(row));

/** The passages of `text` that are in runs of words which `other` has too, or else those that are not. @param {string} text @param {string} other @param {boolean} areShared */
function passagesOf(text, other, areShared) {
  const size = areShared ? 4 : 3;
  const [words, others] = [text, other].map((each) => matchesIn(each, areShared ? /[\p{L}\p{N}]+/gu : /\S+/g));
  /** @param {{ text: string }[]} list */
  const runsOf = (list) => list.map((_, index) => list.slice(index, index + size).map((word) => (areShared ? word.text.toLowerCase() : word.text)).join(" ")).slice(0, 1 - size);
  const [known, shared] = [new Set(runsOf(others)), words.map(() => false)];
  for (const [index, run] of runsOf(words).entries()) if (known.has(run)) shared.fill(true, index, index + size);
  const passages = /** @type {Passage[]} */ ([]);
  for (const [index, { start, end }] of words.entries()) {
    if (shared[index] !== areShared) continue;
    if (shared[index - 1] === areShared) passages[passages.length - 1].end = end;
    else passages.push({ start, end });
  }
  return passages;
}

export const Beside = Vue.defineComponent((/** @type {{ essay: Essay, other: EssayRow }} */ props) => {
  const theirs = Vue.shallowRef(/** @type {Essay | null} */ (null));
  call("GET", classPath(`/essays/${props.other.number}?blind=true`)).then((found) => (theirs.value = found), complain);
  return () => {
    if (!theirs.value) return busy("Opening the other essay…");
    const isCopy = props.essay.student !== theirs.value.student;
    const both = [props.essay, theirs.value].sort((x, y) => (isCopy ? 0 : x.hand_in - y.hand_in));
    /** @param {Essay} essay @param {number} index */
    function side(essay, index) {
      const [other, name] = [both[1 - index], titleOf(essay, both[1 - index])];
      const plain = essay.pieces.map((piece) => ({ ...piece, mistake: null, part: null, opens_part: false }));
      return div(h2({ dir: "auto" }, name), paper(plain, { name, lit: passagesOf(textOf(plain), textOf(other.pieces), isCopy) }));
    }
    const key = isCopy ? "The words that both have are highlighted. Nothing here says who wrote them first." : "What differs is highlighted.";
    return div(p({ class: "quiet" }, key), div({ class: "pair beside" }, both.map(side)));
  };
}, { props: ["essay", "other"] });
