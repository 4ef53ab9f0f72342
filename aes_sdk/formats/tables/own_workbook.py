"""Reads a workbook of results back. A grade may have been changed on either of its sheets."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence

from aes_sdk.core.errors import InputError
from aes_sdk.core.scale import as_number

Sheet = Sequence[tuple[int, list[str]]]  # The filled rows, with their numbers.

SCORES, GRADES, ID = "Scores", "Grades", "ID"
# A hidden column of the teacher's sheet, in JSON. For the heading of each mark, it has the prefix
# of that mark's columns on the other sheet, and the mark as it was written.
WRITTEN = "As written (do not change)"


def is_own_workbook(sheets: Mapping[str, Sheet]) -> bool:
    """Whether this program wrote these sheets."""
    return sheets.keys() >= {SCORES, GRADES} and bool(_records(sheets[GRADES], WRITTEN))


def edited_scores(sheets: Mapping[str, Sheet], name: str) -> Sheet:
    """The sheet with all columns, with the changes from the teacher's sheet.

    Either may have been sorted. A row that was deleted from either is left out.
    """
    teachers = defaultdict[str, list[tuple[int, dict[str, str]]]](list)
    for number, row in _records(sheets[GRADES], WRITTEN):
        teachers[row.get(ID, "")].append((number, row))
    header, edited = next((cells for _, cells in sheets[SCORES] if "id" in cells), []), []
    for number, row in _records(sheets[SCORES], "id"):
        if same_id := teachers[row["id"]]:
            theirs, shown = same_id.pop(0)
            row |= _changes(shown, row, f"{name}, sheet {GRADES}, row {theirs}")
            edited.append((number, [row[column] for column in header]))
    if not edited:
        raise InputError(f"{name}: its two sheets share no id. Keep the columns {ID} and id.")
    return [(1, header), *edited]


def _records(sheet: Sheet, heading: str) -> list[tuple[int, dict[str, str]]]:
    """The rows below the first that holds `heading`, by its names."""
    for index, (_, header) in enumerate(sheet):
        if heading in header:
            filled = ((n, cells + [""] * len(header)) for n, cells in sheet[index + 1 :])
            return [(n, dict(zip(header, cells, strict=False))) for n, cells in filled]
    return []


def _changes(shown: Mapping[str, str], row: Mapping[str, str], where: str) -> dict[str, str]:
    try:
        marks = [
            (shown[heading], str(prefix), str(written))
            for heading, (prefix, written) in json.loads(shown[WRITTEN]).items()
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{where}: your changes cannot be told from the model's scores. Keep the sheet's "
            "headings and its hidden column as they were written."
        ) from error
    changes: dict[str, str] = {}
    for mark, prefix, written in marks:
        if _plain(mark) == _plain(written):
            continue
        score, label = f"{prefix}score", f"{prefix}label"
        if _plain(row.get(label) or row.get(score, "")) not in (_plain(written), _plain(mark)):
            raise InputError(f"{where}: the sheet {SCORES} has another change. Make them agree.")
        changes |= {score: mark, label: ""}
    return changes


def _plain(cell: str) -> float | str:
    return cell.strip() if (number := as_number(cell)) is None else round(number, 6)
