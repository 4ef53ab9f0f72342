"""Rows of a table as essays, graded or not."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from aes_sdk.core.errors import InputError, located
from aes_sdk.core.text.document import Document
from aes_sdk.core.text.markup import as_document
from aes_sdk.formats.records import Record, SubmissionInfo, Table, Warn
from aes_sdk.formats.tables.choosing import choose_columns
from aes_sdk.formats.tables.columns import STUDENT, Columns, shown
from aes_sdk.formats.tables.contents import totals_label


@dataclass(frozen=True)
class Essay:
    """One row or file. With an `error`, it has no text to score."""

    id: str
    prompt: str | None
    text: Document
    record: Record
    error: str | None = None
    has_id: bool = True  # If not, `id` is blank or the row's number, and names no student.

    @property
    def name(self) -> str:
        """The student's name, if a plain table has a column for it."""
        return STUDENT.cell(self.record) or ""

    @property
    def handed_in(self) -> SubmissionInfo:
        """What the LMS or form tells about it. A plain table tells only the student's name."""
        return self.record.submission or SubmissionInfo(self.name)


def read_essays(
    table: Table, columns: Columns, warn: Warn, *, need_text: bool = True
) -> Iterator[Essay]:
    """An essay for each row that is not a total. A missing column raises before any is read."""
    if not columns.chosen:
        table, columns = choose_columns(table, columns, warn, need_text=need_text)
    return _essays(table, columns, warn, need_text)


def _essays(table: Table, columns: Columns, warn: Warn, need_text: bool) -> Iterator[Essay]:
    chosen = shown(columns.text.find(table.columns) or "")
    number, totals = 0, []
    for number, record in enumerate(table.records, 1):
        if label := totals_label(record, columns):
            totals.append(f"{label} in {record.where.removeprefix(f'{table.name}, ')}")
            continue
        if need_text and not record.error and columns.text.cell(record) is None:
            problem = f"It has no text under {chosen}. Add it, or quote a cell of many lines."
            record = replace(record, error=problem)
        yield as_essay(record, columns, number)
    if number == len(totals):
        raise InputError(f"{table.name} has column names but no essays. Add a row for each.")
    if totals:
        warn(f"{table.name}: left out {len(totals)} row(s) of totals ({some_of(totals)}).")


def as_essay(record: Record, columns: Columns, number: int) -> Essay:
    """The essay in a record. Without an id column, its id is the row's `number`."""
    essay_id, text = columns.id.cell(record), columns.text.cell(record)
    return Essay(
        str(number) if essay_id is None else essay_id,
        (columns.prompt.cell(record) or "").strip() or None,
        as_document("" if text is None else text),  # An empty Document may hold hidden words.
        record,
        record.error and located(record.where, record.error),
        bool(essay_id and essay_id.strip()),
    )


def some_of(names: list[str], most: int = 8) -> str:
    """The first `most` of the names as a list, for a message."""
    first = ", ".join(name[:60] for name in names[:most])
    return first + (f" and {len(names) - most} more" if len(names) > most else "")
