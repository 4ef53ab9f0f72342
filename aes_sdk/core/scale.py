"""Score scales, and the way to and from the unit range that models work in."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from fractions import Fraction
from numbers import Real
from typing import NamedTuple, TypeGuard, TypeVar

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.errors import InputError

Floats = NDArray[np.float64]
Values = TypeVar("Values", float, Floats)

_TOLERANCE = 1e-6
_USUAL_STEPS = (1.0, 0.5, 0.25, 0.1, 0.05, 0.01)
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,(\d{1,2}|\d{4,})")  # 1,234 could be a thousand.
_OUT_OF = re.compile(r"\s*(?:/|out of)\s*")
_NO_VALUE = ("", "-", "na", "n/a", "nan", "null")
_LONGEST = 100


class Scale(NamedTuple):
    """Scores from `min` to `max` in steps of `step`."""

    min: float
    max: float
    step: float = 1.0

    def __str__(self) -> str:
        return ":".join(format_number(value) for value in (self if self.step != 1 else self[:2]))


class OutOf(float):
    """A score that was written with its maximum, as 4/6."""

    maximum: float

    def __new__(cls, score: float, maximum: float) -> "OutOf":
        """It acts as `score` wherever a float is expected."""
        number = super().__new__(cls, score)
        number.maximum = maximum
        return number


class Percent(float):
    """A score that was written as a share of the maximum, as 90%. It counts as 90."""


ScaleLike = Sequence[float]


def as_number(text: str) -> float | None:
    """The number that the text spells, such as 4, 3,5, 4/6 or 90%. None for anything else."""
    text = tidy(text)[:_LONGEST]
    parts = [
        part.replace(",", ".") if _DECIMAL_COMMA.fullmatch(part) else part
        for part in _OUT_OF.split(text.removesuffix("%").rstrip(), maxsplit=1)
    ]
    if not all(_NUMBER.fullmatch(part) and math.isfinite(float(part)) for part in parts):
        return None
    if len(parts) == 2:
        return OutOf(float(parts[0]), float(parts[1]))
    return Percent(parts[0]) if text.endswith("%") else float(parts[0])


def is_empty(text: str) -> bool:
    """Whether it stands for no value. Google Forms writes " / 6" or "-- / 6" for that."""
    text = tidy(text)
    return text.lower() in _NO_VALUE or bool(_OUT_OF.match(text.removeprefix("--")))


def tidy(text: str) -> str:
    """A written score without the space around it, and with a plain minus."""
    return text.strip().replace("\u2212", "-")


def format_number(value: float) -> str:
    """4 rather than 4.0, and never an exponent."""
    return f"{round(value, 9) + 0.0:.9f}".rstrip("0").rstrip(".")


def is_number(value: object) -> TypeGuard[float]:
    """Whether it is a finite real number, and no bool."""
    if not isinstance(value, Real) or isinstance(value, bool):
        return False
    try:
        return math.isfinite(value)
    except OverflowError:  # An int beyond any float.
        return False


def points_of(score: float, scale: Scale) -> tuple[float, float]:
    """The (points, maximum) for a gradebook, which has no negative points: 4 on 1-6 is 4 of 6."""
    floor = min(scale.min, 0)
    return round(score - floor, 9), round(scale.max - floor, 9)


def as_scale(values: ScaleLike) -> Scale:
    """Check a (min, max) or (min, max, step) and return it as a Scale."""
    ordered = isinstance(values, Iterable) and not isinstance(values, bytes | Set | Mapping)
    parts = list(values) if ordered else []
    if len(parts) not in (2, 3) or not all(map(is_number, parts)):
        raise InputError(
            f"{values!r} is not a scale. Give two or three finite numbers, (min, max) or "
            "(min, max, step), such as (1, 6) or (1, 5, 0.5), or a list of the levels' names."
        )
    scale = Scale(*map(float, parts))
    if scale.min >= scale.max:
        raise InputError(f"The scale {scale} is empty: its minimum must be below its maximum.")
    if scale.step < _TOLERANCE:
        raise InputError(f"The scale {scale} needs a step above zero, such as 1 or 0.5.")
    steps = span(scale) / scale.step
    if not (math.isfinite(steps) and steps > 0.5 and abs(steps - round(steps)) < _TOLERANCE):
        raise InputError(
            f"On the scale {scale}, steps of {format_number(scale.step)} do not lead from the "
            "minimum to the maximum. Give a step that divides the range."
        )
    return scale


def parse_scale(text: str) -> Scale:
    """Parse MIN:MAX[:STEP]."""
    try:
        parts = [float(part) for part in text.split(":")]
    except ValueError:
        parts = []
    if len(parts) not in (2, 3):
        raise InputError(
            f"{text!r} is not a scale. Write MIN:MAX[:STEP], such as 1:6 or 1:5:0.5, or the levels "
            "from the lowest, such as F,D,C,B,A."
        )
    return as_scale(parts)


def infer_scale(scores: Floats) -> Scale:
    """The narrowest scale that holds the scores, in the coarsest usual step."""
    step = next((s for s in _USUAL_STEPS if on_grid(scores, Scale(0, 1, s)).all()), 0.01)
    low = math.floor(scores.min() / step + _TOLERANCE)
    high = max(math.ceil(scores.max() / step - _TOLERANCE), low + 1)
    return Scale(round(low * step, 9), round(high * step, 9), step)


def common_step(amounts: Iterable[float]) -> float:
    """The largest step that divides them all, to nine decimal places or as simple fractions."""
    given = list(amounts)
    step = math.gcd(*(round(amount * 1e9) for amount in given)) / 1e9
    parts = [Fraction(amount).limit_denominator(1000) for amount in given]
    if step < _TOLERANCE and all(map(math.isclose, parts, given)):  # Such as thirds.
        return math.gcd(*(p.numerator for p in parts)) / math.lcm(*(p.denominator for p in parts))
    return step


def span(scale: Scale) -> float:
    """The distance from the lowest score to the highest."""
    return scale.max - scale.min


def to_unit(scores: Values, scale: Scale) -> Values:
    """From the scale to 0-1."""
    return (scores - scale.min) / span(scale)


def from_unit(unit: Values, scale: Scale) -> Values:
    """From 0-1 to the scale, unrounded."""
    return scale.min + unit * span(scale)


def snap(raw: float | Floats, scale: Scale) -> Floats:
    """The nearest score on the scale. A tie goes to the student."""
    within = np.maximum(np.minimum(raw, scale.max), scale.min)
    steps = np.floor((within - scale.min) / scale.step + 0.5 + 1e-9)
    return np.asarray(np.rint((scale.min + steps * scale.step) * 1e9) / 1e9 + 0.0)


def on_grid(scores: Floats, scale: Scale) -> NDArray[np.bool_]:
    """Which scores fall on one of the scale's steps."""
    steps = (scores - scale.min) / scale.step
    return np.asarray(np.abs(steps - np.round(steps)) < _TOLERANCE)


def check_score(score: float, scale: Scale, where: str) -> None:
    """Raise InputError, naming `where`, if the score cannot be on this scale."""
    if isinstance(score, OutOf) and score.maximum != scale.max:
        raise InputError.coded(
            "other_maximum",
            f"{where}: the score is out of {format_number(score.maximum)}, but the scale is "
            f"{scale}.",
            "Set {scale} to the scale that it was graded on, or correct the score.",
        )
    if isinstance(score, Percent) and scale.max != 100:
        cause = f"{where}: the score is a percentage, but the scale is {scale}."
        raise InputError.coded("percentage", cause, "Set {scale} to run from 0 to 100.")
    if not scale.min <= score <= scale.max:
        raise InputError(
            f"{where}: the score {format_number(score)} is outside the scale {scale}. "
            "Correct the score, or give the scale it was graded on."
        )
