"""What a table's rows show: its header, the kind of cells in each column, and rows of totals."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple, TypeVar

from aes_sdk.core.scale import as_number, is_empty
from aes_sdk.formats.records import Record, Table, Warn
from aes_sdk.formats.tables.columns import ID, NUMBERED_QUESTION, PROMPT, SCORE, TEXT, Columns, Role

MOST_TITLE_ROWS = 15
_LONGEST_NAME = 2000
RESPONSE_ID = Role("id", "", ("response_id",))
_ROWS, _CHARACTERS = 200, 2_000_000
ESSAY_WORDS = 20
_FEWEST_TO_COMPARE = 8  # With fewer rows, any two columns may seem to go together.
_LONGEST_LABEL = 40
# Either "9B average" or "Total (25 students)". Words that can be a student's name, such as Sum or
# Mean, count only with nothing but "class" or "score" beside them. Max and Min never do alone.
_SURE = r"(?:sub)?totals?|averages?|avg|gesamt|summe|durchschnitt|mittelwert|moyenne|promedio"
_LABEL = re.compile(
    rf"(?:{_SURE}|points possible|std\.? ?dev\w*|standard deviation)\b.*|.*\b(?:{_SURE})"
    r"|(?:class |overall )?(?:sum|mean|median|mode|count|maximum|minimum|highest|lowest|sd)"
    r"(?: scores?| marks?| grades?)?|(?:max|min)\.? (?:score|mark|points)",
    re.IGNORECASE,
)

AnyTable = TypeVar("AnyTable", bound=Table)


def _filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell.strip()]


def header_position(rows: Sequence[Sequence[str]], name: str, text: Role, warn: Warn) -> int:
    """The index of the header among a table's first filled rows. Title rows are narrower."""
    rows = [[cell[:_LONGEST_NAME] for cell in row] for row in rows]
    widths = [len(_filled(row)) for row in rows]
    indexes = range(len(rows))

    def roles_in(index: int, *roles: Role) -> int:
        return sum(bool(role.find(rows[index])) for role in roles)

    def is_wide(index: int) -> bool:
        """Whether the row could be a header of several columns."""
        is_widest = widths[index] > max(widths[:index], default=0)
        return widths[index] > 1 and (is_widest or roles_in(index, text, ID, PROMPT, SCORE) > 1)

    likeliest_first = chain(
        # Qualtrics repeats its column names in words, a row further down.
        (i for i, pair in enumerate(pairwise(rows)) if is_wording(*pair)),
        (i for i in indexes if is_wide(i) and roles_in(i, text)),
        (i for i in indexes if is_wide(i) and roles_in(i, TEXT, ID, PROMPT, SCORE)),
        (i for i in indexes if max(widths[: i + 1]) == 1 and roles_in(i, text)),
        filter(is_wide, indexes),
    )
    position = next(likeliest_first, 0)
    if position:
        title = _filled(rows[0])[0][:60]
        warn(f"{name}: skipped {position} title row(s) above the column names, from {title!r}.")
    return position


def is_wording(columns: Sequence[str], row: Sequence[str]) -> bool:
    """Whether the row is Qualtrics's second, which spells out the column names above it."""
    return any(
        (name == "V1" or RESPONSE_ID.matches(name)) and RESPONSE_ID.matches(cell)
        for name, cell in zip(columns, row, strict=False)
        if len(cell) < _LONGEST_NAME
    )


def table_of(name: str, rows: Iterator[tuple[str, list[str], str | None]]) -> Table:
    """A table from each row's location, cells and error, if any. The first row is the header."""
    columns = [cell.strip() for cell in next(rows)[1]]
    counts = Counter(columns)
    for index, column in enumerate(columns[1:], 1):
        # Canvas names a question's marks by its points. Add the question's number to duplicates.
        question = NUMBERED_QUESTION.fullmatch(columns[index - 1])
        if question and counts[column] > 1 and column.replace(".", "", 1).isdigit():
            columns[index] = f"{column} ({question[1]})"

    def records() -> Iterator[Record]:
        for place, row, error in rows:
            # A quoted empty cell, alone in its table, is a blank essay rather than an empty row.
            if not row or (len(columns) > 1 and not "".join(row).strip()):
                continue
            if "".join(row[len(columns) :]).strip():
                error = (
                    f"It has {len(row)} cells under {len(columns)} column names. Put double quotes "
                    "around any cell that holds the delimiter."
                )
            yield Record(f"{name}, {place}", dict(zip(columns, row, strict=False)), error, row=row)

    return Table(name, columns, records())


class Writing(NamedTuple):
    """How much text one column holds."""

    words: int
    usual_words: float  # The mean over cells of several words, so that an "idk" is ignored.
    repeats: bool  # Whether rows repeat the same text, as they do a task or a source.


class Contents:
    """A sample of a table's first rows, column by column."""

    def __init__(self, records: Sequence[Record], whole: bool) -> None:
        """`whole` tells that the table has no other rows."""
        self.records, self.whole = records, whole
        self.writing = cache(self._writing)

    def filled(self, column: str) -> list[str]:
        """The column's cells that hold anything."""
        cells = (record.cells.get(column, "") for record in self.records)
        return [cell.strip() for cell in cells if not is_empty(cell)]

    def numbers(self, column: str) -> list[float]:
        """The numbers in the column, or none if it mostly holds something else."""
        read = list(map(as_number, self.filled(column)))
        numbers = [number for number in read if number is not None]
        return numbers if 2 * len(numbers) >= len(read) else []

    def is_constant(self, column: str) -> bool:
        """Whether three rows or more all say the same."""
        cells = self.filled(column)
        return len(cells) >= 3 and len(set(cells)) == 1

    def correlation(self, column: str, other: str | None, *, length: bool = False) -> float | None:
        """Pearson's r with `other`'s numbers, or its log `length`. None if rows are too few."""
        pairs = []
        for record in self.records:
            cell, other_cell = (record.cells.get(name or "", "") for name in (column, other))
            size = math.log(len(other_cell)) if other_cell.strip() else None
            first, second = as_number(cell), size if length else as_number(other_cell)
            if first is not None and second is not None:
                pairs.append((first, second))
        if len(pairs) < _FEWEST_TO_COMPARE:
            return None
        try:
            return statistics.correlation(*zip(*pairs, strict=True))
        except (ValueError, OverflowError):  # One of them does not vary.
            return 0.0

    def _writing(self, column: str) -> Writing:
        cells = self.filled(column)
        several = [words for cell in cells if (words := len(cell.split())) > 1]
        usual = statistics.fmean(several) if several else 0
        return Writing(sum(several), usual, 0 < 3 * len(set(cells)) <= len(cells))


def look_into(table: AnyTable) -> tuple[AnyTable, Contents]:
    """Sample the first rows. The table that is returned still yields all of its rows."""
    first: list[Record] = []
    size, whole = 0, True
    for record in table.records:
        first.append(record)
        size += sum(map(len, record.cells.values()))
        if len(first) == _ROWS or size > _CHARACTERS:
            whole = False
            break
    sound = [record for record in first if not record.error]
    return replace(table, records=chain(first, table.records)), Contents(sound, whole)


def totals_label(record: Record, columns: Columns) -> str | None:
    """A description of the row if it is a total or an average, and None if it is a student's."""
    essay = columns.text.cell(record)
    if len(essay or "") > _LONGEST_LABEL or (record.submission and record.submission.file):
        return None
    cells = [cell.strip() for cell in record.cells.values()]
    filled = [cell for cell in cells if not is_empty(cell)]
    label = next(filter(_is_label, filled), None)
    words = [c for c in filled if as_number(c) is None and not c.startswith(("=", "#DIV/0"))]
    student = (columns.id.cell(record) or "").strip()
    if label is None:
        has_no_id = essay is not None and columns.id.cell(record) == "" and not cells[0]
        return "one with only figures" if has_no_id and filled and not words else None
    # "Average" can also be a student's level, or the whole of an answer.
    names_the_row = student == label or (not student and label in words[:1])
    writing = (essay or "").strip()
    has_writing = writing in words and not _is_label(writing)
    has_figures = len(words) < len(filled)
    is_bare = len(filled) == 1 and writing != label  # A formula that was never worked out.
    return repr(label) if names_the_row and not has_writing and (has_figures or is_bare) else None


def _is_label(cell: str) -> bool:
    return len(cell) <= _LONGEST_LABEL and bool(_LABEL.fullmatch(cell.rstrip(" :=.")))
