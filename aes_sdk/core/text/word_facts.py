"""An essay's words as arrays, made once for the repeats, the features and the flags."""

import re
import struct
import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.text.english import FUNCTION_WORDS
from aes_sdk.core.text.memo import Memo
from aes_sdk.core.text.words import Hashes

Positions = NDArray[np.int64]

_STEM_LETTERS = 6
_CONSONANT = "[bcdfghjklmnpqrstvwxz]"
_MASH = re.compile(
    rf"^{_CONSONANT}{{4}}|{_CONSONANT}{{6}}|^{_CONSONANT}{{3}}$|([a-z])\1\1|[a-z]{{30}}"
    r"|asd|sdf|dfg|fgh|ghj|hjk|jkl|lkj|kjh|dsa|qwe|uiop|zxc|xcv|cvb|vbn"
)
# An identity is compared only with others of the same process.
_FACTS = np.dtype(
    [("identity", "<i8"), ("length", "<i4"), ("stem", "<u4")]
    + [(name, "?") for name in ("is_term", "is_function", "is_mash")],
    align=True,
)
_PACK = struct.Struct("<qiI???5x").pack
_MIXER = 0x2545F4914F6CDD1D  # Any large odd number makes a phrase's identity from its words'.


def _facts_of(word: str) -> bytes:
    stem = zlib.crc32(word.removesuffix("'s").removesuffix("s")[:_STEM_LETTERS].encode())
    is_function = word in FUNCTION_WORDS
    is_term = not is_function and word.replace("'", "").isalpha()
    return _PACK(hash(word), len(word), stem, is_term, is_function, _MASH.search(word))


_MEMO = Memo(_facts_of)


class Repeats(NamedTuple):
    """Where something is used again, and where it was last used before, in no order."""

    again: Positions
    before: Positions


class WordFacts(NamedTuple):
    """The first arrays have a value for each word."""

    words: list[str]
    lengths: NDArray[np.int32]
    is_function: NDArray[np.bool_]
    is_mash: NDArray[np.bool_]
    terms: Hashes  # The stems of the words that carry a topic. Hashes, so a bundle holds no words.
    repeated_words: Repeats
    repeated_phrases: Repeats  # Of three words, by where they start.

    @classmethod
    def of(cls, words: list[str]) -> "WordFacts":
        """From words as `words` gives them."""
        facts = np.frombuffer(_MEMO.joined(words), _FACTS)
        ids = facts["identity"]
        return cls(
            words,
            facts["length"],
            facts["is_function"],
            facts["is_mash"],
            facts["stem"][facts["is_term"]],
            _repeats(ids),
            _repeats((ids[:-2] * _MIXER + ids[1:-1]) * _MIXER + ids[2:]),
        )


def _repeats(identities: Positions) -> Repeats:
    """With each position in its identity's lowest bits, one plain sort finds them all."""
    low_bits = (1 << len(identities).bit_length()) - 1
    keys = identities & ~low_bits
    keys |= np.arange(len(keys))
    keys.sort()
    positions = keys & low_bits
    keys -= positions
    same = keys[1:] == keys[:-1]
    return Repeats(positions[1:][same], positions[:-1][same])
