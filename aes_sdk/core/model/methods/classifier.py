"""What the methods share that classify an essay: features, then a classifier for each prompt."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from aes_sdk.core.errors import DeviceError
from aes_sdk.core.model.encoder import Embeddings
from aes_sdk.core.model.linear import Classes, Features, Linear, load_classifiers
from aes_sdk.core.model.manifest import CLASSIFIERS, PICKLE, Manifest
from aes_sdk.core.model.methods.pickles import load_estimators
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.features import SURFACE_SIZE, surface_features
from aes_sdk.core.text.prepared import Prepared


def class_probabilities(classifiers: Sequence[Linear], essays: Sequence[Features]) -> Embeddings:
    """For each essay, the probabilities of every prompt's classes."""
    return np.hstack([linear.probabilities(essays) for linear in classifiers]).astype(np.float32)


def untokenized_surface(essay: Prepared) -> Embeddings:
    """The surface features for a model with no tokenizer, to which a word is a token."""
    return surface_features(essay, len(essay.words)).astype(np.float32)


def judge_classes(classes: Classes, embeddings: Embeddings) -> Floats:
    """Merit is the expected score. A classifier has no view of language alone."""
    merits = classes.expected(embeddings[:, SURFACE_SIZE:], None)
    return np.stack([merits, np.zeros_like(merits)], axis=1)


class ClassifierModel:
    """Its embedding is the surface features, then every prompt's class probabilities."""

    FILES: ClassVar[tuple[str, ...]] = (CLASSIFIERS, PICKLE)

    def __init__(self, folder: Path, manifest: Manifest, device: str, trust_pickle: bool) -> None:
        if device == "cuda" and not manifest.windowing:
            raise DeviceError(f'A {manifest.method} model runs on the CPU only. Use device="cpu".')
        self.classifiers = load_classifiers(folder / CLASSIFIERS, len(manifest.prompts))
        if trust_pickle and PICKLE in self.FILES:
            pairs = zip(self.classifiers, load_estimators(folder, manifest), strict=True)
            self.classifiers = [replace(linear, estimator=own) for linear, own in pairs]
        self.classes = Classes([linear.scores for linear in self.classifiers])

    @property
    def provider(self) -> str:
        """scikit-learn only if the bundle's pickle is trusted."""
        return "numpy" if self.classifiers[0].estimator is None else "scikit-learn"

    @property
    def batches(self) -> bool:
        """Only a GPU gains from them."""
        return False

    def embedding(self, surface: Embeddings, features: Features) -> Embeddings:
        """From one essay's surface features and the classifiers' input."""
        return np.concatenate([surface, class_probabilities(self.classifiers, [features])[0]])

    def judge(self, embeddings: Embeddings) -> Floats:
        """See `judge_classes`."""
        return judge_classes(self.classes, embeddings)
