"""What the routes for classes take and give."""

from typing import Annotated, Any, Literal

from fastapi import UploadFile
from pydantic import Field

from aes_sdk.classroom.downloads import Kind
from aes_sdk.classroom.review import Status
from aes_sdk.core.flags import Concern
from aes_sdk.core.rubric import MOST_CRITERIA
from aes_sdk.formats.pages import charts
from aes_sdk.serve.models import Answer, Body, Offsets, Scale, TableForm, WordLimits, derive

ScaleText = Annotated[str, Field(description="MIN:MAX[:STEP], F,D,C,B,A or F=50,D=65,...")]
Descriptions = Annotated[
    dict[str, str] | None, Field(description="By level or score. Left out, they stay.")
]
ModelAnswer = Annotated[str | list[str] | None, Field(description="A text, or key points.")]
LevelIds = Annotated[dict[str, str], Field(default_factory=dict, description="Ids by name.")]
Mark = Annotated[float | str | None, Field(description="A number, a level's name, or null.")]
Step = Annotated[int, Field(description="The change to name in an undo. 0 if there is none.")]
Version = Annotated[int | None, Field(description="As it was read. If it has moved: 409.")]
Bar: Any = derive(charts.Bar)


class FilesRequest(TableForm):
    """Any mix of zips, documents, tables, a Moodle worksheet and a Canvas gradebook."""

    files: list[UploadFile] = Field(description="A name may be a path, as in Ada/essay.docx.")


class TextRequest(Body, strict=False):
    """One document."""

    file: UploadFile


class RubricRequest(TextRequest, strict=False):
    """`title` chooses one of several rubrics in the file."""

    title: str | None = None


class ImportRequest(Body, strict=False):
    """`file` is a sheet of grades. Without it, they are read from the files that the class has."""

    file: UploadFile | None = None
    assignment: str | None = Field(None, description="Of Canvas's gradebook.")


class CriterionSetting(Body):
    """With its `id`, a criterion keeps its marks under any name. Otherwise it is found by name."""

    id: str | None = None
    name: str
    scale: ScaleText | Scale
    level_ids: LevelIds
    weight: float = 1
    descriptions: Descriptions = None


class SettingsRequest(Body):
    """A scale or criteria. An edit that would change marks needs `changed_marks`.

    `answer` and `source` stay if they are left out.
    """

    version: Version = None
    title: str = Field(min_length=1, max_length=200)
    scale: ScaleText | Scale | None = None
    descriptions: Descriptions = None
    level_ids: LevelIds
    criteria: list[CriterionSetting] | None = Field(None, min_length=1, max_length=MOST_CRITERIA)
    out_of: float | None = Field(None, description="Scales the criteria's weights to this total.")
    assignment: str | None = None
    template: str | None = None
    answer: ModelAnswer = None
    source: list[str] | None = None
    words: WordLimits | None = None
    learns_from: list[str] = Field([], max_length=50, description="Classes with the same task.")
    changed_marks: Literal["convert", "discard"] | None = None
    discard_grades: bool = Field(False, description="The same as `changed_marks: discard`.")


class PassageNote(Body):
    """The teacher's note on a passage, which is counted in the pieces' text."""

    start: int
    end: int
    text: str = Field(max_length=2000)


class RuleRequest(Body):
    """Whether the rule's mistakes are marked."""

    marked: bool


class DecisionRequest(Body):
    """What is left out stays. `how` is `graded` if the teacher has not seen the draft."""

    version: int = Field(description="The essay's, as it was read. Each change adds one.")
    marks: list[Mark] | None = None
    how: Literal["graded", "changed", "accepted"] = "changed"
    comment: str | None = Field(None, max_length=20_000)
    dismissed: list[int] | None = Field(None, max_length=10_000, description="Mistakes' `start`.")
    notes: list[PassageNote] | None = Field(None, max_length=200)


class EssayQuery(Offsets):
    """How an essay is given."""

    blind: bool = False


class GiveRequest(Body):
    """`version` is the essay's."""

    student: int | None = Field(description="A student's `number`, or null for a new student.")
    version: Version = None


class MergeRequest(Body):
    """`into` is the `number` of the student who remains."""

    into: int


class AcceptRequest(Body):
    """`version` is the class's."""

    version: Version = None


class UndoRequest(Body):
    """It is refused if a later change builds on this one."""

    step: Step


class DownloadQuery(Body, strict=False):
    """With `drafts`, those that need no review count as grades. `comments` is for Moodle."""

    drafts: bool = True
    comments: bool = True
    overwrite: bool = False
    assignment: str = ""
    version: int = Field(-1, description="The check's. If it has moved: 409.")


class Text(Answer):
    """What a reader sees of the document."""

    text: str


class Line(Answer):
    """A line of the rubric. A plain scale is one line without a name."""

    id: str
    name: str
    weight: float
    scale: ScaleText
    min: float
    max: float
    step: float
    levels: list[str]
    level_ids: list[str]
    points: list[float] = Field(description="Of the levels, if they have any.")
    descriptions: dict[str, str]


class RubricFile(Answer):
    """A file's rubric, which is not saved yet, and what was noticed in it."""

    rubric: list[Line]
    notes: list[str]


class AnswerFile(Answer):
    """A file's model answer or key points."""

    answer: ModelAnswer


class Phrases(Answer):
    """What the teacher has written for other students, the most used first."""

    phrases: list[str]


class Settings(Answer):
    """`rubric` is empty until the teacher has given one."""

    version: int
    title: str
    rubric: list[Line]
    assignment: str | None
    template: str | None
    answer: ModelAnswer
    source: list[str]
    words: WordLimits | None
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
    stage: Literal["grades", "feedback"] = Field(description="With `feedback`, grades are done.")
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


class ClassStudent(Answer):
    """`id` is what the teacher sees, and may change when a list of students is added."""

    number: int
    id: str
    name: str
    unmatched: bool = Field(description="Whether the class's list or platform does not know them.")


class EssayRow(Answer):
    """`score` is the teacher's, or else the draft's, as the teacher would write it."""

    number: int = Field(description="Random, so that grading in this order is a fair sample.")
    version: int
    student: int = Field(description="The student's `number`.")
    hand_in: int = Field(description="Which version of the student's work it is, from 1.")
    id: str
    name: str
    file: str
    came_as: str = Field(description="That `file`, or the name of a loose file or of a row.")
    status: Status
    note: str | None = Field(description="Such as that an earlier version was graded.")
    marks: list[Mark]
    score: str | None
    confidence: float | None = Field(description="The draft's, while it has not been settled.")
    likely: list[str] | None = Field(description="On a fine scale, that draft's 80% interval.")
    reasons: list[str] = Field(description="Why it needs review, or could not be read.")
    concerns: list[ConcernPassage] = Field(description="From the upload on, and after grading.")
    copies: list[str] = Field(description="The ids of the students with much the same essay.")


class Fault(Answer):
    """In how many essays a kind of mistake was found, or a part was not."""

    kind: str
    essays: int


class WordFault(Answer):
    """In how many essays this was written."""

    written: str
    suggestion: str
    rule: str
    essays: int


class Faults(Answer):
    """What is common enough to teach."""

    essays: int
    mistakes: list[Fault]
    rules: list[Fault]
    words: list[WordFault]
    missing: list[Fault]


class Class(ClassSummary):
    """With a row for each essay, by name."""

    version: int = Field(description="Each change adds one.")
    students: list[ClassStudent]
    essays: list[EssayRow]
    notices: list[str] = Field(description="What the teacher should know about the drafts.")
    assignments: list[str] = Field(description="Of Canvas's gradebook, to choose from.")
    levels: list[str] = Field(description="Of the scale in Moodle's worksheet, from the lowest.")
    notes: list[str] = Field(description="What was noticed in the last upload.")
    progress: Progress
    distribution: list[Bar]
    faults: Faults | None
    rule_names: dict[str, str]
    rules_off: list[str]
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
    concern: str | None
    mistake: str | None
    start: int | None = Field(description="The mistake's, by which it can be dismissed.")
    suggestion: str | None = Field(description="On the last piece of a mistake.")
    shown: list[str | None] | None = Field(
        description="There too: what was written and its correction, with the word before a comma."
    )
    rule: str | None
    explanation: str | None


class Point(Answer):
    """A key point, and the words that make it."""

    text: str
    made: bool
    passage: str | None


class Standing(Answer):
    """Where the essay stands on a criterion, or `overall`, in the rubric's words."""

    description: str | None
    next_level: str | None
    passages: list[str]


class Revision(Answer):
    """What changed since the student's version before, whose number is `earlier`."""

    earlier: int
    noticed: list[str] = Field(description="As the student is told it.")
    mended: int
    new_mistakes: int
    moved: dict[str, float]


class Essay(EssayRow):
    """Read `blind`, it tells nothing that the model thinks, but for its concerns."""

    pieces: list[Piece]
    draft_marks: list[Mark] | None
    comment: str
    comment_is_settled: bool
    dismissed: list[int]
    notes: list[PassageNote]
    hidden: list[str] = Field(description="The file's words that a reader does not see.")
    points: list[Point]
    criteria: dict[str, Standing]
    revision: Revision | None
    words: int
    ignored: list[str]
    mean: float | None = Field(description="Of the graded essays.")
    factors: dict[str, float] = Field(description="How far each moved the draft from `mean`.")


class Changed(Answer):
    """The essays that a change was to."""

    essays: list[int]
    step: Step


class Sent(Answer):
    """A student who is in a download. `grade` is as it is written there, and empty in feedback."""

    id: str
    name: str
    essay: int | None
    grade: str


class Left(Answer):
    """A student who gets nothing from a download. `code` is the `reason` for programs."""

    id: str
    name: str
    essay: int | None
    reason: str
    code: str


class DownloadCheck(Answer):
    """The plan that the file is written from. With a `problem`, it cannot be made yet."""

    version: int
    students: int
    sent: list[Sent]
    left: list[Left]
    remarks: list[str]
    problem: str | None
    assignments: list[str]
