"""The answers for a student. A field that is not listed here cannot go out."""

from typing import Any

from pydantic import Field

from aes_sdk.core.feedback import types
from aes_sdk.formats.pages.student_view import for_student
from aes_sdk.serve.models import Answer, Grid, Offsets, json_type

Span: Any = json_type(types.Span)
KeyPoint: Any = json_type(types.KeyPoint)
TeachersNote: Any = json_type(types.Note)


class StudentShape(Offsets):
    """How a student's feedback is written."""

    with_score: bool = Field(True, description="False leaves out even a ready score.")

    def view(self, found: types.Feedback | types.Comparison) -> dict[str, Any]:
        """The answer."""
        return self.in_units(for_student(found, self.with_score))


class StudentMark(Answer):
    """`score` is null unless it is ready to be a grade."""

    score: float | None
    scale: Grid
    label: str | None


class StudentResult(StudentMark):
    """A result without its flags and concerns."""

    points: float | None
    criteria: dict[str, StudentMark]


class StudentMistake(Answer):
    """`suggestion` replaces the whole passage."""

    kind: str
    start: int
    end: int
    suggestion: str | None
    rule: str
    explanation: str


class StudentLevel(Answer):
    """The level that was reached and the next one, in the teacher's words."""

    description: str | None
    next_level: str | None


class StudentFeedback(Answer):
    """Work that a teacher must see first has nothing but a `comment`."""

    result: StudentResult
    text: str
    html: str = Field(description="The essay with its marks, and escaped.")
    comment: str
    strengths: list[str]
    next_steps: list[str]
    mistakes: list[StudentMistake]
    parts: list[Span]
    points: list[KeyPoint]
    notes: list[TeachersNote]
    criteria: dict[str, StudentLevel]


class StudentComparison(Answer):
    """`mended` is in `before.text`, and the other passages are in `after.text`."""

    before: StudentFeedback
    after: StudentFeedback
    mended: list[StudentMistake]
    new_mistakes: list[StudentMistake]
    added: list[Span]
    moved: dict[str, float]
    comment: str


class StudentScored(Answer):
    """`feedback` is null unless it was asked for."""

    id: str | int | None
    result: StudentResult
    feedback: StudentFeedback | None


class StudentBatch(Answer):
    """One for each essay, in order. Give each student only their own."""

    results: list[StudentScored]
