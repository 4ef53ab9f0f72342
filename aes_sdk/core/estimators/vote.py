"""Scoring by the head alone: every reference votes for its own score plus the difference."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial import chebyshev

from aes_sdk.core.estimators.estimate import Estimate, margin_of
from aes_sdk.core.model.features import Reading
from aes_sdk.core.scale import Floats

_CURVE_POINTS = 65
_POINTS = 24  # And as many again for every 4 of range in merit. The error stays below 1e-12.


def difference(merit: Floats | float, reference_merit: Floats) -> Floats:
    """The head's sigmoid, mapped from [0, 1] back to a difference in [-1, 1]: 2 sigmoid - 1."""
    return np.tanh((merit - reference_merit) / 2)


@dataclass(frozen=True)
class Voters:
    """Merits with weights, which vote as all references would, however many there are."""

    merits: Floats
    weights: Floats

    @classmethod
    def of(cls, merits: Floats) -> "Voters":
        """A vote is smooth in the voter's merit, so Chebyshev points can stand in for them all."""
        centre, reach = (merits.max() + merits.min()) / 2, np.ptp(merits) / 2
        count = _POINTS + math.ceil(_POINTS * reach / 2)
        if count >= len(merits) or not reach:
            values, counts = np.unique(merits, return_counts=True)
            return cls(values, counts / len(merits))
        points = chebyshev.chebpts1(count)
        moments = chebyshev.chebvander((merits - centre) / reach, count - 1).mean(axis=0)
        weights = 2 * (chebyshev.chebvander(points, count - 1) * moments).sum(axis=1) - 1
        return cls(centre + reach * points, weights / count)

    def mean_difference(self, merit: float) -> float:
        """How much better than the voters an essay of this merit is, on average."""
        return float(difference(merit, self.merits).dot(self.weights))


@dataclass(frozen=True)
class Vote:
    """An Estimator that needs only an essay's merit."""

    voters: Voters
    offset: float
    stretch: float
    margin: float

    def estimate(self, reading: Reading) -> Estimate:
        """Every essay has the same margin."""
        rise = self.stretch * self.voters.mean_difference(reading.merit)
        return Estimate(self.offset + rise, self.margin)


def vote_of(
    merits: Floats, scores: Floats, *, stretched: bool, voters: int = 0, direction: int = 1
) -> Vote:
    """The plain vote of Bexte et al., or that vote stretched to the references' spread.

    With `voters`, only so many references vote, taken at even steps through them all.
    `direction` is -1 where the lowest score is the best.
    """
    count = min(voters or len(merits), len(merits))
    voting = np.arange(count) * len(merits) // count
    vote = Vote(Voters.of(merits[voting]), float(scores[voting].mean()), direction, 1)
    # The vote is smooth in merit, so a curve spares comparing every pair of references.
    points = np.linspace(merits.min(), merits.max(), _CURVE_POINTS)
    votes = np.interp(merits, points, [vote.voters.mean_difference(point) for point in points])
    if stretched and votes.std() > 0:
        vote = replace(vote, stretch=direction * float(scores.std() / votes.std()))
    if not np.ptp(scores):
        return vote
    residuals = scores - (vote.offset + vote.stretch * votes).clip(0, 1)
    return replace(vote, margin=margin_of(residuals, float(scores.std())))
