"""The two kinds of file that targets write: rows of CSV, and a zip of feedback."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from aes_sdk.core.errors import Problem
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.text.document import Document
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.rows import Outcome, csv_rows
from aes_sdk.formats.pages import student_pages
from aes_sdk.formats.pages.letters import zipped
from aes_sdk.formats.records import Record
from aes_sdk.lms.protocol import Entry, Target

_LONGEST_NAME = 60


def student_page(name: str, feedback: Feedback, *, with_score: bool) -> bytes:
    """Until the pages take a name and feedback."""
    outcome = Outcome(Essay(name, None, Document(), Record("")), feedback.result, feedback)
    return student_pages.student_page(outcome, with_score=with_score)


def as_csv(rows: Iterable[Sequence[str]], delimiter: str = ",", *, bom: bool = False) -> bytes:
    """In UTF-8."""
    write = csv_rows(file := io.StringIO(newline=""), delimiter)
    for row in rows:
        write(row)
    return file.getvalue().encode("utf-8-sig" if bom else "utf-8", "replace")


def feedback_of(entry: Entry) -> Feedback:
    """The entry's feedback, about the entry's result."""
    assert entry.feedback is not None
    return replace(entry.feedback, result=entry.result)


class Handouts(Target):
    """A zip with a page for each student. A platform's zip of feedback has other files."""

    suffix, holds_grades = ".zip", False

    def write(self, entries: Sequence[Entry]) -> bytes:
        """The zip."""
        return zipped(dict(self._files(entries)))

    def _fill(self, entry: Entry) -> Entry | Problem:
        return entry

    def _files(self, entries: Sequence[Entry]) -> Iterator[tuple[str, bytes]]:
        """The number keeps namesakes apart, and the entries in order."""
        for number, entry in enumerate(entries, 1):
            student = entry.recipient.name or entry.recipient.id
            name = "-".join(re.findall(r"\w+", student))[:_LONGEST_NAME]
            page = student_page(student, feedback_of(entry), with_score=True)
            yield f"{number:03}-{name}.html", page
