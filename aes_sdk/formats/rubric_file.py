"""Reads a rubric from a table with a row for each criterion. No cell is silently ignored."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from aes_sdk.core.errors import InputError, Remark
from aes_sdk.core.grading import Grading, parse_grading
from aes_sdk.core.rubric import MOST_CRITERIA, Criterion, Rubric
from aes_sdk.core.scale import OutOf, Percent, Scale, as_number, as_scale, format_number, tidy
from aes_sdk.formats.documents import format_suffix
from aes_sdk.formats.records import FILES, Record, Table, Warn, locating, quiet
from aes_sdk.formats.sources import holds_many, open_table, read_file
from aes_sdk.formats.tables.columns import Columns, called, listed, name_words, shown
from aes_sdk.formats.tables.spreadsheets import is_workbook, read_sheets, sheet_table

_NAME = called("criterion criteria name trait category dimension", "criterion")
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
_NOTES = re.compile(r"(?is).*(descri|note|comment|remark|example|standard|guid|question).*")
_NUMBERING = re.compile(r"(?i)#|no\.?|nr\.?|number|id|order|row|item|code")
_LEVEL_POINTS = re.compile(r"(?i)(?:level |score |.*\()?(\d+(?:\.\d+)?)(?: ?(?:pts?|points?))?\)?")
# It could be points or a weight: 4, 1-4, x2, 25%, 10 pts, double.
_AMOUNT = re.compile(
    r"(?i)[\W\dx]*\d[\W\dx]*(?:to \d+|pts?|points?|marks?|times)?"
    r"|(?:counts )?(?:half|double|twice|triple)"
)
_WEIGHT_IN_NAME = re.compile(r"(?i)\d ?%|\((?:[x\xd7] ?[\d.,]+|[\d.,]+ ?[x\xd7])\)")
_RANGE = re.compile(r"(\d+(?:\.\d+)?) ?(?:[-\u2013]|to) ?(\d+(?:\.\d+)?)")
_TOTAL = re.compile(r"(?i)(?:totals?|sum)(?: points| score)?:?")
_NOTHING = ("", "-", "\u2013", "\u2014", "n/a", "na", "nan", "null")
_LAYOUT = (
    "A rubric file is a table (.csv or .xlsx) with a row for each criterion, and the columns "
    "criterion, min and max or levels, and perhaps step and weight."
)


class _Row(NamedTuple):
    where: str
    cells: dict[int, str]  # The filled cells, by their column's position.
    fields: dict[str, str]  # The same cells by field: "name", and the keys of _FIELDS.


def read_rubric(path: Path, warn: Warn, shared: Grading | None = None) -> list[Criterion]:
    """Each cell is used, refused, or named in a warning if it cannot change a grade.

    `shared` is the scale of the criteria that have none in the file.
    """
    with _opened(path, warn) as table:
        columns, fields = list(table.columns), _fields(table)
        records = list(islice(table.records, MOST_CRITERIA + 2))
    if not records:
        raise InputError(f"{path} has no criteria. Add a row for each.")
    for record in records:  # The keys of JSON may differ from row to row.
        if added := [name for name in record.cells if name not in columns]:
            raise InputError(f"{record.where}: give the first row {listed(added)} too.")
    rows = [_row(record, columns, fields) for record in records]
    total = rows.pop() if rows[1:] and _TOTAL.fullmatch(rows[-1].fields.get("name", "")) else None
    criteria = []
    for row in rows:
        with locating(row.where):
            if "name" not in row.fields:
                raise InputError("the row names no criterion. Name one, or delete the row.")
            scale, name = _scale(row.fields, shared), " ".join(row.fields["name"].split())
            criteria.append(Criterion(name, scale.plain if scale else None))
    header = columns[fields["weight"]] if "weight" in fields else ""
    rubric = _weighted(criteria, rows, header, shared, table.name, warn)
    if total:
        _check_total(total, rows, columns, rubric)
    others = [index for index in range(len(columns)) if index not in fields.values()]
    if unread := [index for index in others if _is_text(index, columns[index], rows, rubric)]:
        names = ", ".join(_column(index, columns[index]) for index in unread)
        warn(f"{table.name}: descriptions and notes are not kept, and change no grade: {names}.")
    return [
        replace(criterion, weight=w) for criterion, w in zip(criteria, rubric.weights, strict=True)
    ]


@contextmanager
def _opened(path: Path, warn: Warn) -> Iterator[Table]:
    """The rubric's table. In a workbook, it may be one sheet among others."""
    if format_suffix(path.name) not in ("", ".txt") and not holds_many(path.name):
        raise InputError(f"{path} cannot be read as a rubric. {_LAYOUT}")
    if format_suffix(path.name).startswith((".xls", ".ods")):
        with locating(str(path)):
            content = read_file(path)
        if is_workbook(content):
            yield _sheet(content, str(path), warn)
            return
    with open_table(str(path), warn, Columns(text=_NAME)) as table:
        if table.platform == FILES:
            raise InputError(f"{path} cannot be read as a rubric. {_LAYOUT}")
        yield table


def _sheet(content: bytes, name: str, warn: Warn) -> Table:
    sheets = read_sheets(content, name)
    columns = {t: sheet_table(rows, name, _NAME, quiet).columns for t, rows in sheets.items()}
    named = [title for title in sheets if _NAME.find(columns[title])]
    fitting = (
        [title for title in named if re.search("rubric|criteri", title, re.IGNORECASE)]
        or [title for title in named if any(map(_field, columns[title]))]
        or named
        or list(sheets)
    )
    if not fitting:
        raise InputError(f"{name} is empty. {_LAYOUT}")
    if len(fitting) > 1:
        raise InputError(
            f"{name} has several sheets that could be the rubric: {listed(fitting)}. Give only "
            f"the right one the name Rubric, or save it alone. {_LAYOUT}"
        )
    if others := [title for title in sheets if title not in fitting]:
        warn(Remark(f"{name}: the rubric is the sheet {fitting[0]!r}, and not {listed(others)}."))
    width = max(len(cells) for _, cells in sheets[fitting[0]])  # Cells beside the table count too.
    rows = [(number, cells + [""] * (width - len(cells))) for number, cells in sheets[fitting[0]]]
    return sheet_table(rows, f"{name}, sheet {fitting[0]!r}", _NAME, warn)


def _field(column: str) -> str | None:
    words = " ".join(word for word in name_words(column) if word not in _FILLERS)
    words = words or ("percent" if "%" in column else "")
    return next((field for field, names in _FIELDS.items() if re.fullmatch(names, words)), None)


def _fields(table: Table) -> dict[str, int]:
    """The position of each column that is read."""
    if _NAME.find(table.columns) is None:
        raise InputError(
            f"{table.name} has no criterion column. Its columns are: {listed(table.columns)}. "
            f"{_LAYOUT}"
        )
    found = {"name": table.columns.index(str(_NAME.column(table)))}
    for index, column in enumerate(table.columns):
        if (field := _field(column)) and found.setdefault(field, index) != index:
            both = listed([table.columns[found[field]], column])
            raise InputError(f"{table.name} has two columns for the {field}: {both}. Keep one.")
    return found


def _row(record: Record, columns: Sequence[str], fields: dict[str, int]) -> _Row:
    if record.error:
        raise InputError(f"{record.where}: {record.error}")
    every = map(tidy, record.row or [record.cells.get(name, "") for name in columns])
    cells = {index: cell for index, cell in enumerate(every) if cell.lower() not in _NOTHING}
    return _Row(
        record.where,
        cells,
        {field: cells[index] for field, index in fields.items() if index in cells},
    )


def _column(index: int, name: str) -> str:
    return shown(name) if name else f"number {index + 1} (no name)"


def _number(cell: str, field: str) -> float:
    """A number written as 2, 0,5, 1/2 or 25%. A weight may also be written as x2."""
    text = unicodedata.normalize("NFKC", cell).replace("\u2044", "/") if len(cell) == 1 else cell
    number = as_number(text.strip("xX\xd7* ") if field == "weight" else text)
    if isinstance(number, OutOf):
        is_fraction = number.maximum and field in ("weight", "step") and "%" not in text
        number = number / number.maximum if is_fraction else None
    if number is None or (field == "step" and isinstance(number, Percent)):
        is_date = re.match(r"\d{4}-\d\d-|\d\d?-[A-Za-z]{3}", cell)
        raise InputError(
            f"the {field} {cell[:40]!r} is not a number. Write it like 2 or 0.5."
            + (" A spreadsheet may have turned 1/2 into this date." if is_date else "")
        )
    return number


def _scale(fields: dict[str, str], shared: Grading | None) -> Grading | None:
    """The scale that the row gives. Where it is given twice, the two must agree."""
    low, high, step = (
        _number(fields[field], field) if field in fields else None
        for field in ("min", "max", "step")
    )
    scales = [_written(fields[field], step) for field in ("levels", "scale") if field in fields]
    if low is not None and high is not None:
        scales.append(Grading(as_scale((low, high, 1 if step is None else step))))
    if not (grading := scales[0] if scales else shared):
        if (low, high) != (None, None):
            raise InputError("Give a criterion either its min and its max, or its levels.")
        remedy = "Give it a min and a max or its levels, or give {scale}."
        raise InputError.coded(
            "criterion_without_scale", f"{fields['name']!r} has no scale.", remedy
        )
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


def _weighted(
    criteria: list[Criterion],
    rows: list[_Row],
    header: str,
    shared: Grading | None,
    name: str,
    warn: Warn,
) -> Rubric:
    """The rubric with its weights, which are multipliers unless written as percentages."""
    weights: list[float] = []
    for row, criterion in zip(rows, criteria, strict=True):
        with locating(row.where):
            if "weight" not in row.fields and _WEIGHT_IN_NAME.search(criterion.name):
                cause = f"the name {criterion.name!r} seems to hold a weight."
                raise InputError(f"{cause} Put that in a column weight.")
            weight = _number(row.fields.get("weight", "1"), "weight")
            weights.append(replace(criterion, weight=weight).weight)  # Criterion validates it.
    scaled = [replace(c, scale=shared.plain) if shared and not c.scale else c for c in criteria]
    in_header = bool(re.search("%|percent|pct|share", header, re.IGNORECASE))
    are_shares = any(isinstance(weight, Percent) for weight in weights) or (
        in_header and any("weight" in row.fields for row in rows)
    )
    if are_shares:
        for row, weight in zip(rows, weights, strict=True):
            if not (isinstance(weight, Percent) or (in_header and "weight" in row.fields)):
                raise InputError(
                    f"{row.where}: give a percentage under {shown(header)}, as the other rows do."
                )
        with locating(name):
            weights = _multipliers(weights, Rubric.of(None, scaled).gradings, header)
    with locating(name):
        weighted = [replace(c, weight=w) for c, w in zip(scaled, weights, strict=True)]
        rubric = Rubric.of(None, weighted)
    if are_shares:
        each = ", ".join(format_number(round(weight, 4)) for weight in weights)
        warn(Remark(f"{name}: for those shares of the total, the weights are {each}."))
    return rubric


def _multipliers(shares: list[float], gradings: Sequence[Grading], header: str) -> list[float]:
    """Weights that make each criterion's maximum the given share of the total."""
    whole = 100 if isinstance(shares[0], Percent) or sum(shares) > 2 else 1
    if not math.isclose(sum(shares), whole, rel_tol=0.0101):  # Thirds are written as 33%.
        raise InputError(
            f"the percentages under {shown(header)} add up to {format_number(sum(shares))}, not "
            "100. Correct them, or write multipliers under weight, such as 2 to count double."
        )
    if any(grading.scale.max <= 0 for grading in gradings):
        raise InputError(f"a share under {shown(header)} needs a max above zero. Correct the max.")
    parts = [Fraction(share).limit_denominator(10_000) for share in shares]
    tops = [Fraction(grading.scale.max).limit_denominator(10_000) for grading in gradings]
    weights = [100 * part / sum(parts) / top for part, top in zip(parts, tops, strict=True)]
    # Total 100 if that is exact. Otherwise use the smallest whole weights, to keep even steps.
    if 10_000 % (multiple := math.lcm(*(weight.denominator for weight in weights))):
        common = Fraction(math.gcd(*(weight.numerator for weight in weights)), multiple)
        weights = [weight / common for weight in weights]
    return list(map(float, weights))


def _sums_up(value: float, cells: list[str], total: Scale) -> bool:
    amounts = []
    for cell in cells:
        with suppress(InputError):
            amounts.append(_number(cell, "weight"))
    return any(math.isclose(value, expected, rel_tol=0.0101) for expected in (sum(amounts), *total))


def _check_total(total: _Row, rows: list[_Row], columns: list[str], rubric: Rubric) -> None:
    """Refuse a last row of totals that disagrees with the criteria above it."""
    for index, cell in total.cells.items():
        above, number = [row.cells.get(index, "") for row in rows], as_number(cell)
        is_total = number is not None and _sums_up(number, above, rubric.total.scale)
        if not is_total and cell != total.fields["name"]:
            raise InputError(
                f"{total.where}: {cell[:40]!r} under {_column(index, columns[index])} is not "
                f"the total of the criteria, which is on {rubric.total}. Correct it, or delete "
                "this row."
            )


def _is_text(index: int, column: str, rows: list[_Row], rubric: Rubric) -> bool:
    """Whether an unused column holds descriptions or notes. Raise if it holds amounts."""
    is_text = False
    is_notes = _NOTES.fullmatch(column) or _NUMBERING.fullmatch(column)
    heading = _LEVEL_POINTS.fullmatch(column)
    for row, grading, weight in zip(rows, rubric.gradings, rubric.weights, strict=True):
        if (cell := row.cells.get(index)) is None:
            continue
        low, high, _ = grading.scale
        if is_notes or not _AMOUNT.fullmatch(cell[:100]):
            is_text = True
            if heading and float(heading[1]) and not low <= float(heading[1]) <= high:
                raise InputError(
                    f"{row.where}: the level {shown(column)} is outside the scale {grading}. "
                    "Correct the scale, or empty the cell."
                )
        # A column of each criterion's points is accepted if it matches the scale and weight.
        elif not (
            re.search("(?i)point|pts|mark|total", column)
            and as_number(cell) == round(high * weight, 9)
        ):
            raise InputError(
                f"{row.where}: {cell[:40]!r} in the column {_column(index, column)} could change "
                "the grade, and is not understood. Name the column min, max, step or weight if it "
                "is one of those, or else notes."
            )
    return is_text
