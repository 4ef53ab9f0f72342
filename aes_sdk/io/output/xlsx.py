"""Results as an Excel workbook. The same results always give the same bytes."""

import datetime
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from itertools import chain
from typing import IO, Any

from aes_sdk.errors import InputError
from aes_sdk.io.output.layout import Layout
from aes_sdk.io.output.rows import Cell, Kept, Scored, is_formula

_MOST_ROWS, _LONGEST_CELL = 1_048_575, 32_767
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WIDTHS = {
    "id": 18,
    "prompt": 14,
    "flags": 26,
    "needs_review": 14,
    "error": 30,
    "student": 24,
    "file": 40,
    "comment": 90,
    "factors": 40,
    "mistakes": 10,
    "model": 22,
    "revision": 26,
}
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d{0,8}[1-9])?")  # One that loses nothing as a number.
_EPOCH = datetime.datetime(1980, 1, 1)


def write_workbook(file: IO[bytes], chunks: Iterable[Scored], layout: Layout) -> None:
    """One sheet, with the columns of the CSV."""
    book = new_book(write_only=True)
    sheet = book.create_sheet("Scores")
    try:
        for number, cells in enumerate(chain.from_iterable(layout.rows(chunks))):
            if not number:
                _begin(sheet, list(cells))
            if number == _MOST_ROWS:
                raise InputError(f"A sheet holds only {_MOST_ROWS:,} essays. Write a .csv instead.")
            sheet.append([_cell(sheet, name, value) for name, value in cells.items()])
    finally:
        sheet.close()
    save_book(book, file)


def new_book(*, write_only: bool) -> Any:
    """An openpyxl workbook that tells of no person or time."""
    from openpyxl import Workbook

    book = Workbook(write_only=write_only)
    book.properties.creator = "aes-sdk"
    book.properties.created = book.properties.modified = _EPOCH
    return book


def save_book(book: Any, file: IO[bytes]) -> None:
    """Without dates."""
    from openpyxl.writer.excel import ExcelWriter

    with tempfile.TemporaryFile() as dated:
        ExcelWriter(book, zipfile.ZipFile(dated, "w")).save()
        _copy_without_dates(dated, file)


def set_text(cell: Any, text: str) -> Any:
    """Put text into the cell, where it stays text, and return the cell."""
    cell.value = _NOT_IN_XML.sub("\ufffd", text)[:_LONGEST_CELL] or None
    if text:
        cell.data_type = "s"  # openpyxl would take "=1+1" for a formula, and "#N/A" for an error.
        cell.quotePrefix = is_formula(text)  # So that it stays text when edited, too.
    return cell


def _begin(sheet: Any, columns: list[str]) -> None:
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    sheet.freeze_panes = "A2"
    for number, name in enumerate(columns, 1):
        sheet.column_dimensions[get_column_letter(number)].width = _WIDTHS.get(
            name, min(max(len(name) + 2, 8), 30)
        )
    header = [_cell(sheet, "", name) for name in columns]
    for cell in header:
        cell.font = Font(bold=True)
    sheet.append(header)


def _cell(sheet: Any, column: str, value: Cell) -> Any:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment

    if isinstance(value, Kept) and _NUMBER.fullmatch(value) and len(value) < 16:
        return WriteOnlyCell(sheet, float(value))
    if not isinstance(value, str):
        cell = WriteOnlyCell(sheet, value)
        if column in ("raw", "low", "high", "confidence") or column.endswith("_raw"):
            cell.number_format = "0.00"
        return cell
    cell = set_text(WriteOnlyCell(sheet), value)
    if column in ("comment", "factors"):
        cell.alignment = Alignment(wrap_text=True, vertical="top")
    return cell


def _copy_without_dates(source: IO[bytes], target: IO[bytes]) -> None:
    with zipfile.ZipFile(source) as dated, zipfile.ZipFile(target, "w") as plain:
        for name in dated.namelist():
            entry = zipfile.ZipInfo(name)
            entry.compress_type = zipfile.ZIP_DEFLATED
            with dated.open(name) as part, plain.open(entry, "w") as copy:
                shutil.copyfileobj(part, copy)
