"""Sorts rows into those that can be compared and those that are left out, with the reason."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import Grading
from aes_sdk.core.result import Result
from aes_sdk.core.scale import Scale, check_score, from_unit, infer_scale, snap, span
from aes_sdk.formats.tables.columns import RaterCode, Rating

NO_GROUP = "(not given)"
# Prompts with this many essays, whose score ranges differ by this factor, have different scales.
_ESSAYS_TO_SHOW_A_SCALE, _DIFFERENT_SPANS = 20, 2


@dataclass(frozen=True, kw_only=True)
class Row:
    """One essay's scores as they were given, in a file or in Python."""

    id: str
    where: str
    human: Rating = None
    second: Rating = None
    predicted: Rating = None  # Unrounded.
    result: Result | None = None
    prompt: str | None = None
    groups: tuple[str, ...] = ()
    words: int = 0
    excerpt: str = ""
    error: str | None = None  # Why the row could not be read or scored.
    refusal: str | None = None  # Why its essay is not admitted, though another system scored it.
    graded: bool = False  # Whether it is one of the prompt's graded essays.
    trained_on: bool = False
    returned: bool = False  # Whether `human` is this program's grade, back from an LMS.

    def with_result(self, result: Result) -> "Row":
        """The row with a model's score, and the result's prompt, word count and error."""
        facts = {name: getattr(result, name) for name in ("prompt", "words", "graded")}
        error = self.error or result.error
        return replace(self, result=result, predicted=result.raw, error=error, **facts)


@dataclass(frozen=True, kw_only=True)
class Rated(Row):
    """A row that is included in the figures."""

    human: float
    second: float  # NaN without a second rating.
    predicted: float
    scale: Scale


# Why a row is left out.
Cause = Enum("Cause", "UNREADABLE NO_SCORE CODE NO_ESSAY GRADED TRAINED_ON RETURNED")


class Omitted(NamedTuple):
    """A row that is left out of the figures."""

    id: str
    cause: Cause
    reason: str


@dataclass
class Sample:
    """All the rows of one evaluation."""

    group_names: tuple[str, ...]
    rows: list[Rated] = field(default_factory=list)
    omitted: list[Omitted] = field(default_factory=list)
    scales_inferred: bool = False

    @property
    def mixed_scales(self) -> bool:
        """Whether the prompts were graded on different scales."""
        return len({row.scale for row in self.rows}) > 1

    def by_prompt(self) -> dict[str, list[Rated]]:
        """The rows that count, under their prompt's name."""
        prompts: dict[str, list[Rated]] = {}
        for row in self.rows:
            prompts.setdefault(row.prompt or "(no prompt)", []).append(row)
        return prompts

    def omitted_for(self, *causes: Cause) -> list[Omitted]:
        """The rows that were left out for one of these causes."""
        return [row for row in self.omitted if row.cause in causes]

    def check_comparable(self, source: str, remedy: str) -> None:
        """Refuse if no row has both scores. A sample of seen essays is only inconclusive."""
        if not self.rows and not self.omitted_for(Cause.GRADED, Cause.TRAINED_ON, Cause.RETURNED):
            cause = f"{source} has no row with both a human and a system score:"
            reason = self.omitted[0].reason
            raise InputError.coded("nothing_to_compare", f"{cause} {reason}", remedy)


def on_even_steps(row: Row, grading: Grading) -> Row:
    """Replace levels' points by their ranks, on which agreement is measured."""
    if not grading.points:
        return row

    def place(rating: Any) -> Any:
        is_score = isinstance(rating, float)
        return round(from_unit(grading.to_unit(rating), grading.grid), 9) if is_score else rating

    ratings = {name: place(getattr(row, name)) for name in ("human", "second", "predicted")}
    if result := row.result:
        raw, interval = place(result.raw), result.interval and tuple(map(place, result.interval))
        ratings["result"] = replace(result, raw=raw, interval=interval, scale=grading.grid)
    return replace(row, **ratings)


def collect(rows: Iterable[Row], group_names: tuple[str, ...], scale: Scale | None) -> Sample:
    """Sort the rows. `scale` is for those without a Result, and is inferred if it is None."""
    sample = Sample(group_names)
    for row in rows:
        compared = _rated(row, scale or Scale(0, 1))
        if isinstance(compared, Rated):
            sample.rows.append(compared)
        else:
            sample.omitted.append(compared)
    if scale is None and sample.rows and sample.rows[0].result is None:
        _infer_scales(sample)
    for rated in sample.rows:
        for score in (rated.human, rated.second):
            if not math.isnan(score):
                check_score(score, rated.scale, rated.where)
    return sample


def _rated(row: Row, scale: Scale) -> Rated | Omitted:
    if row.error:
        return Omitted(row.id, Cause.UNREADABLE, row.error)
    ratings = {"human": row.human, "second": row.second, "predicted": row.predicted}
    for name, rating in ratings.items():
        if isinstance(rating, RaterCode):
            return Omitted(row.id, Cause.CODE, f"It has {rating!r} in place of the {name} score.")
    if not isinstance(row.human, float):
        return Omitted(row.id, Cause.NO_SCORE, "It has no human score.")
    if not isinstance(row.predicted, float):
        reason = "The essay is blank." if row.result else "It has no predicted score."
        return Omitted(row.id, Cause.NO_SCORE, reason)
    if row.refusal:
        return Omitted(row.id, Cause.NO_ESSAY, row.refusal)
    if row.returned:
        return Omitted(row.id, Cause.RETURNED, "Its grade is the program's own, from an upload.")
    if row.graded:
        return Omitted(row.id, Cause.GRADED, "It is one of the prompt's own graded essays.")
    if row.trained_on:
        return Omitted(row.id, Cause.TRAINED_ON, "It is one of the model's training essays.")
    row = row if isinstance(row.second, float) else replace(row, second=math.nan)
    return Rated(**vars(row), scale=row.result.scale if row.result else scale)


def _infer_scales(sample: Sample) -> None:
    prompts = sample.by_prompt()
    scales = {name: _scale_of(rows) for name, rows in prompts.items()}
    spans = [span(scales[n]) for n, rows in prompts.items() if len(rows) >= _ESSAYS_TO_SHOW_A_SCALE]
    if not spans or max(spans) <= _DIFFERENT_SPANS * min(spans):
        scales = dict.fromkeys(scales, _scale_of(sample.rows))
    sample.rows = [replace(r, scale=scales[name]) for name, rows in prompts.items() for r in rows]
    sample.scales_inferred = True


def _scale_of(rows: list[Rated]) -> Scale:
    human = np.array([s for row in rows for s in (row.human, row.second) if not math.isnan(s)])
    scale = infer_scale(human)
    # A prediction beyond every human score is a disagreement, so the scale must reach it.
    wide = Scale(scale.min - 1000 * scale.step, scale.max + 1000 * scale.step, scale.step)
    predicted = snap(np.array([row.predicted for row in rows]), wide)
    low, high = float(predicted.min()), float(predicted.max())
    return Scale(min(scale.min, low), max(scale.max, high), scale.step)


def mostly_codes(ratings: Iterable[Rating]) -> list[str]:
    """The codes in a column if they outnumber its scores, and otherwise an empty list."""
    given = [rating for rating in ratings if rating is not None]
    codes: list[str] = [rating for rating in given if isinstance(rating, RaterCode)]
    return codes if 2 * len(codes) > len(given) else []
