"""Each kind of work has its own threads and its own bounded queue, so none holds up another."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from aes_sdk.formats.limits import in_words
from aes_sdk.serve.errors import Code, Refused
from aes_sdk.serve.limits import Room

Outcome = TypeVar("Outcome")


class Threads:
    """Work that would block the event loop."""

    def __init__(self, name: str, count: int) -> None:
        self._pool = ThreadPoolExecutor(count, thread_name_prefix=f"aes-{name}")

    async def run(self, work: Callable[[], Outcome]) -> Outcome:
        """On the next free thread."""
        return await asyncio.get_running_loop().run_in_executor(self._pool, work)


class Lane(Threads):
    """Only the event loop counts, so it needs no lock."""

    def __init__(self, name: str, threads: int, room: Room) -> None:
        super().__init__(name, threads)
        self.name, self.room = name, room
        self.requests = self._bytes = 0

    def check_size(self, size: int) -> None:
        """Refuse a body that is too large."""
        if size > self.room.body:
            raise Refused(
                Code.TOO_LARGE,
                f"This request's body may be {in_words(self.room.body)}. Send it in parts.",
            )

    @contextmanager
    def place(self, size: int | None) -> Iterator[None]:
        """Hold a place for a request, before its body is read. None is a size that is not known."""
        size = self.room.body if size is None else size
        self.check_size(size)
        if self.requests >= self.room.requests or self._bytes + size > self.room.bodies:
            raise Refused(Code.OVERLOADED, "Too much work is waiting. Nothing was done: try again.")
        self.requests, self._bytes = self.requests + 1, self._bytes + size
        try:
            yield
        finally:
            self.requests, self._bytes = self.requests - 1, self._bytes - size
