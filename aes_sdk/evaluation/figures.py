"""The figures of an evaluation, as RSMTool defines them. evaluation.md has each formula."""

import math
from typing import Any, NamedTuple

import numpy as np

from aes_sdk.core import metrics
from aes_sdk.core.metrics import ratio, spread
from aes_sdk.core.scale import Floats, snap, span, to_unit
from aes_sdk.evaluation.results import (
    Agreement,
    Figures,
    GroupFigures,
    OverallFigures,
    RaterAgreement,
)
from aes_sdk.evaluation.sample import Rated, Sample

_TRIM = 0.4998  # Steps beyond each end of the scale at which unrounded scores are cut off.
_BASELINE_FOLDS = 5
_SAME = 1e-6  # In steps.
_FIELDS = [(name, float) for name in ("human", "second", "raw", "rounded", "baseline", "step")]
_Scores = np.recarray[Any, Any]  # With those fields. Scores on different scales are mapped to 0-1.


class Measured(NamedTuple):
    """Every figure of a sample."""

    overall: OverallFigures
    prompts: dict[str, Figures]
    groups: dict[str, dict[str, GroupFigures]]


def measure(sample: Sample) -> Measured:
    """Compute all figures. With no rows, every figure is undefined."""
    if not sample.rows:
        return Measured(OverallFigures(n=0), {}, {name: {} for name in sample.group_names})
    prompts, mixed = sample.by_prompt(), sample.mixed_scales
    rows = [row for part in prompts.values() for row in part]
    parts = [_scores_of(part, mixed) for part in prompts.values()]
    pooled = np.concatenate(parts).view(np.recarray)
    by_prompt = {name: _figures(_scores_of(part), part) for name, part in prompts.items()}
    mean = metrics.fisher_mean(figures.qwk for figures in by_prompt.values())
    overall = OverallFigures(**vars(_figures(pooled, rows)), qwk_prompt_mean=mean)
    groups = {
        name: _subgroups(pooled, [row.groups[index] for row in rows])
        for index, name in enumerate(sample.group_names)
    }
    return Measured(overall, by_prompt, groups)


def _scores_of(rows: list[Rated], on_unit_scale: bool = False) -> _Scores:
    """The scores of rows that share one prompt, and so one scale."""
    scale = rows[0].scale
    human, second, raw = np.array([(row.human, row.second, row.predicted) for row in rows]).T
    raw = raw.clip(scale.min - _TRIM * scale.step, scale.max + _TRIM * scale.step)
    columns = [human, second, raw, snap(raw, scale), _word_count_baseline(rows, human)]
    step = scale.step
    if on_unit_scale:
        columns, step = [to_unit(values, scale) for values in columns], step / span(scale)
    return np.rec.fromarrays([*columns, np.full(len(rows), step)], dtype=_FIELDS)


def _word_count_baseline(rows: list[Rated], human: Floats) -> Floats:
    """Cross-validated within the prompt, so that the baseline never sees the score it predicts."""
    predicted = np.full(len(rows), math.nan)
    words = np.array([row.words for row in rows], dtype=np.float64)
    if len(rows) >= _BASELINE_FOLDS and words.any():
        folds = np.random.default_rng(0).permutation(len(rows)) % _BASELINE_FOLDS
        for fold in range(_BASELINE_FOLDS):
            held = folds == fold
            known = words[~held], human[~held]
            predicted[held] = metrics.word_count_scores(*known, words[held], rows[0].scale)
    return predicted


def _figures(scores: _Scores, rows: list[Rated]) -> Figures:
    agreement, raters = _agreement(scores), _between_raters(scores)
    results = [(row.human, row.result) for row in rows if row.result]
    covered = [r.interval[0] <= human <= r.interval[1] for human, r in results if r.interval]
    based = scores[~np.isnan(scores.baseline)]
    return Figures(
        **vars(agreement),
        scale=rows[0].scale if len({row.scale for row in rows}) == 1 else None,
        qwk_interval=metrics.qwk_interval(scores.human, scores.rounded),
        prmse=metrics.prmse(scores.human, scores.second, scores.raw),
        human_human=raters,
        degradation=agreement.qwk - raters.qwk if raters else math.nan,
        degradation_raw=agreement.qwk_raw - raters.qwk if raters else math.nan,
        word_count_qwk=metrics.qwk(based.human, based.baseline) if len(based.raw) else math.nan,
        interval_coverage=ratio(sum(covered), len(covered)),
        needs_review=ratio(sum(result.needs_review for _, result in results), len(results)),
    )


def _agreement(scores: _Scores) -> Agreement:
    human, raw = scores.human, scores.raw
    return Agreement(
        n=len(human),
        qwk=metrics.qwk(human, scores.rounded),
        qwk_raw=metrics.qwk(human, raw),
        exact=_share_within(0, human, scores.rounded, scores.step),
        adjacent=_share_within(1, human, scores.rounded, scores.step),
        r=metrics.correlation(human, raw),
        rmse=math.sqrt(np.mean((human - raw) ** 2)),
        smd=ratio(raw.mean() - human.mean(), spread(human)),
        human_mean=float(human.mean()),
        human_sd=spread(human),
        system_mean=float(raw.mean()),
        system_sd=spread(raw),
    )


def _share_within(steps: int, first: Floats, second: Floats, step: Floats) -> float:
    return float(np.mean(np.abs(first - second) / step < steps + _SAME))


def _between_raters(scores: _Scores) -> RaterAgreement | None:
    double = scores[~np.isnan(scores.second)]
    first, second = double.human, double.second
    if not len(first):
        return None
    pooled_spread = math.sqrt((spread(first) ** 2 + spread(second) ** 2) / 2)
    return RaterAgreement(
        n=len(first),
        qwk=metrics.qwk(first, second),
        exact=_share_within(0, first, second, double.step),
        adjacent=_share_within(1, first, second, double.step),
        r=metrics.correlation(first, second),
        smd=ratio(second.mean() - first.mean(), pooled_spread),
    )


def _subgroups(scores: _Scores, labels: list[str]) -> dict[str, GroupFigures]:
    def standardised(values: Floats) -> Floats:
        return (values - float(values.mean())) * ratio(1, spread(values))

    difference = standardised(scores.raw) - standardised(scores.human)
    groups = {}
    for label in sorted(set(labels)):
        members = np.array([other == label for other in labels])
        dsm = float(difference[members].mean())
        margin = 1.96 * spread(difference[members]) / math.sqrt(members.sum())
        agreement, interval = _agreement(scores[members]), (dsm - margin, dsm + margin)
        groups[label] = GroupFigures(**vars(agreement), dsm=dsm, dsm_interval=interval)
    return groups
