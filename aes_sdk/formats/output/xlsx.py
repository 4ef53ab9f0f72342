"""Results as an Excel workbook. The same results always give the same bytes."""

import datetime
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import IO, Any

from aes_sdk.core.errors import InputError
from aes_sdk.formats.output.findings import Findings, in_words
from aes_sdk.formats.output.rows import Cell, ExtraColumns, InputCell, Scored, held_back, is_formula

_MOST_ROWS, _LONGEST_CELL = 1_048_575, 32_767
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LINE_HEIGHT, _HIGHEST_ROW = 15, 409  # In points.
_READ_FIRST = "read_first"
_WIDTHS = {
    _READ_FIRST: 70,
    "id": 18,
    "student": 24,
    "prompt": 14,
    "flags": 26,
    "error": 30,
    "comment": 90,
    "factors": 40,
    "mistake_rules": 30,
    "missing_points": 50,
    "descriptions": 50,
    "file": 40,
    "model": 22,
    "revision": 26,
}
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d{0,8}[1-9])?")  # It is stored without loss.
_EPOCH = datetime.datetime(1980, 1, 1)


def write_workbook(file: IO[bytes], chunks: Iterable[Scored], layout: ExtraColumns) -> None:
    """One sheet, with the columns of the CSV. Essays with a concern come first, in red."""
    book = new_book(write_only=True)
    sheet = book.create_sheet("Scores")
    try:
        for index, cells in enumerate(_rows(chunks, layout)):
            if index == 0:
                _write_header(sheet, list(cells))
            if index == _MOST_ROWS:
                raise InputError(f"A sheet holds only {_MOST_ROWS:,} essays. Write a .csv instead.")
            row = [_cell(sheet, name, value) for name, value in cells.items()]
            if notice := cells.get(_READ_FIRST):
                _highlight(sheet, index + 2, row, str(notice))
            sheet.append(row)
    finally:
        sheet.close()
    save_book(book, file)


def _rows(chunks: Iterable[Scored], layout: ExtraColumns) -> Iterator[dict[str, Cell]]:
    """Yield the rows with a concern first. The others wait until all essays are scored."""
    findings, first = Findings(), []

    def others() -> Iterator[tuple[dict[str, Cell], tuple[str, ...]]]:
        for outcome, criteria in layout.with_criteria(map(findings.add, chunks)):
            row = layout.row(outcome, criteria), outcome.result.copies
            if outcome.result.concerns:
                first.append(row)
            else:
                yield row

    rest = held_back(others())
    second = list(islice(rest, 1))  # This reads all rows, and so fills `first`.
    for (cells, copies), notice in zip_longest(chain(first, second, rest), findings.concerns):
        cells["copies"] = findings.students(copies)
        if first:  # Beside the score, where it is seen without scrolling.
            lines = (
                [f"Concern: {notice.student}", *map(in_words, notice.passages)] if notice else []
            )
            columns = list(cells.items())
            columns.insert(list(cells).index("score") + 1, (_READ_FIRST, "\n".join(lines)))
            cells = dict(columns)
        yield cells


def _write_header(sheet: Any, columns: list[str]) -> None:
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    sheet.freeze_panes = "A2"
    header = [_cell(sheet, "", name) for name in columns]
    for number, (name, cell) in enumerate(zip(columns, header, strict=True), 1):
        width = _WIDTHS.get(name, min(max(len(name) + 2, 8), 30))
        sheet.column_dimensions[get_column_letter(number)].width = width
        cell.font = Font(bold=True)
    sheet.append(header)


def _cell(sheet: Any, column: str, value: Cell) -> Any:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment

    if isinstance(value, InputCell) and _NUMBER.fullmatch(value) and len(value) < 16:
        return WriteOnlyCell(sheet, float(value))
    if not isinstance(value, str):
        cell = WriteOnlyCell(sheet, value)
        if column in ("raw", "low", "high", "confidence") or column.endswith("_raw"):
            cell.number_format = "0.00"
        return cell
    cell = set_text(WriteOnlyCell(sheet), value)
    if column in ("comment", "factors", "mistake_rules", "missing_points", "descriptions"):
        cell.alignment = Alignment(wrap_text=True, vertical="top")
    return cell


def _highlight(sheet: Any, number: int, row: list[Any], notice: str) -> None:
    from openpyxl.styles import Alignment, Font, PatternFill

    lines = sum(1 + len(line) // _WIDTHS[_READ_FIRST] for line in notice.splitlines())
    sheet.row_dimensions[number].height = min(_LINE_HEIGHT * (lines + 1), _HIGHEST_ROW)
    for cell in row:
        cell.fill, cell.font = PatternFill("solid", "FCEDEC"), Font(bold=True, color="8C1D18")
        cell.alignment = Alignment(wrap_text=True, vertical="top")


def set_text(cell: Any, text: str) -> Any:
    """Put text into the cell so that it never runs as a formula, and return the cell."""
    cell.value = _NOT_IN_XML.sub("\ufffd", text)[:_LONGEST_CELL] or None
    if text:
        cell.data_type = "s"  # openpyxl would take "=1+1" for a formula, and "#N/A" for an error.
        cell.quotePrefix = is_formula(text)  # So that it stays text when edited, too.
    return cell


def new_book(*, write_only: bool) -> Any:
    """An openpyxl workbook with a fixed author and date."""
    from openpyxl import Workbook

    book = Workbook(write_only=write_only)
    book.properties.creator = "aes-sdk"
    book.properties.created = book.properties.modified = _EPOCH
    return book


def save_book(book: Any, file: IO[bytes]) -> None:
    """Write the workbook without timestamps on its zip entries."""
    from openpyxl.writer.excel import ExcelWriter

    with tempfile.TemporaryFile() as draft:
        ExcelWriter(book, zipfile.ZipFile(draft, "w")).save()
        with zipfile.ZipFile(draft) as dated, zipfile.ZipFile(file, "w") as plain:
            for name in dated.namelist():
                entry = zipfile.ZipInfo(name)
                entry.compress_type = zipfile.ZIP_DEFLATED
                with dated.open(name) as part, plain.open(entry, "w") as copy:
                    shutil.copyfileobj(part, copy)
