"""What every request passes: its limits and its credentials first, and then a line in the log.

The tenant is that of an API key, or without keys that of the start-up token. A proxy on this
machine can make anyone look local, so looking local opens nothing that is stored. An LTI launch
gives a session, which opens one class to a teacher, or their own work to a student.
"""

import asyncio
import re
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from aes_sdk.serve import limits
from aes_sdk.serve.errors import Refused, failure_response, log, token_needed
from aes_sdk.serve.service import Caller, Service, Value, run_on
from aes_sdk.sql import keys, launches
from aes_sdk.sql.store import DEFAULT_TENANT

# A request gets the lane of the first pattern that matches its method and path.
_LANES = {
    r"\S+ /lti/(login|launch|session|keys|student)$": "launch",
    r"\S+ /lti/work/file$": "student_upload",
    r"\S+ /lti/work": "student",
    r"\S+ /v1/classes/[^/]+/lti/grades$": "platform",
    r"\S+ /v1/score(/student)?$": "score",
    r"\S+ /v1/(explain|compare)(/student)?$": "explain",
    r"\S+ /v1/(batch(/student)?$|classes/.*/(downloads/|feedback$))": "batch",
    r"(\S+ /v1/(files|text|classes/.*/(files|grades|read/.*))|(?!GET )\S+ /v1/classes)$": "upload",
    r"(GET /v1/(?!students/)|\S+ /v1/classes/)": "read",  # A grade must not wait for a fit.
    r"\S+ /v1/": "change",
    r"": "health",
}
# A key needs the scopes of the first pattern that matches the path.
_SCOPES = {
    r"/v1/model$": set(),
    r"/v1/(score|explain|compare|batch|files)(/|$)": {"scoring"},
    r"/v1/prompts(/|$)": {"prompts"},
    r"/v1/students/": {"prompts", "classes"},
    r"": {"classes"},
}
# What a local program may ask without credentials. Its Caller reaches no store in any case.
OPEN_ROUTES = re.compile(r"POST /v1/(score|explain|compare|batch|files)(/student)?|GET /v1/model")
_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]


class Gate:
    """ASGI middleware, which refuses a request before its body is read.

    Keys are looked up for every request, so that adding or revoking one takes effect at once.
    """

    def __init__(self, app: ASGIApp, service: Service, needs_keys: bool) -> None:
        self._app, self._service, self._needs_keys = app, service, needs_keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer one request, whatever fails."""
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        # Routes match the path as it was sent, so that a name may hold an escaped slash.
        scope["path"] = scope["raw_path"].decode("latin-1")
        method = scope["method"]
        line = f"{method} {scope['path']}"
        kind = next(name for pattern, name in _LANES.items() if re.match(pattern, line))
        lane, headers = self._service.lanes[kind], Headers(scope=scope)
        began, status, tenant = time.perf_counter(), 0, None

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, message["headers"] = message["status"], [*message["headers"], *_HEADERS]
            await send(message)

        try:
            size = None if "transfer-encoding" in headers else int(headers.get("content-length", 0))
            lane.check_body(size or 0)
            session = None
            if kind in ("health", "launch"):
                await self._check_page(headers)
            else:
                if kind.startswith("student") or _bearer(headers).startswith(launches.PREFIX):
                    session = await self._look_up(launches.session_of, _bearer(headers))
                    tenant = _check_session(session, line).tenant
                elif access := await self._access(headers):
                    tenant = access.tenant
                    _check_scopes(access, scope["path"])
                elif not OPEN_ROUTES.fullmatch(line):
                    raise token_needed()
                if size != 0:
                    _check_type(headers, kind)
            with lane.reserve(tenant, size):
                engines = self._service.engines(tenant)
                scope["aes.caller"] = Caller(self._service, tenant, lane, *engines, session)
                await self._app(scope, _limited(receive, lane), sending)
        except Exception as error:
            answer = failure_response(error, scope["path"])
            if not status:
                await answer(scope, receive, sending)
        seconds = time.perf_counter() - began
        self._service.metrics.requests.labels(kind, status).inc()
        self._service.metrics.seconds.labels(kind).observe(seconds)
        # The path itself may name a student.
        route = getattr(scope.get("route"), "path_format", f"({kind})")
        log.info("%s %s %d %.0f ms %s", method, route, status, 1000 * seconds, tenant or "-")

    async def _access(self, headers: Headers) -> keys.Access | None:
        """None for a local request without credentials. Any other stranger is refused."""
        if "authorization" not in headers:
            if await self._has_keys():
                raise Refused("unauthorized", "Send an API key, as `Authorization: Bearer KEY`.")
            if not _is_local(headers):
                raise _foreign()
            return None
        key = _bearer(headers)
        if access := await self._look_up(keys.access_of, key):
            self._needs_keys = True
            return access
        if await self._has_keys():
            raise Refused(
                "unauthorized",
                "The API key is unknown or revoked. Send one as `Authorization: Bearer KEY`.",
            )
        if not secrets.compare_digest(key.encode(), self._service.token.encode()):
            raise token_needed()
        return keys.Access(DEFAULT_TENANT)

    async def _check_page(self, headers: Headers) -> None:
        """For what needs no key. With keys in use, it must answer while the database is down."""
        is_visit = headers.get("sec-fetch-dest") == "document" and _names_this_machine(headers)
        if not (is_visit or _is_local(headers) or await self._has_keys()):
            raise _foreign()

    async def _has_keys(self) -> bool:
        if not self._needs_keys and await self._look_up(keys.has_had_keys):
            self._needs_keys = True
        return self._needs_keys

    async def _look_up(self, query: Callable[..., Value], *arguments: object) -> Value:
        lane = self._service.lanes["keys"]
        with lane.reserve():
            return await run_on(lane, None, query, self._service.database, *arguments)


def scopes_for(path: str) -> set[str]:
    """Those that a key needs for a route under /v1."""
    return next(scopes for pattern, scopes in _SCOPES.items() if re.match(pattern, path))


def _check_scopes(access: keys.Access, path: str) -> None:
    if lacking := " and ".join(sorted(scopes_for(path).difference(access.scopes))):
        message = f"This key is not for {lacking}. Ask the operator for one with that scope."
        raise Refused("missing_scope", message)


def _bearer(headers: Headers) -> str:
    scheme, _, key = headers.get("authorization", "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


def _check_session(session: launches.Session | None, line: str) -> launches.Session:
    """One that has run out may still save what a student typed, and can read nothing."""
    if session is None or (session.expires <= time.time() and line != "PUT /lti/work/typed"):
        message = "This page has been open too long. Open the assignment again from your course."
        raise Refused("unauthorized", message)
    room = f"/v1/classes/{session.class_id}"
    opened = (
        rf"GET {room}|\S+ {room}/.+|POST /v1/text" if session.is_teacher else r"\S+ /lti/work.*"
    )
    if not re.fullmatch(opened, line):
        raise Refused("missing_scope", "Opening an assignment from a course does not allow this.")
    return session


def is_loopback(host: str) -> bool:
    """Judged by spelling alone, since a stranger's name can be made to resolve to this machine."""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def _names_this_machine(headers: Headers) -> bool:
    with suppress(ValueError):
        return is_loopback(urlsplit(f"//{headers.get('host', '')}").hostname or "")
    return False


def _is_local(headers: Headers) -> bool:
    """Neither from another site's page in a browser here, nor passed on by a proxy."""
    origin = f"http://{headers.get('host')}"
    return (
        _names_this_machine(headers)
        and headers.get("origin", origin) == origin
        and headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        and not ("forwarded" in headers or "x-forwarded-for" in headers)
    )


def _foreign() -> Refused:
    return Refused(
        "forbidden_origin",
        "Without a key or token, only programs on this machine are served, at localhost or "
        "127.0.0.1. Ask the operator for a key.",
    )


def _check_type(headers: Headers, kind: str) -> None:
    wanted = "multipart/form-data" if kind.endswith("upload") else "application/json"
    given = headers.get("content-type", "").partition(";")[0].strip().lower()
    if given != wanted or headers.get("content-encoding", "identity") != "identity":
        message = f"Send the body uncompressed, as Content-Type: {wanted}."
        raise Refused("unsupported_media_type", message)


def _limited(receive: Receive, lane: limits.Lane) -> Receive:
    """A body may state no size, or never end."""
    size = 0

    async def receiving() -> Message:
        nonlocal size
        try:
            async with asyncio.timeout(limits.BODY_SECONDS):
                message = await receive()
        except TimeoutError:
            raise Refused("timeout", "The body stopped coming. Send it again.") from None
        size += len(message.get("body", b""))
        lane.check_body(size)
        return message

    return receiving
