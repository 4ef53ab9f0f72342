"""What one encoder pass tells of an essay, in the space in which a prompt is fitted."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.model.encoder import Embeddings
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.features import LENGTH_FEATURES, LOG_VOCABULARY, SURFACE_SIZE

MERIT, LANGUAGE, JUDGEMENTS = 0, 1, 2
LENGTHS = slice(JUDGEMENTS, JUDGEMENTS + LENGTH_FEATURES)
RATES = slice(LENGTHS.stop, JUDGEMENTS + SURFACE_SIZE)
VOCABULARY = LENGTHS.start + LOG_VOCABULARY
# Soft steps along merit and vocabulary size, with which many references can bend the line.
_KNOTS = np.tile(np.arange(-8.0, 4.5), 2)
BENDS = len(_KNOTS)
_BENT = np.repeat([MERIT, VOCABULARY], BENDS // 2)
# One freak rate, such as an essay of nothing but commas, must not decide a score.
CLIP = 4.0
_NO_SPREAD = 1e-6


def safe_spread(values: Floats | Embeddings) -> Floats:
    """Each column's standard deviation, or 1 where it never varies."""
    spread = values.std(axis=0, dtype=np.float64)
    return np.where(spread > _NO_SPREAD, spread, 1.0)


class Reading(NamedTuple):
    """One essay."""

    embedding: Embeddings
    merit: float
    features: Floats  # The judgements and the embedding, standardised, and then the bends.


class Readings(NamedTuple):
    """The same, with a row for each essay."""

    embeddings: Embeddings
    merits: Floats
    features: Floats

    def of_essay(self, at: int) -> Reading:
        """One row."""
        return Reading(self.embeddings[at], self.merits[at], self.features[at])

    def of_essays(self, chosen: NDArray[Any]) -> "Readings":
        """The rows at these positions, or under this mask."""
        return Readings(self.embeddings[chosen], self.merits[chosen], self.features[chosen])


@dataclass(frozen=True)
class FeatureSpace:
    """Means and spreads over a bundle's references."""

    mean: Floats
    spread: Floats

    @classmethod
    def of(cls, judged: Floats, embeddings: Embeddings) -> "FeatureSpace":
        """From the judgements and embeddings of all references."""
        values = np.hstack([judged, embeddings])
        return cls(values.mean(axis=0), safe_spread(values))

    def read(self, judged: Floats, embeddings: Embeddings) -> Readings:
        """From the model's judgements and embeddings."""
        features: Floats = (np.concatenate([judged, embeddings], axis=1) - self.mean) / self.spread
        rates = features[:, RATES.start :]
        np.maximum(np.minimum(rates, CLIP), -CLIP, out=rates)  # np.clip takes five times as long.
        return Readings(embeddings, judged[:, MERIT], _with_bends(features))


def _with_bends(features: Floats) -> Floats:
    return np.concatenate([features, np.tanh(features.take(_BENT, axis=1) - _KNOTS)], axis=1)
