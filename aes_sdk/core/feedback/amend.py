"""Builds the comment, and amends feedback after later flags or a teacher's decision."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from aes_sdk.core.feedback import wording
from aes_sdk.core.feedback.analysis import Quoter, quoted
from aes_sdk.core.feedback.next_steps import correction_step
from aes_sdk.core.feedback.types import Feedback, Span
from aes_sdk.core.flags import Flag, Passage
from aes_sdk.core.model.concerns import kinds_of
from aes_sdk.core.result import CriterionResult, Result


def with_comment(feedback: Feedback, quoter: Quoter) -> Feedback:
    """Join the strengths, the next steps and the weaker criterion into the comment."""
    remarks = list(feedback.strengths)
    if steps := feedback.next_steps:
        remarks += [quoter.say("one step" if len(steps) == 1 else "two steps"), *steps]
    if feedback.weaker_criterion:
        remarks.append(quoter.say("weaker criterion", name=quoted(feedback.weaker_criterion, 12)))
    return replace(feedback, comment=" ".join(remarks))


def without_praise(feedback: Feedback, step: str | None = None) -> Feedback:
    """Reduce the comment to one next step, for an essay with no score or a doubtful one."""
    opening = wording.FOR_REVIEW if feedback.result.needs_review else ""
    if feedback.result.score is None:
        opening, step = wording.UNSCORED[feedback.result.flags[0]]
    step = step or wording.CHECK_THE_WORK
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
        concerns=tuple(Span(kind.value, start, end) for kind, start, end, _ in passages),
        concern_passages=tuple(passage.text for passage in passages),
    )


def with_result(feedback: Feedback, result: Result) -> Feedback:
    """Replace the result. If it has just been flagged, as a copy is, remove the praise."""
    amended = replace(feedback, result=result)
    if result.concerns:
        return _without_remarks(amended)
    is_newly_doubtful = result.needs_review and not feedback.result.needs_review
    return without_praise(amended) if result.score is None or is_newly_doubtful else amended


def with_decision(feedback: Feedback, result: Result, dismissed: Collection[int] = ()) -> Feedback:
    """Reword the feedback to agree with the teacher's final scores and dismissed mistakes.

    `result` has the final scores, and `dismissed` the start position of each dismissed mistake.
    """
    mistakes = tuple(mistake for mistake in feedback.mistakes if mistake.start not in dismissed)
    amended = replace(feedback, result=result, mistakes=mistakes)
    # A comment that asks for a review or a new file is obsolete once the teacher has decided.
    if result.concerns or (feedback.result.needs_review and not result.needs_review):
        return _without_remarks(amended)
    strengths, steps, weaker = feedback.strengths, feedback.next_steps, feedback.weaker_criterion
    drafted, final = _shares(feedback.result, as_predicted=True), _shares(result)
    lowered = [name for name, share in final.items() if share < min(drafted.get(name, 0), 0.5)]
    # Praise of the language would jar with a mark that the teacher lowered to below the middle.
    if lowered:
        strengths = tuple(s for s in strengths if wording.key_of(s) not in wording.LANGUAGE_PRAISE)
    # A criterion's mark outranks the model's view of the part that the criterion is named after.
    full = [name for name, share in final.items() if share == 1 > drafted.get(name, 1)]
    strengths = tuple(s for s in strengths if not wording.is_about(s, lowered))
    steps = tuple(step for step in steps if not wording.is_about(step, full))
    if final != drafted and weaker not in lowest(final):
        weaker = None
    is_correcting = bool(steps) and wording.key_of(steps[-1]) in wording.CORRECTIONS
    is_stale = is_correcting and mistakes != feedback.mistakes
    remarks = feedback.strengths, feedback.next_steps, feedback.weaker_criterion
    if not is_stale and (strengths, steps, weaker) == remarks:
        return amended
    quoter = Quoter.of_feedback(amended)
    if is_stale:
        step = correction_step(quoter)
        if result.needs_review:
            return without_praise(amended, step)
        steps = (*steps[:-1], step) if step else steps[:-1]
    amended = replace(amended, strengths=strengths, next_steps=steps, weaker_criterion=weaker)
    return with_comment(amended, quoter)


def lowest(shares: Mapping[str, float]) -> set[str]:
    """The criteria with the lowest share of their scale. Empty if all shares are equal."""
    names = {name for name, share in shares.items() if share == min(shares.values())}
    return names if len(names) < len(shares) else set()


def _shares(result: Result, as_predicted: bool = False) -> dict[str, float]:
    """How far up its scale each criterion's score is, or without criteria the one score."""
    parts: Mapping[str, Result | CriterionResult] = result.criteria or {"": result}
    shares = {}
    for name, part in parts.items():
        # A draft that was made after grading has the teacher's score, and the model's in `raw`.
        if (score := part.raw if as_predicted and part.graded else part.score) is not None:
            shares[name] = (score - part.scale.min) / (part.scale.max - part.scale.min)
    return shares


def _without_remarks(feedback: Feedback) -> Feedback:
    return replace(feedback, strengths=(), next_steps=(), comment="", weaker_criterion=None)
