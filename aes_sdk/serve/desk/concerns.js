// Essays in which someone may be at risk, or which may be abusive. They stand above every step.

import { state } from "./state.js";
import { badge, count, firstIf, link, nameOf, tags } from "./ui.js";

const { a, blockquote, details, div, li, p, section, span, strong, summary, ul } = tags;
const ADVICE = "The program can be wrong, and it misses some. If this may be real, follow your school's safeguarding procedure today.";
const MOST_NAMED = 5;

/** @param {EssayRow} row */
export const isUnread = (row) => row.status === "concern";

/** @param {ConcernPassage} concern */
const passage = ({ reason, text, hidden }) => [
  p(strong(reason), hidden && " It is hidden, struck out or in a note of the file:"),
  blockquote({ dir: "auto" }, text),
];

/** Above the essay itself. @param {EssayRow} row */
export function concernBox(row) {
  return row.concerns.length > 0 && div(
    { class: "concerns" },
    row.concerns.map(passage),
    p({ class: "quiet" }, `${ADVICE} The student is told nothing of this, and gets only the grade and comment that you give.`),
  );
}

/** It folds up above an essay, which has its own box, and away from the lists once all are graded. @param {Route} route */
export function concernsBanner({ id, screen }) {
  const rows = state.room?.id === id ? state.room.essays.filter((row) => row.concerns.length) : [];
  if (!rows.length) return null;
  rows.sort(firstIf(isUnread));
  const open = !["essay", "grade"].includes(screen) && (rows.some(isUnread) || ["essays", "class"].includes(screen));
  const names = rows.slice(0, MOST_NAMED).map(nameOf).join("; ") + (rows.length > MOST_NAMED ? "; …" : "");
  /** @param {EssayRow} row */
  const item = (row) => li(
    { key: row.number },
    div(a({ href: link(`essay/${row.number}`), dir: "auto" }, `Read the essay of ${nameOf(row)}`), badge(row.status)),
    row.concerns.map(passage),
  );
  return section(
    { class: ["concerns banner", { folded: !open }], "aria-label": "Concerns" },
    details(
      { open, key: `${screen}/${open}` },
      summary(strong({ role: "alert" }, `Read first: ${count(rows.length, "essay")} with a concern`), span({ dir: "auto" }, names)),
      ul(rows.map(item)),
      p({ class: "quiet" }, ADVICE),
    ),
  );
}
