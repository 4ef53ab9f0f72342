"""A table of word vectors, and an essay's mean of them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aes_sdk.model.encoder import Embeddings
from aes_sdk.text.hashes import Hashes, hashes_of, positions_in


@dataclass(frozen=True)
class WordVectors:
    words: Hashes  # Sorted.
    vectors: NDArray[np.float16]

    def mean(self, words: list[str]) -> Embeddings:
        """Weighted by term frequency. Unknown words are left out, and with no other it is zero."""
        known = self.vectors[positions_in(self.words, hashes_of(words))]
        return np.asarray(known.sum(axis=0, dtype=np.float32) / np.float32(max(len(known), 1)))

    def save(self, path: Path) -> None:
        np.savez(path, words=self.words, vectors=self.vectors)

    @classmethod
    def load(cls, path: Path) -> "WordVectors":
        with np.load(path) as stored:
            return cls(stored["words"], stored["vectors"])
