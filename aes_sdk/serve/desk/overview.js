// The class: what is left to check, the spread of grades, what to teach, and every student.

import { agreementCard } from "./agreement.js";
import { call } from "./api.js";
import { switchRule } from "./marked.js";
import { PARTS } from "./paper.js";
import { FILTERS, hasConcern, ORDERS, sorted, startReview, toCheck } from "./queue.js";
import { classPath, complain, isReady, madeStep, opened, reload, sendUnsent, state, tell } from "./state.js";
import { versionOf } from "./students.js";
import { action, badge, copiesOf, count, field, heading, link, nameOf, tags } from "./ui.js";

const { a, div, h2, li, option, p, section, span, strong, table, tbody, td, th, thead, tr, ul } = tags;
const AT_ONCE = 150;
const KINDS = { graded: "Your own grade", plain: "Suggested or accepted", review: "Needs your review" };

// It is as the teacher left it when they come back from an essay.
const unfiltered = () => ({ filter: "all", order: "urgency", search: "", shown: AT_ONCE });
const view = Vue.reactive(unfiltered());
Vue.watch(() => state.room?.id, () => Object.assign(view, unfiltered()));

/** @param {Bar[]} bars */
function chart(bars) {
  const most = Math.max(...bars.map((bar) => bar.total));
  const told = bars.map((bar) => `${bar.label}: ${bar.total}`).join(", ");
  /** @param {Bar} bar */
  const column = (bar) => div(
    { class: "column" },
    span({ class: "total" }, bar.total || ""),
    /** @type {const} */ (["review", "plain", "graded"]).map((kind) => bar[kind] > 0 && div({ class: `fill ${kind}`, style: { height: `${(8 * bar[kind]) / most}rem` } })),
    span({ class: "label" }, bar.label),
  );
  return div(
    { class: "card" },
    h2("Spread of grades"),
    div({ class: "chart", role: "img", "aria-label": `Essays at each grade. ${told}` }, bars.map(column)),
    ul({ class: "legend" }, Object.entries(KINDS).map(([kind, text]) => li(span({ class: `fill ${kind}` }), text))),
  );
}

/** @param {Faults} faults */
function worthTeaching({ essays, rules, words, missing }) {
  const { rule_names: names, rules_off: off } = opened();
  const of = (/** @type {Fault} */ fault) => `${fault.essays} of ${essays} essays`;
  return div(
    { class: "card" },
    h2("Worth teaching"),
    rules.length + words.length + missing.length === 0 && p("No mistake stands out across the class."),
    ul(
      missing.map((fault) => li(strong(`No ${PARTS[fault.kind] ?? fault.kind}`), ` was found in ${of(fault)}`)),
      rules.map((fault) => li(strong(names[fault.kind]), `: marked in ${of(fault)}`)),
    ),
    words.length > 0 && ul({ class: "words" }, words.map((fault) => li(`${fault.written} → ${fault.suggestion} `, span({ class: "quiet" }, `(${fault.essays})`)))),
    p({ class: "quiet" }, "The program misses some of these, and marks some wrongly."),
    off.map((rule) => p(`Not marked in this class: ${names[rule]}. `, action("Mark them again", () => switchRule(rule, true), { class: "plain", "aria-label": `Mark again: ${names[rule]}` }))),
  );
}

async function acceptAll() {
  await sendUnsent();
  try {
    madeStep((await call("POST", classPath("/accept"), { version: opened().version })).step);
    await reload();
    tell("The suggestions are accepted, and will not move any more.", { undo: true });
  } catch (failure) {
    complain(failure);
    await reload();
  }
}

function nextStep() {
  /** @param {Status} status */
  const having = (status) => opened().essays.filter((row) => row.status === status).length;
  const [review, drafts, waiting, [first]] = [having("review"), having("draft"), having("waiting"), toCheck()];
  const [concerns, unreadable] = [having("concern"), having("unreadable")];
  /** @param {string} screen @param {string} text */
  const main = (screen, text) => a({ class: "button primary", href: link(screen), onClick: () => startReview(toCheck()) }, text);
  return div(
    { class: "card" },
    h2("What is left"),
    ul(
      concerns > 0 && li(strong(`${count(concerns, "essay")} with a concern`), `. Nothing goes out for ${concerns === 1 ? "it" : "them"} until you have looked.`),
      waiting > 0 && li(strong(count(waiting, "essay")), waiting === 1 ? " has no grade yet." : " have no grade yet."),
      review > 0 && li(strong(count(review, "essay")), review === 1 ? " needs your review, and gets no grade without it." : " need your review, and get no grade without it."),
      unreadable > 0 && li(strong(count(unreadable, "file")), " could not be read. ", a({ href: link("essays") }, "See why")),
      drafts > 0 && li(strong(count(drafts, "suggested grade")), " may still move as you grade more. Accepted ones never do."),
    ),
    !first && !waiting && !unreadable && p("Nothing is waiting for you."),
    div(
      { class: "actions" },
      first ? main(`essay/${first.number}`, review || concerns ? "Review, flagged first" : "Check, least sure first") : waiting ? main("grade", "Grade essays") : main("download", "Download"),
      drafts > 0 && action(`Accept ${count(drafts, "suggestion")}`, acceptAll, { disabled: !isReady() }),
    ),
    drafts > 0 && !isReady() && p({ class: "quiet" }, "You can accept them all once their grades and comments are up to date."),
  );
}

export function Overview() {
  const { essays, distribution, faults } = opened();
  const sought = view.search.trim().toLowerCase();
  const rows = sorted(essays.filter((row) => FILTERS[view.filter][1](row) && `${row.name} ${row.id}`.toLowerCase().includes(sought)), view.order);
  /** @param {EssayRow} row */
  const line = (row) => tr(
    { key: row.number },
    th({ scope: "row" }, a({ href: link(`essay/${row.number}`), dir: "auto", onClick: () => startReview(rows) }, nameOf(row)), div({ class: "quiet" }, versionOf(row))),
    td({ class: "score" }, row.score ?? "–"),
    td(
      badge(row.status),
      hasConcern(row) && row.status !== "concern" && badge("concern", "Concern"),
      div({ class: "quiet" }, [...new Set(row.concerns.map((concern) => concern.reason)), ...row.reasons, copiesOf(row), row.note].join(" ").trim()),
    ),
    td({ class: "sure" }, row.likely?.join(" to ") ?? (row.confidence !== null && `${Math.round(row.confidence * 100)}%`)),
  );
  /** @param {string[][]} names */
  const choices = (names) => names.map(([value, text]) => option({ value }, text));
  const sure = essays.some((row) => row.likely) ? "You would probably give" : "Chance that you agree";
  return div(
    heading("The class"),
    div({ class: "cards" }, nextStep(), agreementCard(), distribution.length > 0 && chart(distribution), faults && faults.essays > 0 && worthTeaching(faults)),
    section(
      h2("Students"),
      div(
        { class: "fields" },
        field("Show", view, "filter", { tag: "select" }, choices(Object.entries(FILTERS).map(([key, [text, test]]) => [key, `${text} (${essays.filter(test).length})`]))),
        field("Order", view, "order", { tag: "select" }, choices(Object.entries(ORDERS).map(([key, [text]]) => [key, text]))),
        field("Find a student", view, "search", { type: "search" }),
        rows.length > 0 && a({ class: "button", href: link(`essay/${rows[0].number}`), onClick: () => startReview(rows) }, `Go through ${count(rows.length, "essay")}`),
      ),
      table(
        thead(tr(["Student", "Grade", "Who graded it", sure].map((text) => th({ scope: "col", class: { sure: text === sure } }, text)))),
        tbody(rows.slice(0, view.shown).map(line)),
      ),
      rows.length === 0 && p({ class: "quiet" }, "Nobody matches."),
      rows.length > view.shown && p(action(`Show more of the ${count(rows.length, "essay")}`, () => (view.shown += 3 * AT_ONCE))),
    ),
  );
}
