"""The pipeline: from an essay's text to its Result, and on request to its Feedback.

    text -> prose -> one encoder pass -> the prompt's fit -> flags -> Result -> Feedback

Start at `_score_batch`. Threads and GPUs only decide how the essays are cut into batches.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.flags import Flag
from aes_sdk.core.grading import Grading
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.concerns import find_concerns, kinds_of
from aes_sdk.core.model.encoder import Encoded
from aes_sdk.core.prompts.fitted import FittedPrompt
from aes_sdk.core.result import Result
from aes_sdk.core.scoring.flag_rules import Evidence, raised_flags, refusal_flags, result_flags
from aes_sdk.core.scoring.scores import scores_of
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.admission import Refusal, admit
from aes_sdk.core.text.document import Document, Ignored
from aes_sdk.core.text.prepared import Prose, without_repeats


@dataclass(frozen=True)
class Task:
    """With which model, on which prompt and on which scale to score."""

    bundle: Bundle
    prompt: FittedPrompt
    prompt_name: str | None
    grading: Grading
    calibrated: bool  # Whether `prompt` was fitted to grades on the essays' own prompt.


class _Scored(NamedTuple):
    """A result, with what feedback needs of the work that led to it."""

    result: Result
    document: Document
    encoded: Encoded | None = None  # None if the essay was refused.
    raised: Sequence[Flag] = ()  # Also the flags that a teacher's grade has cleared.


def score_essays(texts: Sequence[object], task: Task, workers: Workers) -> list[Result]:
    """One result for each text, in order. A text that cannot be scored affects only its own."""

    def score(batch: Sequence[object], workers: Workers) -> list[Result]:
        return [scored.result for scored in _score_batch(task, batch, workers)]

    return task.bundle.in_batches(score, texts, workers)


def explain_essays(texts: Sequence[object], task: Task, workers: Workers) -> list[Feedback]:
    """As `score_essays`, with each result inside its feedback."""
    return task.bundle.in_batches(partial(_explain_batch, task), texts, workers)


def _score_batch(
    task: Task, texts: Sequence[object], workers: Workers, predict: bool = False
) -> list[_Scored]:
    """Every step of scoring. With `predict`, the encoder's pass also finds parts and mistakes."""
    bundle, prompt = task.bundle, task.prompt

    # What depends only on the essay and the template. The graphs' work is kept in `bundle.cache`.
    admitted = [admit(text, prompt.template) for text in texts]
    essays = [without_repeats(prose) for prose in admitted if isinstance(prose, Prose)]
    encodings = zip(essays, bundle.encode(essays, workers, predict), strict=True)
    concerns = [find_concerns(prose.document, bundle.cache) for prose in admitted]

    # What depends on the prompt's fit.
    batch = []
    for prose, passages in zip(admitted, concerns, strict=True):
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
        essay, encoded = next(encodings)
        estimate = prompt.estimator.estimate(bundle.read(encoded.embedding[None]).of_essay(0))
        grade = prompt.grades.get(prose.fingerprint) if prompt.grades else None
        total, criteria = scores_of(estimate, prompt, grade, task.grading)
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
        batch.append(with_score(task.bundle, task.prompt, encoded, raised, result, task.grading))
    return batch


def _ignored(document: Document, repeats: bool = False, padding: bool = False) -> tuple[str, ...]:
    """The kinds of passage that were left out, in the order of `Ignored`."""
    kinds = {span.kind for span in document.spans}
    if repeats:
        kinds.add(Ignored.REPEAT)
    if padding:
        kinds.add(Ignored.PADDING)
    return tuple(kind.value for kind in Ignored if kind in kinds) if kinds else ()
