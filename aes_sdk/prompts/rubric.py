"""Everything that is known about one prompt when an essay is scored on it."""

from dataclasses import dataclass

from aes_sdk.prompts.estimators import Estimator
from aes_sdk.prompts.topic import TopicCheck
from aes_sdk.scale import Floats, Scale
from aes_sdk.text.repeats import Phrases


@dataclass(frozen=True)
class Lengths:
    """The references' log word counts."""

    count: int
    median: float
    spread: float
    shortest: float
    longest: float

    @classmethod
    def of(cls, log_words: Floats) -> "Lengths":
        ordered = sorted(log_words.tolist())
        middle = ordered[len(ordered) // 2]
        return cls(len(ordered), middle, float(log_words.std()), ordered[0], ordered[-1])


@dataclass(frozen=True)
class Rubric:
    scale: Scale
    estimator: Estimator
    lengths: Lengths
    interval_factor: float = 1.0
    # None for the general references, which answer no one prompt.
    topic: TopicCheck | None = None
    assignment: Phrases | None = None

    @property
    def calibrated(self) -> bool:
        return self.topic is not None
