"""Bayesian linear regression of a prompt's scores, in closed form.

The prior mean is the shared model, so a few references only shift and stretch that model, and many
can overrule it.
"""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from aes_sdk.core.estimators.estimate import (
    PRIOR_ESSAYS,
    USUAL_EXPLAINED,
    Posterior,
    shrunk,
)
from aes_sdk.core.estimators.prior import Prior
from aes_sdk.core.scale import Floats
from aes_sdk.core.system.threads import no_fork

_JITTER = 1e-7  # Keeps a matrix of dependent columns positive definite.
_CORRELATION = 0.7  # Expected between a kind of rubric and the scores.
# The odds that the lowest score is the best. A few essays often run backwards by chance.
_REVERSED_ODDS, _REVERSED_ODDS_OF_FEW, _FEW = 0.2, 0.03, 6
_LEAST_BELIEF = 0.02  # A less likely hypothesis is dropped, and so costs no time in scoring.

_BLAS_LOCK = threading.Lock()


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """On matrices this small, BLAS threads only spin. It includes `no_fork`, so do not nest it.

    The limit is the whole process's, and only the thread that set it may restore it. So fits run
    one at a time, which costs little: each takes milliseconds, mostly holding the GIL.
    """
    with no_fork, _BLAS_LOCK, _blas().limit(limits=1):
        yield


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController  # Scoring with no prompt must not wait for it.

    return ThreadpoolController().select(user_api="blas")


class Regression:
    """The algebra, for any number of targets on the same essays.

    `spreads` are the weights' prior standard deviations, in units of the noise.
    """

    def __init__(self, centred: Floats, spreads: Floats) -> None:
        rows = scaled = centred * spreads
        count, size = scaled.shape
        if count > size:  # A square matrix with the same products stands in for the essays.
            products = scaled.T @ scaled + _JITTER * np.eye(size)
            rows = np.asarray(np.linalg.cholesky(products).T, np.float64)
        root = np.linalg.inv(np.linalg.cholesky(rows @ rows.T + np.eye(len(rows))))
        explained = root @ rows
        if count > size:
            solver = (np.eye(size) - explained.T @ explained) @ scaled.T
        else:
            solver = explained.T @ root
        self.centred = centred
        self.log_occam_factor = float(np.log(root.diagonal()).sum())
        self._solver = solver * spreads[:, None]  # From targets to weights.
        self._leverage = np.einsum("ij,ji->i", scaled, solver)
        self.posterior = Posterior(spreads, explained, float(np.mean(1 / (1 - self._leverage))))

    def weights(self, targets: Floats, prior_mean: Floats) -> Floats:
        """The posterior mean."""
        return np.asarray(prior_mean + self._solver @ (targets - self.centred @ prior_mean))

    def unexplained(self, residuals: Floats) -> Floats:
        """For each column of a prior mean's residuals, the squares that no weights explain."""
        fitted = self.centred @ (self._solver @ residuals)
        return np.asarray((residuals * (residuals - fitted)).sum(axis=0))

    def leave_one_out(self, targets: Floats, weights: Floats) -> Floats:
        """Each essay's target as the other essays predict it."""
        kept = 1 - self._leverage - 1 / len(targets)
        return np.asarray(targets - ((targets - self.centred @ weights).T / kept).T)


class Hypothesis(NamedTuple):
    """A prior over the first `prior.size` columns. Its probabilities need not add up to 1."""

    prior: Prior
    correlation: float = _CORRELATION


class Mixture(NamedTuple):
    """The fits under several hypotheses, averaged by their evidence."""

    weights: Floats
    held_out: Floats  # Each essay's target as the other essays predict it.
    beliefs: Floats  # In each hypothesis.
    spreads: Floats  # Of the prior that is their average.
    is_reversed: bool  # Whether the lowest score is the best.
    posterior: Posterior  # Under the first hypothesis.


def fit_mixture(centred: Floats, targets: Floats, hypotheses: Sequence[Hypothesis]) -> Mixture:
    """`targets` are standardised."""
    regressions = [Regression(centred[:, : prior.size], prior.spreads) for prior, _ in hypotheses]
    pairs = list(zip(regressions, hypotheses, strict=True))
    # One direction or the other: a blend of the two would score every essay alike.
    both = [[_prior_mean(*pair, sign * targets) for pair in pairs] for sign in (1, -1)]
    evidence = np.array([[evidence for _, evidence in each] for each in both])
    forwards, backwards = np.logaddexp.reduce(evidence, axis=1)
    odds = _REVERSED_ODDS_OF_FEW if len(targets) <= _FEW else _REVERSED_ODDS
    is_reversed = bool(backwards + math.log(odds) > forwards)
    beliefs = np.exp(evidence[int(is_reversed)] - (backwards if is_reversed else forwards))
    beliefs[beliefs < _LEAST_BELIEF] = 0
    beliefs /= beliefs.sum()

    weights, variances = np.zeros((2, centred.shape[1]))
    held_out = np.zeros(len(targets))
    for belief, regression, (mean, _) in zip(beliefs, regressions, both[is_reversed], strict=True):
        fitted = regression.weights(targets, -mean if is_reversed else mean)
        weights[: len(fitted)] += belief * fitted
        variances[: len(fitted)] += belief * regression.posterior.spreads**2
        held_out += belief * regression.leave_one_out(targets, fitted)
    posterior = regressions[0].posterior
    return Mixture(weights, held_out, beliefs, np.sqrt(variances), is_reversed, posterior)


def _prior_mean(
    regression: Regression, hypothesis: Hypothesis, targets: Floats
) -> tuple[Floats, float]:
    """The kinds of rubric, weighted by how well they explain the scores, and their log evidence."""
    prior, correlation = hypothesis
    count, predicted = len(targets), regression.centred @ prior.kinds.T
    sizes = correlation / np.sqrt(shrunk(predicted.var(axis=0), count, 1))
    unexplained = regression.unexplained(targets[:, None] - predicted * sizes)
    # The marginal likelihood, with the unknown noise integrated out.
    squares = unexplained + (1 - USUAL_EXPLAINED) * PRIOR_ESSAYS
    evidence = np.log(prior.probabilities) - (count + PRIOR_ESSAYS) / 2 * np.log(squares)
    belief = np.exp(evidence - evidence.max())
    mean = (belief * sizes) @ prior.kinds / belief.sum()
    return mean, float(evidence.max() + math.log(belief.sum()) + regression.log_occam_factor)


def mean_of_known(values: Floats, axis: int) -> Floats:
    """As np.nanmean, but 0 where all are NaN."""
    known = ~np.isnan(values)
    return np.asarray(values.sum(axis, where=known) / np.maximum(known.sum(axis), 1))


def without_gaps(scores: Floats) -> Floats:
    """A missing score is taken to be as far from its criterion's mean as the essay's others are."""
    missing = np.isnan(scores)
    means = np.where(missing.all(axis=0), np.nanmean(scores), mean_of_known(scores, axis=0))
    guesses = means + mean_of_known(scores - means, axis=1)[:, None]
    return np.where(missing, guesses.clip(0, 1), scores)
