"""A grading worksheet with new grades and comments, and nothing else that Moodle reads back."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

from aes_sdk.core.errors import InputError
from aes_sdk.core.result import Result
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import format_number
from aes_sdk.formats.documents import format_suffix
from aes_sdk.formats.output.rows import (
    Scored,
    WriteText,
    as_text_cell,
    csv_rows,
    is_formula,
    shown_score,
)
from aes_sdk.formats.records import Record, Warn
from aes_sdk.formats.tables.columns import Columns, Role, listed
from aes_sdk.formats.tables.scores import read_number
from aes_sdk.lms.grades import Grade, Grader, Student, by_student
from aes_sdk.lms.inputs import Input
from aes_sdk.lms.moodle import words
from aes_sdk.lms.moodle.essays import worksheet_beside
from aes_sdk.lms.moodle.worksheet import Worksheet, cell
from aes_sdk.lms.points import GIVE_POINTS

_MARKER_OR_FEEDBACK = re.compile(r".+ \d+|Feedback comments", re.IGNORECASE)  # As "Marker 1".
# Moodle's CSV reader takes that quote as escaped, also the one that closes the cell.
_BACKSLASH_BEFORE_QUOTE = re.compile(r'\\(?="|\Z)')


@dataclass(frozen=True)
class MoodleUpload:
    """Fills the worksheet that is the input."""

    grader: Grader
    comments: bool = False

    def locate(self, source: str, columns: Columns, output: Path | None) -> tuple[str, Columns]:
        """A zip or folder stands for the worksheet beside it."""
        if Path(source).is_dir() or format_suffix(source) == ".zip":
            found = worksheet_beside(Path(source), output)
            return str(found), replace(columns, submissions=Path(source))
        return source, columns

    def prepare(
        self, opened: Input, columns: Columns, rubric: Rubric | None, warn: Warn
    ) -> WriteText:
        """Refuse a worksheet that Moodle would not take back."""
        if columns.id.given:
            raise InputError("A worksheet's ids are its Identifiers. Leave out --id-column.")
        worksheet = _checked(opened.worksheet, opened.table.name)
        if (delimiter := worksheet.table.delimiter) != ",":
            self.grader.remark(
                f"{worksheet.table.name} has {delimiter!r} between its cells, and so has this "
                "file. Choose that separator on Moodle's upload page."
            )
        feedback = _feedback_column(worksheet) if self.comments else None
        return lambda file, chunks: self._write(file, chunks, worksheet, feedback)

    def _write(
        self, file: TextIO, chunks: Iterable[Scored], worksheet: Worksheet, feedback: str | None
    ) -> None:
        students = by_student(chunks)
        for result in (own for student in students.values() for own in student.results):
            if worksheet.levels and result.score is not None:
                _level(worksheet, result)  # Refuses another scale before any row is written.
        columns = [*_harmless_columns(worksheet), *filter(None, [feedback])]
        file.write("\ufeff")
        write = csv_rows(file, worksheet.table.delimiter)
        write(columns)
        rows = list(filter(worksheet.participant, worksheet.rows))
        submitted = _submitted_statuses(worksheet, rows, students)
        for row in rows:
            student = students.pop(worksheet.identifier(row))
            grade = self._grade(student, worksheet, row, bool(cell(row, feedback)), submitted)
            # An entered grade is shown rounded, and Moodle would store it again as shown. In the
            # column for feedback, it stores even a blank.
            if grade or not (feedback or _entered(worksheet, row)):
                new = {worksheet.grade: self._fill(grade, worksheet, row) if grade else ""}
                if grade and grade.outcome.feedback and grade.outcome.feedback.comment:
                    new[feedback] = _as_html(grade.outcome.feedback.comment)
                write([new.get(own, _safe(row.cells[own])) for own in columns])
        in_worksheet = set(map(worksheet.identifier, worksheet.rows))
        for stray in students.values():
            if stray.id in in_worksheet:
                self.grader.leave(stray, "has no participant number")
            else:
                self.grader.leave(stray, "is in the zip, but not in the worksheet")

    def _grade(
        self,
        student: Student,
        worksheet: Worksheet,
        row: Record,
        has_feedback: bool,
        submitted: set[str],
    ) -> Grade | None:
        """None if the student is left."""
        grader = self.grader
        if words.NO.match(cell(row, worksheet.changeable)):
            grader.leave(student, "Moodle does not let this grade be changed")
        elif reason := worksheet.unfinished(row):
            grader.leave(student, reason)
        elif grade := self._decide(student, worksheet, row):
            is_asked_for = grader.grade_flagged or grade.outcome.result.graded
            if (status := _status(worksheet, row)) not in submitted and not is_asked_for:
                grader.leave(student, f"has the status {status[:40]!r}, which may be a draft's")
            elif grade.points == 0:
                grader.leave(student, "gets 0, which Moodle's upload skips; enter it yourself")
            elif worksheet.levels and is_formula(level := _level(worksheet, grade.outcome.result)):
                grader.leave(
                    student, f"gets {level}, which looks like a formula; enter it yourself"
                )
            elif has_feedback:
                grader.leave(student, "has your own comment; for the grade, leave out --feedback")
            else:
                return grade
        return None

    def _decide(self, student: Student, worksheet: Worksheet, row: Record) -> Grade | None:
        entered = _entered(worksheet, row)
        if worksheet.levels:
            outcome = self.grader.choose(student, entered)
            return Grade(None, outcome) if outcome else None
        grade = self.grader.decide(student, entered, _maximum(worksheet, row))
        if grade and grade.points is None:
            raise InputError(f"Moodle's worksheet takes points, so {GIVE_POINTS}")
        return grade

    def _fill(self, grade: Grade, worksheet: Worksheet, row: Record) -> str:
        for doubt in _doubts(worksheet, row):
            self.grader.remark(doubt)
        if worksheet.levels:
            self.grader.count(grade.outcome, level := _level(worksheet, grade.outcome.result))
            return level
        # Moodle reads decimals as the teacher's language writes them.
        point = "," if "," in cell(row, worksheet.maximum) else "."
        return self.grader.fill(grade).replace(".", point)


def _level(worksheet: Worksheet, result: Result) -> str:
    """The score as the worksheet's scale spells it. Moodle skips any other cell in silence."""
    levels = {" ".join(own.casefold().split()): own for own in worksheet.levels}
    ends = () if result.label else (result.scale.min, result.scale.max)
    wanted = [shown_score(result).casefold(), *map(format_number, ends)]
    if not levels.keys() >= set(wanted):
        raise InputError(
            f"{worksheet.table.name} is graded by the scale {listed(worksheet.levels)}, and these "
            "scores are on another. Use a prompt with those levels, or set the assignment's grade "
            "type to Point and download the worksheet again."
        )
    return levels[wanted[0]]


def _status(worksheet: Worksheet, row: Record) -> str:
    """Without what Moodle adds to it, such as how late the work was."""
    return cell(row, worksheet.status).partition(" - ")[0]


def _submitted_statuses(
    worksheet: Worksheet, rows: list[Record], students: dict[str, Student]
) -> set[str]:
    """Where Moodle's word for it is not known, it is the status that most of the essays have."""
    statuses = Counter(
        _status(worksheet, row)
        for row in rows
        if any(own.score is not None for own in students[worksheet.identifier(row)].results)
    )
    most = {own for own, count in statuses.items() if 2 * count > statuses.total()}
    return set(filter(words.SUBMITTED.match, statuses)) or most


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
    if not (worksheet.grade and (worksheet.maximum or worksheet.levels)):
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
        if not worksheet.levels:
            _maximum(worksheet, row)
    return worksheet


def _harmless_columns(worksheet: Worksheet) -> list[str]:
    """Feedback is exported without its tags and line breaks, and Moodle would store that."""
    columns = list(worksheet.table.columns)
    needed = columns[0], worksheet.grade, worksheet.graded_at
    last = max(columns.index(column) for column in needed if column)
    return [own for own in columns[: last + 1] if not _MARKER_OR_FEEDBACK.fullmatch(own)]


def _feedback_column(worksheet: Worksheet) -> str:
    """In any language, it is the one that follows the date of grading."""
    columns = list(worksheet.table.columns)
    after = [own for own in columns[columns.index(str(worksheet.graded_at)) + 1 :] if own]
    if worksheet.in_english:
        after = [own for own in after if own.lower() == "feedback comments"]
    if len(after) != 1:
        raise InputError(
            f"{worksheet.table.name} has no column for comments. Switch on 'Feedback comments' in "
            "the assignment and download it again, or write feedback files with -o feedback.zip."
        )
    return after[0]


def _as_html(comment: str) -> str:
    """Moodle stores the cell as HTML. Its CSV reader then meets no quote or backslash, either."""
    lines = html.escape(comment).replace("\\", "&#92;").splitlines()
    return f"<p>{'<br>'.join(lines)}</p>"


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
