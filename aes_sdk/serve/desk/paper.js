// An essay, typeset, with what is marked on it.

import { tags } from "./ui.js";

const { article, button, ins, mark, p, span, u } = tags;
/** @type {Record<string, string>} */
export const LEFT_OUT = {
  heading: "the heading",
  references: "the list of sources",
  template: "your own words from the task or sheet",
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

/** Where a text has blank lines, a single line break is only that. @param {Piece[]} pieces */
function paragraphsOf(pieces) {
  const whole = pieces.map((piece) => piece.text).join("");
  const between = /\n\s*\n/.test(whole) ? /\r?\n\s*\n/ : /[\r\n]+/;
  const paragraphs = /** @type {Piece[][]} */ ([[]]);
  for (const piece of pieces) {
    piece.text.split(between).forEach((text, index) => {
      if (index) paragraphs.push([]);
      if (text) paragraphs.at(-1)?.push({ ...piece, text, opens_part: piece.opens_part && !index });
    });
  }
  return paragraphs.filter((paragraph) => paragraph.some((piece) => piece.text.trim()));
}

/** @param {Piece[]} pieces @param {string} name */
function withoutName(pieces, name) {
  const words = (name.match(/\p{L}{3,}/gu) ?? []).map((word) => word[0].toUpperCase() + word.slice(1));
  const pattern = words.length && new RegExp(`(?<!\\p{L})(${words.join("|")})(?!\\p{L})`, "gu");
  return pieces.map((piece) => {
    if (piece.left_out === "heading" && !piece.concern) return { ...piece, text: piece.text.replace(/[^\r\n]+/g, "[heading hidden]") };
    return pattern ? { ...piece, text: piece.text.replace(pattern, "[name]") } : piece;
  });
}

// `hidden` is a name to keep from the reader. `toggle` takes the start of a mistake.
/** @param {Piece[]} pieces @param {{ hidden?: string | null, dismissed?: number[], toggle?: (start: number) => void }} options */
export function paper(pieces, { hidden = null, dismissed = [], toggle } = {}) {
  /** @param {Piece} piece */
  function mistake(piece) {
    const start = piece.start ?? -1;
    const isOff = dismissed.includes(start);
    const title = isOff ? "You took this mark off. Click to put it back." : `Check the ${piece.mistake}. Click if it is no mistake.`;
    return [
      button({ type: "button", class: ["mistake", piece.mistake, { off: isOff }], title, "aria-pressed": !isOff, onClick: () => toggle?.(start) }, u(piece.text)),
      piece.suggestion && !isOff && ins(piece.suggestion),
    ];
  }
  /** @param {Piece} piece */
  const marked = (piece) => [
    piece.opens_part && span({ class: "tag" }, PARTS[piece.part ?? ""] ?? piece.part),
    piece.concern ? mark(piece.text) : piece.left_out
      ? span({ class: "left-out", title: `Not scored: ${LEFT_OUT[piece.left_out] ?? piece.left_out}` }, piece.text)
      : span({ class: piece.part && `part-${piece.part}` }, piece.mistake ? mistake(piece) : piece.text),
  ];
  const shown = hidden === null ? pieces : withoutName(pieces, hidden);
  return article({ class: "paper", "aria-label": "The essay" }, paragraphsOf(shown).map((paragraph) => p({ dir: "auto" }, paragraph.map(marked))));
}
