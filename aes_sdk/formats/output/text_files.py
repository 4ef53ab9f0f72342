"""Results as CSV or JSON Lines."""

import json
import re
from collections.abc import Iterable
from typing import TextIO

from aes_sdk.core.scale import format_number
from aes_sdk.formats.output.concerns import passages_of
from aes_sdk.formats.output.layout import Layout
from aes_sdk.formats.output.rows import Cell, Kept, Scored, as_text_cell, csv_rows, from_lms

# JSON fields stand in the order in which they were introduced.
_AFTER_LMS = ("words", "ignored", "graded")
_AFTER_FEEDBACK = ("confidence", "label", "points", "criteria")
_AFTER_KEPT = ("revision", "sdk_version", "ready", "concerns", "copies")
_SIGNED_NUMBER = re.compile(r"[+-]\d+([.,]\d+)?%?|-")


def write_csv(file: TextIO, chunks: Iterable[Scored], layout: Layout) -> None:
    """A header, and a row for each essay."""
    write = csv_rows(file)
    for number, rows in enumerate(layout.rows(chunks)):
        if not number:
            write(list(map(as_text_cell, rows[0])))
        for row in rows:
            write(list(map(_csv_cell, row.values())))


def _csv_cell(cell: Cell) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, Kept) and _SIGNED_NUMBER.fullmatch(cell):
        return cell
    return format_number(cell) if isinstance(cell, int | float) else as_text_cell(cell or "")


def write_json_lines(file: TextIO, chunks: Iterable[Scored], layout: Layout) -> None:
    """An object for each essay, with every field of its result."""
    for scored in chunks:
        for outcome in scored:
            essay, result, feedback = outcome
            low, high = result.interval or (None, None)
            fields = result.to_dict()
            later, last = ({n: fields.pop(n) for n in own} for own in (_AFTER_LMS, _AFTER_FEEDBACK))
            audit = {name: fields.pop(name) for name in _AFTER_KEPT}
            audit["concern_passages"] = [own.text for own in passages_of(outcome)]
            row = {"id": essay.id, **fields, "low": low, "high": high, **from_lms(essay), **later}
            if feedback:
                explained = feedback.to_dict()
                del explained["result"]
                row |= {"comment": feedback.comment, "feedback": explained}
            row |= last
            row |= layout.kept_cells(essay, row | audit) | audit
            file.write(json.dumps(row, ensure_ascii=False) + "\n")
