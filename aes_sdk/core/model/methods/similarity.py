"""The method `similarity`: an encoder, and a head that was trained on pairs of essays."""

from pathlib import Path
from typing import ClassVar

import numpy as np

from aes_sdk.core.model.encoder import Embeddings, Encoder
from aes_sdk.core.model.manifest import ENCODER, HEAD, TOKENIZER, Manifest
from aes_sdk.core.model.sessions import Session
from aes_sdk.core.scale import Floats


class SimilarityModel(Encoder):
    """Its embedding is the encoder's."""

    FILES: ClassVar[tuple[str, ...]] = (ENCODER, HEAD, TOKENIZER)
    classes = None

    def __init__(self, folder: Path, manifest: Manifest, device: str, trust_pickle: bool) -> None:
        assert manifest.windowing is not None
        super().__init__(folder, manifest.windowing, device)
        self._head = Session(folder / HEAD)

    def judge(self, embeddings: Embeddings) -> Floats:
        """The head's two numbers for each essay."""
        return np.asarray(self._head.run(embeddings=embeddings)[0], dtype=np.float64)
