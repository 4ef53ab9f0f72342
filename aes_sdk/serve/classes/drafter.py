"""Keeps classes' drafts up to date in the background, so that no request waits for them."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from aes_sdk.classroom.drafts import NO_DRAFTS, Drafter, Drafts, Progress, drafts_key
from aes_sdk.classroom.model import Classroom
from aes_sdk.core.errors import UnknownClassError
from aes_sdk.core.prompts.library import LruCache
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.serve.errors import log_fault
from aes_sdk.sql.classes import SqlClasses

_CLASSES_AT_ONCE, _ESSAYS_CACHED = 2, 6000
_PAUSE_AFTER_A_FAULT = 20  # Seconds.


class _Stopped(Exception):
    """The service is ending, or the class has been deleted."""


@dataclass
class _Cached:
    drafter: Drafter
    drafts: Drafts = NO_DRAFTS
    submissions: object = None  # Those that `drafts` can explain.
    retry_at: float = 0


class BackgroundDrafter:
    """The database alone says what is out of date, so a kill or another instance loses nothing."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._lock, self._is_open = engine, threading.Lock(), True
        self._pool = ThreadPoolExecutor(_CLASSES_AT_ONCE, "aes-draft")
        self._working: dict[str, Progress] = {}
        self._cache: LruCache[_Cached] = LruCache(_ESSAYS_CACHED)

    def drafts(self, classes: SqlClasses, room: Classroom) -> Drafts:
        """The newest that there are, which may be out of date."""
        cached = self._cached(room)
        if cached.drafts.key != self._key(classes, room):
            stored = classes.drafts(room.id)
            is_same = stored and stored["key"] == cached.drafts.key
            if not (is_same and cached.submissions == room.submissions):
                earlier = classes.some(room.settings.learns_from)
                cached.drafts = cached.drafter.restore(room, earlier, stored)
                cached.submissions = room.submissions
        return cached.drafts

    def progress(self, classes: SqlClasses, room: Classroom, drafts: Drafts) -> dict[str, object]:
        """Say how far the drafts are, and set to work if they are out of date."""
        if room.settings.rubric is None or drafts.key == self._key(classes, room):
            return {"state": "ready", "done": 0, "total": 0}
        if time.monotonic() < (cached := self._cached(room)).retry_at:
            return {"state": "failed", "done": 0, "total": 0}
        with self._lock:
            if self._is_open and room.id not in self._working:
                self._working[room.id] = progress = Progress()
                self._pool.submit(self._work, classes, room.id, cached, progress)
            return {"state": "working", **vars(self._working.get(room.id, Progress()))}

    def forget(self, class_id: str) -> None:
        """Stop work on a class that has been deleted, and drop what is cached of it."""
        with self._lock:
            self._working.pop(class_id, None)
            self._cache.forget(class_id)

    def close(self) -> None:
        """Stop all work."""
        with self._lock:
            self._is_open = False
        self._pool.shutdown(cancel_futures=True)

    def _cached(self, room: Classroom) -> _Cached:
        with self._lock:
            cached = self._cache.get(room.id) or _Cached(Drafter(self._engine))
            self._cache.put(room.id, cached, 1 + len(room.submissions))
            return cached

    def _key(self, classes: SqlClasses, room: Classroom) -> str:
        rooms = [room, *classes.some(room.settings.learns_from)]
        return drafts_key([(each.id, each.fit_version) for each in rooms], self._engine)

    def _work(
        self, classes: SqlClasses, class_id: str, cached: _Cached, progress: Progress
    ) -> None:
        def go_on() -> None:
            if not (self._is_open and class_id in self._working):
                raise _Stopped

        try:
            with suppress(_Stopped, UnknownClassError):
                while cached.drafts.key != self._key(classes, room := classes.open(class_id)):
                    earlier = classes.some(room.settings.learns_from)
                    drafts = cached.drafter.draft(room, earlier, progress, go_on)
                    classes.save_drafts(room, drafts.to_json())
                    cached.drafts, cached.submissions = drafts, room.submissions
        except Exception as error:
            log_fault(error)
            cached.retry_at = time.monotonic() + _PAUSE_AFTER_A_FAULT
        finally:
            with self._lock:
                self._working.pop(class_id, None)
