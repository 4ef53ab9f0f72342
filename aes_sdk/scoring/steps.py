"""An essay's way from text to Result."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from aes_sdk.flags import Flag
from aes_sdk.model.bundle import Bundle, Unpadded
from aes_sdk.prompts.fitted import FittedPrompt
from aes_sdk.result import Result
from aes_sdk.scale import Scale, from_unit, snap_one, to_unit
from aes_sdk.scoring.flag_rules import all_flags, refusal_flags, text_flags
from aes_sdk.system.threads import Workers
from aes_sdk.text.admission import Refusal, admit
from aes_sdk.text.document import Document, Ignored
from aes_sdk.text.prepared import Prepared, Prose, without_repeats

_FLAGS, _KINDS = tuple(Flag), tuple(Ignored)


@dataclass(frozen=True)
class Task:
    """With which model, on which prompt and on which scale to score."""

    bundle: Bundle
    prompt: FittedPrompt
    prompt_name: str | None
    scale: Scale


def score_essays(texts: Sequence[object], task: Task, workers: Workers) -> list[Result]:
    """Admit, drop repeats, flag, encode, drop padding, and judge. A refusal marks only itself."""
    admitted = [admit(text, task.prompt.template) for text in texts]
    essays = [without_repeats(prose) for prose in admitted if isinstance(prose, Prose)]
    flags = [text_flags(essay, task.prompt, task.bundle.manifest) for essay in essays]
    embeddings = task.bundle.model.embed_all(essays, workers)
    read = map(partial(task.bundle.unpadded, workers=workers), essays, embeddings)
    results = map(partial(judge, task), read, flags)
    return [refuse(task, own) if isinstance(own, Refusal) else next(results) for own in admitted]


def judge(task: Task, read: Unpadded, flags: set[Flag]) -> Result:
    """The last step, from an essay's embedding and the flags that its text has raised."""
    bundle, prompt, scale = task.bundle, task.prompt, task.scale
    essay, embedding, had_padding = read
    estimate = prompt.estimator.estimate(bundle.read(embedding[None]).of_essay(0))
    centre, margin = _clip(estimate.score), estimate.margin * prompt.interval_factor
    raw, low, high = (
        # Rounded, so that float noise can neither leave the scale nor tip a tie.
        round(from_unit(_clip(unit), scale), 9)
        for unit in (centre, centre - margin, centre + margin)
    )
    teachers = _teachers_score(essay, prompt, scale)
    if teachers is None:
        score = snap_one(raw, scale)
        flags = all_flags(flags, essay, embedding, estimate, prompt, bundle.manifest)
        if had_padding:
            flags.add(Flag.PADDING)
    else:  # A person has read it already, but for what no one can see.
        score, flags = teachers, flags & {Flag.HIDDEN_TEXT}
    return Result(
        score=score,
        raw=raw,
        interval=(min(low, score), max(high, score)),
        scale=scale,
        prompt=task.prompt_name,
        flags=tuple(sorted(flags, key=_FLAGS.index)),
        model=bundle.model_id,
        words=len(essay.words),
        ignored=_ignored(essay.prose.document, bool(essay.repeats), bool(essay.padding)),
        graded=teachers is not None,
    )


def refuse(task: Task, refusal: Refusal) -> Result:
    """The result without a score."""
    return Result(
        scale=task.scale,
        prompt=task.prompt_name,
        flags=refusal_flags(refusal, task.prompt),
        model=task.bundle.model_id,
        error=refusal.error,
        ignored=_ignored(refusal.document),
    )


def _teachers_score(essay: Prepared, prompt: FittedPrompt, scale: Scale) -> float | None:
    score = prompt.grades.get(essay.prose.fingerprint) if prompt.grades else None
    if score is None or scale == prompt.scale:
        return score
    return snap_one(from_unit(to_unit(score, prompt.scale), scale), scale)


def _ignored(document: Document, repeats: bool = False, padding: bool = False) -> tuple[str, ...]:
    kinds = {span.kind for span in document.spans}
    if repeats:
        kinds.add(Ignored.REPEAT)
    if padding:
        kinds.add(Ignored.PADDING)
    return tuple(kind.value for kind in sorted(kinds, key=_KINDS.index))


def _clip(unit: float) -> float:
    return min(max(unit, 0.0), 1.0)
