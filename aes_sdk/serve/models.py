"""The bodies of requests and answers, but for those of classes. The SDK checks what they mean."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints
from urllib.parse import unquote_to_bytes

from fastapi import Path, Query, UploadFile
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, create_model

import aes_sdk
from aes_sdk.core.rubric import MOST_CRITERIA
from aes_sdk.formats.pages.offsets import Convert, from_utf16, in_utf16, to_utf16
from aes_sdk.formats.tables.columns import ID, TEXT, Columns
from aes_sdk.serve import limits
from aes_sdk.serve.errors import STATUS


def _unescape(segment: str) -> str:
    try:
        return unquote_to_bytes(segment.encode("latin-1")).decode()
    except UnicodeError:
        raise ValueError("percent-encode it as UTF-8") from None


Segment = Annotated[str, AfterValidator(_unescape), Path(description="Percent-encoded, / too.")]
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
Ratings = float | str | list[float | str | None]
Score = Annotated[
    Ratings | dict[str, Ratings | None],
    Field(description="A number, a level, a list from several raters, or those by criterion."),
]
Pair = Field(min_length=2, max_length=2)
WordLimits = Annotated[list[int | None], Pair, Field(description="[fewest, most]")]
Grid = Annotated[list[float], Field(min_length=3, max_length=3, description="[min, max, step]")]
Descriptions = Annotated[
    dict[str, str], Field(description="What each level asks for, by its number or name.")
]


class Body(BaseModel):
    """A request's JSON. A mistyped field or a number in quotes must not go unnoticed."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Offsets(BaseModel):
    """In the query of every route that has offsets."""

    offsets: Literal["code_points", "utf16"] = Field(
        "code_points", description="What `start` and `end` count. JavaScript needs `utf16`."
    )

    def in_units(self, fields: dict[str, Any]) -> dict[str, Any]:
        """The dict of feedback or a comparison, with the offsets that were asked for."""
        return in_utf16(fields) if self.offsets == "utf16" else fields

    def sent(self, text: str) -> Convert:
        """From code points of this text to the client's units."""
        return to_utf16(text if self.offsets == "utf16" else "")

    def received(self, text: str) -> Convert:
        """The reverse."""
        return from_utf16(text if self.offsets == "utf16" else "")


class Shape(Offsets):
    """How feedback is written."""

    html: bool = Field(False, description="Whether to add the essay as marked-up `html`.")


class ScoreRequest(Body):
    """One essay. Without a prompt, it is compared with the model's general references."""

    text: Text
    prompt: str | None = None
    scale: Scale | None = None


class CompareRequest(Body):
    """Two drafts of one essay."""

    earlier: Text
    later: Text
    prompt: str | None = None
    scale: Scale | None = None


class BatchEssay(Body):
    """Its `prompt` overrides the batch's."""

    id: Id | None = None
    text: Text
    prompt: str | None = None


class BatchRequest(Body):
    """With `explain`, each essay gets its feedback too."""

    essays: list[BatchEssay] = Field(min_length=1, max_length=limits.BATCH_ESSAYS, fail_fast=True)
    prompt: str | None = None
    scale: Scale | None = None
    explain: bool = False


class NewCriterion(Body):
    """Without a scale, it takes the prompt's."""

    name: str
    scale: Scale | None = None
    weight: float = 1
    descriptions: Descriptions | None = None


class NewGrade(Body):
    """Without text, it is a grade for the essay that has this id."""

    id: Id | None = None
    text: Text | None = None
    score: Score | None = None


class NewEssay(NewGrade):
    """Without a score, it is one of the ungraded class."""

    text: Text


class PromptSettings(Body):
    """In a PATCH, a field that is left out stays, and null removes it."""

    assignment: str | None = Field(None, description="The task, as the students saw it.")
    template: str | None = Field(None, description="The sheet that the students wrote into.")
    words: WordLimits | None = None
    typical: Annotated[list[float | str], Pair] | None = Field(None, description="[mean, SD]")
    answer: str | list[str] | None = Field(None, description="A model answer, or key points.")
    source: str | list[str] | None = Field(None, description="The texts that the students read.")
    descriptions: Descriptions | dict[str, Descriptions] | None = Field(
        None, description="With criteria, by criterion. One that is left out keeps its own."
    )


class PromptRequest(PromptSettings):
    """A scale or criteria, and three or more essays. With an `answer`, it needs no essays."""

    scale: Scale | None = None
    criteria: list[NewCriterion] | None = Field(None, min_length=1, max_length=MOST_CRITERIA)
    essays: list[NewEssay] = Field([], max_length=limits.ESSAYS, fail_fast=True)


class NamedPromptRequest(PromptRequest):
    """A prompt with its name."""

    name: str


class GradesRequest(Body):
    """Set `corrections` if these essays were chosen because their scores looked wrong."""

    essays: list[NewGrade] = Field(min_length=1, max_length=limits.ESSAYS, fail_fast=True)
    corrections: bool = False


class TableForm(BaseModel, extra="forbid"):
    """The fields that say where a table holds the essays. An empty one counts as none."""

    text_column: str | None = None
    id_column: str | None = None
    sheet: str | None = None
    teams_assignment: str | None = Field(None, description="Which one, in Teams' Student Work.")

    def columns(self) -> Columns:
        """As the readers take them."""
        text, key = TEXT.named(self.text_column or None), ID.named(self.id_column or None)
        sheet, assignment = self.sheet or None, self.teams_assignment or None
        return Columns(text, key, sheet=sheet, teams_assignment=assignment)


class UploadRequest(TableForm):
    """The ending of a file's name tells its format."""

    file: UploadFile = Field(description="An LMS's zip or worksheet, a table, or one essay.")
    submissions: UploadFile | None = Field(None, description="A Moodle worksheet's zip.")
    prompt: str | None = Field(None, description="It overrides a prompt column.")
    scale: str | None = Field(None, description="MIN:MAX[:STEP], or levels such as F,D,C,B,A.")
    explain: bool = False
    prompt_column: str | None = None


def file_path(upload: UploadFile) -> str:
    """With the folders that it was dropped in. It is only shown, and never opened."""
    path = unicodedata.normalize("NFC", (upload.filename or "")[-900:])
    return "/".join([*filter(None, path.split("/")[:-1]), file_name(upload)])


def file_name(upload: UploadFile) -> str:
    """Without the folders that some browsers send."""
    return re.split(r"[/\\]", upload.filename or "")[-1][-240:] or "upload"


class Answer(BaseModel):
    """One with an unlisted field cannot go out. Its schema allows for later releases' fields."""

    model_config = ConfigDict(
        extra="forbid", json_schema_extra=lambda schema: schema.pop("additionalProperties")
    )


def derive(source: type, **changes: Any) -> Any:
    """The Answer for the `to_dict` of one of the SDK's dataclasses or named tuples.

    A keyword gives a field's description, or its type in JSON. A field that takes no part in
    comparisons is not in the JSON either.
    """
    hints = get_type_hints(source)
    names = [f.name for f in fields(source) if f.compare] if is_dataclass(source) else hints
    typed = {name: change for name, change in changes.items() if not isinstance(change, str)}
    for name in names:
        if name not in typed:
            typed[name] = Annotated[json_type(hints[name]), Field(description=changes.get(name))]
    return create_model(source.__name__, __doc__=source.__doc__, __base__=Answer, **typed)


@cache
def json_type(hint: Any) -> Any:
    """Tuples become lists, records become Answers, and enums, which may grow, become strings."""
    origin, parts = get_origin(hint), get_args(hint)
    if hint is aes_sdk.Scale:
        return Grid
    if origin is tuple:
        items = list[json_type(parts[0])]  # type: ignore[valid-type, misc]
        return items if parts[1] is ... else Annotated[items, Pair]
    if origin in (dict, Mapping):
        return dict[str, json_type(parts[1])]  # type: ignore[misc]
    if origin is UnionType and len(parts) == 2:
        return json_type(parts[0]) | parts[1]
    if is_dataclass(hint) or hasattr(hint, "_fields"):
        return derive(hint)
    return str if isinstance(hint, type) and issubclass(hint, str) else hint


Result: Any = derive(
    aes_sdk.Result,
    raw="Unrounded.",
    interval="[low, high]. It holds a person's score for 80% of essays.",
    flags=f"More may be added to: {', '.join(aes_sdk.Flag)}.",
    error="Why the essay was not scored.",
    ignored="The kinds of passage that were left out.",
    graded="Whether `score` is the teacher's own.",
    confidence="The chance that the teacher would give it.",
    label="The level's name.",
    points="The level's points.",
    revision="Store it, `model` and `sdk_version` with the score: with the essay, they decide it.",
    concerns=f"For the teacher alone: {', '.join(aes_sdk.Concern)}.",
    copies="For the teacher alone: ids with much the same essay.",
    reasons=Annotated[list[str], Field(description="A sentence for each flag.")],
    needs_review=Annotated[bool, Field(description="Whether a person should read it first.")],
    ready=Annotated[bool, Field(description="Whether the score may become a grade.")],
)
Feedback: Any = derive(
    aes_sdk.Feedback,
    result=Result,
    lacks="What this model cannot give.",
    concerns="For the teacher alone. Empty in hidden text.",
    concern_passages="The words of each concern, hidden or not.",
    html=(str, Field("", description="On request: the essay with its marks, and escaped.")),
)
Comparison: Any = derive(
    aes_sdk.Comparison,
    before=Feedback,
    after=Feedback,
    mended="In `before.text`.",
    new_mistakes="In `after.text`.",
    added="In `after.text`: parts, and key points, whose kind is `point`.",
    moved="The change in each score that is beyond noise, by criterion or as `overall`.",
)
Criterion: Any = derive(aes_sdk.Criterion, scale=Scale, descriptions=Descriptions | None)
_PROMPT_FIELDS = {
    "criteria": list[Criterion],
    "revision": str,
    "answer": str | list[str] | None,
    "descriptions": Descriptions | None,
}
PromptInfo: Any = derive(aes_sdk.PromptInfo, **_PROMPT_FIELDS)
PromptReport: Any = derive(
    aes_sdk.PromptReport,
    **_PROMPT_FIELDS,
    reliable="If not, every score on this prompt needs review.",
    summary="The agreement and what it means, in a teacher's words.",
)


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


class Problem(Answer):
    """`code` is for programs. `message` is for people, and may change."""

    code: str = Field(description="More may be added.", json_schema_extra={"enum": [*STATUS]})
    message: str
    problem: str = Field(description="A finer code where there is one, and else `code`.")
    facts: dict[str, Any] = Field(description="The values behind the message.")


class Failure(Answer):
    """The body of every answer with a status from 400 up."""

    error: Problem
