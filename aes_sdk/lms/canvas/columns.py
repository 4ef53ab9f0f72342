"""One assignment's grades in Canvas's export: points, a scheme's names, or complete/incomplete.

The export does not say which. Points always have two decimals, a GPA scale shows its names as they
were typed, and complete/incomplete shows only 0 and all the points.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from aes_sdk.core.errors import InputError, Problem
from aes_sdk.core.grading import Grading
from aes_sdk.core.result import Result
from aes_sdk.core.scale import Scale, as_number, format_number, infer_scale, is_empty, on_grid, span
from aes_sdk.formats.essays import some_of
from aes_sdk.formats.output.rows import shown_score
from aes_sdk.formats.records import Record, Warn
from aes_sdk.formats.tables.columns import RaterCode, Rating
from aes_sdk.lms.points import ReadRating, are_too_low, points_reader, written_grade

_TWO_DECIMALS = re.compile(r".*\d[.,]\d\d")
_WORDS = {"complete": True, "pass": True, "incomplete": False, "fail": False}
_HIGHEST_NAME, _FEWEST_LOW_GRADES = 10, 5
_BEST_GPA = (3, 4.5)


@dataclass(frozen=True)
class PointsColumn:
    """Grades in points. Canvas exports letter grades and percentages so too."""

    header: str
    points: float | None  # None if the export does not tell, or the assignment has none.
    entered: Mapping[str, str]  # By user id, without blanks and excusals.

    @property
    def maximum(self) -> float | None:
        """The points that its cells are out of. None if the cells are not points."""
        return self.points

    @property
    def numbers(self) -> list[float]:
        """The entered grades that are numbers."""
        return [number for number in map(as_number, self.entered.values()) if number is not None]

    def usual_scale(self) -> str:
        """A scale that suits its grades, as a user would type it."""
        return f"0:{format_number(self.points or max(self.numbers, default=100))}"

    def reader(self, grading: Grading, warn: Warn) -> ReadRating:
        """A function that reads a row's grade. Raise InputError if they suit another scale."""
        if self.points is None and not _reach_upper_half(self.numbers, grading.scale):
            raise self.no_points()
        return points_reader(self.header, self.points, grading, warn)

    def check(self, results: Mapping[str, Result]) -> None:
        """Raise InputError if these students' scores cannot go into the column."""
        if self.points is None and any(not r.label or r.points for r in results.values()):
            raise self.no_points()

    def grade(self, result: Result) -> str | Problem:
        """What to write for the result, or why nothing can be."""
        return written_grade(result, self.points)

    def no_points(self) -> InputError:
        """The error for an assignment whose points are not known."""
        return InputError(
            f"The gradebook does not say how many points {self.header!r} is out of. Give the "
            "assignment its points in Canvas, export the gradebook again, and leave its row "
            "'Points Possible' as it is."
        )


class SchemeColumn(PointsColumn):
    """A GPA scale. Canvas reads a cell as a name only if the scheme has it, and else as points."""

    @property
    def maximum(self) -> None:
        """None, because its cells are a scheme's names."""

    def usual_scale(self) -> str:
        """The narrowest scale that holds the scheme's names."""
        return str(infer_scale(np.array(self.numbers)))

    def reader(self, grading: Grading, warn: Warn) -> ReadRating:
        """A function that reads the scheme's names as the scores."""
        if not self._are_levels_of(grading) and (
            grading.levels or not _reach_upper_half(self.numbers, grading.scale)
        ):
            raise self._other_scale(str(grading))
        return points_reader(self.header, None, grading, warn)

    def check(self, results: Mapping[str, Result]) -> None:
        """Refuse a scale unless it has the scheme's maximum, or the teacher's grades match it."""
        agree = [
            self._name_of(result) == self.entered[user]
            for user, result in results.items()
            if result.graded and user in self.entered
        ]
        numbers = np.array(self.numbers)
        for scale, has_levels in {(r.scale, bool(r.label)) for r in results.values()}:
            is_same = numbers.max() == scale.max and on_grid(numbers, scale).all()
            if 2 * sum(agree) <= len(agree) and (has_levels or not is_same):
                raise self._other_scale("of other levels" if has_levels else str(scale))

    def grade(self, result: Result) -> str | Problem:
        """The scheme's name for the score. Only names that the column shows are known."""
        return self._name_of(result) or Problem(
            "not_in_scheme",
            f"gets {shown_score(result)}, which nobody has yet and may not be in the grading "
            "scheme; enter it yourself",
        )

    def _are_levels_of(self, grading: Grading) -> bool:
        return all(grading.level(name) is not None for name in self.entered.values())

    def _name_of(self, result: Result) -> str | None:
        wanted = as_number(shown_score(result))
        same = (name for name in self.entered.values() if as_number(name) == wanted)
        return None if wanted is None else next(same, None)

    def _other_scale(self, scale: str) -> InputError:
        names = sorted(set(self.entered.values()), key=lambda name: as_number(name) or 0)
        return InputError.coded(
            "gpa_scale",
            f"{self.header!r} seems to be shown as a GPA scale: its grades ({some_of(names)}) are "
            f"a grading scheme's names, and not points. They do not suit the scale {scale}.",
            "Grade on the scheme's own scale, as in {scale} {suggested}, or set the assignment to "
            '"Display Grade as: Points" and export the gradebook again.',
            suggested=self.usual_scale(),
        )


class CompletionColumn(PointsColumn):
    """Complete/incomplete, which takes only 0 or all the points."""

    def usual_scale(self) -> str:
        """The two levels of complete/incomplete."""
        return "Incomplete,Complete"

    def reader(self, grading: Grading, warn: Warn) -> ReadRating:
        """A function that reads complete and incomplete as the two scores of the scale."""
        self._check(grading.scale)

        def read(row: Record) -> Rating:
            cell = row.cell(self.header)
            if (is_complete := _is_complete(cell, self.points)) is None:
                return None if is_empty(cell) else RaterCode(cell)
            return float(grading.scale.max if is_complete else grading.scale.min)

        return read

    def check(self, results: Mapping[str, Result]) -> None:
        """Refuse any scale that has more than two scores."""
        for scale in {result.scale for result in results.values()}:
            self._check(scale)

    def grade(self, result: Result) -> str:
        """All the points for the higher of the two scores, and 0 for the lower."""
        return format_number(self.points or 0) if result.score == result.scale.max else "0"

    def _check(self, scale: Scale) -> None:
        if round(span(scale) / scale.step) > 1:
            raise InputError.coded(
                "complete_incomplete",
                f"{self.header!r} seems to be graded complete/incomplete: every grade is 0 or all "
                "the points, and Canvas then takes no other.",
                "Grade on two levels, as in {scale} Incomplete,Complete. If it is graded in "
                "points, enter one grade that lies between, and export the gradebook again.",
            )


def column_of(header: str, points_cell: str, cells: Mapping[str, str]) -> PointsColumn:
    """The column of the right kind, from each student's cell."""
    entered = {user: c for user, c in cells.items() if not is_empty(c) and c.upper() != "EX"}
    plain = PointsColumn(header, as_number(points_cell) or None, entered)
    points, numbers = plain.points, plain.numbers
    if not (points and entered):
        return plain
    # Zeros alone are missing work, and one full mark may be a fine essay's.
    done = [_is_complete(cell, points) for cell in entered.values()]
    if None not in done and (not numbers or (len(done) > 2 and done.count(True) > 1)):
        return CompletionColumn(header, points, entered)
    if len(numbers) < len(entered):  # Among letters, Canvas reads a number as points.
        return plain
    best, has_decimals = max(numbers), any(map(_TWO_DECIMALS.fullmatch, entered.values()))
    could_be_typed_points = max(_HIGHEST_NAME, points / 2) < best
    if not has_decimals and _TWO_DECIMALS.fullmatch(points_cell) and not could_be_typed_points:
        return SchemeColumn(header, points, entered)
    # Names may have two decimals too, and a spreadsheet strips them all. Then only size tells.
    is_like_name = _BEST_GPA[0] <= best <= _BEST_GPA[1] if has_decimals else best <= _HIGHEST_NAME
    are_enough = sum(number > 0 for number in numbers) >= _FEWEST_LOW_GRADES
    if is_like_name and are_enough and are_too_low(numbers, points):
        return SchemeColumn(header, points, entered)
    return plain


def _is_complete(cell: str, points: float | None) -> bool | None:
    if (number := as_number(cell)) is None:
        return _WORDS.get(cell.casefold())
    return number == points if number in (0, points) else None


def _reach_upper_half(numbers: list[float], scale: Scale) -> bool:
    """Whether grades without a known maximum can have been given on this scale."""
    return not numbers or max(numbers) > (scale.min + scale.max) / 2
