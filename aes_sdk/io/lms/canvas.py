"""A file for Canvas's gradebook import. Only students who get a grade have a row."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from aes_sdk.errors import InputError
from aes_sdk.io.essays import read_number, some_of
from aes_sdk.io.lms.grades import Grader, by_student
from aes_sdk.io.lms.platforms import ANONYMOUS_CANVAS, CANVAS
from aes_sdk.io.output.rows import Scored, as_text_cell, csv_rows
from aes_sdk.io.records import Record, Table, Warn
from aes_sdk.io.sources import open_table
from aes_sdk.io.tables.columns import Columns, Role

NEW_ASSIGNMENT = "Essay score"
_EXISTING = re.compile(r"(.*) \((\d+)\)", re.S)
_STUDENT, _ID, _SECTION = (Role(n, "", (n.lower(),)) for n in ("Student", "ID", "Section"))


@dataclass(frozen=True)
class Target:
    """The assignment's column, and what an exported gradebook tells about it."""

    column: str
    students: dict[str, Record] | None = None
    points: float | None = None


def check_ids(table: Table, columns: Columns) -> None:
    if table.platform == ANONYMOUS_CANVAS:
        raise InputError(
            "This download is anonymous, and Canvas imports grades only by its users' ids. Write a "
            "class report with -o report.html, and enter the grades in SpeedGrader."
        )
    if table.platform != CANVAS and not columns.id.given:
        if table.platform or not (column := columns.id.column(table)):
            raise InputError(
                f"--format canvas needs Canvas's user ids. Name the zip from \"Download "
                f'Submissions" in place of {table.name}, or a table with the ids in --id-column.'
            )
        if user := Role("", "", ("user_id",)).find(table.columns):
            raise InputError(
                f"{table.name} has both {column!r} and {user!r}. Name the one that holds Canvas's "
                "user ids with --id-column."
            )


def find_target(assignment: str | None, gradebook: Path | None, warn: Warn) -> Target:
    if gradebook is None:
        column = assignment or NEW_ASSIGNMENT
        if _EXISTING.fullmatch(column):
            warn("Without --gradebook, the import will replace grades that you have entered.")
        else:
            warn(
                f"Canvas will offer to create the assignment {column!r}. For an existing one, "
                "give --gradebook and --assignment."
            )
        return Target(column)
    with open_table(str(gradebook), warn) as table:
        for role in (_STUDENT, _ID):
            role.column(table, required=True)
        column, rows = _column(table, assignment), list(table.records)
    if broken := next((row for row in rows if row.error), None):
        raise InputError(f"{broken.where}: {broken.error}")
    possible = [row for row in rows if (_STUDENT.cell(row) or "").strip() == "Points Possible"]
    points = (
        read_number(Role("points possible", "").named(column), possible[0]) if possible else None
    )
    return Target(column, {(_ID.cell(row) or "").strip(): row for row in rows}, points or None)


def _column(gradebook: Table, wanted: str | None) -> str:
    existing = list(filter(None, map(_EXISTING.fullmatch, gradebook.columns)))
    names = {one[0]: (one[0].casefold(), one[1].casefold(), one[2]) for one in existing}
    fitting = [column for column, own in names.items() if not wanted or wanted.casefold() in own]
    if len(fitting) != 1:
        raise InputError(
            f"Choose one assignment of {gradebook.name} with --assignment. It has: "
            f"{some_of(list(names), 30) or 'none'}."
        )
    return fitting[0]


def write_canvas(file: TextIO, chunks: Iterable[Scored], target: Target, grader: Grader) -> None:
    """A blank cell could clear a grade, and a Points Possible row would change the assignment."""
    students, write = by_student(chunks), csv_rows(file)
    write(["Student", "ID", "Section", as_text_cell(target.column)])
    for student in students.values():
        row = Record("") if target.students is None else target.students.get(student.id.strip())
        if not student.id.strip().isdecimal():
            grader.leave(student, "has no Canvas user id")
        elif row is None:
            grader.leave(student, "is not in the gradebook")
        else:
            student.name = _STUDENT.cell(row) or student.name
            grade = grader.grade(student, row.cells.get(target.column, ""), target.points)
            if grade is not None:
                section = _SECTION.cell(row) or ""
                write(
                    [as_text_cell(student.name), student.id.strip(), as_text_cell(section), grade]
                )
