"""What every platform offers: a download of essays, a list of students, and targets to write to.

Nothing here decides which essay counts or what may become a grade. That is the classroom's work.
"""

import html
import io
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from aes_sdk.core.errors import Problem
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.grading import Grading
from aes_sdk.core.prompts import identities
from aes_sdk.core.prompts.identities import Id, id_of, moodle_ids
from aes_sdk.core.result import Result
from aes_sdk.core.text.document import Document
from aes_sdk.core.text.markup import as_document, is_html
from aes_sdk.formats.documents import mark_name
from aes_sdk.formats.output.rows import csv_rows
from aes_sdk.formats.pages.student_pages import student_page, zipped
from aes_sdk.formats.records import FILES, Record, Table, Warn
from aes_sdk.formats.tables.columns import column_called
from aes_sdk.lms.layouts import MOODLE, participant_number
from aes_sdk.lms.points import GradeColumn

_LONGEST_NAME = 60
_IDS = {
    identities.SIS: ("sis_user_id",),
    identities.LOGIN: ("sis_login_id",),
    identities.INTEGRATION: ("integration_id",),
    identities.ID_NUMBER: ("id_number", "id-nummer", "matrikelnummer", "número_de_id"),
    identities.USERNAME: ("username", "anmeldename", "nombre_de_usuario", "gebruikersnaam"),
}


@dataclass(frozen=True)
class Origin:
    """Where an essay came from, as far as its download or table tells."""

    platform: str  # Empty for a plain table.
    id: str  # The platform's id for the student, or the file's path. Empty if a row has none.
    name: str = ""
    file: str = ""
    group: str = ""  # Only a worksheet tells a group's folder from a student's.
    attempt: int | None = None  # The same for files handed in together. A larger one is later.

    @property
    def ids(self) -> frozenset[Id]:
        """The student's id, with its kind. Empty if the kind is not known."""
        if self.platform in ("", FILES) or self.id in ("", self.file):
            return frozenset()
        if self.platform == MOODLE.platform and (number := participant_number(self.id)):
            return moodle_ids(number, self.id)
        return frozenset([id_of(self.platform.lower().replace(" ", "-"), self.id)])


@dataclass(frozen=True)
class ListedStudent:
    """One student's row of a gradebook or worksheet."""

    key: str  # Such as "101" or "Participant 11".
    ids: frozenset[Id]
    name: str
    row: Record = field(compare=False, repr=False)
    group: str = ""
    online_text: str = ""
    unfinished: Problem | None = None  # Why their work is not handed in for grading yet.

    @property
    def text(self) -> Document:
        """The online text as an essay. Newer Moodles strip its tags, and leave the entities."""
        if is_html(self.online_text):
            return as_document(self.online_text)
        return mark_name(Document(html.unescape(self.online_text)), self.name)


class Owners(NamedTuple):
    """The rows that an essay belongs to: none, one, or those of a group's members."""

    keys: tuple[str, ...] = ()
    group: str = ""
    problem: Problem | None = None  # Why there are no keys, if the essay fits several groups.


class Roster(ABC):
    """A platform's list of students, with the grades that it holds already."""

    platform: str
    kind: str
    levels: Sequence[str] = ()  # Of the named scale that it is graded by, from the lowest.

    def __init__(self, table: Table) -> None:
        self.table, self.name, self.rows = table, table.name, list(table.records)
        self.columns = list(table.columns)

    @property
    @abstractmethod
    def students(self) -> Mapping[str, ListedStudent]:
        """The students by key, in the file's order."""

    @abstractmethod
    def student_in(self, row: Record) -> ListedStudent | None:
        """The student in a row, even if no grade could be written for them."""

    @abstractmethod
    def owners(self, origins: Sequence[Origin]) -> list[Owners]:
        """For each essay of a class, the rows that it belongs to."""

    @abstractmethod
    def grade_column(
        self, assignment: str | None, grading: Grading | None, warn: Warn
    ) -> GradeColumn | None:
        """The entered grades, to be read on `grading`. None if there is no column or scale."""

    def assignments(self) -> list[str]:
        """The assignments to choose from, if the file has columns for several."""
        return []

    def remarks(self, origins: Sequence[Origin]) -> list[str]:
        """What the teacher should know about this list beside these essays."""
        return []


def further_ids(row: Record, columns: Sequence[str]) -> frozenset[Id]:
    """The ids that a roster has for a student besides the platform's, such as a login."""
    values = {kind: row.cell(column_called(columns, *names)) for kind, names in _IDS.items()}
    return frozenset(id_of(*pair) for pair in values.items() if re.search(r"\w", pair[1]))


class Recipient(NamedTuple):
    """A student, with the file and group of the essay that counts."""

    id: str  # The roster's key, or else the platform's id. Empty if the platform has none.
    name: str
    file: str = ""
    group: str = ""


class UploadEntry(NamedTuple):
    """What a target will write for one student."""

    recipient: Recipient
    result: Result
    feedback: Feedback | None = None
    grade: str = ""  # As the platform will take it. Empty in a zip of feedback.

    @property
    def page(self) -> Feedback:
        """The feedback with this result, for a page or letter."""
        assert self.feedback is not None
        return replace(self.feedback, result=self.result)


class Target(ABC):
    """One file to hand back. Its Problems about a student are worded to follow their name."""

    platform = ""
    suffix = ".csv"
    holds_grades = True
    blind: Problem | None = None  # Set if it cannot see the grades that it would replace.

    def check(self, results: Mapping[str, Result]) -> None:  # noqa: B027 - Most take any scale.
        """Raise InputError if the class's results, by id, do not suit the assignment."""

    def refusal(self, recipient: Recipient) -> Problem | None:
        """Why the platform takes nothing for this student, whatever their result."""
        if self.platform and not recipient.id:
            cause = f"did not come in {self.platform}'s download, so it would not know whose it is"
            return Problem("no_platform_id", cause)
        return None

    def entered(self, recipient: Recipient) -> str:
        """The grade that the platform already has for this student, or an empty string."""
        return ""

    def entry(
        self,
        recipient: Recipient,
        result: Result,
        feedback: Feedback | None = None,
        *,
        confirmed: bool = False,
    ) -> UploadEntry | Problem:
        """What would be written, or why nothing can be.

        `confirmed` says that the teacher wants this grade even if the work may be a draft.
        """
        grade = self._grade(recipient, result, confirmed)
        return (
            grade if isinstance(grade, Problem) else UploadEntry(recipient, result, feedback, grade)
        )

    def remarks(self, entries: Sequence[UploadEntry]) -> list[str]:
        """What the teacher should know before uploading these entries."""
        return []

    @abstractmethod
    def write(self, entries: Sequence[UploadEntry]) -> bytes:
        """Make the file. Uploading it changes nothing for students without an entry."""

    def _grade(self, recipient: Recipient, result: Result, confirmed: bool) -> str | Problem:
        """The entry's grade, or why this student can have no entry."""
        return ""


class Handouts(Target):
    """A zip with a page for each student. A platform's zip of feedback has other files."""

    suffix, holds_grades = ".zip", False

    def write(self, entries: Sequence[UploadEntry]) -> bytes:
        """Make the zip."""
        return zipped(dict(self._files(entries)))

    def _files(self, entries: Sequence[UploadEntry]) -> Iterator[tuple[str, bytes]]:
        """Each page's name and content. The number keeps namesakes apart, and pages in order."""
        for number, entry in enumerate(entries, 1):
            student = entry.recipient.name or entry.recipient.id
            name = "-".join(re.findall(r"\w+", student))[:_LONGEST_NAME]
            page = student_page(student, entry.page, with_score=True)
            yield f"{number:03}-{name}.html", page


def as_csv(rows: Iterable[Sequence[str]], delimiter: str = ",", *, bom: bool = False) -> bytes:
    """The rows as a CSV file in UTF-8."""
    write = csv_rows(file := io.StringIO(newline=""), delimiter)
    for row in rows:
        write(row)
    return file.getvalue().encode("utf-8-sig" if bom else "utf-8", "replace")
