"""The outputs of `aes score` that go to students or a gradebook."""

from collections.abc import Callable, Iterable
from typing import Any

from aes_sdk.cli import options
from aes_sdk.cli.destination import Destination
from aes_sdk.cli.terminal import note, warn
from aes_sdk.core.rubric import Rubric
from aes_sdk.formats.output.rows import Scored
from aes_sdk.formats.pages.student_pages import write_student_pages
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.canvas.gradebook import Gradebook, check_ids
from aes_sdk.lms.feedback_zips import choose_zip
from aes_sdk.lms.grades import Grader
from aes_sdk.lms.inputs import Input
from aes_sdk.lms.uploads import choose_upload

_ZIPS = {"handouts": "zip", "canvas-feedback": "canvas", "moodle-feedback": "moodle"}


class HandBack:
    """Chooses the writer for a platform, and tells what it left out."""

    def __init__(self, to: Destination) -> None:
        self._to, self._grader = to, Grader(to.grade_flagged, to.overwrite_grades)
        self._gradebook = Gradebook.read(to.gradebook, warn) if to.gradebook else None
        self._zip: Any = to.kind in _ZIPS and choose_zip(_ZIPS[to.kind], self._grader, None)
        self._upload: Any = not self._zip and choose_upload(
            to.kind, self._grader, to.assignment, self._gradebook, to.feedback, to.assessments
        )
        self.is_for_platform = to.kind.startswith(("canvas", "moodle"))

    def locate(self, source: str, columns: Columns) -> tuple[str, Columns]:
        """What to read. An upload may need another file than the one that the user named."""
        if not self._upload:
            return source, columns
        found, columns = self._upload.locate(source, columns, self._to.path)
        if found != source:
            note(f"Filling {found}.")
        return found, columns

    def prepare(
        self, opened: Input, columns: Columns, rubric: Rubric | None
    ) -> Callable[..., None] | None:
        """The writer, or None for plain rows."""
        write = write_student_pages if self._to.kind == "pages" else None
        if self._zip:
            write = self._zip(opened)
        elif self._upload:
            write = self._upload.prepare(opened, columns, rubric, warn)
        if self._gradebook:
            check_ids(opened.table, columns, "--gradebook")
        return write

    def with_names(self, chunks: Iterable[Scored]) -> Iterable[Scored]:
        """With the gradebook's names."""
        return self._gradebook.with_names(chunks) if self._gradebook else chunks

    def sum_up(self, written: str) -> None:
        """Log the grades, and tell who was left out."""
        grader = self._grader
        options.upload_log().add(grader.written, warn)
        yours = f" {grader.teachers_own:,} of the grades are your own." * bool(grader.teachers_own)
        done = "feedback file(s) written" if self._zip else "grade(s) filled in"
        note(f"{grader.filled:,} {done}, and {len(grader.left):,} left.{yours}{written}")
        for student, reason in grader.left:
            note(f"  {' '.join(filter(None, (student.id, student.name)))}: {reason}")
        for remark in grader.remarks:
            warn(remark)
