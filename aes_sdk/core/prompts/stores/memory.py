"""Prompts that last as long as their process."""

import secrets
import threading
from collections.abc import Mapping
from typing import NamedTuple

from aes_sdk.core.system.forks import no_fork

_SWAPPING = threading.Lock()


class _Kept(NamedTuple):
    content: bytes
    stamp: str
    caches: dict[str, bytes]


class MemoryStore:
    """A PromptStore that writes nothing to disk."""

    def __init__(self) -> None:
        self._prompts: dict[str, _Kept] = {}

    def names(self) -> list[str]:
        """In the order in which they were added."""
        return list(self._prompts)

    def stamp(self, name: str) -> str | None:
        """A random token, drawn when the prompt last changed."""
        kept = self._prompts.get(name)
        return kept.stamp if kept else None

    def read(self, name: str) -> bytes | None:
        """The content, or None."""
        kept = self._prompts.get(name)
        return kept.content if kept else None

    def write(
        self, name: str, content: bytes, previous: bytes | None, caches: Mapping[str, bytes]
    ) -> bool:
        """Only if the content is still `previous`."""
        with no_fork, _SWAPPING:
            if self.read(name) != previous:
                return False
            self._prompts[name] = _Kept(content, secrets.token_hex(8), dict(caches))
        return True

    def delete(self, name: str) -> None:
        """Forget the prompt."""
        with no_fork, _SWAPPING:
            self._prompts.pop(name, None)

    def read_cache(self, name: str, key: str) -> bytes | None:
        """The cache, or None."""
        kept = self._prompts.get(name)
        return kept.caches.get(key) if kept else None

    def write_cache(self, name: str, content: bytes, key: str, cache: bytes) -> None:
        """Only if the prompt still has this content."""
        if (kept := self._prompts.get(name)) and kept.content == content:
            kept.caches[key] = cache


class Snapshot(MemoryStore):
    """A MemoryStore as it travels with a pickled Scorer: essays as numbers, without their text."""

    def read_cache(self, name: str, key: str) -> bytes | None:
        """Its one cache, also for another device: there is no text to encode again."""
        kept = self._prompts.get(name)
        return next(iter(kept.caches.values()), None) if kept else None
