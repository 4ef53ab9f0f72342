"""A thread pool that survives a fork."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from aes_sdk.errors import InputError
from aes_sdk.model.cpus import available_cpus

_MOST_DEFAULT_THREADS = 8

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class Workers:
    def __init__(self, threads: int | None = None) -> None:
        if threads is not None and not (isinstance(threads, int) and threads >= 1):
            raise InputError(f"threads={threads!r} is no count. Give 1 or more, or None.")
        self.threads = threads or min(available_cpus(), _MOST_DEFAULT_THREADS)
        self._pool: ThreadPoolExecutor | None = None
        self._owner = 0

    def map(self, work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
        """Keep the order. `work` must not call `map` itself, or the pool could wait on itself."""
        if self.threads == 1 or len(items) < 2:
            return [work(item) for item in items]
        if self._pool is None or self._owner != os.getpid():  # A child inherits no threads.
            self._pool = ThreadPoolExecutor(self.threads, thread_name_prefix="aes-sdk")
            self._owner = os.getpid()
        return list(self._pool.map(work, items))


ONE_THREAD = Workers(1)
