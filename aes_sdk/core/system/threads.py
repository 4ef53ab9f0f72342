"""Threads that survive a fork and sleep while there is no work, and how many of them to use."""

import math
import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import Any, Generic, TypeVar

from aes_sdk.core.errors import InputError

_MOST_DEFAULT_THREADS = 8
_CGROUP, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class Workers:
    """A pool that starts its threads on first use, and again after a fork."""

    def __init__(self, threads: int | None = None) -> None:
        if threads is not None and not (isinstance(threads, int) and threads >= 1):
            cause = f"{threads!r} is no count of threads."
            raise InputError.coded("bad_threads", cause, "Set {threads} to 1 or more, or omit it.")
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
        pending, outcomes = list(enumerate(items)), dict[int, Outcome]()
        queue = iter(pending)  # A list's iterator gives each item to one thread only.

        def drain() -> None:
            try:
                for index, item in queue:
                    outcomes[index] = work(item)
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
        return [outcomes[index] for index in range(len(items))]


ONE_THREAD = Workers(1)


def available_cpus() -> int:
    """By the affinity mask and any container's quota. At least one."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, math.ceil(min(cores or 1, *map(_limit, _control_groups()))))


def _control_groups() -> set[PurePosixPath]:
    """A limit on any group above this process binds it too, as a systemd slice's does."""
    groups = {PurePosixPath()}
    with suppress(OSError, ValueError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                group = PurePosixPath(path.lstrip("/"))
                groups |= {group, *group.parents}
    return groups


def _limit(group: PurePosixPath) -> float:
    version_1 = [_CGROUP / "cpu" / group / f"cpu.cfs_{name}_us" for name in ("quota", "period")]
    for files in ([_CGROUP / group / "cpu.max"], version_1):
        try:
            quota, period = map(int, " ".join(file.read_text() for file in files).split())
        except (OSError, ValueError):  # No such cgroup version, or a quota of "max".
            continue
        if quota > 0:
            return quota / period
    return math.inf


class _NoFork:
    """A fork waits for all threads that are inside `with no_fork`, which must not be nested.

    onnxruntime, tokenizers and BLAS take locks while they run without the GIL. A child forked just
    then would inherit a lock that none of its threads can release.
    """

    def __init__(self) -> None:
        self._reset()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(
                before=self._close, after_in_parent=self._open, after_in_child=self._reset
            )

    def __enter__(self) -> None:
        with self._gate:
            self._inside.add(threading.get_ident())

    def __exit__(self, *_: object) -> None:
        self._inside.discard(threading.get_ident())

    def _reset(self) -> None:
        self._gate = threading.RLock()
        self._inside: set[int] = set()

    def _close(self) -> None:
        self._gate.acquire()
        while self._inside - {threading.get_ident()}:
            time.sleep(0.001)

    def _open(self) -> None:
        self._gate.release()


no_fork = _NoFork()


class lazy(Generic[Outcome]):
    """A cached_property without Python 3.11's lock, which all instances and a child would share."""

    def __init__(self, compute: Callable[[Any], Outcome]) -> None:
        self._compute = compute

    def __get__(self, instance: object, _: type | None = None) -> Outcome:
        if instance is None:
            raise AttributeError(self._compute.__name__)
        value = vars(instance)[self._compute.__name__] = self._compute(instance)
        return value


def import_before_forks(*names: str) -> None:
    """For modules that load on first use: a child forked mid-import would inherit its lock."""

    def load() -> None:
        for name in names if threading.active_count() > 1 else ():
            import_module(name)

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=load)
