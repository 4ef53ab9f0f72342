"""Tables whose essay column has no usual name: Google Forms sheets and Moodle's quiz report."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from aes_sdk.errors import InputError
from aes_sdk.io.records import Record, Submission, Table, Warn
from aes_sdk.io.tables.columns import ID, SCORE, STUDENT, TEXT, Role

_SAMPLED_ROWS, _ESSAY_WORDS = 200, 20
_RESPONSE = re.compile(r"response \d+", re.IGNORECASE)
_TOTAL = re.compile(r"grade ?/ ?(\d+(?:[.,]\d+)?)", re.IGNORECASE)
_ATTACHMENTS = re.compile(r"Attachments: (?=[^\r\n]{1,1000}\([\d.,]+\s?\w+\)\s*\Z)")
_TIMESTAMPS = ("timestamp", "zeitstempel", "horodateur", "marca temporal", "carimbo de data/hora")
_EMAIL = Role("email", "", ("id_number", "email_address", "email", "username"))
_NAMES = (
    Role("name", "", ("first_name",)),
    Role("name", "", ("last_name", "surname")),
)


def as_form(table: Table, text: Role, warn: Warn) -> Table:
    """Give a quiz report or form the usual columns. Any other table comes back as it is."""
    responses = [column for column in table.columns if _RESPONSE.fullmatch(column)]
    named = text.find(table.columns)
    if responses and (named is None or named in responses):
        return _quiz(*_choose(table, responses, named, text), len(responses) == 1)
    is_form = any(column.casefold() in _TIMESTAMPS for column in table.columns[:1])
    questions = [c for c in table.columns if is_form or c.endswith("?") or len(c.split()) >= 6]
    if not questions or (named and (not is_form or TEXT.matches(named))):
        return table
    table, column = _choose(table, questions, named, text)
    if column and not named:
        warn(f"{table.name}: the essay is read from {column[:60]!r}. {text.option} changes that.")
    return _with_students(table, "Google Forms", column, lambda record: record) if column else table


def _choose(
    table: Table, columns: Sequence[str], named: str | None, text: Role
) -> tuple[Table, str | None]:
    """The one of these columns that holds essays, going by the first rows."""
    if named or text.given:
        return table, named
    sample = list(islice(table.records, _SAMPLED_ROWS))
    table = replace(table, records=chain(sample, table.records))

    def is_long(column: str) -> bool:
        cells = [len(row.cells.get(column, "").split()) for row in sample]
        return sum(cells) >= _ESSAY_WORDS * max(sum(length > 1 for length in cells), 1)

    long = list(filter(is_long, columns))
    if len(long) > 1:
        raise InputError(
            f"{table.name} has several columns of essays: {', '.join(map(repr, long))}. Choose one "
            f"with {text.option}."
        )
    lone_response = len(columns) == 1 and _RESPONSE.fullmatch(columns[0])
    return table, long[0] if long else columns[0] if lone_response else None


def _quiz(table: Table, column: str | None, one_question: bool) -> Table:
    if column is None:
        return table
    # The quiz's total is the essay's score only if there is nothing else in it.
    total = next(filter(None, map(_TOTAL.fullmatch, table.columns)), None) if one_question else None

    def clean(record: Record) -> Record:
        cells, error = dict(record.cells), record.error
        if column in cells:
            answer, *attached = _ATTACHMENTS.split(cells[column], maxsplit=1)
            cells[column] = "" if answer.strip() == "-" else answer
            if attached and len(answer.split()) < _ESSAY_WORDS:
                error = "The essay is an attachment, which the report does not hold. Download it."
        if total:
            grade = cells.get(total[0], "").strip()
            cells["score"] = f"{grade}/{total[1]}" if re.search(r"\d", grade) else ""
        return replace(record, cells=cells, error=error)

    if total and not SCORE.find(table.columns):
        table = replace(table, columns=[*table.columns, "score"])
    return _with_students(table, "Moodle quiz", column, clean)


def _with_students(
    table: Table, platform: str, column: str, clean: Callable[[Record], Record]
) -> Table:
    if table.columns.count(column) > 1:
        raise InputError(f"{table.name} has two columns named {column!r}. Rename one of them.")
    emails = [] if ID.find(table.columns) else [c for c in table.columns if _EMAIL.matches(c)]

    def records() -> Iterator[Record]:
        for record in map(clean, table.records):
            parts = filter(None, (role.cell(record) for role in _NAMES))
            student = " ".join(parts) or STUDENT.cell(record) or ""
            added = {"text": record.cells[column]} if column in record.cells else {}
            if known := next(filter(None, map(record.cells.get, emails)), None):
                added["id"] = known
            yield replace(
                record, cells={**added, **record.cells, **added}, submission=Submission(student)
            )

    columns = ["text", *(own for own in table.columns if own != "text")]
    return replace(table, columns=columns, records=records(), platform=platform)
