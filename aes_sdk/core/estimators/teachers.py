"""From all that a teacher has given to one estimator: grades, corrections, and a class."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.estimators.choice import for_prompt
from aes_sdk.core.estimators.criteria import CriteriaFit, expected_profile, fit_criteria
from aes_sdk.core.estimators.curve import USUAL, fit_curve
from aes_sdk.core.estimators.fit import Fit, fit_references
from aes_sdk.core.estimators.prior import Prior
from aes_sdk.core.estimators.protocol import Estimator
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.reading import Readings
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import Floats
from aes_sdk.core.system.forks import no_fork

FEWEST_TO_FIT = 3
# A correction is made where the fit was most wrong, so much of its miss is that essay's own.
_CORRECTIONS_SAY = 0.5
_USUAL_IS_WORTH, _TYPICAL_IS_WORTH = 1.5, 4.0  # So many grades.

AnyFit = Fit | CriteriaFit


@dataclass(frozen=True)
class Given:
    """A row for each different essay of a prompt, graded or not."""

    readings: Readings
    scores: Floats  # On 0-1, with a column for each criterion. NaN where there is none.
    is_correction: NDArray[np.bool_]
    typical: tuple[float, float] | None = None  # The teacher's usual mean and spread, on 0-1.

    @property
    def is_graded(self) -> NDArray[np.bool_]:
        """Which were graded for their own sake, and so are a fair sample."""
        return np.asarray(~np.isnan(self.scores).all(axis=1) & ~self.is_correction)

    def without_grades(self, rows: NDArray[np.intp]) -> "Given":
        """As if these essays had not been graded."""
        scores = self.scores.copy()
        scores[rows] = np.nan
        is_correction = self.is_correction & ~np.isnan(scores).all(axis=1)
        return replace(self, scores=scores, is_correction=is_correction)


def fit_given(given: Given, rubric: Rubric, bundle: Bundle, prior: Prior) -> Estimator:
    """A curve until there are enough grades, and then a fit."""
    features, graded = given.readings.features, given.is_graded
    if graded.sum() < FEWEST_TO_FIT:
        with no_fork:
            return _on_a_curve(given, rubric, prior)
    if bundle.manifest.scoring == "vote" and not rubric.names:
        return for_prompt("vote", given.readings.of_essays(graded), given.scores[graded, 0], prior)
    expected = expected_profile(
        rubric.names, bundle.manifest.signals, bundle.space, features.shape[1]
    )

    def fit(rows: NDArray[np.bool_], scores: Floats) -> AnyFit:
        if rubric.names:
            return fit_criteria(features[rows], scores[rows], prior, rubric.shares, expected)
        return fit_references(features[rows], scores[rows, 0], prior)

    with no_fork:
        fair = _steadied(fit(graded, given.scores), given)
        if not given.is_correction.any():
            return fair
        corrected = fit(graded | given.is_correction, _tempered(given, fair))
        return _at_the_level_of(fair, corrected, features)


def _steadied(fit: AnyFit, given: Given) -> AnyFit:
    """A few grades show the spread of a class badly, so it is drawn towards the usual one.

    The mean is too, but only if the teacher has named theirs: means differ far more than spreads.
    """
    graded = given.is_graded
    if (graded | given.is_correction).all() or not fit.weights.any():
        return fit
    mean, spread = given.typical or USUAL
    worth = _TYPICAL_IS_WORTH if given.typical else _USUAL_IS_WORTH
    say = worth / (worth + int(graded.sum()))
    rises = (given.readings.features - fit.centre) @ np.atleast_2d(fit.weights)[-1]
    ratio = (spread / max(float(rises.std()), 1e-6)) ** say
    offset = fit.offset if isinstance(fit, Fit) else float(fit.offsets[-1])
    shift = say * (mean - offset - ratio * float(rises.mean())) if given.typical else 0.0
    if isinstance(fit, Fit):
        return replace(fit, weights=ratio * fit.weights, offset=offset + shift)
    return replace(fit, weights=ratio * fit.weights, offsets=fit.offsets + shift)


def _tempered(given: Given, fair: AnyFit) -> Floats:
    """The scores, with each correction drawn half of the way back to what was predicted."""
    predicted = fair.scores(given.readings.features).reshape(given.scores.shape).clip(0, 1)
    misses = np.nan_to_num(given.scores - predicted)
    return np.where(
        given.is_correction[:, None], predicted + _CORRECTIONS_SAY * misses, given.scores
    )


def _at_the_level_of(fair: AnyFit, corrected: AnyFit, features: Floats) -> AnyFit:
    """Corrections may reorder the essays. The mean, spread and margins stay the fair sample's."""
    away = features - fair.centre
    before, after = (away @ np.atleast_2d(own.weights).T for own in (fair, corrected))
    ratios = before.std(axis=0) / after.std(axis=0).clip(1e-9)
    weights = (np.atleast_2d(corrected.weights) * ratios[:, None]).reshape(fair.weights.shape)
    shifts = before.mean(axis=0) - ratios * after.mean(axis=0)
    if isinstance(fair, Fit):
        return replace(fair, weights=weights, offset=fair.offset + float(shifts[0]))
    return replace(fair, weights=weights, offsets=fair.offsets + shifts)


def _on_a_curve(given: Given, rubric: Rubric, prior: Prior) -> AnyFit:
    scores = np.where(given.is_correction[:, None], np.nan, given.scores)
    fits = [fit_curve(given.readings.features, own, prior, given.typical) for own in scores.T]
    if not rubric.names:
        return fits[0]
    rows = np.array([(own.offset, own.margin, own.stretch) for own in fits])
    offsets, margins, stretches = np.vstack([rows, rubric.shares @ rows]).T
    weights = np.tile(fits[0].weights, (len(offsets), 1))
    return CriteriaFit(fits[0].centre, weights, offsets, margins, stretches)
