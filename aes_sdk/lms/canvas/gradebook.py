"""The gradebook that Canvas exports: its students, assignments, points and entered grades."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from aes_sdk.core.errors import InputError
from aes_sdk.core.scale import as_number
from aes_sdk.formats.essays import Essay, some_of
from aes_sdk.formats.output.rows import Scored
from aes_sdk.formats.records import Record, Submission, Table, Warn
from aes_sdk.formats.sources import open_table
from aes_sdk.formats.tables.columns import Columns, Role
from aes_sdk.lms.canvas.columns import PointsColumn, column_of
from aes_sdk.lms.canvas.download import ANONYMOUS_CANVAS, CANVAS

ASSIGNMENT = re.compile(r"(.*) \((\d+)\)", re.DOTALL)  # Its title and its id.
# The columns that Canvas works out itself have these words, in just this case.
TOTAL = re.compile("(?:Current|Final) (?:Score|Points|Grade)|Override (?:Score|Grade|Status)")
POINTS_ROW = "Points Possible"
_STUDENT, _LAST_NAME, _FIRST_NAME, _ID, _SECTION, _USER_ID = (
    Role(name, "", (name.lower(),))
    for name in ("Student", "LastName", "FirstName", "ID", "Section", "user_id")
)


@dataclass(frozen=True)
class Gradebook:
    """An export, with each student's row under their user id."""

    name: str
    columns: list[str]
    students: dict[str, Record]
    points_row: Record

    @classmethod
    def read(cls, path: Path, warn: Warn) -> "Gradebook":
        """From its file."""
        with open_table(str(path), warn) as table:
            return cls.of(table)

    @classmethod
    def of(cls, table: Table) -> "Gradebook":
        """Names may stand in one column or, split, in two."""
        columns, rows = list(table.columns), list(table.records)
        if not (_ID.find(columns) and (_STUDENT.find(columns) or _LAST_NAME.find(columns))):
            raise InputError(
                f"{table.name} is not a Canvas gradebook: it needs the columns Student (or "
                "LastName) and ID. In the gradebook, choose Export, and give --gradebook that file."
            )
        points = _points_row(rows)
        students = {_user(row): row for row in rows if _user(row) and row is not points}
        for row in rows:
            is_cut_off = bool(_ID.cell(row)) and len(row.cells) < len(set(columns))
            if row.error or is_cut_off:
                raise InputError(f"{row.where}: {row.error or 'It lacks cells. Export it again.'}")
        return cls(table.name, columns, students, points)

    def assignments(self) -> list[str]:
        """Their headers."""
        headers = dict.fromkeys(filter(ASSIGNMENT.fullmatch, self.columns))
        return [own for own in headers if not self._is_total(own)]

    def column(self, wanted: str | None, option: str = "--assignment") -> str:
        """The assignment with this title, id or header. None will do if there is only one."""
        names = {
            column: (column.casefold(), match[1].casefold(), match[2])
            for column in self.assignments()
            if (match := ASSIGNMENT.fullmatch(column))
        }
        fitting = [own for own in names if not wanted or wanted.casefold() in names[own]]
        if len(fitting) != 1:
            raise InputError(
                f"Choose one assignment of {self.name} with {option}. It has: "
                f"{some_of(list(names), 30) or 'none'}."
            )
        return fitting[0]

    def _is_total(self, column: str) -> bool:
        """A grading period named 2026 gives "Final Score (2026)", which has no points."""
        return bool(TOTAL.search(column)) and not re.search(
            r"\d", self.points_row.cells.get(column, "")
        )

    def grades(self, column: str) -> PointsColumn:
        """An assignment's points and entered grades."""
        cells = {user: row.cells[column].strip() for user, row in self.students.items()}
        return column_of(column, self.points_row.cells.get(column, "").strip(), cells)

    def student(self, user: str) -> str:
        """The name, as "Lovelace, Ada"."""
        return _name(self.students[user])

    def section(self, user: str) -> str:
        """The student's sections."""
        return _SECTION.cell(self.students[user]) or ""

    def with_names(self, chunks: Iterable[Scored]) -> Iterator[Scored]:
        """The same results, with the students named as the gradebook names them."""
        for scored in chunks:
            yield [own._replace(essay=self._with_name(own.essay)) for own in scored]

    def _with_name(self, essay: Essay) -> Essay:
        user, handed_in = essay.id.strip(), essay.record.submission or Submission()
        known = self.student(user) if user in self.students else ""
        handed_in = replace(handed_in, student=known or handed_in.student or essay.name)
        return replace(essay, record=replace(essay.record, submission=handed_in))


def is_gradebook(columns: Sequence[str]) -> bool:
    """Whether a table begins as Canvas's export does, and has a column for an assignment."""
    has_students = _ID.find(columns[:3]) and (
        _STUDENT.find(columns[:1]) or _LAST_NAME.find(columns[:1])
    )
    return bool(has_students and _SECTION.find(columns) and any(map(ASSIGNMENT.fullmatch, columns)))


def _user(row: Record) -> str:
    return (_ID.cell(row) or "").strip()


def _points_row(rows: list[Record]) -> Record:
    """By its label, or if that was edited, as the one row of numbers above the students."""

    def is_no_student(row: Record) -> bool:
        return not any(map(str.isdecimal, _user(row)))

    def has_points(row: Record) -> bool:
        return any(as_number(own) for c, own in row.cells.items() if ASSIGNMENT.fullmatch(c))

    for row in filter(is_no_student, rows):
        if " ".join(_name(row).casefold().split()) == POINTS_ROW.casefold():
            return row
    above = list(filter(has_points, takewhile(lambda row: not _user(row), rows)))
    return above[0] if len(above) == 1 else Record("")


def _name(row: Record) -> str:
    parts = (
        [_STUDENT.cell(row)]
        if _STUDENT.cell(row)
        else [_LAST_NAME.cell(row), _FIRST_NAME.cell(row)]
    )
    return ", ".join(part.strip() for part in parts if part and part.strip())


def check_ids(table: Table, columns: Columns, option: str) -> None:
    """Refuse essays whose ids are not Canvas's user ids, which `option` needs."""
    if table.platform == ANONYMOUS_CANVAS.platform:
        raise InputError(
            f"This download is anonymous, and {option} needs Canvas's user ids. Write a class "
            "report with -o report.html, and enter the grades in SpeedGrader."
        )
    if table.platform == CANVAS.platform or columns.id.given:
        return
    if table.platform or not (column := columns.id.column(table)):
        raise InputError(
            f'{option} needs Canvas\'s user ids. Name the zip from "Download Submissions" in '
            f"place of {table.name}, or a table with the ids in --id-column."
        )
    if user := _USER_ID.find(table.columns):
        raise InputError(
            f"{table.name} has both {column!r} and {user!r}. Name the one that holds Canvas's "
            "user ids with --id-column."
        )
