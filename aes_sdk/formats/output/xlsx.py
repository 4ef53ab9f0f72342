"""Results as an Excel workbook. The same results always give the same bytes."""

import datetime
import json
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice, zip_longest
from typing import IO, Any

from aes_sdk.core.errors import InputError
from aes_sdk.core.flags import Flag
from aes_sdk.core.result import Result
from aes_sdk.formats.output.findings import Findings, in_plain_words, in_words, name_of
from aes_sdk.formats.output.rows import (
    Cell,
    Criteria,
    ExtraColumns,
    InputCell,
    Scored,
    held_back,
    is_formula,
)
from aes_sdk.formats.tables.own_workbook import GRADES, ID, SCORES, WRITTEN

Row = dict[str, Cell]

_MOST_ROWS, _LONGEST_CELL = 1_048_575, 32_767
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LINE_HEIGHT, _HIGHEST_ROW = 15, 409  # In points.
_READ_FIRST = "read_first"
_GRADE, _CHECK, _TEACHER_READS_FIRST = "Grade", "What to check", "Concern: read it today"
_HEADINGS = {"Student", _GRADE, _TEACHER_READS_FIRST, "Comment", _CHECK, "Graded by", ID, WRITTEN}
_WRAPPED = ("comment", "factors", "mistake_rules", "missing_points", "descriptions")
_ERRORS = (Flag.UNREADABLE, Flag.TOO_LONG)  # Their error says more than their reason.
_MARK_WIDTH = 12
_WIDTHS = {
    "Student": 24,
    _TEACHER_READS_FIRST: 45,
    "Comment": 70,
    _CHECK: 45,
    "Graded by": 16,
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
    """A sheet with the columns of the CSV, and one for a teacher. Concerns come first, in red."""
    book = new_book(write_only=True)
    # It opens on the teacher's sheet. The other stays the first, which programs read by default.
    sheets = book.create_sheet(SCORES), book.create_sheet(GRADES)
    book.active = 1
    _set_up_for_reading(sheets[1])
    try:
        for index, rows in enumerate(_rows(chunks, layout)):
            if index == _MOST_ROWS:
                raise InputError(f"A sheet holds only {_MOST_ROWS:,} essays. Write a .csv instead.")
            for sheet, cells in zip(sheets, rows, strict=True):
                if index == 0:
                    _write_header(sheet, list(cells))
                row = [_cell(sheet, name, value) for name, value in cells.items()]
                if notice := rows[0].get(_READ_FIRST):
                    _highlight(sheet, index + 2, row, str(notice))
                sheet.append(row)
    finally:
        for sheet in sheets:
            sheet.close()
    save_book(book, file)


def _set_up_for_reading(sheet: Any) -> None:
    sheet.sheet_view.tabSelected = True
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0


def _rows(chunks: Iterable[Scored], layout: ExtraColumns) -> Iterator[tuple[Row, Row]]:
    """Each essay's row on both sheets, with concerns first. The rest wait until all are scored."""
    findings, first = Findings(), []

    def others() -> Iterator[tuple[Row, Result, Criteria, str]]:
        for outcome, criteria in layout.with_criteria(map(findings.add, chunks)):
            row = layout.row(outcome, criteria), outcome.result, criteria, name_of(outcome.essay)
            if outcome.result.concerns:
                first.append(row)
            else:
                yield row

    rest = held_back(others())
    second = list(islice(rest, 1))  # This reads all rows, and so fills `first`.
    for row, notice in zip_longest(chain(first, second, rest), findings.concerns):
        cells, result, criteria, name = row
        cells["copies"] = findings.students(result.copies)
        teachers = _teachers_row(cells, result, criteria, name)
        if first:  # Beside the score, where it is seen without scrolling.
            lines = (
                [f"Concern: {notice.student}", *map(in_words, notice.passages)] if notice else []
            )
            cells = _inserted(cells, "score", _READ_FIRST, "\n".join(lines))
            told = "\n".join(map(in_plain_words, notice.passages if notice else ()))
            teachers = _inserted(teachers, _GRADE, _TEACHER_READS_FIRST, told)
        yield cells, teachers


def _inserted(row: Row, after: str, name: str, cell: Cell) -> Row:
    columns = list(row.items())
    columns.insert(list(row).index(after) + 1, (name, cell))
    return dict(columns)


def _teachers_row(cells: Row, result: Result, criteria: Criteria, student: str) -> Row:
    prefixes = {_GRADE: ""}
    for name in criteria:
        prefixes[f"{name} (criterion)" if name in _HEADINGS else name] = f"{name}_"
    marks = {h: cells.get(f"{p}label") or cells[f"{p}score"] for h, p in prefixes.items()}
    written = {h: (p, "" if marks[h] is None else marks[h]) for h, p in prefixes.items()}
    graded_by = "you" if result.graded else "" if result.score is None else "the program"
    return {
        "Student": student or cells["id"],
        **marks,
        **({"Comment": cells["comment"]} if "comment" in cells else {}),
        _CHECK: _what_to_check(cells, result),
        "Graded by": cells.get("graded_by", graded_by),
        ID: cells["id"],
        WRITTEN: json.dumps(written),
    }


def _what_to_check(cells: Row, result: Result) -> str:
    """In sentences. A class's workbook also has the reason why a student gets no grade."""
    why = str(cells.get("no_grade_because") or "").rstrip(".")
    reasons = (flag.reason for flag in result.flags if not (result.error and flag in _ERRORS))
    lines = [line for line in (*reasons, result.error) if line and line.rstrip(".") not in why]
    if cells["copies"]:
        lines.append(f"Compare it with the essay of {cells['copies']}.")
    return "\n".join([f"No grade: this student {why}.", *lines] if why else lines)


def _write_header(sheet: Any, columns: list[str]) -> None:
    from openpyxl.styles import Font, PatternFill
    from openpyxl.utils import get_column_letter

    sheet.freeze_panes = "B2" if sheet.title == GRADES else "A2"
    header = [_cell(sheet, "", name) for name in columns]
    for number, (name, cell) in enumerate(zip(columns, header, strict=True), 1):
        column = sheet.column_dimensions[get_column_letter(number)]
        least = _MARK_WIDTH if sheet.title == GRADES else 8
        column.width = _WIDTHS.get(name, min(max(len(name) + 2, least), 30))
        column.hidden = name == WRITTEN
        cell.font, cell.fill = Font(bold=True), PatternFill("solid", "E4F0F0")
    sheet.append(header)


def _cell(sheet: Any, column: str, value: Cell) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if isinstance(value, InputCell) and _NUMBER.fullmatch(value) and len(value) < 16:
        return WriteOnlyCell(sheet, float(value))
    if isinstance(value, str):
        cell = set_text(WriteOnlyCell(sheet), value)
    else:
        cell = WriteOnlyCell(sheet, value)
        if column in ("raw", "low", "high", "confidence") or column.endswith("_raw"):
            cell.number_format = "0.00"
    if column in _WRAPPED or (sheet.title == GRADES and column != WRITTEN):
        cell.alignment = _wrapped()
    return cell


@cache
def _wrapped() -> Any:
    from openpyxl.styles import Alignment

    return Alignment(wrap_text=True, horizontal="left", vertical="top")


def _highlight(sheet: Any, number: int, row: list[Any], notice: str) -> None:
    from openpyxl.styles import Font, PatternFill

    lines = sum(1 + len(line) // _WIDTHS[_TEACHER_READS_FIRST] for line in notice.splitlines())
    sheet.row_dimensions[number].height = min(_LINE_HEIGHT * (lines + 2), _HIGHEST_ROW)
    for cell in row:
        cell.fill, cell.font = PatternFill("solid", "FCEDEC"), Font(bold=True, color="8C1D18")
        cell.alignment = _wrapped()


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
