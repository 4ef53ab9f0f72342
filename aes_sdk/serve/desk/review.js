// One essay with its suggestion and the reasons for it, where all of that can be changed.

import { call } from "./api.js";
import { concernBox, isUnread } from "./concerns.js";
import { removeEssay } from "./essays.js";
import { focusMark, Marks } from "./marks.js";
import { sureness, toCheck } from "./overview.js";
import { LEFT_OUT, paper } from "./paper.js";
import { classPath, complain, decide, forgetRefused, isMarked, listOf, opened, refusedComment, rowOf, state, tell } from "./state.js";
import { Authorship, versionOf } from "./students.js";
import { action, badge, busy, copiesOf, count, go, heading, isYours, link, nameOf, problem, tags } from "./ui.js";

const { a, aside, blockquote, div, h2, label, li, p, span, strong, textarea, ul } = tags;
const TYPING_PAUSE_MS = 800;
/** @type {Record<string, string>} */
const FACTORS = { content: "Ideas and the rest", correctness: "Spelling and grammar" };
const passed = new Set(); // Seen and left as they were, so that Next does not come back to them.

/** @param {EssayRow} row */
const isHalfMarked = (row) => row.marks.length > 0 && !isMarked(row.marks);

/** @param {Record<string, number>} factors @param {number} mean */
function why(factors, mean) {
  const moves = Object.entries(factors).sort((x, y) => Math.abs(y[1]) - Math.abs(x[1]));
  const most = Math.max(...moves.map(([, points]) => Math.abs(points)), 1e-9);
  /** @param {[string, number]} factor */
  const move = ([name, points]) => li(
    span(FACTORS[name] ?? name[0].toUpperCase() + name.slice(1)),
    span({ class: "track" }, span({ class: points < 0 ? "down" : "up", style: { width: `${(50 * Math.abs(points)) / most}%` } })),
    span({ class: "points" }, Math.abs(points) < 0.05 ? "0" : `${points < 0 ? "−" : "+"}${Math.abs(points).toFixed(1)}`),
  );
  const total = moves.reduce((sum, [, points]) => sum + points, mean);
  const [first] = opened().settings.rubric;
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
  /** @param {{ number: number }} props */
  setup({ number }) {
    const essay = Vue.shallowRef(/** @type {Essay | null} */ (null));
    // What the teacher has done here shows at once, until the service's copy has caught up.
    const local = Vue.reactive(/** @type {{ comment: string | null, dismissed: number[] | null, refused: string | null }} */ ({ comment: null, dismissed: null, refused: null }));
    const markBoxes = Vue.shallowRef(/** @type {{ giveTyped: () => boolean } | null} */ (null));
    let typing = 0;
    let reads = 0;
    let version = 0; // Of what this screen shows. It stands still during typing, so that another tab's comment is not overwritten unseen.

    async function load() {
      const read = ++reads;
      const found = rowOf(number) && (await call("GET", classPath(`/essays/${number}`)).catch(complain));
      if (!found || read !== reads || found.version < (rowOf(number)?.version ?? 0)) return;
      if (!essay.value) focusMark(0);
      essay.value = found;
      Object.assign(local, { dismissed: null, refused: refusedComment(number) });
      if (!typing) [local.comment, version] = [null, found.version];
    }
    Vue.watch(() => state.loads, load, { immediate: true });

    /** @param {EssayRow} row */
    const marksOf = (row) => opened().settings.rubric.map((_, index) => row.marks[index] ?? essay.value?.draft_marks?.[index] ?? null);
    /** @param {Mark[]} marks */
    const isDraft = (marks) => String(marks) === String(essay.value?.draft_marks);
    const suggests = () => !["review", "set_aside"].includes(essay.value?.status ?? "") || essay.value?.comment_is_settled;
    const comment = () => local.comment ?? ((suggests() && essay.value?.comment) || "");
    const dismissed = () => local.dismissed ?? essay.value?.dismissed ?? [];

    /** @param {Change} change */
    function send(change) {
      const row = rowOf(number);
      if (row) decide(row, change, version++);
    }

    function saveComment() {
      if (!typing) return;
      clearTimeout(typing);
      typing = 0;
      send({ comment: comment() });
    }

    /** @param {boolean} keepsMine */
    function settleConflict(keepsMine) {
      if (keepsMine) {
        local.comment = local.refused;
        send({ comment: comment() });
      }
      forgetRefused(number);
      local.refused = state.notice = null;
    }
    addEventListener("pagehide", saveComment);
    Vue.onBeforeUnmount(() => {
      removeEventListener("pagehide", saveComment);
      saveComment();
    });

    /** @param {ControlEvent} event */
    function onComment(event) {
      local.comment = event.target.value;
      clearTimeout(typing);
      typing = setTimeout(saveComment, TYPING_PAUSE_MS);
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

    /** @param {number} start */
    function toggle(start) {
      const now = dismissed();
      local.dismissed = now.includes(start) ? now.filter((other) => other !== start) : [...now, start];
      send({ dismissed: local.dismissed });
    }

    function next() {
      passed.add(number);
      const following = toCheck().find((row) => !passed.has(row.number));
      if (!following) passed.clear();
      go(link(following ? `essay/${following.number}` : "class"));
    }

    function accept() {
      const row = markBoxes.value?.giveTyped() && rowOf(number);
      if (!row) return;
      const marks = marksOf(row);
      saveComment();
      if (!isYours(row) && isMarked(marks)) {
        const how = isDraft(marks) ? "accepted" : "changed";
        send({ marks, how, ...(suggests() && !row.concerns.length && { comment: comment() }) });
        tell(`Accepted for ${nameOf(row)}: ${listOf(marks)}`, { undo: true });
      }
      next();
    }

    /** @param {EssayRow} row @param {boolean} isSettled */
    function grading(row, isSettled) {
      const { rubric } = opened().settings;
      if (!rubric.length) return div({ class: "card" }, a({ href: link("rubric") }, "Say first how you grade."));
      const isSetAside = row.status === "set_aside";
      const canAccept = !isYours(row) && isMarked(marksOf(row));
      /** A run of Enters must not accept an essay with a concern, or one that is set aside. @param {number} index */
      const onEnter = (index) => (index + 1 < rubric.length ? focusMark(index + 1) : isUnread(row) || isSetAside || accept());
      const notes = [...(row.status === "unreadable" ? [] : row.reasons), copiesOf(row), row.note].filter(Boolean);
      const anotherCounts = isUnread(row) && opened().essays.some((other) => other.student === row.student && isYours(other));
      const hint = row.concerns.length ? "Write your own. The program writes none for this essay." : "Write your own. Or give the grade, and one is suggested.";
      return div(
        { class: "card" },
        p({ class: "verdict" }, row.score !== null && !isHalfMarked(row) && strong(row.score), badge(row.status)),
        notes.length > 0 && ul({ class: "notes" }, notes.map((note) => li(note))),
        isUnread(row) && canAccept && p({ class: "quiet" }, "The mark below is a suggestion. It counts once you accept or change it."),
        isSetAside && p({ class: "quiet" }, "If you give or accept marks here, this essay counts instead."),
        row.status === "draft" && row.confidence !== null && p({ class: "quiet" }, `The chance that you would give the same is about ${sureness(row.confidence)}.`),
        Vue.h(Marks, { ref: markBoxes, rubric, marks: marksOf(row), suggested: rubric.map((_, index) => (row.marks[index] ?? null) === null), onMark, onEnter }),
        div(
          { class: "actions" },
          action(canAccept ? "Accept, and next" : "Next", accept, { class: "primary" }),
          canAccept && action("Skip", next),
          anotherCounts && action("I have read it: their other essay counts", () => send({ comment: comment() })),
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
        local.refused !== null && div(
          { class: "problem", role: "alert" },
          p("This essay was changed in another window first, so your comment was not saved. You typed:"),
          blockquote({ dir: "auto" }, local.refused),
          div({ class: "actions" }, action("Use mine", () => settleConflict(true)), action("Keep theirs", () => settleConflict(false))),
        ),
        comment() && !isSettled && local.comment === null &&
          p({ class: "quiet" }, "This comment is a suggestion, and may change until you accept or edit it."),
        isYours(row) && comment() && !isSettled &&
          action("Keep this comment", () => send({ comment: comment() })),
      );
    }

    return () => {
      const row = rowOf(number);
      if (!row) return div({ class: "narrow" }, heading("This essay is no longer in the class"), a({ href: link("class") }, "See the class"));
      const { pieces = [], ignored = [], words = 0, factors = {}, mean = null } = essay.value ?? {};
      const remove = async () => (await removeEssay(row)) && go(link("essays"));
      return div(
        { class: "desk" },
        div(
          div({ class: "lead-in" }, heading(nameOf(row)), versionOf(row) && badge("draft", versionOf(row)), words > 0 && p({ class: "quiet" }, `${count(words, "word")} scored`)),
          concernBox(row),
          !essay.value && busy("Opening the essay…"),
          row.status === "unreadable" && problem(`${row.reasons[0]} If you have read it elsewhere, you can grade it here.`),
          pieces.length > 0 && paper(pieces, { dismissed: dismissed(), toggle }),
          ignored.length > 0 && p({ class: "quiet" }, span({ class: "left-out" }, "Not scored:"), ` ${ignored.map((kind) => LEFT_OUT[kind] ?? kind).join("; ")}.`),
          pieces.some((piece) => piece.mistake) && p({ class: "quiet" }, "Underlined: spelling (wavy), grammar (solid), punctuation (dotted). Click one that is no mistake, and the student will not see it marked."),
          mean !== null && Object.keys(factors).length > 0 && why(factors, mean),
          p({ class: "quiet" }, row.file && `${row.file} · `, action("Remove this essay", remove, { class: "plain" })),
          Vue.h(Authorship, { row }),
        ),
        essay.value && aside({ "aria-label": "Grade and comment" }, grading(row, essay.value.comment_is_settled)),
      );
    };
  },
};
