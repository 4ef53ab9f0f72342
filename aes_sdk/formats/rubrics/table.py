"""A rubric as a table with a row for each criterion: its scale in columns, or its levels across."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from aes_sdk.core.errors import InputError, Remark
from aes_sdk.core.grading import Grading, parse_grading
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import Percent, Scale, as_number, as_scale, format_number, tidy
from aes_sdk.formats.grids import Row
from aes_sdk.formats.records import locating
from aes_sdk.formats.rubrics import grid
from aes_sdk.formats.rubrics.criteria import Level, Line, Reading, line_of, number_in, rubric_of
from aes_sdk.formats.tables.columns import listed, name_words, shown

LAYOUT = (
    "A rubric file is an export from Canvas, Google Classroom or Turnitin, or a table (.csv, .xlsx "
    "or .docx) with a row for each criterion: its levels across, or the columns criterion, min and "
    "max or levels, and perhaps step and weight."
)
# Each field, and a pattern for its column's name once the words in _FILLERS are removed.
_FIELDS = {
    "min": "min|minimum|lowest",
    "max": "max|maximum|highest|out",
    "step": "steps?|increments?",
    "levels": "levels",
    "scale": "scale|range",
    "weight": "weight(s|ing|ings|age)?|wt|multiplier|factor|coefficient|importance|share|"
    "(weight(ing)? )?(percent|percentage|pct|factor|multiplier)",
}
_FILLERS = frozenset(
    "criterion final grade in mark marks of overall point points pts rating relative score scoring "
    "size the total value x".split()
)
_SCALE_FIELDS = {"min", "step", "levels", "scale"}
_NOTES = re.compile(r"(?is).*(descri|note|comment|remark|example|standard|guid|question).*")
_NUMBERING = re.compile(r"(?i)#|no\.?|nr\.?|number|id|order|row|item|code")
# It could be points or a weight: 4, 1-4, x2, 25%, 10 pts, double.
_AMOUNT = re.compile(
    r"(?i)[\W\dx]*\d[\W\dx]*(?:to \d+|pts?|points?|marks?|times)?"
    r"|(?:counts )?(?:half|double|twice|triple)"
)
_RANGE = re.compile(r"(\d+(?:\.\d+)?) ?(?:[-\u2013]|to) ?(\d+(?:\.\d+)?)")
_MAXIMUM = re.compile(r"(?i)(?:^|[\s_])(?:/|out of)[:\s]*(\d+(?:[.,]\d+)?)")
_NOTHING = ("", "-", "\u2013", "\u2014", "n/a", "na", "nan", "null")


class _Row(NamedTuple):
    where: str
    cells: dict[int, str]  # The filled cells, by their column's position.
    fields: dict[str, str]  # The same cells by field: "name", and the keys of _FIELDS.


def is_rubric(rows: Sequence[Row]) -> bool:
    """Whether its headings are a rubric's, and not those of the grades or a cover sheet."""
    columns = grid.arranged(rows).columns
    has_fields = grid.NAME.find(columns) and any(map(_field, columns))
    return bool(has_fields) or sum(map(grid.is_level, columns)) > 1


def read(table: Sequence[Row], reading: Reading) -> Rubric:
    """A table of levels and their descriptions, with no criteria, gives a single scale."""
    columns, body, has_criteria = grid.arranged(table)
    fields = _fields(columns, reading.name)
    others = [index for index in range(len(columns)) if index not in fields.values()]
    across = [index for index in others if grid.may_be_level(columns[index])]
    # Two columns of unknown names are more likely notes than levels.
    has_levels = sum(grid.is_level(columns[index]) for index in across) > 1 or len(across) > 2
    is_grid = has_levels and _SCALE_FIELDS.isdisjoint(fields)
    rows = [_row(row, fields) for row in (grid.joined(body, fields["name"]) if is_grid else body)]
    totals = []
    while rows[1:] and grid.TOTAL.fullmatch(next(iter(rows[-1].cells.values()), "")):
        totals.append(rows.pop())
    if is_grid and (titles := [row for row in rows if list(row.cells) == [fields["name"]]]):
        rows = [row for row in rows if row not in titles]
        names = listed([row.fields["name"] for row in titles])
        reading.warn(f"{reading.name}: rows without levels are no criteria: {names}.")
    in_percent = "weight" in fields and re.search(
        "(?i)%|percent|pct|share", columns[fields["weight"]]
    )
    lines, unread = [], []
    for row in rows:
        cells = {
            index: (columns[index], row.cells[index]) for index in across if index in row.cells
        }
        line, used = _line(row, cells, is_grid, reading)
        is_share = in_percent and "weight" in row.fields
        lines.append(line._replace(weight=Percent(line.weight or 0)) if is_share else line)
        unread.append([index for index in others if index in row.cells and index not in used])
    rubric = rubric_of(lines, reading)
    _check_unread(rows, unread, columns, rubric, reading)
    if not has_criteria:
        return Rubric.of(rubric.gradings[0]).described(rubric.criteria[0].descriptions)
    for total in totals:
        rubric = _with_total(total, rows, columns, rubric, reading)
    return rubric


def _field(column: str) -> str | None:
    words = " ".join(word for word in name_words(column) if word not in _FILLERS)
    words = words or ("percent" if "%" in column else "")
    return next((field for field, names in _FIELDS.items() if re.fullmatch(names, words)), None)


def _fields(columns: list[str], name: str) -> dict[str, int]:
    """The position of each column that is read. A grid's criteria are in its first."""
    if (named := grid.NAME.find(columns)) is None and sum(map(grid.is_level, columns)) < 2:
        raise InputError(
            f"{name} has no criterion column. Its columns are: {listed(columns)}. {LAYOUT}"
        )
    found = {"name": 0 if named is None else columns.index(named)}
    for index, column in enumerate(columns):
        if (field := _field(column)) and found.setdefault(field, index) != index:
            both = listed([columns[found[field]], column])
            raise InputError(f"{name} has two columns for the {field}: {both}. Keep one.")
    return found


def _row(row: Row, fields: dict[str, int]) -> _Row:
    every = enumerate(map(tidy, row.cells))
    cells = {index: cell for index, cell in every if cell.lower() not in _NOTHING}
    return _Row(row.where, cells, {field: cells[i] for field, i in fields.items() if i in cells})


def _line(
    row: _Row, cells: dict[int, tuple[str, str]], is_grid: bool, reading: Reading
) -> tuple[Line, list[int]]:
    """A row's criterion, and which of the `cells`, each with its heading, are its levels."""
    with locating(row.where):
        if "name" not in row.fields:
            raise InputError("the row names no criterion. Name one, or delete the row.")
        name, weight, points = grid.split_name(row.fields["name"], is_grid)
        if "weight" in row.fields:
            name = name if is_grid else row.fields["name"]
            weight = number_in(row.fields["weight"], "weight")
        if is_grid and not reading.shared:  # Its levels are its scale.
            grading = None
            points = number_in(row.fields["max"], "max") if "max" in row.fields else points
        else:
            grading = _scale(row.fields, reading.shared)
        texts = {i: cell for i, cell in cells.items() if not _AMOUNT.fullmatch(cell[1][:100])}
        # A bare number is a level's points only in a grid that holds nothing else.
        cells = texts if texts or grading or reading.shared else cells
        levels = dict(zip(cells, grid.levels_of(list(cells.values())), strict=True))
        if given := grading or reading.shared:
            described = {i: key for i, level in levels.items() if (key := _key(level, given))}
            by_key = {key: levels[index].description for index, key in described.items()}
            return Line(row.where, name, grading, by_key, weight), list(described)
    line = line_of(row.where, name, list(levels.values()) if is_grid else [], reading)
    if weight is None and points and line.grading and line.grading.scale.max > 0:
        weight = points / line.grading.scale.max
    return line._replace(weight=weight), list(levels)


def _key(level: Level, grading: Grading) -> str | None:
    """The level of a given scale that a cell describes, if any."""
    if grading.level(level.name) is not None:
        return level.name
    if (points := level.points if level.least is None else level.least) is None:
        return None
    if points and grading.nearest(points) != points:
        raise InputError(
            f"the level {level.name or format_number(points)!r} is outside the scale {grading}. "
            "Correct the scale, or empty the cell."
        )
    return format_number(points) if grading.nearest(points) == points else None


def _column(index: int, name: str) -> str:
    return shown(name) if name else f"number {index + 1} (no name)"


def _scale(fields: dict[str, str], shared: Grading | None) -> Grading | None:
    """The scale that the row gives. Where it is given twice, the two must agree."""
    low, high, step = (
        number_in(fields[field], field) if field in fields else None
        for field in ("min", "max", "step")
    )
    scales = [_written(fields[field], step) for field in ("levels", "scale") if field in fields]
    if low is not None and high is not None:
        scales.append(Grading(as_scale((low, high, 1 if step is None else step))))
    if not (grading := scales[0] if scales else shared):
        if (low, high) != (None, None):
            raise InputError("Give a criterion either its min and its max, or its levels.")
        return None
    given = {"min": low, "max": high, "step": None if grading.levels and step == 1 else step}
    for (field, number), expected in zip(given.items(), grading.scale, strict=True):
        if number is not None and not math.isclose(number, expected):
            raise InputError(
                f"the {field} {fields[field]!r} does not fit the scale {grading}. Give a criterion "
                "either its min, max and step, or its levels."
            )
    if len(scales) > 1 and (
        scales[1].scale != grading.scale or scales[1].levels not in ((), grading.levels)
    ):
        raise InputError(f"the scales {grading} and {scales[1]} differ. Keep one of them.")
    return grading if scales else None


def _written(text: str, step: float | None) -> Grading:
    """A scale in any form that `parse_grading` takes, with decimal commas, or as in 1-4."""
    if ends := _RANGE.fullmatch(text):
        text = ":".join(ends.groups())
    if ":" in text and not any(map(str.isalpha, text)):
        text = text.replace(",", ".")
        if step is not None and text.count(":") == 1:
            text += f":{step}"
    return parse_grading(text)


def _sums_up(value: float, cells: list[str], total: Scale) -> bool:
    amounts = []
    for cell in cells:
        with suppress(InputError):
            amounts.append(number_in(cell, "weight"))
    return any(math.isclose(value, expected, rel_tol=0.0101) for expected in (sum(amounts), *total))


def _with_total(
    total: _Row, rows: list[_Row], columns: list[str], rubric: Rubric, reading: Reading
) -> Rubric:
    """Check a last row of totals against the criteria. If it says "out of", it scales them."""
    label, *_ = total.cells.values()
    if found := _MAXIMUM.search(" ".join(total.cells.values())):
        maximum = number_in(found[1], "total")
        if maximum != rubric.total.scale.max:
            reading.warn(Remark(f"{total.where}: the total is scaled to be out of {found[1]}."))
        with locating(total.where):
            return rubric.out_of(maximum)
    for index, cell in [(0, label.partition(":")[2]), *list(total.cells.items())[1:]]:
        above = [row.cells.get(index, "") for row in rows]
        number = as_number(re.sub("(?i)pts?|points?|marks?", "", cell))
        is_total = number is not None and _sums_up(number, above, rubric.total.scale)
        if not is_total and any(map(str.isdigit, cell)):
            raise InputError(
                f"{total.where}: {cell[:40]!r} under {_column(index, columns[index])} is not "
                f"the total of the criteria, which is on {rubric.total}. Correct it, delete this "
                'row, or write "out of" before it to scale the total.'
            )
    return rubric


def _check_unread(
    rows: list[_Row], unread: list[list[int]], columns: list[str], rubric: Rubric, reading: Reading
) -> None:
    """Refuse the unused cells that hold amounts, and warn of those that hold notes."""
    notes = set()
    every = zip(rows, unread, rubric.gradings, rubric.weights, strict=True)
    for row, indexes, grading, weight in every:
        for index in indexes:
            cell, column = row.cells[index], columns[index]
            is_note = _NOTES.fullmatch(column) or _NUMBERING.fullmatch(column)
            # A column of each criterion's points is accepted if it matches the scale and weight.
            points = as_number(re.sub(r"(?i)^[_\s]*/|pts?|points?|marks?", "", cell))
            is_points = re.search("(?i)point|pts|mark|total|score", column)
            if is_note or not _AMOUNT.fullmatch(cell[:100].lstrip("_ ")):
                notes.add(index)
            elif not (is_points and points == round(grading.scale.max * weight, 9)):
                raise InputError(
                    f"{row.where}: {cell[:40]!r} in the column {_column(index, column)} could "
                    "change the grade, and is not understood. Name the column min, max, step or "
                    "weight if it is one of those, or else notes."
                )
    if names := ", ".join(_column(index, columns[index]) for index in sorted(notes)):
        reading.warn(f"{reading.name}: notes are not kept, and change no grade: {names}.")
