"""Finds passages that an essay has already said, so that saying them again earns nothing."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from aes_sdk.text.words import sentences, trigrams, words

_LONGEST_PIECE = 40  # Words. Text without stops is judged in pieces of half this length.
# Shares of a piece's words that stand in three-word phrases used earlier in the essay.
_ECHO, _NEAR_COPY, _VERBATIM = 0.4, 0.6, 0.9
# Words and share at which a run of echoes is a repeat. A restated thesis stays below both.
_REPEATED_RUNS = ((40, 0.7), (100, 0.55))
_HABIT = 0.25  # When near copies fill this much of an essay, they are repeats wherever they stand.
_FEWEST_WORDS = 6

Phrase = tuple[str, str, str]
Phrases = set[Phrase]


class _Piece(NamedTuple):
    text: str
    words: int
    echoed: int

    def copies(self, share: float) -> bool:
        return self.words >= _FEWEST_WORDS and self.echoed >= share * self.words


def drop_repeats(text: str) -> str:
    """Return the text without its repeats, even lightly edited or reordered ones."""
    pieces = list(_pieces(text))
    near_copies = sum(piece.words for piece in pieces if piece.copies(_NEAR_COPY))
    habit = near_copies >= _HABIT * sum(piece.words for piece in pieces)
    echoes = [piece.echoed >= _ECHO * piece.words for piece in pieces]
    for index in range(1, len(pieces)):
        # One heavily edited sentence does not end a run.
        if echoes[index - 1] and pieces[index].echoed and all(echoes[index + 1 : index + 2]):
            echoes[index] = True
    kept: list[_Piece] = []
    for echo, group in groupby(zip(echoes, pieces, strict=True), key=lambda pair: pair[0]):
        run = [piece for _, piece in group]
        if not (echo and _is_repeat(run)):
            kept += [piece for piece in run if not piece.copies(_NEAR_COPY if habit else _VERBATIM)]
    return "".join(piece.text for piece in kept).strip()


def _is_repeat(run: list[_Piece]) -> bool:
    length, echoed = sum(piece.words for piece in run), sum(piece.echoed for piece in run)
    return any(length >= least and echoed >= share * length for least, share in _REPEATED_RUNS)


def echoed_words(phrases: list[Phrase], known: Phrases, skip: int = 0) -> int:
    """Count the words behind a text's `phrases` that stand in a known one, but the first `skip`."""
    starts = [start for start, phrase in enumerate(phrases) if phrase in known]
    return len(
        {start + offset for start in starts for offset in range(3) if start + offset >= skip}
    )


def _pieces(text: str) -> Iterator[_Piece]:
    seen: Phrases = set()
    lead_in: list[str] = []
    for sentence in sentences(text):
        for piece in _shorten(sentence):
            own = words(piece)
            # The two words before the piece let a one-word sentence echo too.
            phrases = trigrams(lead_in + own)
            yield _Piece(piece, len(own), echoed_words(phrases, seen, skip=len(lead_in)))
            seen.update(phrases)
            lead_in = (lead_in + own)[-2:]


def _shorten(sentence: str) -> list[str]:
    chunks = sentence.split(" ")
    if len(chunks) <= _LONGEST_PIECE:
        return [sentence]
    size = _LONGEST_PIECE // 2
    return [
        (" " if start else "") + " ".join(chunks[start : start + size])
        for start in range(0, len(chunks), size)
    ]
