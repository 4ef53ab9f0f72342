"""Bayesian linear regression of a prompt's scores, in closed form.

The prior mean is the shared model, so a few references only shift and stretch that model, and many
can overrule it. Criteria mostly measure one thing, so one regression fits each essay's overall
level, and a second, with a narrower prior, fits what is left of each criterion: the profile.
"""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from aes_sdk.core.estimators.estimate import (
    PRIOR_ESSAYS,
    USUAL_EXPLAINED,
    LinearFit,
    Posterior,
    margin_of,
    shrunk,
)
from aes_sdk.core.estimators.prior import Prior
from aes_sdk.core.scale import Floats
from aes_sdk.core.system.threads import no_fork

_JITTER = 1e-7  # Keeps a matrix of dependent columns positive definite.
_CORRELATION = 0.7  # Expected between a kind of rubric and the scores.
_MOST_STRETCH = 2.0
# The odds that the lowest score is the best. A few essays often run backwards by chance.
_REVERSED_ODDS, _REVERSED_ODDS_OF_FEW, _FEW = 0.2, 0.03, 6
# A criterion's slope and mean are shrunk towards the other criteria's, as by so many essays.
_SLOPE_PRIOR_ESSAYS, _MEAN_PRIOR_ESSAYS = 8.0, 0.3
# The profile's prior widths, relative to the overall level's, each with its probability.
_PROFILE_WIDTHS = ((0.3, 0.97), (2.0, 0.02), (10.0, 0.01))
_NAMES_WEIGHT = 0.3  # Of the profile that the criteria's names suggest, against the grades.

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


def fit_linear(
    features: Floats,
    scores: Floats,
    prior: Prior,
    shares: Floats | None = None,
    expected: Floats | None = None,
) -> LinearFit:
    """`scores` has a column for each criterion, on 0-1 or NaN.

    With criteria, `shares` weigh them in the total, and `expected` is their `expected_profile`.
    """
    count, centre = len(scores), features.mean(axis=0)
    overall = _overall_level(scores)
    means, slopes = _regress_on(overall, scores)
    if not overall.any():  # Equal scores show no rubric at all: the interval is the whole scale.
        flat, ones = np.zeros((len(means), len(centre))), np.ones(len(means))
        return with_total(LinearFit(centre, flat, means, ones, ones), shares)

    regression = Regression(centred := features - centre, prior.spreads)
    shared = regression.weights(overall, directed_prior_mean(regression, overall, prior)[0])
    weights = np.outer(shared, slopes)
    held_out = np.outer(regression.leave_one_out(overall, shared), slopes)
    profile = scores - means - np.outer(overall, slopes)
    if expected is not None:
        extra_weights, extra_held_out = _fit_profile(centred, profile, expected.T * slopes, prior)
        weights, held_out = weights + extra_weights, held_out + extra_held_out

    # Regression pulls scores towards the mean. Stretching gives them the references' spread.
    spreads = np.sqrt(slopes**2 + mean_of_known(profile**2, axis=0))
    explained = (centred @ weights).var(axis=0) / spreads.clip(1e-9) ** 2
    stretches = np.array(
        [min(shrunk(share, count, USUAL_EXPLAINED) ** -0.5, _MOST_STRETCH) for share in explained]
    )
    mean_shift = -np.nan_to_num(scores - means) / (count - 1)  # When that essay is left out.
    residuals = scores - (means + mean_shift + stretches * (held_out - mean_shift)).clip(0, 1)
    margins = np.ones(len(means))
    for index, (column, spread) in enumerate(zip(residuals.T, spreads, strict=True)):
        if len(known := column[~np.isnan(column)]) > 1 and spread:
            margins[index] = margin_of(known, spread)
    weights = np.ascontiguousarray((weights * stretches).T)
    fit = LinearFit(centre, weights, means, margins, stretches, regression.posterior)
    return with_total(fit, shares, residuals)


def with_total(fit: LinearFit, shares: Floats | None, residuals: Floats | None = None) -> LinearFit:
    """With criteria, add the total's row. Without `residuals`, their errors fully correlate."""
    if shares is None:
        return fit
    margins = fit.margins * shares
    correlations = np.ones((len(shares), len(shares)))
    if residuals is not None:
        filled = np.nan_to_num(residuals)
        squares = (filled**2).T @ ~np.isnan(residuals)
        norms = np.sqrt(squares * squares.T)
        np.divide(filled.T @ filled, norms, out=correlations, where=norms > 0)
    return LinearFit(
        fit.centre,
        np.vstack([fit.weights, shares @ fit.weights]),
        np.append(fit.offsets, shares @ fit.offsets),
        np.append(fit.margins, math.sqrt(max(float(margins @ correlations @ margins), 0))),
        np.append(fit.stretches, shares @ fit.stretches),
        fit.posterior,
    )


def directed_prior_mean(
    regression: Regression, targets: Floats, prior: Prior
) -> tuple[Floats, bool]:
    """The prior mean for standardised targets, and whether the lowest score is the best."""
    # One direction or the other: a blend of the two would score every essay alike.
    forwards, evidence = _prior_mean(regression, targets, prior)
    backwards, against = _prior_mean(regression, -targets, prior)
    odds = _REVERSED_ODDS_OF_FEW if len(targets) <= _FEW else _REVERSED_ODDS
    return (-backwards, True) if against + math.log(odds) > evidence else (forwards, False)


def _prior_mean(regression: Regression, targets: Floats, prior: Prior) -> tuple[Floats, float]:
    """The kinds of rubric, weighted by how well they explain the scores, and their log evidence."""
    count, predicted = len(targets), regression.centred @ prior.kinds.T
    sizes = _CORRELATION / np.sqrt(shrunk(predicted.var(axis=0), count, 1))
    unexplained = regression.unexplained(targets[:, None] - predicted * sizes)
    # The marginal likelihood, with the unknown noise integrated out.
    squares = unexplained + (1 - USUAL_EXPLAINED) * PRIOR_ESSAYS
    evidence = np.log(prior.probabilities) - (count + PRIOR_ESSAYS) / 2 * np.log(squares)
    belief = np.exp(evidence - evidence.max())
    mean = (belief * sizes) @ prior.kinds / belief.sum()
    return mean, float(evidence.max() + math.log(belief.sum()))


def _fit_profile(
    centred: Floats, profile: Floats, expected: Floats, prior: Prior
) -> tuple[Floats, Floats]:
    """A column of weights for each criterion, and the leave-one-out predictions."""
    known = ~np.isnan(profile)
    suggested = np.where(known, centred @ expected, 0)
    trust = (np.nansum(suggested * profile) + _NAMES_WEIGHT) / (
        np.sum(suggested**2) + _NAMES_WEIGHT
    )
    prior_mean = expected * trust
    profile = np.where(known, profile, centred @ prior_mean)
    weights, held_out, evidence = [], [], []
    for width, probability in _PROFILE_WIDTHS:
        regression = Regression(centred, prior.spreads * width)
        weights.append(regression.weights(profile, prior_mean))
        held_out.append(regression.leave_one_out(profile, weights[-1]))
        squares = regression.unexplained(profile - centred @ prior_mean).clip(1e-12)
        likelihood = regression.log_occam_factor - (len(profile) - 2) / 2 * np.log(squares)
        evidence.append(math.log(probability) + likelihood)
    belief = np.exp(evidence - np.max(evidence, axis=0))
    belief = (belief / belief.sum(axis=0))[:, None]
    return (belief * weights).sum(axis=0), (belief * held_out).sum(axis=0)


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


def _overall_level(scores: Floats) -> Floats:
    """Each essay's mean over its criteria, as a z-score."""
    centred = scores - mean_of_known(scores, axis=0)
    overall = mean_of_known(centred / np.sqrt(mean_of_known(centred**2, axis=0)).clip(1e-6), axis=1)
    overall -= overall.mean()
    return np.asarray(overall / overall.std() if overall.std() > 1e-6 else 0 * overall)


def _regress_on(overall: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """Each criterion's score for an average essay, and its slope on the overall level."""
    known, filled = ~np.isnan(scores), np.nan_to_num(scores)
    counts = known.sum(axis=0)
    centred = known * (overall[:, None] - overall @ known / counts.clip(1))
    products, squares = (centred * filled).sum(axis=0), (centred**2).sum(axis=0)
    # A criterion that is the same for all, or runs backwards, must not borrow the others' slope.
    signs = np.where(squares > 0, np.sign(products.round(9)), 1)
    usual = signs * np.abs(products).sum() / max(squares.sum(), 1e-9)
    slopes = (products + _SLOPE_PRIOR_ESSAYS * usual) / (squares + _SLOPE_PRIOR_ESSAYS)
    sums = (known * (filled - np.outer(overall, slopes))).sum(axis=0)
    mean = sums.sum() / counts.sum()
    return (sums + _MEAN_PRIOR_ESSAYS * mean) / (counts + _MEAN_PRIOR_ESSAYS), slopes
