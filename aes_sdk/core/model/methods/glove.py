"""The method `glove`: a regression on the mean of an essay's word vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.model.encoder import Embeddings
from aes_sdk.core.model.manifest import VECTORS, Manifest
from aes_sdk.core.model.methods.classifier import ClassifierModel, untokenized_surface
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.prepared import Prepared
from aes_sdk.core.text.words import Hashes, hashes_of, positions_in


@dataclass(frozen=True)
class WordVectors:
    """A vector for each word, which is known by its hash."""

    words: Hashes  # Sorted.
    vectors: NDArray[np.float16]

    def mean(self, words: list[str]) -> Embeddings:
        """Weighted by term frequency. Unknown words are left out, and with no other it is zero."""
        known = self.vectors[positions_in(self.words, hashes_of(words))]
        return np.asarray(known.sum(axis=0, dtype=np.float32) / np.float32(max(len(known), 1)))

    def save(self, path: Path) -> None:
        """As an .npz file."""
        np.savez(path, words=self.words, vectors=self.vectors)

    @classmethod
    def load(cls, path: Path) -> "WordVectors":
        """The reverse of `save`."""
        with np.load(path) as stored:
            return cls(stored["words"], stored["vectors"])


class GloveModel(ClassifierModel):
    """The classifiers' input is the mean of the essay's word vectors."""

    FILES = (VECTORS, *ClassifierModel.FILES)

    def __init__(self, folder: Path, manifest: Manifest, device: str, trust_pickle: bool) -> None:
        super().__init__(folder, manifest, device, trust_pickle)
        self._vectors = WordVectors.load(folder / VECTORS)

    def embed_all(self, essays: Sequence[Prepared], workers: Workers) -> list[Embeddings]:
        """Classify each essay's mean vector."""
        return workers.map(self._embed, essays)

    def _embed(self, essay: Prepared) -> Embeddings:
        return self.embedding(untokenized_surface(essay), self._vectors.mean(essay.words))
