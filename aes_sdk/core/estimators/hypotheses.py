"""What a user's rubric may be about: writing, content or both. The grades decide among them."""

import math
from typing import NamedTuple

import numpy as np

from aes_sdk.core.estimators.content import ANSWER, CLASS, NGRAMS
from aes_sdk.core.estimators.estimate import shrunk
from aes_sdk.core.estimators.prior import Prior
from aes_sdk.core.estimators.regression import Hypothesis
from aes_sdk.core.model.features import BASIS_SIZE, LENGTHS, LOG_WORDS, RATES, safe_spread
from aes_sdk.core.model.manifest import Manifest
from aes_sdk.core.scale import Floats

_HALF_WAY = 100  # Words. Answers of this length are as likely to be graded for content as not.
_MOST_LIKELY = 0.9
_LENGTH_WEIGHT = 0.4  # Beside the likeness to the answer and to the class, which have 1 each.


class _Rubric(NamedTuple):
    """Variances are those of the weights' prior, in units of the noise."""

    correlation: float  # Expected between the prior mean and the scores.
    content_share: float  # Of that mean.
    writing: float  # The share of the usual variances.
    ngrams: float
    meaning: float  # Of a transformer's hidden values together.


_BOTH = _Rubric(0.7, content_share=0.15, writing=0.3, ngrams=1.0, meaning=0)
_CONTENT = _Rubric(0.35, content_share=1, writing=0, ngrams=2.8, meaning=0.7)


def content_chance(words: float) -> float:
    """The prior probability that texts of this length are graded for their content alone."""
    return _MOST_LIKELY / (1 + (words / _HALF_WAY) ** 3)


def hypotheses_of(
    prior: Prior, features: Floats, chance: float, manifest: Manifest
) -> tuple[Hypothesis, ...]:
    """Writing, both and, with this `chance`, content. `features` end with content's columns."""
    size = prior.size
    expected = expected_content(features, size)
    kinds = np.pad(prior.kinds, ((0, 0), (0, len(expected) - size)))
    kinds /= np.sqrt(shrunk(np.var(features @ kinds.T, axis=0), len(features), 1))[:, None]
    hidden = slice(RATES.stop + len(manifest.signals), size - BASIS_SIZE)
    has_meaning = manifest.windowing is not None and not manifest.is_convolutional

    def hypothesis(rubric: _Rubric, probability: float) -> Hypothesis:
        variances = np.zeros(len(expected))
        variances[:size] = rubric.writing * prior.spreads**2
        variances[size:][NGRAMS] = rubric.ngrams
        if has_meaning:
            variances[hidden] += rubric.meaning / max(features[:, hidden].var(axis=0).sum(), 1e-6)
        means = (1 - rubric.content_share) * kinds + rubric.content_share * expected
        mixture = Prior(probability * prior.probabilities, means, np.sqrt(variances))
        return Hypothesis(mixture, rubric.correlation)

    writing = Hypothesis(prior._replace(probabilities=prior.probabilities * (1 - chance) / 2))
    return writing, hypothesis(_BOTH, (1 - chance) / 2), hypothesis(_CONTENT, chance)


def expected_content(features: Floats, size: int) -> Floats:
    """Weights for a z-score of what marks for content go with, before any grade is seen.

    A right answer is like the teacher's, and like the class's: wrong ones differ in more ways.
    """
    columns = [size + ANSWER, size + CLASS, LENGTHS.start + LOG_WORDS]
    weights, varies = np.zeros(features.shape[1]), np.ptp(features[:, columns], axis=0) > 0
    weights[columns] = varies * np.array([1, 1, _LENGTH_WEIGHT]) / safe_spread(features[:, columns])
    return weights / math.sqrt(max(float(np.var(features @ weights)), 1))
