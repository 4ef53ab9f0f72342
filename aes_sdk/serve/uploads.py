"""The route that scores an uploaded file, read exactly as `aes score` reads it."""

from dataclasses import replace
from itertools import chain
from typing import Annotated

from fastapi import APIRouter, File, Request, Response, UploadFile
from pydantic import Field

from aes_sdk.classroom.batch import score_stream
from aes_sdk.classroom.duplicates import flag_duplicates
from aes_sdk.core.grading import parse_grading
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.formats.essays import Essay, read_essays
from aes_sdk.formats.output.rows import Outcome
from aes_sdk.formats.tables.columns import PROMPT
from aes_sdk.lms.inputs import open_input
from aes_sdk.serve import answers
from aes_sdk.serve.errors import Code, Refused, for_clients
from aes_sdk.serve.received import Form, receiving
from aes_sdk.serve.scoring import outcome_fields
from aes_sdk.serve.service import Call

router = APIRouter(prefix="/v1", tags=["scoring"])


class UploadRequest(Form):
    """The ending of a file's name tells its format."""

    file: UploadFile = Field(description="An LMS's zip or worksheet, a table, or one essay.")
    submissions: UploadFile | None = Field(None, description="A Moodle worksheet's zip.")
    prompt: str | None = Field(None, description="It overrides a prompt column.")
    scale: str | None = Field(None, description="MIN:MAX[:STEP], or levels such as F,D,C,B,A.")
    explain: bool = False
    prompt_column: str | None = None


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
        outcomes = list(chain.from_iterable(flag_duplicates(chunks, engine, scale)))
        call.service.metrics.scored(own.result for own in outcomes)
        return {"results": list(map(_row, outcomes)), "warnings": list(map(for_clients, warnings))}

    return await call.answer(work, repeatable=False)


def _read(body: UploadRequest) -> tuple[list[Essay], list[str]]:
    """All essays before any is scored, so that too many are refused quickly."""
    warnings: list[str] = []
    with receiving() as received:
        source = received.save(body.file)
        columns = replace(
            body.columns(),
            prompt=PROMPT.named(body.prompt_column or None),
            submissions=received.save(body.submissions) if body.submissions else None,
        )
        with open_input(str(source), columns, warnings.append) as opened:
            essays = list(received.limited(read_essays(opened.table, columns, warnings.append)))
    essays = [replace(own, error=own.error and received.told(own.error)) for own in essays]
    return essays, list(map(received.told, warnings))


def _row(outcome: Outcome) -> dict[str, object]:
    essay, result, feedback = outcome
    handed_in = essay.record.submission
    return {
        "id": essay.id,
        "student": handed_in.student if handed_in else essay.name,
        "file": handed_in.file if handed_in else "",
        **outcome_fields(result, feedback),
    }
