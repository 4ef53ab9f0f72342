"""A small scoring service. It has no authentication: keep it behind your own.

    pip install fastapi gunicorn uvicorn-worker
    gunicorn examples.service:app --preload --workers 2 -k uvicorn_worker.UvicornWorker

AES_MODEL names the model, and AES_PROMPTS_DIR the folder through which workers share prompts.
"""

import os
import warnings
from dataclasses import asdict
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict

from aes_sdk import AesError, InputError, PromptWarning, Scorer, UnknownPromptError

# With --preload this runs once, and the workers share the model's memory.
scorer = Scorer(
    os.environ.get("AES_MODEL", "fast"),
    device="cpu",
    threads=1,  # One worker for each core already fills the machine.
    prompts_dir=os.environ.get("AES_PROMPTS_DIR", "prompts"),
)
warnings.simplefilter("ignore", PromptWarning)  # They go to the caller, in the report.
app = FastAPI(title="Essay scoring")


class Essay(BaseModel):
    """What a client sends to be scored."""

    model_config = ConfigDict(extra="forbid")  # A mistyped "prompt" must not go unnoticed.
    text: str
    prompt: str | None = None
    scale: list[float] | None = None


class Graded(BaseModel):
    """What a client sends to add a prompt."""

    model_config = ConfigDict(extra="forbid")
    scale: list[float]
    essays: list[str]
    scores: list[float]
    assignment: str | None = None


@app.post("/score")
async def score(essay: Essay) -> dict[str, Any]:
    """Score one essay, without blocking the event loop."""
    result = await scorer.ascore(essay.text, essay.prompt, essay.scale)
    return result.to_dict() | {"worker": os.getpid()}


# Not async: FastAPI then runs it on a thread, and scoring goes on meanwhile.
@app.put("/prompts/{name}")
def put_prompt(name: str, graded: Graded) -> dict[str, Any]:
    """Add or replace a prompt."""
    report = asdict(scorer.add_prompt(name, **graded.model_dump(), replace=True))
    return {key: report[key] for key in ("name", "essays", "qwk", "qwk_interval", "warnings")}


@app.get("/prompts")
def prompts() -> list[str]:
    """The names of all prompts."""
    return list(scorer.prompts)


@app.exception_handler(AesError)
def refuse(_: Request, error: AesError) -> JSONResponse:
    """Turn the SDK's errors into HTTP's."""
    if isinstance(error, UnknownPromptError):
        return JSONResponse({"detail": str(error)}, 404)
    return JSONResponse({"detail": str(error)}, 422 if isinstance(error, InputError) else 500)


@app.exception_handler(RequestValidationError)
def explain(_: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own answer would repeat the essay, and fails on text that is not valid Unicode."""
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
    return JSONResponse({"detail": "; ".join(faults).encode(errors="replace").decode()}, 422)
