"""Words and sentences of a normalised text, found without regard to spacing."""

import re
import unicodedata

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:'[a-z0-9]+)*")
# A stop after a lone letter is an initial; one between digits is a decimal point.
_SENTENCE_END = re.compile(r"[.!?](?<!\b[A-Za-z]\.)(?!(?<=\d\.)\d)[.!?\"')]*")
_ACCENT = re.compile("[\u0300-\u036f]")


def words(text: str) -> list[str]:
    """Lower-case words without accents, so that an added accent makes no new word."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFD", text.lower())))


def sentences(text: str) -> list[str]:
    """Cut after each closing stop. The pieces join up to the text again."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    pieces = (text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece for piece in pieces if piece]


def trigrams(sequence: list[str]) -> list[tuple[str, str, str]]:
    return list(zip(sequence, sequence[1:], sequence[2:], strict=False))
