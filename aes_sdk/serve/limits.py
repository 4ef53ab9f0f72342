"""How much the service takes at once. docs/developers/service.md states the same figures."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

from aes_sdk.formats.essays import Essay
from aes_sdk.formats.limits import MB, in_words
from aes_sdk.serve.errors import Refused

BATCH_ESSAYS = 1000
ESSAYS, CHARACTERS = 5000, 30_000_000  # In one prompt, class or upload.
PAGE = 200
BODY_SECONDS = 20  # The wait for each piece of a body.


class Capacity(NamedTuple):
    """The limits for one kind of request."""

    threads: int | None  # None is one for each core.
    requests: int  # Running or waiting.
    body: int  # Bytes of one request.
    bodies: int  # Bytes of all together.


CAPACITIES = {
    "score": Capacity(None, 128, 4 * MB, 128 * MB),
    "explain": Capacity(None, 128, 4 * MB, 128 * MB),  # Ten times as slow as a score.
    "batch": Capacity(None, 16, 16 * MB, 64 * MB),
    "upload": Capacity(2, 8, 200 * MB, 800 * MB),  # These wait on disk.
    "change": Capacity(2, 64, 16 * MB, 64 * MB),
    "read": Capacity(4, 128, 4 * MB, 64 * MB),
    "health": Capacity(2, 128, MB, 32 * MB),  # And the desk's files.
}


class Lane(ThreadPoolExecutor):
    """The threads and the bounded queue of one kind of request, so that no kind holds up another.

    Only the event loop changes the counts, so they need no lock.
    """

    def __init__(self, name: str, cores: int) -> None:
        self.name, self.capacity = name, CAPACITIES[name]
        self.requests = self._bytes = 0
        super().__init__(self.capacity.threads or cores, f"aes-{name}")

    def check_body(self, size: int) -> None:
        """Refuse a body that is too large."""
        if size > self.capacity.body:
            most = in_words(self.capacity.body)
            raise Refused("too_large", f"This request's body may be {most}. Send it in parts.")

    @contextmanager
    def reserve(self, size: int | None) -> Iterator[None]:
        """Hold a place for a request before its body is read. None is an unknown size."""
        size = self.capacity.body if size is None else size
        self.check_body(size)
        if self.requests >= self.capacity.requests or self._bytes + size > self.capacity.bodies:
            raise Refused("overloaded", "Too much work is waiting. Nothing was done: try again.")
        self.requests, self._bytes = self.requests + 1, self._bytes + size
        try:
            yield
        finally:
            self.requests, self._bytes = self.requests - 1, self._bytes - size


def check_size(what: str, essays: int, characters: int, remedy: str) -> None:
    """Refuse a prompt, class or upload that would hold too much."""
    if essays > ESSAYS or characters > CHARACTERS:
        raise Refused(
            "too_large",
            f"{what} may hold {ESSAYS:,} essays, and {CHARACTERS:,} characters in all. {remedy}",
        )


class UploadLimit:
    """Counts the essays of one request's files, and refuses as soon as they hold too much."""

    essays = characters = 0

    def __call__(self, essays: Iterable[Essay]) -> Iterator[Essay]:
        """The same essays."""
        for essay in essays:
            self.essays += 1
            self.characters += sum(map(len, essay.record.cells.values()))
            check_size("An upload", self.essays, self.characters, "Send it in parts.")
            yield essay
