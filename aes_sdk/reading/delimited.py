"""CSV and TSV."""

import csv
from collections import Counter, deque
from collections.abc import Iterator
from itertools import chain

from aes_sdk.errors import InputError
from aes_sdk.reading.records import Record, Table

_DELIMITERS = ",\t;"
_LONGEST_CELL = 2**30


def is_empty_row(line: str) -> bool:
    return not line.strip(_DELIMITERS + " \r\n")


def split_header(line: str) -> tuple[str, list[str]]:
    """The delimiter that gives the line most columns, and those columns."""
    csv.field_size_limit(_LONGEST_CELL)
    splits = ((mark, next(csv.reader([line], delimiter=mark), [])) for mark in _DELIMITERS)
    return max(splits, key=lambda split: len(split[1]))


def read_delimited(lines: Iterator[str], name: str, tabs: bool) -> Table:
    number, first = next((pair for pair in enumerate(lines) if not is_empty_row(pair[1])), (0, ""))
    if not first:
        raise InputError(f"{name} is empty. It needs a header row and a row for each essay.")
    delimiter, header = split_header(first)
    if tabs and len(header) == 1:
        delimiter = "\t"
    rows = _rows(chain([first], lines), number + 1, delimiter, len(header), name)
    columns = [cell.strip() for cell in next(rows)[1]]
    return Table(name, columns, _records(rows, columns, name))


def _records(
    rows: Iterator[tuple[int, list[str]]], columns: list[str], name: str
) -> Iterator[Record]:
    for line, row in rows:
        # A quoted empty cell, alone in its table, is a blank essay rather than an empty row.
        if not row or (len(columns) > 1 and not "".join(row).strip()):
            continue
        error = None
        if "".join(row[len(columns) :]).strip():
            error = (
                f"It has {len(row)} cells under {len(columns)} column names. Put double quotes "
                "around any cell that holds the delimiter."
            )
        yield Record(f"{name}, line {line}", dict(zip(columns, row, strict=False)), error)


def _rows(
    lines: Iterator[str], line: int, delimiter: str, width: int, name: str
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the number of its first line."""
    unread: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while text := (unread.popleft() if unread else next(lines, "")):
            taken.append(text)
            yield text

    while True:
        taken.clear()
        try:
            row = next(csv.reader(feed(), delimiter=delimiter, strict=True), None)
        except csv.Error:
            row = None
        if not taken:
            return
        if delimiter == "\t" and _is_unquoted_row(taken, row, width):
            row = taken[0].rstrip("\r\n").split("\t")
            unread.extendleft(reversed(taken[1:]))
            del taken[1:]
        if row is None:
            # Where this row ends is unknown, so every later row could be misread.
            raise InputError(
                f"{name}, line {line}: a double quote in this row is not closed, or stands "
                'unescaped in a quoted cell. Close it, and write a quote inside a cell as "".'
            )
        yield line, row
        line += len(taken)


def _is_unquoted_row(taken: list[str], row: list[str] | None, width: int) -> bool:
    """Many TSV files quote nothing, so an opening quote there can be the essay's own."""
    whole_rows = Counter(text.count("\t") == width - 1 for text in taken if text.strip())
    if taken[0].count("\t") != width - 1:
        return False
    return row is None or (width > 1 and whole_rows[True] > 1 and not whole_rows[False])
