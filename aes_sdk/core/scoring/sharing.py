"""How threads or a GPU share the scoring steps. All ways on the CPU give the same last bit."""

from collections.abc import Sequence
from functools import partial

from aes_sdk.core.flags import Flag
from aes_sdk.core.model.encoder import Encoder, Inputs
from aes_sdk.core.result import Result
from aes_sdk.core.scale import Floats
from aes_sdk.core.scoring.flag_rules import text_flags
from aes_sdk.core.scoring.steps import Task, judge, refuse, score_essays
from aes_sdk.core.system.threads import ONE_THREAD, Turns, Workers
from aes_sdk.core.text.admission import Refusal, admit
from aes_sdk.core.text.features import surface_features
from aes_sdk.core.text.prepared import Prepared, without_repeats

_ESSAYS_FOR_A_GPU, _ESSAYS_IN_A_TURN = 256, 8
_FEWEST_TURNS = 8  # For each thread. One stands idle during the first turn, and one at the end.


def score_shared(texts: Sequence[object], task: Task, workers: Workers) -> list[Result]:
    """`score_essays`, in the way that is quickest for this model and so many essays."""
    model, is_small = task.bundle.model, task.bundle.manifest.is_convolutional
    if model.batches:
        scored = [score_essays(some, task, workers) for some in _chunks(texts, _ESSAYS_FOR_A_GPU)]
    elif len(texts) == 1:
        if is_small and workers.threads > 1 and isinstance(model, Encoder):
            return [_overlapped(texts[0], task, model, workers)]
        return score_essays(texts, task, workers)  # The threads share its windows.
    elif is_small:  # Half of its time is Python's, which only one thread can run at once.
        size = min(_ESSAYS_IN_A_TURN, len(texts) // (_FEWEST_TURNS * workers.threads) or 1)
        scored = workers.map(partial(_in_turns, task, Turns()), _chunks(texts, size))
    else:
        alone = partial(score_essays, task=task, workers=ONE_THREAD)
        scored = workers.map(alone, _chunks(texts, 1))
    return [result for some in scored for result in some]


def _in_turns(task: Task, turns: Turns, texts: Sequence[object]) -> list[Result]:
    with turns:
        return score_essays(texts, task, turns)


def _overlapped(text: object, task: Task, encoder: Encoder, workers: Workers) -> Result:
    """One core runs the graphs on the whole prose, while another does Python's work on it."""
    prose = admit(text, task.prompt.template)
    if isinstance(prose, Refusal):
        return refuse(task, prose)
    ids = encoder.tokenize(prose.text)
    windows = encoder.windowing.split(ids)

    def study() -> tuple[Prepared, Floats | None, set[Flag]]:
        essay = without_repeats(prose)
        surface = None if essay.repeats else surface_features(essay, len(ids))
        return essay, surface, text_flags(essay, task.prompt, task.bundle.manifest)

    # One hand-over, after tokenizing: each further one costs more in waiting than it saves.
    runs, studied = workers.both(lambda: list(map(encoder.run, windows)), study)
    essay, surface, flags = studied
    if surface is None:
        embedding = encoder.embed_all([essay], workers)[0]
    else:
        embedding = encoder.combine(Inputs(windows, surface), runs)
    return judge(task, task.bundle.unpadded(essay, embedding, workers), flags)


def _chunks(texts: Sequence[object], size: int) -> list[Sequence[object]]:
    return [texts[start : start + size] for start in range(0, len(texts), size)]
