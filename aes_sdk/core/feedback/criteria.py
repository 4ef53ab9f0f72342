"""Which of a rubric's criteria a student should work on, where the model can tell."""

from statistics import fmean

from aes_sdk.core.estimators.protocol import Estimate
from aes_sdk.core.prompts.fitted import FittedPrompt
from aes_sdk.core.result import Result

_CLEAR_GAP = 0.04  # Of the scale: how much further behind the others it is than in the class.


def weaker_criterion(prompt: FittedPrompt, estimate: Estimate, result: Result) -> str | None:
    """One that the prompt tells from the others, and on which the student also scores lowest."""
    if not prompt.distinct:
        return None
    rubric = prompt.rubric
    rises = [own.score - own.usual for own in estimate.criteria]
    pairs = zip(rubric.gradings, result.criteria.values(), strict=True)
    scores = [grading.to_unit(own.score) for grading, own in pairs]
    weakest = min(prompt.distinct, key=rises.__getitem__)
    is_lowest = scores[weakest] == min(scores) < max(scores)
    return (
        rubric.names[weakest] if is_lowest and rises[weakest] <= fmean(rises) - _CLEAR_GAP else None
    )
