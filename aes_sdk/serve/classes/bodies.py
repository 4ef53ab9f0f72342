"""What the routes for classes take and give."""

from typing import Annotated, Literal

from fastapi import UploadFile
from pydantic import Field

from aes_sdk.classes.downloads import Kind
from aes_sdk.classes.standing import Status
from aes_sdk.core.flags import Concern
from aes_sdk.core.rubric import MOST_CRITERIA
from aes_sdk.serve.received import Form
from aes_sdk.serve.requests import Pair
from aes_sdk.serve.wire import Answer, Asked

ScaleText = Annotated[str, Field(description="MIN:MAX[:STEP], F,D,C,B,A or F=50,D=65,...")]
Marks = Annotated[
    list[float | str | None],
    Field(description="For each line of the rubric a number, a level, or null."),
]
Step = Annotated[int, Field(description="The last change, for undoing it. 0 if there is none.")]


class FilesRequest(Form):
    """Any mix of zips, documents, tables, a Moodle worksheet and a Canvas gradebook."""

    files: list[UploadFile]


class TextRequest(Asked, strict=False):
    """One document."""

    file: UploadFile


class CriterionSetting(Asked):
    """One line of the rubric."""

    name: str
    scale: ScaleText
    weight: float = 1


class SettingsRequest(Asked):
    """A scale or criteria. Marks that the new rubric lacks go only with `discard_grades`."""

    title: str = Field(min_length=1, max_length=200)
    scale: ScaleText | None = None
    criteria: list[CriterionSetting] | None = Field(None, min_length=1, max_length=MOST_CRITERIA)
    assignment: str | None = None
    template: str | None = None
    words: Annotated[list[int | None], Pair] | None = None
    learns_from: list[str] = Field(
        [], max_length=50, description="Classes with the same task and rubric, whose grades count."
    )
    discard_grades: bool = False


class DecisionRequest(Asked):
    """What is left out stays. `how` is `graded` if the teacher has not seen the draft."""

    version: int = Field(description="The essay's, as it was read. Each change adds one.")
    marks: Marks | None = None
    how: Literal["graded", "changed", "accepted"] = "changed"
    comment: str | None = Field(None, max_length=20_000)
    dismissed: list[int] | None = Field(
        None, max_length=10_000, description="The `start` of each mistake that is none."
    )


class UndoRequest(Asked):
    """It is refused if another change has come since."""

    step: Step


class Text(Answer):
    """What a reader sees of the document."""

    text: str


class Line(Answer):
    """A line of the rubric. A plain scale is one line without a name."""

    name: str
    weight: float
    scale: ScaleText
    min: float
    max: float
    step: float
    levels: list[str]


class Settings(Answer):
    """`rubric` is empty until the teacher has given one."""

    title: str
    rubric: list[Line]
    assignment: str | None
    template: str | None
    words: list[int | None] | None
    learns_from: list[str]


class Agreement(Answer):
    """How well the drafts agree with the teacher's own grades."""

    graded: int = Field(description="Without seeing a draft, and with those of earlier classes.")
    corrections: int
    summary: str
    reliable: bool
    levelled_off: bool = Field(description="Whether the last third of the grades hardly helped.")
    qwk: float | None
    warnings: list[str]


class ClassSummary(Answer):
    """A class, without its essays."""

    id: str
    created: str
    settings: Settings
    essay_count: int
    agreement: Agreement | None


class ClassList(Answer):
    """The newest first."""

    classes: list[ClassSummary]


class Progress(Answer):
    """Of the drafts. Ask again while it is `working`."""

    state: Literal["ready", "working", "failed"]
    done: int
    total: int


class ConcernPassage(Answer):
    """For the teacher alone."""

    kind: Concern
    reason: str
    text: str
    hidden: bool = Field(description="Whether it is in the file, and not in the `pieces`.")


class Concerns(Answer):
    """How many of a class's essays have a concern, and how many of those await a person."""

    essays: int
    unread: int


class EssayRow(Answer):
    """`score` is the teacher's, or else the draft's, as the teacher would write it."""

    number: int = Field(description="Random, so that grading in this order is a fair sample.")
    version: int
    id: str
    name: str
    file: str
    status: Status
    marks: Marks
    score: str | None
    confidence: float | None = Field(description="The draft's, while it has not been settled.")
    reasons: list[str] = Field(description="Why it needs review, or could not be read.")
    concerns: list[ConcernPassage] = Field(description="From the upload on, and after grading.")
    copies: list[str] = Field(description="The ids of the students with much the same essay.")


class Bar(Answer):
    """The essays at one score: the teacher's own, those that need review, and the others."""

    label: str
    graded: int
    review: int
    plain: int
    total: int


class Fault(Answer):
    """In how many essays a kind of mistake was found, or a part was not."""

    kind: str
    essays: int


class WordFault(Answer):
    """In how many essays this was written."""

    written: str
    suggestion: str
    essays: int


class Faults(Answer):
    """What is common enough to teach."""

    essays: int
    mistakes: list[Fault]
    words: list[WordFault]
    missing: list[Fault]


class Class(ClassSummary):
    """With a row for each essay, by name."""

    essays: list[EssayRow]
    notes: list[str] = Field(description="What was noticed in the last upload.")
    progress: Progress
    distribution: list[Bar]
    faults: Faults | None
    downloads: list[Kind]
    files: dict[str, str] = Field(description="The names of its `worksheet` and `gradebook`.")
    step: Step


class Joined(Class):
    """After an upload."""

    added: int


class Piece(Answer):
    """A stretch of the essay. Together they are its whole text."""

    text: str
    left_out: str | None = Field(description="Why it was not scored.")
    part: str | None
    opens_part: bool
    concern: Concern | None
    mistake: str | None
    start: int | None = Field(description="The mistake's, by which it can be dismissed.")
    suggestion: str | None = Field(description="On the last piece of a mistake.")


class Essay(EssayRow):
    """Read `blind`, it tells nothing that the model thinks, but for its concerns."""

    pieces: list[Piece]
    draft_marks: Marks | None
    comment: str
    comment_is_settled: bool
    dismissed: list[int]
    words: int
    ignored: list[str]
    mean: float | None = Field(description="Of the graded essays.")
    factors: dict[str, float] = Field(description="How far each moved the draft from `mean`.")


class Changed(Answer):
    """The essays that a change was to."""

    essays: list[int]
    step: Step


class Left(Answer):
    """A student who gets nothing from a download."""

    id: str
    name: str
    reason: str
    essay: int | None


class DownloadCheck(Answer):
    """With a `problem`, the download cannot be made yet."""

    students: int
    left: list[Left]
    remarks: list[str]
    problem: str | None
    assignments: list[str] = Field(description="Of Canvas's gradebook, to choose from.")
