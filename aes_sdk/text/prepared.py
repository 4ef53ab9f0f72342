"""An essay as every later step sees it, in training and in scoring alike."""

from dataclasses import dataclass

from aes_sdk.text.normalise import normalise
from aes_sdk.text.repeats import drop_repeats
from aes_sdk.text.words import words

# Pasting twice gives half. Weak writers who circle round a few phrases mostly stay below this.
_REPETITIVE_SHARE = 0.45


@dataclass(frozen=True)
class Prepared:
    text: str  # Normalised, and without repeated passages.
    words: list[str]
    repeated_share: float

    @property
    def repetitive(self) -> bool:
        return self.repeated_share >= _REPETITIVE_SHARE


def prepare(essay: str) -> Prepared:
    whole = normalise(essay)
    text = drop_repeats(whole) or whole
    return Prepared(text, words(text), 1 - len(text) / len(whole) if whole else 0.0)
