"""Workbooks of Excel and LibreOffice."""

import json
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from aes_sdk.core.errors import InputError, Remark
from aes_sdk.formats import limits
from aes_sdk.formats.archives import check_entry, check_unpacked, open_zip
from aes_sdk.formats.records import Table, Warn
from aes_sdk.formats.tables.columns import Role
from aes_sdk.formats.tables.contents import ESSAY_WORDS
from aes_sdk.formats.tables.headers import (
    MOST_TITLE_ROWS,
    column_names,
    header_position,
    records_under,
)

Row = tuple[int, list[str]]

_BINARY_OFFICE = b"\xd0\xcf\x11\xe0"  # An .xls, and also any locked .xlsx.
_CELLS, _MEMORY, _SECONDS = 20_000_000, 4096 * limits.MB, 300
_NO_FORMATS = (
    "numbers are read without their formats, so 007 is 7 and 85% is 0.85. An .xlsx keeps them."
)
_PROBLEMS = {
    "cells": f"has a sheet that spans over {_CELLS:,} cells, the limit. Delete any stray cell far "
    "from the table (Ctrl+End finds it), or save the sheet as .csv.",
    "text": f"holds over {limits.in_words(limits.WHOLE_TABLE)}, the limit. Save it as .csv.",
    "missing": "needs python-calamine, which is missing. Reinstall aes-sdk.",
}


def is_workbook(start: bytes) -> bool:
    """Whether a file that begins like this could be one."""
    return start.startswith((b"PK", _BINARY_OFFICE))


def read_workbook(stream: IO[bytes], name: str, sheet: str | None, text: Role, warn: Warn) -> Table:
    """The sheet of this name, or else the one visible sheet that holds essays."""
    sheets = {title: rows for title, rows in _sheets(stream, name, sheet).items() if rows}
    if name.lower().endswith((".xls", ".xlsb")):
        warn(Remark(f"{name}: {_NO_FORMATS}"))
    if not sheets:
        what = f"has no filled sheet {sheet!r}" if sheet else "is empty"
        raise InputError(f"{name} {what}. It needs a header row and a row for each essay.")
    if sheet is not None:
        fitting = [title for title in sheets if title.casefold() == sheet.casefold()]
    else:
        tables = {title: _table(rows, name, text, lambda _: None) for title, rows in sheets.items()}
        named = [title for title, table in tables.items() if text.find(table.columns)]
        written = [title for title, table in tables.items() if _has_essays(table)]
        fitting = [title for title in named if title in written] or named or written or list(sheets)
    if len(fitting) != 1:
        problem = f"no filled sheet {sheet!r}" if sheet else "several sheets that could hold essays"
        listed = ", ".join(map(repr, fitting or sheets))
        raise InputError(f"{name} has {problem}. Choose one with --sheet: {listed}.")
    if sheet is None and len(sheets) > 1:
        warn(f"{name}: only the sheet {fitting[0]!r} is read. --sheet names another.")
    return _table(sheets[fitting[0]], name, text, warn)


def read_sheets(stream: IO[bytes], name: str, text: Role) -> dict[str, Callable[[Warn], Table]]:
    """A reader for each filled, visible sheet. Cells beside a table get columns without a name."""
    sheets: dict[str, Callable[[Warn], Table]] = {}
    for title, rows in _sheets(stream, name, None).items():
        width = max((len(row) for _, row in rows), default=0)
        padded = [(at, row + [""] * (width - len(row))) for at, row in rows]
        if padded:
            sheets[title] = partial(_table, padded, f"{name}, sheet {title!r}", text)
    return sheets


def _has_essays(table: Table) -> bool:
    cells = (cell for record in islice(table.records, 200) for cell in record.cells.values())
    return any(len(cell.split()) >= ESSAY_WORDS for cell in cells)


def _table(rows: list[Row], name: str, text: Role, warn: Warn) -> Table:
    start = [cells for _, cells in rows[: MOST_TITLE_ROWS + 1]]
    position = header_position(start, name, text, warn)
    columns = column_names(start[position])
    # A note beside the table is no fault here: cells cannot slip as they do in a CSV.
    placed = (
        (f"{name}, row {at}", (row + [""] * len(columns))[: len(columns)], None)
        for at, row in islice(rows, position + 1, None)
    )
    return Table(name, columns, records_under(columns, placed))


def _sheets(stream: IO[bytes], name: str, wanted: str | None) -> dict[str, list[Row]]:
    """The filled rows of the sheet wanted, or of all that could be."""
    start = stream.read(4)
    if not is_workbook(start):
        raise _unreadable(name)
    if start != _BINARY_OFFICE:
        entries = open_zip(stream, name).infolist()
        check_unpacked(entries, limits.WHOLE_TABLE, name)
        try:
            for entry in entries:
                check_entry(entry)
        except InputError as error:
            raise _unreadable(name) from error
    if stream.seek(0, 2) > limits.WHOLE_TABLE:
        raise InputError(f"{name} {_PROBLEMS['text']}")
    stream.seek(0)
    settings = json.dumps([wanted or "", _CELLS, limits.WHOLE_TABLE, _MEMORY])
    command = [sys.executable, "-P", str(Path(__file__).with_name("workbook_worker.py")), settings]
    try:
        done = subprocess.run(
            command, input=stream.read(), capture_output=True, timeout=_SECONDS, check=True
        )
    except subprocess.SubprocessError as error:
        raise _unreadable(name) from error
    sheets: dict[str, list[Row]] = {}
    rows: list[Row] = []
    for line in map(json.loads, done.stdout.splitlines()):
        if isinstance(line, list):
            rows.append((line[0], line[1]))
        elif "problem" in line:
            raise InputError(f"{name} {_PROBLEMS[line['problem']]}")
        else:
            rows = sheets[line["sheet"]] = []
    return sheets


def _unreadable(name: str) -> InputError:
    return InputError(
        f"{name} is damaged, locked with a password, or no Excel workbook. Save it again as .xlsx "
        "or .csv, without a password."
    )
