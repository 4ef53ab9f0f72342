"""Every failure as a stable code, and a message that tells nothing of the server."""

import logging
import re
import traceback
from enum import StrEnum
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import compile_path

from aes_sdk.core import errors
from aes_sdk.serve.wire import Answer, json_response

log = logging.getLogger("aes_sdk.serve")

_RETRY_SECONDS, _FAULTS_NAMED, _LONGEST_MESSAGE = 1, 4, 2000
# The SDK's messages are written for Python and the command line.
_REWORDED = [
    (re.compile(pattern), words)
    for pattern, words in {
        r"replace=True \(--replace\)": "PUT",
        r"add_prompt \(aes prompt add\)|`aes prompt add`": "POST /v1/prompts",
        r"add_grades \(aes prompt add-grades\)": "POST /v1/prompts/{name}/grades",
        r"in its report \(aes prompt show --json\)": "in its report",
        r", or train a model for their language with `aes train`": "",
        r"(?<= )--(text|id|prompt)-column\b": r"`\1_column`",
        r"(?<= )--(sheet|submissions|scale)\b|(?<= )(scale|criteria)=(?![(\[])": r"`\1\2`",
        r"scale=\(1, 6\)": '"scale": [1, 6]',
    }.items()
]

API = errors.Wording(
    lambda setting: f"`{setting}`",
    {
        "add_prompt": "POST /v1/prompts",
        "add_grades": "POST /v1/prompts/{name}/grades",
        "replace": "PUT",
    },
)
# A teacher reads what the routes for classes say, so it names the desk's fields and buttons.
DESK = errors.Wording(
    lambda setting: f"“{setting.replace('_', ' ').capitalize()}”",
    {"add_prompt": "the Rubric step", "add_grades": "the Grade step"},
)


class Code(StrEnum):
    """Why a request failed. Later releases may add codes."""

    MALFORMED_REQUEST = "malformed_request"
    UNAUTHORIZED = "unauthorized"
    FORBIDDEN_ORIGIN = "forbidden_origin"
    NOT_FOUND = "not_found"
    UNKNOWN_PROMPT = "unknown_prompt"
    UNKNOWN_ESSAY = "unknown_essay"
    UNKNOWN_CLASS = "unknown_class"
    METHOD_NOT_ALLOWED = "method_not_allowed"
    TIMEOUT = "timeout"
    PROMPT_EXISTS = "prompt_exists"
    READ_ONLY = "read_only"
    CONFLICT = "conflict"
    TOO_LARGE = "too_large"
    UNSUPPORTED_MEDIA_TYPE = "unsupported_media_type"
    INVALID_REQUEST = "invalid_request"
    INVALID_INPUT = "invalid_input"
    DAMAGED_PROMPT = "damaged_prompt"
    INTERNAL_ERROR = "internal_error"
    OVERLOADED = "overloaded"
    DATABASE_UNAVAILABLE = "database_unavailable"


STATUS = {
    Code.MALFORMED_REQUEST: 400,
    Code.UNAUTHORIZED: 401,
    Code.FORBIDDEN_ORIGIN: 403,
    Code.NOT_FOUND: 404,
    Code.UNKNOWN_PROMPT: 404,
    Code.UNKNOWN_ESSAY: 404,
    Code.UNKNOWN_CLASS: 404,
    Code.METHOD_NOT_ALLOWED: 405,
    Code.TIMEOUT: 408,
    Code.PROMPT_EXISTS: 409,
    Code.READ_ONLY: 409,
    Code.CONFLICT: 409,
    Code.TOO_LARGE: 413,
    Code.UNSUPPORTED_MEDIA_TYPE: 415,
    Code.INVALID_REQUEST: 422,
    Code.INVALID_INPUT: 422,
    Code.DAMAGED_PROMPT: 500,
    Code.INTERNAL_ERROR: 500,
    Code.OVERLOADED: 503,
    Code.DATABASE_UNAVAILABLE: 503,
}
_THE_CLIENTS: list[tuple[type[errors.AesError], Code]] = [
    (errors.UnknownPromptError, Code.UNKNOWN_PROMPT),
    (errors.UnknownEssayError, Code.UNKNOWN_ESSAY),
    (errors.PromptExistsError, Code.PROMPT_EXISTS),
    (errors.ReadOnlyPromptError, Code.READ_ONLY),
    (errors.UnknownClassError, Code.UNKNOWN_CLASS),
    (errors.ConflictError, Code.CONFLICT),
    (errors.InputError, Code.INVALID_INPUT),
]


class Problem(Answer):
    """`code` is for programs. `message` is for people, and may change."""

    code: Code
    message: str
    problem: str
    facts: dict[str, Any]


class Failure(Answer):
    """The body of every answer with a status from 400 up."""

    error: Problem


FAILURES: dict[int | str, dict[str, Any]] = {
    status: {
        "model": Failure,
        "description": ", ".join(code for code, own in STATUS.items() if own == status),
    }
    for status in sorted(set(STATUS.values()))
}


class Refused(HTTPException):
    """An HTTPException, since FastAPI hides any other that is raised while a body is read."""

    def __init__(self, code: Code, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(STATUS[code], message, headers)
        self.code = code


def token_needed() -> Refused:
    """For a request to a service without keys that needs what is stored."""
    return Refused(
        Code.UNAUTHORIZED,
        "Stored prompts and classes need the token that the service printed when it started, or "
        "an API key. Send it as `Authorization: Bearer TOKEN`.",
        {"WWW-Authenticate": 'Bearer realm="token"'},
    )


def for_clients(message: str, wording: errors.Wording = API) -> str:
    """With fields and routes in place of flags and commands."""
    if isinstance(message, errors.Problem):
        return wording(message)
    for pattern, words in _REWORDED:
        message = pattern.sub(words, message)
    return message


def failure_response(error: Exception, path: str) -> Response:
    """The answer for any exception."""
    code, message = _explained(error, DESK if path.startswith("/v1/classes") else API)
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    if STATUS[code] == 503:
        headers["Retry-After"] = str(_RETRY_SECONDS)
    if code is Code.UNAUTHORIZED:
        headers.setdefault("WWW-Authenticate", "Bearer")
    fields = {"code": code, "message": message[:_LONGEST_MESSAGE], "problem": code, "facts": {}}
    if isinstance(error, errors.AesError) and STATUS[code] < 500:
        fields |= {"problem": error.code, "facts": error.facts}
    body = {"error": fields}
    return json_response(body, STATUS[code], headers)


async def on_error(request: Request, error: Exception) -> Response:
    """In place of FastAPI's own handlers, whose answers would repeat the essay."""
    response = failure_response(error, request.scope["path"])
    if "allow" in response.headers:  # Starlette names only those of the path's first route.
        for pattern, operations in request.app.openapi()["paths"].items():
            if compile_path(pattern)[0].match(request.scope["path"]):
                response.headers["allow"] = ", ".join(operations).upper()
    return response


def log_fault(error: Exception) -> None:
    """Where it happened. Only a database's message is sure to quote no essay."""
    if isinstance(error, errors.StoreError):
        log.error("%s", error)
    else:
        log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))


def _explained(error: Exception, wording: errors.Wording) -> tuple[Code, str]:
    if isinstance(error, Refused):
        return error.code, error.detail
    if isinstance(error, RequestValidationError):
        return _invalid(error)
    if isinstance(error, HTTPException):
        known = {404: Code.NOT_FOUND, 405: Code.METHOD_NOT_ALLOWED}
        code = known.get(error.status_code, Code.MALFORMED_REQUEST)
        return code, f"{error.detail.rstrip('.')}. /openapi.json describes every route."
    for kind, code in _THE_CLIENTS:
        if isinstance(error, kind):
            return code, for_clients(error.message, wording)
    log_fault(error)
    if isinstance(error, errors.StoreError):
        return Code.DATABASE_UNAVAILABLE, "The database cannot be used just now. Try again."
    if isinstance(error, errors.PromptError):
        return Code.DAMAGED_PROMPT, str(error)
    return Code.INTERNAL_ERROR, "The service failed. Its log says where."


def _invalid(error: RequestValidationError) -> tuple[Code, str]:
    faults = error.errors()
    first = faults[0]
    if first["type"] == "json_invalid":
        return Code.MALFORMED_REQUEST, f"The body is not JSON: see character {first['loc'][-1]}."
    if first["type"] == "too_long" and first["loc"] == ("body", "essays"):
        most = first["ctx"]["max_length"]
        return Code.TOO_LARGE, f"A request may hold {most:,} essays. Send them in parts."
    named = (
        f"{'.'.join(str(part)[:60] for part in fault['loc'])}: {fault['msg']}."
        for fault in faults[:_FAULTS_NAMED]
    )
    return Code.INVALID_REQUEST, " ".join(named)
