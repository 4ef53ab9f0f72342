"""Amends feedback after later flags or a teacher's decision."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from aes_sdk.core.feedback import wording
from aes_sdk.core.feedback.comment import joined, with_comment
from aes_sdk.core.feedback.criteria import criteria_of, marks_of, share_of
from aes_sdk.core.feedback.sentences import listed, quoted
from aes_sdk.core.feedback.types import Feedback, Span
from aes_sdk.core.flags import Flag, Passage
from aes_sdk.core.model.concerns import kinds_of
from aes_sdk.core.result import FrozenDict, Result

_CHANGE = re.compile("“[^”]*” to “[^”]*”")


def without_praise(feedback: Feedback) -> Feedback:
    """Reduce the comment to one next step, for work that may be no attempt at the task."""
    opening = wording.FOR_REVIEW if feedback.result.needs_review else ""
    step = wording.CHECK_THE_WORK
    if feedback.result.score is None:
        known = [flag for flag in feedback.result.flags if flag in wording.UNSCORED]
        opening, step = wording.UNSCORED[known[0]] if known else (opening, step)
    comment = f"{opening} {step}".strip()
    return replace(_without_remarks(feedback), next_steps=(step,), comment=comment)


def with_concerns(feedback: Feedback, passages: Sequence[Passage]) -> Feedback:
    """Flag it, and remove all remarks and corrections: a person must talk to the student first.

    Without passages, the feedback is unchanged.
    """
    if not passages:
        return feedback
    flags = feedback.result.flags
    flags = flags if Flag.CONCERN in flags else (Flag.CONCERN, *flags)
    concerns, passages = kinds_of(passages), tuple(passages)
    return replace(
        _without_remarks(feedback),
        result=replace(feedback.result, flags=flags, concerns=concerns, passages=passages),
        parts=(),
        mistakes=(),
        points=(),
        criteria=FrozenDict(),
        concerns=tuple(Span(kind.value, start, end) for kind, start, end, _ in passages),
        concern_passages=tuple(passage.text for passage in passages),
    )


def with_result(feedback: Feedback, result: Result) -> Feedback:
    """Replace the result. If it has just been flagged, as a copy is, remove the praise."""
    amended = replace(feedback, result=result)
    if result.concerns:
        return _without_remarks(amended)
    is_new = set(result.flags) - {*feedback.result.flags, Flag.UNCALIBRATED}
    if is_new or (result.score is None and not feedback.remarks):
        return without_praise(amended)
    return (
        amended if _shares(result) == _shares(feedback.result) else with_decision(feedback, result)
    )


def with_decision(feedback: Feedback, result: Result, dismissed: Collection[int] = ()) -> Feedback:
    """Choose the remarks again, to suit the teacher's final scores and dismissed mistakes.

    `result` has the final scores, and `dismissed` the start position of each dismissed mistake.
    """
    mistakes = tuple(mistake for mistake in feedback.mistakes if mistake.start not in dismissed)
    amended = replace(feedback, result=result, mistakes=mistakes)
    if result.concerns:
        return _without_remarks(amended)
    shares = _shares(result)
    if shares != _shares(feedback.result) and amended.weaker_criterion not in lowest(shares):
        amended = replace(amended, weaker_criterion=None)
    is_moved = result.score != feedback.result.score or result.criteria
    if is_moved or mistakes != feedback.mistakes:
        amended = replace(amended, criteria=criteria_of(amended, result.score))
    if amended.remarks:
        return with_comment(amended)
    # A comment that asks for a review or a new file is obsolete once the teacher has decided.
    if feedback.result.needs_review and not result.needs_review:
        return _without_remarks(amended)
    return _reworded(amended, feedback)


def _reworded(amended: Feedback, stored: Feedback) -> Feedback:
    """What an older release stored has only its sentences, so dismissed changes are cut out."""
    dismissed = set(stored.mistakes) - set(amended.mistakes)
    gone = tuple(quoted(stored.text[mistake.start : mistake.end]) for mistake in dismissed)
    steps, comment = [], stored.comment
    for step in stored.next_steps:
        changes = _CHANGE.findall(step)
        if left := [change for change in changes if not change.startswith(gone)]:
            steps.append(step.replace(listed(changes), listed(left)))
            comment = comment.replace(step, steps[-1])
        elif not any(word in step for word in gone):
            steps.append(step)
    amended = replace(amended, next_steps=tuple(steps), comment=comment)
    is_same = len(steps) == len(stored.next_steps)
    is_same &= amended.weaker_criterion == stored.weaker_criterion
    return amended if is_same else replace(amended, comment=joined(amended))


def lowest(shares: Mapping[str, float]) -> set[str]:
    """The criteria with the lowest share of their scale. Empty if all shares are equal."""
    names = {name for name, share in shares.items() if share == min(shares.values())}
    return names if len(names) < len(shares) else set()


def _shares(result: Result) -> dict[str, float]:
    return {name: share_of(mark) for name, mark in marks_of(result).items()}


def _without_remarks(feedback: Feedback) -> Feedback:
    unsaid = replace(feedback, strengths=(), next_steps=(), comment="", weaker_criterion=None)
    return replace(unsaid, remarks=(), earlier=None)
