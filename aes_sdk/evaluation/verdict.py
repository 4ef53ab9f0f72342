"""Holds an evaluation against the thresholds of Williamson, Xi and Breyer (2012)."""

import math
from collections.abc import Iterator

from aes_sdk.evaluation.figures import Measured
from aes_sdk.evaluation.results import Check, Figures, Outcome, Verdict

MIN_QWK, MAX_DEGRADATION, MAX_SMD, MAX_DSM = 0.70, 0.10, 0.15, 0.10
# With fewer essays, chance alone would decide a check.
MIN_ESSAYS = 30

_HEADLINES: dict[Outcome, str] = {
    "pass": "These scores meet the usual thresholds on this sample.",
    "fail": "These scores do not meet the usual thresholds. Do not rely on them alone.",
    "inconclusive": "This sample cannot show whether the scores can be trusted.",
}


def judge(measured: Measured, flattered: bool = False) -> Verdict:
    """Figures that are `flattered`, by essays that shaped the model, can fail but cannot pass."""
    checks = list(_checks(measured.overall, "overall"))
    if len(measured.prompts) > 1:
        # Pooling prompts of different difficulty flatters QWK, so each must pass alone.
        for name, prompt in measured.prompts.items():
            checks += _checks(prompt, f"prompt {name}")
    for column, groups in measured.groups.items():
        checks += [
            _check("subgroup", f"{column}: {name}", group.dsm, -MAX_DSM, MAX_DSM, group.n)
            for name, group in groups.items()
        ]
    outcome: Outcome = "inconclusive"
    if any(check.passed is False for check in checks):
        outcome = "fail"
    elif checks[0].passed and not flattered:
        outcome = "pass"
    return Verdict(
        outcome=outcome,
        summary=_HEADLINES[outcome],
        checks=tuple(checks),
        cautions=tuple(_cautions(measured, checks)) if measured.overall.n else (),
    )


def _checks(figures: Figures, scope: str) -> Iterator[Check]:
    # Against human scores that never vary, QWK is 0 whatever the system does.
    agreement = figures.qwk if figures.human_sd > 0 else math.nan
    yield _check("qwk", scope, agreement, MIN_QWK, math.inf, figures.n)
    yield _check("smd", scope, figures.smd, -MAX_SMD, MAX_SMD, figures.n)
    if raters := figures.human_human:
        drop = figures.degradation
        yield _check("degradation", scope, drop, -MAX_DEGRADATION, math.inf, raters.n)


def _check(name: str, scope: str, value: float, low: float, high: float, n: int) -> Check:
    judged = n >= MIN_ESSAYS and not math.isnan(value)
    return Check(
        name=name,
        scope=scope,
        value=value,
        threshold=f"at least {low:.2f}" if math.isinf(high) else f"within ±{high:.2f}",
        n=n,
        passed=low <= value <= high if judged else None,
    )


def _cautions(measured: Measured, checks: list[Check]) -> Iterator[str]:
    overall = measured.overall
    if unjudged := sum(check.passed is None for check in checks):
        yield (
            f"{unjudged} check(s) were not judged: they rest on fewer than {MIN_ESSAYS} essays, "
            "or on scores that do not vary."
        )
    low, high = overall.qwk_interval
    if low < MIN_QWK < high:
        yield (
            f"QWK could be anywhere from {low:.2f} to {high:.2f}, on either side of the "
            "threshold. More graded essays would settle it."
        )
    if overall.word_count_qwk >= overall.qwk:
        yield "Counting words agrees with the human scores at least as well as these scores do."
    if not overall.human_human:
        yield "With no second rater, the scores were not compared with agreement between people."
    if not measured.groups:
        yield "No groups of students were compared, so this says nothing about fairness."
