"""What a text says, as a set of hashed n-grams: one bit for each, and none of the text.

The n-grams are stems (with common synonyms as one), pairs of them in order, and, as children
misspell the key words, four characters in a row and a word's first sounds. A negated word has
other n-grams than the plain one.
"""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.text.spelling import sound
from aes_sdk.core.text.terms import meaning
from aes_sdk.core.text.words import FUNCTION_WORDS, Memo, hashes_of, words_by_line

Bits = NDArray[np.uint8]  # Packed, so one text takes SIZE / 8 bytes.
Vectors = NDArray[np.float32]

_BITS = 13
SIZE = 1 << _BITS
_CHARACTERS = 4
_STEM_BITS, _SOUND_BITS = 5, 3  # So that these weigh as much as so many other n-grams.
_PAIR_REACH = 3  # Words with meaning are paired with so many that follow.
_NEGATOR = (
    r"not(?! only)|no|never|nothing|none|neither|nor|cannot|without"
    r"|(?:do|does|did|is|are|was|were|ca|wo|ai|has|have|would|could|should)n'?t"
)
_NEW_CLAUSE = r"but|because|so|and|it|they|(?<=\bno )(?:the|an?|he|she|we|you|i|there|that|this)"
# A negator, and what it denies: up to eight words of its clause.
_NEGATION = re.compile(rf"\b(?:{_NEGATOR})\b((?: (?!(?:{_NEW_CLAUSE})\b)[\w']+){{0,8}})")
_MIXER, _NEGATED = np.uint32(0x9E3779B1), np.uint32(0x5BD1E995)  # Any large odd numbers.
# The kinds of n-gram, which are kept in a hash's two lowest bits. A word's first is its stem.
_SMALL_WORD, _WORD, _PART = range(3)
# Of an n-gram of the assignment, in the fit and in the answer: restating the question says little.
_GIVEN_WEIGHTS = (0.6, 0.1)
# Between none, where a longer answer can only gain, and the cosine's 0.5.
_LENGTH_POWER = 0.2
_ENOUGH = 0.22  # An answer in other words that has this share of the n-grams is mostly right.


class Wanted(NamedTuple):
    """What the teacher's own texts say about the n-grams."""

    emphasis: Vectors  # The factor of each.
    points: Vectors  # A row for the answer or for each key point, which adds up to 1.

    @classmethod
    def of(cls, assignment: Bits, points: Sequence[Bits]) -> "Wanted":
        """From the content of the assignment, and of the answer or each key point."""
        is_given = np.unpackbits(assignment)
        emphasis, weights = (np.where(is_given, w, 1).astype(np.float32) for w in _GIVEN_WEIGHTS)
        rows = np.unpackbits(np.array(points, np.uint8).reshape(-1, SIZE // 8), axis=1) * weights
        return cls(emphasis, rows / rows.sum(axis=1, keepdims=True).clip(1))

    def vectors(self, content: Bits) -> Vectors:
        """For one essay, or a row for each."""
        vectors = np.unpackbits(content, axis=-1) * self.emphasis
        vectors *= np.maximum(np.vecdot(vectors, vectors), 1)[..., None] ** -_LENGTH_POWER
        return np.asarray(vectors)

    def likeness(self, content: Bits) -> float:
        """How much of the answer, or of the key points, an essay gives, on 0-1."""
        if not len(self.points):
            return 0.0
        present = np.unpackbits(content).astype(np.float32)
        by_chance = min(float(present.mean()), 0.99)  # A long essay sets many bits.
        shares = (np.vecdot(self.points, present) - by_chance) / (1 - by_chance)
        return float(np.tanh(shares.clip(0) / _ENOUGH).mean())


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
    ngrams = np.frombuffer(_MEMO.joined(words), np.uint32)
    firsts = np.flatnonzero(ngrams & _PART == 0)
    stems = ngrams[firsts]
    meant = stems[stems & _WORD > 0]
    singles = ngrams + (_NEGATED * is_denied).repeat(np.diff(firsts, append=len(ngrams)))
    pairs = [meant[:-gap] * _MIXER + meant[gap:] for gap in range(1, _PAIR_REACH + 1)]
    hashes = np.concatenate([singles, stems[1:] * _MIXER - stems[:-1], *pairs])
    present = np.zeros(SIZE, bool)
    present.put(hashes >> (32 - _BITS), True)
    return np.packbits(present)


def _ngrams_of(word: str) -> bytes:
    if word in FUNCTION_WORDS and word != "not":
        return (hashes_of([meaning(word)]) << 2 | _SMALL_WORD).tobytes()
    padded = f" {word} "
    ngrams = [f"{copy}:{meaning(word)}" for copy in range(_STEM_BITS)]
    ngrams += [padded[i : i + _CHARACTERS] for i in range(len(padded) - _CHARACTERS + 1)]
    if len(word) > _CHARACTERS:
        ngrams += [f"{copy}~{sound(word)[:_CHARACTERS]}" for copy in range(_SOUND_BITS)]
    kinds = np.array([_WORD] + [_PART] * (len(ngrams) - 1), np.uint32)
    # CRC-32 is linear, so without the mixer two words that share one bit would share all five.
    return (hashes_of(ngrams) * _MIXER << 2 | kinds).tobytes()


_MEMO = Memo(_ngrams_of)
