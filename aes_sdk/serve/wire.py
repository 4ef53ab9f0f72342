"""What all bodies share: how requests are read, and answers described and written."""

import json
from collections.abc import Mapping

from fastapi import Response
from pydantic import BaseModel, ConfigDict


class Asked(BaseModel):
    """A request. A mistyped field or a number in quotes must not go unnoticed."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Answer(BaseModel):
    """It only describes an answer: the SDK's own `to_dict` makes it. Fields may be added."""


def json_response(
    body: object, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    """In ASCII, since an essay may hold a lone surrogate, which UTF-8 cannot."""
    content = json.dumps(body, allow_nan=False, separators=(",", ":"))
    return Response(content, status, headers, "application/json")
