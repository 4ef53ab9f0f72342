"""Where each essay stands: the teacher's decision, or else the model's draft."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

from aes_sdk.classes.concerns import with_concerns
from aes_sdk.classes.records import How, Mark, Paper
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.flags import Flag
from aes_sdk.core.grading import Grading
from aes_sdk.core.result import CriterionResult, FrozenDict, Result
from aes_sdk.core.rubric import Rubric
from aes_sdk.formats.output.rows import Outcome


class Status(StrEnum):
    """The first three are the teacher's, and never move."""

    GRADED = How.GRADED
    CHANGED = How.CHANGED
    ACCEPTED = How.ACCEPTED
    DRAFT = "draft"  # Its result is ready to be a grade.
    CONCERN = "concern"  # No person has looked at it yet.
    REVIEW = "review"
    WAITING = "waiting"  # For the model to learn the rubric.
    UNREADABLE = "unreadable"
    BLANK = "blank"
    SET_ASIDE = "set_aside"  # The student has another essay, which the teacher has marked.


def statuses(papers: Sequence[Paper]) -> list[Status]:
    """One for each of a class's essays, or of a student's. They must have their text."""
    decided = {own.author.id for own in papers if own.is_decided}
    return [_status(own, own.author.id in decided) for own in papers]


def _status(paper: Paper, another_counts: bool) -> Status:
    if paper.is_decided:
        return Status(str(paper.decision.how))
    # Grading another essay is no look at this one. Saving a comment here, even an empty one, is.
    if another_counts and (not paper.concerns or paper.decision.comment is not None):
        return Status.SET_ASIDE
    if paper.concerns:
        return Status.CONCERN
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
    decision, comment = paper.decision, paper.comment()
    nothing = Result(scale=rubric.total.scale, prompt=None, model="")
    feedback = paper.feedback() or Feedback(result=nothing, text=str(paper.text))
    if paper.concerns:
        feedback = with_concerns(feedback, paper.concerns)
    mistakes = tuple(own for own in feedback.mistakes if own.start not in decision.dismissed)
    result = replace(feedback.result, copies=paper.copies)
    feedback = replace(feedback, result=result, mistakes=mistakes)
    # A draft that asks for the teacher's look, or for another file, no longer holds.
    is_outdated = paper.is_decided and feedback.result.needs_review
    if comment is not None or is_outdated:
        feedback = replace(
            feedback,
            comment=comment or "",
            strengths=(),
            next_steps=(),
            weaker_criterion=None,
        )
    if paper.is_decided:
        # With a concern, only the teacher's own score is ready, and accepting makes it theirs.
        is_own = decision.how != How.ACCEPTED or bool(result.concerns)
        result = _with_scores(result, scores_of(decision.marks, rubric), rubric, is_own)
        feedback = replace(feedback, result=result)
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
        flags=(Flag.CONCERN,) if drafted.concerns else (),
        error=None,
    )
