// Grading one essay after another, in a random order, without seeing what the model thinks.
// Essays with a concern come first.

import { agreementCard } from "./agreement.js";
import { call } from "./api.js";
import { concernBox, isUnread } from "./concerns.js";
import { hiddenText } from "./findings.js";
import { focusMark, isDescribed, Marks } from "./marks.js";
import { withoutName } from "./names.js";
import { paper } from "./paper.js";
import { classPath, complain, decide, isMarked, opened, rowOf, state, tell, totalOf } from "./state.js";
import { local } from "./storage.js";
import { versionOf } from "./students.js";
import { action, busy, count, firstIf, heading, link, nameOf, tags, tick } from "./ui.js";

const { a, aside, div, p, span } = tags;
const READ_AHEAD = 4;
/** @param {EssayRow} row */
const isOpen = (row) => ["waiting", "draft", "review", "concern"].includes(row.status);
/** @param {EssayRow} row */
const isBegun = (row) => row.marks.some((mark) => mark !== null);

export const Grade = {
  props: ["undone"],
  /** @param {{ undone: number[] }} props */
  setup(props) {
    const view = Vue.reactive({ number: /** @type {number | null} */ (null), hidesNames: local["aes-hide-names"] === "true" });
    const texts = Vue.shallowReactive(/** @type {Map<number | null, Essay | null>} */ (new Map()));
    const skipped = /** @type {(number | null)[]} */ ([]);
    Vue.watch(() => view.hidesNames, (hides) => {
      local["aes-hide-names"] = String(hides);
      focusMark(0);
    });

    function queue() {
      /** @param {EssayRow} row */
      const place = (row) => skipped.lastIndexOf(row.number);
      return opened().essays.filter(isOpen).sort((x, y) => place(x) - place(y) || firstIf(isUnread)(x, y) || firstIf(isBegun)(x, y) || x.number - y.number);
    }

    function readAhead() {
      for (const number of [view.number, ...queue().slice(0, READ_AHEAD).map((row) => row.number)]) {
        if (number === null || texts.has(number)) continue;
        texts.set(number, null);
        call("GET", classPath(`/essays/${number}?blind=true`)).then(
          (essay) => texts.set(number, essay),
          (failure) => {
            texts.delete(number);
            if (number === view.number) complain(failure);
          },
        );
      }
    }

    /** @param {number | null} number */
    function turnTo(number = queue()[0]?.number ?? null) {
      view.number = number;
      readAhead();
      scrollTo(0, 0);
      if (number !== null) focusMark(Math.max(rowOf(number)?.marks.indexOf(null) ?? 0, 0));
    }

    /** @param {number} index @param {Mark} mark */
    function onMark(index, mark) {
      const row = rowOf(view.number);
      if (!row || !texts.get(view.number)) return; // Nobody has seen this essay yet.
      const marks = opened().settings.rubric.map((_, line) => (line === index ? mark : (row.marks[line] ?? null)));
      decide(row, { marks, how: "graded" });
      if (!isMarked(marks)) return focusMark(marks.indexOf(null));
      tell(`You gave ${view.hidesNames ? "that essay" : nameOf(row)}: ${marks.join(", ")}${marks.length > 1 ? ` (${totalOf(marks)} in all)` : ""}`, { undo: true });
      turnTo();
    }

    function skip() {
      skipped.push(view.number);
      turnTo();
    }

    turnTo();
    Vue.watch(() => props.undone, (numbers) => turnTo(numbers.length === 1 ? numbers[0] : undefined));
    // Another tab may have graded or removed it, or a change may have been refused.
    Vue.watch(() => state.loads, () => (queue().some((row) => row.number === view.number) ? readAhead() : turnTo()));

    return () => {
      const [row, essay] = [rowOf(view.number), texts.get(view.number)];
      const toClass = a({ class: ["button", { primary: !row || opened().agreement?.levelled_off }], href: link("class") }, "See the class");
      if (!opened().essays.length) return div({ class: "narrow" }, heading("Nobody has handed in yet"), p("Essays will be here to grade as they come in."));
      if (!row) return div({ class: "narrow stack" }, heading("There is nothing left to grade"), agreementCard(), p(toClass));
      return div(
        { class: ["desk", { described: opened().settings.rubric.some(isDescribed) }] },
        div(
          { class: "lead-in" },
          div({ class: "who" }, heading(view.hidesNames ? "Name hidden" : nameOf(row)), essay && span({ class: "quiet" }, count(essay.words, "word"))),
          div({ class: "turn" }, tick("Hide names", view, "hidesNames"), action("Skip", skip)),
        ),
        div(
          { class: "work" },
          concernBox(row),
          versionOf(row) && p({ class: "notes" }, `${versionOf(row)}. ${row.note ?? ""}`),
          essay && !view.hidesNames && hiddenText(essay),
          essay ? paper(view.hidesNames ? withoutName(essay.pieces, row) : essay.pieces) : busy("Opening the essay…"),
        ),
        aside(
          { "aria-label": "Grading" },
          div(
            { class: "card" },
            Vue.h(Marks, { key: row.number, rubric: opened().settings.rubric, marks: row.marks, disabled: !essay, onMark }),
            p({ class: "quiet" }, "Pick a mark, or type it and press Enter. The next essay follows."),
          ),
          agreementCard(),
          p(toClass),
        ),
      );
    };
  },
};
