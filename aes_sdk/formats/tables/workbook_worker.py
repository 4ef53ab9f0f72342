"""A workbook's cells as text. calamine ends the process if memory runs out, so it is run isolated.

calamine gives values without their formats, nothing for an error, and drops the tabs and line
breaks of an .ods. Where that would mislead (the id 007, 85%, #REF!), the XML is read here too.
"""

import datetime
import io
import posixpath
import re
import sys
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from python_calamine import CalamineSheet, SheetTypeEnum, SheetVisibleEnum, load_workbook

Row = tuple[int, list[str]]  # Its number, and its cells.
Shown = dict[tuple[int, int], str]  # Cells as a person sees them, by row and column from 0.

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_ODS_BLANKS = {"tab": "\t", "line-break": "\n", "s": " "}


def read(content: bytes, wanted: str, most_cells: int, most_text: int) -> dict[str, list[Row]]:
    """The filled rows of the `wanted` sheet, or else of every visible sheet."""
    xlsx, ods = None, {}
    if content.startswith(b"PK"):
        archive = ZipFile(io.BytesIO(content))
        if "content.xml" in archive.namelist():
            ods = _ods_shown(archive, most_cells)
        elif "xl/workbook.bin" not in archive.namelist():
            xlsx = _Xlsx(archive)
    book = load_workbook(io.BytesIO(content))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    usable = [sheet.name for sheet in sheets if wanted or sheet.visible == SheetVisibleEnum.Visible]
    found: dict[str, list[Row]] = {}
    for name in [name for name in usable if name.casefold() == wanted.casefold()] or usable:
        shown = xlsx.shown(name, most_cells) if xlsx else ods.get(name, {})
        sheet = book.get_sheet_by_name(name)
        if sheet.height * sheet.width > most_cells:
            sys.exit("cells")
        for row in _filled_rows(sheet, shown):
            # Any number of cells can refer to one long text.
            if (most_text := most_text - sum(map(len, row[1]))) < 0:
                sys.exit("text")
            found.setdefault(name, []).append(row)
    return found


def _filled_rows(sheet: CalamineSheet, shown: Shown) -> Iterator[Row]:
    """The library's rows begin at the sheet's top, and at its first filled column."""
    left = sheet.start[1] if sheet.start else 0
    for row, values in enumerate(sheet.iter_rows()):
        cells = [shown.get((row, x)) or _as_text(value) for x, value in enumerate(values, left)]
        while cells and not cells[-1]:
            cells.pop()
        if "".join(cells).strip():
            yield row + 1, cells


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value).upper() if isinstance(value, bool) else str(value)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _attributes(element: Element) -> dict[str, str]:
    return {_local(key): value for key, value in element.attrib.items()}


class _Xlsx:
    """Where each sheet's XML is, and each style's number format."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        links = self._find("_rels/.rels", "*")
        book = next(link["Target"] for link in links if link["Type"].endswith("/officeDocument"))
        folder, name = posixpath.split(posixpath.join("/", book))
        links = self._find(f"{folder}/_rels/{name}.rels", "*")
        paths = {link["Id"]: posixpath.join(folder, link["Target"]) for link in links}
        self._sheets = {s["name"]: paths[s["id"]] for s in self._find(book, "{*}sheets/*")}
        defined = self._find(f"{folder}/styles.xml", "{*}numFmts/*")
        codes = _BUILT_IN_FORMATS | {form["numFmtId"]: form["formatCode"] for form in defined}
        styles = enumerate(self._find(f"{folder}/styles.xml", "{*}cellXfs/*"))
        self._formats = {str(n): codes.get(style.get("numFmtId", ""), "") for n, style in styles}

    def _name(self, path: str) -> str:
        return self._names.get(posixpath.normpath(path).lstrip("/").lower(), "")

    def _find(self, path: str, query: str) -> list[dict[str, str]]:
        content = self._archive.read(name) if (name := self._name(path)) else b"<none/>"
        return list(map(_attributes, fromstring(content).iterfind(query)))

    def shown(self, sheet: str, most_cells: int) -> Shown:
        """The cells that calamine would misread. Also refuses a sheet that spans too many."""
        shown: Shown = {}
        row = height = width = 0
        for _, element in iterparse(self._archive.open(self._name(self._sheets[sheet]))):
            if _local(element.tag) != "row":
                continue
            row, column = int(element.get("r") or row + 1), 0
            for cell in element:
                place = re.fullmatch(r"([A-Z]{1,3})\d+", cell.get("r", ""))
                column = _column_number(place[1]) if place else column + 1
                if len(cell):
                    height, width = max(height, row), max(width, column)
                if (value := cell.findtext("{*}v")) and (text := self._as_shown(cell, value)):
                    shown[row - 1, column - 1] = text
            if height * width > most_cells:
                sys.exit("cells")
            element.clear()
        return shown

    def _as_shown(self, cell: Element, value: str) -> str | None:
        kind, code = cell.get("t", "n"), self._formats.get(cell.get("s", "0"), "")
        if kind != "n":
            return value if kind == "e" else None
        if re.fullmatch("0{2,}", code) and re.fullmatch(r"\d+(\.0+)?", value):
            return value.partition(".")[0].zfill(len(code))
        if code.endswith("%"):
            return f"{100 * float(value):.15g}%"
        return value if re.fullmatch(r"-?\d{16,}", value) else None  # An id that no float holds.


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**n for n, letter in enumerate(reversed(letters)))


def _ods_shown(archive: ZipFile, most_cells: int) -> dict[str, Shown]:
    """The cells that calamine would misread, from the text that an .ods stores for each."""
    sheets: dict[str, Shown] = {}
    shown: Shown = {}
    row = 0
    for _, element in iterparse(archive.open("content.xml")):
        if _local(element.tag) == "table":
            sheets[_attributes(element).get("name", "")], shown, row = shown, {}, 0
        elif _local(element.tag) == "table-row":
            rows, column = int(_attributes(element).get("number-rows-repeated", 1)), 0
            for cell in element:
                columns = int(_attributes(cell).get("number-columns-repeated", 1))
                text = "\n".join(map(_ods_text, cell.iterfind("{*}p")))
                if text and (row + rows) * (column + columns) > most_cells:
                    sys.exit("cells")
                kinds = {value for key, value in cell.items() if _local(key) == "value-type"}
                if kinds & {"percentage", "error"} or re.search(r"[\t\n]|^0\d+$", text):
                    for index in range(rows * columns):
                        shown[row + index // columns, column + index % columns] = text
                column += columns
            row += rows
            element.clear()
    return sheets


def _ods_text(element: Element) -> str:
    if blank := _ODS_BLANKS.get(_local(element.tag)):
        return blank * int(_attributes(element).get("c", 1))
    inner = (_ods_text(child) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)
