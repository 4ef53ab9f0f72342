"""The closed-form fit of one prompt's references.

A Bayesian linear regression. Its prior mean is the shared model, so a few references only shift
and stretch that model, and many can overrule it. The prior is a mixture of kinds of rubric,
weighted by how well each explains the scores. docs/architecture.md says how it was tuned.
"""

import math
from dataclasses import dataclass

import numpy as np

from aes_sdk.estimators.prior import Prior
from aes_sdk.estimators.protocol import STEADYING, USUAL_EXPLAINED, Estimate, margin_of, steadied
from aes_sdk.model.reading import Reading
from aes_sdk.scale import Floats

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
    covariance: Floats
    usual_variance: float
    margin: float
    lowest_is_best: bool = False

    def estimate(self, reading: Reading) -> Estimate:
        """The further an essay lies from the references, the wider its margin."""
        # vecdot, unlike @, wakes no BLAS threads.
        away = reading.features - self.centre
        variance = 1 + np.vecdot(away, np.vecdot(self.covariance, away))
        novelty = math.sqrt(variance / self.usual_variance)
        score = self.offset + float(np.vecdot(away, self.weights))
        return Estimate(score, self.margin * novelty, novelty)


def fit_references(features: Floats, scores: Floats, prior: Prior) -> Fit:
    """`scores` are on 0-1."""
    count, size = features.shape
    centre, offset, spread = features.mean(axis=0), float(scores.mean()), float(scores.std())
    if not np.ptp(scores):
        # Equal scores show no rubric at all: the interval is the whole scale.
        return Fit(centre, np.zeros(size), offset, np.zeros((size, size)), 1, 1)
    centred, targets = features - centre, (scores - offset) / spread
    spreads = prior.spreads
    covariance = _posterior_covariance(centred * spreads) * np.outer(spreads, spreads)
    solver = covariance @ centred.T
    start, evidence = _prior_mean(centred, targets, solver, prior)
    # One direction or the other: a blend of the two would score every essay alike.
    mirrored, against = _prior_mean(centred, -targets, solver, prior)
    odds = _REVERSED_ODDS_OF_FEW if count <= _FEW else _REVERSED_ODDS
    lowest_is_best = against + math.log(odds) > evidence
    if lowest_is_best:
        start = -mirrored
    weights = start + solver @ (targets - centred @ start)

    fitted = centred @ weights
    # Regression huddles in the middle. Stretching gives its scores the references' spread.
    explained = steadied(fitted.var(), count, USUAL_EXPLAINED)
    stretch = min(1 / math.sqrt(explained), _MOST_STRETCH)

    leverage = np.einsum("ij,ji->i", centred, solver)
    left_out = targets - (targets - fitted) / (1 - leverage - 1 / count)
    others = -targets / (count - 1)
    misses = scores - (offset + spread * (others + stretch * (left_out - others))).clip(0, 1)
    return Fit(
        centre,
        spread * stretch * weights,
        offset,
        covariance,
        float(np.mean(1 / (1 - leverage))),
        margin_of(misses, spread),
        lowest_is_best,
    )


def _posterior_covariance(scaled: Floats) -> Floats:
    count, size = scaled.shape
    if count < size:  # The same matrix from the smaller system.
        inner = np.linalg.solve(scaled @ scaled.T + np.eye(count), scaled)
        return np.asarray(np.eye(size) - scaled.T @ inner)
    return np.asarray(np.linalg.inv(scaled.T @ scaled + np.eye(size)))


def _prior_mean(
    centred: Floats, targets: Floats, solver: Floats, prior: Prior
) -> tuple[Floats, float]:
    """The kinds of rubric, weighted by how well they explain the scores, and their log evidence."""
    count = len(centred)
    means, evidence = [], []
    for probability, kind in zip(prior.probabilities, prior.kinds, strict=True):
        variance = steadied(float((centred @ kind).var()), count, 1)
        mean = kind * (_CORRELATION / math.sqrt(variance))
        left = targets - centred @ mean
        misfit = left @ (left - centred @ (solver @ left))
        # The marginal likelihood, with the unknown noise integrated out.
        noise = (1 - USUAL_EXPLAINED) * STEADYING
        evidence.append(math.log(probability) - (count + STEADYING) / 2 * math.log(misfit + noise))
        means.append(mean)
    belief = np.exp(np.array(evidence) - max(evidence))
    return belief @ np.array(means) / belief.sum(), max(evidence) + math.log(belief.sum())
