"""Workbooks of every format give their cells as a person sees them."""

import datetime
import io
import re
import zipfile

import openpyxl
import pytest
from conftest import FIXTURES
from documents import zipped
from lms import ADA, BEN

from aes_sdk import InputError, read_essays

CLASS = [["id", "text", "score"], ["s1", ADA, 4.5], ["s2", BEN, 3]]
STRICT = {
    b"schemas.openxmlformats.org/spreadsheetml/2006/": b"purl.oclc.org/ooxml/spreadsheetml/",
    b"schemas.openxmlformats.org/officeDocument/2006/": b"purl.oclc.org/ooxml/officeDocument/",
}


def book_of(rows=CLASS):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def parts_of(book):
    book.save(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def cells(path, content=None, **options):
    if content is not None:
        path.write_bytes(zipped(content))
    return [list(essay.cells.values()) for essay in read_essays(path, **options)]


def as_text(rows):
    return [list(map(str, row)) for row in rows]


def test_a_strict_workbook_reads_as_an_ordinary_one(tmp_path):
    parts = parts_of(book_of())
    for usual, strict in STRICT.items():
        parts = {name: part.replace(usual, strict) for name, part in parts.items()}
    assert cells(tmp_path / "a.xlsx", parts) == as_text(CLASS[1:])


@pytest.mark.parametrize(("name", "first_id"), [("class.ods", "007"), ("class.xls", "7")])
@pytest.mark.slow
def test_libreoffices_files(name, first_id):
    """Each has a comment on an essay, a formula for a score, and a hidden sheet."""
    first, second = cells(FIXTURES / "workbooks" / name)
    assert (first[0], first[2]) == (first_id, "4.5")
    assert re.fullmatch(r"Gardens feed people.\n\nCars do not,\s*as the café knows.", first[1])
    assert second == ["s2", "Pave it,  and soon.", "3"]
    assert cells(FIXTURES / "workbooks" / name, sheet="old") == [["s3", "An older essay.", "1"]]


def test_tabs_and_line_breaks_in_an_ods_join_no_words(tmp_path):
    with zipfile.ZipFile(FIXTURES / "workbooks" / "class.ods") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    broken = b"Pave<text:tab/>all<text:line-break/><text:span>of</text:span> it,"
    parts["content.xml"] = parts["content.xml"].replace(b"Pave it,", broken)
    assert cells(tmp_path / "a.ods", parts)[1][1] == "Pave\tall\nof it,  and soon."


def test_values_read_as_they_are_shown(tmp_path):
    shown = [
        (7, "000", "007"),
        (0.85, "0%", "85%"),
        (1.23e11, "General", "123000000000"),
        (0.1 + 0.2, "General", "0.3"),
        (True, "General", "TRUE"),
        (datetime.datetime(2026, 4, 6), "d-mmm", "2026-04-06"),
        ("#REF!", "General", "#REF!"),
        ("a_x000D_\nb", "@", "a\r\nb"),
    ]
    book = openpyxl.Workbook()
    book.active["C3"], book.active["D3"] = "text", "value"
    for row, (value, code, _) in enumerate(shown, 4):
        book.active.cell(row, 3, BEN)
        book.active.cell(row, 4, value).number_format = code
    assert [row[1] for row in cells(tmp_path / "a.xlsx", parts_of(book))] == [s[2] for s in shown]


def test_a_wrongly_stated_size_loses_no_row(tmp_path):
    parts, sheet = parts_of(book_of()), "xl/worksheets/sheet1.xml"
    assert b'"A1:C3"' in parts[sheet]
    parts[sheet] = parts[sheet].replace(b'"A1:C3"', b'"A1"')
    assert cells(tmp_path / "a.xlsx", parts) == as_text(CLASS[1:])


def test_the_sheet_with_essays_is_taken_and_named(tmp_path):
    book = book_of()
    book.create_sheet("Key", 0).append(["answer", "points"])
    with pytest.warns(UserWarning, match="only the sheet 'Sheet' is read. `sheet` names"):
        assert cells(tmp_path / "a.xlsx", parts_of(book)) == as_text(CLASS[1:])


def test_a_cell_in_the_far_corner_is_named_and_never_laid_out(tmp_path):
    book = book_of()
    book.active["XFD1048576"] = "stray"
    with pytest.raises(InputError, match="stray cell"):
        cells(tmp_path / "a.xlsx", parts_of(book))


def test_text_that_is_called_xls_is_read_as_text(tmp_path):
    (tmp_path / "a.xls").write_text("id\ttext\n007\tGardens, not cars.\n", encoding="utf-16")
    assert cells(tmp_path / "a.xls") == [["007", "Gardens, not cars."]]
