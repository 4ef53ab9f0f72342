"""A script: a workbook on standard input, and its cells as JSON Lines on standard output.

calamine lays each sheet out whole, and ends the process if memory runs out. So it gets a process
of its own, which imports nothing of the SDK and starts quickly.

The lines are {"sheet": name}, then [number, cells] for each filled row, or {"problem": kind}.
"""

import datetime
import io
import json
import posixpath
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any
from xml.etree.ElementTree import Element, iterparse, parse
from zipfile import ZipFile

# calamine gives values without their formats, nothing for an error, and drops the tabs and line
# breaks of an .ods. These are the cells where that would mislead, as a person sees them: the id
# 007, 85% and #REF!. By row and column, from 0.
Shown = dict[tuple[int, int], str]

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_REFERENCE = re.compile(r"([A-Z]{1,3})(\d+)")
_PADDED, _LONG = re.compile(r"0\d+"), re.compile(r"-?\d{16,}")
_ODS_BLANKS = {"tab": "\t", "line-break": "\n", "s": " "}


class _PastLimitError(Exception):
    """Its argument is the kind of problem."""


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _attributes(element: Element) -> dict[str, str]:
    return {_local(key): value for key, value in element.attrib.items()}


def _rows(part: IO[bytes], tag: str) -> Iterator[Element]:
    for _, element in iterparse(part):
        if _local(element.tag) == tag:
            yield element
            element.clear()


class _Xlsx:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        book = next(
            link["Target"].lstrip("/")
            for link in self._all("_rels/.rels", "Relationship")
            if link["Type"].endswith("/officeDocument")
        )
        folder, name = posixpath.split(book)
        paths = {
            link["Id"]: posixpath.normpath(posixpath.join("/", folder, link["Target"])).lstrip("/")
            for link in self._all(posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship")
        }
        self._sheets = {sheet["name"]: paths[sheet["id"]] for sheet in self._all(book, "sheet")}
        styles = posixpath.join(folder, "styles.xml")
        codes = {one["numFmtId"]: one["formatCode"] for one in self._all(styles, "numFmts", True)}
        used = (one.get("numFmtId", "") for one in self._all(styles, "cellXfs", True))
        codes = _BUILT_IN_FORMATS | codes
        self._formats = {str(at): codes.get(number, "") for at, number in enumerate(used)}

    def _all(self, path: str, tag: str, children: bool = False) -> list[dict[str, str]]:
        if path.lower() not in self._names:
            return []
        root = parse(self._archive.open(self._names[path.lower()])).getroot()
        found = [element for element in root.iter() if _local(element.tag) == tag]
        return [
            _attributes(one) for element in found for one in (element if children else [element])
        ]

    def shown(self, sheet: str, most_cells: int) -> Shown:
        """Also refuses a sheet that spans too many cells, before calamine lays it out."""
        shown: Shown = {}
        row = height = width = 0
        for element in _rows(self._archive.open(self._names[self._sheets[sheet].lower()]), "row"):
            row, column = int(element.get("r") or row + 1), 0
            for cell in element:
                place = _REFERENCE.fullmatch(cell.get("r", ""))
                column = _column_number(place[1]) if place else column + 1
                if len(cell):
                    height, width = max(height, row), max(width, column)
                value = next((part.text for part in cell if _local(part.tag) == "v"), None)
                if value and (text := self._as_shown(cell, value)):
                    shown[row - 1, column - 1] = text
            if height * width > most_cells:
                raise _PastLimitError("cells")
        return shown

    def _as_shown(self, cell: Element, value: str) -> str | None:
        kind, code = cell.get("t", "n"), self._formats.get(cell.get("s", "0"), "")
        if kind != "n":
            return value if kind == "e" else None
        if re.fullmatch("0{2,}", code) and re.fullmatch(r"\d+(\.0+)?", value):
            return value.partition(".")[0].zfill(len(code))
        if code.endswith("%"):
            return f"{100 * float(value):.15g}%"
        return value if _LONG.fullmatch(value) else None  # An id that no float holds.


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**at for at, letter in enumerate(reversed(letters)))


def _ods_shown(archive: ZipFile, most_cells: int) -> dict[str, Shown]:
    """An .ods stores each cell's text beside its value."""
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
                text = "\n".join(_ods_text(p) for p in cell if _local(p.tag) == "p")
                if text and (row + rows) * (column + columns) > most_cells:
                    raise _PastLimitError("cells")
                kinds = {value for key, value in cell.items() if _local(key) == "value-type"}
                has_breaks = "\t" in text or "\n" in text
                if has_breaks or kinds & {"percentage", "error"} or _PADDED.fullmatch(text):
                    for at in range(rows * columns):
                        shown[row + at // columns, column + at % columns] = text
                column += columns
            row += rows
            element.clear()
    return sheets


def _ods_text(element: Element) -> str:
    if blank := _ODS_BLANKS.get(_local(element.tag)):
        return blank * int(_attributes(element).get("c", 1))
    inner = (_ods_text(child) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


def _filled_rows(sheet: Any, shown: Shown) -> Iterator[tuple[int, list[str]]]:
    """The library's rows begin at the sheet's top, and at its first filled column."""
    left = sheet.start[1] if sheet.start else 0
    for row, values in enumerate(sheet.iter_rows()):
        cells = [shown.get((row, at)) or _as_text(value) for at, value in enumerate(values, left)]
        while cells and not cells[-1]:
            cells.pop()
        if "".join(cells).strip():
            yield row + 1, cells


def _lines(content: bytes, wanted: str, most_cells: int) -> Iterator[object]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

    xlsx, ods = None, {}
    if content.startswith(b"PK"):
        archive = ZipFile(io.BytesIO(content))
        if "content.xml" in archive.namelist():
            ods = _ods_shown(archive, most_cells)
        elif "xl/workbook.bin" not in archive.namelist():
            xlsx = _Xlsx(archive)
    book = load_workbook(io.BytesIO(content))
    sheets = [one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
    named = [one for one in sheets if one.name.casefold() == wanted.casefold()]
    for one in named or sheets:
        if wanted or one.visible == SheetVisibleEnum.Visible:
            yield {"sheet": one.name}
            shown = xlsx.shown(one.name, most_cells) if xlsx else ods.get(one.name, {})
            sheet = book.get_sheet_by_name(one.name)
            if sheet.height * sheet.width > most_cells:
                raise _PastLimitError("cells")
            yield from _filled_rows(sheet, shown)


def _main(wanted: str, most_cells: int, most_text: int, most_memory: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # Only Linux enforces it.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (most_memory, most_memory))
    try:
        for line in _lines(sys.stdin.buffer.read(), wanted, most_cells):
            # Any number of cells can refer to one long text.
            most_text -= sys.stdout.write(json.dumps(line) + "\n")
            if most_text < 0:
                raise _PastLimitError("text")
    except _PastLimitError as error:
        print(json.dumps({"problem": error.args[0]}))
    except ImportError:
        print(json.dumps({"problem": "missing"}))


if __name__ == "__main__":
    _main(*json.loads(sys.argv[1]))
