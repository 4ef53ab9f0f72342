"""What a prompt's essays are about, and how far another essay strays from it.

A word is familiar if the references use it, and close if they use it more than essays in general.
Closeness tells one school topic from another, and familiarity finds text from elsewhere entirely.
An essay is judged by its weakest half, so that padding shows as well as a wrong topic.
"""

import math
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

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
_USUAL_SPREAD, _USUAL_ESSAYS = 0.25, 4  # Steadies a spread taken from few references.
_SPREADS = 2.4  # An essay strays at this many spreads below the typical closeness, ...
_LOST_SHARE, _LEAST_FAMILIARITY = 0.62, 0.8  # ... or with this share of the familiarity gone.
_CAUTION_ESSAYS = 1.5  # Widens both limits when references are few.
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


class Typical(NamedTuple):
    """How the references fare, each against the others."""

    essays: float
    terms: float
    closeness: float
    spread: float  # Of closeness.
    familiarity: float


@dataclass(frozen=True)
class Topic:
    shares: Shares
    typical: Typical

    def strays(self, essay: list[int], background: Shares) -> bool:
        typical = self.typical
        if len(essay) < _FEWEST_TERMS or typical.essays < 2:
            return False
        shares = np.array([self.shares.get(term, 0) for term in essay])
        closeness, familiarity = _weakest_half(essay, shares, background)
        weight = math.pow(len(essay) / typical.terms, _LENGTH_POWER)
        caution = 1 + _CAUTION_ESSAYS / typical.essays
        distant = (typical.closeness - closeness) * weight > _SPREADS * typical.spread * caution
        lost = (typical.familiarity - familiarity) * math.sqrt(weight)
        return distant or lost > _LOST_SHARE * caution * max(
            typical.familiarity, _LEAST_FAMILIARITY
        )


def learn_topic(essays: Sequence[list[int]], assignment: list[int], background: Shares) -> Topic:
    counts = _essay_counts([*essays, *[assignment] * _ASSIGNMENT_ESSAYS])
    total = len(essays) + _ASSIGNMENT_ESSAYS * bool(assignment)
    judged = [essay for essay in essays if len(essay) >= _FEWEST_TERMS]
    if len(judged) < 2:
        return Topic({}, Typical(0, 0, 0, 0, 0))
    closeness, familiarity = np.array(
        [
            _weakest_half(essay, np.array([counts[t] - 1 for t in essay]) / (total - 1), background)
            for essay in judged
        ]
    ).T
    lengths = np.array([len(essay) for essay in judged])
    length, centre = float(np.exp(np.log(lengths).mean())), float(np.median(closeness))
    squares = len(judged) * np.var((centre - closeness) * (lengths / length) ** _LENGTH_POWER)
    variance = (squares + _USUAL_ESSAYS * _USUAL_SPREAD**2) / (len(judged) - 1 + _USUAL_ESSAYS)
    return Topic(
        {term: n / total for term, n in counts.items() if n / total >= _SMOOTHING / 10},
        Typical(len(judged), length, centre, math.sqrt(variance), float(np.median(familiarity))),
    )


def _essay_counts(essays: Sequence[list[int]]) -> Counter[int]:
    return Counter(term for essay in essays for term in set(essay))


def _weakest_half(essay: list[int], shares: Floats, background: Shares) -> tuple[float, float]:
    """The lowest closeness and the lowest familiarity of any half."""
    uses = Counter(essay)
    familiar = np.log1p(shares / _SMOOTHING)
    familiar -= _FOREIGN_THEME * np.log([uses[term] for term in essay]) * (shares < _RARE_SHARE)
    close = familiar - np.log1p(np.array([background.get(term, 0) for term in essay]) / _SMOOTHING)
    eighth = np.arange(len(essay)) * 8 // len(essay)
    sizes = (_HALVES * np.bincount(eighth)).sum(axis=1)

    def lowest(evidence: Floats) -> float:
        return float(((_HALVES * np.bincount(eighth, evidence)).sum(axis=1) / sizes).min())

    return lowest(close), lowest(familiar)
