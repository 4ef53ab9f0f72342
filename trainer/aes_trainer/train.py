"""From a corpus to a fitted model, for every method."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from aes_sdk.errors import InputError
from aes_sdk.model.encoder import Embeddings
from aes_sdk.model.linear import Features
from aes_sdk.model.manifest import BundledPrompt
from aes_sdk.model.methods.classifier import class_probabilities
from aes_sdk.model.methods.glove import WordVectors
from aes_sdk.scale import Floats
from aes_sdk.text.ngrams import Tagger, ngram_hashes
from aes_sdk.text.prepared import Prepared
from aes_trainer.checkpoint import Checkpoint
from aes_trainer.corpus import Corpus, Split
from aes_trainer.feature_cache import Extractor, FeatureCache, fingerprint
from aes_trainer.glove import read_vectors
from aes_trainer.instance import head_as_classifiers
from aes_trainer.labels import label
from aes_trainer.model import Model, Trained
from aes_trainer.neural import NeuralRun
from aes_trainer.predict import class_scores, own_prompts, similarity_scores
from aes_trainer.settings import Settings


@dataclass(frozen=True)
class Fitted:
    """A model, with the means to apply it to more essays."""

    model: Model
    extractor: Extractor
    cache: FeatureCache
    # Of training until the end of each epoch, or of the one fit. Features are counted apart.
    seconds: list[float]

    def embed(self, split: Split) -> Embeddings:
        return self.model.embeddings(split.essays, self._features(split))

    def predict(self, prompts: Sequence[BundledPrompt], split: Split) -> Floats:
        """Scores on 0-1 for essays on any `prompts`, the model's own or not."""
        model = self.model
        own = own_prompts(model.corpus, prompts, split, model.settings.transfer)
        if model.classifiers:
            probabilities = class_probabilities(model.classifiers, self._features(split))
            return class_scores(model, probabilities, own, likeliest=True)
        return similarity_scores(model, self.embed(model.corpus.train), self.embed(split), own)

    def _features(self, split: Split) -> list[Features]:
        return self.cache.features(self.extractor, split.essays)


def train(
    corpus: Corpus, settings: Settings, checkpoint: Checkpoint, device: torch.device
) -> Trained:
    checkpoint.check()
    return finish(fit(corpus, settings, FeatureCache(checkpoint.work, device)), checkpoint)


def finish(fitted: Fitted, checkpoint: Checkpoint | None = None) -> Trained:
    model = fitted.model
    trained = Trained(
        **vars(model),
        train_embeddings=fitted.embed(model.corpus.train),
        validation_embeddings=fitted.embed(model.corpus.validation),
    )
    if model.network:
        model.network.cpu()
    if checkpoint:
        checkpoint.save(trained, fingerprint(fitted.extractor.key, model.settings.used()))
    return trained


def fit(
    corpus: Corpus, settings: Settings, cache: FeatureCache, states: Path | None = None
) -> Fitted:
    """`states` is where a stopped run's weights are kept, by default beside the features."""
    if len(corpus.prompts) == 1:
        settings = replace(settings, pairing="standard")
    model = Model(settings=settings, corpus=corpus)
    if settings.method == "ngram":
        return _fit_classical(model, _ngrams(settings.tags, cache), cache)
    if settings.method == "glove":
        vectors, extractor = cache.load_once(_word_vectors, settings.vectors)
        if not any(vectors.mean(essay.words).any() for essay in corpus.train.essays):
            raise InputError(
                f"{settings.vectors} has no word of these essays. Give vectors of their language."
            )
        return _fit_classical(replace(model, vectors=vectors), extractor, cache)

    run = NeuralRun(corpus, settings, cache, states or cache.folder)
    model = replace(model, settings=run.settings, backbone=run.backbone, network=run.network)
    if settings.method == "bert-features":
        return _fit_classical(model, run.extractor, cache)
    run.learn_language()
    history = run.learn_scores()
    model = replace(model, history=history.figures)
    if settings.method == "instance":
        classes = label(corpus, settings.bins)[0]
        model = replace(model, classifiers=head_as_classifiers(run.network, classes))
    return Fitted(model, run.extractor, cache, history.seconds)


def _fit_classical(model: Model, extractor: Extractor, cache: FeatureCache) -> Fitted:
    from aes_trainer.classical import fit_classifiers  # Only these methods need scikit-learn.

    label(model.corpus, model.settings.bins)  # Refuses unusable scores before the slow part.
    features = cache.features(extractor, model.corpus.train.essays)
    began = cache.clock()
    classifiers = fit_classifiers(model.corpus, features, model.settings)
    model = replace(model, classifiers=classifiers, train_features=features)
    return Fitted(model, extractor, cache, [cache.clock() - began])


def _ngrams(tags: bool, cache: FeatureCache) -> Extractor:
    tagger = cache.load_once(Tagger) if tags else None

    def compute(essays: Sequence[Prepared]) -> list[Features]:
        texts = [essay.text for essay in essays]
        return list(map(ngram_hashes, texts, tagger(texts) if tagger else [()] * len(texts)))

    return Extractor(fingerprint("ngrams", tagger and tagger.version), compute)


def _word_vectors(path: str) -> tuple[WordVectors, Extractor]:
    vectors = read_vectors(path)
    digest = hashlib.sha256(vectors.words.tobytes() + vectors.vectors.tobytes()).hexdigest()
    return vectors, Extractor(digest[:16], lambda essays: [vectors.mean(e.words) for e in essays])
