"""A file for Canvas's import of rubric assessments. It assesses every row, so none is blank."""

from collections.abc import Iterable
from typing import TextIO

from aes_sdk.errors import InputError
from aes_sdk.io.inputs import Input
from aes_sdk.io.lms.canvas.gradebook import check_ids
from aes_sdk.io.lms.canvas.upload import CanvasImport
from aes_sdk.io.lms.grades import by_student
from aes_sdk.io.output.rows import Scored, WriteText, as_text_cell, csv_rows, is_formula
from aes_sdk.io.records import Warn
from aes_sdk.io.tables.columns import Columns
from aes_sdk.rubric import Rubric
from aes_sdk.scale import format_number

_PARTS = ("Rating", "Points", "Comments")


class CanvasRubricUpload(CanvasImport):
    """With a `gradebook`, students who have a grade in the `assignment` are left alone."""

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
            entered = self._entered(student, column)
            if entered is None or not (outcome := grader.choose(student, entered)):
                continue
            grader.count(outcome)
            cells = []
            for own, weight in zip(outcome.result.criteria.values(), rubric.weights, strict=True):
                cells += [as_text_cell(own.label or ""), format_number(weight * own.score), ""]
            write([student.id, as_text_cell(student.name), *cells])
