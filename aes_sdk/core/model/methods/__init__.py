"""The methods that a bundle can hold. A new one is a file here, and a line in METHODS."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Protocol

from aes_sdk.core.model.encoder import Embeddings
from aes_sdk.core.model.linear import Classes
from aes_sdk.core.model.manifest import CARD, REFERENCES, Manifest
from aes_sdk.core.model.methods.encoded import BertFeaturesModel, InstanceModel
from aes_sdk.core.model.methods.glove import GloveModel
from aes_sdk.core.model.methods.ngram import NgramModel
from aes_sdk.core.model.methods.reader import ReaderModel
from aes_sdk.core.model.methods.similarity import SimilarityModel
from aes_sdk.core.scale import Floats
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.prepared import Prepared


class Model(Protocol):
    """One method's model, opened from a bundle."""

    FILES: ClassVar[tuple[str, ...]]

    def __init__(self, folder: Path, manifest: Manifest, device: str, trust_pickle: bool) -> None:
        """Open the `FILES` in `folder`, which have been checked."""

    @property
    def classes(self) -> Classes | None:
        """Those of the bundle's prompts, if this model scores them by classifying."""

    @property
    def provider(self) -> str:
        """What really does the arithmetic."""

    @property
    def batches(self) -> bool:
        """Whether many essays should reach `embed_all` at once."""

    def embed_all(self, essays: Sequence[Prepared], workers: Workers) -> list[Embeddings]:
        """For each essay its surface features, then the model's own numbers."""

    def judge(self, embeddings: Embeddings) -> Floats:
        """Two numbers for each essay: overall merit, and language alone."""


METHODS: dict[str, type[Model]] = {
    "similarity": SimilarityModel,
    "instance": InstanceModel,
    "ngram": NgramModel,
    "glove": GloveModel,
    "bert-features": BertFeaturesModel,
    "reader": ReaderModel,
}


def file_names(manifest: Manifest) -> tuple[str, ...]:
    """Every file of a bundle but the manifest."""
    return (*METHODS[manifest.method].FILES, REFERENCES, CARD)


def open_model(folder: Path, manifest: Manifest, device: str, trust_pickle: bool = False) -> Model:
    """The model of the manifest's method."""
    return METHODS[manifest.method](folder, manifest, device, trust_pickle)
