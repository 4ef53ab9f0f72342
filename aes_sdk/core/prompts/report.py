"""What the SDK tells about a prompt: its facts, and its agreement with the teacher."""

from dataclasses import dataclass, field, is_dataclass, replace
from typing import Any

import numpy as np

from aes_sdk.core import metrics
from aes_sdk.core.estimators.fitting import FEWEST_TO_FIT
from aes_sdk.core.prompts.analysis import AnalysedEssays
from aes_sdk.core.prompts.definition import Answer, Definition, WordLimits
from aes_sdk.core.prompts.diagnostics import FEWEST_TO_TRUST, data_warnings, why_unreliable
from aes_sdk.core.prompts.validation import Agreement, CriterionReport
from aes_sdk.core.rubric import Criterion, Descriptions, Rubric
from aes_sdk.core.scale import Scale, format_number

GOOD_START = 25
_GOOD_QWK, _FAIR_QWK = 0.7, 0.5
_FINE_STEPS = 10


@dataclass(frozen=True, kw_only=True)
class PromptInfo:
    """A prompt that a Scorer knows. `essays` counts its graded essays, and `ungraded` the rest."""

    name: str
    scale: Scale  # With criteria, the total's.
    essays: int
    bundled: bool  # Part of the model, not added by the user.
    title: str | None = None
    assignment: str | None = None
    levels: tuple[str, ...] = ()
    points: tuple[float, ...] = ()  # Of each level, if they were given.
    criteria: tuple[Criterion, ...] = ()
    words: WordLimits | None = None
    typical: tuple[float, float] | None = None
    answer: Answer | None = None  # The model answer, or the key points.
    source: tuple[str, ...] = field(default=(), repr=False)
    descriptions: Descriptions | None = field(default=None, hash=False)  # Of a single scale.
    ungraded: int = 0
    ids: tuple[str, ...] = field(default=(), repr=False)  # The graded essays' ids.
    ungraded_ids: tuple[str, ...] = field(default=(), repr=False)
    revision: str | None = None  # The same as in its results.

    def to_dict(self) -> dict[str, Any]:
        """Its fields in plain JSON types."""
        return {name: _as_json(value) for name, value in vars(self).items()}


@dataclass(frozen=True, kw_only=True)
class PromptReport(PromptInfo):
    """`qwk` is cross-validated, with its 95% interval. Both are None if all scores are equal."""

    qwk: float | None
    qwk_interval: tuple[float, float] | None
    warnings: tuple[str, ...]
    template: str | None = None
    shared_lines: tuple[str, ...] = ()  # Lines in most essays, which are not scored.
    reliable: bool = True  # If not, every score on this prompt needs review.
    lowest_is_best: bool = False
    exact: float | None = None  # The share of essays that got the teacher's score.
    adjacent: float | None = None  # The share that came within one step of it.
    rater_qwk: float | None = None  # Between the first two raters, where there are two.
    corrections: int = 0  # How many of `essays` are corrections.
    by_criterion: tuple[CriterionReport, ...] = ()
    summary: str = ""  # The agreement and what it means, in a teacher's words.


def rubric_of(info: PromptInfo) -> Rubric:
    """The reverse of `rubric_fields`."""
    if info.criteria:
        return Rubric.of(None, info.criteria)
    with_points = dict(zip(info.levels, info.points, strict=False))
    return Rubric.of(with_points or info.levels or info.scale).described(info.descriptions)


def _as_json(value: Any) -> Any:
    if is_dataclass(value):
        return {name: _as_json(item) for name, item in vars(value).items()}
    if isinstance(value, dict):
        return {str(key): item for key, item in value.items()}
    return list(map(_as_json, value)) if isinstance(value, tuple) else value


def rubric_fields(rubric: Rubric) -> dict[str, Any]:
    """The fields of a PromptInfo that tell how it is graded."""
    total = rubric.total
    grading = {"scale": total.scale, "levels": total.levels, "points": total.points}
    return grading | {"criteria": rubric.criteria, "descriptions": rubric.scale_descriptions}


def info_of(prompt: Definition) -> PromptInfo:
    """Describe a prompt, as far as that is possible without a model."""
    graded = tuple(entry.known_as for entry in prompt.entries if entry.is_graded)
    ungraded = tuple(entry.known_as for entry in prompt.entries if not entry.is_graded)
    return PromptInfo(
        name=prompt.name,
        essays=len(graded),
        bundled=False,
        assignment=prompt.assignment,
        words=prompt.words,
        typical=prompt.typical,
        answer=prompt.answer,
        source=prompt.source,
        ungraded=len(ungraded),
        ids=graded,
        ungraded_ids=ungraded,
        revision=prompt.revision,
        **rubric_fields(prompt.rubric),
    )


def report_on(
    prompt: Definition, analysis: AnalysedEssays, agreement: Agreement, language: str | None
) -> PromptReport:
    """The report under a model that reads `language`. Essays that were refused do not count."""
    usable = [entry for entry in prompt.entries if entry.digest in analysis.essays]
    graded = [entry for entry in usable if entry.is_graded]
    unreliable = why_unreliable(prompt, analysis, agreement, language)
    counted = replace(info_of(prompt), essays=len(graded), ungraded=len(usable) - len(graded))
    return PromptReport(
        **vars(counted),
        qwk=agreement.qwk,
        qwk_interval=agreement.qwk_interval,
        warnings=(*filter(None, [unreliable]), *data_warnings(prompt, analysis)),
        template=prompt.template,
        shared_lines=analysis.shared_lines,
        reliable=unreliable is None,
        lowest_is_best=agreement.lowest_is_best,
        exact=agreement.exact,
        adjacent=agreement.adjacent,
        rater_qwk=_rater_qwk(prompt),
        corrections=sum(entry.is_correction for entry in graded),
        by_criterion=agreement.criteria,
        summary=_summary(agreement, prompt, unreliable is None),
    )


def _rater_qwk(prompt: Definition) -> float | None:
    rubric = prompt.rubric
    twice = [entry.grade for entry in prompt.entries if all(len(s) > 1 for s in entry.grade)]
    if len(twice) < FEWEST_TO_FIT:
        return None
    units = [[rubric.units(tuple((s[i],) for s in grade)) for grade in twice] for i in (0, 1)]
    qwk = metrics.qwk(*np.array(units) @ rubric.shares)
    return None if np.isnan(qwk) else qwk


def _summary(agreement: Agreement, prompt: Definition, reliable: bool) -> str:
    count, qwk = agreement.essays, agreement.qwk
    if count < FEWEST_TO_FIT and prompt.answer:
        return (
            "With fewer than three grades to learn from, an answer is scored by how much of yours "
            "it has. One that is right in other words scores low. Grade some before scores count."
        )
    if count < FEWEST_TO_FIT:
        return (
            "With fewer than three grades to learn from, the class is graded on a curve: the order "
            "is the model's own, and the level is a guess. Grade some essays before scores count."
        )
    if qwk is None or agreement.qwk_interval is None:
        return "All your scores are equal, so nothing shows what earns more or less."
    figures = f"Tried on each of your {count} graded essays without having seen its grade, it "
    figures += _in_figures(agreement, prompt.rubric)
    if not reliable or count < FEWEST_TO_TRUST:
        meaning = "That cannot be relied on yet, so every score needs review."
    elif qwk < _FAIR_QWK:
        meaning = "That is weak agreement: use the scores only to sort the pile, and read each."
    elif qwk < _GOOD_QWK:
        meaning = "That is fair agreement: take the scores as a draft, and check the least sure."
    elif agreement.qwk_interval[0] < _FAIR_QWK:
        meaning = "That looks good, but rests on few essays: grade more to be sure."
    else:
        meaning = "That is good agreement. Still read the flagged and the least sure."
    return f"{figures} {meaning}"


def _in_figures(agreement: Agreement, rubric: Rubric) -> str:
    """Word the agreement. On a fine scale exact agreement says little, so give the usual error."""
    yours = "total" if rubric.names else "score"

    def amount(count: float) -> str:
        unit = "level" if rubric.total.levels else "point"
        return f"one {unit}" if count == 1 else f"{format_number(count)} {unit}s"

    if rubric.total.steps >= _FINE_STEPS and not agreement.usual_miss:
        return f"gave your {yours} exactly at least four times in five."
    if rubric.total.steps >= _FINE_STEPS:
        return f"was within {amount(agreement.usual_miss)} of your {yours} four times in five."
    exact = f"gave your {yours} {agreement.exact:.0%} of the time"
    if rubric.total.steps == 1:
        return f"{exact}."
    step = amount(rubric.total.grid.step)
    return f"{exact}, and was within {step} {agreement.adjacent:.0%} of the time."
