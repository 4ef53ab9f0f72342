"""Threads that tenants share, so that one with much work never holds up one with little."""

import threading
from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

_OWNERS_AT_ONCE = 8  # Beyond that many busy ones, they take turns.

Value = TypeVar("Value")
_Job = tuple[Future[Any], Callable[[], object]]


class FairPool:
    """Each owner has a queue, and at most `threads` of its jobs run at once.

    Another owner's job starts at once on a further thread, and the system shares out the cores.
    """

    def __init__(self, threads: int, name: str) -> None:
        self._threads, self._lock = threads, threading.Lock()
        self._pool = ThreadPoolExecutor(threads * _OWNERS_AT_ONCE, f"aes-{name}")
        self._started: dict[Hashable, int] = {}
        self._waiting: dict[Hashable, deque[_Job]] = {}

    def submit(
        self, owner: Hashable, work: Callable[..., Value], *arguments: object
    ) -> Future[Value]:
        """Run it in the owner's turn."""
        future: Future[Value] = Future()
        with self._lock:
            self._waiting.setdefault(owner, deque()).append((future, partial(work, *arguments)))
            self._start_next(owner, 0)
        return future

    def close(self) -> None:
        """Cancel the jobs that wait for their owner's turn, and finish the others."""
        with self._lock:
            for queue in self._waiting.values():
                while queue:
                    queue.pop()[0].cancel()
        self._pool.shutdown()

    def _start_next(self, owner: Hashable, finished: int) -> None:
        started, queue = self._started.pop(owner, 0) - finished, self._waiting.pop(owner)
        if queue and started < self._threads:
            self._pool.submit(self._run, owner, *queue.popleft())
            started += 1
        if started:
            self._started[owner], self._waiting[owner] = started, queue

    def _run(self, owner: Hashable, future: Future[Any], work: Callable[[], object]) -> None:
        try:
            if future.set_running_or_notify_cancel():
                future.set_result(work())
        except BaseException as error:
            future.set_exception(error)
        with self._lock:
            self._start_next(owner, 1)
