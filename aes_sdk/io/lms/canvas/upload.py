"""A file for Canvas's gradebook import. Only students who get a grade have a row."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from aes_sdk.errors import InputError
from aes_sdk.io.essays import some_of
from aes_sdk.io.inputs import Input
from aes_sdk.io.lms.canvas.gradebook import ASSIGNMENT, POINTS_ROW, TOTAL, Gradebook, check_ids
from aes_sdk.io.lms.grades import Grader, Student, by_student
from aes_sdk.io.output.rows import Scored, WriteText, as_text_cell, csv_rows
from aes_sdk.io.records import Warn
from aes_sdk.io.tables.columns import Columns
from aes_sdk.rubric import Rubric

_NEW_ASSIGNMENT = "Essay score"
_FIRST_COLUMNS = ("Student", "ID", "Section")
_NO_GRADE_BELONGS = {
    "EX": "is excused (EX), which is never replaced",
    "N/A": "has N/A: the assignment is not for this student, or is anonymous and not yet posted",
}


@dataclass(frozen=True)
class CanvasImport:
    """`assignment` is a title, id or header of the `gradebook`, or without one, the header."""

    grader: Grader
    assignment: str | None
    gradebook: Gradebook | None

    def locate(self, source: str, columns: Columns, output: Path | None) -> tuple[str, Columns]:
        """The essays are read from where the user says."""
        return source, columns

    def _entered(self, student: Student, column: str | None) -> str | None:
        """What the gradebook has for a student, or None after noting why no grade belongs there."""
        book, grader = self.gradebook, self.grader
        row = book.students.get(student.id) if book else None
        entered = row.cells[column].strip() if row and column else ""
        if not (student.id.isascii() and student.id.isdecimal()):
            grader.leave(student, "has no Canvas user id")
        elif book and not row:
            grader.leave(student, "is not in the gradebook")
        elif reason := _NO_GRADE_BELONGS.get(entered.upper()):
            grader.leave(student, reason)
        else:
            return entered
        return None


class CanvasUpload(CanvasImport):
    """One grade for each student, in the assignment's column."""

    def prepare(
        self, opened: Input, columns: Columns, rubric: Rubric | None, warn: Warn
    ) -> WriteText:
        """Find the assignment's column, and a header under which Canvas will import it."""
        check_ids(opened.table, columns, "--format canvas")
        if self.gradebook:
            column = self.gradebook.column(self.assignment)
            points = self.gradebook.points(column)
        else:
            column, points = self.assignment or _NEW_ASSIGNMENT, None
        header = _importable(column, warn)
        if not self.gradebook:
            warn(_blind_warning(column))
        elif points is None:
            warn(f"{column!r} has no points possible, so the scores are written as they are.")
        return lambda file, chunks: self._write(file, chunks, column, header, points)

    def _write(
        self, file: TextIO, chunks: Iterable[Scored], column: str, header: str, points: float | None
    ) -> None:
        """A blank cell would clear a grade, and a row of points would change the assignment."""
        students, write = by_student(chunks), csv_rows(file)
        write([*_FIRST_COLUMNS, as_text_cell(header)])
        for student in students.values():
            if (grade := self._grade(student, column, points)) is not None:
                section = self.gradebook.section(student.id) if self.gradebook else ""
                name = student.name.replace(POINTS_ROW, POINTS_ROW.lower())
                write([as_text_cell(name), student.id, as_text_cell(section), grade])
        if book := self.gradebook:
            absent = [
                book.student(user)
                for user, row in book.students.items()
                if user not in students and not row.cells[column].strip()
            ]
            if absent:
                self.grader.remark(
                    f"{len(absent):,} student(s) of the gradebook have neither a grade nor an "
                    f"essay here: {some_of([repr(name) for name in absent], 30)}."
                )

    def _grade(self, student: Student, column: str, maximum: float | None) -> str | None:
        entered = self._entered(student, column)
        grade = None if entered is None else self.grader.decide(student, entered, maximum)
        return self.grader.fill(grade) if grade else None


def _importable(column: str, warn: Warn) -> str:
    """Canvas drops what looks like a total, but finds an existing assignment by its id alone."""
    total = TOTAL.search(column)
    if column in _FIRST_COLUMNS or (total and not ASSIGNMENT.fullmatch(column)):
        raise InputError(
            f"Canvas keeps {total[0] if total else column!r} for a column of its own, and would "
            "not import these grades. Give --assignment another title, or for an existing "
            "assignment, add --gradebook."
        )
    header = TOTAL.sub(lambda words: words[0].lower(), column)
    if total:
        warn(
            f"Canvas's import drops a column with {total[0]!r} in its title, so it is written as "
            f"{header!r}. Canvas finds the assignment by that number, and keeps its title."
        )
    return header


def _blind_warning(column: str) -> str:
    replaced = "replace the grades that you have entered, and excusals (EX) too"
    if ASSIGNMENT.fullmatch(column):
        return f"Without --gradebook, the import will {replaced}."
    return (
        f"Canvas will offer to create the assignment {column!r}, or if it has one of that title, "
        f"{replaced}. For an existing one, give --gradebook and --assignment."
    )
