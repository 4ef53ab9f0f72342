"""The figures of an evaluation, as RSMTool defines them. docs/evaluation.md has each formula."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aes_sdk import metrics
from aes_sdk.evaluation.sample import Rated, Sample
from aes_sdk.metrics import ratio, spread
from aes_sdk.scale import Floats, snap, span, to_unit

Figures = dict[str, Any]

_TRIM = 0.4998  # Steps beyond each end of the scale at which unrounded scores are cut off.
_BASELINE_FOLDS = 5


@dataclass(frozen=True)
class Scores:
    """Rows as arrays. Rows on different scales are all mapped to 0-1."""

    human: Floats
    second: Floats
    raw: Floats
    rounded: Floats
    baseline: Floats
    step: Floats

    def where(self, chosen: NDArray[np.bool_]) -> "Scores":
        return Scores(*(values[chosen] for values in vars(self).values()))


def mixed_scales(rows: list[Rated]) -> bool:
    return len({row.scale for row in rows}) > 1


def scores_of(rows: list[Rated], on_unit_scale: bool = False) -> Scores:
    """`rows` share one prompt, and so one scale."""
    scale = rows[0].scale
    human, second, raw = np.array([(row.human, row.second, row.raw) for row in rows]).T
    raw = raw.clip(scale.min - _TRIM * scale.step, scale.max + _TRIM * scale.step)
    columns = [human, second, raw, snap(raw, scale), _word_count_baseline(rows, human)]
    step = np.full(len(rows), scale.step)
    if on_unit_scale:
        return Scores(*[to_unit(values, scale) for values in columns], *[step / span(scale)])
    return Scores(*columns, *[step])


def _word_count_baseline(rows: list[Rated], human: Floats) -> Floats:
    """Cross-validated within the prompt, so that the baseline never sees the score it predicts."""
    predicted = np.full(len(rows), math.nan)
    if len(rows) >= _BASELINE_FOLDS and any(row.words for row in rows):
        words = np.array([row.words or 0 for row in rows], dtype=np.float64)
        folds = np.random.default_rng(0).permutation(len(rows)) % _BASELINE_FOLDS
        for fold in range(_BASELINE_FOLDS):
            held = folds == fold
            predicted[held] = metrics.word_count_scores(
                words[~held], human[~held], words[held], rows[0].scale
            )
    return predicted


def measure(sample: Sample) -> Figures:
    prompts = sample.by_prompt()
    rows = [row for group in prompts.values() for row in group]
    parts = [vars(scores_of(group, mixed_scales(rows))).values() for group in prompts.values()]
    pooled = Scores(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))
    by_prompt = {name: _figures(scores_of(group), group) for name, group in prompts.items()}
    overall = _figures(pooled, rows)
    overall["qwk_prompt_mean"] = metrics.fisher_mean(f["qwk"] for f in by_prompt.values())
    return {
        "overall": overall,
        "prompts": by_prompt,
        "groups": {
            name: _subgroups(pooled, [row.groups[index] for row in rows])
            for index, name in enumerate(sample.group_names)
        },
    }


def _figures(scores: Scores, rows: list[Rated]) -> Figures:
    figures = _agreement(scores)
    raters = _between_raters(scores)
    results = [row.result for row in rows if row.result]
    covered = [
        row.result.interval[0] <= row.human <= row.result.interval[1]
        for row in rows
        if row.result and row.result.interval
    ]
    based = scores.where(~np.isnan(scores.baseline))
    return figures | {
        "scale": None if mixed_scales(rows) else list(rows[0].scale),
        "qwk_interval": list(metrics.qwk_interval(scores.human, scores.rounded)),
        "prmse": metrics.prmse(scores.human, scores.second, scores.raw),
        "human_human": raters,
        "degradation": figures["qwk"] - raters["qwk"] if raters else math.nan,
        "degradation_raw": figures["qwk_raw"] - raters["qwk"] if raters else math.nan,
        "word_count_qwk": metrics.qwk(based.human, based.baseline) if len(based.raw) else math.nan,
        "interval_coverage": ratio(sum(covered), len(covered)),
        "needs_review": ratio(sum(result.needs_review for result in results), len(results)),
    }


def _agreement(scores: Scores) -> Figures:
    human, raw = scores.human, scores.raw
    return {
        "n": len(human),
        "qwk": metrics.qwk(human, scores.rounded),
        "qwk_raw": metrics.qwk(human, raw),
        **_matches(human, scores.rounded, scores.step),
        "r": metrics.correlation(human, raw),
        "rmse": math.sqrt(np.mean((human - raw) ** 2)),
        "smd": ratio(raw.mean() - human.mean(), spread(human)),
        "human_mean": float(human.mean()),
        "human_sd": spread(human),
        "system_mean": float(raw.mean()),
        "system_sd": spread(raw),
    }


def _matches(first: Floats, second: Floats, step: Floats) -> Figures:
    apart = np.abs(first - second) / step
    return {"exact": float(np.mean(apart < 1e-6)), "adjacent": float(np.mean(apart < 1 + 1e-6))}


def _between_raters(scores: Scores) -> Figures | None:
    double = scores.where(~np.isnan(scores.second))
    first, second = double.human, double.second
    if not len(first):
        return None
    pooled_spread = math.sqrt((spread(first) ** 2 + spread(second) ** 2) / 2)
    return {
        "n": len(first),
        "qwk": metrics.qwk(first, second),
        **_matches(first, second, double.step),
        "r": metrics.correlation(first, second),
        "smd": ratio(second.mean() - first.mean(), pooled_spread),
    }


def _subgroups(scores: Scores, labels: list[str]) -> dict[str, Figures]:
    def standardised(values: Floats) -> Floats:
        return (values - float(values.mean())) * ratio(1, spread(values))

    difference = standardised(scores.raw) - standardised(scores.human)
    groups = {}
    for label in sorted(set(labels)):
        members = np.array([other == label for other in labels])
        dsm = float(difference[members].mean())
        margin = 1.96 * spread(difference[members]) / math.sqrt(members.sum())
        groups[label] = _agreement(scores.where(members)) | {
            "dsm": dsm,
            "dsm_interval": [dsm - margin, dsm + margin],
        }
    return groups
