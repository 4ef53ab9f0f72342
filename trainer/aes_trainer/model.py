"""A fitted model of any method, as PyTorch and scikit-learn hold it before export."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch

from aes_sdk.core.model.classifiers import (
    Classes,
    Features,
    Linear,
    class_probabilities,
    judge_classes,
    untokenized_surface,
)
from aes_sdk.core.model.features import SURFACE_SIZE, Embeddings
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.prepared import Prepared
from aes_trainer.corpus import Corpus, Split
from aes_trainer.feature_cache import Extract, Extractor, FeatureCache
from aes_trainer.neural.backbone import Backbone
from aes_trainer.neural.network import Network
from aes_trainer.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Model:
    """Each method fills in the parts that it has. Checkpoints and export handle those present."""

    settings: Settings
    corpus: Corpus
    extract: Extract  # What the head or the classifiers are given of each essay.
    # What only this method has: files, each with what writes it, and rows for the model card.
    files: Mapping[str, Callable[[Path], None]] = field(default_factory=dict)
    facts: Mapping[str, str] = field(default_factory=dict)
    # For the methods with an encoder.
    backbone: Backbone | None = None
    network: Network | None = None
    history: list[float] = field(default_factory=list)  # Validation QWK after each epoch.
    # For the methods that classify.
    classifiers: Sequence[Linear] = ()
    train_features: Sequence[Features] = ()  # What scikit-learn was fitted on.

    @property
    def classes(self) -> Classes:
        """Those of all the classifiers."""
        return Classes([linear.scores for linear in self.classifiers])

    @property
    def estimators(self) -> dict[str, object]:
        """scikit-learn's, by prompt, if it fitted the classifiers."""
        pairs = zip(self.corpus.prompts, self.classifiers, strict=False)
        return {
            prompt.name: linear.estimator
            for prompt, linear in pairs
            if linear.estimator is not None
        }

    @property
    def signals(self) -> tuple[str, ...]:
        """The names of the encoder's outputs that come before its hidden values."""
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
        """Two numbers for each essay: overall merit, and language alone."""
        if self.classifiers or not self.network:
            return judge_classes(self.classes, embeddings)
        head = self.network.head
        with torch.no_grad():
            inputs = torch.from_numpy(embeddings).to(next(iter(head.state_dict().values())).device)
            return np.asarray(head(inputs).double().cpu().numpy())


@dataclass(frozen=True)
class Fitted:
    """A model fresh from its method, with the cache that holds its features."""

    model: Model
    key: str  # A hash of everything that decides the model's features.
    cache: FeatureCache
    # Training time at the end of each epoch, or of the single fit. It excludes feature extraction.
    seconds: list[float]

    @property
    def extractor(self) -> Extractor:
        """The model's features, as the cache knows them."""
        return Extractor(self.key, self.model.extract)

    def embed(self, split: Split) -> Embeddings:
        """A row for each essay."""
        features = self.cache.features(self.extractor, split.essays)
        return self.model.embeddings(split.essays, features)


@dataclass(frozen=True, kw_only=True)
class Trained(Model):
    """With its corpus's embeddings, for export to check against."""

    train_embeddings: Embeddings
    validation_embeddings: Embeddings
