"""What the scikit-learn methods of Mayfield and Black (2020) share.

scikit-learn is imported where it is used, as the other methods do without it.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.model.classifiers import Features, Linear
from aes_sdk.core.scale import Floats
from aes_sdk.core.system.extras import need_training
from aes_trainer.feature_cache import Extractor, FeatureCache
from aes_trainer.methods.classes import label
from aes_trainer.model import Fitted, Model

_FEATURES = "features.npz"


class PromptData(NamedTuple):
    """The data that one prompt's classifier is fitted on."""

    features: Sequence[Features]
    labels: NDArray[np.int64]
    scores: Floats  # Of each class.
    prompt: str = ""
    seed: int = 0


Classify = Callable[[PromptData], Linear]


def fit_classical(model: Model, key: str, classify: Classify, cache: FeatureCache) -> Fitted:
    """Give the model a classifier for each prompt. `key` identifies its `extract`."""
    need_training("sklearn", "joblib")
    label(model.corpus, model.settings.bins)  # Refuses unusable scores before the slow part.
    features = cache.features(Extractor(key, model.extract), model.corpus.train.essays)
    import_module("sklearn")  # Before the clock starts.
    began = cache.clock()
    return Fitted(_classified(model, features, classify), key, cache, [cache.clock() - began])


def save_features(features: Sequence[Features], folder: Path) -> None:
    """A checkpoint keeps these and not the classifiers, so that it need hold no pickle."""
    ends = np.cumsum([len(essay) for essay in features])
    np.savez(folder / _FEATURES, values=np.concatenate(features), ends=ends)


def restore_classical(model: Model, classify: Classify, folder: Path) -> Model:
    """Fit the same classifiers again, from the saved features."""
    need_training("sklearn", "joblib")
    with np.load(folder / _FEATURES) as stored:
        return _classified(model, np.split(stored["values"], stored["ends"][:-1]), classify)


def _classified(model: Model, features: Sequence[Features], classify: Classify) -> Model:
    corpus, seed, classifiers = model.corpus, model.settings.seed, []
    classes, labels = label(corpus, model.settings.bins)
    for index, (prompt, scores) in enumerate(zip(corpus.prompts, classes.scores, strict=True)):
        members = corpus.train.of_prompt(index)
        data = PromptData(
            [features[position] for position in members], labels[members], scores, prompt.name, seed
        )
        # scikit-learn warns when few essays share a class. The held-out QWK shows any harm.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            classifiers.append(classify(data))
    return replace(model, classifiers=classifiers, train_features=features)


def logistic(data: PromptData) -> Linear:
    """L2 logistic regression, one class against the rest."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.multiclass import OneVsRestClassifier

    vectors, labels, scores, _, seed = data
    regression = LogisticRegression(solver="liblinear", random_state=seed % 2**32)
    model = OneVsRestClassifier(regression).fit(np.array(vectors, dtype=np.float64), labels)
    weights = np.concatenate([one.coef_ for one in model.estimators_]).T
    bias = np.concatenate([one.intercept_ for one in model.estimators_])
    if len(scores) == 2:  # One regression tells two classes apart.
        weights, bias = np.hstack([-weights, weights]), np.concatenate([-bias, bias])
    return Linear(scores, weights, bias, one_vs_rest=True, estimator=model)
