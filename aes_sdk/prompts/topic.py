"""What a prompt's essays are about, and how far another essay strays from it.

A word counts for the topic by how much more often the references use it than essays in general.
An essay is judged by its weakest half, so that padding shows as well as a wrong topic.
"""

import math
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from aes_sdk.scale import Floats
from aes_sdk.text.english import FUNCTION_WORDS

# Term -> the share of essays that use it. Terms are hashes, so a bundle holds no words.
Shares = Mapping[int, float]

_STEM_LETTERS = 6
_SMOOTHING = 0.015
_RARE_SHARE = 0.03
_FOREIGN_THEME = 0.5  # A word that the references lack counts against the essay more if it recurs.
_ASSIGNMENT_ESSAYS = 2  # The assignment counts as this many references.
_USUAL_SPREAD, _USUAL_SPREAD_ESSAYS = 0.3, 4
_LENGTH_POWER = 0.3  # A longer essay is more evidence.
_FEWEST_TERMS = 8
_PROMPTS_FOR_BACKGROUND = 3
_EIGHTHS = np.arange(8)
# Every run of four eighths, also round the end: padding can stand on both sides of an essay.
_HALVES = (_EIGHTHS[None] - _EIGHTHS[:, None]) % 8 < 4


def terms(words: list[str]) -> list[int]:
    return [
        zlib.crc32(word.removesuffix("'s").removesuffix("s")[:_STEM_LETTERS].encode())
        for word in words
        if word not in FUNCTION_WORDS and word.replace("'", "").isalpha()
    ]


def background_shares(prompts: Sequence[Sequence[list[int]]]) -> Shares:
    """Term use across prompts. With too few, it would only mirror each prompt's own topic."""
    if len(prompts) < _PROMPTS_FOR_BACKGROUND:
        return {}
    total: dict[int, float] = {}
    for essays in prompts:
        for term, count in _essay_counts(essays).items():
            total[term] = total.get(term, 0) + count / len(essays) / len(prompts)
    return {term: share for term, share in total.items() if share >= _SMOOTHING / 30}


@dataclass(frozen=True)
class Topic:
    shares: Shares
    # How the references themselves fare, each against the others.
    centre: float
    spread: float
    usual_terms: float

    def distance(self, essay: list[int], background: Shares) -> float:
        """How many spreads the essay's weakest half lies below the references'."""
        if len(essay) < _FEWEST_TERMS or not self.spread:
            return 0.0
        shares = np.array([self.shares.get(term, 0) for term in essay])
        below = (self.centre - _weakest_half(essay, shares, background)) / self.spread
        return below * math.pow(len(essay) / self.usual_terms, _LENGTH_POWER)


def learn_topic(essays: Sequence[list[int]], assignment: list[int], background: Shares) -> Topic:
    counts = _essay_counts([*essays, *[assignment] * _ASSIGNMENT_ESSAYS])
    total = len(essays) + _ASSIGNMENT_ESSAYS * bool(assignment)
    judged = [essay for essay in essays if len(essay) >= _FEWEST_TERMS]
    if len(judged) < 2:
        return Topic({}, 0, 0, 1)
    fits = np.array(
        [
            _weakest_half(essay, np.array([counts[t] - 1 for t in essay]) / (total - 1), background)
            for essay in judged
        ]
    )
    variance = (len(fits) * fits.var() + _USUAL_SPREAD_ESSAYS * _USUAL_SPREAD**2) / (
        len(fits) - 1 + _USUAL_SPREAD_ESSAYS
    )
    return Topic(
        {term: n / total for term, n in counts.items() if n / total >= _SMOOTHING / 10},
        float(np.median(fits)),
        math.sqrt(variance),
        float(np.exp(np.log([len(essay) for essay in judged]).mean())),
    )


def _essay_counts(essays: Sequence[list[int]]) -> Counter[int]:
    return Counter(term for essay in essays for term in set(essay))


def _weakest_half(essay: list[int], shares: Floats, background: Shares) -> float:
    uses = Counter(essay)
    general = np.array([background.get(term, 0) for term in essay])
    evidence = np.log((shares + _SMOOTHING) / (general + _SMOOTHING))
    evidence -= _FOREIGN_THEME * np.log([uses[term] for term in essay]) * (shares < _RARE_SHARE)
    eighth = np.arange(len(essay)) * 8 // len(essay)
    sums, sizes = np.bincount(eighth, evidence), np.bincount(eighth)
    return float(((_HALVES * sums).sum(axis=1) / (_HALVES * sizes).sum(axis=1)).min())
