"""Naive Bayes on n-grams: Mayfield and Black (2020), section 3.1."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from aes_sdk.core.errors import InputError
from aes_sdk.core.model.classifiers import Features, Linear, ngram_matrix
from aes_sdk.core.text.ngrams import Tagger, ngram_hashes
from aes_sdk.core.text.prepared import Prepared
from aes_trainer.corpus import Corpus
from aes_trainer.feature_cache import FeatureCache, fingerprint
from aes_trainer.methods.classical import PromptData, fit_classical, restore_classical
from aes_trainer.model import Fitted, Model
from aes_trainer.settings import Given, Settings

SUMMARY = "It classifies an essay by its n-grams, with Naive Bayes (Mayfield and Black 2020)."
SETTINGS: tuple[str, ...] = ("tags", "bins")

_FEWEST_ESSAYS = 5  # That an n-gram must occur in.


def defaults(given: Given) -> Given:
    """It gives the likeliest class."""
    return {"scoring": "class"}


def fit(corpus: Corpus, settings: Settings, cache: FeatureCache, states: Path) -> Fitted:
    """Count each prompt's n-grams."""
    tagger = cache.load_once(Tagger) if settings.tags else None
    key = fingerprint("ngrams", tagger and tagger.version)
    return fit_classical(_model(corpus, settings, tagger), key, naive_bayes, cache)


def restore(corpus: Corpus, settings: Settings, folder: Path) -> Model:
    """From the saved n-grams."""
    model = _model(corpus, settings, Tagger() if settings.tags else None)
    return restore_classical(model, naive_bayes, folder)


def naive_bayes(data: PromptData) -> Linear:
    """Bernoulli's, with Laplace smoothing."""
    from sklearn.naive_bayes import BernoulliNB

    essays, labels, scores, prompt, _ = data
    seen, counts = np.unique(np.concatenate(essays), return_counts=True)
    ngrams = seen[counts >= _FEWEST_ESSAYS]
    if not len(ngrams):
        raise InputError(
            f"No n-gram occurs in {_FEWEST_ESSAYS} training essays of the prompt {prompt!r}. "
            "Add essays, or choose another --method."
        )
    model = BernoulliNB(alpha=1.0).fit(ngram_matrix(essays, ngrams), labels)
    absent = np.log1p(-np.exp(model.feature_log_prob_))
    weights, bias = model.feature_log_prob_ - absent, model.class_log_prior_ + absent.sum(axis=1)
    return Linear(scores, np.ascontiguousarray(weights.T), bias, ngrams=ngrams, estimator=model)


def _model(corpus: Corpus, settings: Settings, tagger: Tagger | None) -> Model:
    def extract(essays: Sequence[Prepared]) -> list[Features]:
        texts = [essay.text for essay in essays]
        return list(map(ngram_hashes, texts, tagger(texts) if tagger else [()] * len(texts)))

    kinds = "words, characters, and spaCy's part-of-speech tags" if tagger else "words, characters"
    return Model(settings=settings, corpus=corpus, extract=extract, facts={"N-grams": kinds})
