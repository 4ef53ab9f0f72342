// One essay with its suggestion and the reasons for it, where all of that can be changed.

import { call } from "./api.js";
import { concernBox, isUnread } from "./concerns.js";
import { removeEssay } from "./essays.js";
import { Marks, focusMark } from "./marks.js";
import { sureness, toCheck } from "./overview.js";
import { LEFT_OUT, paper } from "./paper.js";
import { classPath, complain, decide, isMarked, rowOf, state, tell } from "./state.js";
import { action, badge, busy, copiesOf, count, go, heading, isYours, link, nameOf, problem, tags } from "./ui.js";

const { a, aside, div, h2, label, li, p, span, strong, textarea, ul } = tags;
const TYPING_PAUSE_MS = 800;
const FACTORS = { content: "Ideas and the rest", correctness: "Spelling and grammar" };
const passed = new Set(); // Seen and left as they were, so that Next does not come back to them.

function why({ factors, mean }) {
  const moves = Object.entries(factors).sort((x, y) => Math.abs(y[1]) - Math.abs(x[1]));
  const most = Math.max(...moves.map(([, points]) => Math.abs(points)), 1e-9);
  const move = ([name, points]) => li(
    span(FACTORS[name] ?? name[0].toUpperCase() + name.slice(1)),
    span({ class: "track" }, span({ class: points < 0 ? "down" : "up", style: { width: `${(50 * Math.abs(points)) / most}%` } })),
    span({ class: "points" }, Math.abs(points) < 0.05 ? "0" : `${points < 0 ? "−" : "+"}${Math.abs(points).toFixed(1)}`),
  );
  const total = moves.reduce((sum, [, points]) => sum + points, mean);
  const [first] = state.room.settings.rubric;
  const places = !first.name && first.levels.length > 0 && !first.scale.includes("=");
  return div(
    { class: "card why" },
    h2("Why the program scored it so"),
    p({ class: "quiet" }, `Your graded essays average ${mean.toFixed(1)}${places ? `, counting ${first.levels[0]} as 1` : ""}. From there it came to ${total.toFixed(1)}:`),
    ul({ class: "factors" }, moves.map(move)),
  );
}

export const Review = {
  props: ["number"],
  setup({ number }) {
    const essay = Vue.shallowRef(null);
    // What the teacher has done here shows at once, until the service's copy has caught up.
    const own = Vue.reactive({ comment: null, dismissed: null });
    let typing = null;
    let reads = 0;

    async function load() {
      const read = ++reads;
      const found = rowOf(number) && (await call("GET", classPath(`/essays/${number}`)).catch(complain));
      if (!found || read !== reads || found.version < rowOf(number)?.version) return;
      if (!essay.value) focusMark(0);
      essay.value = found;
      own.dismissed = null;
      if (!typing) own.comment = null;
    }
    Vue.watch(() => state.loads, load, { immediate: true });

    const marksOf = (row) => state.room.settings.rubric.map((_, at) => row.marks[at] ?? essay.value.draft_marks?.[at] ?? null);
    const suggests = () => essay.value.status !== "review" || essay.value.comment_is_settled;
    const comment = () => own.comment ?? (suggests() ? essay.value.comment : "");

    function saveComment() {
      if (!typing) return;
      clearTimeout(typing);
      typing = null;
      if (state.room && rowOf(number)) decide(number, { comment: own.comment });
    }
    addEventListener("pagehide", saveComment);
    Vue.onBeforeUnmount(() => {
      removeEventListener("pagehide", saveComment);
      saveComment();
    });

    function onComment(event) {
      own.comment = event.target.value;
      clearTimeout(typing);
      typing = setTimeout(saveComment, TYPING_PAUSE_MS);
    }

    function onMark(at, mark) {
      const row = rowOf(number);
      const marks = marksOf(row).with(at, mark);
      const isDraft = !isYours(row) && String(marks) === String(essay.value.draft_marks);
      decide(number, { marks, how: isDraft ? "accepted" : essay.value.draft_marks ? "changed" : "graded" });
      if (isMarked(marks)) tell(`You gave ${nameOf(row)}: ${marks.join(", ")}`, { undo: true });
      focusMark(Math.min(at + 1, marks.length - 1));
    }

    function toggle(start) {
      const now = own.dismissed ?? essay.value.dismissed;
      own.dismissed = now.includes(start) ? now.filter((other) => other !== start) : [...now, start];
      decide(number, { dismissed: own.dismissed });
    }

    function next() {
      passed.add(number);
      const following = toCheck().find((row) => !passed.has(row.number));
      if (!following) passed.clear();
      go(link(following ? `essay/${following.number}` : "class"));
    }

    function accept() {
      const row = rowOf(number);
      const marks = marksOf(row);
      saveComment();
      if (!isYours(row) && isMarked(marks)) {
        const how = String(marks) === String(essay.value.draft_marks) ? "accepted" : "changed";
        decide(number, { marks, how, ...(suggests() && !row.concerns.length && { comment: comment() }) });
        tell(`Accepted for ${nameOf(row)}: ${marks.join(", ")}`, { undo: true });
      }
      next();
    }

    function grading(row) {
      const { rubric } = state.room.settings;
      if (!rubric.length) return div({ class: "card" }, a({ href: link("rubric") }, "Say first how you grade."));
      const canAccept = !isYours(row) && isMarked(marksOf(row));
      // A run of Enters must not accept an essay with a concern.
      const onEnter = (at) => (at + 1 < rubric.length ? focusMark(at + 1) : isUnread(row) || accept());
      const notes = [...(row.status === "unreadable" ? [] : row.reasons), copiesOf(row)].filter(Boolean);
      const anotherCounts = isUnread(row) && state.room.essays.some((other) => other.id === row.id && isYours(other));
      const hint = row.concerns.length ? "Write your own. The program writes none for this essay." : "Write your own. Or give the grade, and one is suggested.";
      return div(
        { class: "card" },
        p({ class: "verdict" }, row.score !== null && strong(row.score), badge(row.status)),
        notes.length > 0 && ul({ class: "notes" }, notes.map((note) => li(note))),
        isUnread(row) && canAccept && p({ class: "quiet" }, "The mark below is a suggestion. It counts once you accept or change it."),
        row.status === "draft" && p({ class: "quiet" }, `The chance that you would give the same is about ${sureness(row.confidence)}.`),
        Vue.h(Marks, { rubric, marks: marksOf(row), onMark, onEnter }),
        div(
          { class: "actions" },
          action(canAccept ? "Accept, and next" : "Next", accept, { class: "primary" }),
          canAccept && action("Skip", next),
          anotherCounts && action("I have read it: their other essay counts", () => decide(number, { comment: comment() })),
        ),
        label(
          { class: "field" },
          span({ class: "name" }, "Comment for the student"),
          textarea({
            rows: 8,
            maxlength: 20_000,
            dir: "auto",
            value: comment(),
            placeholder: suggests() && !row.concerns.length ? "" : hint,
            onInput: onComment,
            onBlur: saveComment,
          }),
        ),
        comment() && !essay.value.comment_is_settled && own.comment === null &&
          p({ class: "quiet" }, "This comment is a suggestion, and may change until you accept or edit it."),
        isYours(row) && comment() && !essay.value.comment_is_settled &&
          action("Keep this comment", () => decide(number, { comment: comment() })),
      );
    }

    return () => {
      const row = rowOf(number);
      if (!row) return div({ class: "narrow" }, heading("This essay is no longer in the class"), a({ href: link("class") }, "See the class"));
      const { pieces = [], ignored = [], words, factors = {} } = essay.value ?? {};
      const remove = async () => (await removeEssay(row)) && go(link("essays"));
      return div(
        { class: "desk" },
        div(
          div({ class: "lead-in" }, heading(nameOf(row)), words > 0 && p({ class: "quiet" }, `${count(words, "word")} scored`)),
          concernBox(row),
          !essay.value && busy("Opening the essay…"),
          row.status === "unreadable" && problem(`${row.reasons[0]} If you have read it elsewhere, you can grade it here.`),
          pieces.length > 0 && paper(pieces, { dismissed: own.dismissed ?? essay.value.dismissed, toggle }),
          ignored.length > 0 && p({ class: "quiet" }, span({ class: "left-out" }, "Not scored:"), ` ${ignored.map((kind) => LEFT_OUT[kind] ?? kind).join("; ")}.`),
          pieces.some((piece) => piece.mistake) && p({ class: "quiet" }, "Underlined: spelling (wavy), grammar (solid), punctuation (dotted). Click one that is no mistake, and the student will not see it marked."),
          Object.keys(factors).length > 0 && why(essay.value),
          p({ class: "quiet" }, row.file && `${row.file} · `, action("Remove this essay", remove, { class: "plain" })),
        ),
        essay.value && aside({ "aria-label": "Grade and comment" }, grading(row)),
      );
    };
  },
};
