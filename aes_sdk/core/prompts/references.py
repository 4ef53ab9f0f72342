"""A prompt's graded essays as numbers: all that scoring needs, and none of their text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.encoder import Embeddings
from aes_sdk.core.prompts.topic import Shares, Topic, Typical, learn_topic
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.admission import normalise
from aes_sdk.core.text.features import Surface, surface_features
from aes_sdk.core.text.prepared import Prepared, Prose, without_repeats
from aes_sdk.core.text.word_facts import WordFacts
from aes_sdk.core.text.words import Hashes, words

Arrays = Mapping[str, NDArray[Any]]

FROM_TEXT_ALONE = [at for at, name in enumerate(Surface._fields) if name != "log_tokens_per_word"]
_FLOAT_NOISE = 1e-4
_SEEN = "seen_essays"


@dataclass(frozen=True)
class References:
    """One prompt's essays, each text once."""

    embeddings: Embeddings
    scores: Floats  # On 0-1.
    topic: Topic

    def to_arrays(self, prefix: str = "", levels: NDArray[np.int64] | None = None) -> Arrays:
        """`levels` says for each embedding column in how many to store it, up to 256."""
        arrays: dict[str, NDArray[Any]] = {
            "embeddings": self.embeddings,
            "scores": self.scores,
            "topic": np.array(self.topic.typical, dtype=np.float64),
            **shares_to_arrays(self.topic.shares, "topic_"),
        }
        if levels is not None:
            low = self.embeddings.min(axis=0)
            step = (np.ptp(self.embeddings, axis=0) / (levels - 1)).clip(1e-12).astype(np.float32)
            rounded = np.rint((self.embeddings - low) / step).astype(np.uint8)
            arrays |= {"embeddings": rounded, "low": low, "step": step}
        return {prefix + name: array for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, prefix: str = "") -> "References":
        """The reverse of `to_arrays`."""
        typical = Typical(*arrays[f"{prefix}topic"].tolist())
        topic = Topic(shares_from_arrays(arrays, f"{prefix}topic_"), typical)
        return cls(embeddings_from_arrays(arrays, prefix), arrays[f"{prefix}scores"], topic)


def embeddings_from_arrays(arrays: Arrays, prefix: str) -> Embeddings:
    """The references' embeddings as floats, however they were stored."""
    embeddings = arrays[f"{prefix}embeddings"]
    if embeddings.dtype == np.uint8:
        embeddings = embeddings * arrays[f"{prefix}step"] + arrays[f"{prefix}low"]
    return embeddings


def shares_to_arrays(shares: Shares, prefix: str) -> Arrays:
    """For a bundle or a cache."""
    return {f"{prefix}terms": shares.terms, f"{prefix}shares": shares.values}


def shares_from_arrays(arrays: Arrays, prefix: str) -> Shares:
    """The reverse of `shares_to_arrays`."""
    return Shares(arrays[f"{prefix}terms"], arrays[f"{prefix}shares"])


class TrainingEssays:
    """Knows the essays that shaped a bundle again, though the bundle holds no text."""

    def __init__(self, bundle: Bundle) -> None:
        self._fingerprints = bundle.arrays.get(_SEEN)
        prefixes = [f"{index}/" for index in range(len(bundle.manifest.prompts))]
        self._surfaces = [
            (embeddings_from_arrays(bundle.arrays, prefix)[:, FROM_TEXT_ALONE],
             bundle.arrays[f"{prefix}step"][FROM_TEXT_ALONE] / 2 + _FLOAT_NOISE)
            for prefix in prefixes
            if self._fingerprints is None
        ]  # fmt: skip

    @staticmethod
    def to_arrays(essays: Iterable[Prepared]) -> Arrays:
        """What a bundle keeps of its training and validation essays."""
        return {_SEEN: np.unique(np.array(list(map(_short_fingerprint, essays))))}

    def holds(self, essay: Prepared) -> bool:
        """A bundle without fingerprints knows only its references, by their surface features."""
        if self._fingerprints is not None:
            return _short_fingerprint(essay) in self._fingerprints
        # Such a bundle read headings and reference lists as prose.
        document = essay.prose.document
        whole = without_repeats(Prose(document, normalise(document)))
        return self._is_reference(essay) or (whole.text != essay.text and self._is_reference(whole))

    def _is_reference(self, essay: Prepared) -> bool:
        own = surface_features(essay, 1)[FROM_TEXT_ALONE]
        return any(
            (np.abs(known - own) <= reach).all(axis=1).any() for known, reach in self._surfaces
        )


def _short_fingerprint(essay: Prepared) -> np.uint64:
    return np.uint64(int(essay.prose.fingerprint[:16], 16))


def background_of(bundle: Bundle) -> Shares:
    """How much each term is used across the bundle's prompts."""
    return shares_from_arrays(bundle.arrays, "background_")


def terms_of(assignment: str | None) -> Hashes:
    """The words of it that carry a topic."""
    return WordFacts.of(words(normalise(assignment or ""))).terms


def group_duplicates(essays: Sequence[Prepared]) -> list[list[int]]:
    """Positions of the essays, grouped by text. A copy must not vouch for its original."""
    groups: dict[tuple[str, ...], list[int]] = {}
    for position, essay in enumerate(essays):
        groups.setdefault(tuple(essay.words), []).append(position)
    return list(groups.values())


def merge_duplicates(essays: Sequence[Prepared], scores: Floats) -> tuple[list[int], Floats]:
    """Copies of an essay count once: the first one's position, with their mean score."""
    groups = group_duplicates(essays)
    return [group[0] for group in groups], np.array([scores[group].mean() for group in groups])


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
