"""An essay as every later step sees it, in training and in scoring alike.

Passages that it has already said are left out, so that saying them again earns nothing.
"""

import hashlib
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, groupby

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.system.threads import lazy
from aes_sdk.core.text.document import Document, Ignored, Span, blanked
from aes_sdk.core.text.origins import code_points, origins
from aes_sdk.core.text.words import Positions, WordFacts, sentences, words, words_by_line

Range = tuple[int, int]
Phrase = tuple[str, str, str]
Phrases = set[Phrase]
Ids = NDArray[np.int64]
Tokenize = Callable[[str], Ids]

# Pasting twice gives half. Weak writers who circle round a few phrases mostly stay below this.
_REPETITIVE_SHARE = 0.45
_LONGEST_PIECE = 40  # Words. Text without stops is judged in pieces of half this length.
# Shares of a piece's words that stand in three-word phrases used earlier in the essay.
_ECHO, _NEAR_COPY, _VERBATIM = 0.4, 0.6, 0.9
# Words and share at which a run of echoes is a repeat. A restated thesis stays below both.
_REPEATED_RUNS = ((40, 0.7), (100, 0.55))
_LEAST_ECHO = min(_NEAR_COPY, *(share for _, share in _REPEATED_RUNS))  # That any repeat has.
_HABIT = 0.25  # When near copies fill this much of an essay, they are repeats wherever they stand.
_FEWEST_IN_A_HABIT = 30  # Words. A short answer may well hold two parallel sentences.
_FEWEST_WORDS = 6
_MIXER = 0x2545F4914F6CDD1D  # Any large odd number makes a phrase's identity from its words'.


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
    repeated_phrases: list[tuple[int, int]]  # See `_repeated_phrases`.
    repeats: tuple[Range, ...] = ()  # In the prose's text, as is the padding.
    padding: tuple[Range, ...] = ()
    _ids: dict[Tokenize, Ids] = field(default_factory=dict, repr=False)

    @classmethod
    def of(
        cls, prose: Prose, repeats: tuple[Range, ...] = (), padding: tuple[Range, ...] = ()
    ) -> "Prepared":
        """The prose without the given ranges."""
        text = prose.text
        if repeats or padding:
            kept = _kept(prose.text, repeats + padding)
            text = "".join(text[start:end] for start, end in kept)
        facts = WordFacts.of(words(text))
        return cls(prose, text, sentences(text), facts, _repeated_phrases(facts), repeats, padding)

    def without_padding(self, ranges: Sequence[Range]) -> "Prepared":
        """`ranges` are in this essay's text."""
        inside = self._in_prose
        padding = tuple((int(inside[start]), int(inside[end - 1]) + 1) for start, end in ranges)
        return Prepared.of(self.prose, self.repeats, self.padding + padding)

    def token_ids(self, tokenize: Tokenize) -> Ids:
        """Kept, because the encoder and the concern screen mostly share a tokenizer."""
        if tokenize not in self._ids:
            self._ids[tokenize] = tokenize(self.text)
        return self._ids[tokenize]

    @property
    def words(self) -> list[str]:
        """In lower case, and without accents."""
        return self.facts.words

    @property
    def repeated_share(self) -> float:
        """Of the prose's characters."""
        return sum(end - start for start, end in self.repeats) / max(len(self.prose.text), 1)

    @property
    def repetitive(self) -> bool:
        """Whether so much was repeated that a person should look."""
        return self.repeated_share >= _REPETITIVE_SHARE

    def ignored(self) -> list[Span]:
        """Every passage of the document that is not scored, in order."""
        cut = ((Ignored.REPEAT, self.repeats), (Ignored.PADDING, self.padding))
        spans = [Span(kind, *self.prose.in_document(*one)) for kind, some in cut for one in some]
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
        return np.concatenate([np.arange(start, end) for start, end in [(0, 0), *kept]])


def without_repeats(prose: Prose) -> Prepared:
    """The last of the text steps. It finds repeats even if they are lightly edited or reordered."""
    whole_sentences = sentences(prose.text)
    pieces = list(chain.from_iterable(map(_pieces_of, whole_sentences)))
    by_piece = words_by_line(pieces)
    facts = WordFacts.of(list(chain.from_iterable(by_piece)))
    counts, phrases = list(map(len, by_piece)), _repeated_phrases(facts)
    if repeats := _find_repeats(pieces, counts, _echoed_by_piece(counts, phrases)):
        return Prepared.of(prose, repeats)
    return Prepared(prose, prose.text, whole_sentences, facts, phrases)


def echoed_words(phrases: list[Phrase], known: Phrases) -> int:
    """Count the words behind a text's `phrases` that stand in a known one."""
    starts = [start for start, phrase in enumerate(phrases) if phrase in known]
    return len({start + offset for start in starts for offset in range(3)})


def _pieces_of(sentence: str) -> list[str]:
    if sentence.count(" ") < _LONGEST_PIECE:
        return [sentence]
    chunks = sentence.split(" ")
    size = _LONGEST_PIECE // 2
    return [
        (" " if start else "") + " ".join(chunks[start : start + size])
        for start in range(0, len(chunks), size)
    ]


def _repeated_phrases(facts: WordFacts) -> list[tuple[int, int]]:
    """In order, each word at which a three-word phrase starts again, and where it last started."""
    ids = facts.identities
    keys = (ids[:-2] * _MIXER + ids[1:-1]) * _MIXER + ids[2:]
    # With each phrase's position in the lowest bits of its key, one plain sort finds them all.
    bits = len(keys).bit_length()
    keys <<= bits
    keys |= np.arange(len(keys))
    keys.sort()
    positions = keys & ((1 << bits) - 1)
    keys >>= bits
    same = keys[1:] == keys[:-1]
    return sorted(zip(positions[1:][same].tolist(), positions[:-1][same].tolist(), strict=True))


def _echoed_by_piece(counts: list[int], phrases: list[tuple[int, int]]) -> list[int]:
    """How many of each piece's words stand in phrases of earlier pieces.

    A phrase belongs to the piece in which it ends, so that a one-word sentence can echo too.
    """
    starts, echoed = [0, *accumulate(counts)], [0] * len(counts)
    first_use: dict[int, int] = {}
    counted_to = 0
    for again, before in phrases:
        first = first_use[again] = first_use.get(before, before)
        piece = bisect_right(starts, again + 2) - 1
        if first + 2 < starts[piece]:
            echoed[piece] += again + 3 - max(again, starts[piece], counted_to)
            counted_to = again + 3
    return echoed


def _find_repeats(pieces: list[str], counts: list[int], echoed: list[int]) -> tuple[Range, ...]:
    """Long runs of pieces that echo earlier ones, and single pieces that are copies."""

    def is_copy(piece: int, share: float) -> bool:
        return counts[piece] >= _FEWEST_WORDS and echoed[piece] >= share * counts[piece]

    if not any(number >= _LEAST_ECHO * count for number, count in zip(echoed, counts, strict=True)):
        return ()
    is_echo = [number >= _ECHO * count for number, count in zip(echoed, counts, strict=True)]
    for piece in range(1, len(pieces)):
        # One heavily edited sentence does not end a run.
        if is_echo[piece - 1] and echoed[piece] and all(is_echo[piece + 1 : piece + 2]):
            is_echo[piece] = True
    runs = [list(run) for echo, run in groupby(range(len(pieces)), is_echo.__getitem__) if echo]
    copied = sum(counts[piece] for run in runs for piece in run if is_copy(piece, _NEAR_COPY))
    is_habit = copied >= max(_HABIT * sum(counts), _FEWEST_IN_A_HABIT)
    copy_share = _NEAR_COPY if is_habit else _VERBATIM
    edges, repeats = [0, *accumulate(map(len, pieces))], []
    for run in runs:
        first, after = run[0], run[-1] + 1
        length, number = sum(counts[first:after]), sum(echoed[first:after])
        if any(length >= least and number >= share * length for least, share in _REPEATED_RUNS):
            repeats.append((edges[first], edges[after]))
        else:
            repeats += [(edges[one], edges[one + 1]) for one in run if is_copy(one, copy_share)]
    return tuple(repeats)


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
