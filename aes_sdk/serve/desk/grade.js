// Grading one essay after another, in a random order, without seeing what the model thinks.
// Essays with a concern come first.

import { agreementCard } from "./agreement.js";
import { call } from "./api.js";
import { concernBox, isUnread } from "./concerns.js";
import { Marks, focusMark } from "./marks.js";
import { paper } from "./paper.js";
import { classPath, complain, decide, isMarked, rowOf, state, tell } from "./state.js";
import { action, busy, count, heading, link, nameOf, tags, tick } from "./ui.js";

const { a, aside, div, p } = tags;
const READ_AHEAD = 4;
const isOpen = (row) => ["waiting", "draft", "review", "concern"].includes(row.status);
const isBegun = (row) => row.marks.some((mark) => mark !== null);

export const Grade = {
  props: ["undone"],
  setup(props) {
    const own = Vue.reactive({ number: null, hidesNames: localStorage["aes-hide-names"] === "true" });
    const texts = Vue.shallowReactive(new Map());
    const skipped = [];
    Vue.watch(() => own.hidesNames, (hides) => (localStorage["aes-hide-names"] = hides));

    function queue() {
      const place = (row) => skipped.lastIndexOf(row.number);
      return state.room.essays.filter(isOpen).sort((x, y) => place(x) - place(y) || isUnread(y) - isUnread(x) || isBegun(y) - isBegun(x) || x.number - y.number);
    }

    function readAhead() {
      for (const number of [own.number, ...queue().slice(0, READ_AHEAD).map((row) => row.number)]) {
        if (number === null || texts.has(number)) continue;
        texts.set(number, null);
        call("GET", classPath(`/essays/${number}?blind=true`)).then(
          (essay) => texts.set(number, essay),
          (failure) => {
            texts.delete(number);
            if (number === own.number) complain(failure);
          },
        );
      }
    }

    function turnTo(number = queue()[0]?.number ?? null) {
      own.number = number;
      readAhead();
      scrollTo(0, 0);
      if (number !== null) focusMark(Math.max(rowOf(number).marks.indexOf(null), 0));
    }

    function onMark(at, mark) {
      const row = rowOf(own.number);
      if (!texts.get(own.number)) return; // Nobody has seen this essay yet.
      const marks = state.room.settings.rubric.map((_, line) => (line === at ? mark : (row.marks[line] ?? null)));
      decide(row.number, { marks, how: "graded" });
      if (!isMarked(marks)) return focusMark(marks.indexOf(null));
      tell(`You gave ${own.hidesNames ? "that essay" : nameOf(row)}: ${marks.join(", ")}`, { undo: true });
      turnTo();
    }

    function skip() {
      skipped.push(own.number);
      turnTo();
    }

    turnTo();
    Vue.watch(() => props.undone, (numbers) => turnTo(numbers.length === 1 ? numbers[0] : undefined));
    // Another tab may have graded or removed it, or a change may have been refused.
    Vue.watch(() => state.loads, () => (own.number === null || !isOpen(rowOf(own.number) ?? {}) ? turnTo() : readAhead()));

    return () => {
      const [row, essay] = [rowOf(own.number), texts.get(own.number)];
      const toClass = a({ class: ["button", { primary: !row || state.room.agreement?.levelled_off }], href: link("class") }, "See the class");
      if (!row) return div({ class: "narrow stack" }, heading("There is nothing left to grade"), agreementCard(), p(toClass));
      return div(
        { class: "desk" },
        div(
          div({ class: "lead-in" }, heading(own.hidesNames ? "Name hidden" : nameOf(row)), essay && p({ class: "quiet" }, count(essay.words, "word"))),
          concernBox(row),
          essay ? paper(essay.pieces, { hidden: own.hidesNames ? row.name : null }) : busy("Opening the essay…"),
        ),
        aside(
          { "aria-label": "Grading" },
          div(
            { class: "card" },
            Vue.h(Marks, { key: row.number, rubric: state.room.settings.rubric, marks: row.marks, onMark }),
            p({ class: "quiet" }, "Click a mark, or type it and press Enter. The next essay follows."),
            div({ class: "actions" }, action("Skip", skip), tick("Hide names", own, "hidesNames")),
          ),
          agreementCard(),
          p(toClass),
        ),
      );
    };
  },
};
