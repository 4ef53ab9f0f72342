"""The bodies that the routes take. The SDK checks what they mean."""

from typing import Annotated
from urllib.parse import unquote_to_bytes

from fastapi import Path, Query
from pydantic import AfterValidator, Field

from aes_sdk.core.rubric import MOST_CRITERIA
from aes_sdk.serve import limits
from aes_sdk.serve.wire import Asked


def _unescaped(segment: str) -> str:
    try:
        return unquote_to_bytes(segment.encode("latin-1")).decode()
    except UnicodeError:
        raise ValueError("percent-encode it as UTF-8") from None


Segment = Annotated[str, AfterValidator(_unescaped), Path(description="Percent-encoded, / too.")]
After = Annotated[str, Query(description="The `next` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=limits.PAGE)]

Id = Annotated[str | int, Field(description="A whole number stands for its digits.")]
Text = Annotated[str, Field(description="Plain text, or HTML as an LMS stores it.")]
Scale = Annotated[
    list[float] | list[str] | dict[str, float],
    Field(
        description="[min, max], [min, max, step], levels from the lowest, or each level's points.",
        examples=[[1, 6]],
    ),
]
Mark = float | str | list[float | str | None]
Score = Annotated[
    Mark | dict[str, Mark | None],
    Field(description="A number, a level, a list from several raters, or those by criterion."),
]
Pair = Field(min_length=2, max_length=2)


class ScoreRequest(Asked):
    """One essay. Without a prompt it meets the model's general references."""

    text: Text
    prompt: str | None = None
    scale: Scale | None = None


class BatchEssay(Asked):
    """Its `prompt` overrides the batch's."""

    id: Id | None = None
    text: Text
    prompt: str | None = None


class BatchRequest(Asked):
    """With `explain`, each essay gets its feedback too."""

    essays: list[BatchEssay] = Field(min_length=1, max_length=limits.BATCH_ESSAYS, fail_fast=True)
    prompt: str | None = None
    scale: Scale | None = None
    explain: bool = False


class NewCriterion(Asked):
    """Without a scale, it takes the prompt's."""

    name: str
    scale: Scale | None = None
    weight: float = 1


class NewEssay(Asked):
    """Without a score, it is one of the ungraded class."""

    id: Id | None = None
    text: Text
    score: Score | None = None


class NewGrade(Asked):
    """Without text, it is a grade for the essay that has this id."""

    id: Id | None = None
    text: Text | None = None
    score: Score | None = None


class PromptSettings(Asked):
    """In a PATCH, a field that is left out stays, and null removes it."""

    assignment: str | None = Field(None, description="The task, as the students saw it.")
    template: str | None = Field(None, description="The sheet that the students wrote into.")
    words: Annotated[list[int | None], Pair] | None = Field(None, description="[fewest, most]")
    typical: Annotated[list[float | str], Pair] | None = Field(None, description="[mean, SD]")


class PromptRequest(PromptSettings):
    """A scale or criteria, and three or more essays."""

    scale: Scale | None = None
    criteria: list[NewCriterion] | None = Field(None, min_length=1, max_length=MOST_CRITERIA)
    essays: list[NewEssay] = Field(max_length=limits.PROMPT_ESSAYS, fail_fast=True)


class NamedPromptRequest(PromptRequest):
    """A prompt with its name."""

    name: str


class GradesRequest(Asked):
    """Set `corrections` if these essays were chosen because their scores looked wrong."""

    essays: list[NewGrade] = Field(min_length=1, max_length=limits.PROMPT_ESSAYS, fail_fast=True)
    corrections: bool = False
