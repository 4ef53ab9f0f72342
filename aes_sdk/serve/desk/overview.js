// The class: what is left to check, the spread of grades, what to teach, and every student.

import { agreementCard } from "./agreement.js";
import { call } from "./api.js";
import { PARTS } from "./paper.js";
import { classPath, complain, isReady, reload, sendUnsent, state, tell } from "./state.js";
import { action, badge, copiesOf, count, field, heading, isYours, link, nameOf, tags } from "./ui.js";

const { a, div, h2, li, option, p, section, span, strong, table, tbody, td, th, thead, tr, ul } = tags;
const AT_ONCE = 150;
const FILTERS = {
  all: ["Everyone", () => true],
  review: ["Needs your review", (row) => ["concern", "review"].includes(row.status)],
  draft: ["Suggested", (row) => row.status === "draft"],
  yours: ["Graded or accepted by you", isYours],
  none: ["No grade", (row) => row.score === null],
};
const KINDS = { graded: "Your own grade", plain: "Suggested or accepted", review: "Needs your review" };
const URGENCY = ["concern", "review", "unreadable", "draft", "waiting", "blank"];

// A copy may turn up after the grade was given.
function urgency({ status, copies }) {
  const at = URGENCY.indexOf(copies.length && status !== "concern" ? "review" : status);
  return at < 0 ? URGENCY.length : at;
}
const hasConcern = (row) => row.concerns.length > 0;
const byUrgency = (x, y) => hasConcern(y) - hasConcern(x) || urgency(x) - urgency(y) || (x.confidence ?? 0) - (y.confidence ?? 0);

// The flagged first, and then the least sure.
export const toCheck = () => state.room.essays.filter((row) => ["concern", "review", "draft"].includes(row.status)).sort(byUrgency);
export const sureness = (confidence) => `${Math.round(confidence * 100)}%`;

function chart(bars) {
  const most = Math.max(...bars.map((bar) => bar.total));
  const told = bars.map((bar) => `${bar.label}: ${bar.total}`).join(", ");
  const column = (bar) => div(
    { class: "column" },
    span({ class: "total" }, bar.total || ""),
    Object.keys(KINDS).reverse().map((kind) => bar[kind] > 0 && div({ class: `fill ${kind}`, style: { height: `${(8 * bar[kind]) / most}rem` } })),
    span({ class: "label" }, bar.label),
  );
  return div(
    { class: "card" },
    h2("Spread of grades"),
    div({ class: "chart", role: "img", "aria-label": `Essays at each grade. ${told}` }, bars.map(column)),
    ul({ class: "legend" }, Object.entries(KINDS).map(([kind, text]) => li(span({ class: `fill ${kind}` }), text))),
  );
}

function lessons({ essays, mistakes, words, missing }) {
  const of = (own) => `${own.essays} of ${essays} essays`;
  return div(
    { class: "card" },
    h2("Worth teaching"),
    mistakes.length + words.length + missing.length === 0 && p("No mistake stands out across the class."),
    ul(
      missing.map((own) => li(strong(`No ${PARTS[own.kind] ?? own.kind}`), ` was found in ${of(own)}`)),
      mistakes.map((own) => li(strong(own.kind[0].toUpperCase() + own.kind.slice(1)), ` is marked in ${of(own)}`)),
    ),
    words.length > 0 && ul({ class: "words" }, words.map((own) => li(`${own.written} → ${own.suggestion} `, span({ class: "quiet" }, `(${own.essays})`)))),
    p({ class: "quiet" }, "The program misses some of these, and marks some wrongly."),
  );
}

async function acceptAll() {
  await sendUnsent();
  try {
    await call("POST", classPath("/accept"));
    await reload();
    tell("The suggestions are accepted, and will not move any more.", { undo: true });
  } catch (failure) {
    complain(failure);
  }
}

function nextStep() {
  const having = (status) => state.room.essays.filter((row) => row.status === status).length;
  const [review, drafts, waiting, [first]] = [having("review"), having("draft"), having("waiting"), toCheck()];
  const concerns = having("concern");
  const main = (screen, text) => a({ class: "button primary", href: link(screen) }, text);
  return div(
    { class: "card" },
    h2("What is left"),
    ul(
      concerns > 0 && li(strong(`${count(concerns, "essay")} with a concern`), `. Nothing goes out for ${concerns === 1 ? "it" : "them"} until you have looked.`),
      waiting > 0 && li(strong(count(waiting, "essay")), waiting === 1 ? " has no grade yet." : " have no grade yet."),
      review > 0 && li(strong(count(review, "essay")), review === 1 ? " needs your review, and gets no grade without it." : " need your review, and get no grade without it."),
      drafts > 0 && li(strong(count(drafts, "suggested grade")), " may still move as you grade more. Accepted ones never do."),
    ),
    !first && !waiting && p("Nothing is waiting for you."),
    div(
      { class: "actions" },
      first ? main(`essay/${first.number}`, review || concerns ? "Review, flagged first" : "Check, least sure first") : waiting ? main("grade", "Grade essays") : main("download", "Download"),
      drafts > 0 && action(`Accept ${count(drafts, "suggestion")}`, acceptAll, { disabled: !isReady() }),
    ),
  );
}

export const Overview = {
  setup() {
    const own = Vue.reactive({ filter: "all", order: "urgency", search: "", shown: AT_ONCE });

    const line = (row) => tr(
      { key: row.number },
      th({ scope: "row" }, a({ href: link(`essay/${row.number}`), dir: "auto" }, nameOf(row))),
      td({ class: "score" }, row.score ?? "–"),
      td(
        badge(row.status),
        hasConcern(row) && row.status !== "concern" && badge("concern", "Concern"),
        div({ class: "quiet" }, [...new Set(row.concerns.map((concern) => concern.reason)), ...row.reasons, copiesOf(row)].join(" ").trim()),
      ),
      td(row.confidence === null ? "" : sureness(row.confidence)),
    );

    return () => {
      const { essays, distribution, faults } = state.room;
      const sought = own.search.trim().toLowerCase();
      const rows = essays.filter((row) => FILTERS[own.filter][1](row) && `${row.name} ${row.id}`.toLowerCase().includes(sought));
      if (own.order === "urgency") rows.sort(byUrgency);
      const choices = (names) => names.map(([value, text]) => option({ value }, text));
      return div(
        heading("The class"),
        div({ class: "cards" }, nextStep(), agreementCard(), distribution.length > 0 && chart(distribution), faults?.essays > 0 && lessons(faults)),
        section(
          h2("Students"),
          div(
            { class: "fields" },
            field("Show", own, "filter", { tag: "select" }, choices(Object.entries(FILTERS).map(([key, [text, test]]) => [key, `${text} (${essays.filter(test).length})`]))),
            field("Order", own, "order", { tag: "select" }, choices([["urgency", "Flagged and least sure first"], ["name", "By name"]])),
            field("Find a student", own, "search", { type: "search" }),
          ),
          table(
            thead(tr(["Student", "Grade", "Who graded it", "Chance that you agree"].map((text) => th({ scope: "col" }, text)))),
            tbody(rows.slice(0, own.shown).map(line)),
          ),
          rows.length === 0 && p({ class: "quiet" }, "Nobody matches."),
          rows.length > own.shown && p(action(`Show more of the ${count(rows.length, "student")}`, () => (own.shown += 3 * AT_ONCE))),
        ),
      );
    };
  },
};
