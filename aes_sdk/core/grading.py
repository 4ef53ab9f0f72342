"""How one score is given, as a number or a named level, and how it converts to another scale."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

import numpy as np

from aes_sdk.core.errors import InputError
from aes_sdk.core.levels import is_best_first
from aes_sdk.core.scale import (
    Percent,
    Scale,
    as_number,
    as_scale,
    check_score,
    common_step,
    format_number,
    is_number,
    parse_scale,
)

# (min, max) or (min, max, step), the levels' names from the lowest, or each level's points.
GradingLike = Sequence[float] | Sequence[str] | Mapping[str, float]

PERCENTAGES = Scale(0, 100)
_MOST_LEVELS, _LONGEST_NAME = 100, 100
_FEWEST_POINTS = 10  # A scale from zero to this or more counts points, so it has percentages.
_TOP_BAND_ENDS, _NEAR_THE_TOP = 0.7, 0.85  # Of a scale's maximum.
_DASHES = re.compile("[\u2010-\u2015\u2212]")
_LETTERS = [letter + sign for letter in "UGFEDCBA" for sign in ("-", "", "+", "*")]
_SIGNED = "F D- D D+ C- C C+ B- B B+ A- A A+".split()
_MAIN_CEFR = "A1 A2 B1 B2 C1 C2".split()
_CEFR = ["Pre-A1", *(level + sign for level in _MAIN_CEFR for sign in ("-", "", "+"))]


@dataclass(frozen=True)
class Grading:
    """A scale with optional named levels. A level's score is its points, or else its rank from 1.

    Models work on 0-1, where levels stand at even steps whatever their points.
    """

    scale: Scale
    levels: tuple[str, ...] = ()  # The lowest first.
    points: tuple[float, ...] = ()

    def __str__(self) -> str:
        """The text form, which `parse_grading` reads."""
        if self.points:
            pairs = zip(self.levels, map(format_number, self.points), strict=True)
            return ",".join(map("=".join, pairs))
        return ",".join(self.levels) or str(self.scale)

    @property
    def plain(self) -> GradingLike:
        """In JSON types, as `as_grading` takes it."""
        if self.points:
            return dict(zip(self.levels, self.points, strict=True))
        return self.levels or self.scale

    @property
    def grid(self) -> Scale:
        """The scale with even steps, on which agreement is measured."""
        return Scale(1, len(self.levels)) if self.points else self.scale

    @property
    def steps(self) -> int:
        """How many steps lead from its lowest score to its highest."""
        low, high, step = self.scale
        return len(self.points) - 1 if self.points else round((high - low) / step)

    @property
    def _has_percent_cutoffs(self) -> bool:
        """Whether the points are the letters' lowest percentages, as A=90 is and A=95 is not."""
        top_band_ends = 2 * self.points[-1] - self.points[-2]
        return 100 * _TOP_BAND_ENDS <= top_band_ends <= 101 and bool(usual_order(self.levels))

    def to_unit(self, score: float) -> float:
        """From a score to 0-1."""
        if self.points:
            return float(np.interp(score, self.points, range(len(self.points)))) / self.steps
        low, high, _ = self.scale
        return (score - low) / (high - low)

    def from_unit(self, unit: float) -> float:
        """From 0-1 to an unrounded score. Float noise is removed, so that it cannot tip a tie."""
        unit, (low, high, _) = min(max(unit, 0.0), 1.0), self.scale
        if self.points:
            place = unit * self.steps
            low, high = self.points[math.floor(place)], self.points[math.ceil(place)]
            unit = place % 1
        return round(low + unit * (high - low), 9)

    def nearest(self, raw: float) -> float:
        """The nearest score that can be given. A tie goes to the student."""
        if self.points:
            return min(reversed(self.points), key=lambda points: round(abs(points - raw), 9))
        low, high, step = self.scale
        steps = math.floor((max(min(raw, high), low) - low) / step + 0.5 + 1e-9)
        return round((low + steps * step) * 1e9) / 1e9

    def label(self, score: float) -> str | None:
        """The name of the nearest level, if there are levels."""
        if not self.levels:
            return None
        score = self.nearest(score)
        return self.levels[bisect_left(self.points, score) if self.points else round(score) - 1]

    def show(self, score: float) -> str:
        """The score as a teacher would write it: its level's name, or else the number."""
        return self.label(score) or format_number(score)

    def level(self, name: str) -> float | None:
        """The score of the level of this name, in any letter case."""
        scores = self.points or map(float, range(1, len(self.levels) + 1))
        return dict(zip(map(_key, self.levels), scores, strict=True)).get(_key(name))

    def read(self, given: object, where: str) -> float:
        """What a teacher wrote, as a score. Raise InputError, naming `where`, if it is none."""
        if isinstance(given, str) and (score := self.level(given)) is not None:
            return score
        number = as_number(given) if isinstance(given, str) else given
        number = float(number) if isinstance(number, Decimal) else number
        # Without points, a 4 could be the fourth level as well as an A.
        if self.levels and not (self.points and is_number(number)):
            raise InputError(
                f"{where}: {given!r:.60} is not one of the levels {', '.join(self.levels)}. "
                "Correct it, or give a scale that has this level."
            )
        if not is_number(number):
            raise InputError(
                f"{where}: the score {given!r:.60} is not a number. Give one, such as 3.5, or give "
                "the levels' names as the scale."
            )
        score = number if isinstance(number, float) else float(number)
        if self.points:  # A level stands for a band of points, which may reach past its own.
            if not min(self.scale.min, 0) <= score <= 2 * self.points[-1] - self.points[-2]:
                check_score(float(score), self.scale, where)
            if self._has_percent_cutoffs:
                return self.points[bisect_right(self.points[1:], score)]
            return min(max(float(score), self.scale.min), self.scale.max)
        if isinstance(score, Percent):
            score = round(score / 100 * self.scale.max, 9)
        check_score(score, self.scale, where)
        return float(score)


@dataclass(frozen=True)
class Conversion:
    """Converts between two gradings. Order is kept, unless both have the same levels reversed."""

    given: Grading
    wanted: Grading
    # Pairs of (given, wanted) on 0-1 to interpolate between. With none, range maps onto range.
    anchors: tuple[tuple[float, float], ...] = ()
    cutoffs: tuple[float, ...] = ()  # The least given score of each wanted level but the lowest.

    def raw(self, unit: float) -> float:
        """From 0-1 on the given grading to an unrounded score on the wanted one."""
        if self.anchors:
            given, wanted = zip(*self.anchors, strict=True)
            unit = float(np.interp(unit, given, wanted))
        return self.wanted.from_unit(unit)

    def score(self, score: float) -> float:
        """From a given score to one that the wanted grading has."""
        if self.cutoffs:
            return self.wanted.points[bisect_right(self.cutoffs, round(score, 9))]
        return self.wanted.nearest(self.raw(self.given.to_unit(score)))


@lru_cache(maxsize=256)
def conversion(given: Grading, wanted: Grading) -> Conversion:
    """Match levels by name if possible, else by points that both use, else range onto range."""
    if units := _units_by_name(given, wanted):
        if units == [wanted.to_unit(wanted.level(name) or 0) for name in wanted.levels]:
            return Conversion(given, wanted)
        return Conversion(given, wanted, _at_levels(units))
    if points := _points_on(wanted, given):
        # The lowest level also takes all that lies below its points.
        cutoffs, steps = points[1:], wanted.steps
        # Unrounded scores change level where rounded ones do, so `raw` still rounds to `score`.
        borders = [(_border(given, cutoff), (i + 0.5) / steps) for i, cutoff in enumerate(cutoffs)]
        return Conversion(given, wanted, ((0, 0), *borders, (1, 1)), cutoffs)
    if not wanted.levels and (points := _points_on(given, wanted)):
        return Conversion(given, wanted, _at_levels(list(map(wanted.to_unit, points))))
    return Conversion(given, wanted)


def _at_levels(units: Sequence[float]) -> tuple[tuple[float, float], ...]:
    return tuple((index / (len(units) - 1), unit) for index, unit in enumerate(units))


def _units_by_name(given: Grading, wanted: Grading) -> list[float]:
    """Each given level on the wanted 0-1, or [] if one is missing. A missing B- counts as a B."""
    units = []
    for name in given.levels:
        if (score := wanted.level(name)) is None:
            score = wanted.level(_key(name).rstrip("+-*"))
        if score is None:
            return []
        units.append(wanted.to_unit(score))
    # In reverse order too: a prompt that lists Excellent first must not report it as Poor.
    return units if sorted(units) in (units, units[::-1]) else []


def _points_on(levels: Grading, other: Grading) -> tuple[float, ...]:
    """The levels' points as scores of the other grading, if they are its points or percentages."""
    points, (low, high, _) = levels.points, other.scale
    if not points or (other.levels and not other.points):
        return ()
    if points[-1] <= len(points) and points[-1] < _NEAR_THE_TOP * high:
        return ()  # Points such as 1 to 4 only count the levels.
    has_percentages = low == 0 and high >= _FEWEST_POINTS and not other.levels
    for factor in (1, high / 100) if has_percentages else (1,):
        scores = tuple(round(value * factor, 9) for value in points)
        if (
            low < scores[1]
            and scores[-1] <= high
            and 2 * scores[-1] - scores[-2] >= _TOP_BAND_ENDS * high
        ):
            # Evenly spaced points from end to end are the same as mapping range onto range.
            return () if np.allclose(scores, np.linspace(low, high, len(scores))) else scores
    return ()


def _border(grading: Grading, cutoff: float) -> float:
    """The position on 0-1 from which a score rounds to the cut-off or above."""
    return (math.ceil(grading.to_unit(cutoff) * grading.steps - 1e-6) - 0.5) / grading.steps


def as_grading(given: GradingLike | Grading) -> Grading:
    """Check a scale in any of its forms."""
    if isinstance(given, Grading):
        return given
    is_listed = isinstance(given, Collection) and not isinstance(given, str | bytes | Set)
    names = [item for item in given if isinstance(item, str)] if is_listed else []
    if not names or len(names) < len(given) or {"min", "max"} <= set(names):
        return Grading(as_scale(given))  # type: ignore[arg-type]
    if isinstance(given, Mapping):
        return _with_points(names, list(given.values()))
    return _in_order(names)


def parse_grading(text: str) -> Grading:
    """Parse MIN:MAX[:STEP], F,D,C,B,A or F=50,D=65. Levels typed best first are reversed."""
    if text.strip().lower() in ("%", "percent"):
        return Grading(PERCENTAGES)
    parts = [part.strip() for part in text.split(",")]
    if len(parts) < 2 or not any(map(str.isalpha, text)):
        return Grading(parse_scale(text.replace("%", "")))
    if "=" not in text:
        return _in_order(parts[::-1] if is_best_first(parts) else parts)
    names, _, points = zip(*(part.rpartition("=") for part in parts), strict=True)
    return _with_points(names, list(map(as_number, points)))


def usual_order(names: Iterable[str], *, whole: bool = False) -> list[str] | None:
    """Letter grades or CEFR levels from the lowest, each once. None for any other names.

    With `whole`, add the levels that such a scale usually has, even if they are unused.
    """
    keys = set(map(_key, names))
    has_signs = any(key.endswith(("+", "-")) for key in keys)
    for known, usual in ((_LETTERS, _SIGNED if has_signs else "FDCBA"), (_CEFR, _MAIN_CEFR)):
        if keys <= set(map(_key, known)):
            keys |= set(map(_key, usual if whole else ()))
            return [name for name in known if _key(name) in keys]
    return None


def _in_order(names: Sequence[str]) -> Grading:
    """A grading from names alone. Letter grades that are listed from A down are reversed."""
    names = _checked(names)
    if list(map(_key, usual_order(names) or ())) == list(map(_key, reversed(names))):
        names = names[::-1]
    return Grading(Scale(1.0, float(len(names))), names)


def _with_points(names: Sequence[str], points: Sequence[object]) -> Grading:
    if not all(map(is_number, points)):
        raise InputError("Give every level a number of points, as in F=50,D=65,C=75, or give none.")
    names, values = _checked(names), tuple(map(float, points))  # type: ignore[arg-type]
    if values[0] > values[-1]:
        names, values = names[::-1], values[::-1]
    for index, (low, high) in enumerate(pairwise(values)):
        if high - low < 1e-6:
            raise InputError(
                f"The level {names[index + 1]!r} has no more points than {names[index]!r}. List "
                "the levels in order, each with more points than the one below it."
            )
    step = common_step(value - values[0] for value in values)
    return Grading(Scale(values[0], values[-1], step), names, values)


def _checked(names: Sequence[str]) -> tuple[str, ...]:
    tidy = tuple(" ".join(name.split()) for name in names)
    if len(tidy) <= 3 and all(as_number(name) is not None for name in tidy):
        raise InputError(f"{names!r} is not a scale. Give its ends as numbers, such as (1, 6).")
    if not 2 <= len(tidy) <= _MOST_LEVELS:
        raise InputError(f"A scale has 2 to {_MOST_LEVELS} levels. List them from the lowest.")
    if not all(0 < len(name) <= _LONGEST_NAME and name.isprintable() for name in tidy):
        raise InputError(f"Give each level a name of 1 to {_LONGEST_NAME} printable characters.")
    keys = list(map(_key, tidy))
    if twice := [name for name in tidy if keys.count(_key(name)) > 1]:
        raise InputError(f"The level {twice[0]!r} is listed twice. Name each level once.")
    return tidy


def _key(name: str) -> str:
    return "".join(_DASHES.sub("-", name).casefold().split())
