"""What every estimator answers, and the interval that they share."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from aes_sdk.model.reading import Reading
from aes_sdk.scale import Floats

USUAL_EXPLAINED = 0.65  # The share of the scores' variance that a fit usually explains.
STEADYING = 2.0  # Imagined essays that steady each spread taken from the references.


class Estimate(NamedTuple):
    """One essay's score, and how far off it may be."""

    score: float  # On 0-1, not yet clipped.
    margin: float  # Half the width of the 80% interval.
    novelty: float = 1.0  # This essay's margin over a typical reference's.


class Estimator(Protocol):
    """What one prompt's references have taught. It never changes, so threads may share it."""

    def estimate(self, reading: Reading) -> Estimate:
        """The score of one essay."""


def margin_of(misses: Floats, spread: float) -> float:
    """Half an 80% interval from held-out misses, wider when there are few to go by."""
    count = len(misses)
    variance = steadied(float(np.mean(misses**2)), count, (1 - USUAL_EXPLAINED) * spread**2)
    freedom = max(count - 1, 1)
    student_t = 1.2816 + 0.85 / freedom + 0.75 / freedom**2
    return student_t * math.sqrt(variance)


def steadied(seen: float, count: int, usual: float) -> float:
    """A figure from `count` references, drawn towards its usual value when they are few."""
    return (count * seen + STEADYING * usual) / (count + STEADYING)
