"""The methods `instance` and `bert-features`: classifiers on an encoder's vector."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from aes_sdk.core.model.encoder import Embeddings, Encoder
from aes_sdk.core.model.manifest import CLASSIFIERS, ENCODER, PICKLE, TOKENIZER, Manifest
from aes_sdk.core.model.methods.classifier import ClassifierModel
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.features import SURFACE_SIZE
from aes_sdk.core.text.prepared import Prepared


class InstanceModel(ClassifierModel):
    """The classifiers are the head that the encoder was fine-tuned with."""

    FILES: ClassVar[tuple[str, ...]] = (ENCODER, TOKENIZER, CLASSIFIERS)

    def __init__(self, folder: Path, manifest: Manifest, device: str, trust_pickle: bool) -> None:
        assert manifest.windowing is not None
        super().__init__(folder, manifest, device, trust_pickle)
        self.encoder = Encoder(folder, manifest.windowing, device)

    @property
    def provider(self) -> str:
        """The encoder's."""
        return self.encoder.provider

    @property
    def batches(self) -> bool:
        """Whether the encoder is on a GPU."""
        return self.encoder.batches

    def embed_all(self, essays: Sequence[Prepared], workers: Workers) -> list[Embeddings]:
        """Encode, then classify."""
        encoded = self.encoder.embed_all(essays, workers)
        return [self.embedding(own[:SURFACE_SIZE], own) for own in encoded]


class BertFeaturesModel(InstanceModel):
    """The encoder is frozen, and the classifiers are scikit-learn's."""

    FILES = (*InstanceModel.FILES, PICKLE)
