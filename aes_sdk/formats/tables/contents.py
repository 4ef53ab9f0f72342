"""What the columns of a table hold, going by its first rows."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import NamedTuple, TypeVar

from aes_sdk.core.scale import as_number, is_empty
from aes_sdk.formats.records import Record, Table

_ROWS, _CHARACTERS = 200, 2_000_000
ESSAY_WORDS, SENTENCE_WORDS = 20, 8
_FEWEST_TO_COMPARE = 8  # With fewer rows, any two columns may seem to go together.

AnyTable = TypeVar("AnyTable", bound=Table)


class Writing(NamedTuple):
    """How much one column says."""

    words: int
    usual_words: float  # In a cell of several words: an "idk" does not make essays short.
    repeats: bool  # As a task or source text does, from row to row.


class Contents:
    """A table's first rows, column by column."""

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
        """Pearson's r with `other`'s numbers or its log `length`. None if too few rows tell."""
        pairs = []
        for record in self.records:
            own, theirs = (record.cells.get(name or "", "") for name in (column, other))
            size = math.log(len(theirs)) if theirs.strip() else None
            first, second = as_number(own), size if length else as_number(theirs)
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
    """The table with all of its rows still to be read, and what the first of them hold."""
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
