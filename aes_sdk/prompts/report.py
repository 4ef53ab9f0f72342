"""What the SDK tells about a prompt: its facts, its agreement, and what would hurt it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from aes_sdk import metrics
from aes_sdk.estimators.choice import for_prompt, lowest_is_best
from aes_sdk.estimators.prior import prior_of
from aes_sdk.model.bundle import Bundle
from aes_sdk.prompts.definition import Definition
from aes_sdk.prompts.graded import GradedEssays
from aes_sdk.prompts.references import References
from aes_sdk.scale import Floats, Scale, format_number, from_unit, on_grid, snap, span
from aes_sdk.text.english import is_english

_FOLDS = 10
_NARROW_SHARE = 0.4
_LOPSIDED_SHARE = 0.9
_LEAST_QWK = 0.3
FEWEST_TO_TRUST = 8  # With fewer graded essays, every score needs review whatever their QWK.
_FOREIGN_SHARE = 0.5
_MOST_NAMED = 10


@dataclass(frozen=True, kw_only=True)
class PromptInfo:
    """A prompt that a Scorer knows. `essays` counts its graded essays."""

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
    template: str | None = None
    shared_lines: tuple[str, ...] = ()  # Most essays have them, so they are left out of all.
    reliable: bool = True  # If not, every score on this prompt needs review.
    lowest_is_best: bool = False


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
    """What can be told of a prompt without a model."""
    return PromptInfo(
        name=prompt.name,
        scale=prompt.scale,
        essays=len(prompt.essays),
        bundled=False,
        assignment=prompt.assignment,
    )


def report_on(
    prompt: Definition, graded: GradedEssays, references: References, bundle: Bundle
) -> PromptReport:
    """`references` are made from `graded`, and each text is among them once."""
    qwk = interval = None
    if np.ptp(references.scores):
        human = from_unit(references.scores, prompt.scale)
        system = snap(from_unit(_cross_validated(references, bundle), prompt.scale), prompt.scale)
        qwk = metrics.qwk(human, system)
        interval = _honest_interval(qwk, human, system)
    enough = len(references.scores) >= FEWEST_TO_TRUST
    doubt = _doubt(graded, qwk if enough else None, bundle.manifest.language)
    warnings = [*_left_out(graded), *_score_warnings(graded, prompt.scale, len(references.scores))]
    return PromptReport(
        **vars(replace(info_of(prompt), essays=len(graded.essays))),
        qwk=qwk,
        qwk_interval=interval,
        warnings=tuple([doubt, *warnings] if doubt else warnings),
        template=prompt.template,
        shared_lines=graded.shared_lines,
        reliable=doubt is None,
        lowest_is_best=lowest_is_best(
            bundle.read(references.embeddings), references.scores, prior_of(bundle)
        ),
    )


def _cross_validated(references: References, bundle: Bundle) -> Floats:
    readings, scores = bundle.read(references.embeddings), references.scores
    scoring, prior = bundle.manifest.scoring, prior_of(bundle)
    # Dealt out in score order, so that every fold leaves a like mix of scores behind.
    folds = np.argsort(np.argsort(scores, kind="stable")) % _FOLDS
    predicted = np.zeros(len(scores))
    for fold in np.unique(folds):
        rest = folds != fold
        estimator = for_prompt(scoring, readings.of_essays(rest), scores[rest], prior)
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


def _doubt(graded: GradedEssays, qwk: float | None, language: str | None) -> str | None:
    """Why no score on this prompt can be trusted."""
    count = len(graded.essays)
    foreign = sum(not is_english(essay.words, essay.facts.is_function) for essay in graded.essays)
    if language == "en" and foreign >= _FOREIGN_SHARE * count:
        return (
            f"{foreign} of the {count} graded essays are not in English, the only language that "
            "this model reads. EVERY SCORE ON THIS PROMPT WILL NEED REVIEW. Check that the right "
            "column was read, or train a model for their language with `aes train`."
        )
    if qwk is not None and qwk < _LEAST_QWK:
        return (
            f"The model does not agree with the scores of these essays (cross-validated QWK "
            f"{qwk:z.2f}). EVERY SCORE ON THIS PROMPT WILL NEED REVIEW. Check that the scores "
            "come from the right column and stand beside their own essays, or grade more essays."
        )
    return None


def _left_out(graded: GradedEssays) -> Iterator[str]:
    for reason in dict.fromkeys(graded.left_out.values()):
        numbers = [str(number) for number, own in graded.left_out.items() if own == reason]
        more = len(numbers) - _MOST_NAMED
        named = ", ".join(numbers[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
        if len(numbers) == 1:
            yield f"Essay {named} was left out. {reason}"
        else:
            yield f"Essays {named} were left out, each for this reason: {reason}"


def _score_warnings(graded: GradedEssays, scale: Scale, distinct: int) -> Iterator[str]:
    scores = np.array(graded.scores)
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
