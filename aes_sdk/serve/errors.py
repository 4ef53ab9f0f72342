"""Every failure as a stable code, and a message that reveals nothing of the server."""

import json
import logging
import traceback
from collections.abc import Mapping

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import compile_path

from aes_sdk.core.errors import AesError, PromptError, StoreError, Wording
from aes_sdk.core.system.files import is_disk_full

log = logging.getLogger("aes_sdk.serve")

_RETRY_SECONDS, _FAULTS_NAMED, _LONGEST_MESSAGE = 1, 4, 2000

# The documented codes. An error of the SDK gets the `default_code` of its class.
STATUS = {
    "malformed_request": 400,
    "unauthorized": 401,
    "forbidden_origin": 403,
    "missing_scope": 403,
    "not_found": 404,
    "unknown_prompt": 404,
    "unknown_essay": 404,
    "unknown_class": 404,
    "method_not_allowed": 405,
    "timeout": 408,
    "prompt_exists": 409,
    "read_only": 409,
    "conflict": 409,
    "too_large": 413,
    "unsupported_media_type": 415,
    "invalid_request": 422,
    "invalid_input": 422,
    "damaged_prompt": 500,
    "internal_error": 500,
    "overloaded": 503,
    "database_unavailable": 503,
    "unreachable": 503,  # From the proxy of examples/nginx.conf.
    "disk_full": 507,
}
_DISK_FULL = (
    "The disk is full, so this was not saved. What was saved before is safe. Free some space on "
    "the computer that runs the service, and try again."
)

API = Wording(
    lambda setting: f"`{setting}`",
    {
        "add_prompt": "POST /v1/prompts",
        "add_grades": "POST /v1/prompts/{name}/grades",
        "replace": "PUT",
    },
)
_ADD_ZIP = "Add the zip from “Download all submissions”."
_NAME_COLUMN = "Give the column of your grades the heading “score”."
# Teachers read what the routes for classes say, so it names the desk's fields and buttons.
DESK = Wording(
    lambda setting: f"“{setting.replace('_', ' ').capitalize()}”",
    {
        "add_prompt": "the Rubric step",
        "add_grades": "the Grade step",
        "text_column": "“Column of the essays”",
        "id_column": "“Column of the students' ids”",
        "scale": "the rubric",
        "overwrite_grades": "“Replace grades that are entered there already”",
    },
    {
        "gradebook_needed": "Export the gradebook and add it here, or choose to go without it.",
        "worksheet_needed": "In the assignment, choose “Download grading worksheet”, and add it.",
        "no_online_text": _ADD_ZIP,
        "online_text_stripped": _ADD_ZIP,
        "unclear_score_column": _NAME_COLUMN,
        "score_column_chosen": _NAME_COLUMN,
        "school_year_as_score": _NAME_COLUMN,
        "several_rubrics": "Choose one.",
        "choose_assignment": "Choose one.",
        "choose_teams_assignment": "Choose one.",
        "reserved_title": "Give the class another name, or add Canvas's gradebook export.",
        "criteria_needed": "Give the rubric criteria, or download the grades.",
        "has_comment": "to send the grade, untick “Include the comments”",
        "no_comments_column": "Switch on 'Feedback comments' there, or leave out the comments.",
        "needs_review": "{reasons}",
        "second_student": "If they are one person, open either essay to merge the two students.",
        "no_agreement": "Check your grades, or grade more essays.",
        # The desk has no control for what these would advise.
        **dict.fromkeys(["criteria_unchecked", "scores_rescaled", "returned_grades"], ""),
    },
)


class Refused(HTTPException):
    """An HTTPException, since FastAPI hides any other that is raised while a body is read."""

    def __init__(self, code: str, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(STATUS[code], message, headers)
        self.code = code


def token_needed() -> Refused:
    """The refusal of a request for stored data, by a service without keys."""
    return Refused(
        "unauthorized",
        "Stored prompts and classes need the token that the service printed when it started, or "
        "an API key. Send it as `Authorization: Bearer TOKEN`.",
        {"WWW-Authenticate": 'Bearer realm="token"'},
    )


def json_response(body: object, status: int, headers: Mapping[str, str] | None = None) -> Response:
    """In ASCII, since an essay may hold a lone surrogate, which UTF-8 cannot encode."""
    content = json.dumps(body, allow_nan=False, separators=(",", ":"))
    return Response(content, status, headers, "application/json")


def failure_response(error: Exception, path: str) -> Response:
    """The answer to a request for `path` that raised any exception."""
    code, message = _explain(error, DESK if path.startswith("/v1/classes") else API)
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    if STATUS[code] == 503:
        headers["Retry-After"] = str(_RETRY_SECONDS)
    if code == "unauthorized":
        headers.setdefault("WWW-Authenticate", "Bearer")
    fields = {"code": code, "message": message[:_LONGEST_MESSAGE], "problem": code, "facts": {}}
    if isinstance(error, StoreError) or (isinstance(error, AesError) and STATUS[code] < 500):
        fields |= {"problem": error.code, "facts": error.facts}
    return json_response({"error": fields}, STATUS[code], headers)


async def on_error(request: Request, error: Exception) -> Response:
    """Replaces FastAPI's handlers, whose answers would repeat the essay."""
    response = failure_response(error, request.scope["path"])
    if "allow" in response.headers:  # Starlette names only the methods of the path's first route.
        for pattern, operations in request.app.openapi()["paths"].items():
            if compile_path(pattern)[0].match(request.scope["path"]):
                response.headers["allow"] = ", ".join(operations).upper()
    return response


def log_fault(error: Exception) -> None:
    """Log where it happened. Only a database's message is sure to quote no essay."""
    if isinstance(error, StoreError):
        log.error("%s", error)
    else:
        log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))


def _explain(error: Exception, wording: Wording) -> tuple[str, str]:
    if isinstance(error, Refused):
        return error.code, error.detail
    if is_disk_full(error):  # FastAPI reports that of an upload as a malformed body.
        log.error("The disk of the temporary folder is full.")
        return "disk_full", _DISK_FULL
    if isinstance(error, RequestValidationError):
        return _explain_invalid(error)
    if isinstance(error, HTTPException):
        known = {404: "not_found", 405: "method_not_allowed"}
        code = known.get(error.status_code, "malformed_request")
        return code, f"{error.detail.rstrip('.')}. /openapi.json describes every route."
    if isinstance(error, AesError) and STATUS.get(error.default_code, 500) < 500:
        return error.default_code, wording(error)
    log_fault(error)
    if isinstance(error, StoreError):
        by_problem = {
            "disk_full": ("disk_full", _DISK_FULL),
            "locked": ("overloaded", "Another change is under way. Nothing was done: try again."),
            "not_erased": ("disk_full", wording(error)),
        }
        unavailable = "database_unavailable", "The database cannot be used just now. Try again."
        return by_problem.get(error.code, unavailable)
    if isinstance(error, PromptError):
        return "damaged_prompt", wording(error)
    return "internal_error", "The service failed. Its log says where."


def _explain_invalid(error: RequestValidationError) -> tuple[str, str]:
    faults = error.errors()
    first = faults[0]
    if first["type"] == "json_invalid":
        return "malformed_request", f"The body is not JSON: see character {first['loc'][-1]}."
    if first["type"] == "too_long" and first["loc"] == ("body", "essays"):
        most = first["ctx"]["max_length"]
        return "too_large", f"A request may hold {most:,} essays. Send them in parts."
    named = (
        f"{'.'.join(str(part)[:60] for part in fault['loc'])}: {fault['msg']}."
        for fault in faults[:_FAULTS_NAMED]
    )
    return "invalid_request", " ".join(named)
