"""The state of one process, and how a route is run: for its tenant, on its lane, and validated."""

import asyncio
import secrets
from collections.abc import Callable, Container, Hashable
from dataclasses import dataclass, replace
from functools import lru_cache, partial, wraps
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request, Response
from fastapi.routing import APIRoute
from pydantic import TypeAdapter

from aes_sdk.core.prompts.library import NotEncoded
from aes_sdk.core.prompts.stores import MemoryStore, PromptStore
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.lms.graded.returned import UploadLog
from aes_sdk.serve.classes.drafter import BackgroundDrafter
from aes_sdk.serve.errors import json_response, token_needed
from aes_sdk.serve.fair import FairPool
from aes_sdk.serve.limits import CAPACITIES, Lane, give_way
from aes_sdk.serve.lti.feedback import FeedbackQueue
from aes_sdk.serve.metrics import Metrics
from aes_sdk.sql.classes import SqlClasses
from aes_sdk.sql.database import Database
from aes_sdk.sql.launches import Session
from aes_sdk.sql.linked_class import OneClass
from aes_sdk.sql.store import DEFAULT_TENANT, store_in

_TENANTS_KEPT = 2000

Value = TypeVar("Value")


async def run_on(
    threads: FairPool, owner: Hashable, work: Callable[..., Value], *arguments: object
) -> Value:
    """Keep blocking work off the event loop."""
    return await asyncio.wrap_future(threads.submit(owner, work, *arguments))


class _NoStore(MemoryStore):
    """For a request without credentials: only the model's prompts, and no hint of others."""

    def __init__(self, bundled: Container[str], hidden: PromptStore) -> None:
        super().__init__()
        self._bundled, self._hidden = bundled, hidden

    def stamp(self, name: str) -> None:
        """Refuse also where a stored prompt replaces the model's, which would score differently."""
        if name not in self._bundled or self._hidden.stamp(name) is not None:
            raise token_needed()


class Service:
    """One model, its threads and its caches. Everything that lasts is in the database."""

    def __init__(
        self, engine: Engine, database: Database, uploads: UploadLog | None = None
    ) -> None:
        self.engine, self.database = engine, database
        self.uploads = uploads  # A teacher's desk shares it with their command line.
        self.token = secrets.token_hex(24)  # The default tenant's key, until there is a real one.
        self.lanes = {name: Lane(name, engine.workers.threads) for name in CAPACITIES}
        self.metrics = Metrics(engine.bundle.model_id, self.lanes.values())
        for_students = partial(give_way, self.lanes["launch"], self.lanes["student"])
        self.drafter = BackgroundDrafter(engine, self.metrics, for_students)
        self.feedback = FeedbackQueue(engine, self.metrics, for_students)
        self.engines = lru_cache(_TENANTS_KEPT)(self._engines)
        self._encoders = FairPool(2, "encode")
        self._encoding: dict[tuple[str | None, str], asyncio.Task[object]] = {}

    def _engines(self, tenant: str | None) -> tuple[Engine, Engine]:
        """A Caller's `engine` and `blocking_engine`."""
        store: PromptStore = store_in(self.database, tenant or DEFAULT_TENANT)
        if tenant is None:
            store = _NoStore(self.engine.library.bundled_infos(), store)
        return self.engine.with_store(store, encodes=False), self.engine.with_store(store)

    async def encode(self, caller: "Caller", prompt: str) -> None:
        """Encode a prompt's essays once, however many requests wait, and on no lane's threads."""
        key, describe = (caller.tenant, prompt), caller.blocking_engine.library.describe
        if key not in self._encoding:
            encoding = run_on(self._encoders, caller.tenant, describe, prompt)
            self._encoding[key] = asyncio.create_task(encoding)
            self._encoding[key].add_done_callback(lambda _: self._encoding.pop(key))
        await asyncio.shield(self._encoding[key])


@dataclass(frozen=True)
class Caller:
    """A request that has been let in. A route reaches prompts and classes only through this."""

    service: Service
    tenant: str | None  # None without credentials.
    lane: Lane
    engine: Engine  # If a prompt must be encoded first, the route is run again after that.
    blocking_engine: Engine  # Encodes on the spot, for a route that cannot be run twice.
    session: Session | None = None  # After an LTI launch, in place of a key.

    @property
    def classes(self) -> SqlClasses:
        """The tenant's classes."""
        if self.tenant is None:
            raise token_needed()
        if self.session:
            return OneClass(self.service.database, self.tenant, self.session.class_id)
        return SqlClasses(self.service.database, self.tenant)


async def _caller_of(request: Request) -> Caller:
    caller: Caller = request.scope["aes.caller"]
    return caller


Call = Annotated[Caller, Depends(_caller_of)]


class LaneRoute(APIRoute):
    """A route whose function takes a `call`, and runs on a thread of the call's lane.

    Its answer must fit the `response_model` exactly. It is validated and written on that thread
    too, since FastAPI would do so on the event loop, where a large one stalls every request.
    """

    def __init__(self, path: str, endpoint: Callable[..., object], **options: Any) -> None:
        def respond(call: Caller, arguments: dict[str, object]) -> Response:
            answer = endpoint(call=call, **arguments)
            if isinstance(answer, Response):
                return answer
            model.validate_python(answer, strict=True)
            status = self.status_code or 200
            return Response(status_code=status) if answer is None else json_response(answer, status)

        @wraps(endpoint)
        async def on_lane(call: Caller, **arguments: object) -> Response:
            # Each class has a queue too, so that one which is locked holds up no other.
            owner = call.tenant, arguments.get("class_id") if call.lane.name == "read" else None
            try:
                return await run_on(call.lane, owner, respond, call, arguments)
            except NotEncoded as missing:
                await call.service.encode(call, missing.args[0])
            again = replace(call, engine=call.blocking_engine)
            return await run_on(call.lane, owner, respond, again, arguments)

        super().__init__(path, on_lane, **options)
        model = TypeAdapter(self.response_model)
