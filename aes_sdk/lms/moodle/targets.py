"""What Moodle takes back: its grading worksheet, and a zip of feedback files."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from aes_sdk.core.errors import InputError, Problem
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.result import Result
from aes_sdk.core.scale import format_number
from aes_sdk.formats.output.rows import as_text_cell, is_formula, shown_score
from aes_sdk.formats.pages.student_pages import student_page
from aes_sdk.formats.records import Record
from aes_sdk.formats.tables.columns import Role, listed, read_number
from aes_sdk.lms.layouts import MOODLE, participant_number
from aes_sdk.lms.moodle.worksheet import NO, SUBMITTED, Worksheet
from aes_sdk.lms.points import GIVE_POINTS, points_remarks, written_grade
from aes_sdk.lms.protocol import Handouts, Recipient, Target, UploadEntry, as_csv

_MARKER_OR_FEEDBACK = re.compile(r".+ \d+|Feedback comments", re.IGNORECASE)  # As "Marker 1".
# Moodle's CSV reader takes a quote after a backslash as escaped, even a cell's closing quote.
_BACKSLASH_BEFORE_QUOTE = re.compile(r'\\(?="|\Z)')
# Moodle replaces a feedback file of the same name, so this is one that no teacher would choose.
_FEEDBACK_FILE = "automatic-feedback.html"
_SET_POINT = "set the assignment's grade type to Point, and download the worksheet again."


class MoodleGrades(Target):
    """The worksheet with new grades and comments, and no other cell that Moodle would store."""

    platform = MOODLE.platform

    def __init__(self, worksheet: Worksheet | None, comments: bool) -> None:
        if worksheet is None:
            raise InputError.coded(
                "worksheet_needed",
                "Moodle takes grades only in its own grading worksheet.",
                'In the assignment, choose "Download grading worksheet", and name that file.',
            )
        _check(worksheet)
        self._sheet, self._headers = worksheet, worksheet.headers
        self._comments = _comments_column(worksheet) if comments else None
        self._columns = [*_harmless_columns(worksheet), *filter(None, [self._comments])]
        self._submitted = self._submitted_statuses()

    def check(self, results: Mapping[str, Result]) -> None:
        """If the worksheet is graded by a scale, refuse scores that are not its levels."""
        for result in results.values() if self._sheet.levels else ():
            if result.score is not None:
                self._level(result)

    def refusal(self, recipient: Recipient) -> Problem | None:
        """Refuse a student who has no row, a locked grade, or work that is not submitted."""
        if not (student := self._sheet.students.get(recipient.id)):
            cause = "is in the zip, but not in the worksheet"
            if any(row.cell(self._sheet.columns[0]) == recipient.id for row in self._sheet.rows):
                cause = "has no participant number"
            return super().refusal(recipient) or Problem("not_listed", cause)
        if NO.match(student.row.cell(self._headers.grade_can_be_changed)):
            return Problem("grade_locked", "Moodle does not let this grade be changed")
        return student.unfinished

    def entered(self, recipient: Recipient) -> str:
        """The worksheet's grade."""
        student = self._sheet.students.get(recipient.id)
        grade = student.row.cell(self._headers.grade) if student else ""
        return "" if grade == "-" else grade

    def remarks(self, entries: Sequence[UploadEntry]) -> list[str]:
        """Warn of the separator, of rescaled points, and of a worksheet in another language."""
        sheet, remarks = self._sheet, list[str]()
        if (delimiter := sheet.table.delimiter) != ",":
            remarks.append(
                f"{sheet.name} has {delimiter!r} between its cells, and so has this file. Choose "
                "that separator on Moodle's upload page."
            )
        rows = [self._row(entry.recipient) for entry in entries]
        if rows and not sheet.levels:  # All rows have the assignment's maximum.
            remarks += points_remarks((e.result for e in entries), _maximum(sheet, rows[0]))
        for row in rows:
            if not SUBMITTED.match(self._status(row)):
                remarks.append(
                    "Some statuses in this worksheet are not known here, so drafts and reopened "
                    "attempts may have got a grade. Check them, or set Moodle to English and "
                    "download again."
                )
            if not sheet.in_english and row.cell(self._headers.graded_at) != "-":
                remarks.append(
                    "Moodle reads only English dates, and so may skip students who have a grade "
                    "or feedback. On the upload page, allow updating records that were modified "
                    "more recently."
                )
        return list(dict.fromkeys(remarks))

    def write(self, entries: Sequence[UploadEntry]) -> bytes:
        """Ungraded rows are kept for the teacher to fill in, if Moodle would skip them."""
        by_key, rows = {entry.recipient.id: entry for entry in entries}, []
        for key, student in self._sheet.students.items():
            if entry := by_key.get(key):
                rows.append(self._cells(student.row, entry.grade, entry.feedback))
            # An entered grade is shown rounded, and Moodle would store it again as shown. In the
            # column for comments, it stores even a blank.
            elif not (self._comments or self.entered(Recipient(key, student.name))):
                rows.append(self._cells(student.row, "", None))
        return as_csv([self._columns, *rows], self._sheet.table.delimiter, bom=True)

    def _grade(self, recipient: Recipient, result: Result, confirmed: bool) -> str | Problem:
        row = self._row(recipient)
        if not confirmed and (status := self._status(row)) not in self._submitted:
            cause = f"has the status {status[:40]!r}, which may be a draft's"
            return Problem("status_unknown", cause)
        grade = self._level(result) if self._sheet.levels else self._points(result, row)
        if isinstance(grade, Problem):
            return grade
        if is_formula(grade):
            cause = f"gets {grade}, which looks like a formula; enter it yourself"
            return Problem("formula_level", cause)
        if row.cell(self._comments):
            remedy = "for the grade, leave out {feedback}"
            return Problem("has_comment", "has your own comment;", remedy)
        return grade

    def _points(self, result: Result, row: Record) -> str | Problem:
        if result.label and result.points is None:
            cause = "Moodle's worksheet takes points."
            raise InputError.coded("levels_need_points", cause, GIVE_POINTS)
        if (points := written_grade(result, _maximum(self._sheet, row))) == "0":
            return Problem("zero_grade", "gets 0, which Moodle's upload skips; enter it yourself")
        return points

    def _level(self, result: Result) -> str:
        """The score as the worksheet's scale spells it. Moodle skips any other cell in silence."""
        levels = {" ".join(level.casefold().split()): level for level in self._sheet.levels}
        ends = () if result.label else (result.scale.min, result.scale.max)
        wanted = [shown_score(result).casefold(), *map(format_number, ends)]
        if not levels.keys() >= set(wanted):
            raise InputError.coded(
                "other_moodle_scale",
                f"{self._sheet.name} is graded by the scale {listed(self._sheet.levels)}, and "
                "these scores are on another.",
                "Use a scale with those levels, or " + _SET_POINT,
            )
        return levels[wanted[0]]

    def _row(self, recipient: Recipient) -> Record:
        return self._sheet.students[recipient.id].row

    def _cells(self, row: Record, grade: str, feedback: Feedback | None) -> list[str]:
        # Moodle reads decimals as the teacher's language writes them.
        if "," in row.cell(self._headers.maximum_grade):
            grade = grade.replace(".", ",")
        comment = _as_html(feedback.comment) if feedback and feedback.comment else ""
        new = {self._headers.grade: grade, self._comments: comment}
        return [new.get(column, _safe(row.cells[column])) for column in self._columns]

    def _status(self, row: Record) -> str:
        """The row's status, without suffixes such as how late the work was."""
        return row.cell(self._headers.status).partition(" - ")[0]

    def _submitted_statuses(self) -> set[str]:
        """The statuses that mean "submitted". In an unknown language, the majority's status."""
        students = filter(self._sheet.has_submitted, self._sheet.students.values())
        statuses = Counter(self._status(student.row) for student in students)
        most = {status for status, count in statuses.items() if 2 * count > statuses.total()}
        return set(filter(SUBMITTED.match, map(self._status, self._sheet.rows))) or most


def _check(worksheet: Worksheet) -> None:
    """Refuse a worksheet that Moodle would not take back."""
    name, columns, headers = worksheet.name, worksheet.columns, worksheet.headers
    if not (headers.grade and (headers.maximum_grade or worksheet.levels)):
        raise InputError(f"{name} has no grade and maximum grade in points. First {_SET_POINT}")
    if not headers.graded_at:
        raise InputError(
            f"{name} lacks 'Last modified (grade)', which Moodle needs. Download it again."
        )
    if twice := [column for column in columns if columns.count(column) > 1 and column]:
        raise InputError(f"{name} has two columns named {twice[0]!r}. Download it again.")
    seen = set()
    for row in worksheet.rows:
        if (key := row.cell(columns[0])) not in worksheet.students:
            continue
        if row.error or len(row.cells) < len(set(columns)):
            raise InputError(f"{row.where}: {row.error or 'It lacks cells. Download it again.'}")
        if key in seen:
            raise InputError(f"{row.where} is a second row for {key}. Download it again.")
        seen.add(key)
        if not worksheet.levels:
            _maximum(worksheet, row)


def _maximum(worksheet: Worksheet, row: Record) -> float:
    maximum = read_number(Role("maximum grade", "").named(worksheet.headers.maximum_grade), row)
    if maximum is None or maximum <= 0:
        raise InputError(f"{row.where} has no maximum grade. Download the worksheet again.")
    return float(maximum)


def _harmless_columns(worksheet: Worksheet) -> list[str]:
    """The columns that are safe to upload. Moodle would store feedback stripped of its tags."""
    columns, headers = worksheet.columns, worksheet.headers
    last = max(columns.index(str(column)) for column in (headers.grade, headers.graded_at))
    return [column for column in columns[: last + 1] if not _MARKER_OR_FEEDBACK.fullmatch(column)]


def _comments_column(worksheet: Worksheet) -> str:
    """The column for comments. In any language, it follows the date of grading."""
    columns = worksheet.columns
    after = list(filter(None, columns[columns.index(str(worksheet.headers.graded_at)) + 1 :]))
    if worksheet.in_english:
        after = [column for column in after if column.lower() == "feedback comments"]
    if len(after) != 1:
        raise InputError.coded(
            "no_comments_column",
            f"{worksheet.name} has no column for comments.",
            "Switch on 'Feedback comments' in the assignment and download it again, or write a "
            "zip of feedback files.",
        )
    return after[0]


def _as_html(comment: str) -> str:
    """The comment as HTML, which Moodle stores. Quotes and backslashes are escaped."""
    lines = html.escape(comment).replace("\\", "&#92;").splitlines()
    return f"<p>{'<br>'.join(lines)}</p>"


def _safe(text: str) -> str:
    """Escape a cell so that no spreadsheet runs it, and Moodle's reader finds its end."""
    if text.strip() == "-":  # No date.
        return text
    return as_text_cell(_BACKSLASH_BEFORE_QUOTE.sub(r"\\ ", text))


class MoodleFeedback(Handouts):
    """A page in each student's folder. A group's members share one, as in the download."""

    platform = MOODLE.platform

    def __init__(self, worksheet: Worksheet | None) -> None:
        self._sheet, self._students = worksheet, worksheet.students if worksheet else {}

    def refusal(self, recipient: Recipient) -> Problem | None:
        """Refuse work that is not submitted. Only the worksheet shows that."""
        student = self._students.get(recipient.id)
        return student.unfinished if student else super().refusal(recipient)

    def remarks(self, entries: Sequence[UploadEntry]) -> list[str]:
        """Warn of each group whose shared page has no comment."""
        groups = [group for group, pages in self._groups(entries).items() if _differ(pages)]
        return [
            f"The members of {group!r} have different comments, so the page that they share has "
            "none. Moodle's grading worksheet gives each member their own."
            for group in groups
        ]

    def _grade(self, recipient: Recipient, result: Result, confirmed: bool) -> str | Problem:
        if self._number(recipient) is None:
            cause = "has no folder in the download, by which Moodle would match"
            return Problem("no_folder", cause)
        return ""

    def _number(self, recipient: Recipient) -> str | None:
        """The number of the group's or student's folder. None if the file bears another's."""
        student = self._students.get(recipient.id)
        if student and not (student.group or recipient.group):
            return participant_number(recipient.id)
        match = MOODLE.match(recipient.file)
        return match["id"] if match and (recipient.group or match["id"] == recipient.id) else None

    def _files(self, entries: Sequence[UploadEntry]) -> Iterator[tuple[str, bytes]]:
        """Moodle reads the number after the folder's first underscore, and skips the name."""
        groups = self._groups(entries)
        for entry in entries:
            recipient = entry.recipient
            name = recipient.group or recipient.name or recipient.id
            plain = " ".join(re.findall(r"[^\W_]+", name))[:60] or "Participant"
            folder = f"{plain}_{self._number(recipient)}_assignsubmission_file"
            feedback = _in_common(entry.page, groups.get(recipient.group, []))
            yield f"{folder}/{_FEEDBACK_FILE}", student_page(name, feedback, with_score=False)

    def _groups(self, entries: Sequence[UploadEntry]) -> dict[str, list[Feedback | None]]:
        """Each member's feedback. Moodle gives the group's file also to one who has no entry."""
        if not (sheet := self._sheet):
            return {}
        given = {entry.recipient.id: entry.feedback for entry in entries}
        groups: dict[str, list[Feedback | None]] = {e.recipient.group: [] for e in entries}
        for student in filter(sheet.has_submitted, self._students.values()):
            for group in {student.row.cell(column) for column in sheet.possible_groups} - {""}:
                groups.get(group, []).append(given.get(student.key))
        return groups


def _differ(members: list[Feedback | None]) -> bool:
    return len({feedback and feedback.comment for feedback in members}) > 1


def _in_common(feedback: Feedback, members: list[Feedback | None]) -> Feedback:
    """The feedback, reduced to what all members of the group would each be told."""
    if _differ(members):
        feedback = replace(feedback, comment="", strengths=(), next_steps=(), weaker_criterion=None)
    others = [other.mistakes for other in members if other and other.text == feedback.text]
    mistakes = tuple(m for m in feedback.mistakes if all(m in kept for kept in others))
    return replace(feedback, mistakes=mistakes)
