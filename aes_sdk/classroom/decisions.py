"""The teacher's commands on the rubric, the marks and the comments. Each is one step to undo."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from aes_sdk.classroom.drafts import Drafts, stored_feedback
from aes_sdk.classroom.model import Classroom, Decision, How, Json, Settings, Step
from aes_sdk.classroom.review import Review, Status, review_class
from aes_sdk.classroom.rubrics import ClassRubric, KeptIds, WrittenMark
from aes_sdk.core.errors import ConflictError, InputError, Problem
from aes_sdk.core.feedback import wording
from aes_sdk.core.feedback.amend import with_result
from aes_sdk.core.feedback.mistake_types import RULES
from aes_sdk.core.feedback.types import Feedback, Note
from aes_sdk.core.prompts.definition import Answer, WordLimits
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import points_of

_STEPS_KEPT = 500
_EFFECTS = _TOTALS_MOVED, _MARKS_MISSING = "totals_moved", "marks_missing"


class Change(NamedTuple):
    """A change to one essay. A field that is None leaves that part as it is."""

    version: int  # The essay's, as the teacher saw it.
    marks: Sequence[WrittenMark] | None = None  # In the rubric's order.
    how: How = How.CHANGED
    comment: str | None = None
    dismissed: Sequence[int] | None = None
    notes: Sequence[Note] | None = None

    @property
    def is_blind(self) -> bool:
        """Whether the marks were given without sight of a draft."""
        return self.how is How.GRADED and self.marks is not None


def change_settings(
    room: Classroom,
    title: str,
    rubric: Rubric,
    *,
    assignment: str | None = None,
    template: str | None = None,
    words: WordLimits | None = None,
    answer: Answer | None = None,
    source: tuple[str, ...] = (),
    learns_from: Sequence[Classroom] = (),
    ids: KeptIds | None = None,
    version: int | None = None,
    changed_marks: Literal["convert", "discard"] | None = None,
) -> Classroom:
    """Every mark keeps its meaning, or the edit is refused until `changed_marks` confirms it."""
    old = room.settings
    rubric = Rubric.from_json(rubric.to_json())  # To compare with a stored one.
    earlier = {other.id: other.settings for other in learns_from if other.id != room.id}
    # A first rubric takes an earlier class's ids, so that either can then rename a criterion.
    inherited = next((other.rubric for other in earlier.values() if other.rubric), None)
    new = ClassRubric.of(rubric, old.rubric or inherited, ids)
    settings = Settings(title, new, assignment, template, words, tuple(earlier), answer, source)
    if settings.to_json() == old.to_json():  # Unlike the values, these hold the descriptions.
        return room
    if version not in (None, room.settings_version):
        cause = "The rubric or the task was changed in another window, so yours was not saved."
        raise ConflictError.coded("settings_changed", cause, "Look at it again.")
    for key, other in earlier.items():
        is_shared = other.rubric and new.aligned_with(other.rubric).scales & other.rubric.scales
        if key not in old.learns_from and not is_shared:
            raise InputError.coded(
                "other_rubric",
                f"{other.title!r} was graded on another scale or other criteria, so its grades "
                "cannot be learned from.",
                "Keep its rubric, or do not learn from it.",
            )
    if old.rubric is None or old.rubric.to_json() == new.to_json():
        return _with_settings(room, settings)
    decisions = _carried_over(room, new, changed_marks)
    has_history = room.steps or any(decision.marks for decision in room.decisions.values())
    edited = _with_settings(record(room, decisions, old.rubric) if has_history else room, settings)
    return replace(edited, notes=(*_effects(room, edited), *edited.notes))


def decide(room: Classroom, drafts: Drafts, essay: int, change: Change) -> Classroom:
    """Set an essay's marks, comment or dismissed mistakes. A repeat does nothing."""
    review = Review(room, drafts, room.submission(essay))
    if change.version != room.essay_version(essay):
        with suppress(InputError):  # Its marks may be for a rubric that has changed since.
            old, new = review.decision, _decided(review, change, None)
            given = attrgetter("marks", "comment", "dismissed", "notes")
            if given(new) == given(old):
                return room
    room.check_version(essay, change.version)
    fresh = None if change.is_blind else _drafts_to_keep([review], drafts).get(essay)
    return record(room, {essay: _decided(review, change, fresh)})


def accept_all(room: Classroom, drafts: Drafts, version: int | None = None) -> Classroom:
    """Accept the drafts that need no review, and fix graded essays' comments as they now read.

    Authors with a concern in any of their essays are skipped.
    """
    reviews, decisions = review_class(room, drafts), {}
    held = {review.submission.author for review in reviews if review.concerns}
    reviews = [
        review
        for review in reviews
        if held.isdisjoint(essay.author for essay in room.work[review.student.id])
        and (review.status is Status.DRAFT or room.is_marked(review.submission.id))
    ]
    explained = _drafts_to_keep(reviews, drafts)
    for review in reviews:
        fresh = explained.get(essay := review.submission.id)
        if review.status is Status.DRAFT:
            decisions[essay] = _decided(review, Change(0, review.draft_marks, How.ACCEPTED), fresh)
        elif fresh:
            decisions[essay] = replace(review.decision, kept=_stored(review, fresh))
    if decisions and version not in (None, room.version):
        cause = "The class has changed since you looked, so nothing was accepted."
        raise ConflictError.coded("class_changed", cause, "Look at it again.")
    return record(room, decisions) if decisions else room


def switch_rule(room: Classroom, rule: str, is_marked: bool) -> Classroom:
    """Mark one rule's mistakes in the whole class, or stop doing so. It is no step to undo."""
    if rule not in RULES:
        raise InputError(f"There is no rule {rule!r:.60}. Use one of: {', '.join(RULES)}.")
    off = room.rules_off - {rule} if is_marked else room.rules_off | {rule}
    return room if off == room.rules_off else room.changed(rules_off=off)


def undo(room: Classroom, step: int) -> Classroom:
    """Take back this step, unless a later one builds on it. A repeat does nothing."""
    if step not in room.steps and 0 < step <= room.steps_made:
        return room
    undone = room.steps.get(step)
    later = [other for number, other in room.steps.items() if number > step]
    if undone is None or any(
        undone.rubric or other.rubric or not undone.decisions.keys().isdisjoint(other.decisions)
        for other in later
    ):
        cause = "Something else has changed since."
        raise ConflictError.coded("step_overtaken", cause, "Look again, and then undo.")
    steps = {number: other for number, other in room.steps.items() if number != step}
    room = _with_decisions(room, undone.decisions, steps=steps)
    settings = replace(room.settings, rubric=undone.rubric)
    return _with_settings(room, settings) if undone.rubric else room


def touched(before: Classroom, after: Classroom) -> list[int]:
    """The essays whose decision a command changed, or which it removed."""
    changed = [key for key, new in after.decisions.items() if new is not before.decisions.get(key)]
    return [*changed, *(before.submissions.keys() - after.submissions.keys())]


def record(
    room: Classroom, decisions: Mapping[int, Decision], rubric: ClassRubric | None = None
) -> Classroom:
    """Apply the decisions as the next step. `rubric` is the one that undoing it restores."""
    number = room.steps_made + 1
    steps = {old: step for old, step in room.steps.items() if old > number - _STEPS_KEPT}
    steps[number] = Step({essay: room.decision(essay) for essay in decisions}, rubric)
    return _with_decisions(room, decisions, steps=steps, steps_made=number)


def _with_decisions(room: Classroom, decisions: Mapping[int, Decision], **fields: Any) -> Classroom:
    def taught(decision: Decision) -> object:
        return (decision.marks, decision.how) if decision.teaches and decision.marks else None

    new = {key: replace(d, version=room.decision(key).version + 1) for key, d in decisions.items()}
    refit = any(taught(room.decision(essay)) != taught(new[essay]) for essay in new)
    return room.changed(refit=refit, decisions={**room.decisions, **new}, **fields)


def _with_settings(room: Classroom, settings: Settings) -> Classroom:
    old, new = room.settings.rubric, settings.rubric
    other_notes = tuple(note for note in room.notes if getattr(note, "code", "") not in _EFFECTS)
    is_reshaped = bool(old and new and _shape(old) != _shape(new))
    return room.changed(
        refit=replace(room.settings, title=settings.title).to_json() != settings.to_json(),
        settings=settings,
        notes=room.notes if old == new else other_notes,
        settings_version=room.settings_version + 1,
        rubric_version=room.rubric_version + is_reshaped,
    )


def _shape(rubric: ClassRubric) -> object:
    return [(line.id, line.levels, line.grading.grid) for line in rubric.criteria]


def _carried_over(room: Classroom, rubric: ClassRubric, action: str | None) -> dict[int, Decision]:
    """The decisions that must change to fit a new rubric. Without an `action`, raise if any do."""
    decisions, changes, criteria = {}, list[Json](), {line.id: line for line in rubric.criteria}
    for essay, decision in room.decisions.items():
        marks, student = {}, room.students[room.submissions[essay].student]
        for old, mark, is_same in rubric.carry(decision.marks, room.rubric):
            before = decision.marks[old.id]
            is_same_level = isinstance(mark, str) and mark == before
            if mark is not None and (is_same or is_same_level or action == "convert"):
                marks[old.id] = mark
            if not is_same:
                decisions[essay] = decision
                changes.append(
                    {
                        "essay": essay,
                        "id": student.label,
                        "name": student.name,
                        "criterion": old.name,
                        "before": old.written(before),
                        "after": None if mark is None else criteria[old.id].written(mark),
                        "worth_before": old.worth(before),
                        "worth_after": None if mark is None else criteria[old.id].worth(mark),
                    }
                )
        if essay in decisions:
            cleared = replace(decision, marks={}, how=None, teaches=False, kept=None)
            decisions[essay] = replace(decision, marks=marks) if marks else cleared
    if changes and action is None:
        raise _marks_would_change(len(decisions), changes)
    return decisions


def _marks_would_change(essays: int, changes: list[Json]) -> ConflictError:
    cause = f"The marks of {essays:,} essay(s) would not mean the same on the new rubric."
    remedy = "Keep the old one, or confirm that those marks are converted or deleted."
    if all(isinstance(c["after"], str) and c["after"] == c["before"] for c in changes):
        level, old, new = (changes[0][key] for key in ("after", "worth_before", "worth_after"))
        cause += f" They keep their levels, but {level!r} would count {new} points, not {old}."
        remedy = "Keep the old one, give the levels points, or confirm the change."
    return ConflictError.coded("marks_would_change", cause, remedy, essays=essays, changes=changes)


def _effects(before: Classroom, after: Classroom) -> Iterator[Problem]:
    """Notes on what a rubric edit did to the grades that were complete."""

    def total(room: Classroom, essay: int) -> tuple[float, float]:
        rubric, scores = room.rubric.rubric, room.rubric.scores(room.decision(essay).marks)
        return points_of(rubric.total_of(scores), rubric.total.scale)

    graded = list(filter(before.is_marked, before.decisions))
    complete = list(filter(after.is_marked, graded))
    if moved := sum(total(before, essay) != total(after, essay) for essay in complete):
        cause = f"The new rubric has changed the points of {moved:,} graded essay(s)."
        yield Problem(_TOTALS_MOVED, cause, "Undo puts the old ones back.")
    if lacking := len(graded) - len(complete):
        cause = f"{lacking:,} graded essay(s) lack a mark on the new rubric, and so have no grade."
        yield Problem(_MARKS_MISSING, cause, "Give the missing marks, or undo.")


def _decided(review: Review, change: Change, fresh: Feedback | None) -> Decision:
    """Apply a change. `fresh` is the draft that the teacher saw, unless one is stored already."""
    old = new = review.decision
    room, is_marked = review.room, review.room.is_marked(review.submission.id)
    if fresh and (is_marked or (change.marks, change.comment) != (None, None)):
        new = replace(new, kept=_stored(review, fresh))  # No later fit changes this comment.
    if change.marks is not None:
        marks = room.rubric.read(change.marks)
        new = replace(new, step=room.steps_made + 1)
        if marks != old.marks or not review.is_decided:
            how = change.how
            if is_marked and old.how is How.GRADED:
                how = How.GRADED  # A revised blind grade is still an unbiased sample.
            # To accept a flagged draft, the teacher had to read the essay, so it teaches.
            is_flagged = bool(review.concerns or (review.draft and review.draft.flags))
            teaches = how is not How.ACCEPTED or is_flagged
            new = replace(new, marks=marks, how=how, teaches=teaches)
    if change.comment is not None:
        # A draft that comes back unedited is not the teacher's text, and still follows the marks.
        seen = replace(review, room=_with_decision(review, new)).kept
        drafted = (seen.comment, review.amended(seen).comment) if seen else ()
        new = replace(
            new, comment=None if change.comment in filter(None, drafted) else change.comment
        )
    if change.dismissed is not None:
        new = replace(new, dismissed=tuple(sorted(set(change.dismissed))))
    if change.notes is not None:
        if not all(0 <= n.start < n.end <= len(review.submission.text) for n in change.notes):
            raise InputError("A note is on no passage of the essay. Check its start and end.")
        new = replace(new, notes=tuple(sorted({n for n in change.notes if n.text.strip()})))
    if new.comment and wording.FOR_REVIEW in new.comment and room.rubric.is_complete(new.marks):
        # A flagged draft's request for review is obsolete, also if a client sent it back.
        left = new.comment.replace(wording.FOR_REVIEW, "").replace(wording.CHECK_THE_WORK, "")
        new = replace(new, comment=left.strip() or None)
    is_amended = (new.marks, new.dismissed) != (old.marks, old.dismissed)
    if is_amended and old.comment and new.comment == old.comment:
        new = replace(new, comment=_without_outdated(old.comment, review, new))
    return new


def _without_outdated(comment: str, review: Review, new: Decision) -> str:
    """In an edited draft, update the model's remarks that the new decision contradicts."""
    if review.kept is None:
        return comment
    room = _with_decision(review, new)
    before, after = review.amended(review.kept), replace(review, room=room).amended(review.kept)
    if before.comment and before.comment in comment:
        return comment.replace(before.comment, after.comment)
    for remark in {*before.strengths, *before.next_steps} - {*after.strengths, *after.next_steps}:
        comment = comment.replace(f"{remark} ", "").replace(remark, "")
    return comment


def _with_decision(review: Review, decision: Decision) -> Classroom:
    return replace(review.room, decisions={**review.room.decisions, review.submission.id: decision})


def _has_real_comment(review: Review) -> bool:
    """A flagged essay's comment is a placeholder, which is replaced once it has its marks."""
    draft = review.draft
    return bool(draft and draft.score is not None and not (draft.flags or review.concerns))


def _drafts_to_keep(reviews: Sequence[Review], drafts: Drafts) -> dict[int, Feedback]:
    essays = [r.submission for r in reviews if _has_real_comment(r) and not r.decision.kept]
    explained = drafts.explain(essays)
    return {essay.id: feedback for essay, feedback in zip(essays, explained, strict=True)}


def _stored(review: Review, feedback: Feedback) -> Json:
    stored = stored_feedback(with_result(feedback, review.draft or feedback.result))
    return dict(json.loads(json.dumps(stored)))  # So that it is equal after a restart.
