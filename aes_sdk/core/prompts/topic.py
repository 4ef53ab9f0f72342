"""Whether an essay belongs with a prompt's references: it is writing at all, and on their topic.

A word is familiar if the references use it, and close if they use it more than essays in general.
Closeness tells one school topic from another, and familiarity finds text from elsewhere entirely.
An essay is judged by its weakest half, so that padding shows as well as a wrong topic.
"""

import math
from collections.abc import Mapping, Sequence
from operator import truediv
from typing import NamedTuple

import numpy as np

from aes_sdk.core.flags import Flag
from aes_sdk.core.model.features import SURFACE_SIZE, Embeddings
from aes_sdk.core.model.manifest import Manifest
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.prepared import Prepared
from aes_sdk.core.text.words import Hashes, is_english

_MASHED_SHARE = 0.25
# The share of words out of order. A reader model finds fewer, in ordinary and in shuffled essays.
_DISORDER, _READERS_DISORDER, _WORDS_FOR_ORDER = 0.25, 0.15, 12
_SMOOTHING = 0.015
_RARE_SHARE = 0.03
_FOREIGN_THEME = 0.5  # A word that the references lack counts against the essay more if it recurs.
_ASSIGNMENT_ESSAYS = 2  # The assignment counts as this many references.
_USUAL_SPREAD, _USUAL_ESSAYS = 0.25, 4  # A prior, which steadies the spread of few references.
_SPREADS = 2.4  # An essay is off topic this many spreads below the typical closeness, ...
_LOST_SHARE, _LEAST_FAMILIARITY = 0.62, 0.8  # ... or if it loses this share of familiarity.
_CAUTION_ESSAYS = 1.5  # Widens both limits when references are few.
_LENGTH_POWER = 0.3  # A longer essay is more evidence.
_FEWEST_TERMS = 8
_KEY_SHARE = 0.3  # Of the references, that use a key term.
_PROMPTS_FOR_BACKGROUND = 3
_ROUNDS = 2
_EIGHTHS = np.arange(8)
# Every run of four eighths, wrapping round the end, because padding may be on both sides.
_HALVES = ((_EIGHTHS[:, None] - _EIGHTHS[None]) % 8 < 4).astype(np.float64)


def garbled(essay: Prepared, embedding: Embeddings, manifest: Manifest) -> bool:
    """Whether it would be flagged as gibberish or as not English."""
    return bool(garbled_words(essay, manifest)) or disordered(essay, embedding, manifest)


def garbled_words(essay: Prepared, manifest: Manifest) -> Flag | None:
    """The flag for gibberish or another language. Gibberish is tested first, as it is both."""
    facts = essay.facts
    mashed = sum(facts.lengths[facts.is_mash].tolist())
    if mashed >= _MASHED_SHARE * int(np.add.reduce(facts.lengths)):
        return Flag.GIBBERISH
    if manifest.language == "en" and not is_english(essay.words, facts.is_function):
        return Flag.NOT_ENGLISH
    return None


def disordered(essay: Prepared, embedding: Embeddings, manifest: Manifest) -> bool:
    """Whether the encoder finds its words shuffled."""
    if "order" not in manifest.signals or len(essay.words) < _WORDS_FOR_ORDER:
        return False
    least = _READERS_DISORDER if manifest.method == "reader" else _DISORDER
    return bool(embedding[SURFACE_SIZE + manifest.signals.index("order")] >= least)


class Shares(NamedTuple):
    """For each term, the share of essays that use it."""

    terms: Hashes  # Sorted.
    values: Floats

    @classmethod
    def of(cls, shares: Mapping[int, float]) -> "Shares":
        """Build it from a share for each term."""
        terms = sorted(shares)
        return cls(np.array(terms, np.uint32), np.array([shares[t] for t in terms], np.float64))

    def among(self, terms: Hashes) -> Floats:
        """The share of each of the sorted `terms`, which must include all of `self.terms`."""
        values = np.zeros(len(terms))
        values[terms.searchsorted(self.terms)] = self.values
        return values


def background_shares(prompts: Sequence[Sequence[Hashes]]) -> Shares:
    """Term use across prompts. With too few, it would only mirror each prompt's own topic."""
    if len(prompts) < _PROMPTS_FOR_BACKGROUND:
        return Shares.of({})
    total: dict[int, float] = {}
    for essays in prompts:
        terms, counts = _essay_counts(essays)
        for term, count in zip(terms.tolist(), counts.tolist(), strict=True):
            total[term] = total.get(term, 0) + count / len(essays) / len(prompts)
    return Shares.of({term: share for term, share in total.items() if share >= _SMOOTHING / 30})


class Typical(NamedTuple):
    """The references' typical figures, each computed leaving that reference out."""

    essays: float
    terms: float
    closeness: float
    spread: float  # The standard deviation of closeness.
    familiarity: float


class Topic(NamedTuple):
    """The words that a prompt's essays use, and how closely they keep to them."""

    shares: Shares
    typical: Typical = Typical(0, 0, 0, 0, 0)


class TopicCheck:
    """Tests essays against one topic. Each term's evidence is computed once, for all essays."""

    def __init__(self, topic: Topic, background: Shares) -> None:
        # The last column is for terms that are in neither the topic nor the background.
        terms = np.append(np.union1d(topic.shares.terms, background.terms), np.uint32(2**32 - 1))
        shares = topic.shares.among(terms)
        familiar = np.log1p(shares / _SMOOTHING)
        close = familiar - np.log1p(background.among(terms) / _SMOOTHING)
        foreign = _FOREIGN_THEME * (shares < _RARE_SHARE)
        self._typical, self._terms = topic.typical, terms
        self._evidence = np.array([close, familiar, foreign])
        weights = (shares - background.among(terms)).clip(0) * (shares > _KEY_SHARE)
        self._keys = Shares(terms[weights > 0], weights[weights > 0] / (weights @ shares or 1))

    def coverage(self, essay: Hashes) -> float:
        """How many of the topic's key terms an essay uses, where the usual reference has 1."""
        return float(self._keys.values[np.isin(self._keys.terms, essay)].sum())

    def strays(self, essay: Hashes, leeway: float = 1) -> bool:
        """Whether some half of an essay, given as its terms, is about something else."""
        typical = self._typical
        if len(essay) < _FEWEST_TERMS or typical.essays < 2:
            return False
        closeness, familiarity = self.weakest_half(essay)
        weight = math.pow(len(essay) / typical.terms, _LENGTH_POWER)
        caution = leeway * (1 + _CAUTION_ESSAYS / typical.essays)
        if (typical.closeness - closeness) * weight > _SPREADS * typical.spread * caution:
            return True
        lost = (typical.familiarity - familiarity) * math.sqrt(weight)
        return lost > _LOST_SHARE * caution * max(typical.familiarity, _LEAST_FAMILIARITY)

    def weakest_half(self, essay: Hashes) -> tuple[float, float]:
        """The lowest closeness and the lowest familiarity of any half."""
        order = essay.argsort()  # Sorted terms are looked up several times faster.
        terms = essay.take(order)
        columns = self._terms.searchsorted(terms)
        columns[self._terms.take(columns) != terms] = -1
        evidence = self._evidence.take(columns, axis=1)
        uses = terms.searchsorted(terms, "right") - terms.searchsorted(terms)
        evidence[:2] -= evidence[2] * np.log(uses)
        evidence[2] = 1  # So that the last row's sums are the halves' sizes.
        *sums, sizes = evidence.dot(_HALVES.take(order * 8 // len(essay), axis=0)).tolist()
        return min(map(truediv, sums[0], sizes)), min(map(truediv, sums[1], sizes))


def learn_topic(essays: Sequence[Hashes], assignment: Hashes, background: Shares) -> Topic:
    """Learn a topic from the terms of each reference and of the assignment."""
    terms, counts = _essay_counts([*essays, *[assignment] * _ASSIGNMENT_ESSAYS])
    total = len(essays) + _ASSIGNMENT_ESSAYS * bool(len(assignment))
    judged = [essay for essay in essays if len(essay) >= _FEWEST_TERMS]
    if len(judged) < 2:
        return Topic(Shares.of({}))
    others = TopicCheck(Topic(Shares(terms, (counts - 1) / (total - 1))), background)
    closeness, familiarity = np.array(list(map(others.weakest_half, judged))).T
    lengths = np.array([len(essay) for essay in judged])
    length, centre = float(np.exp(np.log(lengths).mean())), float(np.median(closeness))
    squares = len(judged) * np.var((centre - closeness) * (lengths / length) ** _LENGTH_POWER)
    variance = (squares + _USUAL_ESSAYS * _USUAL_SPREAD**2) / (len(judged) - 1 + _USUAL_ESSAYS)
    kept = counts / total >= _SMOOTHING / 10
    return Topic(
        Shares(terms[kept], counts[kept] / total),
        Typical(len(judged), length, centre, math.sqrt(variance), float(np.median(familiarity))),
    )


def outliers(essays: Sequence[Hashes], assignment: Hashes, background: Shares) -> set[int]:
    """The positions of the essays that stray from the topic of all the others."""
    found: set[int] = set()
    for _ in range(_ROUNDS):  # Each outlier widens the spread, and so may hide another.
        rest = [index for index in range(len(essays)) if index not in found]
        topic = learn_topic([essays[index] for index in rest], assignment, background)
        total = len(rest) + _ASSIGNMENT_ESSAYS * bool(len(assignment))
        others = (topic.shares.values * total - 1).clip(0) / max(total - 1, 1)
        check = TopicCheck(Topic(Shares(topic.shares.terms, others), topic.typical), background)
        if not (more := {index for index in rest if check.strays(essays[index])}):
            break
        found |= more
    return found


def _essay_counts(essays: Sequence[Hashes]) -> tuple[Hashes, Floats]:
    """The terms in order, and how many of the essays use each."""
    # A term in the high bits and its essay in the low ones, so that one sort serves all essays.
    uses = np.concatenate([np.zeros(0, np.uint32), *essays]).astype(np.uint64) << 32
    uses |= np.arange(len(essays), dtype=np.uint64).repeat(np.fromiter(map(len, essays), np.intp))
    uses.sort()
    firsts = uses[np.append(True, uses[1:] != uses[:-1])[: len(uses)]]
    terms, counts = np.unique((firsts >> 32).astype(np.uint32), return_counts=True)
    return terms, counts.astype(np.float64)
