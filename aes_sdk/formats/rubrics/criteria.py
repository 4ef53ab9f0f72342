"""From levels and weights as a file gives them to a Rubric, whatever the file's layout."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from aes_sdk.core.errors import InputError, Remark
from aes_sdk.core.grading import Grading, as_grading
from aes_sdk.core.levels import is_best_first
from aes_sdk.core.rubric import MOST_CRITERIA, Criterion, Rubric
from aes_sdk.core.scale import OutOf, Percent, as_number, common_step, format_number
from aes_sdk.formats.records import Warn, locating

_LONGEST_NAME = 8  # Words. A longer name of a level is its description.


class Reading(NamedTuple):
    """The file that is being read, and the scale of the criteria that have none in it."""

    name: str
    warn: Warn
    shared: Grading | None


Readers = dict[str, Callable[[Reading], Rubric]]  # For each rubric of a file, by its title.


class Level(NamedTuple):
    """One cell of a rubric."""

    name: str
    description: str = ""
    points: float | None = None
    least: float | None = None  # If it stands for a range of points, the lowest of them.


class Line(NamedTuple):
    """One criterion of a rubric."""

    where: str
    name: str
    grading: Grading | None  # With None, it takes the shared scale.
    descriptions: Mapping[str, str]
    weight: float | None = None  # A multiplier, or as a Percent its share of the total.


def number_in(cell: str, field: str) -> float:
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


def line_of(where: str, name: str, levels: Sequence[Level], reading: Reading) -> Line:
    """A criterion whose levels make its scale. They may be listed from either end."""
    if not levels:
        return Line(where, name, None, {})
    levels = [level._replace(name=_printable(level.name)) for level in levels]
    if not any(level.description for level in levels) and any(
        len(level.name.split()) > _LONGEST_NAME for level in levels
    ):
        levels = [level._replace(name="", description=level.name) for level in levels]
    with locating(where):
        if all(level.points is None for level in levels):
            return Line(where, name, *_by_order(levels))
        if lacking := [level for level in levels if level.points is None]:
            what = (lacking[0].name or lacking[0].description)[:40]
            raise InputError(f"the level {what!r} has no points, and others have. Give it some.")
        by_points: dict[float, Level] = {}
        for level in levels:
            kept = by_points.setdefault(level.points or 0, level)
            if kept is not level and level.description not in ("", kept.description):
                both = f"{kept.description} {level.description}"
                by_points[level.points or 0] = kept._replace(description=both)
        if len(by_points) < len(levels):
            reading.warn(f"{where}: levels with the same points are taken as one.")
        return Line(where, name, *_by_points(dict(sorted(by_points.items()))))


def _printable(name: str) -> str:
    """On one line, and without the invisible characters that come with pasted text."""
    return "".join(filter(str.isprintable, " ".join(name.split()))).strip()


def _by_order(levels: Sequence[Level]) -> tuple[Grading, dict[str, str]]:
    """Levels without points count from 1."""
    names = [level.name for level in levels]
    if not all(names):
        raise InputError("its levels have neither points nor names. Give them either.")
    grading = as_grading(names[::-1] if is_best_first(names) else names)
    return grading, {level.name: level.description for level in levels}


def _by_points(levels: Mapping[float, Level]) -> tuple[Grading, dict[str, str]]:
    points, names = list(levels), [level.name for level in levels.values()]
    starts = [top if level.least is None else level.least for top, level in levels.items()]
    is_named = all(names) and not all(as_number(name) is not None for name in names)
    if starts != points or len(points) == 1:
        # Any score within a range may be given, so the scale is one of numbers.
        low = starts[0] if starts != points else 0
        grading = as_grading((low, points[-1], common_step([1, *starts, *points])))
        texts = [": ".join(filter(None, level[:2])) for level in levels.values()]
        return grading, dict(zip(map(format_number, starts), texts, strict=True))
    if not is_named and len({round(high - low, 9) for low, high in pairwise(points)}) == 1:
        grading = as_grading((points[0], points[-1], round(points[1] - points[0], 9)))
        names = list(map(format_number, points))
    else:
        if not is_named or len({name.casefold() for name in names}) < len(names):
            numbered = zip(names, map(format_number, points), strict=True)
            names = [f"{name} ({n})" if is_named else f"{n} pts" for name, n in numbered]
        grading = as_grading(dict(zip(names, points, strict=True)))
    return grading, {n: level.description for n, level in zip(names, levels.values(), strict=True)}


def rubric_of(lines: Sequence[Line], reading: Reading) -> Rubric:
    """The rubric with its weights, which are multipliers unless written as percentages."""
    name, warn, shared = reading
    if not 0 < len(lines) <= MOST_CRITERIA:
        count = f"over {MOST_CRITERIA}" if lines else "no"
        raise InputError(f"{name} has {count} criteria. Give 1 to {MOST_CRITERIA}, in a row each.")
    if shared and all(line.grading for line in lines):
        cause = f"{name} gives every criterion a scale of its own, and the total is their sum."
        remedy = "Leave out {scale}. To have the total on another, give it when scoring."
        raise InputError.coded("two_scales", cause, remedy)
    criteria = []
    for line in lines:
        with locating(line.where):
            if not (grading := line.grading or shared):
                remedy = "Give it a min and a max or its levels, or give {scale}."
                cause = f"{line.name!r} has no scale."
                raise InputError.coded("criterion_without_scale", cause, remedy)
            weight, title = 1 if line.weight is None else line.weight, _printable(line.name)
            criteria.append(Criterion(title, grading.plain, weight, line.descriptions))
    with locating(name):
        rubric = Rubric.of(None, criteria)
    if not any(isinstance(line.weight, Percent) for line in lines):
        return rubric
    for line in lines:
        if not isinstance(line.weight, Percent):
            raise InputError(f"{line.where}: give a percentage as its weight, as the others have.")
    with locating(name):
        weights = _multipliers(rubric.weights, rubric.gradings)
        weighted = [replace(c, weight=w) for c, w in zip(criteria, weights, strict=True)]
    each = ", ".join(format_number(round(weight, 4)) for weight in weights)
    warn(Remark(f"{name}: for those shares of the total, the weights are {each}."))
    return Rubric.of(None, weighted)


def _multipliers(shares: Sequence[float], gradings: Sequence[Grading]) -> list[float]:
    """Weights that make each criterion's maximum the given share of the total."""
    whole = 100 if sum(shares) > 2 else 1
    if not math.isclose(sum(shares), whole, rel_tol=0.0101):  # Thirds are written as 33%.
        raise InputError(
            f"the percentages add up to {format_number(sum(shares))}, not 100. Correct them, or "
            "write multipliers under weight, such as 2 to count double."
        )
    if any(grading.scale.max <= 0 for grading in gradings):
        raise InputError("a share of the total needs a max above zero. Correct the max.")
    parts = [Fraction(share).limit_denominator(10_000) for share in shares]
    tops = [Fraction(grading.scale.max).limit_denominator(10_000) for grading in gradings]
    weights = [100 * part / sum(parts) / top for part, top in zip(parts, tops, strict=True)]
    # Total 100 if that is exact. Otherwise use the smallest whole weights, to keep even steps.
    if 10_000 % (multiple := math.lcm(*(weight.denominator for weight in weights))):
        common = Fraction(math.gcd(*(weight.numerator for weight in weights)), multiple)
        weights = [weight / common for weight in weights]
    return list(map(float, weights))
