"""Workbooks of Excel and LibreOffice."""

import io
from itertools import islice
from pathlib import Path
from typing import IO

from aes_sdk.core.errors import InputError, Problem, Remark
from aes_sdk.formats import limits
from aes_sdk.formats.archives import check_unpacked, open_zip, why_not_unpacked
from aes_sdk.formats.isolation import run_reader
from aes_sdk.formats.records import Table, Warn, quiet
from aes_sdk.formats.streams import OLD_OFFICE
from aes_sdk.formats.tables.columns import Role
from aes_sdk.formats.tables.contents import ESSAY_WORDS, MOST_TITLE_ROWS, header_position, table_of
from aes_sdk.formats.tables.own_workbook import Sheet, edited_scores, is_own_workbook

_CELLS, _MEMORY, _SECONDS = 20_000_000, 4096 * limits.MB, 300
_NO_FORMATS = (
    "numbers are read without their formats, so 007 is 7 and 85% is 0.85. An .xlsx keeps them."
)
_PROBLEMS = {
    "cells": f"has a sheet that spans over {_CELLS:,} cells, the limit. Delete any stray cell far "
    "from the table (Ctrl+End finds it), or save the sheet as .csv.",
    "text": f"holds over {limits.in_words(limits.WHOLE_TABLE)}, the limit. Save it as .csv.",
    "missing": "needs python-calamine, which is missing. Reinstall aes-sdk.",
    "damaged": "is damaged, locked with a password, or no Excel workbook. Save it again as .xlsx "
    "or .csv, without a password.",
}


def is_workbook(start: bytes) -> bool:
    """Whether a file that begins with these bytes could be a workbook."""
    return start.startswith((b"PK", OLD_OFFICE))


def read_workbook(stream: IO[bytes], name: str, sheet: str | None, text: Role, warn: Warn) -> Table:
    """The sheet of this name, or else the one visible sheet that holds essays."""
    sheets = read_sheets(stream.read(limits.WHOLE_TABLE + 1), name, sheet or "")
    if name.lower().endswith((".xls", ".xlsb")):
        warn(Remark(f"{name}: {_NO_FORMATS}"))
    if not sheets:
        what = f"has no filled sheet {sheet!r}" if sheet else "is empty"
        raise InputError(f"{name} {what}. It needs a header row and a row for each essay.")
    if sheet is None and is_own_workbook(sheets):
        return sheet_table(edited_scores(sheets, name), name, text, warn)
    if sheet is not None:
        fitting = [title for title in sheets if title.casefold() == sheet.casefold()]
    else:
        tables = {title: sheet_table(rows, name, text, quiet) for title, rows in sheets.items()}
        named = [title for title, table in tables.items() if text.find(table.columns)]
        written = [title for title, table in tables.items() if _has_essays(table)]
        fitting = [title for title in named if title in written] or named or written or list(sheets)
    if len(fitting) != 1:
        problem = f"no filled sheet {sheet!r}" if sheet else "several sheets that could hold essays"
        titles = fitting or list(sheets)
        cause = f"{name} has {problem}. Its sheets include {', '.join(map(repr, titles))}."
        raise InputError.coded("unclear_sheet", cause, "Choose one with {sheet}.", sheets=titles)
    if sheet is None and len(sheets) > 1:
        cause = f"{name}: only the sheet {fitting[0]!r} is read."
        warn(Problem("sheet_chosen", cause, "{sheet} names another.", sheets=list(sheets)))
    return sheet_table(sheets[fitting[0]], name, text, warn)


def _has_essays(table: Table) -> bool:
    cells = (cell for record in islice(table.records, 200) for cell in record.cells.values())
    return any(len(cell.split()) >= ESSAY_WORDS for cell in cells)


def sheet_table(rows: Sheet, name: str, text: Role, warn: Warn) -> Table:
    """The table under any title rows."""
    start = header_position([cells for _, cells in rows[: MOST_TITLE_ROWS + 1]], name, text, warn)
    # Cells beyond the header are notes, not errors: unlike a CSV's, they cannot have shifted.
    width = len(rows[start][1])
    fitted = ((f"row {n}", (cells + [""] * width)[:width], None) for n, cells in rows[start:])
    return table_of(name, fitted)


def read_sheets(content: bytes, name: str, wanted: str = "") -> dict[str, Sheet]:
    """The rows of the `wanted` sheet, or else of all visible sheets that are not empty."""
    if len(content) > limits.WHOLE_TABLE:
        raise InputError(f"{name} {_PROBLEMS['text']}")
    entries = open_zip(io.BytesIO(content), name).infolist() if content[:2] == b"PK" else []
    check_unpacked(entries, limits.WHOLE_TABLE, name)
    if not is_workbook(content) or any(map(why_not_unpacked, entries)):
        raise InputError(f"{name} {_PROBLEMS['damaged']}")
    worker, bounds = Path(__file__).with_name("workbook_worker.py"), (_CELLS, limits.WHOLE_TABLE)
    sheets = run_reader(worker, content, wanted, *bounds, seconds=_SECONDS, memory=_MEMORY)
    if isinstance(sheets, str):
        raise InputError(f"{name} {_PROBLEMS[sheets]}")
    return dict(sheets)
