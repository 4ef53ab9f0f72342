"""Before any grade: the shared model ranks a class, and the class is given a usual spread."""

import math

import numpy as np

from aes_sdk.core.estimators.fit import Fit
from aes_sdk.core.estimators.prior import Prior
from aes_sdk.core.estimators.protocol import USUAL_EXPLAINED, Z_80, steadied
from aes_sdk.core.scale import Floats

USUAL = (0.58, 0.2)  # A class's mean and standard deviation on 0-1.
_UNKNOWN_MEAN = 0.1  # How far a teacher's own mean may be from that.
_USUAL_VARIANCE = 0.6  # Of a kind's predictions within one class, over that within all.
# With no grade to choose among the kinds of rubric, the likeliest should outweigh the rest.
_FAVOUR = 3
_MEAN_IS_WORTH = 2.0  # So many grades.


def fit_curve(
    features: Floats, scores: Floats, prior: Prior, typical: tuple[float, float] | None
) -> Fit:
    """`scores` are NaN but for the few grades that there may be, which move only the mean."""
    mean, spread = typical or USUAL
    count, size = features.shape
    centre = features.mean(axis=0) if count else np.zeros(size)
    away = features - centre

    def spread_of(weights: Floats) -> float:
        seen = float(np.mean((away @ weights) ** 2)) if count else 0.0
        return math.sqrt(steadied(seen, count, _USUAL_VARIANCE * float(weights @ weights)))

    weights = prior.probabilities**_FAVOUR / list(map(spread_of, prior.kinds)) @ prior.kinds
    weights *= spread / spread_of(weights)
    misses = (scores - mean - away @ weights)[~np.isnan(scores)]
    offset = mean + float(misses.sum()) / (len(misses) + _MEAN_IS_WORTH)
    correlation = math.sqrt(USUAL_EXPLAINED)
    variance = 2 * (1 - correlation) * spread**2 + (0 if typical else _UNKNOWN_MEAN**2)
    return Fit(centre, weights, offset, Z_80 * math.sqrt(variance), stretch=1 / correlation)
