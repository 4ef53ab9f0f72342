"""Collects human and system scores from a graded file."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from aes_sdk.errors import InputError
from aes_sdk.io.essays import Essay, read_number
from aes_sdk.io.tables.columns import Role
from aes_sdk.result import Result
from aes_sdk.scale import Scale, check_score, infer_scale, snap, span
from aes_sdk.text.admission import normalise
from aes_sdk.text.words import words

SECOND_SCORE = Role("second score", "--second-score-column")
PREDICTED = Role("predicted score", "--predicted-column")
GROUP = Role("group", "--group-by")
NO_GROUP = "(not given)"
_EXCERPT = 400
# Prompts of this size whose scores span so differently were graded on different scales.
_ESSAYS_TO_SHOW_A_SCALE, _DIFFERENT_SPANS = 20, 2


@dataclass(frozen=True)
class Rated:
    id: str
    prompt: str | None
    human: float
    second: float  # NaN without a second rating.
    raw: float
    scale: Scale
    words: int | None
    excerpt: str
    groups: tuple[str, ...]
    result: Result | None
    where: str


@dataclass
class Sample:
    source: str
    group_names: tuple[str, ...]
    rows: list[Rated] = field(default_factory=list)
    left_out: list[dict[str, str]] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def by_prompt(self) -> dict[str, list[Rated]]:
        prompts: dict[str, list[Rated]] = {}
        for row in self.rows:
            prompts.setdefault(row.prompt or "(no prompt)", []).append(row)
        return prompts


@dataclass(frozen=True)
class Ratings:
    """The columns that hold scores and groups."""

    human: Role
    second: Role
    predicted: Role
    groups: tuple[Role, ...]


def collect(
    source: str,
    scored: Iterable[tuple[Essay, Result | None]],
    ratings: Ratings,
    scale: Scale | None,
) -> Sample:
    """An essay's result is None when its prediction stands in a column."""
    sample = Sample(source, tuple(role.given or "" for role in ratings.groups))
    for essay, result in scored:
        problem = essay.error or (result.error if result else None)
        if problem:
            sample.unreadable.append(problem)
        else:
            row = _rated(essay, result, ratings, scale)
            if isinstance(row, Rated):
                sample.rows.append(row)
                continue
            problem = row
        sample.left_out.append({"id": essay.id, "reason": problem})
    if not sample.rows:
        raise InputError(
            f"{source} has no row with both a human and a system score: "
            f"{sample.left_out[0]['reason']} Check the file and --score-column."
        )
    if scale is None and sample.rows[0].result is None:
        _infer_scales(sample)
    for row in sample.rows:
        for score in (row.human, row.second):
            if not math.isnan(score):
                check_score(score, row.scale, row.where)
    return sample


def _rated(
    essay: Essay, result: Result | None, ratings: Ratings, scale: Scale | None
) -> Rated | str:
    """The row, or why it cannot be compared."""
    human = read_number(ratings.human, essay.record)
    raw = result.raw if result else read_number(ratings.predicted, essay.record)
    if human is None:
        return "It has no human score."
    if raw is None:
        return "The essay is blank." if result else "It has no predicted score."
    second = read_number(ratings.second, essay.record)
    text = normalise(essay.text)
    return Rated(
        id=essay.id,
        prompt=result.prompt if result else essay.prompt,
        human=human,
        second=math.nan if second is None else second,
        raw=raw,
        scale=result.scale if result else scale or Scale(0, 1),
        words=len(words(text)) or None,
        excerpt=excerpt(text),
        groups=tuple(
            (role.cell(essay.record) or "").strip() or NO_GROUP for role in ratings.groups
        ),
        result=result,
        where=essay.record.where,
    )


def excerpt(text: str) -> str:
    return text[:_EXCERPT] + ("…" if len(text) > _EXCERPT else "")


def _infer_scales(sample: Sample) -> None:
    prompts = sample.by_prompt()
    scales = {name: _scale_of(rows) for name, rows in prompts.items()}
    spans = [span(scales[n]) for n, rows in prompts.items() if len(rows) >= _ESSAYS_TO_SHOW_A_SCALE]
    if spans and max(spans) > _DIFFERENT_SPANS * min(spans):
        found = "each prompt's scale was"
    else:
        scales = dict.fromkeys(scales, _scale_of(sample.rows))
        found = f"the scale {next(iter(scales.values()))} was"
    sample.rows = [replace(r, scale=scales[name]) for name, rows in prompts.items() for r in rows]
    sample.notes.append(f"No --scale was given, so {found} taken from the scores.")


def _scale_of(rows: list[Rated]) -> Scale:
    human = np.array([s for row in rows for s in (row.human, row.second) if not math.isnan(s)])
    scale = infer_scale(human)
    # A prediction beyond every human score is a disagreement, so the scale must reach it.
    wide = Scale(scale.min - 1000 * scale.step, scale.max + 1000 * scale.step, scale.step)
    predicted = snap(np.array([row.raw for row in rows]), wide)
    low, high = float(predicted.min()), float(predicted.max())
    return Scale(min(scale.min, low), max(scale.max, high), scale.step)
