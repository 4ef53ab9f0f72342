"""Keeps dialect and spelling out of the scores that are not about them, and in those that are.

In a class, weak ideas and many mistakes go together, so a few grades cannot tell the two apart. A
reader has learned the difference from pairs of essays, and a criterion's name says which it means.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aes_sdk.core.estimators.aspects import Aspect
from aes_sdk.core.estimators.estimate import PRIOR_ESSAYS, USUAL_EXPLAINED, shrunk
from aes_sdk.core.estimators.prior import Fairness, Prior
from aes_sdk.core.model.features import VOCABULARY
from aes_sdk.core.scale import Floats

_CORRELATION = 0.7  # Expected between a kind of rubric and the scores.
# The odds that grades measure language are even from this many on, and lower with fewer.
_ESSAYS_FOR_EVEN_ODDS = 40
_RIVALS = (1.0, 3.0)  # Most rubrics also reward saying more: weights on the vocabulary's size.
_SHARPENING = 2.0  # Of the log odds: a faint sign of such grades should cost a dialect nothing.
# What a usual number of misspellings costs a score that is not only about ideas, in standard
# deviations. Without it, mending them would lower the score as often as raise it.
_COST_OF_MISTAKES = 0.15
# The share of a criterion for conventions that its name decides, which halves at so many grades.
_NAMED_SHARE, _HALVING_ESSAYS = 0.55, 100


class OverallFit(NamedTuple):
    """The regression of the essays' overall level, which is standardised and rises with merit."""

    centred: Floats  # The prior's columns, and then any for content.
    targets: Floats
    weights: Floats
    held_out: Floats
    about_content: float = 0.0  # The belief that only what is said earns marks.


def fair_change(
    overall: OverallFit, profile: Floats, slopes: Floats, aspects: Sequence[Aspect], prior: Prior
) -> tuple[Floats, Floats]:
    """For each criterion, the share of the overall fit to keep, and a column of weights to add.

    `slopes` are the criteria's on the overall level, and `profile` is the rest of their weights.
    """
    kept, added = np.ones(len(slopes)), np.zeros((len(overall.weights), len(slopes)))
    if (fairness := prior.fairness) is None:
        return kept, added
    centred, writing = overall.centred[:, : prior.size], added[: prior.size]
    form = fairness.form @ (np.outer(overall.weights, slopes) + profile)[: prior.size]
    belief = (1 - overall.about_content) * _measures_language(overall, fairness)
    language = _sized(fairness.language, centred)
    mistakes = (1 - overall.about_content) * _COST_OF_MISTAKES * fairness.mistakes
    for index, (aspect, slope) in enumerate(zip(aspects, slopes, strict=True)):
        if aspect in (Aspect.IDEAS, Aspect.ORGANISATION):
            writing[:, index] = -form[:, index]
        elif aspect is Aspect.CONVENTIONS:
            share = _NAMED_SHARE * _HALVING_ESSAYS / (_HALVING_ESSAYS + len(centred))
            named = _sized(fairness.conventions, centred)
            kept[index] = (1 - share) * (1 - belief)
            writing[:, index] = slope * (share * named + (1 - share) * belief * language)
        else:
            fair = slope * mistakes - form[:, index]
            kept[index] = 1 - belief
            writing[:, index] = (1 - belief) * fair + belief * slope * language
    return kept, added


def fair_without_grades(
    centred: Floats, weights: Floats, aspects: Sequence[Aspect], prior: Prior
) -> Floats:
    """A row of weights for each aspect, with about the spread of those that rank a class."""
    rows, size, count = np.tile(weights, (len(aspects), 1)), prior.size, len(aspects)
    centred, weights = centred[:, :size], weights[:size]
    if prior.fairness is None or not (spread := float((centred @ weights).std())):
        return rows
    none, level = np.zeros(0), weights * _CORRELATION / spread
    overall = OverallFit(centred, none, level, none)
    kept, added = fair_change(overall, np.zeros((size, 1)), np.ones(count), aspects, prior)
    fair = np.outer(level, kept) + added
    variances = shrunk((centred @ fair).var(axis=0), len(centred), _CORRELATION**2)
    rows[:, :size] = (fair * spread / np.sqrt(variances)).T
    return rows


def _measures_language(overall: OverallFit, fairness: Fairness) -> float:
    """The belief that the grades are for command of standard English, as in a test for learners.

    That is the one case in which grammar decides an overall score.
    """
    if not len(targets := overall.targets):
        return 0.0
    size = len(fairness.language)
    centred, weights, held_out = overall.centred[:, :size], overall.weights[:size], overall.held_out
    vocabulary = np.eye(1, size, VOCABULARY)[0]
    kinds = [_sized(fairness.language + more * vocabulary, centred) for more in (0, *_RIVALS)]
    fair = held_out - centred @ (fairness.form @ weights)
    errors = targets - np.vstack([kinds @ centred.T, fair])
    squares = (errors**2).sum(axis=1) + (1 - USUAL_EXPLAINED) * PRIOR_ESSAYS
    evidence, *others = -(len(targets) + PRIOR_ESSAYS) / 2 * np.log(squares)
    against = np.logaddexp.reduce(others) - math.log(len(others))
    log_odds = math.log(min(len(targets) / _ESSAYS_FOR_EVEN_ODDS, 1)) + evidence - against
    return (1 + math.tanh(_SHARPENING * log_odds / 2)) / 2


def _sized(kind: Floats, centred: Floats) -> Floats:
    """Scaled to predict standardised scores."""
    variance = shrunk(float((centred @ kind).var()), len(centred), 1)
    return kind * (_CORRELATION / math.sqrt(variance))
