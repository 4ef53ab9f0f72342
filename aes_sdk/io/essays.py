"""Rows of a table as essays, graded or not."""

from collections.abc import Iterator
from dataclasses import dataclass

from aes_sdk.errors import InputError
from aes_sdk.flags import MAX_CHARACTERS, Flag
from aes_sdk.io.inputs import open_input
from aes_sdk.io.records import Record, Table, Warn
from aes_sdk.io.tables.columns import STUDENT, Columns
from aes_sdk.io.tables.scores import RaterCode, check_mostly_numbers, read_number, read_score
from aes_sdk.text.admission import Refusal, admit
from aes_sdk.text.document import Document
from aes_sdk.text.markup import as_document

__all__ = [
    "Essay",
    "Graded",
    "RaterCode",
    "check_mostly_numbers",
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
    id: str
    prompt: str | None
    text: str
    score: float
    where: str


def read_essays(
    table: Table, columns: Columns, warn: Warn, *, need_text: bool = True
) -> Iterator[Essay]:
    """One essay for each row. Missing columns are reported before any row is read."""
    chosen = columns.text.choose(table, warn, required=need_text)
    columns.id.column(table)
    columns.prompt.column(table)

    def essays() -> Iterator[Essay]:
        number = 0
        for number, record in enumerate(table.records, 1):
            text, essay_id = columns.text.cell(record), columns.id.cell(record)
            error = record.error
            if text is None and need_text and not error:
                error = f"It has no text under {chosen!r}. Add it, or quote a cell of many lines."
            yield Essay(
                str(number) if essay_id is None else essay_id,
                (columns.prompt.cell(record) or "").strip() or None,
                as_document(text or ""),
                record,
                error and f"{record.where}: {error}",
            )
        if not number:
            raise InputError(f"{table.name} has column names but no essays. Add a row for each.")

    return essays()


def read_graded(source: str, columns: Columns, warn: Warn) -> list[Graded]:
    """The essays that a model can learn from. Blank and ungraded rows are named in a warning."""
    graded: list[Graded] = []
    left_out: dict[str, list[str]] = {}
    codes: list[str] = []
    numbers = 0
    with open_input(source, columns, warn) as (table, _):
        essays = read_essays(table, columns, warn)
        columns.score.choose(table, warn)
        for essay in essays:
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
    shown = ", ".join(name[:60] for name in names[:most])
    return shown + (f" and {len(names) - most} more" if len(names) > most else "")
