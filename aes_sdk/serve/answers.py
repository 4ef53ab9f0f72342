"""The bodies that the routes give, as the OpenAPI document describes them."""

from typing import Annotated, Literal

from pydantic import Field

from aes_sdk.core.flags import Concern, Flag
from aes_sdk.serve.requests import Scale, Score
from aes_sdk.serve.wire import Answer

Range = Annotated[list[float], Field(min_length=2, max_length=2, description="[low, high]")]
Grid = Annotated[list[float], Field(min_length=3, max_length=3, description="[min, max, step]")]


class CriterionResult(Answer):
    """One criterion's score, on its own scale."""

    score: float
    raw: float
    interval: Range
    scale: Grid
    label: str | None
    confidence: float
    graded: bool


class Result(Answer):
    """Store `model`, `revision` and `sdk_version` with the score: with the essay they decide it."""

    score: float | None = Field(description="Null if there was nothing to score.")
    raw: float | None = Field(description="Unrounded.")
    interval: Range | None = Field(description="It holds a person's score for 80% of essays.")
    scale: Grid
    prompt: str | None
    flags: list[str] = Field(description=f"More may be added to: {', '.join(Flag)}.")
    reasons: list[str] = Field(description="A sentence for each flag.")
    needs_review: bool = Field(description="Whether a person should read the essay first.")
    model: str
    error: str | None = Field(description="Why the essay was not scored.")
    words: int
    ignored: list[str] = Field(description="The kinds of passage that were left out.")
    graded: bool = Field(description="Whether `score` is the teacher's own.")
    confidence: float | None = Field(description="The chance that the teacher would give it.")
    label: str | None = Field(description="The level's name.")
    points: float | None = Field(description="The level's points.")
    criteria: dict[str, CriterionResult]
    revision: str | None = Field(description="It changes whenever the prompt does.")
    sdk_version: str
    ready: bool = Field(description="Whether the score may become a grade.")
    concerns: list[str] = Field(description=f"For the teacher alone: {', '.join(Concern)}.")
    copies: list[str] = Field(description="For the teacher alone: ids with much the same essay.")


class Span(Answer):
    """A passage of the feedback's `text`, counted in code points."""

    kind: str
    start: int
    end: int


class Mistake(Span):
    """With what should replace it, where that is sure."""

    suggestion: str | None


class Feedback(Answer):
    """A result, why it is what it is, and what to tell the student."""

    result: Result
    text: str
    ignored: list[Span]
    parts: list[Span]
    mistakes: list[Mistake]
    factors: dict[str, float] = Field(description="They add up to the result's `raw` less `mean`.")
    mean: float | None
    strengths: list[str]
    next_steps: list[str]
    comment: str
    lacks: list[str] = Field(description="What this model cannot give.")
    weaker_criterion: str | None
    concerns: list[Span] = Field(description="For the teacher alone. Empty in hidden text.")
    concern_passages: list[str] = Field(description="The words of each concern, hidden or not.")


class Scored(Answer):
    """One essay of a batch. `feedback` is null unless it was asked for."""

    id: str | int | None
    result: Result
    feedback: Feedback | None


class Batch(Answer):
    """One for each essay, in order."""

    results: list[Scored]


class ScoredFile(Scored):
    """One row or file. One that could not be read has an `error` in its result."""

    student: str
    file: str


class Upload(Answer):
    """One for each essay, in order, and all that was noticed while reading."""

    results: list[ScoredFile]
    warnings: list[str]


class Criterion(Answer):
    """One line of a rubric."""

    name: str
    scale: Scale
    weight: float


class CriterionReport(Answer):
    """Only where `distinct` is true does a gap to the other criteria mean anything."""

    name: str
    essays: int
    qwk: float | None
    profile: float | None
    distinct: bool


class PromptInfo(Answer):
    """`essays` counts the graded ones."""

    name: str
    scale: Grid
    essays: int
    bundled: bool = Field(description="Whether it is part of the model.")
    title: str | None
    assignment: str | None
    levels: list[str]
    points: list[float]
    criteria: list[Criterion]
    words: list[int | None] | None
    typical: list[float] | None
    ungraded: int
    ids: list[str]
    ungraded_ids: list[str]
    revision: str


class PromptReport(PromptInfo):
    """With its cross-validated agreement."""

    qwk: float | None
    qwk_interval: Range | None
    warnings: list[str]
    template: str | None
    shared_lines: list[str]
    reliable: bool = Field(description="If not, every score on this prompt needs review.")
    lowest_is_best: bool
    exact: float | None
    adjacent: float | None
    rater_qwk: float | None
    corrections: int
    by_criterion: list[CriterionReport]
    summary: str = Field(description="The agreement and what it means, in a teacher's words.")


class PromptPage(Answer):
    """In the order of their names. `next` is null on the last page."""

    prompts: list[PromptInfo]
    damaged: list[str] = Field(description="The names on this page that cannot be read.")
    next: str | None


class StoredEssay(Answer):
    """One that was given no id has one made from its text."""

    id: str
    text: str
    score: Score | None
    correction: bool


class GradePage(Answer):
    """In the order of their ids. `next` is null on the last page."""

    essays: list[StoredEssay]
    revision: str
    next: str | None


class Student(Answer):
    """The prompts and classes that hold, or held, an essay with this id."""

    prompts: list[str]
    classes: list[str]


class Model(Answer):
    """What scores, and the prompts that are part of it."""

    model: str
    sdk_version: str
    prompts: list[PromptInfo]


class Health(Answer):
    """The model is loaded, and the database answers."""

    status: Literal["ok"]
