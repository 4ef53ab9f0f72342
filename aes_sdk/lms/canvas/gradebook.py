"""The gradebook that Canvas exports: its students, assignments, points and entered grades."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import Grading
from aes_sdk.core.scale import as_number
from aes_sdk.formats.essays import some_of
from aes_sdk.formats.records import Record, Table, Warn
from aes_sdk.formats.tables.columns import Columns, column_called
from aes_sdk.lms.canvas.columns import PointsColumn, column_of
from aes_sdk.lms.folders import GRADESCOPE
from aes_sdk.lms.layouts import ANONYMOUS_CANVAS, CANVAS, LAYOUTS
from aes_sdk.lms.points import GradeColumn
from aes_sdk.lms.protocol import ListedStudent, Origin, Owners, Roster, further_ids

ASSIGNMENT = re.compile(r"(.*) \((\d+)\)", re.DOTALL)  # Its title and its id.
# The columns that Canvas works out itself have these words, in just this case.
TOTAL = re.compile("(?:Current|Final) (?:Score|Points|Grade)|Override (?:Score|Grade|Status)")
POINTS_ROW = "Points Possible"


class Gradebook(Roster):
    """Canvas's list of students. Each student's key is their user id."""

    platform, kind = CANVAS.platform, "gradebook"

    @classmethod
    def of(cls, table: Table) -> "Gradebook":
        """Raise InputError if the table is no gradebook, or a damaged one."""
        book = cls(table)
        columns = book.columns
        if not (column_called(columns, "id") and column_called(columns, "student", "lastname")):
            raise InputError.coded(
                "not_a_gradebook",
                f"{table.name} is not a Canvas gradebook: it needs the columns Student (or "
                "LastName) and ID.",
                "In the gradebook, choose Export, and give {gradebook} that file.",
            )
        for row in book.rows:
            if row.error or (book.cell(row, "id") and len(row.cells) < len(set(columns))):
                raise InputError(f"{row.where}: {row.error or 'It lacks cells. Export it again.'}")
        return book

    def cell(self, row: Record, name: str) -> str:
        """The row's cell in the column of this name, in any letter case."""
        return row.cell(column_called(self.columns, name))

    @cached_property
    def students(self) -> dict[str, ListedStudent]:
        """The students of all rows that have an id."""
        rows = (row for row in self.rows if row is not self._points_row)
        return {student.key: student for student in map(self.student_in, rows) if student}

    def student_in(self, row: Record) -> ListedStudent | None:
        """The row's student, whose name is written as "Lovelace, Ada"."""
        if not (user := self.cell(row, "id")):
            return None
        ids = Origin(self.platform, user).ids | further_ids(row, self.columns)
        return ListedStudent(user, ids, self._name(row), row)

    def owners(self, origins: Sequence[Origin]) -> list[Owners]:
        """Match essays by user id. The ids of another platform's download never match."""
        foreign = {*LAYOUTS, GRADESCOPE} - {self.platform}
        return [
            Owners((o.id,) if o.id in self.students and o.platform not in foreign else ())
            for o in origins
        ]

    def assignments(self) -> list[str]:
        """The assignments' headers. A total such as "Final Score (2026)" has no points."""
        return [
            header
            for header in dict.fromkeys(filter(ASSIGNMENT.fullmatch, self.columns))
            if not TOTAL.search(header) or re.search(r"\d", self._points_row.cell(header))
        ]

    def column(self, assignment: str | None, setting: str = "assignment") -> PointsColumn:
        """The assignment with this title, id or header. None will do if there is only one."""
        headers = self.assignments()
        fitting = [h for h in headers if not assignment or assignment.casefold() in _names_of(h)]
        if len(fitting) != 1:
            found = some_of(headers, 30) or "none"
            cause = f"One assignment of {self.name} is needed. It has: {found}."
            remedy = "Choose it with {" + setting + "}."
            raise InputError.coded("choose_assignment", cause, remedy, assignments=headers)
        cells = {user: student.row.cell(fitting[0]) for user, student in self.students.items()}
        return column_of(fitting[0], self._points_row.cell(fitting[0]), cells)

    def grade_column(
        self, assignment: str | None, grading: Grading | None, warn: Warn
    ) -> GradeColumn:
        """Raise InputError without a `grading`, or if the grades are not on it."""
        column = self.column(assignment, "score_column")
        if grading is None:
            cause = f"The scale of {column.header!r} is not known."
            remedy = "Give it, such as {scale} {suggested}"
            raise InputError.coded("scale_needed", cause, remedy, suggested=column.usual_scale())
        return GradeColumn(column.header, column.maximum, grading, column.reader(grading, warn))

    def _name(self, row: Record) -> str:
        parts = self.cell(row, "lastname"), self.cell(row, "firstname")
        return self.cell(row, "student") or ", ".join(filter(None, parts))

    @cached_property
    def _points_row(self) -> Record:
        """The row "Points Possible", or else the only row of numbers above the students."""
        for row in self.rows:
            is_labelled = " ".join(self._name(row).casefold().split()) == POINTS_ROW.casefold()
            if is_labelled and not any(map(str.isdecimal, self.cell(row, "id"))):
                return row
        headers = list(filter(ASSIGNMENT.fullmatch, self.columns))
        above = takewhile(lambda row: not self.cell(row, "id"), self.rows)
        found = [row for row in above if any(as_number(row.cell(h)) for h in headers)]
        return found[0] if len(found) == 1 else Record("")


def _names_of(header: str) -> tuple[str, ...]:
    match = ASSIGNMENT.fullmatch(header.casefold())
    return match.group(0, 1, 2) if match else ()


def is_gradebook(columns: Sequence[str]) -> bool:
    """Whether a table begins as Canvas's export does, and has a column for an assignment."""
    return bool(
        column_called(columns[:1], "student", "lastname")
        and column_called(columns[:3], "id")
        and column_called(columns, "section")
        and any(map(ASSIGNMENT.fullmatch, columns))
    )


def check_ids(table: Table, columns: Columns, wanted_by: str = "format") -> None:
    """Refuse essays whose ids are not Canvas's user ids, which an import or gradebook needs."""
    needs = f"{'A gradebook' if wanted_by == 'gradebook' else 'An import'} needs Canvas's user ids"
    if table.platform == ANONYMOUS_CANVAS.platform:
        cause = f"{needs}, and this download is anonymous."
        remedy = "Write a class report, and enter the grades in SpeedGrader."
        raise InputError.coded("anonymous_download", cause, remedy)
    if table.platform == CANVAS.platform or columns.id.given:
        return
    if table.platform or not (column := columns.id.column(table)):
        raise InputError.coded(
            "no_canvas_ids",
            f"{needs}, which {table.name} lacks.",
            'Name the zip from "Download Submissions", or a table with the ids in {id_column}.',
        )
    if user := column_called(table.columns, "user_id"):
        cause = f"{table.name} has both {column!r} and {user!r}."
        remedy = "Name the one that holds Canvas's user ids with {id_column}."
        raise InputError.coded("ambiguous_id_column", cause, remedy)
