"""An essay as every later step sees it, in training and in scoring alike."""

from dataclasses import dataclass

from aes_sdk.text.normalise import normalise
from aes_sdk.text.repeats import drop_repeats
from aes_sdk.text.wording import Wording
from aes_sdk.text.words import sentences, words

# Pasting twice gives half. Weak writers who circle round a few phrases mostly stay below this.
_REPETITIVE_SHARE = 0.45


@dataclass(frozen=True, eq=False)
class Prepared:
    text: str  # Normalised, and without repeated passages.
    sentences: list[str]
    wording: Wording
    repeated_share: float

    @classmethod
    def of(cls, text: str, repeated_share: float = 0.0) -> "Prepared":
        """From a normalised text, which is kept whole."""
        return cls(text, sentences(text), Wording.of(words(text)), repeated_share)

    @property
    def words(self) -> list[str]:
        return self.wording.words

    @property
    def repetitive(self) -> bool:
        return self.repeated_share >= _REPETITIVE_SHARE


def prepare(essay: str) -> Prepared:
    return without_repeats(normalise(essay))


def without_repeats(normalised: str) -> Prepared:
    whole = Prepared.of(normalised)
    text = drop_repeats(whole.sentences, whole.wording) or normalised
    return whole if text == normalised else Prepared.of(text, 1 - len(text) / len(normalised))
