"""What a prompt's graded essays are like, worked out when its first essay is explained."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from aes_sdk.feedback.factors import Attribution, attribute
from aes_sdk.model.bundle import Bundle
from aes_sdk.model.encoder import Embeddings
from aes_sdk.prompts.fitted import FittedPrompt, bundled_sample
from aes_sdk.scale import Floats
from aes_sdk.system.forks import no_fork

_STEADYING_ESSAYS = 450  # From all of the bundle's prompts together.


@dataclass(frozen=True)
class Norms:
    """What an essay on one prompt is held against."""

    mean: float  # Of the unit scores.
    attribution: Attribution


# No lock is needed: a race at worst works the same norms out twice.
_KNOWN: WeakKeyDictionary[FittedPrompt, Norms] = WeakKeyDictionary()


def norms_of(bundle: Bundle, prompt: FittedPrompt) -> Norms:
    """They are kept for as long as the fitted prompt is."""
    if prompt not in _KNOWN:
        _KNOWN[prompt] = _work_out(bundle, prompt)
    return _KNOWN[prompt]


def _work_out(bundle: Bundle, prompt: FittedPrompt) -> Norms:
    def estimated(embeddings: Embeddings) -> tuple[Embeddings, Floats]:
        readings = map(bundle.read(embeddings).of_essay, range(len(embeddings)))
        return embeddings, np.array([prompt.estimator.estimate(own).score for own in readings])

    sample, count = prompt.sample(), len(bundle.manifest.prompts)
    each = max(_STEADYING_ESSAYS // count, 2)
    others = [estimated(bundled_sample(bundle, [at], each).embeddings) for at in range(count)]
    own = estimated(sample.embeddings)
    with no_fork:
        return Norms(sample.mean, attribute(bundle.manifest.signals, own, others))
