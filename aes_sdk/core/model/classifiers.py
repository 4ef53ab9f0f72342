"""The methods that classify: an essay's features, then a linear classifier for each prompt."""

import hashlib
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.errors import BundleError, DeviceError
from aes_sdk.core.model.encoder import Encoder
from aes_sdk.core.model.features import SURFACE_SIZE, Embeddings, surface_features
from aes_sdk.core.model.manifest import (
    CLASSIFIERS,
    ENCODER,
    PICKLE,
    TOKENIZER,
    VECTORS,
    Manifest,
    damaged,
)
from aes_sdk.core.scale import Floats
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.ngrams import Tagger, ngram_hashes
from aes_sdk.core.text.prepared import Prepared
from aes_sdk.core.text.words import Hashes, hashes_of, positions_in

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
            return np.asarray(self.estimator.predict_proba(_model_input(essays, self)))
        logits = np.array([self._logits(features) for features in essays]) + self.bias
        if self.one_vs_rest:
            logits = -np.logaddexp(0, -logits)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def _logits(self, features: Features) -> Floats:
        if self.ngrams is not None:
            return np.asarray(self.weights[positions_in(self.ngrams, features)].sum(axis=0))
        return np.asarray(np.einsum("i,ij->j", features[-len(self.weights) :], self.weights))


def _model_input(essays: Sequence[Features], linear: Linear) -> Any:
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


@dataclass(frozen=True)
class WordVectors:
    """A vector for each word, which is known by its hash."""

    words: Hashes  # Sorted.
    vectors: NDArray[np.float16]

    def mean(self, words: list[str]) -> Embeddings:
        """Weighted by term frequency. Unknown words are left out, and with no other it is zero."""
        known = self.vectors[positions_in(self.words, hashes_of(words))]
        return np.asarray(known.sum(axis=0, dtype=np.float32) / np.float32(max(len(known), 1)))

    def save(self, path: Path) -> None:
        """As an .npz file."""
        np.savez(path, words=self.words, vectors=self.vectors)

    @classmethod
    def load(cls, path: Path) -> "WordVectors":
        """The reverse of `save`."""
        with np.load(path) as stored:
            return cls(stored["words"], stored["vectors"])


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


class _ClassifierModel:
    """Its embedding is the surface features, then every prompt's class probabilities."""

    FILES: ClassVar[tuple[str, ...]] = (CLASSIFIERS, PICKLE)

    def __init__(self, folder: Path, manifest: Manifest, device: str, trust_pickle: bool) -> None:
        if device == "cuda" and not manifest.windowing:
            cause = f"A {manifest.method} model runs on the CPU only."
            raise DeviceError.coded("cpu_only", cause, 'Set {device} to "cpu".')
        self.classifiers = load_classifiers(folder / CLASSIFIERS, len(manifest.prompts))
        if trust_pickle and PICKLE in self.FILES:
            pairs = zip(self.classifiers, _unpickle(folder, manifest), strict=True)
            self.classifiers = [replace(linear, estimator=model) for linear, model in pairs]
        self.classes = Classes([linear.scores for linear in self.classifiers])

    @property
    def provider(self) -> str:
        """scikit-learn only if the bundle's pickle is trusted."""
        return "numpy" if self.classifiers[0].estimator is None else "scikit-learn"

    @property
    def batches(self) -> bool:
        """Only a GPU gains from them."""
        return False

    def judge(self, embeddings: Embeddings) -> Floats:
        """See `judge_classes`."""
        return judge_classes(self.classes, embeddings)

    def _embedding(self, surface: Embeddings, features: Features) -> Embeddings:
        return np.concatenate([surface, class_probabilities(self.classifiers, [features])[0]])


class NgramModel(_ClassifierModel):
    """Naive Bayes on n-grams. It needs spaCy only if it was trained with part-of-speech tags."""

    def __init__(self, folder: Path, manifest: Manifest, device: str, trust_pickle: bool) -> None:
        super().__init__(folder, manifest, device, trust_pickle)
        self._tagger = Tagger() if manifest.tags else None

    def embed_all(self, essays: Sequence[Prepared], workers: Workers) -> list[Embeddings]:
        """Classify each essay's n-grams."""
        return workers.map(self._embed, essays)

    def _embed(self, essay: Prepared) -> Embeddings:
        tags = self._tagger([essay.text])[0] if self._tagger else ()
        return self._embedding(untokenized_surface(essay), ngram_hashes(essay.text, tags))


class GloveModel(_ClassifierModel):
    """A regression on the mean of the essay's word vectors."""

    FILES: ClassVar[tuple[str, ...]] = (VECTORS, CLASSIFIERS, PICKLE)

    def __init__(self, folder: Path, manifest: Manifest, device: str, trust_pickle: bool) -> None:
        super().__init__(folder, manifest, device, trust_pickle)
        self._vectors = WordVectors.load(folder / VECTORS)

    def embed_all(self, essays: Sequence[Prepared], workers: Workers) -> list[Embeddings]:
        """Classify each essay's mean vector."""
        means = [(untokenized_surface(essay), self._vectors.mean(essay.words)) for essay in essays]
        return [self._embedding(surface, mean) for surface, mean in means]


class InstanceModel(_ClassifierModel):
    """The classifiers are the head that the encoder was fine-tuned with."""

    FILES: ClassVar[tuple[str, ...]] = (ENCODER, TOKENIZER, CLASSIFIERS)

    def __init__(self, folder: Path, manifest: Manifest, device: str, trust_pickle: bool) -> None:
        super().__init__(folder, manifest, device, trust_pickle)
        self.encoder = Encoder(folder, manifest, device)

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
        vectors = self.encoder.embed_all(essays, workers)
        return [self._embedding(vector[:SURFACE_SIZE], vector) for vector in vectors]


class BertFeaturesModel(InstanceModel):
    """The encoder is frozen, and the classifiers are scikit-learn's."""

    FILES = (*InstanceModel.FILES, PICKLE)


def _unpickle(folder: Path, manifest: Manifest) -> list[Any]:
    """Each prompt's scikit-learn model. This runs the pickle's code, so it needs `trust_pickle`."""
    path, version = folder / PICKLE, manifest.provenance["versions"]["scikit-learn"]
    # The very bytes that are loaded are checked: the file may have changed since it was verified.
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != manifest.files[PICKLE]:
        raise damaged(f"{path} does not match its SHA-256.")
    try:
        import joblib
        import sklearn

        if sklearn.__version__ == version:
            estimators = joblib.load(io.BytesIO(content))
            return [estimators[prompt.name] for prompt in manifest.prompts]
        cause = f"{path} is a pickle of scikit-learn {version}, and this is {sklearn.__version__}."
    except ImportError:
        cause = f"{path} needs scikit-learn {version}."
    except Exception as error:  # A pickle can raise anything.
        cause = f"Cannot load {path} ({error!r})."
    raise BundleError.coded(
        "pickle_unusable",
        cause,
        "Install scikit-learn {version}, or leave out {trust_pickle}: the pickle-free copy gives "
        "the same scores.",
        version=version,
    )
