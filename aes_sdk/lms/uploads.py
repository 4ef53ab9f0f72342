"""The platforms that take a file of grades, behind one protocol."""

from pathlib import Path
from typing import Protocol

from aes_sdk.core.errors import InputError
from aes_sdk.core.rubric import Rubric
from aes_sdk.formats.output.rows import WriteText
from aes_sdk.formats.records import Warn
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.canvas.assessments import Assessments
from aes_sdk.lms.canvas.gradebook import Gradebook
from aes_sdk.lms.canvas.rubric_upload import CanvasRubricUpload
from aes_sdk.lms.canvas.upload import CanvasUpload
from aes_sdk.lms.grades import Grader
from aes_sdk.lms.inputs import Input
from aes_sdk.lms.moodle.upload import MoodleUpload


class Upload(Protocol):
    """One platform's file of grades."""

    def locate(self, source: str, columns: Columns, output: Path | None) -> tuple[str, Columns]:
        """What to read, when the user has named `source`."""

    def prepare(
        self, opened: Input, columns: Columns, rubric: Rubric | None, warn: Warn
    ) -> WriteText:
        """The writer. An input that does not suit is refused here, before any essay is scored.

        `rubric` is None if each row has its own prompt.
        """


def choose_upload(
    format_name: str,
    grader: Grader,
    assignment: str | None,
    gradebook: Gradebook | None,
    comments: bool = False,
    assessments: Path | None = None,
) -> Upload | None:
    """None if the format is no platform's. Options that would have no effect are refused."""
    if format_name == "canvas-rubric":
        exported = Assessments.read(assessments, lambda _: None) if assessments else None
        return CanvasRubricUpload(grader, assignment, gradebook, exported)
    if assessments:
        raise InputError("--assessments is for --format canvas-rubric. Add that.")
    if format_name == "canvas":
        return CanvasUpload(grader, assignment, gradebook)
    if assignment:
        raise InputError("--assignment is for --format canvas. Add that.")
    if format_name == "moodle":
        return MoodleUpload(grader, comments)
    if grader.grade_flagged or grader.overwrite:
        raise InputError(
            "--grade-flagged and --overwrite-grades are for --format canvas or moodle. Add one."
        )
    return None
