"""What a cell of a score column holds: a number, a rater's code, or nothing."""

import math
import re
from collections.abc import Sequence

from aes_sdk.errors import InputError
from aes_sdk.io.records import Record
from aes_sdk.io.tables.columns import Role
from aes_sdk.scale import OutOf

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,(\d{1,2}|\d{4,})")  # 1,234 could be a thousand.
_OUT_OF = re.compile(r"\s*(?:/|out of)\s*")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?-[A-Za-z]{3}|[A-Za-z]{3}-\d\d|\d+[/.]\d+[/.]\d+")
_NO_VALUE = ("", "-", "na", "n/a", "nan", "null")
# Words (OT, illegible), a bound (<4), a letter and a digit (B2), or a spreadsheet's #DIV/0!.
_CODE = re.compile(r"\D+|[<>≤≥]=?\s*\d+([.,]\d+)?|[A-Za-z]\d[+-]?|#DIV/0!")
_INFINITE = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE)
_LEVEL = re.compile(r"[A-F][12]?[+*-]?", re.IGNORECASE)
_LONGEST = 100


class RaterCode(str):
    """What a rater wrote in place of a score, such as OT, NS, <4 or illegible."""


def as_number(cell: str) -> float | None:
    """The number that the cell spells, such as 4, 3,5 or 4/6. None for anything else."""
    parts = [
        part.replace(",", ".") if _DECIMAL_COMMA.fullmatch(part) else part
        for part in _OUT_OF.split(_tidy(cell)[:_LONGEST], maxsplit=1)
    ]
    if not all(_NUMBER.fullmatch(part) and math.isfinite(float(part)) for part in parts):
        return None
    return OutOf(float(parts[0]), float(parts[1])) if len(parts) == 2 else float(parts[0])


def is_empty(cell: str) -> bool:
    """Whether the cell stands for no value. Google Forms writes " / 6" or "-- / 6" for that."""
    cell = _tidy(cell)
    return cell.lower() in _NO_VALUE or bool(_OUT_OF.match(cell.removeprefix("--")))


def read_number(role: Role, record: Record) -> float | None:
    """The number in a cell, or None if the cell is empty. Anything else is an InputError."""
    cell = _tidy(role.cell(record) or "")
    if is_empty(cell):
        return None
    if (number := as_number(cell)) is None:
        date = " A spreadsheet may have turned a score such as 4/6 into this date."
        raise InputError(
            f"{record.where}: the {role.label} {cell[:40]!r} is not a number. Write it like 4, 3.5 "
            f"or 4/6, or leave the cell empty.{date if _DATE.fullmatch(cell) else ''}"
        )
    return number


def read_score(role: Role, record: Record) -> float | RaterCode | None:
    """Like `read_number`, but a rater's code is no error. A garbled number still is."""
    cell = _tidy(role.cell(record) or "")
    if not is_empty(cell) and _CODE.fullmatch(cell) and not _INFINITE.fullmatch(cell):
        return RaterCode(" ".join(cell[:40].split()))
    return read_number(role, record)


def check_mostly_numbers(role: Role, table_name: str, codes: Sequence[str], numbers: int) -> None:
    """Refuse a column with more codes than numbers: it holds something other than scores."""
    if len(codes) <= numbers:
        return
    examples = ", ".join(map(repr, list(dict.fromkeys(codes))[:4]))
    column = f"{role.label} column" + (f" {role.given!r}" if role.given else "")
    if 2 * sum(bool(_LEVEL.fullmatch(code)) for code in codes) > len(codes):
        raise InputError(
            f"{table_name}: the {column} holds letter grades or levels ({examples}), and only "
            "numbers are read. Write a number for each level, such as 1 for the lowest."
        )
    raise InputError(
        f"{table_name}: the {column} holds mostly words, not numbers ({examples}). Name the right "
        f"column with {role.option}, or write the scores as numbers."
    )


def _tidy(cell: str) -> str:
    return cell.strip().replace("\u2212", "-")
