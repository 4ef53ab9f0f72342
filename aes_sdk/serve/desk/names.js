// Keeps an essay's writer from the grader: the heading, the name in the text, and the signature.

const SIGN_OFF = /^[\s~–—-]*((by|from|name|signed|sincerely|yours( \p{L}+)?|(best |kind )?regards|thanks|thank you|love)[,:]?\s+)*/iu;
const NAME = /^(\p{Lu}[\p{L}'’.-]*[\s,]*){1,4}\d{0,2}$/u;
const SMALL_NAME = /^(\p{Ll}[\p{Ll}'’-]*( |$)){1,3}$/u;
const WORD = /\p{L}{2,}/gu;
const MOST_MENTIONS = 3; // A word of the file's name that is used more often is the topic.

/** @param {string} text @returns {string[]} */
const wordsIn = (text) => text.match(WORD) ?? [];

/** Where the last lines begin, as far as they are only a name, or a name after the last sentence. @param {string} text @param {string[]} labels The words of the student's and the file's name. */
function signatureIn(text, labels) {
  const lines = text.trim().split(/[\r\n]+|(?<=[.!?”"])\s+(?=[~–—-]|Sincerely|Signed|By\b)/).slice(1).slice(-3).reverse();
  /** In lower case, only a known name is one. Canvas runs it together, with the surname first. @param {string[]} words */
  const isLabel = (words) => words.every((word) => labels.includes(word)) || labels.includes(words.toReversed().join(""));
  let start = text.length;
  for (const line of lines.map((each) => `${each.trim()} `.replace(SIGN_OFF, "").trim()).filter(Boolean)) {
    if (!NAME.test(line) && !(SMALL_NAME.test(line) && isLabel(wordsIn(line)))) break;
    start = text.lastIndexOf(line, start - 1);
  }
  return start;
}

/** @param {Piece[]} pieces @param {EssayRow} row */
export function withoutName(pieces, { name, id, came_as }) {
  const text = pieces.map((piece) => piece.text).join("");
  const labels = wordsIn(`${name} ${id} ${came_as}`.toLowerCase());
  const [written, signature, known] = [wordsIn(text), signatureIn(text, labels), wordsIn(name.toLowerCase())];
  const hints = [...labels, ...wordsIn(text.slice(signature).toLowerCase())];
  /** Canvas runs a student's names together. @param {string} word */
  const isHinted = (word) => hints.some((hint) => hint === word || (word.length > 2 && (hint.startsWith(word) || hint.endsWith(word))));
  /** @param {string} word */
  const isName = (word, lower = word.toLowerCase()) => word !== lower &&
    (known.includes(lower) || (isHinted(lower) && !written.includes(lower) && written.filter((other) => other === word).length <= MOST_MENTIONS));
  let end = 0;
  return pieces.map((piece) => {
    const start = end;
    end += piece.text.length;
    if (piece.left_out === "heading" && !piece.concern) return { ...piece, text: piece.text.replace(/[^\r\n]+/g, "[heading hidden]") };
    return { ...piece, text: piece.text.replace(WORD, (word, at) => (start + at >= signature || isName(word) ? "[name]" : word)) };
  });
}
