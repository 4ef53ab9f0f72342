"""What the routes work with: one model, one database, and each request's tenant and lane."""

import asyncio
import secrets
from collections.abc import Callable, Container
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from fastapi import Request, Response

from aes_sdk.classes.storage import Classes, Classroom
from aes_sdk.core.prompts.library import NotEncoded
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.prompts.stores.memory import MemoryStore
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.lms.upload_log import UploadLog
from aes_sdk.serve.drafter import Drafter
from aes_sdk.serve.errors import token_needed
from aes_sdk.serve.lanes import Lane, Outcome, Threads
from aes_sdk.serve.limits import ROOMS
from aes_sdk.serve.metrics import Metrics
from aes_sdk.serve.wire import json_response
from aes_sdk.sql.database import Database
from aes_sdk.sql.store import DEFAULT_TENANT, store_in

_TENANTS_KEPT, _LOOKUP_THREADS = 2000, 4


class _Engines(NamedTuple):
    hasty: Engine  # It raises NotEncoded rather than encode a prompt's essays.
    patient: Engine


class _NoStore(MemoryStore):
    """For a request without credentials: no prompts but the model's own, and no word of others."""

    def __init__(self, bundled: Container[str], hidden: PromptStore) -> None:
        super().__init__()
        self._bundled, self._hidden = bundled, hidden

    def stamp(self, name: str) -> None:
        """Refuse also where a stored prompt replaces the model's, which would score differently."""
        if name not in self._bundled or self._hidden.stamp(name) is not None:
            raise token_needed()


class Service:
    """The state of one process. Everything that lasts is in the database."""

    def __init__(
        self, engine: Engine, database: Database, uploads: UploadLog | None = None
    ) -> None:
        self.engine, self.database = engine, database
        self.uploads = uploads  # A teacher's own desk shares it with their command line.
        self.token = secrets.token_hex(24)  # The default tenant's key, until there is a real one.
        cores = engine.workers.threads
        threads = {"score": cores, "batch": cores, "read": _LOOKUP_THREADS}
        self.lanes = {name: Lane(name, threads.get(name, 2), room) for name, room in ROOMS.items()}
        self.lookups, self._encoders = Threads("keys", _LOOKUP_THREADS), Threads("encode", 2)
        self.metrics = Metrics(engine.bundle.model_id, self.lanes.values())
        self.drafter = Drafter(engine)
        self.engines = lru_cache(_TENANTS_KEPT)(self._engines)
        self._encoding: dict[tuple[str | None, str], asyncio.Task[object]] = {}

    def _engines(self, tenant: str | None) -> _Engines:
        store: PromptStore = store_in(self.database, tenant or DEFAULT_TENANT)
        if tenant is None:
            store = _NoStore(self.engine.library.bundled_infos(), store)
        return _Engines(self.engine.with_store(store, encodes=False), self.engine.with_store(store))

    async def encode(self, tenant: str | None, name: str) -> None:
        """Once, however many requests wait for the prompt, and on none of their threads."""
        if (task := self._encoding.get((tenant, name))) is None:
            library = self.engines(tenant).patient.library
            task = asyncio.create_task(self._encoders.run(lambda: library.describe(name)))
            self._encoding[tenant, name] = task
            task.add_done_callback(lambda _: self._encoding.pop((tenant, name)))
        await asyncio.shield(task)


@dataclass(frozen=True)
class Call:
    """One request that has been let in. A route reaches prompts and classes only through this."""

    service: Service
    tenant: str | None  # None without credentials.
    lane: Lane

    @staticmethod
    def of(request: Request) -> "Call":
        """As the gate left it."""
        call: Call = request.scope["aes.call"]
        return call

    @property
    def classes(self) -> Classes:
        """The tenant's."""
        if self.tenant is None:
            raise token_needed()
        return Classes(self.service.database, self.tenant)

    def keep_up(self, room: Classroom) -> dict[str, Any]:
        """Have the class's drafts made again if they are out of date, and say how far they are."""
        return self.service.drafter.keep_up(self.classes, room)

    async def run(self, work: Callable[[Engine], Outcome], repeatable: bool = True) -> Outcome:
        """Work that is `repeatable` steps aside while a prompt that it needs is being encoded."""
        hasty, patient = self.service.engines(self.tenant)
        if repeatable:
            try:
                return await self.lane.run(lambda: work(hasty))
            except NotEncoded as cold:
                await self.service.encode(self.tenant, cold.args[0])
        return await self.lane.run(lambda: work(patient))

    async def answer(
        self, work: Callable[[Engine], object], status: int = 200, repeatable: bool = True
    ) -> Response:
        """What the work returns, as JSON. A large answer takes too long for the event loop."""
        return await self.run(lambda engine: json_response(work(engine), status), repeatable)
