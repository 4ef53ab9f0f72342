"""A file for Canvas's import of rubric assessments. It assesses every row, so none is blank."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TextIO

from aes_sdk.core.errors import InputError, Remark
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import format_number
from aes_sdk.formats.output.rows import (
    Scored,
    WriteText,
    as_text_cell,
    csv_rows,
    is_formula,
    shown_score,
)
from aes_sdk.formats.records import Warn
from aes_sdk.formats.tables.columns import Columns, listed
from aes_sdk.lms.canvas.assessments import PARTS, STUDENT_ID, Assessments
from aes_sdk.lms.canvas.columns import PointsColumn
from aes_sdk.lms.canvas.gradebook import check_ids
from aes_sdk.lms.canvas.upload import CanvasImport
from aes_sdk.lms.grades import by_student
from aes_sdk.lms.inputs import Input


@dataclass(frozen=True)
class CanvasRubricUpload(CanvasImport):
    """Students who have a grade in the `gradebook`, or one of the `assessments`, are left alone."""

    assessments: Assessments | None = None

    def prepare(
        self, opened: Input, columns: Columns, rubric: Rubric | None, warn: Warn
    ) -> WriteText:
        """Canvas finds each criterion by its exact name, and checks neither names nor points."""
        if not (rubric and rubric.names):
            raise InputError(
                "--format canvas-rubric needs a --prompt that has criteria. For one grade, use "
                "--format canvas."
            )
        names = self.assessments.spelled(rubric.names) if self.assessments else list(rubric.names)
        if unsafe := list(filter(is_formula, names)):
            raise InputError(
                f"A spreadsheet would run the criterion {unsafe[0]!r} as a formula. Rename it, in "
                "the prompt and in Canvas."
            )
        check_ids(opened.table, columns, "--format canvas-rubric")
        column = self._column()
        if self._has_points:
            _check_points(rubric, column)
        if not self.assessments:
            warn(
                f"Canvas's criteria must be named exactly {listed(names)}. To have that checked, "
                "give --assessments Canvas's export of the rubric assessments."
            )
        return lambda file, chunks: self._write(file, chunks, rubric, names, column, warn)

    @property
    def _has_points(self) -> bool:
        return not self.assessments or self.assessments.has_points

    def _write(
        self,
        file: TextIO,
        chunks: Iterable[Scored],
        rubric: Rubric,
        names: list[str],
        column: PointsColumn | None,
        warn: Warn,
    ) -> None:
        """Canvas applies this import without a page to confirm, so each change is told first."""
        grader, rows, changes = self.grader, [], []
        for student in by_student(chunks).values():
            entered = self._entered(student, column)
            if entered == "" and self.assessments and student.id in self.assessments.assessed:
                entered = "an assessment"
            if entered is None or not (outcome := grader.choose(student, entered)):
                continue
            marks, cells = list(outcome.result.criteria.values()), []
            for own, weight in zip(marks, rubric.weights, strict=True):
                points = format_number(weight * own.score) if self._has_points else ""
                cells += [as_text_cell(own.label or ""), points, ""]
            rows.append([student.id, as_text_cell(student.name), *cells])
            total = format_number(rubric.total_of(own.score for own in marks))
            grader.count(outcome, total)
            before = entered or ("no grade" if column else "whatever is entered")
            after = ", ".join(f"{n} {shown_score(m)}" for n, m in zip(names, marks, strict=True))
            after = f"{total} ({after})" if self._has_points else after
            changes.append(f"{student.id} {student.name}: {before} -> {after}")
        if changes:
            warn(Remark(f"Importing this file will replace {len(changes):,} assessment(s):"))
        for change in changes:
            warn(Remark(change))
        write = csv_rows(file)
        write([STUDENT_ID, "Student Name", *(f"{n} - {part}" for n in names for part in PARTS)])
        for row in rows:
            write(row)


def _check_points(rubric: Rubric, column: PointsColumn | None) -> None:
    """Canvas makes the sum of the criteria's points the grade, whatever it is out of."""
    pairs = zip(rubric.names, rubric.gradings, strict=True)
    if unpriced := [name for name, own in pairs if own.levels and not own.points]:
        raise InputError(
            f"The levels of {listed(unpriced)} have no points, and Canvas needs them. In the "
            "rubric, give each level the points that it has in Canvas, such as Weak=2,Good=4."
        )
    if column and column.points is None:
        raise column.no_points()
    if column and column.points and abs(rubric.total.scale.max - column.points) > 0.005:
        raise InputError(
            f"The criteria add up to {format_number(rubric.total.scale.max)} points, and "
            f"{column.header!r} is out of {format_number(column.points)}. Give the criteria the "
            "points or weights that they have in Canvas, or upload only the total."
        )
