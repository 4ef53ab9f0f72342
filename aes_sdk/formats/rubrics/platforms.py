"""The rubrics that Canvas, Google Classroom and Turnitin export.

Each function gives a reader for every rubric in its platform's file, by title.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

from aes_sdk.core.errors import InputError, Remark
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import Percent, as_number, common_step
from aes_sdk.core.text.markup import as_document
from aes_sdk.formats import limits
from aes_sdk.formats.grids import MOST_ROWS, Row
from aes_sdk.formats.records import Warn, locating
from aes_sdk.formats.rubrics.criteria import Level, Readers, Reading, line_of, number_in, rubric_of
from aes_sdk.formats.streams import decode
from aes_sdk.formats.tables.contents import MOST_TITLE_ROWS

_RATING = ("rating name", "rating description", "rating points")
_GOOGLE_VERSION = "v1.0-s"
_CUSTOM = 4  # Turnitin's `scoring_method` where each cell has its own points.


def canvas(rows: Sequence[Row]) -> Readers:
    """A row for each criterion, with three columns again for each of its ratings."""
    for start, row in enumerate(rows[:MOST_TITLE_ROWS]):
        header = [" ".join(cell.lower().replace("_", " ").split()) for cell in row.cells]
        if "criteria name" in header and any(_RATING[0] in cell for cell in header):
            if len(rows) == MOST_ROWS:
                raise InputError(f"{rows[-1].where} is past the limit. Export fewer rubrics.")
            by_title = defaultdict(list)
            for line in rows[start + 1 :]:
                by_title[_under("rubric name", header, line)].append(line)
            return {title: partial(_canvas, header, some) for title, some in by_title.items()}
    return {}


def _under(column: str, header: list[str], row: Row) -> str:
    return row.cells[header.index(column)] if column in header else ""


def _canvas(header: list[str], rows: Sequence[Row], reading: Reading) -> Rubric:
    last = max(index for index, cell in enumerate(header) if cell)
    header = [*header[: last + 1], *_RATING * len(header)]  # A row may have more ratings than it.
    lines = []
    for row in rows:
        headed = list(zip(header, row.cells, strict=False))
        ratings = zip_longest(
            *([c for h, c in headed if key in h] for key in _RATING), fillvalue=""
        )
        with locating(row.where):
            levels = [
                Level(name, as_document(text), number_in(points, "points") if points else None)
                for name, text, points in ratings
                if name or text or points
            ]
        if _under("criteria enable range", header, row).lower() in ("true", "1"):
            levels = _as_ranges(levels)
        lines.append(line_of(row.where, _under("criteria name", header, row), levels, reading))
    _tell_of_notes(any(_under("criteria description", header, row) for row in rows), reading)
    return rubric_of(lines, reading)


def _as_ranges(levels: list[Level]) -> list[Level]:
    """A rating reaches from its points down to just above the next, and the lowest down to zero."""
    tops = sorted({level.points or 0 for level in levels})
    step = common_step([1, *tops])
    least = dict(zip(tops, [min([0, *tops]), *(top + step for top in tops)], strict=False))
    return [level._replace(least=least[level.points or 0]) for level in levels]


def google(rows: Sequence[Row], title: str) -> Readers:
    """For each criterion its title and description in column A, and then its levels across."""
    firsts = [row.cells[0] for row in rows[:MOST_TITLE_ROWS]]
    if _GOOGLE_VERSION not in firsts:
        return {}
    return {title: partial(_google, rows[firsts.index(_GOOGLE_VERSION) + 1 :])}


def _google(rows: Sequence[Row], reading: Reading) -> Rubric:
    # Any of a criterion's five rows may be empty, or left out.
    blocks: list[tuple[Row, list[list[str]]]] = []
    for row in rows:
        if not blocks or (row.cells[0] and blocks[-1][1]):
            blocks.append((row, []))
        if any(row.cells[1:]):
            blocks[-1][1].append(row.cells[1:])
    lines = []
    for (where, (name, *_)), across in blocks:
        blank = [""] * (len(rows[0].cells) - 1)
        has_points = across and all(as_number(cell) is not None for cell in across[0] if cell)
        points, names, texts, *more = [*([] if has_points else [blank]), *across, blank, blank]
        if any(map(any, more)):
            raise InputError(f"{where}: {name!r} has too many rows. Export the rubric again.")
        cells = filter(any, zip(names, texts, points, strict=True))
        levels = [Level(level, text, as_number(number)) for level, text, number in cells]
        lines.append(line_of(where, name, levels, reading))
    _tell_of_notes(sum(bool(row.cells[0]) for row in rows) > len(blocks), reading)
    return rubric_of(lines, reading)


def turnitin(content: bytes, name: str, warn: Warn) -> Readers:
    """JSON with four lists that ids join: rubrics, criteria, levels, and the cells."""
    try:
        lists = json.loads(decode(content, name, warn, limits.MARKUP))
        return {str(one.get("name", "")): partial(_turnitin, lists, one) for one in lists["Rubric"]}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise _damaged(name) from error


def _turnitin(lists: dict[str, Any], rubric: dict[str, Any], reading: Reading) -> Rubric:
    try:
        criteria = _turnitin_criteria(lists, rubric)
    except (KeyError, TypeError, AttributeError) as error:
        raise _damaged(reading.name) from error
    _tell_of_notes(any(has_note for _, _, _, has_note in criteria), reading)
    whole, lines = sum(share for _, share, _, _ in criteria), []
    for name, share, levels, _ in criteria:
        where = f"{reading.name}, {name!r:.60}"
        if whole and not share:
            reading.warn(f"{where} counts for 0% of the total, and is left out.")
            continue
        weight = Percent(100 * share / whole) if whole else None
        lines.append(line_of(where, name, levels, reading)._replace(weight=weight))
    return rubric_of(lines, reading)


def _turnitin_criteria(
    lists: dict[str, Any], rubric: dict[str, Any]
) -> list[tuple[str, float, list[Level], bool]]:
    """Each one's name, percentage and levels, and whether it has a description."""

    def value(item: dict[str, Any]) -> float:
        return as_number(str(item.get("value"))) or 0

    def in_order(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return sorted(items, key=lambda item: as_number(str(item.get("position"))) or 0)

    scales = in_order(lists.get("RubricScale") or [])
    every = lists.get("RubricCriterionScale") or []
    cells = {(cell["criterion"], cell["scale_value"]): cell for cell in every}
    ids, criteria = set(rubric["criterion"]), []
    for criterion in in_order([one for one in lists["RubricCriterion"] if one["id"] in ids]):
        keys = ((criterion["id"], scale["id"]) for scale in scales)
        own = [(scale, cells[key]) for scale, key in zip(scales, keys, strict=True) if key in cells]
        is_custom = rubric.get("scoring_method") == _CUSTOM or not any(value(s) for s, _ in own)
        points = [value(cell if is_custom else scale) for scale, cell in own]
        levels = [
            Level(
                str(scale["name"]), str(cell.get("description") or ""), n if any(points) else None
            )
            for (scale, cell), n in zip(own, points, strict=True)
        ]
        share = 0 if is_custom else value(criterion)
        criteria.append((str(criterion["name"]), share, levels, bool(criterion.get("description"))))
    return criteria


def _damaged(name: str) -> InputError:
    return InputError(f"{name} is damaged, or is no Turnitin rubric. Export the rubric again.")


def _tell_of_notes(has_notes: bool, reading: Reading) -> None:
    if has_notes:
        reading.warn(Remark(f"{reading.name}: the notes under the criteria's names are not kept."))
