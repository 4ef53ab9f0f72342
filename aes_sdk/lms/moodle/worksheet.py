"""Moodle's grading worksheet: whether a table is one, and what its columns are.

Its headers are in the teacher's language, but their order is fixed. Those in brackets come and go:
Identifier, [Full name, profile fields], Status, [dates], [Group], [markers], Grade, [Maximum grade
or Scale], [workflow state], Grade can be changed, Last modified (submission), [Online text],
Last modified (grade), [feedback].
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from aes_sdk.formats.records import Record, Table
from aes_sdk.formats.tables.columns import Role
from aes_sdk.lms.moodle import words

_MODIFIED = re.compile(r"(.{3,}?) ?[(\uff08].+[)\uff09]")
_IDENTIFIER = re.compile(r"[^\W\d_][^\d_]{2,30}[0-9]+")
_FEWEST_COLUMNS_BEFORE_DATES = 5
_AMOUNT = re.compile(r"\d+([.,]\d+)?")
_WORDS = re.compile(r"[^\d\r\n]+")
_ENGLISH = {
    "student": "full_name",
    "grade": "grade",
    "maximum": "maximum_grade",
    "scale": "scale",
    "changeable": "grade_can_be_changed",
    "submitted_at": "last_modified_(submission)",
    "online_text": "online_text",
    "graded_at": "last_modified_(grade)",
    "status": "status",
}


@dataclass(frozen=True)
class Worksheet:
    """Its rows, and the header of each column that matters. None where there is no such column."""

    table: Table
    rows: list[Record]
    in_english: bool
    student: str | None = None
    status: str | None = None  # None too if its language is not known.
    grade: str | None = None
    maximum: str | None = None
    scale: str | None = None  # In place of `maximum`.
    changeable: str | None = None
    submitted_at: str | None = None
    online_text: str | None = None
    graded_at: str | None = None

    def identifier(self, row: Record) -> str:
        """Such as "Participant 11"."""
        return row.cells.get(self.table.columns[0], "").strip()

    def participant(self, row: Record) -> str | None:
        """The N of "Participant N", in any language."""
        numbers = re.findall(r"[0-9]+", self.identifier(row))
        return str(numbers[0]) if len(numbers) == 1 else None

    def unfinished(self, row: Record) -> str | None:
        """Why the row's text is not what the student has handed in for grading, if it is not."""
        status = cell(row, self.status)
        if words.DRAFT.match(status):
            return "is a draft, and has not been submitted"
        if words.REOPENED.match(status):
            return "is reopened, and the new attempt has not been submitted"
        return None

    @property
    def levels(self) -> list[str]:
        """Of the scale that it is graded by, from the lowest. Empty if it is graded in points."""
        listed = cell(self.rows[0], self.scale) if self.rows and not self.maximum else ""
        return [line.strip() for line in listed.splitlines() if line.strip()]

    @property
    def possible_groups(self) -> Sequence[str]:
        """The columns among which the group stands, if students hand in as groups."""
        columns = list(self.table.columns)
        after, before = self.status or self.student, self.grade or self.submitted_at
        return columns[
            columns.index(after) + 1 if after else 1 : columns.index(before or columns[0])
        ]


def cell(row: Record, column: str | None) -> str:
    """Empty if there is no such column."""
    return row.cells.get(column, "").strip() if column else ""


def as_worksheet(table: Table) -> tuple[Table, Worksheet | None]:
    """The table again, as telling may have read a row of it, and the worksheet if it is one."""
    columns, dates = table.columns, _dates(table.columns)
    begins_in_english = bool(_english(columns[:1], "identifier"))
    if begins_in_english:
        fits = bool(_english(columns, "maximum_grade", "grade_can_be_changed") or dates)
    elif fits := len(dates) == 2 and dates[0] >= _FEWEST_COLUMNS_BEFORE_DATES:
        first = list(islice(table.records, 1))
        table = replace(table, records=chain(first, table.records))
        fits = any(_IDENTIFIER.fullmatch(row.cells.get(columns[0], "")) for row in first)
        fits &= not _english(columns, "text", "essay", "full_text")
    if not fits:
        return table, None
    rows = list(table.records)
    if begins_in_english and _english(columns, "grade"):
        found = {role: _english(columns, name) for role, name in _ENGLISH.items()}
        return table, Worksheet(table, rows, in_english=True, **found)
    return table, Worksheet(table, rows, in_english=False, **_by_place(columns, rows))


def _english(columns: Sequence[str], *names: str) -> str | None:
    return Role("", "", names).find(columns)


def _dates(columns: Sequence[str]) -> list[int]:
    """Where "Last modified (submission)" and "Last modified (grade)" stand, in any language."""
    stems = [(match := _MODIFIED.fullmatch(column)) and match[1].casefold() for column in columns]
    return [at for at, stem in enumerate(stems) if stem and stems.count(stem) == 2]


def _by_place(columns: Sequence[str], rows: list[Record]) -> dict[str, str | None]:
    if not (dates := _dates(columns)):
        return {}
    submitted_at, graded_at = dates[-2:]  # A profile field may have brackets too.
    cells = [[cell(row, column) for row in rows] for column in columns]
    maximum, scale = _maximum_or_scale(cells[:submitted_at])
    after_grade = maximum or scale
    status = next((at for at in range(1, submitted_at) if any(map(_is_status, cells[at]))), None)
    # Blind marking leaves out the name, and then the status comes second.
    is_named = status > 1 if status else (after_grade or 0) > 3
    typed = range(submitted_at + 1, graded_at)
    places = {
        "student": 1 if is_named else None,
        "status": status,
        "grade": after_grade - 1 if after_grade else None,
        "maximum": maximum,
        "scale": scale,
        "changeable": submitted_at - 1,
        "submitted_at": submitted_at,
        "online_text": max(typed, key=lambda at: len("".join(cells[at])), default=None),
        "graded_at": graded_at,
    }
    return {role: None if at is None else columns[at] for role, at in places.items()}


def _is_status(text: str) -> bool:
    return any(known.match(text) for known in (words.SUBMITTED, words.DRAFT, words.REOPENED))


def _maximum_or_scale(cells: list[list[str]]) -> tuple[int | None, int | None]:
    """Counted from the right: a profile field, further left, can hold one number for all too."""
    at = len(cells) - 2  # Before "Grade can be changed".
    if at > 0 and all(map(_WORDS.fullmatch, cells[at])):  # The workflow state.
        at -= 1
    if at < 3 or len(set(cells[at])) != 1:
        return None, None
    if len(cells[at][0].splitlines()) > 1:
        return None, at
    are_points = all(own in ("", "-") or _AMOUNT.fullmatch(own) for own in cells[at - 1])
    return at if are_points and _AMOUNT.fullmatch(cells[at][0]) else None, None
