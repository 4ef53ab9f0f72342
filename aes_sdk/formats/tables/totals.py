"""Tells a row of totals or averages from a student's."""

import re

from aes_sdk.core.scale import as_number, is_empty
from aes_sdk.formats.records import Record
from aes_sdk.formats.tables.columns import Columns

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


def totals_label(record: Record, columns: Columns) -> str | None:
    """What to call the record if it sums up other rows. A row with any writing in it does not."""
    essay = columns.text.cell(record)
    if len(essay or "") > _LONGEST_LABEL or (record.submission and record.submission.file):
        return None
    cells = [cell.strip() for cell in record.cells.values()]
    filled = [cell for cell in cells if not is_empty(cell)]
    label = next(filter(_is_label, filled), None)
    words = [cell for cell in filled if not _is_figure(cell)]
    student = (columns.id.cell(record) or "").strip()
    if label is None:
        nobodys = essay is not None and columns.id.cell(record) == "" and not cells[0]
        return "one with only figures" if nobodys and filled and not words else None
    # "Average" can also be a student's level, or the whole of an answer.
    names_the_row = student == label or (not student and label in words[:1])
    writing = (essay or "").strip()
    has_writing = writing in words and not _is_label(writing)
    has_figures = len(words) < len(filled)
    is_bare = len(filled) == 1 and writing != label  # A formula that was never worked out.
    return repr(label) if names_the_row and not has_writing and (has_figures or is_bare) else None


def _is_label(cell: str) -> bool:
    return len(cell) <= _LONGEST_LABEL and bool(_LABEL.fullmatch(cell.rstrip(" :=.")))


def _is_figure(cell: str) -> bool:
    return as_number(cell) is not None or cell.startswith(("=", "#DIV/0"))
