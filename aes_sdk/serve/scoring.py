"""The routes that score essays."""

from typing import Any

from fastapi import APIRouter, Request, Response

from aes_sdk.classroom.duplicates import flag_duplicates
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.grading import as_grading
from aes_sdk.core.result import Result
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.core.text.markup import as_document
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.rows import Outcome
from aes_sdk.formats.records import Record
from aes_sdk.serve import answers
from aes_sdk.serve.requests import BatchRequest, ScoreRequest
from aes_sdk.serve.service import Call
from aes_sdk.version import __version__

router = APIRouter(prefix="/v1", tags=["scoring"])


@router.post("/score", response_model=answers.Result)
async def score(request: Request, body: ScoreRequest) -> Response:
    """Score one essay. One that is blank or too long gets a result without a score."""
    call = Call.of(request)

    def work(engine: Engine) -> object:
        results = _for_one_essay(engine, call).score([body.text], body.prompt, body.scale)
        call.service.metrics.scored(results)
        return results[0].to_dict()

    return await call.answer(work)


@router.post("/explain", response_model=answers.Feedback)
async def explain(request: Request, body: ScoreRequest) -> Response:
    """Score one essay, and say why, with a comment for the student."""
    call = Call.of(request)

    def work(engine: Engine) -> object:
        (feedback,) = _for_one_essay(engine, call).explain([body.text], body.prompt, body.scale)
        call.service.metrics.scored([feedback.result])
        return feedback.to_dict()

    return await call.answer(work)


@router.post("/batch", response_model=answers.Batch)
async def score_batch(request: Request, body: BatchRequest) -> Response:
    """Score many essays. One that cannot be scored marks only its own result.

    Those with an id are compared with each other and with the graded essays, to flag copies.
    """
    call, texts = Call.of(request), [own.text for own in body.essays]
    prompts = [body.prompt if own.prompt is None else own.prompt for own in body.essays]

    def work(engine: Engine) -> object:
        found: list[tuple[Result, Feedback | None]]
        if body.explain:
            explained = engine.for_each(engine.explain, texts, prompts, body.scale)
            found = [(own.result, own) for own in explained]
        else:
            scored = engine.for_each(engine.score, texts, prompts, body.scale)
            found = [(own, None) for own in scored]
        named = {
            at: Outcome(Essay(str(own.id), None, as_document(own.text), Record("")), *found[at])
            for at, own in enumerate(body.essays)
            if own.id is not None and str(own.id).strip()
        }
        scale = None if body.scale is None else as_grading(body.scale)
        (compared,) = flag_duplicates(iter([list(named.values())]), engine, scale)
        for at, own in zip(named, compared, strict=True):
            found[at] = own.result, own.feedback
        call.service.metrics.scored(result for result, _ in found)
        pairs = zip(body.essays, found, strict=True)
        return {"results": [{"id": essay.id, **outcome_fields(*own)} for essay, own in pairs]}

    return await call.answer(work)


@router.get("/model", response_model=answers.Model)
async def get_model(request: Request) -> Response:
    """Name the model, and list the prompts that are part of it."""

    def work(engine: Engine) -> object:
        prompts = [own.to_dict() for own in engine.library.bundled_infos().values()]
        return {"model": engine.bundle.model_id, "sdk_version": __version__, "prompts": prompts}

    return await Call.of(request).answer(work)


def _for_one_essay(engine: Engine, call: Call) -> Engine:
    return engine.on_one_thread if call.lane.requests >= engine.workers.threads else engine


def outcome_fields(result: Result, feedback: Feedback | None) -> dict[str, Any]:
    """As one essay of a batch or an upload has them."""
    return {"result": result.to_dict(), "feedback": feedback and feedback.to_dict()}
