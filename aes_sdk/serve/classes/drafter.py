"""Keeps classes' drafts and feedback up to date in the background, so that no request waits."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace

from aes_sdk.classroom.drafts import NO_DRAFTS, Drafter, Drafts, drafts_key
from aes_sdk.classroom.model import Classroom, Json
from aes_sdk.core.errors import UnknownClassError
from aes_sdk.core.prompts.library import LruCache
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.serve.errors import log_fault
from aes_sdk.serve.metrics import Metrics
from aes_sdk.sql.classes import SqlClasses

_STEPS_AT_ONCE, _ESSAYS_CACHED = 2, 6000
_PAUSE_AFTER_A_FAULT = 20  # Seconds.


@dataclass
class _Cached:
    drafter: Drafter
    drafts: Drafts = NO_DRAFTS
    submissions: object = None  # Those that `drafts` can explain.
    encoded: int = 0
    retry_at: float = 0


class BackgroundDrafter:
    """The database alone says what is out of date, so a kill or another instance loses nothing.

    Tenants take turns, one short step each, and so do the classes of a tenant.
    """

    def __init__(self, engine: Engine, metrics: Metrics, give_way: Callable[[], None]) -> None:
        self._engine, self._lock, self._is_open = engine, threading.Lock(), True
        self._metrics, self._give_way = metrics, give_way
        self._pool = ThreadPoolExecutor(_STEPS_AT_ONCE, "aes-draft")
        self._working: dict[str, _Cached] = {}
        self._waiting: dict[str, deque[tuple[SqlClasses, str]]] = {}  # By tenant, in turn.
        self._cache: LruCache[_Cached] = LruCache(_ESSAYS_CACHED)

    def drafts(self, classes: SqlClasses, room: Classroom) -> Drafts:
        """The newest that there are, which may be out of date."""
        cached = self._cached(room)
        has_essays = cached.submissions == room.submissions
        is_under_way = has_essays and room.id in self._working
        if not is_under_way and cached.drafts.key != self._key(classes, room):
            stored = classes.drafts(room.id)
            if not (has_essays and stored and stored["key"] == cached.drafts.key):
                earlier = classes.some(room.settings.learns_from)
                restored = cached.drafter.restore(room, earlier, stored)
                cached.drafts, cached.submissions = restored, room.submissions
                return restored
        return cached.drafts

    def progress(self, classes: SqlClasses, room: Classroom, drafts: Drafts) -> Json:
        """Say how far the drafts are, and set to work if they are not done."""
        is_current = room.settings.rubric is None or drafts.key == self._key(classes, room)
        told = {"stage": "feedback" if is_current else "grades", "done": 0, "total": 0}
        if room.settings.rubric is None or (is_current and drafts.is_explained):
            return told | {"state": "ready"}
        if time.monotonic() < (cached := self._cached(room)).retry_at:
            return told | {"state": "failed"}
        with self._lock:
            if room.id not in self._working:
                self._working[room.id] = cached
                self._queue(classes, room.id)
        done, total = cached.encoded, len(room.submissions)
        if is_current and (fit := drafts.fit):
            done = len(fit.feedback.keys() | fit.memory.proofread)
        return told | {"state": "working", "done": min(done, total), "total": total}

    def forget(self, class_id: str) -> None:
        """Drop what is cached of a class that has been deleted."""
        self._cache.forget(class_id)

    def close(self) -> None:
        """Stop all work."""
        with self._lock:
            self._is_open = False
        self._pool.shutdown(cancel_futures=True)

    def _cached(self, room: Classroom) -> _Cached:
        with self._lock:
            cached = self._working.get(room.id) or self._cache.get(room.id)
            cached = cached or _Cached(Drafter(self._engine))
            self._cache.put(room.id, cached, 1 + len(room.submissions))
            return cached

    def _key(self, classes: SqlClasses, room: Classroom) -> str:
        rooms = [room, *classes.some(room.settings.learns_from)]
        return drafts_key([(each.id, each.fit_version) for each in rooms], self._engine)

    def _queue(self, classes: SqlClasses, class_id: str) -> None:
        if self._is_open:
            self._waiting.setdefault(classes.tenant, deque()).append((classes, class_id))
            self._pool.submit(self._take_turn)

    def _take_turn(self) -> None:
        self._give_way()
        with self._lock:
            queue = self._waiting.pop(tenant := next(iter(self._waiting)))
            classes, class_id = queue.popleft()
            if queue:
                self._waiting[tenant] = queue
            cached, goes_on = self._working[class_id], False
        try:
            with suppress(UnknownClassError):
                goes_on = self._step(classes, classes.open(class_id), cached)
        except Exception as error:
            log_fault(error)
            cached.retry_at = time.monotonic() + _PAUSE_AFTER_A_FAULT
        with self._lock:
            if goes_on:
                self._queue(classes, class_id)
            else:
                del self._working[class_id]

    def _step(self, classes: SqlClasses, room: Classroom, cached: _Cached) -> bool:
        """Do a little of what is left. Return False if there was nothing."""
        drafter, old = cached.drafter, cached.drafts
        if room.settings.rubric is None:
            return False
        if old.key != self._key(classes, room):
            cached.encoded = len(room.submissions) - drafter.encode_some(room)
            if cached.encoded < len(room.submissions):
                return True
            drafts = drafter.draft(room, classes.some(room.settings.learns_from))
            if cached.submissions == room.submissions:  # Until they have been counted again.
                drafts = replace(drafts, faults=old.faults)
        elif old.is_explained:
            return False
        elif (drafts := drafter.explain_some(old)) is old:
            return True
        classes.save_drafts(room, drafts.to_json())
        for essay, result in drafts.results.items():
            self._metrics.count_essay(result, old.results.get(essay))
        cached.drafts, cached.submissions = drafts, room.submissions
        return True
