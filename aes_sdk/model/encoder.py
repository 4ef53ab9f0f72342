"""One essay to one embedding: surface features, then the mean of its windows' vectors."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aes_sdk.errors import BundleError
from aes_sdk.model.manifest import ENCODER, HEAD, TOKENIZER
from aes_sdk.model.sessions import open_session
from aes_sdk.model.workers import ONE_THREAD, Workers
from aes_sdk.scale import Floats
from aes_sdk.text.prepared import Prepared
from aes_sdk.text.surface import surface_features
from aes_sdk.text.tokens import Ids, Windowing, load_tokenizer

Embeddings = NDArray[np.float32]


@dataclass(frozen=True)
class Inputs:
    """What the network is given for one essay."""

    windows: list[Ids]
    surface: Floats

    @classmethod
    def of(
        cls, essay: Prepared, tokenize: Callable[[str], list[int]], windowing: Windowing
    ) -> "Inputs":
        ids = tokenize(essay.text)
        return cls(windowing.split(ids), surface_features(essay.text, essay.words, len(ids)))

    @property
    def shares(self) -> Floats:
        """Each window's weight in the essay's mean."""
        lengths = np.array([len(window) for window in self.windows], dtype=np.float64)
        return np.asarray(lengths / lengths.sum())


class Encoder:
    def __init__(self, folder: Path, windowing: Windowing, device: str) -> None:
        try:
            self._tokenize = load_tokenizer((folder / TOKENIZER).read_text(encoding="utf-8"))
        except Exception as error:  # tokenizers raises plain Exception.
            raise BundleError(
                f"Cannot load {folder / TOKENIZER}: {error} Upgrade tokenizers."
            ) from error
        self._windowing = windowing
        self._encoder = open_session(folder / ENCODER, device)

    @property
    def provider(self) -> str:
        return str(self._encoder.get_providers()[0])

    def embed(self, essay: Prepared, workers: Workers = ONE_THREAD) -> Embeddings:
        inputs = Inputs.of(essay, self._tokenize, self._windowing)
        vectors = np.array(workers.map(self._run, inputs.windows))
        pooled = (vectors * inputs.shares[:, None]).sum(axis=0)
        return np.concatenate([inputs.surface, pooled]).astype(np.float32)

    def _run(self, window: Ids) -> Embeddings:
        # Alone in its run: dynamic int8 would make it depend on its batch mates and padding.
        feed = {"input_ids": window[None], "attention_mask": np.ones((1, len(window)), np.int64)}
        return np.asarray(self._encoder.run(None, feed)[0][0])


class SimilarityModel(Encoder):
    def __init__(self, folder: Path, windowing: Windowing, device: str) -> None:
        super().__init__(folder, windowing, device)
        self._head = open_session(folder / HEAD)

    def judge(self, embeddings: Embeddings) -> Floats:
        """The head's two numbers for each essay: overall merit, and language alone."""
        return np.asarray(self._head.run(None, {"embeddings": embeddings})[0], dtype=np.float64)
