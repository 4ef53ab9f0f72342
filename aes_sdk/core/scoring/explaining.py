"""An essay's way from text to Feedback: the scoring steps, with the model's marks kept."""

from collections.abc import Sequence
from functools import partial

from aes_sdk.core.feedback.assemble import with_score, without_score
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.scoring.flag_rules import text_flags
from aes_sdk.core.scoring.steps import Task, judge, refuse
from aes_sdk.core.system.threads import ONE_THREAD, Workers
from aes_sdk.core.text.admission import Refusal, admit
from aes_sdk.core.text.prepared import without_repeats


def explain_essays(texts: Sequence[object], task: Task, workers: Workers) -> list[Feedback]:
    """The threads share the essays of a batch, or the windows of a lone one."""
    within = workers if len(texts) == 1 else ONE_THREAD
    return workers.map(partial(_explain, task, within), texts)


def _explain(task: Task, workers: Workers, text: object) -> Feedback:
    bundle, prompt = task.bundle, task.prompt
    prose = admit(text, prompt.template)
    if isinstance(prose, Refusal):
        return without_score(bundle, prose.document, refuse(task, prose))
    essay = without_repeats(prose)
    flags = text_flags(essay, prompt, bundle.manifest)
    read, marks = bundle.marked(essay, workers)
    return with_score(bundle, prompt, read, marks, flags, judge(task, read, flags), task.grading)
