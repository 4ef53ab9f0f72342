"""Moodle's grading worksheet: whether a table is one, its columns, and whose each file is.

Its headers are in the teacher's language, but their order is fixed. Those in brackets come and go:
Identifier, [Full name, profile fields], Status, [dates], [Group], [markers], Grade, [Maximum grade
or Scale], [workflow state], Grade can be changed, Last modified (submission), [Online text],
Last modified (grade), [feedback].
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from aes_sdk.core.errors import InputError, Problem
from aes_sdk.core.grading import Grading, as_grading
from aes_sdk.core.prompts import identities
from aes_sdk.core.scale import as_number
from aes_sdk.formats.records import Record, Table, Warn
from aes_sdk.formats.tables.columns import column_called
from aes_sdk.lms.layouts import MOODLE, participant_number
from aes_sdk.lms.points import GradeColumn, are_too_low, points_reader
from aes_sdk.lms.protocol import ListedStudent, Origin, Owners, Roster, further_ids

# How a cell begins in Moodle's language packs for Dutch, English, French, German, Indonesian,
# Italian, Lithuanian, Portuguese, Spanish and Swedish.
SUBMITTED = re.compile(
    "(?i)submitted|opdracht ingestuurd|remis pour|zur bewertung|terkirim|consegnato|pateikta"
    "|enviado para|submetido para|inlämnad"
)
NO = re.compile("(?i)(no|nee|non|nein|tidak|ne|não|nej)$")
_DRAFT = re.compile(
    r"(?i)(draft|kladwerk|brouillon|entwurf|draf|bozza|juodraštis|rascunho|borrador|utkast)( \(|$)"
)
_REOPENED = re.compile(
    "(?i)(reopened|heropend|rouvert|erneut geöffnet|dibuka kembali|riaperto|vėl atidarytas"
    "|reaberto|re-?abierto|återöppnad)( -|$)"
)
_GROUP = re.compile("(?i)(group|groep|groupe|gruppe|grup|gruppo|grupė|grupo|grupp)$")

_MODIFIED = re.compile(r"(.{3,}?) ?[(\uff08].+[)\uff09]")
_IDENTIFIER = re.compile(r"[^\W\d_][^\d_]{2,30}[0-9]+")
_FEWEST_COLUMNS_BEFORE_DATES = 5
_AMOUNT = re.compile(r"\d+([.,]\d+)?")
_WORDS = re.compile(r"[^\d\r\n]+")
_EMAIL = re.compile(r"[^\s@<>]+@[^\s@<>]+")
# What Moodle takes out of a name, or changes in it, to make a folder's name.
_NOT_IN_FOLDERS = re.compile(r"""&?(?:amp|lt|gt);|[&<>"`|':\\/_\s]""")


class Headers(NamedTuple):
    """The columns that matter, named after their English headers. None where there is none."""

    full_name: str | None = None
    status: str | None = None  # None too if its language is not known.
    grade: str | None = None
    maximum_grade: str | None = None
    scale: str | None = None  # In place of the maximum grade.
    grade_can_be_changed: str | None = None
    online_text: str | None = None
    submitted_at: str | None = None
    graded_at: str | None = None


class Worksheet(Roster):
    """Moodle's list of students. Each student's key is an identifier such as "Participant 11"."""

    platform, kind = MOODLE.platform, "worksheet"

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        columns = self.columns
        self.in_english = _begins_in_english(columns) and bool(column_called(columns, "grade"))
        headers = _in_english(columns) if self.in_english else _by_position(columns, self.rows)
        self.headers = headers
        if self.rows and not headers.maximum_grade:
            lines = self.rows[0].cell(headers.scale).splitlines()
            self.levels = list(filter(None, map(str.strip, lines)))
        start = columns.index(headers.status or headers.full_name or columns[0]) + 1
        end = columns.index(headers.grade or headers.submitted_at or columns[0])
        self.possible_groups = columns[start:end]  # The group stands among these, if there is one.
        self._group = next(filter(_GROUP.match, self.possible_groups), None)
        # Columns after the student's profile may hold a marker's address.
        later = headers.status or headers.grade or headers.submitted_at
        self._profile = columns[: columns.index(later)] if later else columns

    @cached_property
    def students(self) -> dict[str, ListedStudent]:
        """The students of all rows that have a participant number."""
        listed = filter(None, map(self.student_in, self.rows))
        return {student.key: student for student in listed if participant_number(student.key)}

    def student_in(self, row: Record) -> ListedStudent | None:
        """The row's student, with the other ids and email addresses in their profile."""
        if not (key := row.cell(self.columns[0])):
            return None
        ids = Origin(self.platform, key).ids | further_ids(row, self._profile)
        emails = filter(_EMAIL.fullmatch, (row.cell(column) for column in self._profile))
        ids |= {identities.id_of(identities.EMAIL, email) for email in emails}
        name, group = row.cell(self.headers.full_name), row.cell(self._group)
        text = row.cells.get(self.headers.online_text or "", "")
        unfinished = _unfinished(row.cell(self.headers.status))
        return ListedStudent(key, ids, name, row, group, text, unfinished)

    def has_submitted(self, student: ListedStudent) -> bool:
        """Whether they have handed in anything, if only a draft."""
        return student.row.cell(self.headers.submitted_at) != "-"

    def group_column(self, origins: Sequence[Origin]) -> str | None:
        """The column of groups: by its header, or else the one that holds the folders' names."""
        names = {_as_folder(student.name) for student in self.students.values()}
        folders = {_as_folder(origin.name) for origin in origins} - names - {""}
        holding = (
            column
            for column in reversed(self.possible_groups)
            if any(_as_folder(row.cell(column)) in folders for row in self.rows)
        )
        return self._group or next(holding, None)

    def owners(self, origins: Sequence[Origin]) -> list[Owners]:
        """Match essays by participant number, or by group name, as groups have other numbers."""
        files = [origin for origin in origins if origin.platform == self.platform]
        column = self.group_column(files)
        numbered = {participant_number(key): student for key, student in self.students.items()}
        found = {}
        for file in files:
            student = numbered.get(file.id)
            if file.id in self.students:  # It was read through a worksheet.
                group = file.group or self.students[file.id].row.cell(column)
                found[file] = Owners((file.id,), group)
            elif student and (not column or _is_named_after(file, student, column)):
                found[file] = Owners((student.key,), student.row.cell(column))
        if column:
            served = {key for owners in found.values() for key in owners.keys}
            found |= self._group_owners([f for f in files if f not in found], column, served)
        return [found.get(origin, Owners()) for origin in origins]

    def _group_owners(
        self, files: list[Origin], column: str, served: set[str]
    ) -> dict[Origin, Owners]:
        """Match files to the members of groups, except those `served` by a folder of their own."""
        groups = defaultdict(list)
        for student in self.students.values():
            groups[student.row.cell(column)].append(student)
        namesakes = Counter(map(_as_folder, groups))
        by_folder = {_as_folder(group): group for group in groups if _as_folder(group)}
        numbers = Counter(folder for folder, _ in {(_as_folder(f.name), f.id) for f in files})
        found = {}
        for file in files:
            if not (group := by_folder.get(folder := _as_folder(file.name))):
                continue
            if namesakes[folder] > 1 or numbers[folder] > 1:
                found[file] = Owners((), group, _ambiguous(group))
                continue
            # Members share one submission. A row without it is in another group of the same name.
            members = list(filter(self.has_submitted, groups[group])) or groups[group]
            found[file] = Owners(tuple(m.key for m in members if m.key not in served), group)
        return found

    def remarks(self, origins: Sequence[Origin]) -> list[str]:
        """Warn of drafts, and of a download in which no name matches the worksheet."""
        agreements = [
            bool(owners.group) or _may_be_named_after(origin, self.students[key])
            for origin, owners in zip(origins, self.owners(origins), strict=True)
            for key in owners.keys
        ]
        remarks = []
        if agreements and not any(agreements):
            remarks.append(
                f"No name in the download is as in {self.name}. Check that both are of the same "
                "assignment."
            )
        if unfinished := [key for key, student in self.students.items() if student.unfinished]:
            remarks.append(
                f"{self.name}: {len(unfinished):,} row(s) are drafts or reopened, and not "
                f"submitted for grading. The first: {unfinished[0]}."
            )
        return remarks

    def grade_column(
        self, assignment: str | None, grading: Grading | None, warn: Warn
    ) -> GradeColumn | None:
        """The entered grades. Without a `grading`, the worksheet's levels are the scale."""
        if grading is None:
            with suppress(InputError):  # There are none, or they are numbers such as 1, 2 and 3.
                grading = as_grading(self.levels)
        if not ((header := self.headers.grade) and self.rows and grading):
            return None
        maximum = as_number(self.rows[0].cell(self.headers.maximum_grade))
        numbers = (as_number(row.cell(header)) for row in self.rows)
        given = [number for number in numbers if number is not None]
        # A teacher may mark out of 6 and leave Moodle's maximum at 100.
        is_unscaled = (
            maximum and are_too_low(given, maximum) and max(given) <= grading.scale.max < maximum
        )
        read = points_reader(header, None if is_unscaled else maximum, grading, warn)
        return GradeColumn(header, maximum, grading, read)


def _unfinished(status: str) -> Problem | None:
    if _DRAFT.match(status):
        return Problem("not_submitted", "is a draft, and has not been submitted")
    if _REOPENED.match(status):
        return Problem("not_submitted", "is reopened, and the new attempt has not been submitted")
    return None


def _as_folder(name: str) -> str:
    return _NOT_IN_FOLDERS.sub("", name)


def is_same_folder(name: str, other: str) -> bool:
    """Whether Moodle would give groups of these names the same folder."""
    return _as_folder(name) == _as_folder(other)


def _is_named_after(file: Origin, student: ListedStudent, group_column: str) -> bool:
    """Older releases give each member a copy, as "Red-Ada Lovelace" with Ada's number."""
    group = _as_folder(student.row.cell(group_column))
    names = filter(None, (_as_folder(student.name), _as_folder(student.key).rstrip("0123456789")))
    return any(_as_folder(file.name) in (name, f"{group}-{name}") for name in names)


def _may_be_named_after(file: Origin, student: ListedStudent) -> bool:
    folder = _as_folder(file.name)
    return _as_folder(student.name) in folder or folder in _as_folder(student.key)


def _ambiguous(group: str) -> Problem:
    return Problem(
        "ambiguous_group",
        f"Several groups have a name like {group!r}, so their files cannot be told apart.",
        "Give them different names in Moodle, and download both files again.",
    )


def as_worksheet(table: Table) -> tuple[Table, Worksheet | None]:
    """The table with all its rows still to be read, and the Worksheet if it is one."""
    columns, dates = table.columns, _dates(table.columns)
    if _begins_in_english(columns):
        fits = bool(column_called(columns, "maximum_grade", "grade_can_be_changed") or dates)
    elif fits := len(dates) == 2 and dates[0] >= _FEWEST_COLUMNS_BEFORE_DATES:
        first = list(islice(table.records, 1))
        table = replace(table, records=chain(first, table.records))
        fits = any(_IDENTIFIER.fullmatch(row.cells.get(columns[0], "")) for row in first)
        fits &= not column_called(columns, "text", "essay", "full_text")
    return table, Worksheet(table) if fits else None


def _begins_in_english(columns: Sequence[str]) -> bool:
    return bool(column_called(columns[:1], "identifier"))


def _in_english(columns: Sequence[str]) -> Headers:
    names = *Headers._fields[:-2], "last_modified_(submission)", "last_modified_(grade)"
    return Headers(*(column_called(columns, name) for name in names))


def _dates(columns: Sequence[str]) -> list[int]:
    """Where "Last modified (submission)" and "Last modified (grade)" stand, in any language."""
    stems = [(match := _MODIFIED.fullmatch(column)) and match[1].casefold() for column in columns]
    return [index for index, stem in enumerate(stems) if stem and stems.count(stem) == 2]


def _by_position(columns: Sequence[str], rows: list[Record]) -> Headers:
    if not (dates := _dates(columns)):
        return Headers()
    submitted_at, graded_at = dates[-2:]  # A profile field may have brackets too.
    cells = [[row.cell(column) for row in rows] for column in columns]
    maximum, scale = _maximum_or_scale(cells[:submitted_at])
    after_grade = maximum or scale
    status = next((i for i in range(1, submitted_at) if any(map(_is_status, cells[i]))), None)
    # Blind marking leaves out the name, and then the status comes second.
    is_named = status > 1 if status else (after_grade or 0) > 3
    between_dates = range(submitted_at + 1, graded_at)
    positions = {
        "full_name": 1 if is_named else None,
        "status": status,
        "grade": after_grade - 1 if after_grade else None,
        "maximum_grade": maximum,
        "scale": scale,
        "grade_can_be_changed": submitted_at - 1,
        "online_text": max(between_dates, key=lambda i: len("".join(cells[i])), default=None),
        "submitted_at": submitted_at,
        "graded_at": graded_at,
    }
    return Headers(**{name: columns[i] for name, i in positions.items() if i is not None})


def _is_status(text: str) -> bool:
    return bool(SUBMITTED.match(text) or _unfinished(text))


def _maximum_or_scale(cells: list[list[str]]) -> tuple[int | None, int | None]:
    """The positions of the maximum grade and the scale, counted back from the last column."""
    index = len(cells) - 2  # Before "Grade can be changed".
    if index > 0 and all(map(_WORDS.fullmatch, cells[index])):  # The workflow state.
        index -= 1
    if index < 3 or len(set(cells[index])) != 1:
        return None, None
    if len(cells[index][0].splitlines()) > 1:
        return None, index
    are_points = all(grade in ("", "-") or _AMOUNT.fullmatch(grade) for grade in cells[index - 1])
    return index if are_points and _AMOUNT.fullmatch(cells[index][0]) else None, None
