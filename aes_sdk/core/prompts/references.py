"""The references that a bundle keeps of its training essays: numbers, and none of their text."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.features import Embeddings, Surface, surface_features
from aes_sdk.core.prompts.topic import Shares, Topic, Typical, learn_topic
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.admission import normalise
from aes_sdk.core.text.prepared import Prepared, Prose, without_repeats
from aes_sdk.core.text.words import Hashes, WordFacts, words

Arrays = Mapping[str, NDArray[Any]]

FROM_TEXT_ALONE = [i for i, name in enumerate(Surface._fields) if name != "log_tokens_per_word"]
_FLOAT_NOISE = 1e-4
_SEEN = "seen_essays"


class References(NamedTuple):
    """One prompt's essays, each text once."""

    embeddings: Embeddings
    scores: Floats  # On 0-1.
    topic: Topic

    def to_arrays(self, prefix: str, levels: NDArray[np.int64]) -> Arrays:
        """Quantise for storage. `levels` has each column's number of levels, at most 256."""
        low = self.embeddings.min(axis=0)
        step = (np.ptp(self.embeddings, axis=0) / (levels - 1)).clip(1e-12).astype(np.float32)
        arrays: Arrays = {
            "embeddings": np.rint((self.embeddings - low) / step).astype(np.uint8),
            "scores": self.scores,
            "topic": np.array(self.topic.typical, dtype=np.float64),
            **shares_to_arrays(self.topic.shares, "topic_"),
            "low": low,
            "step": step,
        }
        return {prefix + name: array for name, array in arrays.items()}

    @classmethod
    def of(cls, bundle: Bundle, index: int) -> "References":
        """Read the references of the manifest's prompt at this index."""
        arrays, prefix = bundle.arrays, f"{index}/"
        embeddings = (
            arrays[f"{prefix}embeddings"] * arrays[f"{prefix}step"] + arrays[f"{prefix}low"]
        )
        shares = Shares(arrays[f"{prefix}topic_terms"], arrays[f"{prefix}topic_shares"])
        topic = Topic(shares, Typical(*arrays[f"{prefix}topic"].tolist()))
        return cls(embeddings, arrays[f"{prefix}scores"], topic)


def make_references(
    essays: Sequence[Prepared],
    embeddings: Embeddings,
    unit_scores: Floats,
    assignment: str | None,
    background: Shares,
) -> tuple[References, list[int]]:
    """The references without copies, and the positions of the essays that were kept."""
    firsts, scores = merge_duplicates(essays, unit_scores)
    terms = [essays[first].facts.terms for first in firsts]
    topic = learn_topic(terms, terms_of(assignment), background)
    return References(embeddings[firsts], scores, topic), firsts


def group_duplicates(essays: Sequence[Prepared]) -> list[list[int]]:
    """Positions of the essays, grouped by text."""
    groups: dict[tuple[str, ...], list[int]] = {}
    for position, essay in enumerate(essays):
        groups.setdefault(tuple(essay.words), []).append(position)
    return list(groups.values())


def merge_duplicates(essays: Sequence[Prepared], scores: Floats) -> tuple[list[int], Floats]:
    """Copies of an essay count once: the first one's position, with their mean score."""
    groups = group_duplicates(essays)
    return [group[0] for group in groups], np.array([scores[group].mean() for group in groups])


def shares_to_arrays(shares: Shares, prefix: str) -> Arrays:
    """The arrays that a bundle stores for these shares."""
    return {f"{prefix}terms": shares.terms, f"{prefix}shares": shares.values}


def background_of(bundle: Bundle) -> Shares:
    """How much each term is used across the bundle's prompts."""
    return Shares(bundle.arrays["background_terms"], bundle.arrays["background_shares"])


def terms_of(assignment: str | None) -> Hashes:
    """The hashes of the assignment's topic words."""
    return WordFacts.of(words(normalise(assignment or ""))).terms


class TrainingEssays:
    """Recognises the essays that a bundle was trained on."""

    def __init__(self, bundle: Bundle) -> None:
        self._fingerprints = bundle.arrays.get(_SEEN)
        self._surfaces = []
        for index in range(len(bundle.manifest.prompts)) if self._fingerprints is None else ():
            tolerance = bundle.arrays[f"{index}/step"][FROM_TEXT_ALONE] / 2 + _FLOAT_NOISE
            surfaces = References.of(bundle, index).embeddings[:, FROM_TEXT_ALONE]
            self._surfaces.append((surfaces, tolerance))

    @staticmethod
    def to_arrays(essays: Iterable[Prepared]) -> Arrays:
        """What a bundle keeps of its training and validation essays."""
        return {_SEEN: np.unique(np.array(list(map(_short_fingerprint, essays))))}

    def holds(self, essay: Prepared) -> bool:
        """Whether it was trained on. Without fingerprints, match references' surface features."""
        if self._fingerprints is not None:
            return _short_fingerprint(essay) in self._fingerprints
        # Such a bundle was trained with headings and reference lists left in, so try both forms.
        document = essay.prose.document
        whole = without_repeats(Prose(document, normalise(document)))
        return any(
            (np.abs(known - surface) <= tolerance).all(axis=1).any()
            for surface in (surface_features(form, 1)[FROM_TEXT_ALONE] for form in (essay, whole))
            for known, tolerance in self._surfaces
        )


def _short_fingerprint(essay: Prepared) -> np.uint64:
    return np.uint64(int(essay.prose.fingerprint[:16], 16))
