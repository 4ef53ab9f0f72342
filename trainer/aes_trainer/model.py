"""A fitted model of any method, as PyTorch and scikit-learn hold it before export."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch

from aes_sdk.model.encoder import Embeddings
from aes_sdk.model.linear import Classes, Features, Linear
from aes_sdk.model.methods.classifier import class_probabilities, judge_classes, untokenized_surface
from aes_sdk.model.methods.glove import WordVectors
from aes_sdk.scale import Floats
from aes_sdk.text.features import SURFACE_SIZE
from aes_sdk.text.prepared import Prepared
from aes_trainer.backbone import Backbone
from aes_trainer.corpus import Corpus
from aes_trainer.network import Network
from aes_trainer.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Model:
    settings: Settings
    corpus: Corpus
    # For the methods with an encoder.
    backbone: Backbone | None = None
    network: Network | None = None
    history: list[float] = field(default_factory=list)  # Validation QWK after each epoch.
    # For the methods that classify.
    classifiers: Sequence[Linear] = ()
    vectors: WordVectors | None = None
    # What scikit-learn was fitted on. A checkpoint keeps these, so that it need hold no pickle.
    train_features: Sequence[Features] = ()

    @property
    def classes(self) -> Classes:
        return Classes([linear.scores for linear in self.classifiers])

    @property
    def signals(self) -> tuple[str, ...]:
        return self.network.encoder.signals if self.network else ()

    def embeddings(self, essays: Sequence[Prepared], features: Sequence[Features]) -> Embeddings:
        """What the model's bundle must give for these essays."""
        if not self.classifiers:
            return np.array(features)
        if self.network:
            surface = np.array(features)[:, :SURFACE_SIZE]
        else:
            surface = np.array([untokenized_surface(essay) for essay in essays])
        return np.hstack([surface, class_probabilities(self.classifiers, features)])

    def judge(self, embeddings: Embeddings) -> Floats:
        if self.classifiers or not self.network:
            return judge_classes(self.classes, embeddings)
        head = self.network.head
        with torch.no_grad():
            inputs = torch.from_numpy(embeddings).to(next(head.parameters()).device)
            return np.asarray(head(inputs).double().cpu().numpy())


@dataclass(frozen=True, kw_only=True)
class Trained(Model):
    """With its corpus's embeddings, for export to check against."""

    train_embeddings: Embeddings
    validation_embeddings: Embeddings
