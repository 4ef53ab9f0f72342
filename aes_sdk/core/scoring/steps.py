"""An essay's way from text to Result."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from aes_sdk.core.flags import Flag
from aes_sdk.core.grading import Grading
from aes_sdk.core.model.bundle import Bundle, Unpadded
from aes_sdk.core.model.concerns import find_concerns, kinds_of
from aes_sdk.core.prompts.fitted import FittedPrompt
from aes_sdk.core.result import Result
from aes_sdk.core.scoring.flag_rules import all_flags, refusal_flags, text_flags
from aes_sdk.core.scoring.scores import scores_of
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.admission import Refusal, admit
from aes_sdk.core.text.document import Document, Ignored
from aes_sdk.core.text.prepared import Prose, without_repeats

_FLAGS, _KINDS = tuple(Flag), tuple(Ignored)


@dataclass(frozen=True)
class Task:
    """With which model, on which prompt and on which scale to score."""

    bundle: Bundle
    prompt: FittedPrompt
    prompt_name: str | None
    grading: Grading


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
    bundle, prompt = task.bundle, task.prompt
    essay, embedding, had_padding = read
    estimate = prompt.estimator.estimate(bundle.read(embedding[None]).of_essay(0))
    teachers = prompt.grades.get(essay.prose.fingerprint) if prompt.grades else None
    total, criteria = scores_of(estimate, prompt, teachers, task.grading)
    if total.graded:  # A person has read it already, but for what no one can see.
        flags = flags & {Flag.HIDDEN_TEXT}
    else:
        flags = all_flags(flags, essay, embedding, estimate, prompt, bundle.manifest)
        if had_padding:
            flags.add(Flag.PADDING)
    if concerns := kinds_of(find_concerns(essay.prose.document)):
        flags.add(Flag.CONCERN)
    return Result(
        score=total.score,
        raw=total.raw,
        interval=total.interval,
        scale=total.scale,
        prompt=task.prompt_name,
        flags=tuple(sorted(flags, key=_FLAGS.index)),
        model=bundle.model_id,
        words=len(essay.words),
        ignored=_ignored(essay.prose.document, bool(essay.repeats), bool(essay.padding)),
        graded=total.graded,
        confidence=total.confidence,
        label=total.label,
        points=total.score if task.grading.points else None,
        criteria=criteria,
        revision=prompt.revision,
        concerns=concerns,
    )


def refuse(task: Task, refusal: Refusal) -> Result:
    """The result without a score."""
    flags, concerns = refusal_flags(refusal, task.prompt), kinds_of(find_concerns(refusal.document))
    return Result(
        scale=task.grading.scale,
        prompt=task.prompt_name,
        flags=(Flag.CONCERN, *flags) if concerns else flags,
        model=task.bundle.model_id,
        error=refusal.error,
        ignored=_ignored(refusal.document),
        revision=task.prompt.revision,
        concerns=concerns,
    )


def _ignored(document: Document, repeats: bool = False, padding: bool = False) -> tuple[str, ...]:
    kinds = {span.kind for span in document.spans}
    if repeats:
        kinds.add(Ignored.REPEAT)
    if padding:
        kinds.add(Ignored.PADDING)
    return tuple(kind.value for kind in sorted(kinds, key=_KINDS.index))
