"""The prior over rubrics: learned with the bundle, or set by hand."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.features import (
    BASIS_SIZE,
    LANGUAGE,
    LENGTHS,
    MERIT,
    RATES,
    VOCABULARY,
    FeatureSpace,
)
from aes_sdk.core.scale import Floats

# Standard deviations of the weights, in units of the noise.
_MERIT, _LANGUAGE, _VOCABULARY = 0.2, 0.1, 0.2
_LENGTHS, _RATES, _SIGNALS, _BASIS = 0.18, 0.03, 0.06, 0.25
_HIDDEN = 0.5  # Shared by all of the encoder's dimensions.
# The first three signals: grammar, spelling and punctuation.
_MISTAKES = np.array([0.7, 0.25, 0.25])
# What teachers call the things that a reader has learned to score.
_NAMED = {
    "rubric/conventions": "conventions?|mechanics?|spelling|punctuation|spag|editing",
    "rubric/grammar": "grammar|grammatical|accuracy|usage",
    "rubric/vocabulary": "vocabulary|vocab|lexical|lexis|word choice|diction",
    "rubric/syntax": "syntax|sentences?|fluency",
    "rubric/phraseology": "phraseology|phrasing|expression|idiom",
    "rubric/cohesion": "cohesion|coherence|organi[sz]ation|structure|transitions?",
    "merit": "content|ideas?|development|evidence|argument|support|elaboration|analysis|reasoning"
    "|thesis|focus|task|adherence",
}


class _Kind(NamedTuple):
    """A kind of rubric, by what it rewards. Mistakes count against an essay."""

    probability: float
    merit: float = 0
    language: float = 0
    vocabulary: float = 0
    mistakes: float = 0


_STORED = ("probabilities", "kinds", "spreads")
_KINDS = (
    _Kind(0.4, merit=0.3, language=0.15, vocabulary=0.6),
    _Kind(0.25, merit=1.0, language=0.1),
    _Kind(0.15, merit=0.3, language=0.8),
    _Kind(0.2, merit=0.3, language=0.4, mistakes=0.5),
)


class Fairness(NamedTuple):
    """What a reader has learned from essays that differ only in their dialect or their mistakes.

    Each vector has a weight for each feature.
    """

    form: Floats  # A matrix: `form @ weights` is the part of a fit that moves with either.
    mistakes: Floats  # Falls by 1 with a usual number of misspellings, and ignores dialect.
    # Two kinds of rubric, each with a standard deviation of 1 among the essays of a prompt.
    language: Floats
    conventions: Floats


class Prior(NamedTuple):
    """A mixture of kinds of rubric."""

    probabilities: Floats
    kinds: Floats  # A row for each, with a weight for each feature. Only its direction counts.
    spreads: Floats  # How far each feature's weight may stray from the kinds'.
    fairness: Fairness | None = None

    @property
    def size(self) -> int:
        """The number of features."""
        return len(self.spreads)

    def to_arrays(self) -> dict[str, Floats]:
        """For a bundle."""
        return {f"prior_{name}": getattr(self, name) for name in _STORED}


def set_prior(columns: int, signals: int) -> Prior:
    """The hand-set prior. `columns` counts the judgements and the embedding, signals included."""
    size, hidden = columns + BASIS_SIZE, slice(RATES.stop + signals, columns)
    kinds = np.zeros((len(_KINDS), size))
    for weights, kind in zip(kinds, _KINDS, strict=True):
        weights[[MERIT, LANGUAGE, VOCABULARY]] = kind.merit, kind.language, kind.vocabulary
        if signals:
            weights[RATES.stop : RATES.stop + len(_MISTAKES)] = -kind.mistakes * _MISTAKES
    spreads = np.full(size, _SIGNALS)
    spreads[hidden] = _HIDDEN / math.sqrt(hidden.stop - hidden.start)
    spreads[LENGTHS], spreads[RATES], spreads[-BASIS_SIZE:] = _LENGTHS, _RATES, _BASIS
    spreads[[MERIT, LANGUAGE, VOCABULARY]] = _MERIT, _LANGUAGE, _VOCABULARY
    return Prior(np.array([kind.probability for kind in _KINDS]), kinds, spreads)


def prior_of(bundle: Bundle, bundled: bool = False) -> Prior:
    """A learned prior is for users' prompts: it was learned from the bundled ones."""
    arrays, prior = bundle.arrays, set_prior(len(bundle.space.mean), len(bundle.manifest.signals))
    if bundle.manifest.has_prior and not bundled:
        prior = prior._replace(**{name: arrays[f"prior_{name}"] for name in _STORED})
    if "fair_form" not in arrays:
        return prior
    fairness = Fairness(*(arrays[f"fair_{name}"].astype(np.float64) for name in Fairness._fields))
    return prior._replace(fairness=fairness)


def expected_profile(
    names: Sequence[str], signals: Sequence[str], space: FeatureSpace, size: int
) -> Floats:
    """For each criterion, the weights that its name suggests beside the others, in z-scores.

    They are zero where the model has no signal for it.
    """
    columns = {name: column for column, name in enumerate(signals, RATES.stop)}
    weights = np.zeros((len(names), size))
    for row, name in zip(weights, map(str.lower, names), strict=True):
        words = " ".join(re.findall(r"[^\W_]+", name))
        same = [signal for signal in signals if signal.lower() == f"rubric/{name}"]
        alike = [signal for signal, usual in _NAMED.items() if re.search(rf"\b({usual})\b", words)]
        if "sentence structure" in words:
            alike = ["rubric/syntax"]
        matched = [signal for signal in same or alike if signal in columns]
        for signal in matched:
            # A rubric's signal is a z-score already, and merit is on no scale.
            unit = space.spread[columns[signal]] if signal != "merit" else 0.7
            row[columns[signal]] = unit / len(matched)
    if (known := weights.any(axis=1)).any():
        weights[known] -= weights[known].mean(axis=0)
    return weights
