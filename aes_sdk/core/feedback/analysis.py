"""An essay as the comment needs it: its sentences, what was found in them, and how to quote them.

Positions are in the scored text, `essay.text`, and a sentence is known by its index.
"""

import re
import zlib
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from aes_sdk.core.feedback.mistakes import Quotations
from aes_sdk.core.feedback.norms import Norms
from aes_sdk.core.feedback.types import Feedback, Mistake, Span
from aes_sdk.core.feedback.wording import WORDING
from aes_sdk.core.model.encoder import Encoded
from aes_sdk.core.text.document import Document, blanked
from aes_sdk.core.text.prepared import Prepared, Prose, Range, echoed_words
from aes_sdk.core.text.words import has_words, normalise_plain, trigrams, words

OPENING_WORDS = 8
_FEWEST_WORDS, _BEST_WORDS, _MOST_WORDS = 6, 16, 36  # Of a sentence that is quoted as good.
_SUSPECTED = 0.3  # A mistake this likely is not shown, but its sentence is not praised.
_LONGEST_QUOTE = 300  # Characters.
_WHOLE = re.compile(r"\"?[A-Z].*[^ ][.!?][\"')]?")
_ABBREVIATION = re.compile(r"\b(?:Mrs?|Ms|Dr|St|Jr|Prof|vs|etc|pg|pp|par)\.$", re.IGNORECASE)
_BREAKS_OFF = re.compile(r"\b(?:because|and|but|or|if|the|an?)[.!?]$")
_BLANK_LINE = re.compile(r"\n\s*\n")


class Gaps:
    """The passages of a document that were left out."""

    def __init__(self, text: str, ignored: Iterable[Span]) -> None:
        self._text = text
        self._gaps = sorted((span.start, span.end) for span in ignored if span.start < span.end)
        self._ends = [end for _, end in self._gaps]

    def within(self, start: int, end: int) -> list[Range]:
        """The gaps that overlap the range."""
        first = bisect_right(self._ends, start)
        return self._gaps[first : bisect_left(self._gaps, (end,), lo=first)]

    def pieces(self, start: int, end: int) -> Iterator[Range]:
        """The parts of the range outside the gaps, without white space at their ends."""
        for gap, after in [*self.within(start, end), (end, end)]:
            piece = self._text[start:gap]
            if has_words(piece):
                yield gap - len(piece.lstrip()), start + len(piece.rstrip())
            start = after


class Quoter:
    """Phrases remarks about one essay, and quotes it as the student typed it."""

    def __init__(self, essay: Prepared, gaps: Gaps, mistakes: Sequence[Mistake]) -> None:
        self.essay, self.mistakes, self._gaps = essay, mistakes, gaps
        self.counts = Counter(essay.words)
        self._edges = [0, *accumulate(map(len, essay.sentences))]
        # Unlike str.lower, this leaves every character in its place.
        self._lower = essay.text.encode("ascii", "replace").lower().decode()
        self._seed = zlib.crc32(self._lower.encode())

    @staticmethod
    def of_feedback(feedback: Feedback) -> "Quoter":
        """Rebuild one from finished feedback, whose positions are in the document."""
        scored = blanked(feedback.text, feedback.ignored)
        essay = Prepared.of(Prose(Document(scored), normalise_plain(scored)))
        mistakes = []
        for mistake in feedback.mistakes:
            start, end = essay.origins.searchsorted([mistake.start, mistake.end]).tolist()
            written = essay.text[start:end]
            start, end = end - len(written.lstrip()), start + len(written.rstrip())
            mistakes.append(mistake.at(start, end))
        return Quoter(essay, Gaps(feedback.text, feedback.ignored), mistakes)

    def pick(self, key: str, count: int) -> int:
        """A number below `count` that varies between essays, but is fixed for one essay and key."""
        return (zlib.crc32(key.encode(), self._seed) * 2654435761 >> 16) % count

    def say(self, key: str, **slots: object) -> str:
        """One of the wordings for this remark."""
        return WORDING[key][self.pick(key, len(WORDING[key]))].format(**slots)

    def sentence_at(self, position: int) -> int:
        """The index of the sentence that holds a position."""
        return bisect_right(self._edges, position) - 1

    def range_of(self, sentence: int) -> Range:
        """A sentence's start and end, without the space before it."""
        start, end = self._edges[sentence : sentence + 2]
        return start + (self.essay.text[start] == " "), end

    def quote(self, start: int, end: int, most_words: int = _MOST_WORDS) -> str:
        """Quote a range. If it contains left-out text, quote its longest remaining piece."""
        whole = self.essay.in_document(start, end)
        start, end = max(self._gaps.pieces(*whole), key=lambda r: r[1] - r[0], default=whole)
        return quoted(self.essay.prose.document[start:end], most_words)


class Analysis(Quoter):
    """A Quoter that also knows what the model found, and what is usual on the prompt."""

    def __init__(
        self, encoded: Encoded, gaps: Gaps, mistakes: Sequence[Mistake], norms: Norms
    ) -> None:
        essay, embedding, predictions = encoded.essay, encoded.embedding, encoded.predictions
        super().__init__(essay, gaps, mistakes)
        self.parts, self.norms = predictions.parts, norms
        self.genre = norms.genre_of(self.counts)
        # The surface features and signals that this model has.
        self.measures = {name: float(embedding[index]) for name, index in norms.columns.items()}
        self.sizes = [sentence.count(" ", 1) + 1 for sentence in essay.sentences]  # In words.
        self.suspected = [p for p in predictions.mistakes if p.confidence >= _SUSPECTED]
        self.quoted_sentences: set[int] = set()  # A comment points at no sentence twice.
        self._faulty = {self.sentence_at(start) for _, start, _, _ in (*mistakes, *self.suspected)}
        self._quotations = Quotations(essay.text)

    def is_above_usual(self, name: str) -> bool:
        """Whether the model has the measure, and it is higher than in most graded essays."""
        return name in self.measures and self.measures[name] > self.norms.usual[name]

    def places_of(self, phrases: Iterable[str]) -> Iterator[Range]:
        """Where each of these lower-case phrases stands as whole words, outside quotations."""
        text = self._lower
        for phrase in phrases:
            end = 0
            while (start := text.find(phrase, end)) >= 0:
                end = start + len(phrase)
                around = text[max(start - 1, 0) : start] + text[end : end + 1]
                if not any(map(str.isalnum, around)) and start not in self._quotations:
                    yield start, end

    def is_clean(self, sentence: int) -> bool:
        """Whether no mistake is marked or suspected in it."""
        return sentence not in self._faulty

    def is_unbroken(self, sentence: int) -> bool:
        """Whether it is all in one paragraph, with nothing left out, and no word cut at a dot."""
        edges = self._edges[max(sentence, 1) : sentence + 2]
        if any(self.essay.text[edge : edge + 1].strip() for edge in edges):
            return False
        start, end = self.essay.in_document(*self.range_of(sentence))
        is_cut = self._gaps.within(start, end)
        return not (is_cut or _BLANK_LINE.search(self.essay.prose.document, start, end))

    def fills_sentence(self, start: int, end: int) -> bool:
        """Whether a passage is at least half as long as the sentence that it begins in."""
        return 2 * (end - start) >= len(self.essay.sentences[self.sentence_at(start)])

    def example(self, sentences: Iterable[int], *, speech: bool = False) -> str | None:
        """Quote one of the sentences to praise: complete, error-free, original and not too long."""
        for index in sorted(sentences, key=lambda index: abs(self.sizes[index] - _BEST_WORDS)):
            if (
                _FEWEST_WORDS <= self.sizes[index] <= _MOST_WORDS
                and index not in self.quoted_sentences
                and self.is_clean(index)
                and self._is_whole(index)
                and (speech or self._is_original(index))
            ):
                return self.point_at(index)
        return None

    def point_at(self, sentence: int, most_words: int = _MOST_WORDS) -> str:
        """Quote a sentence, or enough of it for the student to find it."""
        self.quoted_sentences.add(sentence)
        return self.quote(*self.range_of(sentence), most_words)

    def _is_whole(self, sentence: int) -> bool:
        before, text = ["", *self.essay.sentences[max(sentence - 1, 0) : sentence + 1]][-2:]
        is_cut = _ABBREVIATION.search(before[-6:]) or _ABBREVIATION.search(text[-6:])
        is_paired = text.count('"') % 2 == 0 and text.count("(") == text.count(")")
        is_formed = bool(_WHOLE.fullmatch(text.lstrip())) and not _BREAKS_OFF.search(text[-10:])
        return is_formed and is_paired and not is_cut and self.is_unbroken(sentence)

    def _is_original(self, sentence: int) -> bool:
        start, _ = self.range_of(sentence)
        if self.essay.text[start] == '"' or start in self._quotations:
            return False
        written = words(self.essay.sentences[sentence])
        return 2 * echoed_words(trigrams(written), self.norms.given_phrases) < len(written)


def quoted(passage: str, most_words: int = OPENING_WORDS) -> str:
    """Put in quotation marks, on one line, shortened, and without unprintable characters."""
    written = passage.split(maxsplit=most_words)
    shown = " ".join(written[:most_words])
    if len(written) > most_words or len(shown) > _LONGEST_QUOTE:
        shown = shown[:_LONGEST_QUOTE].rstrip(",;: ") + "…"
    return f"“{''.join(filter(str.isprintable, shown))}”"


def listed(items: Sequence[str]) -> str:
    """Join as in a sentence: a, b and c."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
