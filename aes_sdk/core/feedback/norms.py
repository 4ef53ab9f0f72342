"""What a prompt's graded essays are like, worked out when its first essay is explained."""

import math
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from aes_sdk.core.estimators.regression import single_threaded_blas
from aes_sdk.core.feedback.factors import Attribution, attribute
from aes_sdk.core.feedback.task import Genre, Task
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.features import MERIT, Embeddings, Surface
from aes_sdk.core.model.parts import PARTS
from aes_sdk.core.prompts.fitted import FittedPrompt, Sample, bundled_sample
from aes_sdk.core.scale import Floats

_POOLED_ESSAYS = 450  # From all of the bundle's prompts together, to stabilise the factors.
_FEWEST_BETTER = 3
_ESSAY = 200  # Words. Shorter writing need not have the parts of an essay.


@dataclass(frozen=True)
class Norms:
    """What an essay on one prompt is compared with."""

    mean: float  # The references' mean score on 0-1.
    attribution: Attribution
    task: Task

    @property
    def expected(self) -> frozenset[str]:
        """The parts that most of the better essays have."""
        return self.task.expected


# No lock is needed: a race at worst works the same norms out twice.
_KNOWN: WeakKeyDictionary[FittedPrompt, Norms] = WeakKeyDictionary()


def norms_of(bundle: Bundle, prompt: FittedPrompt) -> Norms:
    """A prompt's norms, cached for as long as the fitted prompt is."""
    if prompt not in _KNOWN:
        _KNOWN[prompt] = _work_out(bundle, prompt)
    return _KNOWN[prompt]


def _work_out(bundle: Bundle, prompt: FittedPrompt) -> Norms:
    def estimated(embeddings: Embeddings) -> tuple[Embeddings, Floats]:
        readings = map(bundle.read(embeddings).of_essay, range(len(embeddings)))
        return embeddings, np.array([prompt.estimator.estimate(each).score for each in readings])

    columns = {name: i for i, name in enumerate((*Surface._fields, *bundle.manifest.signals))}
    sample, count = prompt.sample(), len(bundle.manifest.prompts)
    size = max(_POOLED_ESSAYS // count, 2)
    others = [estimated(bundled_sample(bundle, [i], size).embeddings) for i in range(count)]
    graded = estimated(sample.embeddings)
    merits = bundle.model.judge(sample.embeddings)[:, MERIT]
    with single_threaded_blas():
        attribution = attribute(columns, graded, others)
        lowest_is_best = bool(np.vecdot(merits - merits.mean(), graded[1]) < 0)
    task = Task(prompt.task, prompt.answer, prompt.source)
    if prompt.terms:
        task = replace(task, terms=prompt.terms, usual_words=math.exp(prompt.lengths.median))
        if task.genre in (Genre.ARGUMENT, None) and (task.usual_words or 0) >= _ESSAY:
            task = replace(task, expected=frozenset(_expected(sample, columns, lowest_is_best)))
    return Norms(sample.mean, attribution, task)


def _expected(sample: Sample, columns: dict[str, int], lowest_is_best: bool) -> set[str]:
    """The parts that most of the better essays have. Those are the best third, with ties."""
    scores = -sample.scores if lowest_is_best else sample.scores
    count = min(max(len(scores) // 3, _FEWEST_BETTER), len(scores))
    better = sample.embeddings[scores >= np.sort(scores)[-count]]
    kinds = {k for k in PARTS if k in columns and np.mean(better[:, columns[k]] > 0.5) > 0.5}
    # Where they take no position, the prompt asks for no argument.
    return kinds if "position" in kinds else set()
