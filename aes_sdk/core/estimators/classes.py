"""Scoring by a classifier's likeliest class."""

from dataclasses import dataclass

import numpy as np

from aes_sdk.core.estimators.protocol import Estimate
from aes_sdk.core.model.linear import Classes
from aes_sdk.core.model.reading import Reading
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.features import SURFACE_SIZE

# Of the scores' spread. Export widens it until it holds 80% of the held-out essays.
_CLASS_MARGIN = 0.5


@dataclass(frozen=True)
class LikeliestClass:
    """`prompt` is a position among the bundle's prompts. With None, all of them have a say."""

    classes: Classes
    prompt: int | None
    margin: float

    @classmethod
    def of(cls, classes: Classes, prompt: int | None, scores: Floats) -> "LikeliestClass":
        """The references' `scores` set only the interval."""
        return cls(classes, prompt, _CLASS_MARGIN * float(scores.std()) if np.ptp(scores) else 1)

    def estimate(self, reading: Reading) -> Estimate:
        """The score that the likeliest class stands for."""
        probabilities = reading.embedding[None, SURFACE_SIZE:]
        return Estimate(float(self.classes.likeliest(probabilities, self.prompt)[0]), self.margin)
