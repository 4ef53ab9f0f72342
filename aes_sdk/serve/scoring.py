"""The routes that score essays."""

from dataclasses import replace
from itertools import chain
from typing import Annotated, Any

from fastapi import APIRouter, Depends, File, Query, Request

from aes_sdk.classroom.batch import score_stream
from aes_sdk.classroom.duplicates import flag_duplicates
from aes_sdk.core.feedback import revision
from aes_sdk.core.feedback.types import Comparison, Feedback
from aes_sdk.core.grading import as_grading, parse_grading
from aes_sdk.core.result import Result
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.core.text.markup import as_document
from aes_sdk.formats.essays import Essay, read_essays
from aes_sdk.formats.output.rows import Outcome
from aes_sdk.formats.pages.student_pages import marked_up
from aes_sdk.formats.pages.student_view import for_student
from aes_sdk.formats.records import Record
from aes_sdk.formats.tables.columns import PROMPT
from aes_sdk.lms.inputs import read_input
from aes_sdk.serve import limits, models, student_models
from aes_sdk.serve.errors import API, Refused
from aes_sdk.serve.service import Call, LaneRoute
from aes_sdk.version import __version__

router = APIRouter(prefix="/v1", tags=["scoring"], route_class=LaneRoute)

Shape = Annotated[models.Shape, Query()]
StudentShape = Annotated[student_models.StudentShape, Query()]
_Found = tuple[Result, Feedback | None]


@router.post("/score", response_model=models.Result)
def score(call: Call, body: models.ScoreRequest) -> object:
    """Score one essay. One that is blank or too long gets a result without a score."""
    return _score(call, body).to_dict()


@router.post("/explain", response_model=models.Feedback)
def explain(call: Call, body: models.ScoreRequest, shape: Shape) -> object:
    """Score one essay, and say why, with a comment for the student."""
    return _shaped(_explain(call, body), shape)


@router.post("/compare", response_model=models.Comparison)
def compare(call: Call, body: models.CompareRequest, shape: Shape) -> object:
    """Say what changed between two drafts, with a comment that notices the work done."""
    comparison = _compare(call, body)
    drafts = {name: _with_html(getattr(comparison, name), shape) for name in ("before", "after")}
    return shape.in_units(comparison.to_dict() | drafts)


@router.post("/batch", response_model=models.Batch)
def score_batch(call: Call, body: models.BatchRequest, shape: Shape) -> object:
    """Score many essays. One that cannot be scored marks only its own result.

    Those with an id are compared with each other and with the graded essays, to flag copies.
    """
    pairs = zip(body.essays, _batch(call, body), strict=True)
    return {"results": [{"id": essay.id, **_answer(*found, shape)} for essay, found in pairs]}


@router.post("/score/student", response_model=student_models.StudentResult)
def score_for_student(call: Call, body: models.ScoreRequest) -> object:
    """As /v1/score, with only what the student may see. It tells nobody of a concern."""
    return for_student(_score(call, body))


@router.post("/explain/student", response_model=student_models.StudentFeedback)
def explain_for_student(call: Call, body: models.ScoreRequest, shape: StudentShape) -> object:
    """As /v1/explain, with only what the student may see. It tells nobody of a concern."""
    return shape.view(_explain(call, body))


@router.post("/compare/student", response_model=student_models.StudentComparison)
def compare_for_student(call: Call, body: models.CompareRequest, shape: StudentShape) -> object:
    """As /v1/compare, with only what the student may see. It tells nobody of a concern."""
    return shape.view(_compare(call, body))


@router.post("/batch/student", response_model=student_models.StudentBatch)
def score_batch_for_students(call: Call, body: models.BatchRequest, shape: StudentShape) -> object:
    """As /v1/batch, with only what each student may see. It tells nobody of a concern."""
    results = [
        {
            "id": essay.id,
            "result": for_student(result, shape.with_score),
            "feedback": feedback and shape.view(feedback),
        }
        for essay, (result, feedback) in zip(body.essays, _batch(call, body), strict=True)
    ]
    return {"results": results}


async def _refuse_repeated_fields(request: Request) -> None:
    form = await request.form()
    if twice := [name for name in form if len(form.getlist(name)) > 1]:
        message = f"`{twice[0]}` is given twice. Send several files as one zip."
        raise Refused("invalid_request", message)


@router.post(
    "/files", response_model=models.Upload, dependencies=[Depends(_refuse_repeated_fields)]
)
def score_file(call: Call, body: Annotated[models.UploadRequest, File()], shape: Shape) -> object:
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
        results.append(author | _answer(result, feedback, shape))
        call.service.metrics.count_essay(result)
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


def _score(call: Call, body: models.ScoreRequest) -> Result:
    (result,) = _for_one_essay(call).score([body.text], body.prompt, body.scale)
    call.service.metrics.count_essay(result)
    return result


def _explain(call: Call, body: models.ScoreRequest) -> Feedback:
    (feedback,) = _for_one_essay(call).explain([body.text], body.prompt, body.scale)
    call.service.metrics.count_essay(feedback.result)
    return feedback


def _compare(call: Call, body: models.CompareRequest) -> Comparison:
    drafts = _for_one_essay(call).explain([body.earlier, body.later], body.prompt, body.scale)
    call.service.metrics.count_essay(drafts[1].result)
    return revision.compare(*drafts)


def _batch(call: Call, body: models.BatchRequest) -> list[_Found]:
    engine, texts = call.engine, [essay.text for essay in body.essays]
    prompts = [body.prompt if essay.prompt is None else essay.prompt for essay in body.essays]
    found: list[_Found]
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
    for result, _ in found:
        call.service.metrics.count_essay(result)
    return found


def _answer(result: Result, feedback: Feedback | None, shape: models.Shape) -> dict[str, Any]:
    return {"result": result.to_dict(), "feedback": feedback and _shaped(feedback, shape)}


def _shaped(feedback: Feedback, shape: models.Shape) -> dict[str, Any]:
    return shape.in_units(_with_html(feedback, shape))


def _with_html(feedback: Feedback, shape: models.Shape) -> dict[str, Any]:
    return feedback.to_dict() | ({"html": marked_up(feedback)} if shape.html else {})
