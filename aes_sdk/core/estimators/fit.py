"""The closed-form fit of one prompt's references.

A Bayesian linear regression. Its prior mean is the shared model, so a few references only shift
and stretch that model, and many can overrule it. The prior is a mixture of kinds of rubric,
weighted by how well each explains the scores. architecture.md says how it was tuned.
"""

import math
from dataclasses import dataclass

import numpy as np

from aes_sdk.core.estimators.prior import Prior
from aes_sdk.core.estimators.protocol import (
    STEADYING,
    USUAL_EXPLAINED,
    Estimate,
    margin_of,
    steadied,
)
from aes_sdk.core.estimators.regression import Doubt, Regression
from aes_sdk.core.model.reading import Reading
from aes_sdk.core.scale import Floats

_CORRELATION = 0.7  # Expected between a kind of rubric and the scores.
_MOST_STRETCH = 2.0
# The odds that the lowest score is the best. A few essays often run backwards by chance.
_REVERSED_ODDS, _REVERSED_ODDS_OF_FEW, _FEW = 0.2, 0.03, 6


@dataclass(frozen=True)
class Fit:
    """An Estimator that is linear in an essay's features."""

    centre: Floats
    weights: Floats
    offset: float
    margin: float
    doubt: Doubt | None = None
    lowest_is_best: bool = False
    stretch: float = 1.0  # How much further from the offset a score is put than is likeliest.

    def estimate(self, reading: Reading) -> Estimate:
        """The further an essay lies from the references, the wider its margin."""
        away = reading.features - self.centre
        novelty = self.doubt.novelty(away) if self.doubt else 1.0
        rise = float(np.vecdot(away, self.weights))
        likeliest = self.offset + rise / self.stretch
        return Estimate(self.offset + rise, self.margin * novelty, novelty, likeliest)

    def scores(self, features: Floats) -> Floats:
        """Of many essays at once."""
        return np.asarray(self.offset + (features - self.centre) @ self.weights)


@dataclass(frozen=True)
class Line:
    """A regression of standardised scores, before it is stretched."""

    centre: Floats
    weights: Floats
    fitted: Floats
    left_out: Floats  # Each reference's prediction from the others.
    doubt: Doubt
    lowest_is_best: bool


def fit_references(features: Floats, scores: Floats, prior: Prior) -> Fit:
    """`scores` are on 0-1."""
    offset, spread = float(scores.mean()), float(scores.std())
    if not np.ptp(scores):
        # Equal scores show no rubric at all: the interval is the whole scale.
        return Fit(features.mean(axis=0), np.zeros(features.shape[1]), offset, 1)
    targets = (scores - offset) / spread
    line = fit_line(features, targets, prior)
    stretch = stretch_of(float(line.fitted.var()), len(scores))
    others = -targets / (len(scores) - 1)
    misses = scores - (offset + spread * (others + stretch * (line.left_out - others))).clip(0, 1)
    weights, margin = spread * stretch * line.weights, margin_of(misses, spread)
    return Fit(line.centre, weights, offset, margin, line.doubt, line.lowest_is_best, stretch)


def fit_line(features: Floats, targets: Floats, prior: Prior) -> Line:
    """`targets` have a mean of 0 and a standard deviation of 1."""
    centre = features.mean(axis=0)
    regression = Regression(features - centre, prior.spreads)
    start, evidence = _prior_mean(regression, targets, prior)
    # One direction or the other: a blend of the two would score every essay alike.
    mirrored, against = _prior_mean(regression, -targets, prior)
    odds = _REVERSED_ODDS_OF_FEW if len(targets) <= _FEW else _REVERSED_ODDS
    lowest_is_best = against + math.log(odds) > evidence
    weights = regression.weights(targets, -mirrored if lowest_is_best else start)
    fitted = regression.centred @ weights
    left_out = regression.left_out(targets, fitted)
    return Line(centre, weights, fitted, left_out, regression.doubt, lowest_is_best)


def stretch_of(explained: float, count: int) -> float:
    """Regression huddles in the middle. Stretching gives its scores the references' spread."""
    return min(1 / math.sqrt(steadied(explained, count, USUAL_EXPLAINED)), _MOST_STRETCH)


def _prior_mean(regression: Regression, targets: Floats, prior: Prior) -> tuple[Floats, float]:
    """The kinds of rubric, weighted by how well they explain the scores, and their log evidence."""
    count, predicted = len(targets), regression.centred @ prior.kinds.T
    sizes = _CORRELATION / np.sqrt(
        (count * predicted.var(axis=0) + STEADYING) / (count + STEADYING)
    )
    misfits = regression.misfits(targets[:, None] - predicted * sizes)
    # The marginal likelihood, with the unknown noise integrated out.
    noise = (1 - USUAL_EXPLAINED) * STEADYING
    evidence = np.log(prior.probabilities) - (count + STEADYING) / 2 * np.log(misfits + noise)
    belief = np.exp(evidence - evidence.max())
    mean = (belief * sizes) @ prior.kinds / belief.sum()
    return mean, float(evidence.max() + math.log(belief.sum()))
