"""Each prompt's linear classifier, and the scores that its classes stand for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.model.encoder import Embeddings
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.words import Hashes, positions_in

# An essay's n-gram hashes, or a vector whose last values are the classifier's input.
Features = NDArray[Any]


@dataclass(frozen=True)
class Linear:
    """As plain arrays, or as the scikit-learn model that they came from."""

    scores: Floats  # Of each class, on 0-1.
    weights: Floats  # [inputs, classes]
    bias: Floats
    one_vs_rest: bool = False
    ngrams: Hashes | None = None  # Sorted. The n-gram behind each input.
    estimator: Any = None  # If there is one, it is asked instead of the weights.

    def probabilities(self, essays: Sequence[Features]) -> Floats:
        """A row for each essay, and a column for each class."""
        if self.estimator is not None:
            return np.asarray(self.estimator.predict_proba(model_input(essays, self)))
        logits = np.array([self._logits(features) for features in essays]) + self.bias
        if self.one_vs_rest:
            logits = -np.logaddexp(0, -logits)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def _logits(self, features: Features) -> Floats:
        if self.ngrams is not None:
            return np.asarray(self.weights[positions_in(self.ngrams, features)].sum(axis=0))
        return np.asarray(np.einsum("i,ij->j", features[-len(self.weights) :], self.weights))


def model_input(essays: Sequence[Features], linear: Linear) -> Any:
    """The matrix that scikit-learn is given for these essays."""
    if linear.ngrams is not None:
        return ngram_matrix(essays, linear.ngrams)
    return np.array([features[-len(linear.weights) :] for features in essays], dtype=np.float64)


def ngram_matrix(essays: Sequence[Hashes], ngrams: Hashes) -> Any:
    """A sparse row for each essay, with a one for each of the `ngrams` that it has."""
    from scipy.sparse import csr_matrix  # Only scikit-learn reads these, and it brings SciPy.

    rows = [positions_in(ngrams, hashes) for hashes in essays]
    starts = np.cumsum([0, *map(len, rows)])
    entries = np.ones(starts[-1]), np.concatenate(rows), starts
    return csr_matrix(entries, shape=(len(rows), len(ngrams)))


def save_classifiers(classifiers: Sequence[Linear], path: Path) -> None:
    """As plain arrays, without their scikit-learn models."""
    arrays = {
        f"{index}/{name}": value
        for index, linear in enumerate(classifiers)
        for name, value in vars(linear).items()
        if value is not None and name != "estimator"
    }
    np.savez_compressed(path, allow_pickle=False, **arrays)


def load_classifiers(path: Path, count: int) -> list[Linear]:
    """The reverse of `save_classifiers`."""
    with np.load(path) as stored:
        return [_stored(stored, f"{index}/") for index in range(count)]


def _stored(arrays: Mapping[str, Any], prefix: str) -> Linear:
    scores, weights, bias = (arrays[prefix + name] for name in ("scores", "weights", "bias"))
    one_vs_rest, ngrams = bool(arrays[f"{prefix}one_vs_rest"]), arrays.get(f"{prefix}ngrams")
    return Linear(scores, weights, bias, one_vs_rest, ngrams)


class Classes:
    """A row of probabilities holds the first prompt's classes, then the second's, and so on."""

    def __init__(self, scores: Sequence[Floats]) -> None:
        self.scores = scores  # Of each class, on 0-1.
        edges = list(accumulate(map(len, scores), initial=0))
        self.columns = [slice(start, end) for start, end in pairwise(edges)]
        self.count = edges[-1]

    def likeliest(self, probabilities: Embeddings, prompt: int | None) -> Floats:
        """Each essay's score on a prompt. With none, the mean of its scores on all."""
        prompts = range(len(self.scores)) if prompt is None else [prompt]
        picks = [self.scores[p][probabilities[:, self.columns[p]].argmax(axis=1)] for p in prompts]
        return np.asarray(np.mean(picks, axis=0))

    def expected(self, probabilities: Embeddings, prompt: int | None) -> Floats:
        """Like `likeliest`, with every class weighted by its probability."""
        prompts = range(len(self.scores)) if prompt is None else [prompt]
        means = [(probabilities[:, self.columns[p]] * self.scores[p]).sum(axis=1) for p in prompts]
        return np.asarray(np.mean(means, axis=0))
