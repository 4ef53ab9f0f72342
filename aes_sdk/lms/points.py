"""Between a scale's scores and an assignment's points, in both directions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from aes_sdk.core.errors import InputError, Problem
from aes_sdk.core.grading import Grading
from aes_sdk.core.result import Result
from aes_sdk.core.scale import Scale, format_number, points_of
from aes_sdk.formats.records import Record, Warn
from aes_sdk.formats.tables.columns import RaterCode, Rating, Role, read_score

ReadRating = Callable[[Record], Rating]

GIVE_POINTS = "Give each level its points, as in {scale} F=50,D=65,C=75,B=85,A=95."
_ROUNDED = 0.005  # Points are exported to two decimal places.
_TOP_LEVEL = (0.7, 1.1)  # The share of an assignment's points that its highest level may have.
_LOWEST_BEST = 0.35  # No class's best essay gets a smaller share of the points.


def as_points(score: float, scale: Scale, maximum: float | None) -> float:
    """The score as the same share of `maximum`, or without one, as a gradebook's points."""
    points, out_of = points_of(score, scale)
    if maximum is None or maximum == out_of:
        return points
    return min(round(points / out_of * maximum, 2), maximum)


def written_grade(result: Result, maximum: float | None) -> str | Problem:
    """The result as points out of `maximum`, or as the name of a level that has no points."""
    assert result.score is not None
    if result.label is None:
        return format_number(as_points(result.score, result.scale, maximum))
    if result.points is None:  # A level's mere rank is no share of anything.
        return result.label
    points = level_points(result.points, result.scale, maximum)
    if maximum is not None and points > maximum:
        cause = f"gets {format_number(points)} points, more than are possible"
        return Problem("too_many_points", cause)
    return format_number(points)


def level_points(points: float, scale: Scale, maximum: float | None) -> float:
    """A level's points in an assignment that is out of `maximum`."""
    if not maximum or (out_of := _levels_out_of(scale.max, maximum)) == maximum:
        return points
    return round(points / out_of * maximum, 2)


def _levels_out_of(top: float, maximum: float) -> float:
    """Levels' points are the assignment's own, or else percentages, or else out of the highest."""

    def suits(whole: float) -> bool:
        return _TOP_LEVEL[0] * whole <= top <= _TOP_LEVEL[1] * whole

    if top <= 0 or (suits(maximum) and not (suits(100) and top > maximum)):
        return maximum
    return 100 if suits(100) else top


def points_remarks(results: Iterable[Result], maximum: float | None) -> Iterator[Problem]:
    """Warn of conversions by `written_grade` that the teacher may not expect."""
    full, scaled = format_number(maximum or 0), dict[str, float]()
    for result in results:
        top = points_of(result.scale.max, result.scale)[1]
        if result.label and result.points is None:
            yield Problem(
                "level_names_written",
                "These levels have no points, so their names are written, which only an "
                "assignment with the same grading scheme takes.",
                GIVE_POINTS,
            )
        elif result.label and maximum and _levels_out_of(result.scale.max, maximum) != maximum:
            scaled[result.label] = level_points(result.points or 0, result.scale, maximum)
        elif result.label and maximum not in (None, result.scale.max):
            yield Problem(
                "level_points_kept",
                "The levels' points are written as they are. The highest level has "
                f"{format_number(result.scale.max)}, and the assignment is out of {full}.",
            )
        elif not result.label and maximum not in (None, top):
            yield Problem(
                "scores_rescaled",
                f"Scores out of {format_number(top)} became the same share of {full} points.",
                "{scale} 0:{maximum} would spread them over the whole range instead.",
                maximum=full,
            )
    if scaled:
        levels = sorted(scaled, key=lambda level: -scaled[level])
        shown = ", ".join(f"{level} is {format_number(scaled[level])}" for level in levels)
        yield Problem("levels_scaled", f"The levels were scaled to {full} points: {shown}.")


def are_too_low(grades: Sequence[float], maximum: float) -> bool:
    """Whether a class's grades are too low to be points out of `maximum`."""
    return bool(grades) and max(grades) <= _LOWEST_BEST * maximum


class Entered(NamedTuple):
    """One student's essay, and their grade as an export shows it."""

    text: str
    cell: str  # Empty if the student has no grade.
    maximum: float | None = None  # What the cell is out of, if it is in points.
    level: str | None = None  # The level that it was read as.


@dataclass(frozen=True)
class GradeColumn:
    """The column of an export that holds the grades, and the function that reads one."""

    header: str
    maximum: float | None  # None unless its cells are points.
    grading: Grading
    read: ReadRating

    def entered(self, row: Record, text: str) -> Entered:
        """A row's grade, for the essay `text`."""
        if (rating := self.read(row)) is None:
            return Entered(text, "")
        level = None if isinstance(rating, str) else self.grading.label(rating)
        return Entered(text, row.cell(self.header), self.maximum, level)


def points_reader(column: str, maximum: float | None, grading: Grading, warn: Warn) -> ReadRating:
    """A function that reads a row's points as the same share of the scale, as on upload."""
    role, scale = Role("grade", "score_column", given=column), grading.scale
    _, out_of = points_of(scale.max, scale)
    if maximum and grading.levels:
        out_of = _levels_out_of(scale.max, maximum) if grading.points else maximum
    ratio = out_of / maximum if maximum else 1
    if ratio != 1:
        warn(
            f"{column!r} is out of {format_number(maximum or 0)}, so its grades became the same "
            f"share of {format_number(out_of)}."
        )

    def read(row: Record) -> Rating:
        if (level := grading.level(role.cell(row) or "")) is not None:
            return level
        points = read_score(role, row)
        if not isinstance(points, float):
            return points
        if grading.levels and not grading.points:
            cause = f"{row.where} holds points, and the levels {grading} have none."
            raise InputError.coded("levels_need_points", cause, GIVE_POINTS)
        score = points * ratio + min(scale.min, 0)
        if points == 0 < scale.min:  # For work that is missing.
            return RaterCode("0")
        # Moodle may show no decimals, which can put the lowest score just below the scale.
        is_rounded_down = ratio != 1 and points == round(points) and score < scale.min
        if abs(grading.nearest(score) - score) <= (0.5 if is_rounded_down else _ROUNDED) * ratio:
            score = grading.nearest(score)
        return grading.read(score, row.where)

    return read
