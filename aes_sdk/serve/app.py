"""The application: its routes behind the gate, the desk's files, and the OpenAPI document."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.exceptions import HTTPException
from trame_client.module import vue3

from aes_sdk.serve import models, prompts, scoring
from aes_sdk.serve.classes import routes as classes
from aes_sdk.serve.errors import STATUS, Refused, on_error
from aes_sdk.serve.gate import OPEN_ROUTES, Gate, scopes_for
from aes_sdk.serve.lti import pages
from aes_sdk.serve.service import Call, LaneRoute, Service, run_on
from aes_sdk.sql.keys import has_had_keys
from aes_sdk.sql.platforms import platform_of
from aes_sdk.version import __version__

# The files are read once, so a request names one of them or nothing. Vue comes from the web root
# that trame-client publishes, so that users need no Node.
_DESK = {
    path.name: path.read_bytes()
    for path in [*Path(__file__).with_name("desk").iterdir(), Path(vue3.www, "vue.global.js")]
    if path.suffix in pages.MEDIA_TYPES
} | {"printed.css": pages.PRINTED}

_operations = APIRouter(tags=["operations"], route_class=LaneRoute)
_desk = APIRouter(include_in_schema=False)


@_operations.get("/healthz", response_model=models.Health)
def health(call: Call) -> object:
    """Say whether this instance can serve. It needs no key."""
    has_had_keys(call.service.database)
    return {"status": "ok"}


async def metrics(call: Call) -> Response:
    """Give this instance's metrics for Prometheus. It needs no key."""
    return Response(generate_latest(call.service.metrics), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@_desk.get("/desk/{name}")
async def desk_file(name: str) -> Response:
    """Give a file of the desk, a page in the browser that is a client of /v1/classes."""
    if name not in _DESK:
        raise Refused("not_found", "The desk has no such file.")
    return pages.respond(name, _DESK[name])


@_desk.get("/")
async def desk(call: Call, launch: str = "") -> Response:
    """Give the desk's page. For a launched class, that class's platform may frame it."""
    database = call.service.database
    platform = await run_on(call.lane, None, platform_of, database, launch) if launch else None
    return pages.respond("index.html", _DESK["index.html"], platform)


def create_app(service: Service, needs_keys: bool) -> FastAPI:
    """Without `needs_keys`, `service.token` stands for a key until the database has any."""
    failures: dict[int | str, dict[str, Any]] = {
        status: {
            "model": models.Failure,
            "description": ", ".join(code for code in STATUS if STATUS[code] == status),
        }
        for status in STATUS.values()
    }
    app = FastAPI(
        title="aes-sdk",
        summary="Automated essay scoring, on the teacher's own scale.",
        version=__version__,
        responses=failures,
        docs_url=None,  # These pages load scripts from the network.
        redoc_url=None,
        redirect_slashes=False,
        # It would record paths and messages, which may name a student or quote an essay.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: on_error, RequestValidationError: on_error},
    )
    for router in (scoring.router, prompts.router, classes.router, _operations, _desk):
        app.include_router(router)
    if find_spec("pylti1p3"):  # The extra `lti`.
        from aes_sdk.serve.lti import launch, student, teacher

        for router in (launch.router, student.router, teacher.router, pages.router):
            app.include_router(router, include_in_schema=False)
    # On the event loop, so that it answers while the health checks wait for the database.
    app.get("/metrics", response_class=PlainTextResponse, tags=["operations"])(metrics)
    app.add_middleware(Gate, service=service, needs_keys=needs_keys)
    _describe_the_gate(app.openapi(), needs_keys)
    return app


def _describe_the_gate(document: dict[str, Any], needs_keys: bool) -> None:
    """FastAPI keeps this document, and knows nothing of what the gate does."""
    about = "An API key, or until one has been made, the token printed at start-up."
    bearer = {"type": "http", "scheme": "bearer", "description": about}
    document["components"]["securitySchemes"] = {"key": bearer}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            is_open = not needs_keys and OPEN_ROUTES.fullmatch(f"{method.upper()} {path}")
            key = {"key": sorted(scopes_for(path))}
            security = [{}, key] if is_open else [key]
            operation["security"] = security if path.startswith("/v1/") else []
            for status, answer in operation["responses"].items():
                if int(status) >= 400:  # JSON even where a success is not.
                    (content,) = answer["content"].values()
                    answer["content"] = {"application/json": content}
            seconds = {"description": "Seconds to wait.", "schema": {"type": "integer"}}
            operation["responses"]["503"]["headers"] = {"Retry-After": seconds}
