"""From graded essays to a LinearFit: the regression, its stretch and its margins."""

import math
from collections.abc import Sequence

import numpy as np

from aes_sdk.core.estimators.aspects import Aspect
from aes_sdk.core.estimators.criteria import fit_profile, overall_level, regress_on
from aes_sdk.core.estimators.estimate import (
    USUAL_EXPLAINED,
    LinearFit,
    Posterior,
    margin_of,
    shrunk,
)
from aes_sdk.core.estimators.fairness import OverallFit, fair_change
from aes_sdk.core.estimators.prior import Prior
from aes_sdk.core.estimators.regression import Hypothesis, fit_mixture, mean_of_known
from aes_sdk.core.scale import Floats

_MOST_STRETCH, _MOST_WITH_CONTENT = 2.0, 3.0
_ABOUT_WRITING = (Aspect.CONVENTIONS, Aspect.LANGUAGE)
_CONTENT = 2  # The place of that hypothesis.
_USUAL_HELD_OUT = 0.3  # The variance of leave-one-out predictions, as a share of the scores'.


def fit_linear(
    features: Floats,
    scores: Floats,
    prior: Prior,
    shares: Floats | None = None,
    expected: Floats | None = None,
    hypotheses: Sequence[Hypothesis] = (),
    aspects: Sequence[Aspect] = (),
) -> LinearFit:
    """`scores` has a column for each criterion, on 0-1 or NaN.

    With criteria, `shares` weigh them in the total, and `expected` is their `expected_profile`.
    With `hypotheses`, the first of which is `prior`, `features` go on with the columns of content.
    Criteria whose `aspects` are only about the writing do not use those.
    """
    count, centre = len(scores), features.mean(axis=0)
    overall = overall_level(scores)
    means, slopes = regress_on(overall, scores)
    if not overall.any():  # Equal scores show no rubric at all: the interval is the whole scale.
        flat, ones = np.zeros((len(means), len(centre))), np.ones(len(means))
        return with_total(LinearFit(centre, flat, means, ones, ones), shares)

    centred, profile = features - centre, scores - means - np.outer(overall, slopes)
    mean_shift = -np.nan_to_num(scores - means) / (count - 1)  # When that essay is left out.
    aspects = aspects or [Aspect.OTHER] * len(means)

    def regress(hypotheses: Sequence[Hypothesis]) -> tuple[Floats, Floats, Posterior]:
        mixture = fit_mixture(centred, overall, hypotheses)
        weights, held_out = np.zeros((len(centre), len(means))), np.zeros(scores.shape)
        if expected is not None:
            suggested = np.pad(expected.T * slopes, ((0, len(centre) - prior.size), (0, 0)))
            widths = prior._replace(spreads=mixture.spreads)
            weights, held_out = fit_profile(centred, profile, suggested, widths)
        about_content = float(mixture.beliefs[_CONTENT:].sum())
        up = -1 if mixture.is_reversed else 1
        level = OverallFit(
            centred, up * overall, up * mixture.weights, up * mixture.held_out, about_content
        )
        kept, added = fair_change(level, weights, up * slopes, aspects, prior)
        weights += np.outer(mixture.weights, slopes * kept) + added
        held_out += np.outer(mixture.held_out, slopes * kept)
        held_out += centred @ added + (1 - kept) * mean_shift
        return weights, held_out, mixture.posterior

    writing_only = [index for index, aspect in enumerate(aspects) if aspect in _ABOUT_WRITING]
    weights, held_out, posterior = regress(hypotheses or [Hypothesis(prior)])
    if hypotheses and writing_only:
        for mixed, plain in zip((weights, held_out), regress(hypotheses[:1])[:2], strict=True):
            mixed[:, writing_only] = plain[:, writing_only]

    # Regression pulls scores towards the mean. Stretching gives them the references' spread.
    spreads = np.sqrt(slopes**2 + mean_of_known(profile**2, axis=0))
    if hypotheses:  # The n-grams fit their own essays far better than they will fit new ones.
        predicted, usual, most = held_out - mean_shift, _USUAL_HELD_OUT, _MOST_WITH_CONTENT
    else:
        predicted, usual, most = centred @ weights, USUAL_EXPLAINED, _MOST_STRETCH
    explained = shrunk(predicted.var(axis=0) / spreads.clip(1e-9) ** 2, count, usual)
    stretches = np.minimum(explained**-0.5, most)
    residuals = scores - (means + mean_shift + stretches * (held_out - mean_shift)).clip(0, 1)
    margins = np.ones(len(means))
    for index, (column, spread) in enumerate(zip(residuals.T, spreads, strict=True)):
        if len(known := column[~np.isnan(column)]) > 1 and spread:
            margins[index] = margin_of(known, spread)
    weights = np.ascontiguousarray((weights * stretches).T)
    fit = LinearFit(centre, weights, means, margins, stretches, posterior)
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
