"""CSV and TSV."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from aes_sdk.core.errors import InputError
from aes_sdk.formats import limits
from aes_sdk.formats.records import Table, Warn
from aes_sdk.formats.tables.columns import TEXT, Role
from aes_sdk.formats.tables.contents import MOST_TITLE_ROWS, header_position, table_of

_DELIMITERS = ",\t;"
# Excel's way to name the delimiter, and the empty cells that it pads that line with.
_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*\s*', re.IGNORECASE)
_COLUMN_NAME = re.compile(r"(\w[\w -]{0,40})?")
_LONGEST_ID = 64


def is_empty_row(line: str) -> bool:
    """Whether the line holds nothing but delimiters and quotes."""
    return not line.strip(_DELIMITERS + ' "\r\n')


def is_header(line: str, *, surely: bool) -> bool:
    """Whether the line begins a table. With `surely`, only if it names a usual essay column."""
    if _SEPARATOR_LINE.fullmatch(line):
        return True
    cells = _split_header(line)[1]
    if len(cells) == 1:
        return cells[0] in TEXT.usual_names
    short = all(len(cell) <= 40 for cell in cells)
    if short and sum(map(bool, cells)) > 1 and any(map(TEXT.matches, cells)):
        return True
    # Prose has a space after its commas, so "Dear Sam, hello" does not pass for column names.
    return not surely and sum(map(bool, cells)) > 1 and all(map(_COLUMN_NAME.fullmatch, cells))


def _split_header(line: str, marks: str = _DELIMITERS) -> tuple[str, list[str]]:
    """The delimiter that gives the line most columns, and those columns."""
    csv.field_size_limit(limits.LINE_OR_CELL)
    splits = ((mark, next(csv.reader([line], delimiter=mark), [])) for mark in marks)
    return max(splits, key=lambda split: len(split[1]))


def read_delimited(lines: Iterator[str], name: str, tabs: bool, text: Role, warn: Warn) -> Table:
    """The table under any title rows. With `tabs`, a tab wins a tie between delimiters."""
    start: list[str] = []
    filled: list[int] = []
    marks = "\t,;" if tabs else _DELIMITERS
    for line in lines:
        if not filled and (named := _SEPARATOR_LINE.fullmatch(line)):
            marks = named[1]
        elif not is_empty_row(line):
            filled.append(len(start))
        start.append(line)
        # After a cell of several lines, lines and rows no longer correspond.
        if len(filled) > MOST_TITLE_ROWS or line.count('"') % 2:
            break
    if not filled:
        raise InputError(f"{name} is empty. It needs a header row and a row for each essay.")
    splits = [_split_header(start[index], marks) for index in filled]
    position = header_position([cells for _, cells in splits], name, text, warn)
    (delimiter, header), first = splits[position], filled[position]
    rows = _rows(chain(start[first:], lines), first + 1, delimiter, len(header), name)
    return replace(table_of(name, rows), delimiter=delimiter)


def plain_rows(lines: Iterator[str], name: str) -> Iterator[tuple[str, list[str]]]:
    """Each row's place and cells, where no row is known to be a header."""
    start = list(islice(lines, MOST_TITLE_ROWS)) or [""]
    if named := _SEPARATOR_LINE.fullmatch(start[0]):
        start[0] = "\n"
    # A row with descriptions may have more commas than delimiters, so the first wide row decides.
    splits = [_split_header(line, named[1] if named else _DELIMITERS) for line in start]
    several = [split for split in splits if len(split[1]) > 1]
    delimiter, cells = next((s for s in several if len(s[1]) > 2), (several or splits)[0])
    rows = _rows(chain(start, lines), 1, delimiter, len(cells), name)
    return ((place, row) for place, row, _ in rows)


def _stray_quotes(row: list[str], delimiter: str) -> str | None:
    """An error if a cell seems to have swallowed other rows, between two stray quotes."""
    has_id = len(row) > 1 and len(row[0]) <= _LONGEST_ID and re.search(r"\d", row[0])
    if delimiter == "\t" or not has_id:
        return None
    like_this_id = r"\d+".join(map(re.escape, re.split(r"\d+", row[0])))
    # "1,000 people" or "2019, a year" begins a paragraph, not a row.
    opening = re.compile(rf"[\r\n]({like_this_id}){re.escape(delimiter)}(?! |\d{{3}}\b)")
    if inside := next(filter(None, map(opening.search, row[1:])), None):
        return (
            f"A double quote in it seems not to be closed, so that it holds the row {inside[1]!r} "
            "and maybe more. Close the quote. If the essay is really like this, save as .xlsx."
        )
    return None


def _rows(
    lines: Iterator[str], line: int, delimiter: str, width: int, name: str
) -> Iterator[tuple[str, list[str], str | None]]:
    """Yield each row's place, its cells, and what is wrong with it."""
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
        yield f"line {line}", row, _stray_quotes(row, delimiter)
        line += len(taken)


def _is_unquoted_row(taken: list[str], row: list[str] | None, width: int) -> bool:
    """Many TSV files quote nothing, so an opening quote there can be part of the essay."""
    whole_rows = Counter(text.count("\t") == width - 1 for text in taken if text.strip())
    if taken[0].count("\t") != width - 1:
        return False
    return row is None or (width > 1 and whole_rows[True] > 1 and not whole_rows[False])
