"""The way back from a normalised text to the one it was made from. Scoring never needs it."""

import unicodedata
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.text.words import normalise_plain, with_plain_punctuation


def origins(source: str, normalised: str) -> NDArray[np.int64]:
    """For each character of `normalised`, the position in `source` that it comes from."""
    before, after = code_points(with_plain_punctuation(source)), code_points(normalised)
    written, is_written = np.flatnonzero(before > ord(" ")), after != ord(" ")
    if not np.array_equal(before[written], after[is_written]):
        return np.array(_paired_off(source, normalised), np.int64)
    # Only the spaces have changed. Each stands just after the character before it.
    return np.asarray(written[is_written.cumsum() - 1] + ~is_written)


def code_points(text: str) -> NDArray[np.uint32]:
    """A number for each character."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _paired_off(source: str, normalised: str) -> list[int]:
    """Normalising keeps every letter and digit in order, so those are paired off.

    Any other character is looked for before the next pair, and one that was put in stands where
    the source does then.
    """
    pieces = [
        (piece, index) for index, character in enumerate(source) for piece in _decomposed(character)
    ]
    positions, cursor = [], 0
    for character in normalised:
        found = []
        for piece in unicodedata.normalize("NFKD", character):
            match = _next_like(piece, pieces, cursor)
            if match is not None:
                found.append(pieces[match][1])
                cursor = match + 1
        put_in = pieces[cursor][1] if cursor < len(pieces) else max(len(source) - 1, 0)
        positions.append(found[0] if found else put_in)
    return positions


@lru_cache(maxsize=4096)
def _decomposed(character: str) -> str:
    if character.isspace():
        return " "
    return unicodedata.normalize("NFKD", normalise_plain(character))


def _next_like(piece: str, pieces: list[tuple[str, int]], cursor: int) -> int | None:
    for index in range(cursor, len(pieces)):
        other = pieces[index][0]
        if other == piece or (other.isalnum() and piece.isalnum()):  # It may be a look-alike.
            return index
        if other.isalnum():
            break
    return None
