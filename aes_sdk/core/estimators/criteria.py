"""A rubric's criteria, which mostly measure one thing.

So one regression fits each essay's overall level, and a second, with a narrower prior, fits what is
left of each criterion: the profile.
"""

import math

import numpy as np

from aes_sdk.core.estimators.prior import Prior
from aes_sdk.core.estimators.regression import Regression, mean_of_known
from aes_sdk.core.scale import Floats

# A criterion's slope and mean are shrunk towards the other criteria's, as by so many essays.
_SLOPE_PRIOR_ESSAYS, _MEAN_PRIOR_ESSAYS = 8.0, 0.3
# The profile's prior widths, relative to the overall level's, each with its probability.
_PROFILE_WIDTHS = ((0.3, 0.97), (2.0, 0.02), (10.0, 0.01))
_NAMES_WEIGHT = 0.3  # Of the profile that the criteria's names suggest, against the grades.


def overall_level(scores: Floats) -> Floats:
    """Each essay's mean over its criteria, as a z-score."""
    centred = scores - mean_of_known(scores, axis=0)
    overall = mean_of_known(centred / np.sqrt(mean_of_known(centred**2, axis=0)).clip(1e-6), axis=1)
    overall -= overall.mean()
    return np.asarray(overall / overall.std() if overall.std() > 1e-6 else 0 * overall)


def regress_on(overall: Floats, scores: Floats) -> tuple[Floats, Floats]:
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


def fit_profile(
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
