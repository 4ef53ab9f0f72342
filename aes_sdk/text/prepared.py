"""An essay as every later step sees it, in training and in scoring alike."""

import hashlib
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from aes_sdk.text.document import Document, Ignored, Span, blanked
from aes_sdk.text.origins import origins
from aes_sdk.text.repeats import Range, find_repeats
from aes_sdk.text.word_facts import WordFacts
from aes_sdk.text.words import sentences, words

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
        return self._origins[start], self._origins[end - 1] + 1

    @cached_property
    def _origins(self) -> list[int]:
        return origins(blanked(self.document, self.document.spans), self.text)


@dataclass(frozen=True, eq=False)
class Prepared:
    """The prose without its repeats, in sentences and words."""

    prose: Prose
    text: str
    sentences: list[str]
    facts: WordFacts
    repeats: tuple[Range, ...] = ()  # In the prose's text.

    @classmethod
    def of(cls, prose: Prose, repeats: tuple[Range, ...] = ()) -> "Prepared":
        """The prose without the given ranges."""
        text = prose.text
        if repeats:
            text = "".join(text[start:end] for start, end in _between(repeats, len(text))).strip()
        return cls(prose, text, sentences(text), WordFacts.of(words(text)), repeats)

    @property
    def words(self) -> list[str]:
        """In lower case, and without accents."""
        return self.facts.words

    @property
    def repeated_share(self) -> float:
        """Of the prose's characters."""
        return 1 - len(self.text) / len(self.prose.text) if self.repeats else 0.0

    @property
    def repetitive(self) -> bool:
        """Whether so much was repeated that a person should look."""
        return self.repeated_share >= _REPETITIVE_SHARE

    def ignored(self) -> list[Span]:
        """Every passage of the document that is not scored, in order."""
        repeats = [Span(Ignored.REPEAT, *self.prose.in_document(*own)) for own in self.repeats]
        return list(self.prose.document.marked(repeats).spans)

    def in_document(self, start: int, end: int) -> Range:
        """Where `text[start:end]`, which is not empty, stands in the document."""
        return self.prose.in_document(self._in_prose(start), self._in_prose(end - 1) + 1)

    def _in_prose(self, position: int) -> int:
        # The first sentence is never a repeat, so the text begins where the prose does.
        kept = _between(self.repeats, len(self.prose.text))
        starts = [0, *accumulate(end - start for start, end in kept)]
        piece = bisect_right(starts, position) - 1
        return kept[piece][0] + position - starts[piece]


def without_repeats(prose: Prose) -> Prepared:
    """The last of the text steps."""
    whole = Prepared.of(prose)
    repeats = find_repeats(whole.sentences, whole.facts)
    return Prepared.of(prose, repeats) if repeats else whole


def _between(ranges: tuple[Range, ...], length: int) -> list[Range]:
    edges = [0, *(edge for own in ranges for edge in own), length]
    return list(zip(edges[::2], edges[1::2], strict=True))
