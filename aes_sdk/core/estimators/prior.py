"""What is believed of a rubric before any of its essays is seen: learned, or set by hand."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.reading import BENDS, LANGUAGE, LENGTHS, MERIT, RATES, VOCABULARY
from aes_sdk.core.scale import Floats

# Standard deviations of the weights, in units of the noise.
_MERIT, _LANGUAGE, _VOCABULARY = 0.2, 0.1, 0.2
_LENGTHS, _RATES, _SIGNALS, _BENDS = 0.18, 0.03, 0.06, 0.25
_HIDDEN = 0.5  # Shared by all of the encoder's dimensions.
# The first three signals: grammar, spelling and punctuation.
_MISTAKES = np.array([0.7, 0.25, 0.25])


class _Kind(NamedTuple):
    """A kind of rubric, by what it rewards. Mistakes count against an essay."""

    probability: float
    merit: float = 0
    language: float = 0
    vocabulary: float = 0
    mistakes: float = 0


_KINDS = (
    _Kind(0.4, merit=0.3, language=0.15, vocabulary=0.6),
    _Kind(0.25, merit=1.0, language=0.1),
    _Kind(0.15, merit=0.3, language=0.8),
    _Kind(0.2, merit=0.3, language=0.4, mistakes=0.5),
)


class Prior(NamedTuple):
    """A mixture of kinds of rubric."""

    probabilities: Floats
    kinds: Floats  # A row for each, with a weight for each feature. Only its direction counts.
    spreads: Floats  # How far each feature's weight may stray from the kinds'.

    def to_arrays(self) -> dict[str, Floats]:
        """For a bundle."""
        return {f"prior_{name}": array for name, array in self._asdict().items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> "Prior":
        """The reverse of `to_arrays`."""
        return cls(*(arrays[f"prior_{name}"] for name in cls._fields))


def set_prior(columns: int, signals: int) -> Prior:
    """The one set by hand, for so many judgements and embedding values, and of those, signals."""
    size, hidden = columns + BENDS, slice(RATES.stop + signals, columns)
    kinds = np.zeros((len(_KINDS), size))
    for weights, kind in zip(kinds, _KINDS, strict=True):
        weights[[MERIT, LANGUAGE, VOCABULARY]] = kind.merit, kind.language, kind.vocabulary
        if signals:
            weights[RATES.stop : RATES.stop + len(_MISTAKES)] = -kind.mistakes * _MISTAKES
    spreads = np.full(size, _SIGNALS)
    spreads[hidden] = _HIDDEN / math.sqrt(hidden.stop - hidden.start)
    spreads[LENGTHS], spreads[RATES], spreads[-BENDS:] = _LENGTHS, _RATES, _BENDS
    spreads[[MERIT, LANGUAGE, VOCABULARY]] = _MERIT, _LANGUAGE, _VOCABULARY
    return Prior(np.array([kind.probability for kind in _KINDS]), kinds, spreads)


def prior_of(bundle: Bundle, own_prompt: bool = False) -> Prior:
    """A learned prior is for users' prompts: the bundle's own are what it was learned from."""
    if bundle.manifest.has_prior and not own_prompt:
        return Prior.from_arrays(bundle.arrays)
    return set_prior(len(bundle.space.mean), len(bundle.manifest.signals))
