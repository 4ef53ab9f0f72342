"""Keeps classes' drafts up to date behind the requests, which never wait for it."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from aes_sdk.classes.drafting import Progress, draft_class, is_drafted
from aes_sdk.classes.storage import Classes, Classroom
from aes_sdk.core.errors import UnknownClassError
from aes_sdk.core.model.remembering import Memory
from aes_sdk.core.prompts.fits import Recent
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.serve.errors import log_fault

_CLASSES_AT_ONCE, _ESSAYS_REMEMBERED = 2, 6000
_PAUSE_AFTER_A_FAULT = 20  # Seconds.


class _Stopped(Exception):
    """The service is ending, or the class has been deleted."""


class Drafter:
    """The database alone says what is out of date, so a kill or another instance loses nothing."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._lock, self._is_open = engine, threading.Lock(), True
        self._pool = ThreadPoolExecutor(_CLASSES_AT_ONCE, thread_name_prefix="aes-draft")
        self._working: dict[str, Progress] = {}
        self._memories: Recent[Memory] = Recent(_ESSAYS_REMEMBERED)
        self._failed: Recent[float] = Recent(_ESSAYS_REMEMBERED)

    def keep_up(self, classes: Classes, room: Classroom) -> dict[str, Any]:
        """Set to work if the drafts are out of date, and say how far they are."""
        if is_drafted(classes, room, self._engine):
            return {"state": "ready", "done": 0, "total": 0}
        if time.monotonic() < (self._failed.get(room.id) or 0):
            return {"state": "failed", "done": 0, "total": 0}
        with self._lock:
            if self._is_open and room.id not in self._working:
                self._working[room.id] = progress = Progress()
                self._pool.submit(self._work, classes, room.id, progress)
            return {"state": "working", **vars(self._working.get(room.id, Progress()))}

    def forget(self, class_id: str) -> None:
        """For a class that has been deleted."""
        with self._lock:
            self._working.pop(class_id, None)
            self._memories.forget(class_id)

    def close(self) -> None:
        """Break off all work."""
        with self._lock:
            self._is_open = False
        self._pool.shutdown(cancel_futures=True)

    def _work(self, classes: Classes, class_id: str, progress: Progress) -> None:
        def go_on() -> None:
            if not (self._is_open and class_id in self._working):
                raise _Stopped

        try:
            with suppress(_Stopped, UnknownClassError):
                while not is_drafted(classes, room := classes.open(class_id), self._engine):
                    memory = self._memories.get(class_id) or {}
                    memory = draft_class(classes, room, self._engine, memory, progress, go_on)
                    with self._lock:
                        go_on()
                        self._memories.put(class_id, memory, len(memory))
        except Exception as error:
            log_fault(error)
            self._failed.put(class_id, time.monotonic() + _PAUSE_AFTER_A_FAULT)
        finally:
            with self._lock:
                self._working.pop(class_id, None)
