// An essay, typeset, with what is marked on it. Positions count code points, as the service's do.

import { tags } from "./ui.js";

const { article, button, ins, mark, p, span, u } = tags;
/** @type {Record<string, string>} */
export const LEFT_OUT = {
  heading: "the heading",
  references: "the list of sources",
  template: "your own words from the task or sheet",
  source: "words copied from the source",
  decoration: "lines and blanks",
  hidden: "text that a reader cannot see",
  comment: "comments on the document",
  repeat: "repeated sentences",
  padding: "words that say nothing",
};
/** @type {Record<string, string>} */
export const PARTS = {
  lead: "opening", position: "position", claim: "reason", counterclaim: "other side", rebuttal: "reply",
  evidence: "evidence", conclusion: "conclusion",
};

/** @param {Piece[]} pieces */
export const textOf = (pieces) => pieces.map((piece) => piece.text).join("");
/** @param {string} text */
export const lengthOf = (text) => [...text].length;
/** @param {Piece[]} pieces @param {Passage} passage */
export const wordsAt = (pieces, { start, end }) => [...textOf(pieces)].slice(start, end).join("");

/** Each match of a global pattern, with its place. @param {string} text @param {RegExp} pattern */
export function matchesIn(text, pattern) {
  let [index, start] = [0, 0];
  return [...text.matchAll(pattern)].map((match) => {
    start += lengthOf(text.slice(index, match.index));
    index = match.index;
    return { text: match[0], start, end: start + lengthOf(match[0]) };
  });
}

/** The pieces by paragraph, cut where a passage begins or ends. @param {Piece[]} pieces @param {Passage[]} passages */
function paragraphsOf(pieces, passages) {
  const whole = textOf(pieces);
  // Where a text has blank lines, a single line break is only that.
  const breaks = matchesIn(whole, /\n\s*\n/.test(whole) ? /\r?\n\s*\n/g : /[\r\n]+/g);
  const cuts = [...new Set([...breaks, ...passages].flatMap(({ start, end }) => [start, end]))].sort((x, y) => x - y);
  const paragraphs = /** @type {Run[][]} */ ([[]]);
  let first = 0;
  for (const piece of pieces) {
    const letters = [...piece.text];
    const last = first + letters.length;
    let at = first;
    for (const end of [...cuts.filter((cut) => first < cut && cut < last), last]) {
      const text = letters.slice(at - first, end - first).join("");
      if (breaks.some((gap) => gap.start <= at && at < gap.end)) paragraphs.push([]);
      else paragraphs.at(-1)?.push({ ...piece, text, at, end, opens_part: piece.opens_part && at === first, shown: end === last ? piece.shown : null });
      at = end;
    }
    first = last;
  }
  return paragraphs.filter((runs) => runs.some((run) => run.text.trim()));
}

/** The passage of the essay that is selected, if any. @returns {Passage | null} */
export function selected() {
  const range = getSelection()?.rangeCount ? getSelection()?.getRangeAt(0) : null;
  const runs = range && !range.collapsed ? [...document.querySelectorAll("[data-at]")].filter((run) => range.intersectsNode(run)) : [];
  if (!range || !runs.length) return null;
  /** @param {Element} run @param {Node} node @param {number} offset @param {number} [otherwise] */
  const place = (run, node, offset, otherwise) =>
    Number(run.getAttribute("data-at")) + lengthOf(run.textContent.slice(0, node.parentNode === run ? offset : otherwise));
  const [start, end] = [place(runs[0], range.startContainer, range.startOffset, 0), place(runs[runs.length - 1], range.endContainer, range.endOffset)];
  return start < end ? { start, end } : null;
}

// `lit` passages are highlighted. `onMistake` takes a mistake's start, and `below` gives what follows a paragraph.
/** @param {Piece[]} pieces @param {{ name?: string, lit?: Passage[], dismissed?: number[], onMistake?: (start: number) => void, below?: (passage: Passage) => Child }} options */
export function paper(pieces, { name = "The essay", lit = [], dismissed = [], onMistake, below } = {}) {
  /** @param {Run} run */
  const words = (run) => span({ "data-at": run.at, class: { lit: lit.some(({ start, end }) => start <= run.at && run.at < end) } }, run.text);
  /** @param {Run} run */
  function mistake(run) {
    const start = run.start ?? -1;
    const isOff = dismissed.includes(start);
    const title = isOff ? "You took this mark off." : run.explanation;
    return [
      button({ type: "button", id: run.at === start ? `mistake-${start}` : null, class: ["mistake", run.mistake, { off: isOff }], title, onClick: () => onMistake?.(start) }, u(words(run))),
      run.shown?.[1] && !isOff && ins(run.shown[1]),
    ];
  }
  /** @param {Run} run */
  const marked = (run) => [
    run.opens_part && span({ class: "tag" }, PARTS[run.part ?? ""] ?? run.part),
    run.concern ? mark(words(run)) : run.left_out
      ? span({ class: "left-out", title: `Not scored: ${LEFT_OUT[run.left_out] ?? run.left_out}` }, words(run))
      : span({ class: run.part && `part-${run.part}` }, run.mistake && run.text.trim() ? mistake(run) : words(run)),
  ];
  const paragraphs = paragraphsOf(pieces, lit);
  return article({ class: "paper", "aria-label": name }, paragraphs.map((runs, index) => [
    p({ dir: "auto" }, runs.map(marked)),
    below?.({ start: index && runs[0].at, end: paragraphs[index + 1]?.[0].at ?? Infinity }),
  ]));
}
