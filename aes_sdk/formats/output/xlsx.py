"""Results as an Excel workbook. The same results always give the same bytes."""

import datetime
import pickle
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from typing import IO, Any

from aes_sdk.core.errors import InputError
from aes_sdk.formats import limits
from aes_sdk.formats.output.concerns import Findings, Notice, in_words
from aes_sdk.formats.output.layout import Layout
from aes_sdk.formats.output.rows import Cell, Kept, Scored, is_formula

_MOST_ROWS, _LONGEST_CELL = 1_048_575, 32_767
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_HELD_IN_MEMORY = 16 * limits.MB
_LINE_HEIGHT, _HIGHEST_ROW = 15, 409  # In points.
_READ_FIRST = "read_first"
_WIDTHS = {
    _READ_FIRST: 70,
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
    "concern_passages": 70,
    "copies": 30,
}
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d{0,8}[1-9])?")  # One that loses nothing as a number.
_EPOCH = datetime.datetime(1980, 1, 1)


def write_workbook(file: IO[bytes], chunks: Iterable[Scored], layout: Layout) -> None:
    """One sheet, with the columns of the CSV. Essays with a concern come first, in red."""
    book = new_book(write_only=True)
    sheet = book.create_sheet("Scores")
    try:
        for number, cells in enumerate(_rows(chunks, layout)):
            if not number:
                _begin(sheet, list(cells))
            if number == _MOST_ROWS:
                raise InputError(f"A sheet holds only {_MOST_ROWS:,} essays. Write a .csv instead.")
            row = [_cell(sheet, name, value) for name, value in cells.items()]
            if notice := cells.get(_READ_FIRST):
                _highlight(sheet, number + 2, row, str(notice))
            sheet.append(row)
    finally:
        sheet.close()
    save_book(book, file)


def _rows(chunks: Iterable[Scored], layout: Layout) -> Iterator[dict[str, Cell]]:
    """A concern may be in the last essay, so the other rows wait in a temporary file."""
    findings, first, count = Findings(), [], 0
    with tempfile.SpooledTemporaryFile(_HELD_IN_MEMORY) as held:
        for scored, criteria in layout.with_criteria(findings.gather(chunks)):
            rows = [(layout.row(own, criteria), own.result.copies) for own in scored]
            first += [pair for pair in rows if pair[0]["concerns"]]
            pickle.dump([pair for pair in rows if not pair[0]["concerns"]], held)
            count += 1
        held.seek(0)
        rest = chain.from_iterable(pickle.load(held) for _ in range(count))
        for (cells, copies), notice in zip_longest(chain(first, rest), findings.concerns):
            cells["copies"] = findings.students(copies)
            if first:  # Beside the score, where it is seen without scrolling.
                opening = {name: cells[name] for name in ("id", "prompt", "score")}
                cells = opening | {_READ_FIRST: notice and _told(notice)} | cells
            yield cells


def _told(notice: Notice) -> str:
    return "\n".join([f"Concern: {notice.student}", *map(in_words, notice.passages)])


def _highlight(sheet: Any, number: int, row: list[Any], notice: str) -> None:
    from openpyxl.styles import Alignment, Font, PatternFill

    lines = sum(1 + len(line) // _WIDTHS[_READ_FIRST] for line in notice.splitlines())
    sheet.row_dimensions[number].height = min(_LINE_HEIGHT * (lines + 1), _HIGHEST_ROW)
    for cell in row:
        cell.fill, cell.font = PatternFill("solid", "FCEDEC"), Font(bold=True, color="8C1D18")
        cell.alignment = Alignment(wrap_text=True, vertical="top")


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
