"""Chooses what to tell a student, and joins it into a comment."""

from dataclasses import replace
from typing import NamedTuple

from aes_sdk.core.feedback.draft import Draft, quoted
from aes_sdk.core.feedback.next_steps import idea_step, language_step
from aes_sdk.core.feedback.strengths import strengths_of
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.feedback.wording import CHECK_THE_WORK, FOR_REVIEW, UNSCORED
from aes_sdk.core.flags import Flag
from aes_sdk.core.result import Result

# With one of these, the text may not be an attempt at the task, and advice on it would be absurd.
_NO_ATTEMPT = {
    Flag.TOO_SHORT,
    Flag.GIBBERISH,
    Flag.NOT_ENGLISH,
    Flag.OFF_TOPIC,
    Flag.COPIED_PROMPT,
    Flag.REPETITIVE,
    Flag.PADDING,
}


class Advice(NamedTuple):
    """The fields of Feedback that are written for the student."""

    strengths: tuple[str, ...]
    next_steps: tuple[str, ...]
    comment: str
    weaker_criterion: str | None = None


def advise(draft: Draft, result: Result, text_flags: set[Flag], weaker: str | None) -> Advice:
    """`text_flags` count even where the teacher's own score has cleared them from the result.

    `weaker` is the criterion to work on, if one stands out.
    """
    if _NO_ATTEMPT & {*result.flags, *text_flags}:
        return _without_praise(result, (CHECK_THE_WORK,))
    if result.needs_review:
        return _without_praise(result, (language_step(draft) or CHECK_THE_WORK,))
    # Faults are found first, so that no sentence is both faulted and praised.
    language = language_step(draft)
    strengths = strengths_of(draft)
    steps = tuple(filter(None, (idea_step(draft), language)))
    turn = draft.say("one step" if len(steps) == 1 else "two steps")
    closing = [draft.say("weaker criterion", name=quoted(weaker, 12))] if weaker else []
    return Advice(strengths, steps, " ".join((*strengths, turn, *steps, *closing)), weaker)


def advise_unscored(result: Result) -> Advice:
    """What the student can do about an essay that got no score."""
    cause, step = UNSCORED[result.flags[0]]
    return Advice((), (step,), f"{cause} {step}")


def with_result(feedback: Feedback, result: Result) -> Feedback:
    """For a result that was flagged afterwards, as one of several files is: no praise stays."""
    if result.concerns:
        return replace(feedback, result=result)
    if result.score is None:
        advice = advise_unscored(result)
        return replace(feedback, result=result, **advice._asdict())
    if result.needs_review and not feedback.result.needs_review:
        advice = _without_praise(result, (CHECK_THE_WORK,))
        return replace(feedback, result=result, **advice._asdict())
    return replace(feedback, result=result)


def _without_praise(result: Result, steps: tuple[str, ...]) -> Advice:
    opening = (FOR_REVIEW,) if result.needs_review else ()
    return Advice((), steps, " ".join((*opening, *steps)))
