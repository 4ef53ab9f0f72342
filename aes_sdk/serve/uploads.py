"""The route that scores an uploaded file, read exactly as `aes score` reads it."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, File, Request, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from aes_sdk.errors import InputError
from aes_sdk.grading import parse_grading
from aes_sdk.io.batch import score_stream
from aes_sdk.io.duplicates import flag_duplicates
from aes_sdk.io.essays import Essay, read_essays
from aes_sdk.io.inputs import open_input
from aes_sdk.io.output.rows import Outcome
from aes_sdk.io.tables.columns import ID, PROMPT, TEXT, Columns
from aes_sdk.scoring.engine import Engine
from aes_sdk.serve import answers, limits
from aes_sdk.serve.errors import Code, Refused, for_clients
from aes_sdk.serve.scoring import outcome_fields
from aes_sdk.serve.service import Call

router = APIRouter(prefix="/v1", tags=["scoring"])

_NOT_IN_NAMES = re.compile('[\x00-\x1f<>:"|?*\ud800-\udfff]')
_LONGEST_NAME = 240  # Bytes.


class UploadRequest(BaseModel):
    """The ending of a file's name tells its format."""

    model_config = ConfigDict(extra="forbid")

    file: UploadFile = Field(description="An LMS's zip or worksheet, a table, or one essay.")
    submissions: UploadFile | None = Field(None, description="A Moodle worksheet's zip.")
    prompt: str | None = Field(None, description="It overrides a prompt column.")
    scale: str | None = Field(None, description="MIN:MAX[:STEP], or levels such as F,D,C,B,A.")
    explain: bool = False
    text_column: str | None = None
    id_column: str | None = None
    prompt_column: str | None = None
    sheet: str | None = None


@router.post("/files", response_model=answers.Upload)
async def score_file(request: Request, body: Annotated[UploadRequest, File()]) -> Response:
    """Score every essay of a file or an LMS's download. Nothing of it is kept."""
    call, form = Call.of(request), await request.form()
    if twice := [name for name in form if len(form.getlist(name)) > 1]:
        raise Refused(
            Code.INVALID_REQUEST, f"`{twice[0]}` is given twice. Send several files as one zip."
        )

    def work(engine: Engine) -> object:
        scale = parse_grading(body.scale) if body.scale else None
        engine.score([], body.prompt or None, scale)
        essays, warnings = _read(body)
        chunks = score_stream(
            engine, iter(essays), body.prompt or None, scale, warnings.append, body.explain
        )
        outcomes = list(chain.from_iterable(flag_duplicates(chunks, engine)))
        call.service.metrics.scored(own.result for own in outcomes)
        return {"results": list(map(_row, outcomes)), "warnings": list(map(for_clients, warnings))}

    return await call.answer(work, repeatable=False)


def _read(body: UploadRequest) -> tuple[list[Essay], list[str]]:
    """All essays before any is scored, so that too many are refused quickly."""
    warnings: list[str] = []
    with _scratch_folder() as folder:
        # Apart, since the two may have one name.
        source = _saved(body.file, folder / "file")
        columns = Columns(
            TEXT.named(body.text_column or None),
            ID.named(body.id_column or None),
            PROMPT.named(body.prompt_column or None),
            sheet=body.sheet or None,
            submissions=_saved(body.submissions, folder / "more") if body.submissions else None,
        )
        with open_input(str(source), columns, warnings.append) as opened:
            essays = list(_within_limits(read_essays(opened.table, columns, warnings.append)))
    return (
        [replace(own, error=own.error and _without(folder, own.error)) for own in essays],
        [_without(folder, own) for own in warnings],
    )


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="aes-") as name:
        try:
            yield Path(name)
        except InputError as error:
            raise InputError(_without(Path(name), str(error))) from error


def _without(folder: Path, message: str) -> str:
    """A file is known to the client by its name alone."""
    for inner in ("file", "more"):
        message = message.replace(f"{folder / inner}{os.sep}", "")
    return for_clients(message)


def _saved(upload: UploadFile, folder: Path) -> Path:
    name = _NOT_IN_NAMES.sub("_", re.split(r"[/\\]", upload.filename or "")[-1])
    name = name.encode()[-_LONGEST_NAME:].decode(errors="ignore")
    path = folder / (name if name.strip(". ") else "upload")
    folder.mkdir()
    with path.open("wb") as file:
        shutil.copyfileobj(upload.file, file)
    return path


def _within_limits(essays: Iterator[Essay]) -> Iterator[Essay]:
    characters = 0
    for count, essay in enumerate(essays, 1):
        characters += sum(map(len, essay.record.cells.values()))
        if count > limits.UPLOAD_ESSAYS or characters > limits.CHARACTERS:
            raise Refused(
                Code.TOO_LARGE,
                f"A file may hold {limits.UPLOAD_ESSAYS:,} essays, and {limits.CHARACTERS:,} "
                "characters in all. Send it in parts.",
            )
        yield essay


def _row(outcome: Outcome) -> dict[str, object]:
    essay, result, feedback = outcome
    handed_in = essay.record.submission
    return {
        "id": essay.id,
        "student": handed_in.student if handed_in else essay.name,
        "file": handed_in.file if handed_in else "",
        **outcome_fields(result, feedback),
    }
