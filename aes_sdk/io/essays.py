"""Rows of a table as essays, graded or not."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from aes_sdk.errors import InputError
from aes_sdk.flags import MAX_CHARACTERS, Flag
from aes_sdk.io.inputs import open_input
from aes_sdk.io.records import Record, Table, Warn
from aes_sdk.io.tables.choosing import choose_columns
from aes_sdk.io.tables.columns import STUDENT, Columns, shown
from aes_sdk.io.tables.scores import RaterCode, check_mostly_numbers, read_number, read_score
from aes_sdk.io.tables.totals import totals_label
from aes_sdk.text.admission import Refusal, admit
from aes_sdk.text.document import Document
from aes_sdk.text.markup import as_document

__all__ = [
    "Essay",
    "Graded",
    "RaterCode",
    "as_essay",
    "check_mostly_numbers",
    "choose_columns",
    "read_essays",
    "read_graded",
    "read_number",
    "read_score",
    "some_of",
]

_REFUSED = {
    Flag.UNREADABLE: "with a link, picture or unreadable file",
    Flag.TOO_LONG: f"of over {MAX_CHARACTERS:,} characters",
    Flag.BLANK: "with a blank essay",
}


@dataclass(frozen=True)
class Essay:
    """One row or file. With an `error`, it has no text to score."""

    id: str
    prompt: str | None
    text: Document
    record: Record
    error: str | None = None

    @property
    def name(self) -> str:
        """The student's, if a plain table has it."""
        return STUDENT.cell(self.record) or ""


@dataclass(frozen=True)
class Graded:
    """An essay that a model can learn from."""

    id: str
    prompt: str | None
    text: str
    score: float
    where: str


def read_essays(
    table: Table, columns: Columns, warn: Warn, *, need_text: bool = True
) -> Iterator[Essay]:
    """One essay for each row, but for totals. Missing columns are reported at once."""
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
    """The essay in a record. `number` is its id if it has no other."""
    essay_id = columns.id.cell(record)
    return Essay(
        str(number) if essay_id is None else essay_id,
        (columns.prompt.cell(record) or "").strip() or None,
        as_document(columns.text.cell(record) or ""),
        record,
        record.error and f"{record.where}: {record.error}",
    )


def read_graded(source: str, columns: Columns, warn: Warn) -> list[Graded]:
    """The essays that a model can learn from. Blank and ungraded rows are named in a warning."""
    graded: list[Graded] = []
    left_out: dict[str, list[str]] = {}
    codes: list[str] = []
    numbers = 0
    with open_input(source, columns, warn) as opened:
        table, columns = choose_columns(opened.table, columns, warn, need_score=True)
        for essay in read_essays(table, columns, warn):
            handed_in = essay.record.submission
            if essay.error and not handed_in:
                raise InputError(essay.error)
            score = read_score(columns.score, essay.record)
            numbers += isinstance(score, float)
            if score is None:
                left_out.setdefault("with no score", []).append(essay.id)
            elif isinstance(score, RaterCode):
                codes.append(score)
                left_out.setdefault(f"marked {score!r} in place of a score", []).append(essay.id)
            elif essay.error:
                left_out.setdefault(_REFUSED[Flag.UNREADABLE], []).append(essay.id)
            elif handed_in and handed_in.several:
                left_out.setdefault("of students with several files", []).append(essay.id)
            elif isinstance(admitted := admit(essay.text), Refusal):
                left_out.setdefault(_REFUSED[admitted.flag], []).append(essay.id)
            else:
                graded.append(Graded(essay.id, essay.prompt, essay.text, score, essay.record.where))
    check_mostly_numbers(columns.score, table.name, codes, numbers)
    for reason, ids in left_out.items():
        warn(f"{table.name}: left out {len(ids)} row(s) {reason} (id {some_of(ids)}).")
    if not graded:
        raise InputError(f"{table.name} has no row with both an essay and a score. Add scores.")
    return graded


def some_of(names: list[str], most: int = 8) -> str:
    """The first of the names, for a message."""
    first = ", ".join(name[:60] for name in names[:most])
    return first + (f" and {len(names) - most} more" if len(names) > most else "")
