"""Words and sentences of a normalised text, and the hashes by which a bundle knows words."""

import re
import unicodedata
import zlib
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
# The same words from ASCII, several times faster: blank out all else, and split.
_ONLY_WORDS = bytes(
    ord(letter.lower() if letter.isascii() and (letter.isalnum() or letter in "'\n") else " ")
    for letter in map(chr, range(256))
)
_QUOTE = re.compile(r"'(?:(?![a-z0-9])|(?<![a-z0-9]'))")
# A stop after a lone letter is an initial; one between digits is a decimal point.
_SENTENCE_END = re.compile(r"[.!?](?<!\b[A-Za-z]\.)(?!(?<=\d\.)\d)[.!?\"')]*")
_ACCENT = re.compile("[\u0300-\u036f]")


def words(text: str) -> list[str]:
    """Lower-case words without accents, so that an added accent makes no new word."""
    if text.isascii():
        return _only_words(text).split()
    return _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFD", text.lower())))


def has_words(text: str) -> bool:
    """Whether `words` would find any, without finding them all."""
    return bool(_WORD.search(text))


def word_counts(lines: list[str]) -> list[int]:
    """How many words each line has."""
    if (text := "\n".join(lines)).isascii():
        return list(map(len, map(str.split, _only_words(text).split("\n"))))[: len(lines)]
    return [len(words(line)) for line in lines]


def _only_words(text: str) -> str:
    plain = text.encode().translate(_ONLY_WORDS).decode()
    return _QUOTE.sub(" ", plain) if "'" in plain else plain


def sentences(text: str) -> list[str]:
    """Cut after each closing stop. The pieces join up to the text again."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    return [text[start:end] for start, end in pairwise([0, *ends, len(text)]) if start < end]


def trigrams(sequence: list[str]) -> list[tuple[str, str, str]]:
    """Every three words in a row."""
    return list(zip(sequence, sequence[1:], sequence[2:], strict=False))


Hashes = NDArray[np.uint32]


def hashes_of(strings: Iterable[str]) -> Hashes:
    """The CRC-32 of each."""
    return np.array([zlib.crc32(string.encode()) for string in strings], dtype=np.uint32)


def positions_in(known: Hashes, wanted: Hashes) -> NDArray[np.intp]:
    """Where the wanted hashes stand among the sorted known ones. Unknown ones are left out."""
    positions = np.searchsorted(known, wanted).clip(max=len(known) - 1)
    return np.asarray(positions[known[positions] == wanted])
