"""Tokenizing, on tokenizers 0.x and 1.x alike, and cutting an essay into windows."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import tokenizers
from numpy.typing import NDArray

Ids = NDArray[np.int64]


def load_tokenizer(definition: str) -> Callable[[str], list[int]]:
    """Return text -> ids from a tokenizer.json: never cut, padded, or read as special tokens."""
    tokenizer: Any = tokenizers.Tokenizer.from_str(definition)
    options: dict[str, Any] = {"add_special_tokens": False}
    if hasattr(tokenizer, "compile"):
        tokenizer = tokenizer.compile()
        options |= {"encode_special_tokens": True, "padding": None, "truncation": None}
    else:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True

    def encode(text: str) -> list[int]:
        ids: list[int] = tokenizer.encode(text, **options).ids
        return ids

    return encode


@dataclass(frozen=True)
class Windowing:
    """The encoder's window: its size, and the special tokens that open and close it."""

    size: int
    prefix: tuple[int, ...]
    suffix: tuple[int, ...]
    truncate: bool = False  # Read only the first window, as both papers do.

    @property
    def room(self) -> int:
        return self.size - len(self.prefix) - len(self.suffix)

    def wrap(self, ids: list[int]) -> Ids:
        return np.array([*self.prefix, *ids, *self.suffix], dtype=np.int64)

    def split(self, ids: list[int]) -> list[Ids]:
        """Cover every token with windows of near-equal length."""
        if self.truncate:
            return [self.wrap(ids[: self.room])]
        count = max(1, -(-len(ids) // self.room))
        if count > 1:
            count += count % 2  # Two cores then share one essay evenly.
        edges = [len(ids) * index // count for index in range(count + 1)]
        return [self.wrap(ids[start:end]) for start, end in pairwise(edges)]
