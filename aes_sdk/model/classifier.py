"""The methods that classify an essay on its own: features, then a classifier for each prompt."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from aes_sdk.errors import DeviceError
from aes_sdk.model.classes import Classes
from aes_sdk.model.encoder import Embeddings, Encoder
from aes_sdk.model.linear import Features, Linear, load_classifiers
from aes_sdk.model.manifest import CLASSIFIERS, PICKLE, VECTORS, Manifest
from aes_sdk.model.pickles import load_estimators
from aes_sdk.model.vectors import WordVectors
from aes_sdk.model.workers import Workers
from aes_sdk.scale import Floats
from aes_sdk.text.ngrams import ngram_hashes
from aes_sdk.text.prepared import Prepared
from aes_sdk.text.surface import SURFACE_SIZE, surface_features
from aes_sdk.text.tags import Tagger


def class_probabilities(classifiers: Sequence[Linear], essays: Sequence[Features]) -> Embeddings:
    return np.hstack([linear.probabilities(essays) for linear in classifiers]).astype(np.float32)


def untokenized_surface(essay: Prepared) -> Embeddings:
    return surface_features(essay, len(essay.words)).astype(np.float32)


def judge_classes(classes: Classes, embeddings: Embeddings) -> Floats:
    """Merit is the expected score. A classifier has no view of language alone."""
    merits = classes.expected(embeddings[:, SURFACE_SIZE:], None)
    return np.stack([merits, np.zeros_like(merits)], axis=1)


class ClassifierModel:
    """Its embedding is the surface features, then every prompt's class probabilities."""

    def __init__(self, folder: Path, manifest: Manifest, device: str, trust_pickle: bool) -> None:
        window = manifest.windowing
        if device == "cuda" and not window:
            raise DeviceError(f'A {manifest.method} model runs on the CPU only. Use device="cpu".')
        self.encoder = Encoder(folder, window, device) if window else None
        self._vectors = WordVectors.load(folder / VECTORS) if manifest.method == "glove" else None
        self._tagger = Tagger() if manifest.tags else None
        self.classifiers = load_classifiers(folder / CLASSIFIERS, len(manifest.prompts))
        if trust_pickle and PICKLE in manifest.file_names:
            pairs = zip(self.classifiers, load_estimators(folder, manifest), strict=True)
            self.classifiers = [replace(linear, estimator=own) for linear, own in pairs]
        self.classes = Classes([linear.scores for linear in self.classifiers])

    @property
    def provider(self) -> str:
        if self.encoder:
            return self.encoder.provider
        return "numpy" if self.classifiers[0].estimator is None else "scikit-learn"

    @property
    def batches(self) -> bool:
        return self.encoder is not None and self.encoder.batches

    def embed_all(self, essays: Sequence[Prepared], workers: Workers) -> list[Embeddings]:
        if self.encoder:
            return list(map(self._classified, self.encoder.embed_all(essays, workers)))
        return workers.map(self._without_encoder, essays)

    def _without_encoder(self, essay: Prepared) -> Embeddings:
        features: Features
        if self._vectors:
            features = self._vectors.mean(essay.words)
        else:
            features = ngram_hashes(
                essay.text, self._tagger([essay.text])[0] if self._tagger else ()
            )
        probabilities = class_probabilities(self.classifiers, [features])[0]
        return np.concatenate([untokenized_surface(essay), probabilities])

    def _classified(self, encoded: Embeddings) -> Embeddings:
        probabilities = class_probabilities(self.classifiers, [encoded])[0]
        return np.concatenate([encoded[:SURFACE_SIZE], probabilities])

    def judge(self, embeddings: Embeddings) -> Floats:
        return judge_classes(self.classes, embeddings)
