"""Where each essay stands: the teacher's decision, or else the model's draft."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

from aes_sdk.classes.records import How, Mark, Paper
from aes_sdk.feedback.types import Feedback
from aes_sdk.flags import Flag
from aes_sdk.grading import Grading
from aes_sdk.io.output.rows import Outcome
from aes_sdk.result import CriterionResult, FrozenDict, Result
from aes_sdk.rubric import Rubric


class Status(StrEnum):
    """The first three are the teacher's, and never move."""

    GRADED = How.GRADED
    CHANGED = How.CHANGED
    ACCEPTED = How.ACCEPTED
    DRAFT = "draft"
    REVIEW = "review"
    WAITING = "waiting"  # For the model to learn the rubric.
    UNREADABLE = "unreadable"
    BLANK = "blank"
    SET_ASIDE = "set_aside"  # The student has another essay, which the teacher has marked.


def statuses(papers: Sequence[Paper]) -> list[Status]:
    """One for each of a class's essays."""
    marked = {own.author.id for own in papers if own.decision.is_marked}
    return [status_of(own, own.author.id in marked) for own in papers]


def status_of(paper: Paper, student_is_marked: bool) -> Status:
    """`student_is_marked` tells of all the student's essays."""
    if paper.decision.is_marked:
        return Status(str(paper.decision.how))
    if student_is_marked:
        return Status.SET_ASIDE
    result = paper.draft and paper.draft["result"]
    if paper.author.error or (result and result["error"]):
        return Status.UNREADABLE
    if not paper.author.digest or (result and result["score"] is None):
        return Status.BLANK
    if not result or Flag.UNCALIBRATED in result["flags"]:
        return Status.WAITING
    return Status.REVIEW if result["needs_review"] else Status.DRAFT


def with_several(papers: Sequence[Paper]) -> set[str]:
    """The ids of students who have more than one essay."""
    return {key for key, count in Counter(own.author.id for own in papers).items() if count > 1}


def draft_marks(paper: Paper) -> tuple[Mark, ...] | None:
    """The model's, once it has learned from the teacher."""
    result = paper.draft and paper.draft["result"]
    if not result or result["score"] is None or Flag.UNCALIBRATED in result["flags"]:
        return None
    return tuple(own["label"] or own["score"] for own in result["criteria"].values() or [result])


def scores_of(marks: Sequence[Mark], rubric: Rubric) -> list[float]:
    """Of marks that are all given."""
    return [own.read(mark, "A mark") for own, mark in zip(rubric.gradings, marks, strict=True)]


def outcome_of(paper: Paper, rubric: Rubric) -> Outcome:
    """The essay as it is handed back: with the teacher's marks and comment where there are any."""
    decision = paper.decision
    nothing = Result(scale=rubric.total.scale, prompt=None, model="")
    feedback = paper.feedback() or Feedback(result=nothing, text=str(paper.text))
    mistakes = tuple(own for own in feedback.mistakes if own.start not in decision.dismissed)
    feedback = replace(feedback, mistakes=mistakes)
    # A draft that asks for the teacher's look, or for another file, no longer holds.
    is_outdated = decision.is_marked and feedback.result.needs_review
    if decision.comment is not None or is_outdated:
        feedback = replace(
            feedback,
            comment=decision.comment or "",
            strengths=(),
            next_steps=(),
            weaker_criterion=None,
        )
    if decision.is_marked:
        scores, is_own = scores_of(decision.marks, rubric), decision.how != How.ACCEPTED
        feedback = replace(feedback, result=_with_scores(feedback.result, scores, rubric, is_own))
    return Outcome(paper.as_essay(), feedback.result, feedback)


def _with_scores(drafted: Result, scores: list[float], rubric: Rubric, is_own: bool) -> Result:
    def settled(score: float, grading: Grading, draft: Result | CriterionResult) -> CriterionResult:
        """What the model thought stays beside it, where it thought anything."""
        raw, (low, high) = (
            score if draft.raw is None else draft.raw,
            draft.interval or (score, score),
        )
        interval, sure = (min(low, score), max(high, score)), draft.confidence or 1.0
        label = grading.label(score)
        return CriterionResult(
            score, raw, interval, grading.scale, label, 1.0 if is_own else sure, is_own
        )

    nothing = replace(drafted, raw=None, interval=None)
    criteria = {
        name: settled(score, grading, drafted.criteria.get(name, nothing))
        for name, grading, score in zip(rubric.names, rubric.gradings, scores, strict=False)
    }
    total = settled(rubric.total_of(scores), rubric.total, drafted)
    return replace(
        drafted,
        **{name: getattr(total, name) for name in CriterionResult.__slots__},
        points=total.score if rubric.total.points else None,
        criteria=FrozenDict(criteria),
        flags=(),
        error=None,
    )
