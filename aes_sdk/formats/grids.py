"""A small file's tables as plain rows, for a reader that finds its own way among the cells."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple
from xml.etree.ElementTree import Element

from aes_sdk.core.errors import InputError
from aes_sdk.formats import limits
from aes_sdk.formats.documents import PLAIN_SUFFIXES, format_suffix, office
from aes_sdk.formats.records import Warn, locating
from aes_sdk.formats.sources import read_table
from aes_sdk.formats.streams import buffered, text_lines
from aes_sdk.formats.tables.delimited import plain_rows
from aes_sdk.formats.tables.spreadsheets import is_workbook, read_sheets

MOST_ROWS, _MOST_COLUMNS = 5000, 400
_WORKBOOKS, _TEXT = (".xls", ".ods"), (".csv", ".tsv", ".tab", ".xls", *PLAIN_SUFFIXES)
_UNSEEN = ("del", "moveFrom", "Fallback", "pPr", "instrText")  # Of a Word document's elements.


class Row(NamedTuple):
    """A row that is not empty. All rows of a table have as many cells."""

    where: str
    cells: list[str]


def read_grids(content: bytes, name: str, warn: Warn) -> dict[str, list[Row]]:
    """By title: a workbook's sheets, a Word document's tables, or the one table of another file."""
    suffix = format_suffix(name)
    if suffix == ".docx":
        with locating(name):
            tables = {f"table {n}": rows for n, rows in enumerate(_word_tables(content), 1)}
        return {
            title: _even((f"{name}, {title}, row {n}", cells) for n, cells in enumerate(rows, 1))
            for title, rows in tables.items()
        }
    if suffix.startswith(_WORKBOOKS) and (is_workbook(content) or suffix != ".xls"):
        return {
            title: _even((f"{name}, sheet {title!r}, row {n}", cells) for n, cells in rows)
            for title, rows in read_sheets(content, name).items()
        }
    if suffix in _TEXT and content.lstrip()[:1] not in (b"[", b"{"):
        rows = plain_rows(text_lines(buffered(content), name, warn), name)
        return {"": _even((f"{name}, {place}", cells) for place, cells in rows)}
    records = list(islice(read_table(content, name, warn).records, MOST_ROWS))
    if broken := next((record for record in records if record.error), None):
        raise InputError(f"{broken.where}: {broken.error}")
    columns = list({column: None for record in records for column in record.cells})
    body = ((record.where, list(map(record.cell, columns))) for record in records)
    return {"": _even([(name, columns), *body])}


def _even(rows: Iterable[tuple[str, list[str]]]) -> list[Row]:
    """Without the empty rows and columns."""
    filled = list(islice((row for row in rows if "".join(row[1]).strip()), MOST_ROWS))
    width = min(max((len(cells) for _, cells in filled), default=0), _MOST_COLUMNS)
    padded = [[cell.strip() for cell in (cells + [""] * width)[:width]] for _, cells in filled]
    first = next((index for index in range(width) if any(row[index] for row in padded)), 0)
    return [Row(where, cells[first:]) for (where, _), cells in zip(filled, padded, strict=True)]


def _word_tables(content: bytes) -> list[list[list[str]]]:
    """A table that repeats the heading of the one before it goes on from there."""
    limits.check_size(len(content), limits.ESSAY_FILE)
    document = office.parse_xml(office.Package(content).part(r"word/document\d*\.xml"))
    tables: list[list[list[str]]] = []
    for table in document.iter("tbl"):
        rows = [list(_word_cells(row)) for row in islice(_children(table, "tr"), MOST_ROWS)]
        if tables and tables[-1][:1] == rows[:1]:
            tables[-1] += rows[1:]
        else:
            tables.append(rows)
    return tables


def _word_cells(row: Element) -> Iterator[str]:
    def span(element: Element, path: str) -> int:
        found = element.find(path)
        count = 0 if found is None else office.number(found.get("val")) or 0
        return min(int(count), _MOST_COLUMNS)

    yield from [""] * span(row, "trPr/gridBefore")
    for cell in islice(_children(row, "tc"), _MOST_COLUMNS):
        yield "".join(_text(cell))
        yield from [""] * (span(cell, "tcPr/gridSpan") - 1)


def _children(parent: Element, tag: str) -> Iterator[Element]:
    """Also those that a form's control wraps."""
    for child in parent:
        yield from [child] if child.tag == tag else child.iterfind(f"sdtContent/{tag}")


def _text(element: Element) -> Iterator[str]:
    for child in element:
        if child.tag not in (*_UNSEEN, "tbl"):
            yield {"t": child.text or "", "tab": " ", "noBreakHyphen": "-"}.get(child.tag, "")
            yield from _text(child)
            yield "\n" if child.tag in ("p", "br") else ""
