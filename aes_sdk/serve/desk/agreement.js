// How well the suggestions agree with the teacher, and whether to grade on.

import { opened, state } from "./state.js";
import { busy, count, problem, tags } from "./ui.js";

const { details, div, h2, p, progress, strong, summary } = tags;
const FEWEST = 10;
const GOOD_START = 25;

/** @param {Class} room */
export const gradedCount = ({ agreement, essays }) =>
  Math.max(agreement?.graded ?? 0, essays.filter((row) => row.status === "graded").length);

/** @param {number} graded @param {Class} room */
function advice(graded, { agreement, essays }) {
  if (!essays.some((row) => ["waiting", "draft", "review", "concern"].includes(row.status))) return "Every essay has your grade.";
  if (graded < FEWEST) return `Grade ${FEWEST - graded} more, and it can begin to follow you.`;
  if (graded < GOOD_START) return `Keep going: about ${GOOD_START} graded essays are a good start.`;
  if (!agreement?.levelled_off) return "More grading is still helping.";
  return agreement.reliable
    ? "More grading has stopped helping much. Go on to check the class."
    : "More grading is not helping. It may not be able to follow this rubric.";
}

export function updating() {
  const { state: how, stage, done, total } = state.progress ?? opened().progress;
  if (how === "failed") return problem("The suggestions could not be updated. Your grades are saved. It will try again shortly.");
  const isCounting = done < total;
  const what = stage === "grades" ? "Updating the suggested grades" : "Writing the comments";
  return how === "working" && busy(isCounting ? `${what}: ${done} of ${total} essays read` : `${what}…`, isCounting ? done / total : null);
}

export function agreementCard() {
  const { agreement, notices } = opened();
  const graded = gradedCount(opened());
  const isTold = graded >= FEWEST && agreement !== null && agreement.graded >= FEWEST;
  return div(
    { class: "card agreement" },
    h2("How well it follows you"),
    graded < GOOD_START && progress({ value: graded, max: GOOD_START, "aria-label": "Graded essays, of a good start" }),
    p(strong(`${count(graded, "essay")} graded. `), advice(graded, opened())),
    isTold && p(agreement.summary),
    isTold && details(
      summary("Details"),
      agreement.warnings.map((warning) => p(warning)),
      agreement.qwk !== null && p(`Quadratic weighted kappa: ${agreement.qwk.toFixed(2)}. 1 is perfect, and 0.70 is the usual bar.`),
      p("Grades that you change after seeing a suggestion teach it less than those that you give unseen."),
    ),
    notices.map((notice) => p({ class: "notes" }, notice)),
    updating(),
  );
}
