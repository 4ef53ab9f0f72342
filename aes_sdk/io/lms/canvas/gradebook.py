"""The gradebook that Canvas exports: its students, assignments, points and entered grades."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn

from aes_sdk.errors import InputError
from aes_sdk.grading import Grading
from aes_sdk.io.essays import Essay, some_of
from aes_sdk.io.lms.canvas.download import ANONYMOUS_CANVAS, CANVAS
from aes_sdk.io.output.rows import Scored
from aes_sdk.io.records import Record, Submission, Table, Warn
from aes_sdk.io.sources import open_table
from aes_sdk.io.tables.columns import Columns, Role
from aes_sdk.io.tables.scores import RaterCode, read_number, read_score
from aes_sdk.rubric import Grade
from aes_sdk.scale import format_number, points_of

ASSIGNMENT = re.compile(r"(.*) \((\d+)\)", re.DOTALL)  # Its title and its id.
# The columns that Canvas works out itself have these words, in just this case.
TOTAL = re.compile("(?:Current|Final) (?:Score|Points|Grade)|Override (?:Score|Grade|Status)")
POINTS_ROW = "Points Possible"
_ROUNDED = 0.005  # Points are exported to two decimal places.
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
        students = {user: row for row in rows if (user := (_ID.cell(row) or "").strip())}
        for row in rows:
            is_cut_off = bool(_ID.cell(row)) and len(row.cells) < len(set(columns))
            if row.error or is_cut_off:
                raise InputError(f"{row.where}: {row.error or 'It lacks cells. Export it again.'}")
        points = (row for row in rows if _name(row) == POINTS_ROW and not _ID.cell(row))
        return cls(table.name, columns, students, next(points, Record("")))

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

    def points(self, column: str) -> float | None:
        """What the assignment is out of. None if it has no points."""
        return read_number(Role("points possible", "").named(column), self.points_row) or None

    def scale_to_type(self, column: str) -> NoReturn:
        """Raise the InputError for grades that are read with no --scale."""
        top = format_number(self.points(column) or 100)
        raise InputError(f"Give --scale the scale of {column!r}, such as --scale 0:{top}")

    def reader(
        self, column: str, grading: Grading, warn: Warn
    ) -> Callable[[Record], Grade | RaterCode]:
        """What reads a student's grade. Points become the same share of the scale, as on upload."""
        role, possible = Role("grade", "--score-column", given=column), self.points(column)
        scale, (_, out_of) = grading.scale, points_of(grading.scale.max, grading.scale)
        ratio = out_of / possible if possible and not grading.levels else 1
        if ratio != 1:
            warn(
                f"{column!r} is out of {format_number(possible or 0)}, so its grades became the "
                f"same share of {format_number(out_of)}."
            )

        def read(row: Record) -> Grade | RaterCode:
            if (level := grading.level(role.cell(row) or "")) is not None:
                return ((level,),)
            mark = read_score(role, row)
            if not isinstance(mark, float):
                return mark or ((),)
            if grading.levels and not grading.points:
                raise InputError(
                    f"{self.name} holds points, and the levels {grading} have none. Give each its "
                    "points, as in --scale F=50,D=65,C=75,B=85,A=95."
                )
            score = mark * ratio + min(scale.min, 0)
            if mark == 0 < scale.min:  # For work that is missing.
                return RaterCode("0")
            if abs(grading.nearest(score) - score) <= _ROUNDED * ratio:
                score = grading.nearest(score)
            return ((grading.read(score, row.where),),)

        return read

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
