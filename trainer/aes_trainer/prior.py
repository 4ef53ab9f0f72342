"""Learns what to expect of a user's rubric from the rubrics that a model was trained on."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from aes_sdk.core.estimators.prior import Prior
from aes_sdk.core.model.reading import VOCABULARY
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.document import Document
from aes_sdk.core.text.prepared import Prepared, Prose
from aes_trainer.corpus import Corpus

# Which rubrics a kind is learned from, its probability, and how far it also leans on vocabulary
# size: a foreign rubric shares that with ours more surely than anything that the encoder sees.
_KINDS = (("short", 0.27, 1), ("prompts", 0.15, 0.5), ("criteria", 0.18, 0.7), ("criteria", 0.2, 0))
_EACH_CRITERION, _SET_BY_HAND = 0.1, 0.1
_NARROWER = 0.85  # A learned kind leaves less to be corrected.
_OPENING, _MOST_OPENINGS = 0.3, 3000  # A share of the sentences, and essays.
_LIKE_SO_MANY = 300  # Essays. A ridge on more would follow its own corpus too closely.


class Rubric(NamedTuple):
    """Essays' features and their scores, on any scale."""

    features: Floats
    scores: Floats


def has_many_rubrics(corpus: Corpus) -> bool:
    """One rubric shows nothing of how rubrics differ."""
    return len(corpus.prompts) + len(corpus.rubrics.names) > 1


def learn_prior(
    corpus: Corpus, features: Floats, read: Callable[[Sequence[Prepared]], Floats], usual: Prior
) -> Prior:
    """`features` are the training essays', and `read` gives those of any others."""
    train = corpus.train
    chosen = np.array(random.Random(0).sample(range(len(train)), min(len(train), _MOST_OPENINGS)))
    openings = read([_opening(train.essays[at]) for at in chosen])
    prompts, short = [], []
    for index in range(len(corpus.prompts)):
        own, cut = train.of_prompt(index), train.prompts[chosen] == index
        prompts.append(Rubric(features[own], train.scores[own]))
        short.append(Rubric(openings[cut], train.scores[chosen[cut]]))
    criteria = []
    if corpus.rubrics.names:
        further = read(corpus.rubrics.essays)
        for scores in corpus.rubrics.scores.T:
            criteria.append(Rubric(further[~np.isnan(scores)], scores[~np.isnan(scores)]))
    return prior_from(prompts, short, criteria, usual)


def prior_from(
    prompts: list[Rubric], short: list[Rubric], criteria: list[Rubric], usual: Prior
) -> Prior:
    """Kinds for all prompts together, for their openings, for all criteria, and for each."""
    essays = np.vstack([own.features - own.features.mean(axis=0) for own in prompts])
    vocabulary = np.eye(len(usual.spreads))[VOCABULARY]

    def kind(rubrics: list[Rubric], lean: float = 0) -> Floats:
        weights = _ridge(rubrics, usual)
        spread = float((essays @ weights).std())
        leaning: Floats = vocabulary / max(essays[:, VOCABULARY].std(), 1e-6)
        return weights + lean * spread * leaning

    families = {"prompts": prompts, "short": short, "criteria": criteria}
    kinds = [(share, kind(families[name], lean)) for name, share, lean in _KINDS]
    kinds += [(_EACH_CRITERION / len(criteria), kind([own])) for own in criteria]
    kinds += zip(_SET_BY_HAND * usual.probabilities, usual.kinds, strict=True)
    probabilities, weights = map(np.array, zip(*(k for k in kinds if k[1].any()), strict=True))
    return Prior(probabilities / probabilities.sum(), weights, usual.spreads * _NARROWER)


def _opening(essay: Prepared) -> Prepared:
    """It stands for a short answer by the same writer."""
    count = max(round(_OPENING * len(essay.sentences)), 1)
    return Prepared.of(Prose(Document(), "".join(essay.sentences[:count])))


def _ridge(rubrics: list[Rubric], usual: Prior) -> Floats:
    """The weights that suit all these rubrics, each centred and scaled on its own."""
    rubrics = [own for own in rubrics if len(own.scores) and np.ptp(own.scores)]
    if not rubrics:
        return np.zeros(len(usual.spreads))
    known = np.vstack([own.features - own.features.mean(axis=0) for own in rubrics]) * usual.spreads
    scores = np.hstack([(own.scores - own.scores.mean()) / own.scores.std() for own in rubrics])
    penalty = max(len(scores) / _LIKE_SO_MANY, 1) * np.eye(known.shape[1])
    return np.asarray(np.linalg.solve(known.T @ known + penalty, known.T @ scores) * usual.spreads)
