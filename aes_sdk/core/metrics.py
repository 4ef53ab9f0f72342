"""Agreement between two sets of scores. A figure that the data leave undefined is NaN."""

import math
from collections.abc import Iterable

import numpy as np

from aes_sdk.core.scale import Floats, Scale, snap

_NO_VARIANCE = 1e-18
_BOOTSTRAP_ROUNDS, _DRAWN_AT_ONCE = 1000, 20_000


def ratio(numerator: float, denominator: float) -> float:
    """The quotient, or NaN where the denominator is zero but for rounding noise."""
    return float(numerator / denominator) if denominator > _NO_VARIANCE else math.nan


def spread(scores: Floats) -> float:
    """The sample standard deviation. Rounding noise in equal scores counts as none."""
    if len(scores) < 2:
        return math.nan
    return float(scores.std(ddof=1)) if np.ptp(scores) else 0.0


def qwk(human: Floats, system: Floats) -> float:
    """Quadratic weighted kappa, in the form that also takes unrounded scores.

    On a scale's grid it equals Cohen's weighted kappa over every level, used or not.
    """
    covariance = np.mean((human - human.mean()) * (system - system.mean()))
    return ratio(2 * covariance, human.var() + system.var() + (human.mean() - system.mean()) ** 2)


def qwk_interval(human: Floats, system: Floats) -> tuple[float, float]:
    """A seeded 95% percentile bootstrap interval over essays."""
    rng = np.random.default_rng(0)
    rounds, count = [], len(human)
    at_once = max(_DRAWN_AT_ONCE // count, 1)
    for start in range(0, _BOOTSTRAP_ROUNDS, at_once):
        draws = rng.integers(count, size=(min(at_once, _BOOTSTRAP_ROUNDS - start), count))
        rounds.append(_qwk_of_rows(human[draws], system[draws]))
    figures = np.concatenate(rounds)
    if not spread(human) > 0 or np.isnan(figures).mean() > 0.5:
        return math.nan, math.nan
    low, high = np.nanquantile(figures, [0.025, 0.975])
    return float(low), float(high)


def _qwk_of_rows(human: Floats, system: Floats) -> Floats:
    gaps = human.mean(axis=1) - system.mean(axis=1)
    by_chance = human.var(axis=1) + system.var(axis=1) + gaps**2
    by_chance[by_chance <= _NO_VARIANCE] = math.nan
    return np.asarray(1 - ((human - system) ** 2).mean(axis=1) / by_chance)


def fisher_mean(figures: Iterable[float]) -> float:
    """The mean after Fisher's z-transformation, of the figures that are defined."""
    defined = [figure for figure in figures if not math.isnan(figure)]
    if not defined:
        return math.nan
    return float(np.tanh(np.arctanh(np.clip(defined, -0.999, 0.999)).mean()))


def correlation(human: Floats, system: Floats) -> float:
    """Pearson's r."""
    covariance = np.mean((human - human.mean()) * (system - system.mean()))
    return ratio(covariance, math.sqrt(human.var() * system.var()) if _vary(human, system) else 0)


def prmse(first: Floats, second: Floats, system: Floats) -> float:
    """Proportional reduction in mean squared error of the true score, as in RSMTool.

    `second` is NaN where an essay has only one rating.
    """
    double = ~np.isnan(second)
    if not double.any() or len(first) < 2:
        return math.nan
    error_variance = np.mean((first[double] - second[double]) ** 2) / 2
    ratings = 1 + double
    means = np.where(double, (first + second) / 2, first)
    total = ratings.sum()
    between = np.sum(ratings * (means - np.sum(ratings * means) / total) ** 2)
    true_variance = (between - (len(first) - 1) * error_variance) / (
        total - np.sum(ratings**2) / total
    )
    true_error = (np.sum(ratings * (means - system) ** 2) - len(first) * error_variance) / total
    return 1 - ratio(true_error, true_variance)


def word_count_scores(known_words: Floats, known: Floats, words: Floats, scale: Scale) -> Floats:
    """The baseline: log word count, given the mean and spread of the known essays' scores."""
    known_lengths = np.log1p(known_words)
    slope = known.std() / known_lengths.std() if _vary(known_lengths) else 0.0
    return snap(known.mean() + slope * (np.log1p(words) - known_lengths.mean()), scale)


def _vary(*columns: Floats) -> bool:
    return all(column.var() > _NO_VARIANCE for column in columns)
