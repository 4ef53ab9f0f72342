"""The scikit-learn models of Mayfield and Black (2020), sections 3.1, 3.2 and 3.4."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import BernoulliNB

from aes_sdk.errors import InputError
from aes_sdk.model.linear import Features, Linear, ngram_matrix
from aes_sdk.scale import Floats
from aes_sdk.text.features import SURFACE_SIZE
from aes_trainer.corpus import Corpus
from aes_trainer.labels import label
from aes_trainer.settings import Settings

_FEWEST_ESSAYS = 5  # That an n-gram must occur in.


def fit_classifiers(
    corpus: Corpus, features: Sequence[Features], settings: Settings
) -> list[Linear]:
    """One for each prompt, from the features of the training essays."""
    classes, labels = label(corpus, settings.bins)
    classifiers = []
    for index, (prompt, scores) in enumerate(zip(corpus.prompts, classes.scores, strict=True)):
        own = corpus.train.of_prompt(index)
        essays = [features[at] for at in own]
        # scikit-learn warns when few essays share a class. The held-out QWK tells what that costs.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            if settings.method == "ngram":
                classifiers.append(_naive_bayes(essays, labels[own], scores, prompt.name))
            else:
                vectors = np.array(essays)[:, SURFACE_SIZE if settings.has_encoder else 0 :]
                classifiers.append(_logistic(vectors, labels[own], scores, settings.seed))
    return classifiers


def _naive_bayes(
    essays: Sequence[Features], labels: NDArray[np.int64], scores: Floats, prompt: str
) -> Linear:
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


def _logistic(vectors: Features, labels: NDArray[np.int64], scores: Floats, seed: int) -> Linear:
    regression = LogisticRegression(solver="liblinear", random_state=seed % 2**32)
    model = OneVsRestClassifier(regression).fit(vectors.astype(np.float64), labels)
    weights = np.concatenate([one.coef_ for one in model.estimators_]).T
    bias = np.concatenate([one.intercept_ for one in model.estimators_])
    if len(scores) == 2:  # One regression tells two classes apart.
        weights, bias = np.hstack([-weights, weights]), np.concatenate([-bias, bias])
    return Linear(scores, weights, bias, one_vs_rest=True, estimator=model)
