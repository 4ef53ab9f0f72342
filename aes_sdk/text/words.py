"""Words and sentences of a normalised text, found without regard to spacing."""

import re
import unicodedata
from itertools import pairwise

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


def word_counts(lines: list[str]) -> list[int]:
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
    return list(zip(sequence, sequence[1:], sequence[2:], strict=False))
