"""Tokenizing, on tokenizers 0.x and 1.x alike, and cutting an essay into windows."""

import json
from array import array
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import tokenizers
from numpy.typing import NDArray

from aes_sdk.core.system.forks import no_fork
from aes_sdk.core.text.memo import Memo

Ids = NDArray[np.int64]
Tokenize = Callable[[str], Ids]


def load_tokenizer(definition: str) -> Tokenize:
    """Return text -> ids from a tokenizer.json: never cut, padded, or read as special tokens."""
    tokenizer: Any = tokenizers.Tokenizer.from_str(definition)
    parts = json.loads(definition)
    word_by_word = _reads_word_by_word(parts)
    if hasattr(tokenizer, "compile"):
        tokenize = _compiled(tokenizer.compile())
    else:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True
        tokenize = _remembering(tokenizer) if word_by_word else partial(_encode, tokenizer)
    if word_by_word and parts["normalizer"]["lowercase"]:
        # The same ids in half the time: the tokenizer has less to change.
        return lambda text: tokenize(text.lower() if text.isascii() else text)
    return tokenize


def _compiled(tokenizer: Any) -> Tokenize:
    def tokenize(text: str) -> Ids:
        with no_fork:
            encoding = tokenizer.encode(
                text,
                add_special_tokens=False,
                encode_special_tokens=True,
                padding=None,
                truncation=None,
            )
        return np.from_dlpack(encoding.ids_dlpack).astype(np.int64)

    return tokenize


def _encode(tokenizer: Any, text: str) -> Ids:
    return np.array(tokenizer.encode(text, add_special_tokens=False).ids, np.int64)


def _reads_word_by_word(parts: dict[str, Any]) -> bool:
    kinds = [(parts.get(name) or {}).get("type") for name in ("normalizer", "pre_tokenizer")]
    plain = all(added["special"] for added in parts.get("added_tokens", ()))
    return plain and kinds == ["BertNormalizer", "BertPreTokenizer"]


def _remembering(tokenizer: Any) -> Tokenize:
    """tokenizers 0.x is ten times slower and keeps the GIL, so it sees each word only once."""
    pieces = tokenizer.model.tokenize

    def ids_of(word: str) -> bytes:
        if word.isascii() and word.isalpha() and word.islower():  # Nothing to change or split.
            return array("q", [piece.id for piece in pieces(word)]).tobytes()
        return _encode(tokenizer, word).tobytes()

    memo = Memo(ids_of)

    def tokenize(text: str) -> Ids:
        words = text.replace(",", " , ").replace(".", " . ").split(" ")
        return np.frombuffer(memo.joined(words), np.int64)

    return tokenize


@dataclass(frozen=True)
class Windowing:
    """The encoder's window: its size, and the special tokens that open and close it."""

    size: int
    prefix: tuple[int, ...]
    suffix: tuple[int, ...]
    truncate: bool = False  # Read only the first window, as both papers do.

    @property
    def room(self) -> int:
        """How many of an essay's tokens fit in a window."""
        return self.size - len(self.prefix) - len(self.suffix)

    def wrap(self, ids: Ids | list[int]) -> Ids:
        """These tokens between the special ones."""
        # "unsafe", because numpy takes an empty tuple for floats.
        return np.concatenate([self.prefix, ids, self.suffix], dtype=np.int64, casting="unsafe")

    def split(self, ids: Ids) -> list[Ids]:
        """Cover every token with windows of near-equal length."""
        if self.truncate or len(ids) <= self.room:
            return [self.wrap(ids[: self.room])]
        count = -(-len(ids) // self.room)
        count += count % 2  # Two cores then share one essay evenly.
        edges = [len(ids) * index // count for index in range(count + 1)]
        return [self.wrap(ids[start:end]) for start, end in pairwise(edges)]
