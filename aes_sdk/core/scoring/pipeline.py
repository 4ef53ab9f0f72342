"""The pipeline: from an essay's text to its Result, and on request to its Feedback.

    text -> prose -> one encoder pass -> the prompt's fit -> flags -> Result -> Feedback

Start at `_score_batch`. Threads and GPUs only decide how the essays are cut into batches.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from aes_sdk.core.estimators.estimate import Estimate, estimate_of
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.flags import Flag
from aes_sdk.core.grading import Grading, conversion
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.concerns import find_concerns, kinds_of
from aes_sdk.core.model.encoder import Encoded
from aes_sdk.core.prompts.diagnostics import FEWEST_TO_TRUST
from aes_sdk.core.prompts.fitted import FittedPrompt
from aes_sdk.core.prompts.learning import Scores
from aes_sdk.core.result import CriterionResult, FrozenDict, Result
from aes_sdk.core.scoring.flag_rules import Evidence, raised_flags, refusal_flags, result_flags
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.admission import Refusal, admit
from aes_sdk.core.text.document import Document, Ignored
from aes_sdk.core.text.prepared import Prose, without_repeats

_NEAR_ENOUGH = 0.05  # Of the range. On a fine scale, a score this near counts as the teacher's.
# The interval is only an estimate, so confidence is shrunk towards its usual value: by a fixed
# share, and by more when there are few grades.
_USUAL_CONFIDENCE, _LEAST_SHRINKAGE, _SHRINKAGE_ESSAYS = 0.45, 0.08, 3.5
_NO_CRITERIA: Mapping[str, CriterionResult] = FrozenDict()


@dataclass(frozen=True)
class Task:
    """With which model, on which prompt and on which scale to score."""

    bundle: Bundle
    prompt: FittedPrompt
    prompt_name: str | None
    grading: Grading
    calibrated: bool  # Whether `prompt` was fitted to grades on the essays' task.


class _Scored(NamedTuple):
    """A result, with what feedback needs of the work that led to it."""

    result: Result
    document: Document
    encoded: Encoded | None = None  # None if the essay was refused.
    raised: Sequence[Flag] = ()  # Also the flags that a teacher's grade has cleared.


def score_essays(texts: Sequence[object], task: Task, workers: Workers) -> list[Result]:
    """One result for each text, in order. A text that cannot be scored affects no other."""

    def score(batch: Sequence[object], workers: Workers) -> list[Result]:
        return [scored.result for scored in _score_batch(task, batch, workers)]

    return task.bundle.in_batches(score, texts, workers)


def explain_essays(texts: Sequence[object], task: Task, workers: Workers) -> list[Feedback]:
    """As `score_essays`, with each result inside its feedback."""
    return task.bundle.in_batches(partial(_explain_batch, task), texts, workers)


def _score_batch(
    task: Task, texts: Sequence[object], workers: Workers, predict: bool = False
) -> list[_Scored]:
    """Every step of scoring. With `predict`, the encoder's pass also finds the parts."""
    bundle, prompt = task.bundle, task.prompt

    # What depends only on the essay and the template. The graphs' work is kept in `bundle.cache`.
    admitted = [admit(text, prompt.template) for text in texts]
    essays = {prose: without_repeats(prose) for prose in admitted if isinstance(prose, Prose)}
    encodings = dict(zip(essays, bundle.encode([*essays.values()], workers, predict), strict=True))

    batch = []
    for prose in admitted:
        essay = essays[prose] if isinstance(prose, Prose) else None
        passages = find_concerns(prose.document, bundle.cache, essay)

        # What depends on the prompt's fit, and is quick to do again after a new grade.
        make_result = partial(
            Result,
            scale=task.grading.scale,
            prompt=task.prompt_name,
            model=bundle.model_id,
            revision=prompt.revision,
            concerns=kinds_of(passages),
            passages=tuple(passages),
        )
        if isinstance(prose, Refusal):
            flags = refusal_flags(prose, prompt, bool(passages))
            result = make_result(flags=flags, error=prose.error, ignored=_ignored(prose.document))
            batch.append(_Scored(result, prose.document))
            continue
        essay, encoded = essays[prose], encodings[prose]
        estimate = estimate_of(prompt.estimator, bundle, encoded)
        grade = prompt.grades.get(prose.fingerprint) if prompt.grades else None
        total, criteria = _scores(estimate, prompt, grade, task.grading)
        evidence = Evidence(essay, encoded, estimate, bool(passages), total.graded, task.calibrated)
        raised = raised_flags(evidence, prompt, bundle.manifest)
        result = make_result(
            score=total.score,
            raw=total.raw,
            interval=total.interval,
            confidence=total.confidence,
            label=total.label,
            points=total.score if task.grading.points else None,
            graded=total.graded,
            criteria=criteria,
            flags=result_flags(raised, total.graded),
            words=len(encoded.essay.words),
            ignored=_ignored(prose.document, bool(essay.repeats), bool(encoded.essay.padding)),
        )
        batch.append(_Scored(result, prose.document, encoded, raised))
    return batch


def _explain_batch(task: Task, texts: Sequence[object], workers: Workers) -> list[Feedback]:
    # Imported here, so that scoring does not load the feedback's rules and word lists.
    from aes_sdk.core.feedback.assemble import with_score, without_score

    batch = []
    for result, document, encoded, raised in _score_batch(task, texts, workers, predict=True):
        if encoded is None:
            batch.append(without_score(task.bundle, document, result))
            continue
        batch.append(
            with_score(task.bundle, task.prompt, encoded, raised, result, task.grading, workers)
        )
    return batch


def _ignored(document: Document, repeats: bool = False, padding: bool = False) -> tuple[str, ...]:
    """The kinds of passage that were left out, in the order of `Ignored`."""
    kinds = {span.kind for span in document.spans}
    if repeats:
        kinds.add(Ignored.REPEAT)
    if padding:
        kinds.add(Ignored.PADDING)
    return tuple(kind.value for kind in Ignored if kind in kinds) if kinds else ()


def _scores(
    estimate: Estimate, prompt: FittedPrompt, grade: Scores | None, wanted: Grading
) -> tuple[CriterionResult, Mapping[str, CriterionResult]]:
    """The total on the wanted scale, and each criterion's score. `grade` is the teacher's."""
    rubric = prompt.rubric
    if not rubric.names:
        total = _score(estimate, rubric.total, prompt, grade[0] if grade else None)
        is_rounded, criteria = total.graded, _NO_CRITERIA
    else:
        given = grade or [None] * len(rubric.names)
        every = zip(estimate.criteria, rubric.gradings, given, strict=True)
        each = [_score(part, grading, prompt, score) for part, grading, score in every]
        # The total is what the criteria add up to, as the teacher and the LMS will check.
        total = _total(estimate, each, prompt)
        is_rounded, criteria = True, FrozenDict(zip(rubric.names, each, strict=True))
    if wanted is not rubric.total and wanted != rubric.total:
        total = _converted(total, estimate, prompt, wanted, is_rounded)
    return total, criteria


def _score(
    estimate: Estimate, grading: Grading, prompt: FittedPrompt, grade: float | None
) -> CriterionResult:
    centre = min(max(estimate.score, 0.0), 1.0)
    raw = grading.from_unit(centre)
    score = grading.nearest(raw) if grade is None else grade
    return CriterionResult(
        score,
        raw,
        _interval(estimate, prompt, grading.from_unit, centre, score),
        grading.scale,
        grading.label(score),
        _confidence(estimate, grading, score, prompt) if grade is None else 1.0,
        grade is not None,
    )


def _total(
    estimate: Estimate, each: list[CriterionResult], prompt: FittedPrompt
) -> CriterionResult:
    rubric = prompt.rubric
    grading, graded = rubric.total, all(part.graded for part in each)
    score = rubric.total_of(part.score for part in each)
    raw = rubric.total_of(part.raw for part in each)
    confidence = 1.0 if graded else _confidence(estimate, grading, score, prompt)
    interval = _interval(estimate, prompt, grading.from_unit, grading.to_unit(raw), score)
    return CriterionResult(score, raw, interval, grading.scale, None, confidence, graded)


def _converted(
    total: CriterionResult, estimate: Estimate, prompt: FittedPrompt, wanted: Grading, rounded: bool
) -> CriterionResult:
    """A teacher's grade, a sum of criteria or a score under cut-offs converts after rounding."""
    rubric, given = prompt.rubric, prompt.rubric.total
    centre = given.to_unit(total.raw) if rubric.names else min(max(estimate.score, 0.0), 1.0)
    convert = conversion(given, wanted)
    raw = convert.raw(centre)
    score = convert.score(total.score) if rounded or convert.cutoffs else wanted.nearest(raw)
    interval, label = _interval(estimate, prompt, convert.raw, centre, score), wanted.label(score)
    return replace(total, score=score, raw=raw, interval=interval, scale=wanted.scale, label=label)


def _interval(
    estimate: Estimate,
    prompt: FittedPrompt,
    from_unit: Callable[[float], float],
    centre: float,
    score: float,
) -> tuple[float, float]:
    """Around `centre`, which is on 0-1, and wide enough to hold the score."""
    margin = estimate.margin * prompt.interval_factor
    low, high = from_unit(centre - margin), from_unit(centre + margin)
    return min(low, high, score), max(low, high, score)  # A conversion may reverse the order.


def _confidence(estimate: Estimate, grading: Grading, score: float, prompt: FittedPrompt) -> float:
    steps = grading.steps
    reach = (math.floor(_NEAR_ENOUGH * steps + 1e-9) + 0.5) / steps
    chance = estimate.chance(grading.to_unit(score), reach, 1 / steps, prompt.interval_factor)
    graded = max(prompt.graded, FEWEST_TO_TRUST)
    shrinkage = _LEAST_SHRINKAGE + _SHRINKAGE_ESSAYS / (_SHRINKAGE_ESSAYS + graded)
    return round(chance + shrinkage * (_USUAL_CONFIDENCE - chance), 4)
