"""The routes that score essays."""

from dataclasses import replace
from itertools import chain
from typing import Annotated, Any

from fastapi import APIRouter, Depends, File, Request

from aes_sdk.classroom.batch import score_stream
from aes_sdk.classroom.duplicates import flag_duplicates
from aes_sdk.core.feedback import revision
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.grading import as_grading, parse_grading
from aes_sdk.core.result import Result
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.core.text.markup import as_document
from aes_sdk.formats.essays import Essay, read_essays
from aes_sdk.formats.output.rows import Outcome
from aes_sdk.formats.records import Record
from aes_sdk.formats.tables.columns import PROMPT
from aes_sdk.lms.inputs import read_input
from aes_sdk.serve import limits, models
from aes_sdk.serve.errors import API, Refused
from aes_sdk.serve.service import Call, LaneRoute
from aes_sdk.version import __version__

router = APIRouter(prefix="/v1", tags=["scoring"], route_class=LaneRoute)


@router.post("/score", response_model=models.Result)
def score(call: Call, body: models.ScoreRequest) -> object:
    """Score one essay. One that is blank or too long gets a result without a score."""
    (result,) = _for_one_essay(call).score([body.text], body.prompt, body.scale)
    return _answer(call, result)["result"]


@router.post("/explain", response_model=models.Feedback)
def explain(call: Call, body: models.ScoreRequest) -> object:
    """Score one essay, and say why, with a comment for the student. Spans count code points."""
    (feedback,) = _for_one_essay(call).explain([body.text], body.prompt, body.scale)
    return _answer(call, feedback.result, feedback)["feedback"]


@router.post("/compare", response_model=models.Comparison)
def compare(call: Call, body: models.CompareRequest) -> object:
    """Say what changed between two drafts, with a comment that notices the work done."""
    drafts = _for_one_essay(call).explain([body.earlier, body.later], body.prompt, body.scale)
    comparison = revision.compare(*drafts)
    call.service.metrics.count_essay(comparison.after.result)
    return comparison.to_dict()


@router.post("/batch", response_model=models.Batch)
def score_batch(call: Call, body: models.BatchRequest) -> object:
    """Score many essays. One that cannot be scored marks only its own result.

    Those with an id are compared with each other and with the graded essays, to flag copies.
    """
    engine, texts = call.engine, [essay.text for essay in body.essays]
    prompts = [body.prompt if essay.prompt is None else essay.prompt for essay in body.essays]
    found: list[tuple[Result, Feedback | None]]
    if body.explain:
        explained = engine.for_each(engine.explain, texts, prompts, body.scale)
        found = [(feedback.result, feedback) for feedback in explained]
    else:
        scored = engine.for_each(engine.score, texts, prompts, body.scale)
        found = [(result, None) for result in scored]
    named = {
        index: Outcome(Essay(str(key), None, as_document(texts[index]), Record("")), *found[index])
        for index, key in enumerate(essay.id for essay in body.essays)
        if key is not None and str(key).strip()
    }
    scale = None if body.scale is None else as_grading(body.scale)
    (compared,) = flag_duplicates(iter([list(named.values())]), engine, scale)
    for index, outcome in zip(named, compared, strict=True):
        found[index] = outcome.result, outcome.feedback
    pairs = zip(body.essays, found, strict=True)
    return {"results": [{"id": essay.id, **_answer(call, *scored)} for essay, scored in pairs]}


async def _refuse_repeated_fields(request: Request) -> None:
    form = await request.form()
    if twice := [name for name in form if len(form.getlist(name)) > 1]:
        message = f"`{twice[0]}` is given twice. Send several files as one zip."
        raise Refused("invalid_request", message)


@router.post(
    "/files", response_model=models.Upload, dependencies=[Depends(_refuse_repeated_fields)]
)
def score_file(call: Call, body: Annotated[models.UploadRequest, File()]) -> object:
    """Score every essay of a file or an LMS's download, read as by `aes score`. Nothing is kept."""
    engine, prompt = call.blocking_engine, body.prompt or None
    scale = parse_grading(body.scale) if body.scale else None
    engine.score([], prompt, scale)  # Checks the prompt before anything is read.
    warnings: list[str] = []
    columns = replace(body.columns(), prompt=PROMPT.named(body.prompt_column or None))
    beside = (models.file_name(zipped), zipped.file) if (zipped := body.submissions) else None
    name, warn = models.file_name(body.file), warnings.append
    table = read_input(name, body.file.file, columns, warn, submissions=beside)
    # All are read before any is scored, so that too many are refused quickly.
    essays = list(limits.UploadLimit()(read_essays(table, columns, warn)))
    essays = [replace(essay, error=essay.error and API(essay.error)) for essay in essays]
    chunks = score_stream(engine, iter(essays), prompt, scale, warn, body.explain)
    results = []
    for essay, result, feedback in chain.from_iterable(flag_duplicates(chunks, engine, scale)):
        source = essay.record.submission
        student, file = (source.student, source.file) if source else (essay.name, "")
        author = {"id": essay.id, "student": student, "file": file}
        results.append(author | _answer(call, result, feedback))
    return {"results": results, "warnings": list(map(API, warnings))}


@router.get("/model", response_model=models.Model)
def get_model(call: Call) -> object:
    """Name the model, and list the prompts that are part of it."""
    prompts = [info.to_dict() for info in call.engine.library.bundled_infos().values()]
    return {"model": call.engine.bundle.model_id, "sdk_version": __version__, "prompts": prompts}


def _for_one_essay(call: Call) -> Engine:
    """When every core has a request, sharing one essay among threads would only cost time."""
    is_busy = call.lane.requests >= call.engine.workers.threads
    return call.engine.on_one_thread if is_busy else call.engine


def _answer(call: Call, result: Result, feedback: Feedback | None = None) -> dict[str, Any]:
    call.service.metrics.count_essay(result)
    return {"result": result.to_dict(), "feedback": feedback and feedback.to_dict()}
