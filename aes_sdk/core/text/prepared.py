"""An essay as every later step sees it, in training and in scoring alike."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.system.forks import lazy
from aes_sdk.core.text.document import Document, Ignored, Span, blanked
from aes_sdk.core.text.origins import code_points, origins
from aes_sdk.core.text.repeats import Range, find_repeats
from aes_sdk.core.text.word_facts import Positions, WordFacts
from aes_sdk.core.text.words import sentences, words

# Pasting twice gives half. Weak writers who circle round a few phrases mostly stay below this.
_REPETITIVE_SHARE = 0.45


@dataclass(frozen=True, eq=False)
class Prose:
    """What the student wrote, normalised, and the document in which all else is marked."""

    document: Document
    text: str

    @property
    def fingerprint(self) -> str:
        """The same for every copy of this prose, however it was saved."""
        return hashlib.sha256(self.text.replace(" ", "").encode()).hexdigest()[:32]

    def in_document(self, start: int, end: int) -> Range:
        """Where `text[start:end]`, which is not empty, stands in the document."""
        return int(self.origins[start]), int(self.origins[end - 1]) + 1

    @lazy
    def origins(self) -> Positions:
        """For each character of the text, where it stands in the document."""
        return origins(blanked(self.document, self.document.spans), self.text)


@dataclass(frozen=True, eq=False)
class Prepared:
    """The prose without its repeats and its padding, in sentences and words."""

    prose: Prose
    text: str
    sentences: list[str]
    facts: WordFacts
    repeats: tuple[Range, ...] = ()  # In the prose's text, as is the padding.
    padding: tuple[Range, ...] = ()

    @classmethod
    def of(
        cls, prose: Prose, repeats: tuple[Range, ...] = (), padding: tuple[Range, ...] = ()
    ) -> "Prepared":
        """The prose without the given ranges."""
        text = prose.text
        if repeats or padding:
            kept = _kept(prose.text, repeats + padding)
            text = "".join(text[start:end] for start, end in kept)
        return cls(prose, text, sentences(text), WordFacts.of(words(text)), repeats, padding)

    def without_padding(self, ranges: Sequence[Range]) -> "Prepared":
        """`ranges` are in this essay's text."""
        inside = self._in_prose
        padding = tuple((int(inside[start]), int(inside[end - 1]) + 1) for start, end in ranges)
        return Prepared.of(self.prose, self.repeats, self.padding + padding)

    @property
    def words(self) -> list[str]:
        """In lower case, and without accents."""
        return self.facts.words

    @property
    def repeated_share(self) -> float:
        """Of the prose's characters."""
        repeated = sum(end - start for start, end in self.repeats)
        return repeated / len(self.prose.text) if repeated else 0.0

    @property
    def repetitive(self) -> bool:
        """Whether so much was repeated that a person should look."""
        return self.repeated_share >= _REPETITIVE_SHARE

    def ignored(self) -> list[Span]:
        """Every passage of the document that is not scored, in order."""
        cut = ((Ignored.REPEAT, self.repeats), (Ignored.PADDING, self.padding))
        spans = [Span(kind, *self.prose.in_document(*own)) for kind, some in cut for own in some]
        return list(self.prose.document.marked(spans).spans)

    def in_document(self, start: int, end: int) -> Range:
        """Where `text[start:end]`, which is not empty, stands in the document."""
        return int(self.origins[start]), int(self.origins[end - 1]) + 1

    def opens_paragraph(self, starts: Positions) -> NDArray[np.bool_]:
        """Which of the words that start at these positions are the first of a line."""
        breaks = np.flatnonzero(code_points(self.prose.document) == ord("\n"))
        return np.diff(breaks.searchsorted(self.origins[starts]), prepend=-1) > 0

    @lazy
    def origins(self) -> Positions:
        """For each character of the text, where it stands in the document."""
        return self.prose.origins[self._in_prose]

    @lazy
    def _in_prose(self) -> Positions:
        kept = _kept(self.prose.text, self.repeats + self.padding)
        return np.concatenate([np.arange(*own) for own in [(0, 0), *kept]])


def without_repeats(prose: Prose) -> Prepared:
    """The last of the text steps."""
    whole = Prepared.of(prose)
    repeats = find_repeats(whole.sentences, whole.facts)
    return Prepared.of(prose, repeats) if repeats else whole


def _kept(text: str, cuts: tuple[Range, ...]) -> list[Range]:
    """What lies between the cuts, but for spaces that they would leave doubled or at an end."""
    kept: list[Range] = []
    start = 0
    for cut, after in [*sorted(cuts), (len(text), len(text))]:
        if start < cut and text[start] == " " and (not kept or text[kept[-1][1] - 1] == " "):
            start += 1
        if start < cut:
            kept.append((start, cut))
        start = max(start, after)
    if kept and text[kept[-1][1] - 1] == " ":
        kept[-1] = kept[-1][0], kept[-1][1] - 1
    return kept
