"""Fits a rubric's criteria together.

Criterion scores are mostly one score. So their mean is fitted as any prompt's scores are, and what
is left of each, the student's profile, by a second regression that expects far less.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.estimators.fit import fit_line, stretch_of
from aes_sdk.core.estimators.prior import Prior
from aes_sdk.core.estimators.protocol import Estimate, margin_of
from aes_sdk.core.estimators.regression import Doubt, Regression
from aes_sdk.core.model.reading import JUDGEMENTS, FeatureSpace, Reading
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.features import SURFACE_SIZE

Known = NDArray[np.bool_]  # Which scores are there.

_LIKE_THE_OTHERS = 8.0  # Imagined essays on which a criterion rises as the others do.
_LEVEL_LIKE_THE_OTHERS = 0.3  # And on which it has their mean.
# The prior of a profile's weights beside that of the mean's, and how probable each width is.
_WIDTHS = ((0.3, 0.97), (2.0, 0.02), (10.0, 0.01))
_TRUST_IN_NAMES, _NAMES_ARE_WORTH = 1.0, 0.3
# What teachers call the things that a reader has learned to score.
_NAMED = {
    "rubric/conventions": "conventions?|mechanics?|spelling|punctuation|spag|editing",
    "rubric/grammar": "grammar|grammatical|accuracy|usage",
    "rubric/vocabulary": "vocabulary|vocab|lexical|lexis|word choice|diction",
    "rubric/syntax": "syntax|sentences?|fluency",
    "rubric/phraseology": "phraseology|phrasing|expression|idiom",
    "rubric/cohesion": "cohesion|coherence|organi[sz]ation|structure|transitions?",
    "merit": "content|ideas?|development|evidence|argument|support|elaboration|analysis|reasoning"
    "|thesis|focus|task|adherence",
}


@dataclass(frozen=True)
class CriteriaFit:
    """An Estimator of the total, whose estimates hold one for each criterion.

    Each array has a row for each criterion, and a last one for the total.
    """

    centre: Floats
    weights: Floats
    offsets: Floats
    margins: Floats
    stretches: Floats
    doubt: Doubt | None = None
    lowest_is_best: bool = False

    def estimate(self, reading: Reading) -> Estimate:
        """All share one measure of how unlike the references the essay is."""
        away = reading.features - self.centre
        novelty = self.doubt.novelty(away) if self.doubt else 1.0
        rises = np.vecdot(self.weights, away)
        columns = (own.tolist() for own in (self.offsets, rises, self.margins, self.stretches))
        *each, total = [
            Estimate(offset + rise, margin * novelty, novelty, offset + rise / stretch, offset)
            for offset, rise, margin, stretch in zip(*columns, strict=True)
        ]
        return total._replace(criteria=tuple(each))

    def scores(self, features: Floats) -> Floats:
        """A row for each essay, with a column for each criterion."""
        return np.asarray(self.offsets + (features - self.centre) @ self.weights.T)[:, :-1]


def expected_profile(
    names: Sequence[str], signals: Sequence[str], space: FeatureSpace, size: int
) -> Floats:
    """For each criterion, the weights that its name suggests beside the others, in z-scores.

    They are zero where the model has no signal for it.
    """
    columns = {name: at for at, name in enumerate(signals, JUDGEMENTS + SURFACE_SIZE)}
    weights, known = np.zeros((len(names), size)), np.zeros(len(names), bool)
    for at, name in enumerate(names):
        words = " ".join(re.findall(r"[^\W_]+", name.lower()))
        taught = [own for own in signals if own.lower() == f"rubric/{name.lower()}"]
        alike = [own for own, usual in _NAMED.items() if re.search(rf"\b(?:{usual})\b", words)]
        if "sentence structure" in words:
            alike = ["rubric/syntax"]
        matched = [own for own in taught or alike if own in columns]
        for own in matched:
            # A rubric's signal is a z-score already, and merit is on no scale.
            unit = space.spread[columns[own]] if own != "merit" else 0.7
            weights[at, columns[own]], known[at] = unit / len(matched), True
    if known.any():
        weights[known] -= weights[known].mean(axis=0)
    return weights


def fit_criteria(
    features: Floats, scores: Floats, prior: Prior, shares: Floats, expected: Floats
) -> CriteriaFit:
    """`scores` has a column for each criterion, on 0-1 or NaN. `shares` weigh them in the total."""
    count, known = len(scores), ~np.isnan(scores)
    standing = _standing(scores, known)
    levels, slopes = _against(standing, scores, known)
    if not standing.any():  # Equal scores show no rubric at all.
        offsets, ones = np.append(levels, shares @ levels), np.ones(len(levels) + 1)
        flat = np.zeros((len(ones), features.shape[1]))
        return CriteriaFit(features.mean(axis=0), flat, offsets, ones, ones)
    line = fit_line(features, standing, prior)
    profile = np.where(known, scores - levels - np.outer(standing, slopes), 0)
    spreads = np.sqrt(slopes**2 + (profile**2).sum(axis=0) / known.sum(axis=0).clip(1))

    centred = features - line.centre
    own, profile_left_out = _fit_profile(centred, profile, known, expected.T * slopes, prior)

    weights = np.outer(slopes, line.weights) + own.T
    explained = (centred @ weights.T).var(axis=0) / spreads.clip(1e-9) ** 2
    stretches = np.array([stretch_of(share, count) for share in explained])
    left_out = np.outer(line.left_out, slopes) + profile_left_out
    others = -np.nan_to_num(scores - levels) / (count - 1)
    misses = scores - (levels + others + stretches * (left_out - others)).clip(0, 1)
    margins = [
        margin_of(column[there], spread) if there.sum() > 1 and spread else 1.0
        for column, there, spread in zip(misses.T, known.T, spreads, strict=True)
    ]
    weights *= stretches[:, None]
    return CriteriaFit(
        line.centre,
        np.vstack([weights, shares @ weights]),
        np.append(levels, shares @ levels),
        np.append(margins, _total_margin(misses, np.array(margins) * shares)),
        np.append(stretches, shares @ stretches),
        line.doubt,
        line.lowest_is_best,
    )


def _fit_profile(
    centred: Floats, profile: Floats, known: Known, expected: Floats, prior: Prior
) -> tuple[Floats, Floats]:
    """A column of weights for each criterion, and each essay's profile as the others predict it."""
    guessed = np.where(known, centred @ expected, 0)
    borne_out = np.sum(guessed * profile) + _NAMES_ARE_WORTH * _TRUST_IN_NAMES
    start = expected * borne_out / (np.sum(guessed**2) + _NAMES_ARE_WORTH)
    profile = np.where(known, profile, centred @ start)
    weights, left_out, evidence = [], [], []
    for width, probability in _WIDTHS:
        regression = Regression(centred, prior.spreads * width)
        weights.append(regression.weights(profile, start))
        left_out.append(regression.left_out(profile, centred @ weights[-1]))
        misfits = regression.misfits(profile - centred @ start).clip(1e-12)
        fit = regression.log_fit - (len(profile) - 2) / 2 * np.log(misfits)
        evidence.append(math.log(probability) + fit)
    belief = np.exp(evidence - np.max(evidence, axis=0))
    belief = (belief / belief.sum(axis=0))[:, None]
    return (belief * weights).sum(axis=0), (belief * left_out).sum(axis=0)


def without_gaps(scores: Floats) -> Floats:
    """A missing score is taken to be as far from its criterion's mean as the essay's others are."""
    columns = np.ma.masked_invalid(scores)
    means = columns.mean(axis=0).filled(np.nanmean(scores))
    guesses = means + (columns - means).mean(axis=1, keepdims=True).filled(0)
    return np.where(np.isnan(scores), guesses.clip(0, 1), scores)


def _standing(scores: Floats, known: Known) -> Floats:
    """Each essay's mean over its criteria, as a z-score."""
    columns = np.ma.array(scores, mask=~known)
    z_scores = (columns - columns.mean(axis=0)) / columns.std(axis=0).clip(1e-6)
    standing = z_scores.mean(axis=1).filled(0)
    standing -= standing.mean()
    return np.asarray(standing / standing.std() if standing.std() > 1e-6 else 0 * standing)


def _against(standing: Floats, scores: Floats, known: Known) -> tuple[Floats, Floats]:
    """Each criterion's score for a middling essay, and how steeply it rises with the standing."""
    counts, given = known.sum(axis=0), np.nan_to_num(scores)
    away = known * (standing[:, None] - standing @ known / counts.clip(1))
    products, squares = (away * given).sum(axis=0), (away**2).sum(axis=0)
    # A criterion that is the same for all, or runs backwards, must not borrow the others' rise.
    signs = np.where(squares > 0, np.sign(products.round(9)), 1)
    usual = signs * np.abs(products).sum() / max(squares.sum(), 1e-9)
    slopes = (products + _LIKE_THE_OTHERS * usual) / (squares + _LIKE_THE_OTHERS)
    sums = (known * (given - np.outer(standing, slopes))).sum(axis=0)
    level = sums.sum() / counts.sum()
    return (sums + _LEVEL_LIKE_THE_OTHERS * level) / (counts + _LEVEL_LIKE_THE_OTHERS), slopes


def _total_margin(misses: Floats, margins: Floats) -> float:
    """The criteria's misses go together, so the total's are not much smaller than their sum."""
    known, given = (~np.isnan(misses)).astype(float), np.nan_to_num(misses)
    squares = (given**2).T @ known
    scale = np.sqrt(squares * squares.T)
    correlations = np.divide(given.T @ given, scale, out=np.ones_like(scale), where=scale > 0)
    return math.sqrt(max(float(margins @ correlations @ margins), 0))
