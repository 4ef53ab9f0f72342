"""Threads that survive a fork, and sleep while there is no work."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from aes_sdk.core.errors import InputError
from aes_sdk.core.system.cpus import available_cpus

_MOST_DEFAULT_THREADS = 8

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class Workers:
    """A pool that starts its threads on first use, and again after a fork."""

    def __init__(self, threads: int | None = None) -> None:
        if threads is not None and not (isinstance(threads, int) and threads >= 1):
            raise InputError(f"threads={threads!r} is no count. Give 1 or more, or None.")
        self.threads = threads or min(available_cpus(), _MOST_DEFAULT_THREADS)
        self._pool: ThreadPoolExecutor | None = None
        self._owner = 0

    def submit(self, work: Callable[[], Outcome]) -> Future[Outcome]:
        """Run it on one of the pool's threads."""
        if self._pool is None or self._owner != os.getpid():  # A child inherits no threads.
            self._pool = ThreadPoolExecutor(self.threads, thread_name_prefix="aes-sdk")
            self._owner = os.getpid()
        return self._pool.submit(work)

    def map(self, work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
        """Keep the order. The caller works too, so it never waits for a pool that is busy."""
        if self.threads == 1 or len(items) < 2:
            return [work(item) for item in items]
        pending, outcomes = deque(range(len(items))), dict[int, Outcome]()

        def drain() -> None:
            try:
                while (at := _take(pending)) is not None:
                    outcomes[at] = work(items[at])
            finally:  # An error or Ctrl-C in one thread stops the others too.
                pending.clear()

        helpers = []
        with suppress(RuntimeError):  # No thread can start, as while the interpreter exits.
            for _ in range(min(self.threads, len(items)) - 1):
                helpers.append(self.submit(drain))
        drain()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        return [outcomes[at] for at in range(len(items))]


def _take(pending: deque[int]) -> int | None:
    try:
        return pending.popleft()
    except IndexError:
        return None


ONE_THREAD = Workers(1)
