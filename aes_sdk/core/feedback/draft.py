"""An essay as advice sees it: its sentences, what was found in them, and how to quote them."""

import re
import zlib
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from aes_sdk.core.feedback.genre import essays_genre
from aes_sdk.core.feedback.mistakes import Mistake
from aes_sdk.core.feedback.mistakes.quotations import Quotations
from aes_sdk.core.feedback.norms import Norms
from aes_sdk.core.feedback.spans import Gaps
from aes_sdk.core.feedback.wording import WORDING
from aes_sdk.core.model.encoder import Embeddings
from aes_sdk.core.model.marks import Mark, Marks
from aes_sdk.core.system.forks import lazy
from aes_sdk.core.text.prepared import Prepared
from aes_sdk.core.text.repeats import Range, echoed_words
from aes_sdk.core.text.words import trigrams, words

_FEWEST_WORDS, _BEST_WORDS, _MOST_WORDS = 6, 16, 36  # Of a sentence that is held up as good.
OPENING_WORDS = 8
_DOUBT = 0.3
_LONGEST_QUOTE = 300  # Characters.
_WHOLE = re.compile(r"\"?[A-Z].*[^ ][.!?][\"')]?")
_ABBREVIATION = re.compile(r"\b(?:Mrs?|Ms|Dr|St|Jr|Prof|vs|etc|pg|pp|par)\.$", re.IGNORECASE)
_BREAKS_OFF = re.compile(r"\b(?:because|and|but|or|if|the|an?)[.!?]$")
_BLANK_LINE = re.compile(r"\n\s*\n")


class Draft:
    """Positions are in `essay.text`, and a sentence is known by its number.

    It remembers what has been quoted, so that a comment points at no sentence twice.
    """

    def __init__(
        self,
        essay: Prepared,
        embedding: Embeddings,
        marks: Marks,
        mistakes: Sequence[Mistake],
        gaps: Gaps,
        norms: Norms,
    ) -> None:
        self.essay, self.parts, self.mistakes, self.norms = essay, marks.parts, mistakes, norms
        self._embedding, self._gaps = embedding, gaps
        self.counts = Counter(essay.words)
        self.genre = essays_genre(self.counts, norms.genre)
        self.sizes = [sentence.count(" ", 1) + 1 for sentence in essay.sentences]  # In words.
        self._edges = [0, *accumulate(map(len, essay.sentences))]
        # A mark too unsure to be shown is still reason enough not to praise.
        self.doubts = [mark for mark in marks.mistakes if mark.confidence >= _DOUBT]
        self._mistake_starts = sorted(start for _, start, _, _ in (*mistakes, *self.doubts))
        # Unlike str.lower, this leaves every character in its place.
        plain = essay.text.encode("ascii", "replace").lower()
        self._lower, self._seed = plain.decode(), zlib.crc32(plain)
        self._quoted: set[int] = set()

    def measure(self, name: str) -> float | None:
        """A surface feature or a signal, if the model has it."""
        column = self.norms.columns.get(name)
        return None if column is None else float(self._embedding[column])

    def is_above_usual(self, name: str) -> bool:
        """Whether the model has the measure, and it is higher than in most graded essays."""
        value = self.measure(name)
        return value is not None and value > self.norms.usual[name]

    def pick(self, key: str, count: int) -> int:
        """A number below `count` that differs between essays, and never for one essay."""
        return (zlib.crc32(key.encode(), self._seed) * 2654435761 >> 16) % count

    def say(self, key: str, **slots: object) -> str:
        """One of the wordings for this remark."""
        return WORDING[key][self.pick(key, len(WORDING[key]))].format(**slots)

    def sentence_at(self, position: int) -> int:
        """The number of the sentence that holds a position."""
        return bisect_right(self._edges, position) - 1

    def range_of(self, sentence: int) -> Range:
        """Without the space before it."""
        start, end = self._edges[sentence : sentence + 2]
        return start + (self.essay.text[start] == " "), end

    def places_of(self, phrases: Iterable[str]) -> Iterator[Range]:
        """Where each of these lower-case phrases stands as whole words, outside quotations."""
        text = self._lower
        for phrase in phrases:
            end = 0
            while (start := text.find(phrase, end)) >= 0:
                end = start + len(phrase)
                around = text[max(start - 1, 0) : start] + text[end : end + 1]
                if not any(map(str.isalnum, around)) and start not in self.quotations:
                    yield start, end

    @lazy
    def quotations(self) -> Quotations:
        """Where the words are someone else's."""
        return Quotations(self.essay.text)

    def is_clean(self, sentence: int) -> bool:
        """Whether no mistake is marked or suspected in it."""
        start, end = self._edges[sentence : sentence + 2]
        return bisect_left(self._mistake_starts, start) == bisect_left(self._mistake_starts, end)

    def is_unbroken(self, sentence: int) -> bool:
        """Whether it is all in one paragraph, with nothing left out, and no word cut at a dot."""
        edges = self._edges[max(sentence, 1) : sentence + 2]
        if any(self.essay.text[edge : edge + 1].strip() for edge in edges):
            return False
        start, end = self.essay.in_document(*self.range_of(sentence))
        is_cut = self._gaps.within(start, end)
        return not (is_cut or _BLANK_LINE.search(self.essay.prose.document, start, end))

    def fills_sentence(self, part: Mark) -> bool:
        """Whether a part is at least half as long as the sentence that it begins in."""
        return 2 * (part.end - part.start) >= len(
            self.essay.sentences[self.sentence_at(part.start)]
        )

    def is_quoted(self, sentence: int) -> bool:
        """Whether the comment points at it already."""
        return sentence in self._quoted

    def example(self, sentences: Iterable[int], *, speech: bool = False) -> str | None:
        """Quote one that is fit to be held up: whole, clean, the student's own, and not long."""
        for at in sorted(sentences, key=lambda at: abs(self.sizes[at] - _BEST_WORDS)):
            fits = _FEWEST_WORDS <= self.sizes[at] <= _MOST_WORDS and at not in self._quoted
            if fits and self.is_clean(at) and self._is_whole(at) and (speech or self._is_own(at)):
                self._quoted.add(at)
                return self.quote(*self.range_of(at), _MOST_WORDS)
        return None

    def point_at(self, sentence: int, most_words: int = _MOST_WORDS) -> str:
        """Quote a sentence that needs work, or enough of it for the student to find it."""
        self._quoted.add(sentence)
        return self.quote(*self.range_of(sentence), most_words)

    def quote(self, start: int, end: int, most_words: int = _MOST_WORDS) -> str:
        """As the student typed it, in quotation marks."""
        start, end = self.essay.in_document(start, end)
        start, end = max(self._gaps.pieces(start, end), key=_length, default=(start, end))
        return quoted(self.essay.prose.document[start:end], most_words)

    def _is_whole(self, sentence: int) -> bool:
        before, own = ["", *self.essay.sentences[max(sentence - 1, 0) : sentence + 1]][-2:]
        is_cut = any(_ABBREVIATION.search(text[-6:]) for text in (before, own))
        is_paired = own.count('"') % 2 == 0 and own.count("(") == own.count(")")
        is_formed = bool(_WHOLE.fullmatch(own.lstrip())) and not _BREAKS_OFF.search(own[-10:])
        return is_formed and is_paired and not is_cut and self.is_unbroken(sentence)

    def _is_own(self, sentence: int) -> bool:
        start, _ = self.range_of(sentence)
        if self.essay.text[start] == '"' or start in self.quotations:
            return False
        written = words(self.essay.sentences[sentence])
        return 2 * echoed_words(trigrams(written), self.norms.given_phrases) < len(written)


def quoted(passage: str, most_words: int = OPENING_WORDS) -> str:
    """On one line, cut short if need be, and without characters that cannot be shown."""
    written = passage.split(maxsplit=most_words)
    shown = " ".join(written[:most_words])
    if len(written) > most_words or len(shown) > _LONGEST_QUOTE:
        shown = shown[:_LONGEST_QUOTE].rstrip(",;: ") + "…"
    if not shown.isprintable():
        shown = "".join(filter(str.isprintable, shown))
    return f"“{shown}”"


def listed(items: Sequence[str]) -> str:
    """As in a sentence: a, b and c."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _length(passage: Range) -> int:
    return passage[1] - passage[0]
