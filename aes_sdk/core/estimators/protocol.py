"""What every estimator answers, and the interval that they share."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from aes_sdk.core.model.reading import Reading
from aes_sdk.core.scale import Floats

USUAL_EXPLAINED = 0.65  # The share of the scores' variance that a fit usually explains.
STEADYING = 2.0  # Imagined essays that steady each spread taken from the references.
Z_80 = 1.2816  # Standard deviations in the margin of an 80% interval.
_DEVIATION = 0.74  # Of the misses around the likeliest score, in margins.
_LEAST_UNROUNDED = 0.4


class Estimate(NamedTuple):
    """One essay's score, and how far off it may be."""

    score: float  # On 0-1, not yet clipped.
    margin: float  # Half the width of the 80% interval.
    novelty: float = 1.0  # This essay's margin over a typical reference's.
    likeliest: float | None = None  # The teacher's expected score, if `score` is stretched.
    usual: float = 0.0  # A criterion's score for a middling essay.
    criteria: tuple["Estimate", ...] = ()  # If it is the total of several.

    def chance(self, score: float, reach: float, step: float, widened: float) -> float:
        """That the teacher's score lies within `reach` of this one, all on 0-1."""
        centre = self.score if self.likeliest is None else self.likeliest
        variance = (max(self.margin * widened, 1e-9) * _DEVIATION) ** 2
        # The misses include the teacher's rounding to a step, which must not count twice.
        width = math.sqrt(2 * max(variance - step**2 / 12, _LEAST_UNROUNDED * variance))
        below = math.erf((score - reach - centre) / width) if score > reach else -1
        above = math.erf((score + reach - centre) / width) if score + reach < 1 else 1
        return (above - below) / 2


class Estimator(Protocol):
    """What one prompt's references have taught. It never changes, so threads may share it."""

    def estimate(self, reading: Reading) -> Estimate:
        """The score of one essay."""


def margin_of(misses: Floats, spread: float) -> float:
    """Half an 80% interval from held-out misses, wider when there are few to go by."""
    count = len(misses)
    variance = steadied(float(np.mean(misses**2)), count, (1 - USUAL_EXPLAINED) * spread**2)
    freedom = max(count - 1, 1)
    student_t = Z_80 + 0.85 / freedom + 0.75 / freedom**2
    return student_t * math.sqrt(variance)


def steadied(seen: float, count: int, usual: float) -> float:
    """A figure from `count` references, drawn towards its usual value when they are few."""
    return (count * seen + STEADYING * usual) / (count + STEADYING)
