"""The ways to turn an embedded essay into a score. A bundle's `scoring` setting picks one."""

from dataclasses import dataclass

import numpy as np

from aes_sdk.model.classes import Classes
from aes_sdk.model.encoder import Embeddings
from aes_sdk.prompts.fit import Estimate, Fit, fit_references
from aes_sdk.prompts.vote import Vote, vote_of
from aes_sdk.scale import Floats
from aes_sdk.text.surface import SURFACE_SIZE

# Of the scores' spread. Export widens it until it holds 80% of the held-out essays.
_CLASS_MARGIN = 0.5


@dataclass(frozen=True)
class LikeliestClass:
    classes: Classes
    prompt: int | None
    margin: float

    def estimate(self, features: Floats, merit: float, embedding: Embeddings) -> Estimate:
        probabilities = embedding[None, SURFACE_SIZE:]
        return Estimate(float(self.classes.likeliest(probabilities, self.prompt)[0]), self.margin)


Estimator = Fit | Vote | LikeliestClass


def make_estimator(
    scoring: str, features: Floats, merits: Floats, scores: Floats, signals: int, voters: int = 0
) -> Estimator:
    """From references. A classifier's classes hold only for its own prompts: others are fitted."""
    if scoring == "vote":
        return vote_of(merits, scores, stretched=False, voters=voters)
    return fit_references(features, scores, signals)


def general_vote(scoring: str, merits: Floats, scores: Floats, voters: int) -> Vote:
    """For an essay with no prompt, from the references of all prompts."""
    return vote_of(merits, scores, stretched=scoring != "vote", voters=voters)


def likeliest_class(classes: Classes, prompt: int | None, scores: Floats) -> LikeliestClass:
    margin = _CLASS_MARGIN * float(scores.std()) if np.ptp(scores) else 1
    return LikeliestClass(classes, prompt, margin)
