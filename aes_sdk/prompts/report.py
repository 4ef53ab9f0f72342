"""What the SDK tells about a prompt: its facts, its agreement, and what would hurt it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from aes_sdk import metrics
from aes_sdk.estimators.choice import for_prompt
from aes_sdk.model.bundle import Bundle
from aes_sdk.prompts.definition import Definition
from aes_sdk.prompts.references import References
from aes_sdk.scale import Floats, Scale, format_number, from_unit, on_grid, snap, span

_FOLDS = 10
_NARROW_SHARE = 0.4
_LOPSIDED_SHARE = 0.9


@dataclass(frozen=True, kw_only=True)
class PromptInfo:
    name: str
    scale: Scale
    essays: int
    bundled: bool  # Part of the model, not added by the user.
    title: str | None = None
    assignment: str | None = None


@dataclass(frozen=True, kw_only=True)
class PromptReport(PromptInfo):
    """`qwk` is cross-validated, with its 95% interval. Both are None if all scores are equal."""

    qwk: float | None
    qwk_interval: tuple[float, float] | None
    warnings: tuple[str, ...]


def plain_info(report: PromptReport) -> PromptInfo:
    """The part of a report that holds under any model."""
    return PromptInfo(**{own.name: getattr(report, own.name) for own in fields(PromptInfo)})


def report_from_json(stored: dict[str, Any]) -> PromptReport:
    """The reverse of `asdict` and JSON, which make lists of its tuples."""
    typed: dict[str, Any] = {
        name: tuple(value) for name, value in stored.items() if isinstance(value, list)
    }
    typed["scale"] = Scale(*stored["scale"])
    return PromptReport(**stored | typed)


def info_of(prompt: Definition) -> PromptInfo:
    return PromptInfo(
        name=prompt.name,
        scale=prompt.scale,
        essays=len(prompt.essays),
        bundled=False,
        assignment=prompt.assignment,
    )


def report_on(prompt: Definition, references: References, bundle: Bundle) -> PromptReport:
    qwk = interval = None
    if np.ptp(references.scores):
        human = from_unit(references.scores, prompt.scale)
        system = snap(from_unit(_cross_validated(references, bundle), prompt.scale), prompt.scale)
        qwk = metrics.qwk(human, system)
        interval = _honest_interval(qwk, human, system)
    warnings = tuple(_warnings(prompt, len(references.scores)))
    return PromptReport(**vars(info_of(prompt)), qwk=qwk, qwk_interval=interval, warnings=warnings)


def _cross_validated(references: References, bundle: Bundle) -> Floats:
    readings, scores = bundle.read(references.embeddings), references.scores
    scoring = bundle.manifest.scoring
    # Dealt out in score order, so that every fold leaves a like mix of scores behind.
    folds = np.argsort(np.argsort(scores, kind="stable")) % _FOLDS
    predicted = np.zeros(len(scores))
    for fold in np.unique(folds):
        rest = folds != fold
        estimator = for_prompt(scoring, readings.of_essays(rest), scores[rest], bundle.signals)
        for held in np.flatnonzero(~rest):
            predicted[held] = estimator.estimate(readings.of_essay(int(held))).score
    return predicted


def _honest_interval(qwk: float, human: Floats, system: Floats) -> tuple[float, float]:
    """The wider of the bootstrap's and Fisher's: a bootstrap of few essays is far too sure."""
    if len(human) <= 3:
        return -1.0, 1.0
    centre, reach = math.atanh(min(max(qwk, -0.95), 0.95)), 1.96 / math.sqrt(len(human) - 3)
    ends = [qwk, math.tanh(centre - reach), math.tanh(centre + reach)]
    ends += metrics.qwk_interval(human, system)
    return float(np.nanmin(ends)), float(np.nanmax(ends))


def _warnings(prompt: Definition, distinct: int) -> Iterator[str]:
    scores, scale = np.array(prompt.scores), prompt.scale
    low, high = format_number(scores.min()), format_number(scores.max())
    if not np.ptp(scores):
        yield (
            f"All scores are equal ({low}), so nothing shows what earns more or less and every "
            "essay will need review. Add weaker and stronger essays."
        )
    elif np.ptp(scores) < _NARROW_SHARE * span(scale):
        yield (
            f"The scores cover only a narrow range, {low} to {high} of the scale {scale}, so "
            "scores beyond it are guesses. Add weaker and stronger essays if you have them."
        )
    elif np.unique(scores, return_counts=True)[1].max() >= _LOPSIDED_SHARE * len(scores):
        yield "Nearly all essays have the same score. Add weaker and stronger essays."
    if copies := len(scores) - distinct:
        yield (
            f"{copies} essay(s) are duplicates of another. Each text counts once, with the mean "
            "of its scores. Remove the duplicates, or check that the right column was read."
        )
    if between := int((~on_grid(scores, scale)).sum()):
        yield (
            f"{between} score(s) lie between the steps of the scale {scale}. They are used as "
            "they are. If you grade in smaller steps, give the scale that step."
        )
