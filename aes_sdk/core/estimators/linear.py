"""From graded essays to a LinearFit: the regression, its stretch and its margins."""

import math

import numpy as np

from aes_sdk.core.estimators.criteria import fit_profile, overall_level, regress_on
from aes_sdk.core.estimators.estimate import USUAL_EXPLAINED, LinearFit, margin_of, shrunk
from aes_sdk.core.estimators.prior import Prior
from aes_sdk.core.estimators.regression import Regression, directed_prior_mean, mean_of_known
from aes_sdk.core.scale import Floats

_MOST_STRETCH = 2.0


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
    overall = overall_level(scores)
    means, slopes = regress_on(overall, scores)
    if not overall.any():  # Equal scores show no rubric at all: the interval is the whole scale.
        flat, ones = np.zeros((len(means), len(centre))), np.ones(len(means))
        return with_total(LinearFit(centre, flat, means, ones, ones), shares)

    regression = Regression(centred := features - centre, prior.spreads)
    shared = regression.weights(overall, directed_prior_mean(regression, overall, prior)[0])
    weights = np.outer(shared, slopes)
    held_out = np.outer(regression.leave_one_out(overall, shared), slopes)
    profile = scores - means - np.outer(overall, slopes)
    if expected is not None:
        extra_weights, extra_held_out = fit_profile(centred, profile, expected.T * slopes, prior)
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
