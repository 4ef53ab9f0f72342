"""A grading worksheet with new grades, and with nothing else that Moodle would read back."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

from aes_sdk.errors import InputError
from aes_sdk.io.documents import format_suffix
from aes_sdk.io.essays import read_number
from aes_sdk.io.inputs import Input
from aes_sdk.io.lms.grades import Grader, Student, by_student
from aes_sdk.io.lms.moodle import words
from aes_sdk.io.lms.moodle.essays import worksheet_beside
from aes_sdk.io.lms.moodle.worksheet import Worksheet, cell
from aes_sdk.io.output.rows import Scored, WriteText, as_text_cell, csv_rows
from aes_sdk.io.records import Record, Warn
from aes_sdk.io.tables.columns import Columns, Role

_MARKER_OR_FEEDBACK = re.compile(r".+ \d+|Feedback comments", re.IGNORECASE)  # As "Marker 1".
# Moodle's CSV reader takes that quote as escaped, also the one that closes the cell.
_BACKSLASH_BEFORE_QUOTE = re.compile(r'\\(?="|\Z)')


@dataclass(frozen=True)
class MoodleUpload:
    """Fills the worksheet that is the input."""

    grader: Grader

    def locate(self, source: str, columns: Columns, output: Path | None) -> tuple[str, Columns]:
        """A zip or folder stands for the worksheet beside it."""
        if Path(source).is_dir() or format_suffix(source) == ".zip":
            found = worksheet_beside(Path(source), output)
            return str(found), replace(columns, submissions=Path(source))
        return source, columns

    def prepare(self, opened: Input, columns: Columns, warn: Warn) -> WriteText:
        """Refuse a worksheet that Moodle would not take back."""
        if columns.id.given:
            raise InputError("A worksheet's ids are its Identifiers. Leave out --id-column.")
        worksheet = _checked(opened.worksheet, opened.table.name)
        if (delimiter := worksheet.table.delimiter) != ",":
            self.grader.remark(
                f"{worksheet.table.name} has {delimiter!r} between its cells, and so has this "
                "file. Choose that separator on Moodle's upload page."
            )
        return lambda file, chunks: self._write(file, chunks, worksheet)

    def _write(self, file: TextIO, chunks: Iterable[Scored], worksheet: Worksheet) -> None:
        students, columns = by_student(chunks), _harmless_columns(worksheet)
        file.write("\ufeff")
        write = csv_rows(file, worksheet.table.delimiter)
        write(columns)
        for row in filter(worksheet.participant, worksheet.rows):
            grade = self._grade(students.pop(worksheet.identifier(row)), worksheet, row)
            # An entered grade is shown rounded, and Moodle would store it again as shown.
            if grade or not _entered(worksheet, row):
                write(
                    [grade if own == worksheet.grade else _safe(row.cells[own]) for own in columns]
                )
        in_worksheet = set(map(worksheet.identifier, worksheet.rows))
        for stray in students.values():
            if stray.id in in_worksheet:
                self.grader.leave(stray, "has no participant number")
            else:
                self.grader.leave(stray, "is in the zip, but not in the worksheet")

    def _grade(self, student: Student, worksheet: Worksheet, row: Record) -> str:
        """The new cell, which is empty if the student is left."""
        grader = self.grader
        if words.NO.match(cell(row, worksheet.changeable)):
            grader.leave(student, "Moodle does not let this grade be changed")
        elif reason := worksheet.unfinished(row):
            grader.leave(student, reason)
        elif grade := grader.decide(student, _entered(worksheet, row), _maximum(worksheet, row)):
            if grade.points == 0:
                grader.leave(student, "gets 0, which Moodle's upload skips; enter it yourself")
                return ""
            for doubt in _doubts(worksheet, row):
                grader.remark(doubt)
            # Moodle reads decimals as the teacher's language writes them.
            point = "," if "," in cell(row, worksheet.maximum) else "."
            return grader.fill(grade).replace(".", point)
        return ""


def _doubts(worksheet: Worksheet, row: Record) -> Iterator[str]:
    """What the teacher should know of a row that gets a grade."""
    if not words.SUBMITTED.match(cell(row, worksheet.status)):
        yield (
            "Some statuses in this worksheet are not known here, so drafts and reopened attempts "
            "may have got a grade. Check them, or set Moodle to English and download again."
        )
    if not worksheet.in_english and cell(row, worksheet.graded_at) != "-":
        yield (
            "Moodle reads only English dates, and so may skip students who have a grade or "
            "feedback. On the upload page, allow updating records that were modified more recently."
        )


def _checked(worksheet: Worksheet | None, source: str) -> Worksheet:
    if worksheet is None:
        raise InputError(
            f"--format moodle fills a grading worksheet, and {source} is none. In the assignment, "
            'choose "Download grading worksheet", and name that file.'
        )
    columns = worksheet.table.columns
    if not (worksheet.grade and worksheet.maximum):
        raise InputError(
            f"{source} has no grade and maximum grade in points. Set the assignment's grade type "
            "to Point, and download the worksheet again."
        )
    if not worksheet.graded_at:
        raise InputError(
            f"{source} lacks 'Last modified (grade)', which Moodle needs. Download it again."
        )
    if twice := [column for column in columns if columns.count(column) > 1 and column]:
        raise InputError(f"{source} has two columns named {twice[0]!r}. Download it again.")
    seen = set()
    for row in filter(worksheet.participant, worksheet.rows):
        if row.error or len(row.cells) < len(set(columns)):
            raise InputError(f"{row.where}: {row.error or 'It lacks cells. Download it again.'}")
        if (identifier := worksheet.identifier(row)) in seen:
            raise InputError(f"{row.where} is a second row for {identifier}. Download it again.")
        seen.add(identifier)
        _maximum(worksheet, row)
    return worksheet


def _harmless_columns(worksheet: Worksheet) -> list[str]:
    """Feedback is exported without its tags and line breaks, and Moodle would store that."""
    columns = list(worksheet.table.columns)
    needed = columns[0], worksheet.grade, worksheet.graded_at
    last = max(columns.index(column) for column in needed if column)
    return [own for own in columns[: last + 1] if not _MARKER_OR_FEEDBACK.fullmatch(own)]


def _safe(text: str) -> str:
    """The cell so that no spreadsheet runs it, and Moodle finds its end."""
    if text.strip() == "-":  # No date.
        return text
    return as_text_cell(_BACKSLASH_BEFORE_QUOTE.sub(r"\\ ", text))


def _entered(worksheet: Worksheet, row: Record) -> str:
    grade = cell(row, worksheet.grade)
    return "" if grade == "-" else grade


def _maximum(worksheet: Worksheet, row: Record) -> float:
    maximum = read_number(Role("maximum grade", "").named(worksheet.maximum), row)
    if maximum is None or maximum <= 0:
        raise InputError(f"{row.where} has no maximum grade. Download the worksheet again.")
    return float(maximum)
