"""Finds passages that an essay has already said, so that saying them again earns nothing."""

from bisect import bisect_right
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from aes_sdk.core.text.word_facts import WordFacts
from aes_sdk.core.text.words import word_counts

_LONGEST_PIECE = 40  # Words. Text without stops is judged in pieces of half this length.
# Shares of a piece's words that stand in three-word phrases used earlier in the essay.
_ECHO, _NEAR_COPY, _VERBATIM = 0.4, 0.6, 0.9
# Words and share at which a run of echoes is a repeat. A restated thesis stays below both.
_REPEATED_RUNS = ((40, 0.7), (100, 0.55))
_HABIT = 0.25  # When near copies fill this much of an essay, they are repeats wherever they stand.
_FEWEST_WORDS = 6
# Unless some piece reaches this share, no rule can drop anything.
_LEAST_TO_DROP = min(_NEAR_COPY, *(share for _, share in _REPEATED_RUNS)) - 1e-9

Range = tuple[int, int]
Phrase = tuple[str, str, str]
Phrases = set[Phrase]


class _Piece(NamedTuple):
    start: int
    end: int
    words: int
    echoed: int

    def copies(self, share: float) -> bool:
        return self.words >= _FEWEST_WORDS and self.echoed >= share * self.words


def find_repeats(sentences: list[str], facts: WordFacts) -> tuple[Range, ...]:
    """Where the joined sentences repeat themselves, even lightly edited or reordered."""
    texts = [piece for sentence in sentences for piece in _shorten(sentence)]
    counts = word_counts(texts)
    echoed = _echoed_by_piece(counts, facts)
    if all(number < _LEAST_TO_DROP * counts[at] for at, number in echoed.items()):
        return ()
    edges = pairwise(accumulate(map(len, texts), initial=0))
    pieces = [_Piece(*own, counts[at], echoed.get(at, 0)) for at, own in enumerate(edges)]
    near_copies = sum(piece.words for piece in pieces if piece.copies(_NEAR_COPY))
    habit = near_copies >= _HABIT * sum(piece.words for piece in pieces)
    echoes = [piece.echoed >= _ECHO * piece.words for piece in pieces]
    for index in range(1, len(pieces)):
        # One heavily edited sentence does not end a run.
        if echoes[index - 1] and pieces[index].echoed and all(echoes[index + 1 : index + 2]):
            echoes[index] = True
    repeats: list[Range] = []
    for echo, group in groupby(zip(echoes, pieces, strict=True), key=lambda pair: pair[0]):
        run = [piece for _, piece in group]
        if echo and _is_repeat(run):
            repeats.append((run[0].start, run[-1].end))
        else:
            share = _NEAR_COPY if habit else _VERBATIM
            repeats += [(piece.start, piece.end) for piece in run if piece.copies(share)]
    return tuple(repeats)


def _is_repeat(run: list[_Piece]) -> bool:
    length, echoed = sum(piece.words for piece in run), sum(piece.echoed for piece in run)
    return any(length >= least and echoed >= share * length for least, share in _REPEATED_RUNS)


def echoed_words(phrases: list[Phrase], known: Phrases) -> int:
    """Count the words behind a text's `phrases` that stand in a known one."""
    starts = [start for start, phrase in enumerate(phrases) if phrase in known]
    return len({start + offset for start in starts for offset in range(3)})


def _echoed_by_piece(counts: list[int], facts: WordFacts) -> dict[int, int]:
    """How many of a piece's words stand in phrases of earlier pieces. Pieces with none are absent.

    A phrase belongs to the piece in which it ends, so that a one-word sentence can echo too.
    """
    starts = [0, *accumulate(counts)]
    echoed: dict[int, int] = {}
    first_use: dict[int, int] = {}
    counted_to = 0
    repeats = facts.repeated_phrases
    for again, before in sorted(zip(repeats.again.tolist(), repeats.before.tolist(), strict=True)):
        first = first_use[again] = first_use.get(before, before)
        piece = bisect_right(starts, again + 2) - 1
        if first + 2 < starts[piece]:
            echoed[piece] = echoed.get(piece, 0) + again + 3 - max(again, starts[piece], counted_to)
            counted_to = again + 3
    return echoed


def _shorten(sentence: str) -> list[str]:
    if sentence.count(" ") < _LONGEST_PIECE:
        return [sentence]
    chunks = sentence.split(" ")
    size = _LONGEST_PIECE // 2
    return [
        (" " if start else "") + " ".join(chunks[start : start + size])
        for start in range(0, len(chunks), size)
    ]
