"""A file for Canvas's import of rubric assessments. It assesses every row, so none is blank."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from aes_sdk.errors import InputError
from aes_sdk.io.inputs import Input
from aes_sdk.io.lms.canvas.gradebook import Gradebook, check_ids
from aes_sdk.io.lms.canvas.upload import entered_grade
from aes_sdk.io.lms.grades import Grader, by_student
from aes_sdk.io.output.rows import Scored, WriteText, as_text_cell, csv_rows, is_formula
from aes_sdk.io.records import Warn
from aes_sdk.io.tables.columns import Columns
from aes_sdk.rubric import Rubric
from aes_sdk.scale import format_number

_PARTS = ("Rating", "Points", "Comments")


@dataclass(frozen=True)
class CanvasRubricUpload:
    """With a `gradebook`, students who have a grade in the `assignment` are left alone."""

    grader: Grader
    assignment: str | None
    gradebook: Gradebook | None

    def locate(self, source: str, columns: Columns, output: Path | None) -> tuple[str, Columns]:
        """The essays are read from where the user says."""
        return source, columns

    def prepare(
        self, opened: Input, columns: Columns, rubric: Rubric | None, warn: Warn
    ) -> WriteText:
        """Canvas finds each criterion by its exact name."""
        if not (rubric and rubric.names):
            raise InputError(
                "--format canvas-rubric needs a --prompt that has criteria. For one grade, use "
                "--format canvas."
            )
        if unsafe := list(filter(is_formula, rubric.names)):
            raise InputError(
                f"A spreadsheet would run the criterion {unsafe[0]!r} as a formula. Rename it, in "
                "the prompt and in Canvas."
            )
        check_ids(opened.table, columns, "--format canvas-rubric")
        column = self.gradebook.column(self.assignment) if self.gradebook else None
        if not self.gradebook:
            warn(
                "Without --gradebook, the import will replace the rubric assessments that you have "
                "entered, with their comments."
            )
        return lambda file, chunks: self._write(file, chunks, rubric, column)

    def _write(
        self, file: TextIO, chunks: Iterable[Scored], rubric: Rubric, column: str | None
    ) -> None:
        students, write, grader = by_student(chunks), csv_rows(file), self.grader
        headers = [f"{name} - {part}" for name in rubric.names for part in _PARTS]
        write(["Student Id", "Student Name", *headers])
        for student in students.values():
            entered = entered_grade(student, self.gradebook, column, grader)
            if entered is None or not (outcome := grader.choose(student, entered)):
                continue
            grader.count(outcome)
            cells = []
            for own, weight in zip(outcome.result.criteria.values(), rubric.weights, strict=True):
                cells += [as_text_cell(own.label or ""), format_number(weight * own.score), ""]
            write([student.id, as_text_cell(student.name), *cells])
