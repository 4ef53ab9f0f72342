"""A file for Canvas's gradebook import. Only students who get a grade have a row."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from aes_sdk.core.errors import InputError
from aes_sdk.core.rubric import Rubric
from aes_sdk.formats.essays import some_of
from aes_sdk.formats.output.rows import Scored, WriteText, as_text_cell, csv_rows
from aes_sdk.formats.records import Warn
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.canvas.columns import PointsColumn
from aes_sdk.lms.canvas.gradebook import ASSIGNMENT, POINTS_ROW, TOTAL, Gradebook, check_ids
from aes_sdk.lms.grades import Grader, Student, by_student
from aes_sdk.lms.inputs import Input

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

    def _column(self) -> PointsColumn | None:
        """The assignment in the gradebook. Without one, the teacher must allow overwriting."""
        if book := self.gradebook:
            return book.grades(book.column(self.assignment))
        if not self.grader.overwrite:
            raise InputError(
                "Without --gradebook, the import would replace any grades and excusals that you "
                "have entered. Export the gradebook and name it with --gradebook, or allow that "
                "with --overwrite-grades."
            )
        return None

    def _entered(self, student: Student, column: PointsColumn | None) -> str | None:
        """What the gradebook has for a student, or None after noting why no grade belongs there."""
        book, grader = self.gradebook, self.grader
        row = book.students.get(student.id) if book else None
        entered = row.cells[column.header].strip() if row and column else ""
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
        title = self.assignment or _NEW_ASSIGNMENT
        if self.gradebook:
            title = self.gradebook.column(self.assignment)
        header, column = _importable(title, warn), self._column()
        if not ASSIGNMENT.fullmatch(title):
            warn(f"Canvas will offer to create the assignment {title!r}, unless it has one.")
        return lambda file, chunks: self._write(file, chunks, column, header)

    def _write(
        self, file: TextIO, chunks: Iterable[Scored], column: PointsColumn | None, header: str
    ) -> None:
        """A blank cell would clear a grade, and a row of points would change the assignment."""
        students, write = by_student(chunks), csv_rows(file)
        if column:
            every = ((user, result) for user, own in students.items() for result in own.results)
            column.check({user: result for user, result in every if result.score is not None})
        grades = [(student, self._grade(student, column)) for student in students.values()]
        write([*_FIRST_COLUMNS, as_text_cell(header)])
        for student, grade in grades:
            if grade is not None:
                section = self.gradebook.section(student.id) if self.gradebook else ""
                name = student.name.replace(POINTS_ROW, POINTS_ROW.lower())
                write([as_text_cell(name), student.id, as_text_cell(section), grade])
        if (book := self.gradebook) and column:
            absent = [
                book.student(user)
                for user, row in book.students.items()
                if user not in students and not row.cells[column.header].strip()
            ]
            if absent:
                self.grader.remark(
                    f"{len(absent):,} student(s) of the gradebook have neither a grade nor an "
                    f"essay here: {some_of([repr(name) for name in absent], 30)}."
                )

    def _grade(self, student: Student, column: PointsColumn | None) -> str | None:
        if (entered := self._entered(student, column)) is None:
            return None
        return (column or PointsColumn("", None, {})).cell(self.grader, student, entered)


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
