// What the program found in one essay, a card for each.

import { shortened } from "./notes.js";
import { opened } from "./state.js";
import { tags } from "./ui.js";

const { blockquote, dd, details, div, dl, dt, h2, li, p, span, strong, summary, ul } = tags;
/** @type {Record<string, string>} */
const FACTORS = { content: "Ideas and the rest", correctness: "Spelling and grammar" };

/** @param {string} title @param {...Child} content */
const card = (title, ...content) => div({ class: "card finding" }, h2(title), ...content);
/** @param {string} text */
const quote = (text) => span({ class: "quote", dir: "auto" }, `“${shortened(text, 160)}”`);
/** @param {number} change */
function signed(change, digits = 1) {
  const size = Number(Math.abs(change).toFixed(digits));
  return size ? `${change < 0 ? "−" : "+"}${size}` : "0";
}

/** Above the essay. Footnotes and page headers are among these words, so it opens only for hidden ones. @param {Essay} essay */
export const hiddenText = ({ hidden, ignored }) => hidden.length > 0 && details(
  { class: ["hidden-text", { notes: ignored.includes("hidden") }], open: ignored.includes("hidden") },
  summary(ignored.includes("hidden") ? "This file has hidden text, which earns nothing" : "Comments, footnotes and other words beside the essay"),
  hidden.map((text) => blockquote({ dir: "auto" }, text)),
);

/** @param {Essay} essay */
export function revision({ revision: found }) {
  if (!found?.noticed.length) return null;
  const moved = Object.entries(found.moved).map(([name, change]) => `${name === "overall" ? "Grade" : name} ${signed(change)}`);
  return card(
    "Since the last draft",
    p(strong([`Mistakes: ${found.mended} mended, ${found.new_mistakes} new`, ...moved].join(" · "))),
    details(summary("What the student is told"), ul(found.noticed.map((line) => li({ dir: "auto" }, line)))),
  );
}

/** @param {Essay} essay */
export function keyPoints({ points }) {
  /** @param {Point} point */
  const item = ({ text, made, passage }) => li(span({ class: ["badge", made ? "graded" : "review"] }, made ? "Made" : "Not found"), div({ dir: "auto" }, text, passage && quote(passage)));
  return points.length > 0 && card(`Key points: ${points.filter((point) => point.made).length} of ${points.length}`, ul({ class: "key-points" }, points.map(item)));
}

/** @param {Essay} essay */
export function onTheRubric({ criteria }) {
  const described = Object.entries(criteria).filter(([, each]) => each.description || each.next_level);
  return described.length > 0 && card("In your rubric's words", dl(described.map(([name, { description, next_level, passages }]) => [
    dt({ dir: "auto" }, name === "overall" ? "The essay" : name),
    dd({ dir: "auto" }, description && p(description), next_level && p({ class: "quiet" }, `The next level: ${next_level}`), passages.map(quote)),
  ])));
}

/** @param {Essay} essay */
export function why({ factors, mean }) {
  const moves = Object.entries(factors).sort((x, y) => Math.abs(y[1]) - Math.abs(x[1]));
  if (mean === null || !moves.length) return null;
  const most = Math.max(...moves.map(([, points]) => Math.abs(points)), 1e-9);
  const digits = most < 0.5 ? 2 : 1; // Or a long bar would stand beside a 0.
  /** @param {[string, number]} factor */
  const move = ([name, points]) => li(
    span(FACTORS[name] ?? name[0].toUpperCase() + name.slice(1)),
    span({ class: "track" }, span({ class: points < 0 ? "down" : "up", style: { width: `${(50 * Math.abs(points)) / most}%` } })),
    span({ class: "points" }, signed(points, digits)),
  );
  const total = moves.reduce((sum, [, points]) => sum + points, mean);
  const [first] = opened().settings.rubric;
  const places = !first.name && first.levels.length > 0 && !first.points.length;
  return card(
    "Why the program scored it so",
    p({ class: "quiet" }, `Your graded essays average ${mean.toFixed(digits)}${places ? `, counting ${first.levels[0]} as 1` : ""}. From there it came to ${total.toFixed(digits)}:`),
    ul({ class: "factors" }, moves.map(move)),
  );
}
