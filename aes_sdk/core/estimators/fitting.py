"""Chooses and fits a prompt's estimator, from grades, corrections and an ungraded class."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.estimators.aspects import aspects_of
from aes_sdk.core.estimators.content import ANSWER, ContentSpace
from aes_sdk.core.estimators.estimate import USUAL_EXPLAINED, Z_80, Estimator, LinearFit, shrunk
from aes_sdk.core.estimators.fairness import fair_without_grades
from aes_sdk.core.estimators.hypotheses import content_chance, expected_content, hypotheses_of
from aes_sdk.core.estimators.linear import fit_linear, with_total
from aes_sdk.core.estimators.paragraphs import with_paragraphs
from aes_sdk.core.estimators.prior import Prior, expected_profile, prior_of
from aes_sdk.core.estimators.regression import (
    Hypothesis,
    fit_mixture,
    single_threaded_blas,
)
from aes_sdk.core.estimators.vote import vote_of
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.features import LOG_WORDS, Readings
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.content import Bits, Wanted

FEWEST_TO_FIT = 3
_USUAL_CLASS = (0.58, 0.2)  # Its mean and standard deviation on 0-1.
_UNKNOWN_MEAN = 0.1  # How far a teacher's mean may be from that.
_USUAL_VARIANCE = 0.6  # Of a kind of rubric's predictions within one class, over that within all.
# With no grade to choose among the kinds of rubric, the likeliest should outweigh the rest.
_SHARPENING = 3
# The weight, in grades, of the usual spread, of the teacher's typical one, and of a curve's mean.
_USUAL_WEIGHT, _TYPICAL_WEIGHT, _CURVE_WEIGHT = 1.5, 4.0, 2.0
# Corrections are shrunk halfway towards the prediction: teachers correct mostly the worst misses.
_CORRECTION_SHRINKAGE = 0.5
# With this chance of a rubric for content, as up to 200 words, the answer alone decides.
_FOR_THE_ANSWER = 0.1
_ANSWER_MISS = 0.4  # The standard deviation, on 0-1, of grades around the likeness to the answer.


@dataclass(frozen=True)
class TrainingSet:
    """A row for each different essay of a prompt, graded or not."""

    rubric: Rubric
    readings: Readings
    scores: Floats  # On 0-1, with a column for each criterion. NaN where there is none.
    is_correction: NDArray[np.bool_]
    typical: tuple[float, float] | None = None  # The teacher's usual mean and spread, on 0-1.
    content: ContentSpace | None = None  # If so, the readings' features end with its columns.
    hypotheses: Sequence[Hypothesis] = ()
    about_content: float = 0.0  # How far a score without grades rests on content.

    @classmethod
    def of(cls, rubric: Rubric, readings: Readings, scores: Floats | None) -> "TrainingSet":
        """With no corrections, and without `scores` no grades either."""
        count = len(readings.merits)
        scores = np.full((count, len(rubric.gradings)), np.nan) if scores is None else scores
        return cls(rubric, readings, scores, np.zeros(count, bool))

    def with_content(
        self, wanted: Wanted, contents: Bits, bundle: Bundle, words: float | None = None
    ) -> "TrainingSet":
        """`contents` has a row for each essay. `words` is their usual length, if not their own."""
        with single_threaded_blas():
            content = ContentSpace.of(wanted, contents, self.is_graded | self.is_correction)
        features = np.hstack([self.readings.features, content.columns])
        words = words or math.exp(np.median(self.readings.embeddings[:, LOG_WORDS]))
        # A list of key points is about content, however long the essays are.
        chance = max(content_chance(words), 0.5 * (len(wanted.points) > 1))
        return replace(
            self,
            readings=self.readings._replace(features=features),
            content=content,
            hypotheses=hypotheses_of(prior_of(bundle), features, chance, bundle.manifest),
            about_content=chance,
        )

    @property
    def is_graded(self) -> NDArray[np.bool_]:
        """Which have a grade that is no correction, and so are an unbiased sample."""
        return np.asarray(~np.isnan(self.scores).all(axis=1) & ~self.is_correction)

    @property
    def has_answer(self) -> bool:
        """Whether the teacher has given a model answer or key points."""
        return self.content is not None and len(self.content.wanted.points) > 0

    def without_grades(self, rows: NDArray[np.intp]) -> "TrainingSet":
        """As if these essays had not been graded, and none had been corrected."""
        scores = self.scores.copy()
        scores[rows] = scores[self.is_correction] = np.nan
        return replace(self, scores=scores, is_correction=np.zeros_like(self.is_correction))


def fit_estimator(training: TrainingSet, bundle: Bundle, prior: Prior) -> Estimator:
    """A curve until there are enough grades, and then a regression or the bundle's vote."""
    rubric, graded = training.rubric, training.is_graded
    if bundle.manifest.scoring == "vote" and not rubric.names and graded.sum() >= FEWEST_TO_FIT:
        references = training.readings.of_essays(graded)
        return for_prompt("vote", references, training.scores[graded, 0], prior)
    fit = _fit_linear(training, bundle, prior)
    if bundle.manifest.legacy_scoring:
        return fit
    return with_paragraphs(fit, rubric, training.readings, training.scores)


def _fit_linear(training: TrainingSet, bundle: Bundle, prior: Prior) -> LinearFit:
    rubric, features, graded = training.rubric, training.readings.features, training.is_graded
    shares = expected = None
    if rubric.names:
        shares = rubric.shares
        expected = expected_profile(rubric.names, bundle.manifest.signals, bundle.space, prior.size)
    with single_threaded_blas():
        if graded.sum() < FEWEST_TO_FIT:
            return with_total(_fit_ungraded(training, prior), shares)
        settings = prior, shares, expected, training.hypotheses, aspects_of(rubric)
        fit = fit_linear(features[graded], training.scores[graded], *settings)
        if training.has_answer and not fit.weights.any():  # The grades are all equal.
            return replace(with_total(_fit_ungraded(training, prior), shares), margins=fit.margins)
        fit = _calibrated_on_class(fit, training)
        if not training.is_correction.any():
            return fit
        rows, scores = graded | training.is_correction, _shrunk_corrections(training, fit)
        return _with_weights_of(fit_linear(features[rows], scores[rows], *settings), fit, features)


def for_new_essays(estimator: Estimator, training: TrainingSet) -> Estimator:
    """A fit reads its training set's columns. This one reads an essay's own content instead."""
    if not (training.content and isinstance(fit := estimator, LinearFit)):
        return estimator
    size = len(fit.centre) - training.content.columns.shape[1]
    weights, on_content = np.hsplit(fit.weights, [size])
    centre, usual = np.split(fit.centre, [size])
    with single_threaded_blas():
        content = training.content.term(on_content, usual) if on_content.any() else None
    return replace(fit, centre=centre.copy(), weights=weights.copy(), content=content)


def for_prompt(
    scoring: str, references: Readings, scores: Floats, prior: Prior, voters: int = 0
) -> Estimator:
    """The estimator that a bundle's `scoring` setting means for one prompt's references."""
    if scoring == "vote":
        direction = -1 if lowest_is_best(references, scores, prior) else 1
        merits = references.merits
        return vote_of(merits, scores, stretched=False, voters=voters, direction=direction)
    with single_threaded_blas():
        return fit_linear(references.features, scores[:, None], prior)


def for_no_prompt(scoring: str, merits: Floats, scores: Floats, voters: int) -> Estimator:
    """The vote of all prompts' references."""
    return vote_of(merits, scores, stretched=scoring != "vote", voters=voters)


def lowest_is_best(
    references: Readings, scores: Floats, prior: Prior, hypotheses: Sequence[Hypothesis] = ()
) -> bool:
    """Whether the better essays have the lower scores, as with German school marks."""
    targets, centred = scores - scores.mean(), references.features - references.features.mean(0)
    with single_threaded_blas():
        if not np.ptp(scores) or references.merits @ targets >= 0:
            return False
        hypotheses = hypotheses or [Hypothesis(prior)]
        return fit_mixture(centred, targets / scores.std(), hypotheses).is_reversed


def _fit_ungraded(training: TrainingSet, prior: Prior) -> LinearFit:
    """The class is ranked and gets a usual spread, or is scored by its likeness to the answer.

    Grades move only the mean.
    """
    features, (mean, spread) = training.readings.features, training.typical or _USUAL_CLASS
    centred, share = features - (centre := features.mean(axis=0)), training.about_content
    kinds = np.pad(prior.kinds, ((0, 0), (0, len(centre) - prior.size)))

    def spread_of(weights: Floats) -> float:
        usual = _USUAL_VARIANCE * float(weights[: prior.size] @ weights[: prior.size])
        return math.sqrt(shrunk(float(np.mean((centred @ weights) ** 2)), len(features), usual))

    weights = prior.probabilities**_SHARPENING / list(map(spread_of, kinds)) @ kinds
    has_class = training.content is not None and bool(training.content.usual.any())
    if has_class:
        weights *= (1 - share) / spread_of(weights)
        weights += share * expected_content(features, prior.size)
    weights *= spread / spread_of(weights)
    correlation = math.sqrt(USUAL_EXPLAINED)
    variance = 2 * (1 - correlation) * spread**2 + (0 if training.typical else _UNKNOWN_MEAN**2)
    if training.has_answer and not (training.typical and has_class):
        share = min(share / _FOR_THE_ANSWER, 1)
        weights *= 1 - share
        weights[prior.size + ANSWER] += share
        mean += share * (centre[prior.size + ANSWER] - mean)
        variance += share * (_ANSWER_MISS**2 - variance)
    rows = fair_without_grades(centred, weights, aspects_of(training.rubric), prior)
    residuals = (training.scores - mean - centred @ rows.T)[training.is_graded]
    offsets = mean + np.nansum(residuals, 0) / ((~np.isnan(residuals)).sum(0) + _CURVE_WEIGHT)
    each, margin = np.ones_like(offsets), Z_80 * math.sqrt(variance)
    return LinearFit(centre, rows, offsets, each * margin, each / correlation)


def _calibrated_on_class(fit: LinearFit, training: TrainingSet) -> LinearFit:
    """A few grades estimate a class's spread badly, so it is shrunk towards the usual one.

    So is the mean, but only if the teacher has named theirs: means differ far more than spreads.
    """
    graded = training.is_graded
    if (graded | training.is_correction).all() or not fit.weights.any():
        return fit
    mean, spread = training.typical or _USUAL_CLASS
    weight = _TYPICAL_WEIGHT if training.typical else _USUAL_WEIGHT
    shrinkage = weight / (weight + int(graded.sum()))
    rises = (training.readings.features - fit.centre) @ fit.weights[-1]
    ratio = (spread / max(float(rises.std()), 1e-6)) ** shrinkage
    shift = shrinkage * (mean - fit.offsets[-1] - ratio * rises.mean()) if training.typical else 0
    return replace(fit, weights=ratio * fit.weights, offsets=fit.offsets + shift)


def _shrunk_corrections(training: TrainingSet, fit: LinearFit) -> Floats:
    scores = training.scores
    predicted = fit.predict(training.readings.features)[:, : scores.shape[1]].clip(0, 1)
    corrected = predicted + _CORRECTION_SHRINKAGE * np.nan_to_num(scores - predicted)
    return np.where(training.is_correction[:, None], corrected, scores)


def _with_weights_of(corrected: LinearFit, fit: LinearFit, features: Floats) -> LinearFit:
    """Corrections may reorder the essays. The mean, spread and margins stay those of `fit`."""
    centred = features - fit.centre
    before, after = centred @ fit.weights.T, centred @ corrected.weights.T
    ratios = before.std(axis=0) / after.std(axis=0).clip(1e-9)
    offsets = fit.offsets + before.mean(axis=0) - ratios * after.mean(axis=0)
    return replace(fit, weights=corrected.weights * ratios[:, None], offsets=offsets)
