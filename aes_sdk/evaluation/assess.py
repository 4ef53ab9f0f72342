"""From a sample to its evaluation: figures, the verdict on them, and notes on the sample.

The thresholds are those of Williamson, Xi and Breyer (2012).
"""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from aes_sdk.core.errors import PYTHON, Problem, Wording
from aes_sdk.core.flags import Flag
from aes_sdk.core.scale import on_grid
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.evaluation.figures import Measured, measure
from aes_sdk.evaluation.results import (
    Check,
    Evaluation,
    Figures,
    LeftOut,
    Seen,
    Verdict,
    VerdictOutcome,
)
from aes_sdk.evaluation.sample import Cause, Omitted, Sample
from aes_sdk.formats.essays import some_of

MIN_QWK, MAX_DEGRADATION, MAX_SMD, MAX_DSM = 0.70, 0.10, 0.15, 0.10
MIN_ESSAYS = 30  # With fewer, chance alone would decide a check.
# Above this share of validation essays in the sample, a pass could be due to leakage.
_HARMLESS_SHARE = 0.1

_HEADLINES: dict[VerdictOutcome, str] = {
    "pass": "These scores meet the usual thresholds on this sample.",
    "fail": "These scores do not meet the usual thresholds. Do not rely on them alone.",
    "inconclusive": "This sample cannot show whether the scores can be trusted.",
}
_LEARNED_FROM = {
    Cause.GRADED: "the prompt's own graded essays",
    Cause.TRAINED_ON: "the model's training essays",
}
_LEFT_OUT = {
    (Cause.UNREADABLE, Cause.NO_SCORE): "with no human or system score",
    (Cause.NO_ESSAY,): "whose essay is a link, a picture, without words or too long",
}
_NO_MODEL_TO_ASK = Problem(
    "training_essays_unknown",
    "Scores alone do not tell which essays trained the model.",
    "If it is your own, leave those out yourself.",
)


class Training:
    """Estimates leakage from validation essays that an older bundle has no hashes of."""

    def __init__(self, engine: Engine) -> None:
        facts = engine.bundle.manifest.provenance
        self._trained: int = facts.get("training_essays", 1)
        # Validation essays matter only if they chose the epoch. Older bundles lack their hashes.
        missing = facts.get("validation_qwk_by_epoch") and "seen_essays" not in engine.bundle.arrays
        self._unrecorded: int = facts.get("validation_essays", 0) if missing else 0
        caveat = (
            f"This model holds no record of the {self._unrecorded:,} validation essays that chose "
            "its epoch. If they are among these, the figures are too good."
        )
        self.caveat = caveat if self._unrecorded else None

    def leak_warning(self, found: int, others: int) -> str | None:
        """A warning if, given the training essays `found`, many `others` may be validation essays.

        Validation essays are split off the training file, so they come with it in proportion.
        """
        likely = min(round(found * self._unrecorded / self._trained), self._unrecorded, others)
        if likely <= _HARMLESS_SHARE * others:
            return None
        return (
            f"About {likely:,} of the {others:,} other(s) may be the validation essays that chose "
            "the model's epoch, so they cannot earn a pass. Use a file with no training essays."
        )


def assess(
    sample: Sample,
    system: str,
    training: Training | None = None,
    criteria: Mapping[str, Sample] | None = None,
    wording: Wording = PYTHON,
) -> Evaluation:
    """Evaluate a sample. `training` is given if a model has just scored the essays."""
    measured = measure(sample)
    trained_on = len(sample.omitted_for(Cause.TRAINED_ON))
    leak = training.leak_warning(trained_on, len(sample.rows)) if training else None
    warnings = tuple(map(wording, [*_warnings(sample), *([leak] if leak else [])]))
    return Evaluation(
        system=system,
        verdict=_verdict(measured, can_pass=leak is None),
        **measured._asdict(),
        left_out=tuple(LeftOut(row.id, wording(row.reason)) for row in sample.omitted),
        notes=(*warnings, *map(wording, _notes(sample))),
        criteria={name: measure(s).overall for name, s in (criteria or {}).items() if s.rows},
        seen=Seen(
            graded=len(sample.omitted_for(Cause.GRADED)),
            training=trained_on if training else None,
            warnings=warnings,
            caveat=training.caveat if training else wording(_NO_MODEL_TO_ASK),
        ),
    )


def _verdict(measured: Measured, *, can_pass: bool) -> Verdict:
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
    outcome: VerdictOutcome = "inconclusive"
    if any(check.passed is False for check in checks):
        outcome = "fail"
    elif checks[0].passed and can_pass:
        outcome = "pass"
    cautions = tuple(_cautions(measured, checks)) if measured.overall.n else ()
    summary = _HEADLINES[outcome]
    return Verdict(outcome=outcome, summary=summary, checks=tuple(checks), cautions=cautions)


def _checks(figures: Figures, scope: str) -> Iterator[Check]:
    # Against human scores that never vary, QWK is 0 whatever the system does.
    agreement = figures.qwk if figures.human_sd > 0 else math.nan
    yield _check("qwk", scope, agreement, MIN_QWK, math.inf, figures.n)
    yield _check("smd", scope, figures.smd, -MAX_SMD, MAX_SMD, figures.n)
    if raters := figures.human_human:
        drop = figures.degradation
        yield _check("degradation", scope, drop, -MAX_DEGRADATION, math.inf, raters.n)


def _check(name: str, scope: str, value: float, low: float, high: float, n: int) -> Check:
    threshold = f"at least {low:.2f}" if math.isinf(high) else f"within ±{high:.2f}"
    passed = low <= value <= high if n >= MIN_ESSAYS and not math.isnan(value) else None
    return Check(name=name, scope=scope, value=value, threshold=threshold, n=n, passed=passed)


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
    if unsure := [
        f"{column}: {name}"
        for column, groups in measured.groups.items()
        for name, group in groups.items()
        if group.n >= MIN_ESSAYS
        and abs(group.dsm) > MAX_DSM
        and group.dsm_interval[0] < MAX_DSM
        and group.dsm_interval[1] > -MAX_DSM
    ]:
        yield (
            f"The true difference may be within the limit for {some_of(unsure)}. More graded "
            "essays from such a group would settle it."
        )
    if overall.word_count_qwk >= overall.qwk:
        yield "Counting words agrees with the human scores at least as well as these scores do."
    if not overall.human_human:
        yield "With no second rater, the scores were not compared with agreement between people."
    if not measured.groups:
        yield "No groups of students were compared, so this says nothing about fairness."


def _warnings(sample: Sample) -> Iterator[str]:
    """Warnings of essays left out because the system learned from them or gave their grades."""
    count = len(sample.rows)
    rest = f"The figures rest on {count} other(s)." if count else "No other essay is left."
    for cause, essays in _LEARNED_FROM.items():
        if seen := sample.omitted_for(cause):
            yield (
                f"{len(seen)} essay(s) are among {essays}. Agreement on them proves nothing, so "
                f"they were left out {_ids(seen)}. {rest} Evaluate on essays that it has not seen."
            )
    if returned := sample.omitted_for(Cause.RETURNED):
        yield Problem(
            "returned_grades",
            f"{len(returned)} grade(s) are the program's own, from an upload, and were left out "
            f"{_ids(returned)}.",
            "If you gave or checked them, add {all_rows}.",
        )


def _notes(sample: Sample) -> Iterator[str]:
    """Other facts about the sample that affect the figures."""
    rows = sample.rows
    if sample.scales_inferred:
        found = "Each prompt's scale" if sample.mixed_scales else f"The scale {rows[0].scale}"
        yield Problem("scale_inferred", f"{found} was taken from the scores.", "{scale} sets it.")
    kinds = {kind: sample.omitted_for(*causes) for causes, kind in _LEFT_OUT.items()}
    for row in sample.omitted_for(Cause.CODE):
        kinds.setdefault(f"with {row.reason.removeprefix('It has ')[:-1]}", []).append(row)
    for kind, omitted in kinds.items():
        if omitted:
            yield f"Left out {len(omitted)} row(s) {kind} {_ids(omitted)}."
    if sample.mixed_scales:
        yield "The prompts have different scales. Overall and group figures use scores put on 0-1."
    if between := sum(not on_grid(np.array(row.human), row.scale) for row in rows):
        yield Problem(
            "scores_between_steps",
            f"{between} human score(s) lie between the steps of the scale and can never be matched "
            "exactly.",
            "If you grade in smaller steps, give {scale} that step.",
        )
    scores = [(row.predicted, *row.scale) for row in rows]
    if beyond := sum(not low - step <= score <= high + step for score, low, high, step in scores):
        yield (
            f"{beyond} predicted score(s) lie more than a step outside the scale and were cut off "
            "at its ends. Check that both columns use the same scale."
        )
    if rows and not any(row.words for row in rows):
        yield "The file holds no essays, so there is no word-count baseline."
    if general := sum(Flag.UNCALIBRATED in row.result.flags for row in rows if row.result):
        yield Problem(
            "uncalibrated_scores",
            f"{general} essay(s) were scored without graded essays for their prompt.",
            "Add some with {add_prompt}, and name the prompt with {prompt}.",
        )


def _ids(omitted: list[Omitted]) -> str:
    return f"(id {some_of([row.id for row in omitted])})"
