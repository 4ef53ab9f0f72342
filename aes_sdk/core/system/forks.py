"""Keeps a fork from falling in the middle of another thread's native call or import.

onnxruntime, tokenizers and BLAS take locks of their own while they run without the GIL, and so does
an import. A child forked just then would inherit a lock that no thread of its own can release.
"""

import os
import threading
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class _NoFork:
    """Any number of threads may be inside `with no_fork`, and a fork waits for them. No nesting."""

    def __init__(self) -> None:
        self._reset()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(
                before=self._close, after_in_parent=self._open, after_in_child=self._reset
            )

    def __enter__(self) -> None:
        with self._door:
            self._inside.add(threading.get_ident())

    def __exit__(self, *_: object) -> None:
        self._inside.discard(threading.get_ident())

    def _reset(self) -> None:
        self._door = threading.RLock()
        self._inside: set[int] = set()

    def _close(self) -> None:
        self._door.acquire()
        while self._inside - {threading.get_ident()}:
            time.sleep(0.001)

    def _open(self) -> None:
        self._door.release()


no_fork = _NoFork()


class lazy(Generic[Value]):
    """A cached_property without Python 3.11's lock, which all instances and a child would share."""

    def __init__(self, work_out: Callable[[Any], Value]) -> None:
        self._work_out = work_out

    def __get__(self, instance: object, _: type | None = None) -> Value:
        if instance is None:
            raise AttributeError(self._work_out.__name__)
        value = vars(instance)[self._work_out.__name__] = self._work_out(instance)
        return value


def import_before_forks(*names: str) -> None:
    """For modules that load on first use, which another thread could be doing at any fork."""

    def load() -> None:
        for name in names if threading.active_count() > 1 else ():
            import_module(name)

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=load)
