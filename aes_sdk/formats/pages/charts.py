"""What the pages' charts show, as numbers. templates/charts.html draws them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from aes_sdk.core.grading import Grading
from aes_sdk.core.result import Result
from aes_sdk.core.scale import Scale, format_number, from_unit, snap, span
from aes_sdk.evaluation.results import GroupFigures
from aes_sdk.evaluation.sample import Rated
from aes_sdk.evaluation.verdict import MAX_DSM, MIN_ESSAYS

_MOST_BANDS = 13
_LEAST_REACH = 0.4


class _Bands:
    """Every level of a scale, used or not. Those of a fine scale are taken several at a time."""

    def __init__(self, scale: Scale) -> None:
        levels = round(span(scale) / scale.step) + 1
        self._scale, self._width = scale, math.ceil(levels / _MOST_BANDS)
        self.labels = [
            format_number(scale.min + level * scale.step)
            + ("+" if self._width > 1 and level + 1 < levels else "")
            for level in range(0, levels, self._width)
        ]

    def of(self, score: float) -> int:
        scale = self._scale
        return round((float(snap(score, scale)) - scale.min) / scale.step) // self._width


@dataclass(frozen=True)
class CrossTable:
    """How many essays got each human score (a row) and system score (a column)."""

    labels: list[str]
    counts: list[list[int]]
    totals: dict[str, list[int]]  # Of the human and of the system, at each score.


def cross_table(rows: Sequence[Rated]) -> CrossTable:
    """`rows` share a scale."""
    bands = _Bands(rows[0].scale)
    pairs = Counter((bands.of(row.human), bands.of(row.raw)) for row in rows)
    every = range(len(bands.labels))
    counts = [[pairs[human, system] for system in every] for human in every]
    totals = {"human": list(map(sum, counts)), "system": list(map(sum, zip(*counts, strict=True)))}
    return CrossTable(bands.labels, counts, totals)


class Bar(NamedTuple):
    """The essays at one score, each counted once."""

    label: str
    plain: int
    graded: int
    review: int
    total: int


@dataclass(frozen=True)
class Distribution:
    """A class's scores on one prompt."""

    prompt: str | None
    median: str
    bars: list[Bar]


def distribution(results: Sequence[Result], grading: Grading) -> Distribution:
    """`results` share a prompt and a scale, and some have a score."""
    bands, grid = _Bands(grading.grid), grading.grid
    scored = [(result.score, result) for result in results if result.score is not None]
    labels = grading.levels if len(grading.levels) == len(bands.labels) else bands.labels
    counts = Counter(
        (
            bands.of(from_unit(grading.to_unit(score), grid)),
            "review" if r.needs_review else "graded" if r.graded else "plain",
        )
        for score, r in scored
    )
    bars = []
    for band, label in enumerate(labels):
        plain, graded, review = (counts[band, kind] for kind in ("plain", "graded", "review"))
        bars.append(Bar(label, plain, graded, review, plain + graded + review))
    return Distribution(results[0].prompt, grading.show(median(s for s, _ in scored)), bars)


class Dot(NamedTuple):
    """A group's DSM and its interval. `kind` is "in" or "out" of the limit, or "few"."""

    name: str
    n: int
    kind: str
    low: float
    dsm: float
    high: float


@dataclass(frozen=True)
class GroupPlot:
    """An axis from -`reach` to `reach`, with the acceptable band up to `limit`."""

    dots: list[Dot]
    reach: float
    limit: float = MAX_DSM


def group_plot(groups: Mapping[str, GroupFigures]) -> GroupPlot:
    """Small groups do not stretch the axis: their values are cut off at its ends."""
    known = {name: group for name, group in groups.items() if not math.isnan(group.dsm)}
    reach = max([_LEAST_REACH, *(1.2 * abs(g.dsm) for g in known.values() if g.n >= MIN_ESSAYS)])
    dots = []
    for name, group in known.items():
        kind = "few" if group.n < MIN_ESSAYS else "out" if abs(group.dsm) > MAX_DSM else "in"
        low, high = (group.dsm if math.isnan(end) else end for end in group.dsm_interval)
        places = (min(max(value, -reach), reach) for value in (low, group.dsm, high))
        dots.append(Dot(name, group.n, kind, *places))
    return GroupPlot(dots, reach)
