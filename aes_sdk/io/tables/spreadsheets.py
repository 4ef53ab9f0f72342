"""Excel workbooks."""

import datetime
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import IO, Any

from aes_sdk.errors import InputError
from aes_sdk.io import limits
from aes_sdk.io.archives import check_entry, check_unpacked, open_zip
from aes_sdk.io.records import Table, Warn
from aes_sdk.io.streams import OLD_OFFICE
from aes_sdk.io.tables.columns import Role
from aes_sdk.io.tables.headers import MOST_TITLE_ROWS, column_names, header_position, records_under

Row = tuple[int, list[str]]


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # About features that hold no cell.
            yield
    except InputError:
        raise
    except Exception as error:  # openpyxl raises whatever a damaged part causes.
        raise InputError(
            f"{name} is damaged, or no Excel workbook ({error}). Save it again as .xlsx or .csv."
        ) from error


def read_workbook(stream: IO[bytes], name: str, sheet: str | None, text: Role, warn: Warn) -> Table:
    import openpyxl

    if stream.read(4) == OLD_OFFICE:
        raise InputError(
            f"{name} is locked with a password, or in Excel's old format. Save it as .xlsx "
            "without a password."
        )
    entries = open_zip(stream, name).infolist()
    check_unpacked(entries, limits.WHOLE_TABLE, name)
    with _reading(name):
        for entry in entries:
            check_entry(entry)
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    visible = [one for one in book.worksheets if sheet or one.sheet_state == "visible"]
    tables = {one.title: _table(one, name, text, lambda _: None) for one in visible}
    chosen = _choose({title: table for title, table in tables.items() if table}, name, sheet, text)
    table = _table(book[chosen], name, text, warn)
    assert table is not None
    return table


def _choose(tables: dict[str, Table], name: str, sheet: str | None, text: Role) -> str:
    if not tables:
        raise InputError(f"{name} is empty. It needs a header row and a row for each essay.")
    if sheet is not None:
        fitting = [title for title in tables if title.casefold() == sheet.casefold()]
    else:
        fitting = [title for title, table in tables.items() if text.find(table.columns)]
        fitting = fitting or list(tables)
    if len(fitting) != 1:
        problem = f"no filled sheet {sheet!r}" if sheet else "several sheets that could hold essays"
        listed = ", ".join(map(repr, fitting or tables))
        raise InputError(f"{name} has {problem}. Choose one with --sheet: {listed}.")
    return fitting[0]


def _table(sheet: Any, name: str, text: Role, warn: Warn) -> Table | None:
    rows = _rows(sheet, name)
    if not (start := list(islice(rows, MOST_TITLE_ROWS + 1))):
        return None
    position = header_position([row for _, row in start], name, text, warn)
    columns = column_names(start[position][1])
    # A note beside the table is no fault here: cells cannot slip as they do in a CSV.
    placed = (
        (f"{name}, row {at}", (row + [""] * len(columns))[: len(columns)], None)
        for at, row in chain(start[position + 1 :], rows)
    )
    return Table(name, columns, records_under(columns, placed))


def _rows(sheet: Any, name: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs state a size that leaves rows out.
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        with _reading(name):
            filled = ((at, row) for at, row in rows if any(c.value is not None for c in row))
            number, row = next(filled, (0, ()))
            cells = list(map(_shown, row))
        if not number:
            return
        if "".join(cells).strip():
            yield number, cells


def _shown(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        if re.fullmatch("0{2,}", cell.number_format or "") and value == int(value):
            return str(int(value)).zfill(len(cell.number_format))  # An id such as 007.
        if (cell.number_format or "").endswith("%"):
            return f"{100 * value:.15g}%"
        return str(value) if isinstance(value, int) else f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(unescape(str(value)))
