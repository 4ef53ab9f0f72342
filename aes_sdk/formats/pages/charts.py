"""What a class's chart shows, as numbers. templates/charts.html draws them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from aes_sdk.core.grading import Grading
from aes_sdk.core.result import Result
from aes_sdk.core.scale import Scale, format_number, from_unit, snap, span

_MOST_BANDS = 13


class Bands:
    """The bars of a chart: one for each step of a scale, or for several steps of a fine one."""

    def __init__(self, scale: Scale) -> None:
        levels = round(span(scale) / scale.step) + 1
        self._scale, self._width = scale, math.ceil(levels / _MOST_BANDS)
        self.labels = [
            format_number(scale.min + level * scale.step)
            + ("+" if self._width > 1 and level + 1 < levels else "")
            for level in range(0, levels, self._width)
        ]

    def of(self, score: float) -> int:
        """The position of the score's band."""
        scale = self._scale
        return round((float(snap(score, scale)) - scale.min) / scale.step) // self._width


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
    """Count the results by score. They share a prompt and a scale, and some have a score."""
    bands, grid = Bands(grading.grid), grading.grid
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
