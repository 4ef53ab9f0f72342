"""What a cell of a score column holds: a number, a rater's code, or nothing."""

import re

from aes_sdk.core.errors import InputError
from aes_sdk.core.scale import as_number, is_empty, tidy
from aes_sdk.formats.records import Record
from aes_sdk.formats.tables.columns import Role

_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?-[A-Za-z]{3}|[A-Za-z]{3}-\d\d|\d+[/.]\d+[/.]\d+")
# Words (OT, illegible), a bound (<4), a letter and a digit (B2), or a spreadsheet's #DIV/0!.
_CODE = re.compile(r"\D+|[<>≤≥]=?\s*\d+([.,]\d+)?|[A-Za-z]\d[+-]?|#DIV/0!")
_INFINITE = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE)


class RaterCode(str):
    """What a rater wrote in place of a score, such as OT, NS, <4 or illegible."""


def read_number(role: Role, record: Record) -> float | None:
    """The number in a cell, or None if the cell is empty. Anything else is an InputError."""
    cell = tidy(role.cell(record) or "")
    if is_empty(cell):
        return None
    if (number := as_number(cell)) is None:
        date = " A spreadsheet may have turned a score such as 4/6 into this date."
        raise InputError(
            f"{record.where}: the {role.label} {cell[:40]!r} is not a number. Write it like 4, 3.5 "
            f"or 4/6, or leave the cell empty.{date if _DATE.fullmatch(cell) else ''}"
        )
    return number


def is_code(cell: str) -> bool:
    """Whether it holds something that was never meant as a number."""
    return not is_empty(cell) and bool(_CODE.fullmatch(cell)) and not _INFINITE.fullmatch(cell)


def read_score(role: Role, record: Record) -> float | RaterCode | None:
    """Like `read_number`, but a rater's code is no error. A garbled number still is."""
    cell = tidy(role.cell(record) or "")
    if is_code(cell):
        return RaterCode(" ".join(cell[:40].split()))
    return read_number(role, record)
