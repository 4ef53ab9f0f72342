"""Learns what to expect of a user's rubric from the rubrics that a model was trained on."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from aes_sdk.core.estimators.prior import Prior
from aes_sdk.core.model.features import VOCABULARY
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.document import Document
from aes_sdk.core.text.prepared import Prepared, Prose
from aes_trainer.corpus import Corpus

# The prior's kinds of rubric: the scores that each is fitted to, its probability, and the extra
# weight on vocabulary size, which transfers to a new rubric better than the encoder's features do.
_KINDS = (("short", 0.27, 1), ("prompts", 0.15, 0.5), ("criteria", 0.18, 0.7), ("criteria", 0.2, 0))
_CRITERIA_PROBABILITY, _DEFAULT_PROBABILITY = 0.1, 0.1  # Each is shared by several kinds.
_SPREAD_FACTOR = 0.85  # A learned prior is narrower than the default one.
_OPENING_SHARE, _MOST_OPENINGS = 0.3, 3000  # A share of the sentences, and a number of essays.
_EFFECTIVE_ESSAYS = 300  # The penalty grows beyond this many, so as not to overfit the corpus.


class Rubric(NamedTuple):
    """Essays' features and their scores, on any scale."""

    features: Floats
    scores: Floats


def has_many_rubrics(corpus: Corpus) -> bool:
    """Whether a prior can be learned: one rubric alone does not show how rubrics differ."""
    return len(corpus.prompts) + len(corpus.rubrics.names) > 1


def learn_prior(
    corpus: Corpus, features: Floats, read: Callable[[Sequence[Prepared]], Floats], default: Prior
) -> Prior:
    """`features` are the training essays', and `read` gives those of any others."""
    train = corpus.train
    chosen = np.array(random.Random(0).sample(range(len(train)), min(len(train), _MOST_OPENINGS)))
    openings = read([_opening(train.essays[position]) for position in chosen])
    prompts, short = [], []
    for index in range(len(corpus.prompts)):
        members, cut = train.of_prompt(index), train.prompts[chosen] == index
        prompts.append(Rubric(features[members], train.scores[members]))
        short.append(Rubric(openings[cut], train.scores[chosen[cut]]))
    criteria = []
    if corpus.rubrics.names:
        further = read(corpus.rubrics.essays)
        for scores in corpus.rubrics.scores.T:
            criteria.append(Rubric(further[~np.isnan(scores)], scores[~np.isnan(scores)]))
    return prior_from(prompts, short, criteria, default)


def language_kind(corpus: Corpus, prior: Prior) -> Floats:
    """The kind for all further criteria together, or else the default one that counts mistakes."""
    kind: Floats = prior.kinds[len(_KINDS) - 1 if corpus.rubrics.names else -1]
    return kind


def prior_from(
    prompts: list[Rubric], short: list[Rubric], criteria: list[Rubric], default: Prior
) -> Prior:
    """Kinds for all prompts together, for their openings, for all criteria, and for each."""
    essays = np.vstack([rubric.features - rubric.features.mean(axis=0) for rubric in prompts])
    vocabulary = np.eye(len(default.spreads))[VOCABULARY]

    def kind(rubrics: list[Rubric], boost: float = 0) -> Floats:
        weights = _ridge(rubrics, default)
        spread = float((essays @ weights).std())
        direction: Floats = vocabulary / max(essays[:, VOCABULARY].std(), 1e-6)
        return weights + boost * spread * direction

    families = {"prompts": prompts, "short": short, "criteria": criteria}
    kinds = [(share, kind(families[name], boost)) for name, share, boost in _KINDS]
    kinds += [(_CRITERIA_PROBABILITY / len(criteria), kind([rubric])) for rubric in criteria]
    kinds += zip(_DEFAULT_PROBABILITY * default.probabilities, default.kinds, strict=True)
    probabilities, weights = map(np.array, zip(*(k for k in kinds if k[1].any()), strict=True))
    return Prior(probabilities / probabilities.sum(), weights, default.spreads * _SPREAD_FACTOR)


def _opening(essay: Prepared) -> Prepared:
    """The essay's first sentences, as a stand-in for a short answer by the same writer."""
    count = max(round(_OPENING_SHARE * len(essay.sentences)), 1)
    return Prepared.of(Prose(Document(), "".join(essay.sentences[:count])))


def _ridge(rubrics: list[Rubric], default: Prior) -> Floats:
    """Ridge weights over all these rubrics together, each standardised separately."""
    rubrics = [rubric for rubric in rubrics if len(rubric.scores) and np.ptp(rubric.scores)]
    if not rubrics:
        return np.zeros(len(default.spreads))
    centred = [rubric.features - rubric.features.mean(axis=0) for rubric in rubrics]
    known = np.vstack(centred) * default.spreads
    scores = np.hstack(
        [(rubric.scores - rubric.scores.mean()) / rubric.scores.std() for rubric in rubrics]
    )
    penalty = max(len(scores) / _EFFECTIVE_ESSAYS, 1) * np.eye(known.shape[1])
    return np.asarray(
        np.linalg.solve(known.T @ known + penalty, known.T @ scores) * default.spreads
    )
