"""What a text says, as a set of hashed n-grams: one bit for each, and none of the text.

The n-grams are stems (with common synonyms as one), four characters in a row (children misspell
the key words), and pairs of words in order. A negated word has other n-grams than the plain one.
"""

import re
import zlib
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.text.terms import meaning
from aes_sdk.core.text.words import FUNCTION_WORDS, Memo, hashes_of, words_by_line

Bits = NDArray[np.uint8]  # Packed, so one text takes SIZE / 8 bytes.

SIZE = 1 << 13
_CHARACTERS = 4
_STEM_BITS = 5  # So that a stem weighs as much as five other n-grams.
_PAIR_REACH = 3  # Words with meaning are paired with so many that follow.
_NEGATOR = (
    r"not(?! only)|no|never|nothing|none|neither|nor|cannot|without"
    r"|(?:do|does|did|is|are|was|were|ca|wo|ai|has|have|would|could|should)n'?t"
)
# A negator, and what it denies: up to eight words of its clause.
_NEGATION = re.compile(
    rf"\b(?:{_NEGATOR})\b((?: (?!(?:but|because|so|and|it|they)\b)[\w']+){{0,8}})"
)
_MIXER, _NEGATED = np.uint32(0x9E3779B1), np.uint32(0x5BD1E995)  # Any large odd numbers.
_NGRAM = np.dtype([("hash", "<u4"), ("kind", "u1")])
_SMALL_WORD, _WORD, _PART = range(3)  # The kinds. A word's first n-gram is its stem.


def with_negation(text: str) -> tuple[list[str], NDArray[np.bool_]]:
    """A normalised text's words, and which of them are denied. Every negator becomes "not"."""
    pieces = words_by_line(_NEGATION.split(text.lower()))  # Every second one is denied.
    for piece in pieces[:-1:2]:
        piece.append("not")
    is_denied = np.repeat(np.arange(len(pieces)) % 2 == 1, list(map(len, pieces)))
    return list(chain.from_iterable(pieces)), is_denied


def content_of(text: str) -> Bits:
    """The n-grams that a normalised text has."""
    words, is_denied = with_negation(text)
    ngrams = np.frombuffer(_MEMO.joined(words), _NGRAM)
    is_stem = ngrams["kind"] != _PART
    stems = ngrams["hash"][is_stem]
    meant = stems[ngrams["kind"][is_stem] == _WORD]
    singles = ngrams["hash"] + _NEGATED * is_denied[is_stem.cumsum() - 1]
    pairs = [meant[:-gap] * _MIXER + meant[gap:] for gap in range(1, _PAIR_REACH + 1)]
    hashes = np.concatenate([singles, stems[1:] * _MIXER - stems[:-1], *pairs])
    present = np.zeros(SIZE, bool)
    present[(hashes >> 16) % SIZE] = True
    return np.packbits(present)


def _ngrams_of(word: str) -> bytes:
    is_small = word in FUNCTION_WORDS and word != "not"
    ngrams = [(zlib.crc32(meaning(word).encode()), _SMALL_WORD if is_small else _WORD)]
    if not is_small:
        padded = f" {word} "
        parts = [padded[i : i + _CHARACTERS] for i in range(len(padded) - _CHARACTERS + 1)]
        parts += [f"{copy}:{meaning(word)}" for copy in range(1, _STEM_BITS)]
        ngrams += [(value, _PART) for value in hashes_of(parts).tolist()]
    return np.array(ngrams, _NGRAM).tobytes()


_MEMO = Memo(_ngrams_of)
