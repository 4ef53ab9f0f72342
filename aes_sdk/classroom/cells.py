"""Chooses which cells of a dropped sheet a class keeps: possible grades, and no personal data."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

from aes_sdk.classroom.duplicates import AUTHOR
from aes_sdk.core.grading import usual_order
from aes_sdk.core.levels import rank_of
from aes_sdk.core.scale import as_number, is_empty
from aes_sdk.formats.records import Record, Table
from aes_sdk.formats.tables.columns import ID, name_words
from aes_sdk.formats.tables.forms import Form

AUTHOR_CELL = AUTHOR.usual_names[0]
_LONGEST_MARK, _HIGHEST_MARK = 40, 1000
_MARK_HEADINGS = frozenset("score mark marks points grade band rating level label overall".split())
# These columns hold numbers, letters or yes and no, as marks do.
_PERSONAL_HEADINGS = frozenset(
    "id age birth dob year gender sex race ethnicity disability iep sen ell eal lunch meals income "
    "disadvantaged status gpa phone zip postcode".split()
)


def kept_cells(table: Table, essay: str | None, rows: Sequence[Record]) -> list[dict[str, str]]:
    """For each row, the cells that `import_grades` may need once the class has a rubric."""
    filled: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        for column, cell in row.cells.items():
            if column != essay:
                filled[column] += [] if is_empty(cell) else [cell.strip()]
    names = {column: column for column, cells in filled.items() if _may_hold_marks(column, cells)}
    if isinstance(table, Form) and table.marks:  # A quiz's other marks are not for the essay.
        names = {column: "score" for question, column in table.marks.items() if question == essay}
    return [_kept(row, names) for row in rows]


def _kept(row: Record, names: dict[str, str]) -> dict[str, str]:
    cells = {name: row.cells.get(column, "") for column, name in names.items()}
    cells = {name: cell if len(cell) <= _LONGEST_MARK else "" for name, cell in cells.items()}
    # Two rows by one author are not copies of each other. A hash is enough to tell that.
    if author := (AUTHOR.cell(row) or "").strip():
        cells[AUTHOR_CELL] = hashlib.sha256(ascii(author).encode()).hexdigest()[:16]
    return cells


def _may_hold_marks(column: str, cells: Sequence[str]) -> bool:
    words = name_words(column)
    if ID.matches(column) or not _PERSONAL_HEADINGS.isdisjoint(words):
        return False
    is_named = bool(words) and not _MARK_HEADINGS.isdisjoint([words[0], words[-1]])
    is_remark = not {"comment", "comments", "feedback", "note", "notes"}.isdisjoint(words)
    return not is_remark and (is_named or 2 * sum(map(_looks_like_a_mark, cells)) > len(cells))


def _looks_like_a_mark(cell: str) -> bool:
    if (number := as_number(cell)) is not None:
        return abs(number) <= _HIGHEST_MARK
    return len(cell.split()) <= 3 and bool(usual_order([cell]) or rank_of(cell))
