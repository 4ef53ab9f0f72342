"""From an estimate on 0-1, and the teacher's own grade if there is one, to scores on a scale."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

from aes_sdk.core.estimators.protocol import Estimate
from aes_sdk.core.grading import Grading, conversion
from aes_sdk.core.prompts.cautions import FEWEST_TO_TRUST
from aes_sdk.core.prompts.fitted import FittedPrompt
from aes_sdk.core.prompts.learning import Scores
from aes_sdk.core.result import CriterionResult, FrozenDict
from aes_sdk.core.scale import span

_NEAR_ENOUGH = 0.05  # Of the range. On a fine scale, a score this near counts as the teacher's.
# The interval is itself an estimate, so a chance is drawn towards the usual, most with few grades.
_USUAL_CHANCE, _LEAST_DOUBT, _DOUBT_IN_ESSAYS = 0.45, 0.08, 3.5
_NO_CRITERIA: Mapping[str, CriterionResult] = FrozenDict()


def scores_of(
    estimate: Estimate, prompt: FittedPrompt, teachers: Scores | None, wanted: Grading
) -> tuple[CriterionResult, Mapping[str, CriterionResult]]:
    """The total on the scale that is wanted, and each criterion on its own."""
    rubric = prompt.rubric
    if not rubric.names:
        total = _score(estimate, rubric.total, prompt, teachers[0] if teachers else None)
        is_rounded, criteria = total.graded, _NO_CRITERIA
    else:
        given = teachers or [None] * len(rubric.names)
        every = zip(estimate.criteria, rubric.gradings, given, strict=True)
        each = [_score(own, grading, prompt, score) for own, grading, score in every]
        # The total is what the criteria add up to, as the teacher and the LMS will check.
        total = _total(estimate, each, prompt)
        is_rounded, criteria = True, FrozenDict(zip(rubric.names, each, strict=True))
    if wanted is not rubric.total and wanted != rubric.total:
        total = _converted(total, estimate, prompt, wanted, is_rounded)
    return total, criteria


def _score(
    estimate: Estimate, grading: Grading, prompt: FittedPrompt, teachers: float | None
) -> CriterionResult:
    centre = min(max(estimate.score, 0.0), 1.0)
    raw = grading.from_unit(centre)
    score = grading.nearest(raw) if teachers is None else teachers
    return CriterionResult(
        score,
        raw,
        _interval(estimate, prompt, grading.from_unit, centre, score),
        grading.scale,
        grading.label(score),
        _confidence(estimate, grading, score, prompt) if teachers is None else 1.0,
        teachers is not None,
    )


def _total(
    estimate: Estimate, each: list[CriterionResult], prompt: FittedPrompt
) -> CriterionResult:
    rubric = prompt.rubric
    grading, graded = rubric.total, all(own.graded for own in each)
    score = rubric.total_of(own.score for own in each)
    raw = rubric.total_of(own.raw for own in each)
    confidence = 1.0 if graded else _confidence(estimate, grading, score, prompt)
    interval = _interval(estimate, prompt, grading.from_unit, grading.to_unit(raw), score)
    return CriterionResult(score, raw, interval, grading.scale, None, confidence, graded)


def _converted(
    own: CriterionResult, estimate: Estimate, prompt: FittedPrompt, wanted: Grading, rounded: bool
) -> CriterionResult:
    """A score converts as it is if it is settled or meets cut-offs, and else from its raw value."""
    rubric, given = prompt.rubric, prompt.rubric.total
    centre = given.to_unit(own.raw) if rubric.names else min(max(estimate.score, 0.0), 1.0)
    convert = conversion(given, wanted)
    raw = convert.raw(centre)
    score = convert.score(own.score) if rounded or convert.cutoffs else wanted.nearest(raw)
    interval, label = _interval(estimate, prompt, convert.raw, centre, score), wanted.label(score)
    return replace(own, score=score, raw=raw, interval=interval, scale=wanted.scale, label=label)


def _interval(
    estimate: Estimate,
    prompt: FittedPrompt,
    from_unit: Callable[[float], float],
    centre: float,
    score: float,
) -> tuple[float, float]:
    """Around `centre`, which is on 0-1, and wide enough to hold the score."""
    margin = estimate.margin * prompt.interval_factor
    low, high = from_unit(centre - margin), from_unit(centre + margin)
    return min(low, score), max(high, score)


def _confidence(estimate: Estimate, grading: Grading, score: float, prompt: FittedPrompt) -> float:
    grid = grading.grid
    steps = span(grid) / grid.step
    reach = (math.floor(_NEAR_ENOUGH * steps + 1e-9) + 0.5) / steps
    chance = estimate.chance(grading.to_unit(score), reach, 1 / steps, prompt.interval_factor)
    doubt = _LEAST_DOUBT + _DOUBT_IN_ESSAYS / (
        _DOUBT_IN_ESSAYS + max(prompt.graded, FEWEST_TO_TRUST)
    )
    return round(chance + doubt * (_USUAL_CHANCE - chance), 4)
