"""Where users' prompts are kept. A store holds bytes, and knows nothing of essays or models."""

import secrets
import threading
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple, Protocol, runtime_checkable

from aes_sdk.core.errors import InputError
from aes_sdk.core.system.threads import no_fork

_SWAPPING = threading.Lock()


@runtime_checkable
class PromptStore(Protocol):
    """One tenant's prompts. `aes_sdk.testing.check_store` tests an implementation.

    Any number of threads may share a store, and it travels with a pickled Scorer. A name may be
    any str, and two that differ at all are two prompts. Raise StoreError if it cannot be reached.
    """

    def names(self) -> Iterable[str]:
        """The names of all prompts, in any order."""

    def stamp(self, name: str) -> Hashable | None:
        """A value that changes whenever the content does, or None if there is no such prompt.

        It is asked before every score, so it must be quick.
        """

    def read(self, name: str) -> bytes | None:
        """The content, or None if there is no such prompt."""

    def write(
        self, name: str, content: bytes, previous: bytes | None, caches: Mapping[str, bytes]
    ) -> bool:
        """If the content is still `previous`, replace it and all its caches, and return True.

        `previous=None` means a new prompt. Of several writers with one `previous`, one succeeds.
        """

    def delete(self, name: str) -> None:
        """Delete the prompt and its caches, if there is one."""

    def read_cache(self, name: str, key: str) -> bytes | None:
        """What a model has learned of the prompt, or None. A store may forget any cache."""

    def write_cache(self, name: str, content: bytes, key: str, cache: bytes) -> None:
        """Keep one more cache, but only if the prompt still has this content."""


def checked_store(store: object) -> PromptStore:
    """Return the store. Raise InputError if it is no PromptStore, but a path or URL, say."""
    if isinstance(store, type) or not isinstance(store, PromptStore):
        raise InputError(
            f"A {type(store).__name__} is not a PromptStore. Give a MemoryStore(), a "
            "FolderStore(path), an aes_sdk.sql.SqlStore(url), or an object with their methods."
        )
    return store


class _Kept(NamedTuple):
    content: bytes
    stamp: str
    caches: dict[str, bytes]


class MemoryStore:
    """A PromptStore that writes nothing to disk."""

    def __init__(self) -> None:
        self._prompts: dict[str, _Kept] = {}

    def names(self) -> list[str]:
        """The names, in the order in which they were added."""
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
        """Write, if the content is still `previous`."""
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
        """Keep the cache, if the prompt still has this content."""
        if (kept := self._prompts.get(name)) and kept.content == content:
            kept.caches[key] = cache


class Snapshot(MemoryStore):
    """A MemoryStore as it travels with a pickled Scorer: essays as numbers, without their text."""

    def read_cache(self, name: str, key: str) -> bytes | None:
        """The only cache, whatever the key: there is no text to encode for another device."""
        kept = self._prompts.get(name)
        return next(iter(kept.caches.values()), None) if kept else None
