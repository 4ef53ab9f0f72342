"""Rows of a table as essays, graded or not."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from aes_sdk.errors import InputError
from aes_sdk.flags import MAX_CHARACTERS
from aes_sdk.reading.columns import ID, PROMPT, SCORE, TEXT, Role
from aes_sdk.reading.records import Record, Table, Warn
from aes_sdk.reading.sources import open_table
from aes_sdk.text.normalise import is_blank

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,(\d{1,2}|\d{4,})")  # 1,234 could be a thousand.
_NO_VALUE = ("", "-", "na", "n/a", "nan", "null")


@dataclass(frozen=True)
class Columns:
    text: Role = TEXT
    id: Role = ID
    prompt: Role = PROMPT
    score: Role = SCORE


@dataclass(frozen=True)
class Essay:
    id: str
    prompt: str | None
    text: str
    record: Record
    error: str | None = None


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
                text or "",
                record,
                error and f"{record.where}: {error}",
            )
        if not number:
            raise InputError(f"{table.name} has column names but no essays. Add a row for each.")

    return essays()


def read_number(role: Role, record: Record) -> float | None:
    """The number in a cell, or None if the cell is empty."""
    cell = (role.cell(record) or "").strip().replace("\u2212", "-")
    if cell.lower() in _NO_VALUE:
        return None
    plain = cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell
    if not _NUMBER.fullmatch(plain) or not math.isfinite(float(plain)):
        raise InputError(
            f"{record.where}: the {role.label} {cell[:40]!r} is not a number. Write it like 4 or "
            "3.5, or leave the cell empty."
        )
    return float(plain)


def read_graded(source: str, columns: Columns, warn: Warn) -> list[Graded]:
    """The essays that a model can learn from. Blank and ungraded rows are named in a warning."""
    graded: list[Graded] = []
    left_out: dict[str, list[str]] = {}
    with open_table(source, warn) as table:
        essays = read_essays(table, columns, warn)
        columns.score.choose(table, warn)
        for essay in essays:
            if essay.error:
                raise InputError(essay.error)
            score = read_number(columns.score, essay.record)
            if score is None:
                left_out.setdefault("with no score", []).append(essay.id)
            elif len(essay.text) > MAX_CHARACTERS:
                left_out.setdefault(f"of over {MAX_CHARACTERS:,} characters", []).append(essay.id)
            elif is_blank(essay.text):
                left_out.setdefault("with a blank essay", []).append(essay.id)
            else:
                graded.append(Graded(essay.id, essay.prompt, essay.text, score, essay.record.where))
    for reason, ids in left_out.items():
        warn(f"{table.name}: left out {len(ids)} row(s) {reason} (id {some_of(ids)}).")
    if not graded:
        raise InputError(f"{table.name} has no row with both an essay and a score. Add scores.")
    return graded


def some_of(names: list[str], most: int = 8) -> str:
    shown = ", ".join(name[:60] for name in names[:most])
    return shown + (f" and {len(names) - most} more" if len(names) > most else "")
