"""The application: its routes, behind the gate, and its OpenAPI document."""

from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from starlette.exceptions import HTTPException

from aes_sdk.serve import answers, prompts, scoring, uploads
from aes_sdk.serve.classes import essays as class_essays
from aes_sdk.serve.classes import routes as class_routes
from aes_sdk.serve.desk import desk_router
from aes_sdk.serve.errors import FAILURES, on_error
from aes_sdk.serve.gate import OPEN_ROUTES, Gate
from aes_sdk.serve.service import Service
from aes_sdk.serve.wire import json_response
from aes_sdk.sql.keys import has_had_keys
from aes_sdk.version import __version__

_BEARER = {
    "type": "http",
    "scheme": "bearer",
    "description": "An API key, or until one has been made, the token printed at start-up.",
}

_operations = APIRouter(tags=["operations"])


@_operations.get("/healthz", response_model=answers.Health)
async def health(request: Request) -> Response:
    """Say whether this instance can serve. It needs no key."""
    service: Service = request.app.state.service
    await service.lanes["health"].run(lambda: has_had_keys(service.database))
    return json_response({"status": "ok"})


@_operations.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request) -> Response:
    """Give this instance's metrics for Prometheus. It needs no key."""
    service: Service = request.app.state.service
    return service.metrics.response()


def create_app(service: Service, needs_keys: bool) -> FastAPI:
    """Without `needs_keys`, `service.token` stands for a key until the database has any."""
    app = FastAPI(
        title="aes-sdk",
        summary="Automated essay scoring, on the teacher's own scale.",
        version=__version__,
        docs_url=None,  # These pages load scripts from the network.
        redoc_url=None,
        redirect_slashes=False,
        # It would record paths and messages, which may name a student or quote an essay.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: on_error, RequestValidationError: on_error},
    )
    app.state.service = service
    for module in (scoring, uploads, prompts, class_routes, class_essays):
        app.include_router(module.router, responses=FAILURES)
    app.include_router(_operations, responses=FAILURES)
    app.include_router(desk_router())
    app.add_middleware(Gate, service=service, needs_keys=needs_keys)
    _describe_the_gate(app.openapi(), needs_keys)
    return app


def _describe_the_gate(document: dict[str, Any], needs_keys: bool) -> None:
    """FastAPI keeps this document, and knows nothing of what the gate does."""
    document["components"]["securitySchemes"] = {"key": _BEARER}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            is_open = not needs_keys and OPEN_ROUTES.fullmatch(f"{method.upper()} {path}")
            security: list[dict[str, list[str]]] = [{}, {"key": []}] if is_open else [{"key": []}]
            operation["security"] = security if path.startswith("/v1/") else []
            for status, answer in operation["responses"].items():
                if int(status) >= 400:  # JSON even where a success is not.
                    (content,) = answer["content"].values()
                    answer["content"] = {"application/json": content}
            seconds = {"description": "Seconds to wait.", "schema": {"type": "integer"}}
            operation["responses"]["503"]["headers"] = {"Retry-After": seconds}
