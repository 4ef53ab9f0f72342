"""Scoring by the head alone: every reference votes for its own score plus the difference."""

from dataclasses import dataclass, replace

import numpy as np

from aes_sdk.model.encoder import Embeddings
from aes_sdk.prompts.fit import Estimate, margin_of
from aes_sdk.scale import Floats

_CURVE_POINTS = 65


def difference(merit: Floats, reference_merit: Floats) -> Floats:
    """The head's sigmoid, mapped from [0, 1] back to a difference in [-1, 1]: 2 sigmoid - 1."""
    return np.tanh((merit - reference_merit) / 2)


@dataclass(frozen=True)
class Vote:
    merits: Floats
    offset: float
    stretch: float
    margin: float

    def estimate(self, features: Floats, merit: float, embedding: Embeddings) -> Estimate:
        votes = difference(np.array(merit), self.merits).mean()
        return Estimate(self.offset + self.stretch * float(votes), self.margin)


def vote_of(merits: Floats, scores: Floats, *, stretched: bool, voters: int = 0) -> Vote:
    """The plain vote of Bexte et al., or that vote stretched to the references' spread.

    With `voters`, only so many references vote, taken at even steps through them all.
    """
    count = min(voters or len(merits), len(merits))
    voting = np.arange(count) * len(merits) // count
    # The vote is smooth in merit, so a curve spares comparing every pair of references.
    points = np.linspace(merits.min(), merits.max(), _CURVE_POINTS)
    votes = np.interp(merits, points, [difference(at, merits[voting]).mean() for at in points])
    vote = Vote(merits[voting], float(scores[voting].mean()), 1, 1)
    if stretched and votes.std() > 0:
        vote = replace(vote, stretch=float(scores.std() / votes.std()))
    if not np.ptp(scores):
        return vote
    misses = scores - (vote.offset + vote.stretch * votes).clip(0, 1)
    return replace(vote, margin=margin_of(misses, float(scores.std())))
