// Keeps an essay's writer from the grader: the heading, the name in the text, and the signature.

const SIGN_OFF = /^[\s~–—-]*((by|from|name|signed|sincerely|yours( \p{L}+)?|(best |kind )?regards|thanks|thank you|love)[,:]?\s+)*/iu;
const NAME = /^(\p{Lu}[\p{L}'’.-]*[\s,]*){1,4}\d{0,2}$/u;

/** @param {string} text */
const wordsIn = (text) => text.match(/\p{L}{2,}/gu) ?? [];

/** The words of the last lines, as far as these are only a name, or of a name after the last sentence. @param {string} text */
function signatureOf(text) {
  const lines = text.trim().split(/[\r\n]+|(?<=[.!?”"])\s+(?=[~–—-]|Sincerely|Signed|By\b)/).slice(1).slice(-3).reverse();
  const signed = lines.map((line) => line.trim().replace(SIGN_OFF, ""));
  const end = signed.findIndex((line) => line && !NAME.test(line));
  return wordsIn(signed.slice(0, end < 0 ? undefined : end).join(" "));
}

/** @param {Piece[]} pieces @param {EssayRow} row */
export function withoutName(pieces, { name, id, file }) {
  const text = pieces.map((piece) => piece.text).join("");
  const written = new Set(wordsIn(text));
  const heading = pieces.filter((piece) => piece.left_out === "heading").map((piece) => piece.text).join(" ");
  // A file is named after its topic as often as after its writer, and Canvas runs names together.
  const hints = [...wordsIn(`${id} ${file} ${heading}`), ...signatureOf(text)].map((word) => word.toLowerCase());
  const known = wordsIn(name).map((word) => word.toLowerCase());
  const joined = wordsIn(`${name} ${file}`).map((word) => word.toLowerCase());
  /** @param {string} word */
  const isName = (word, lower = word.toLowerCase()) => {
    if (word === lower) return false;
    const isHinted = hints.includes(lower) || (lower.length > 2 && joined.some((other) => other.startsWith(lower) || other.endsWith(lower)));
    return known.includes(lower) || (isHinted && !written.has(lower));
  };
  const signed = new Set(signatureOf(text));
  return pieces.map((piece) => {
    if (piece.left_out === "heading" && !piece.concern) return { ...piece, text: piece.text.replace(/[^\r\n]+/g, "[heading hidden]") };
    return { ...piece, text: piece.text.replace(/\p{L}{2,}/gu, (word) => (signed.has(word) || isName(word) ? "[name]" : word)) };
  });
}
