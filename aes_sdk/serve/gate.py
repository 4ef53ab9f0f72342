"""What every request passes: its limits and its key first, and then a line in the log."""

import asyncio
import re
import time

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from aes_sdk.serve import limits
from aes_sdk.serve.access import Access
from aes_sdk.serve.errors import Code, Refused, failure_response, log, token_needed
from aes_sdk.serve.lanes import Lane
from aes_sdk.serve.service import Call, Service

# The first that matches a request's method and path.
_LANES = [
    (re.compile(pattern), lane)
    for pattern, lane in {
        r"\S+ /v1/(score|explain)$": "score",
        r"\S+ /v1/(batch$|classes/.*/downloads/)": "batch",
        r"(\S+ /v1/(files|text|classes/.*/files)|(?!GET )\S+ /v1/classes)$": "upload",
        r"(GET /v1/(?!students/)|\S+ /v1/classes/)": "read",  # A grade must not wait for a fit.
        r"\S+ /v1/": "change",
        r"": "health",
    }.items()
]
# What a local program may ask without credentials. Its `Call` reaches no store in any case.
OPEN_ROUTES = re.compile("POST /v1/(score|explain|batch|files)|GET /v1/model")
_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]


class Gate:
    """ASGI middleware. A request is refused before its body is read."""

    def __init__(self, app: ASGIApp, service: Service, needs_keys: bool) -> None:
        self._app, self._service, self._access = app, service, Access(service, needs_keys)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer one request, whatever fails."""
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        # Routes match the path as it was sent, so that a name may hold an escaped slash.
        scope["path"] = scope["raw_path"].decode("latin-1")
        lane = self._service.lanes[_lane_of(scope["method"], scope["path"])]
        began, status = time.perf_counter(), 0

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, message["headers"] = message["status"], [*message["headers"], *_HEADERS]
            await send(message)

        try:
            await self._let_in(scope, receive, sending, lane)
        except Exception as error:
            answer = failure_response(error, scope["path"])
            if not status:
                await answer(scope, receive, sending)
        seconds = time.perf_counter() - began
        self._service.metrics.answered(lane.name, status, seconds)
        # The route's pattern, since a path may name a student.
        route, call = getattr(scope.get("route"), "path", f"({lane.name})"), scope.get("aes.call")
        tenant = (call and call.tenant) or "-"
        log.info("%s %s %d %.0f ms %s", scope["method"], route, status, 1000 * seconds, tenant)

    async def _let_in(self, scope: Scope, receive: Receive, send: Send, lane: Lane) -> None:
        headers = Headers(scope=scope)
        size = None if "transfer-encoding" in headers else int(headers.get("content-length", 0))
        with lane.place(size):
            if lane.name == "health":
                await self._access.check_open_page(headers)
            else:
                tenant = await self._access.tenant(headers)
                if not (tenant or OPEN_ROUTES.fullmatch(f"{scope['method']} {scope['path']}")):
                    raise token_needed()
                scope["aes.call"] = Call(self._service, tenant, lane)
                if size != 0:
                    _check_type(headers, lane)
            await self._app(scope, _limited(receive, lane), send)


def _lane_of(method: str, path: str) -> str:
    return next(lane for pattern, lane in _LANES if pattern.match(f"{method} {path}"))


def _check_type(headers: Headers, lane: Lane) -> None:
    wanted = "multipart/form-data" if lane.name == "upload" else "application/json"
    given = headers.get("content-type", "").partition(";")[0].strip().lower()
    if given != wanted or headers.get("content-encoding", "identity") != "identity":
        raise Refused(
            Code.UNSUPPORTED_MEDIA_TYPE, f"Send the body uncompressed, as Content-Type: {wanted}."
        )


def _limited(receive: Receive, lane: Lane) -> Receive:
    """A body may tell no size, or never end."""
    size = 0

    async def receiving() -> Message:
        nonlocal size
        try:
            async with asyncio.timeout(limits.BODY_SECONDS):
                message = await receive()
        except TimeoutError:
            raise Refused(Code.TIMEOUT, "The body stopped coming. Send it again.") from None
        size += len(message.get("body", b""))
        lane.check_size(size)
        return message

    return receiving
