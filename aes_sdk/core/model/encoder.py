"""One essay to one embedding: surface features, then the mean of its windows' vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.errors import BundleError
from aes_sdk.core.model.cuda import BatchedEncoder, open_cuda
from aes_sdk.core.model.manifest import ENCODER, TOKENIZER
from aes_sdk.core.model.sessions import Outputs, Session
from aes_sdk.core.scale import Floats
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.features import surface_features
from aes_sdk.core.text.prepared import Prepared
from aes_sdk.core.text.tokens import Ids, Tokenize, Windowing, load_tokenizer

Embeddings = NDArray[np.float32]


@dataclass(frozen=True)
class Inputs:
    """What the network is given for one essay."""

    windows: list[Ids]
    surface: Floats

    @classmethod
    def of(cls, essay: Prepared, tokenize: Tokenize, windowing: Windowing) -> "Inputs":
        """Tokenize the essay, and cut it into windows."""
        ids = tokenize(essay.text)
        return cls(windowing.split(ids), surface_features(essay, len(ids)))

    @property
    def shares(self) -> Floats:
        """Each window's weight in the essay's mean."""
        lengths = np.array([len(window) for window in self.windows], dtype=np.float64)
        return np.asarray(lengths / lengths.sum())


class Encoder:
    """A bundle's tokenizer and encoder graph, on the CPU or a GPU."""

    def __init__(self, folder: Path, windowing: Windowing, device: str) -> None:
        try:
            self.tokenize = load_tokenizer((folder / TOKENIZER).read_text(encoding="utf-8"))
        except Exception as error:  # tokenizers raises plain Exception.
            raise BundleError(
                f"Cannot load {folder / TOKENIZER}: {error} Upgrade tokenizers."
            ) from error
        self.windowing, self._device = windowing, device
        self._cpu = Session(folder / ENCODER)
        self._cuda = open_cuda(folder / ENCODER, device)

    @property
    def provider(self) -> str:
        """The onnxruntime provider that is really in use."""
        return (self._gpu.session if self._gpu else self._cpu).provider

    @property
    def batches(self) -> bool:
        """Whether many essays should reach `embed_all` at once."""
        return self._gpu is not None

    @property
    def _gpu(self) -> BatchedEncoder | None:
        """With "auto", a forked child carries on with the CPU."""
        lost = self._cuda and self._cuda.inherited and self._device == "auto"
        return None if lost else self._cuda

    def embed_all(self, essays: Sequence[Prepared], workers: Workers) -> list[Embeddings]:
        """An embedding for each essay. The workers share the windows."""
        inputs = [Inputs.of(essay, self.tokenize, self.windowing) for essay in essays]
        runs = iter(self.run_all([window for own in inputs for window in own.windows], workers))
        return [self.combine(own, [next(runs) for _ in own.windows]) for own in inputs]

    def combine(self, inputs: Inputs, windows: Sequence[Outputs]) -> Embeddings:
        """The surface features, then the mean of the windows' vectors."""
        vectors = [outputs[0] for outputs in windows]
        pooled = vectors[0] if len(vectors) == 1 else (vectors * inputs.shares[:, None]).sum(axis=0)
        return np.concatenate([inputs.surface, pooled], dtype=np.float32)

    def run_all(self, windows: Sequence[Ids], workers: Workers) -> list[Outputs]:
        """The graph's outputs for each window."""
        gpu = self._gpu
        return gpu.run(windows) if gpu else workers.map(self.run, windows)

    def run(self, window: Ids) -> Outputs:
        """The graph's outputs for one window, on the CPU."""
        # Alone in its run: dynamic int8 would make it depend on its batch mates and padding.
        mask = np.ones((1, len(window)), np.int64)
        return [own[0] for own in self._cpu.run(input_ids=window[None], attention_mask=mask)]
