"""Where users' prompts are kept. A store holds bytes, and knows nothing of essays or models."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Protocol, runtime_checkable


@runtime_checkable
class PromptStore(Protocol):
    """One tenant's prompts. `aes_sdk.testing.check_store` tests an implementation.

    Any number of threads may share a store, and it travels with a pickled Scorer. A name may be
    any str, and two that differ at all are two prompts. Raise StoreError if it cannot be reached.
    """

    def names(self) -> Iterable[str]:
        """Of all prompts, in any order."""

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

        None stands for no such prompt. Of several writers with one `previous`, one succeeds.
        """

    def delete(self, name: str) -> None:
        """Delete the prompt and its caches, if there is one."""

    def read_cache(self, name: str, key: str) -> bytes | None:
        """What a model has learned of the prompt, or None. A store may forget any cache."""

    def write_cache(self, name: str, content: bytes, key: str, cache: bytes) -> None:
        """Keep one more cache, but only if the prompt still has this content."""
