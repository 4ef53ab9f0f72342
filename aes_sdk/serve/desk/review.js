// One essay with its suggestion and the reasons for it, where all of that can be changed.

import { concernBox, isUnread } from "./concerns.js";
import { removeEssay } from "./essays.js";
import { hiddenText, keyPoints, onTheRubric, revision, why } from "./findings.js";
import { Marked } from "./marked.js";
import { focusMark, isDescribed, Marks } from "./marks.js";
import { Phrases, withPhrase } from "./notes.js";
import { queueWith } from "./queue.js";
import { complain, decide, essayOf, forgetRefused, isMarked, listOf, opened, readEssay, refusedFor, rowOf, state, tell, totalOf, whileUnsaved } from "./state.js";
import { reassign, versionOf } from "./students.js";
import { action, badge, busy, copiesOf, count, go, heading, isYours, link, listen, nameOf, problem, tags } from "./ui.js";

const { a, aside, blockquote, details, div, kbd, label, li, p, span, strong, summary, textarea, ul } = tags;
const TYPING_PAUSE_MS = 800;
const READ_AHEAD = 2;
const KEYS = [
  ["Enter", "Give the typed mark, go to the next line, and after the last accept"],
  ["Ctrl+Enter", "Accept, also from the comment"],
  ["← →", "The previous or the next essay"],
  ["Alt+C", "Go to the comment. Esc goes back"],
  ["Alt+N", "Add a note"],
  ["Ctrl+Z", "Undo"],
];

/** @param {EssayRow} row */
const isHalfMarked = (row) => row.marks.length > 0 && !isMarked(row.marks);

/** @param {EssayRow} row */
function sureness({ likely, confidence }) {
  if (likely) return `You would probably give between ${likely[0]} and ${likely[1]}.`;
  return confidence !== null && `The chance that you would give the same is about ${Math.round(confidence * 100)}%.`;
}

const underWay = /** @type {Map<number, Promise<unknown>>} */ (new Map());

/** Only once at a time, since each request would proofread it. @param {number} number */
function readAhead(number) {
  if (rowOf(number) && !essayOf(number) && !underWay.has(number)) {
    underWay.set(number, readEssay(number).catch(() => null).finally(() => underWay.delete(number)));
  }
  return underWay.get(number);
}

export const Review = {
  props: ["number"],
  /** @param {{ number: number }} props */
  setup({ number }) {
    const queue = queueWith(number);
    const place = queue.indexOf(number);
    const essay = Vue.computed(() => essayOf(number));
    // The comment while it is typed, with the version that it began on, so that another tab's is not overwritten unseen.
    const typed = Vue.shallowRef(/** @type {{ text: string, version: number } | null} */ (null));
    const markBoxes = Vue.shallowRef(/** @type {{ giveTyped: () => boolean } | null} */ (null));
    let pause = 0;
    whileUnsaved(() => typed.value !== null, "Saving…");

    Vue.watch(() => state.loads, async () => {
      if (!rowOf(number)) return;
      await readEssay(number).catch((failure) => (essay.value && failure.mayPass) || complain(failure));
      for (const next of queue.slice(place + 1, place + 1 + READ_AHEAD)) await readAhead(next);
    }, { immediate: true });
    Vue.watch(() => Boolean(essay.value), () => focusMark(0), { immediate: true });

    /** @param {EssayRow} row */
    const marksOf = (row) => opened().settings.rubric.map((_, index) => row.marks[index] ?? essay.value?.draft_marks?.[index] ?? null);
    /** @param {Mark[]} marks */
    const isDraft = (marks) => String(marks) === String(essay.value?.draft_marks);
    const suggests = () => !["review", "set_aside"].includes(essay.value?.status ?? "") || essay.value?.comment_is_settled;
    const comment = () => typed.value?.text ?? ((suggests() && essay.value?.comment) || "");

    /** @param {Change} change */
    function send(change) {
      saveComment();
      const row = rowOf(number);
      if (row) decide(row, change, essay.value?.version);
    }

    function saveComment() {
      clearTimeout(pause);
      const [row, last] = [rowOf(number), typed.value];
      typed.value = null;
      if (row && last) decide(row, { comment: last.text }, last.version);
    }
    listen(window, "pagehide", saveComment);
    Vue.onBeforeUnmount(saveComment);

    /** @param {string} text */
    function type(text) {
      typed.value = { text, version: typed.value?.version ?? essay.value?.version ?? 0 };
      clearTimeout(pause);
      pause = setTimeout(saveComment, TYPING_PAUSE_MS);
    }

    /** @param {number} index @param {Mark} mark */
    function onMark(index, mark) {
      const row = rowOf(number);
      if (!row) return;
      // On a half-marked essay, only Accept makes the suggestions the teacher's.
      const marks = (isHalfMarked(row) ? row.marks : marksOf(row)).with(index, mark);
      send({ marks, how: !isYours(row) && isDraft(marks) ? "accepted" : essay.value?.draft_marks ? "changed" : "graded" });
      if (isMarked(marks)) tell(`You gave ${nameOf(row)}: ${listOf(marks)}`, { undo: true });
      focusMark(Math.min(index + 1, marks.length - 1));
    }

    /** A mark that was typed without Enter is given first. @param {number} by */
    function turn(by) {
      if (place + by < 0 || markBoxes.value?.giveTyped() === false) return;
      go(link(queue[place + by] ? `essay/${queue[place + by]}` : "class"));
    }

    function accept() {
      const row = markBoxes.value?.giveTyped() && rowOf(number);
      if (!row) return;
      const marks = marksOf(row);
      if (!isYours(row) && isMarked(marks)) {
        const how = isDraft(marks) ? "accepted" : "changed";
        send({ marks, how, ...(suggests() && !row.concerns.length && { comment: comment() }) });
        tell(`Accepted for ${nameOf(row)}: ${listOf(marks)}`, { undo: true });
      }
      turn(1);
    }

    listen(window, "keydown", (event) => {
      const { target, key } = event;
      const isInText = target.matches("textarea, select, input") && !(target.id.startsWith("mark-") && !target.value);
      if (target.closest("dialog") || event.repeat) return;
      if (key === "Enter" && (event.ctrlKey || event.metaKey)) accept();
      else if (key === "Escape" && target.id === "comment") focusMark(0);
      else if (event.altKey && event.code === "KeyC" && target.id !== "comment") document.getElementById("comment")?.focus();
      else if (/^Arrow(Left|Right)$/.test(key) && !(isInText || event.altKey || event.shiftKey || event.metaKey)) turn(key === "ArrowLeft" ? -1 : 1);
      else return;
      event.preventDefault();
    });

    /** @param {Change} mine @param {Essay} shown */
    function conflict({ comment: text, notes = [] }, shown) {
      const lacking = notes.filter((note) => !shown.notes.some((other) => other.text === note.text));
      /** @param {Change} [change] */
      const settle = (change) => () => {
        if (change) send({ ...change, notes: [...shown.notes, ...lacking] });
        forgetRefused(number);
      };
      return div(
        { class: "problem", role: "alert" },
        p("This was not saved, perhaps because another window changed the essay first. You typed:"),
        [text, ...lacking.map((note) => note.text)].map((words) => words && blockquote({ dir: "auto" }, words)),
        div(
          { class: "actions" },
          action("Use mine", settle({ comment: text })),
          text && comment() && action("Keep both", settle({ comment: withPhrase(comment(), text) })),
          action("Keep theirs", settle()),
        ),
      );
    }

    /** @param {EssayRow} row @param {Essay} shown */
    function commentBox(row, shown) {
      const hint = row.concerns.length ? "Write your own. The program writes none for this essay." : "Write your own. Or give the grade, and one is suggested.";
      const [isSuggested, refused] = [comment() && !shown.comment_is_settled && !typed.value, refusedFor(number)];
      return [
        label(
          { class: "field" },
          span({ class: "name" }, "Comment for the student"),
          textarea({ id: "comment", rows: 6, maxlength: 20_000, dir: "auto", value: comment(), placeholder: suggests() && !row.concerns.length ? "" : hint, onInput: (event) => type(event.target.value), onBlur: saveComment }),
        ),
        refused && conflict(refused, shown),
        isSuggested && p({ class: "quiet" }, "This comment is a suggestion, and may change until you accept or edit it. ", isYours(row) && action("Keep this comment", () => send({ comment: comment() }), { class: "plain" })),
        Vue.h(Phrases, { onPick: (phrase) => type(withPhrase(comment(), phrase)) }),
      ];
    }

    /** @param {EssayRow} row @param {Essay} shown */
    function grading(row, shown) {
      const { rubric } = opened().settings;
      if (!rubric.length) return div({ class: "card" }, a({ href: link("rubric") }, "Say first how you grade."));
      const isSetAside = row.status === "set_aside";
      const canAccept = !isYours(row) && isMarked(marksOf(row));
      /** A run of Enters must not accept an essay with a concern, or one that is set aside. @param {number} index */
      const onEnter = (index) => (index + 1 < rubric.length ? focusMark(index + 1) : isUnread(row) || (isSetAside ? turn(1) : accept()));
      const notes = [...(row.status === "unreadable" ? [] : row.reasons), copiesOf(row), row.note].filter(Boolean);
      const anotherCounts = isUnread(row) && opened().essays.some((other) => other.student === row.student && isYours(other));
      // The score that goes with the suggested marks on the screen, which may be newer than the class's.
      const score = !row.marks.length && row.score !== null ? (shown.score ?? row.score) : row.score;
      return div(
        { class: "card" },
        div(
          { class: "verdict" },
          score !== null && !isHalfMarked(row) && span(strong(score), !Number.isNaN(Number(score)) && span({ class: "quiet" }, ` of ${totalOf(rubric.map((line) => line.levels.at(-1) ?? line.max))}`)),
          badge(row.status),
          action(canAccept ? "Accept, and next" : "Done, and next", accept, { class: "primary" }),
        ),
        notes.length > 0 && ul({ class: "notes" }, notes.map((note) => li(note))),
        isUnread(row) && canAccept && p({ class: "quiet" }, "The mark below is a suggestion. It counts once you accept or change it."),
        isSetAside && p({ class: "quiet" }, "If you give or accept marks here, this essay counts instead."),
        row.status === "draft" && p({ class: "quiet" }, sureness(shown)),
        Vue.h(Marks, { ref: markBoxes, rubric, marks: marksOf(row), suggested: rubric.map((_, index) => (row.marks[index] ?? null) === null), onMark, onEnter }),
        anotherCounts && div({ class: "actions" }, action("I have read it: their other essay counts", () => send({ comment: comment() }))),
        commentBox(row, shown),
        details({ class: "keys" }, summary("Keys"), ul(KEYS.map(([keys, what]) => li(kbd(keys), what)))),
      );
    }

    return () => {
      const [row, shown] = [rowOf(number), essay.value];
      if (!row) return div({ class: "narrow" }, heading("This essay is no longer in the class"), a({ href: link("class") }, "See the class"));
      const remove = async () => (await removeEssay(row)) && go(link("essays"));
      return div(
        { class: ["desk", { described: opened().settings.rubric.some(isDescribed) }] },
        div(
          { class: "lead-in" },
          div({ class: "who" }, heading(nameOf(row)), span({ class: "quiet" }, [versionOf(row), shown?.words && `${count(shown.words, "word")} scored`].filter(Boolean).join(" · "))),
          div({ class: "turn" }, action("Previous", () => turn(-1), { disabled: place < 1 }), span(`${place + 1} of ${queue.length}`), action("Next", () => turn(1))),
        ),
        div(
          { class: "work" },
          concernBox(row),
          row.status === "unreadable" && problem(`${row.reasons[0]} If you have read it elsewhere, you can grade it here.`),
          shown ? [hiddenText(shown), revision(shown), shown.pieces.length > 0 && Vue.h(Marked, { essay: shown, onChange: send })] : busy("Opening the essay…"),
        ),
        shown && aside({ "aria-label": "Grade and comment" }, grading(row, shown)),
        div(
          { class: "more" },
          shown && [keyPoints(shown), onTheRubric(shown), why(shown)],
          p({ class: "quiet" }, row.came_as, " ", action("Give it to another student", () => reassign(row), { class: "plain" }), action("Remove this essay", remove, { class: "plain" })),
        ),
      );
    };
  },
};
