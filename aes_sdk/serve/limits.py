"""How much the service takes at once. docs/developers/service.md states the same figures."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from aes_sdk.formats.essays import Essay
from aes_sdk.formats.limits import MB, in_words
from aes_sdk.serve.errors import Refused
from aes_sdk.serve.fair import FairPool

BATCH_ESSAYS = 1000
ESSAYS, CHARACTERS = 5000, 30_000_000  # In one prompt, class or upload.
PAGE = 200
BODY_SECONDS = 20  # The wait for each piece of a body.
_PAUSE, _MOST_PAUSES = 0.02, 100  # Seconds, and how often one step of background work waits.


class Capacity(NamedTuple):
    """One tenant's limits for one kind of request."""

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
    "launch": Capacity(8, 512, MB, 64 * MB),  # LTI's, which may wait for a platform's keys.
    "student": Capacity(4, 1024, 2 * MB, 128 * MB),
    "student_upload": Capacity(2, 64, 30 * MB, 400 * MB),
    "platform": Capacity(4, 32, MB, 16 * MB),  # Reading and posting grades.
    "health": Capacity(2, 128, MB, 32 * MB),  # And the desk's files.
    "keys": Capacity(4, 1024, 0, 0),  # Any request, while its key is looked up.
}


class Lane(FairPool):
    """The threads and the bounded queues of one kind of request, so that no kind holds up another.

    Only the event loop changes the counts, so they need no lock.
    """

    def __init__(self, name: str, cores: int) -> None:
        self.name, self.capacity = name, CAPACITIES[name]
        self.requests = 0
        self._requests, self._bytes = Counter[str | None](), Counter[str | None]()  # By tenant.
        super().__init__(self.capacity.threads or cores, name)

    def check_body(self, size: int) -> None:
        """Refuse a body that is too large."""
        if size > self.capacity.body:
            most = in_words(self.capacity.body)
            raise Refused("too_large", f"This request's body may be {most}. Send it in parts.")

    @contextmanager
    def reserve(self, tenant: str | None = None, size: int | None = 0) -> Iterator[None]:
        """Hold a place for a request before its body is read. None is an unknown size.

        What other tenants hold counts half, so that no tenant can take the last places.
        """
        size = self.capacity.body if size is None else size
        requests, bodies = (
            (held[tenant] + held.total()) / 2 for held in (self._requests, self._bytes)
        )
        if requests + 1 > self.capacity.requests or bodies + size > self.capacity.bodies:
            raise Refused("overloaded", "Too much work is waiting. Nothing was done: try again.")
        self._count(tenant, 1, size)
        try:
            yield
        finally:
            self._count(tenant, -1, -size)

    def _count(self, tenant: str | None, requests: int, size: int) -> None:
        self.requests += requests
        self._requests += Counter({tenant: requests})  # This drops a count of zero.
        self._bytes += Counter({tenant: size})


def give_way(*lanes: Lane) -> None:
    """Before a step of background work, wait a little while requests pile up in these lanes."""
    for _ in range(_MOST_PAUSES):
        if sum(lane.requests for lane in lanes) < 2:
            return
        time.sleep(_PAUSE)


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
