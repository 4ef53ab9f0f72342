"""Between a scale's scores and an assignment's points, in both directions."""

from collections.abc import Callable, Sequence

from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import Grading
from aes_sdk.core.rubric import Grade
from aes_sdk.core.scale import Scale, format_number, points_of
from aes_sdk.formats.records import Record, Warn
from aes_sdk.formats.tables.columns import Role
from aes_sdk.formats.tables.scores import RaterCode, read_score

ReadGrade = Callable[[Record], Grade | RaterCode]

GIVE_POINTS = "give each level its points, as in --scale F=50,D=65,C=75,B=85,A=95."
_ROUNDED = 0.005  # Points are exported to two decimal places.
_TOP_LEVEL = (0.7, 1.1)  # The share of an assignment's points that its highest level may have.
_LOWEST_BEST = 0.35  # No class's best essay gets a smaller share of the points.


def as_points(score: float, scale: Scale, maximum: float | None) -> float:
    """The same share of `maximum`. Without one, the score as a gradebook counts it."""
    points, out_of = points_of(score, scale)
    if maximum is None or maximum == out_of:
        return points
    return min(round(points / out_of * maximum, 2), maximum)


def are_too_low(grades: Sequence[float], maximum: float) -> bool:
    """Whether a class's grades are too low to be points out of `maximum`."""
    return bool(grades) and max(grades) <= _LOWEST_BEST * maximum


def check_level_points(top: float, maximum: float) -> None:
    """Levels' points are never rescaled, so refuse those that were made for another maximum."""
    if not _TOP_LEVEL[0] * maximum <= top <= _TOP_LEVEL[1] * maximum:
        raise InputError(
            f"The highest level has {format_number(top)} points, and the assignment is out of "
            f"{format_number(maximum)}. Give the levels their points in this assignment, or "
            "change the assignment's points."
        )


def points_reader(column: str, maximum: float | None, grading: Grading, warn: Warn) -> ReadGrade:
    """What reads a row's grade. Points become the same share of the scale, as on upload."""
    role, scale = Role("grade", "--score-column", given=column), grading.scale
    _, out_of = points_of(scale.max, scale)
    ratio = out_of / maximum if maximum and not grading.levels else 1
    if ratio != 1:
        warn(
            f"{column!r} is out of {format_number(maximum or 0)}, so its grades became the same "
            f"share of {format_number(out_of)}."
        )

    def read(row: Record) -> Grade | RaterCode:
        if (level := grading.level(role.cell(row) or "")) is not None:
            return ((level,),)
        mark = read_score(role, row)
        if not isinstance(mark, float):
            return mark or ((),)
        if grading.levels and not grading.points:
            raise InputError(
                f"{row.where} holds points, and the levels {grading} have none, so {GIVE_POINTS}"
            )
        if grading.points and maximum:
            check_level_points(scale.max, maximum)
        score = mark * ratio + min(scale.min, 0)
        if mark == 0 < scale.min:  # For work that is missing.
            return RaterCode("0")
        # Moodle may show no decimals, which can put the lowest score just below the scale.
        is_rounded_down = ratio != 1 and mark == round(mark) and score < scale.min
        if abs(grading.nearest(score) - score) <= (0.5 if is_rounded_down else _ROUNDED) * ratio:
            score = grading.nearest(score)
        return ((grading.read(score, row.where),),)

    return read
