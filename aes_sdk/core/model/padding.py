"""Finds what an essay is padded with, by a small graph that reads it sentence by sentence.

The graph rates how empty each sentence is. Of the whole essay it tells whether it is padded with
empty sentences, or with another writer's, and whether it is more polished than students' essays.
Nonsense and lists of long words are also found by the encoder's own logits.
"""

from collections import Counter
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.model.features import Embeddings
from aes_sdk.core.model.manifest import PADDING, VECTORS
from aes_sdk.core.model.runtime import STOPS, Logits, Mask, Session, Words, run_means
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.prepared import Ids
from aes_sdk.core.text.words import Positions, WordFacts, words_by_line

VERDICTS = ("empty", "added", "polished")  # The graph's logits for an essay, and their limits.
_LONGEST_SENTENCE = 40  # Words. A longer one is cut, so that text without stops has sentences too.
_MOST_SENTENCES = 120  # Read at once, since every sentence is compared with every other.
_FEWEST_WORDS = np.array([60, 90, 110])  # For each verdict. Less is too little to judge by.
_HINT = 2.0  # This far below its limit, the logit for added sentences still hints at some.
_FEWEST_CUT = 40  # Words. Fewer earn nothing to speak of.
_FEWEST_KEPT = 20  # Words. An essay that says nothing at all is scored on its least empty ones.
_CUT, _DOUBTFUL = -0.5, -1.0  # A sentence's logit, to be cut from a padded essay, or not praised.
# A vocabulary lists its common words first, so a token's id tells how rare it is.
_COMMON_IDS, _RARE_IDS = 2200, 5000
# Few students have so large a share of rare tokens, so it counts towards polish. It also counts
# against padding, since the graph takes words that it seldom saw for empty ones.
_ADULT_RARE_SHARE, _PER_RARE_SHARE = 0.35, 25.0
_PAIRS = 1 << 32  # The keys of pairs of tokens start here.


# A sentence's log odds of being nonsense. Chosen on validation essays, padded and not, and on
# honest writing full of rare words.
_SENTENCE_LOGIT, _USUAL_LOGIT, _SHARED_TERMS, _BIAS = 0.85, -0.65, -9.0, -1.5
_USUAL_QUANTILE = 0.25  # Low, so that heavy padding does not raise the essay's baseline.
# Above this usual logit the whole essay is unfamiliar to the model, and its logits count for less.
_STRANGE, _PER_STRANGENESS = -3.0, -5.0
# Caps, so that neither one short sentence nor one borderline long one makes an essay padded.
_MOST_WORDS, _MOST_ODDS = 20, 3
_ENOUGH = 30
# For long words that are strewn among honest ones.
_SURE_WORD, _SURE_ABOVE_USUAL, _FEWEST_SURE_WORDS = 3.0, 6.5, 15


class Sentences(NamedTuple):
    """What the graph is given of an essay."""

    features: Logits  # A row for each sentence.
    sizes: Logits  # In words.
    ids: Ids  # Of all the tokens.
    owners: Positions  # Each token's sentence.

    @classmethod
    def of(cls, words: Words, ids: Ids, states: Logits, vectors: NDArray[np.int8]) -> "Sentences":
        """`states` has a row for each token, and `vectors` one for each id of the vocabulary."""
        positions = np.arange(len(words.written))
        opened = np.maximum.accumulate(positions * words.follow(STOPS))
        firsts = np.flatnonzero((positions - opened) % _LONGEST_SENTENCE == 0)
        bounds, edges = [*firsts.tolist(), len(positions)], words.first_tokens[firsts]
        ids = np.resize(ids, len(states))  # A text that the tokenizer drops still has one state.
        sizes = np.diff(bounds).astype(np.float32)
        # The states blend a sentence with its neighbours, and the vectors do not.
        tokens = np.concatenate([states, vectors.take(ids, axis=0)], axis=1)
        habits = [_habits(words.written[first:after]) for first, after in pairwise(bounds)]
        columns = run_means(tokens, edges), np.log(sizes)[:, None], habits
        owners = np.arange(len(edges)).repeat(np.diff(edges, append=len(ids)))
        return cls(np.concatenate(columns, axis=1, dtype=np.float32), sizes, ids, owners)

    def part(self, first: int, after: int) -> "Sentences":
        """A run of the sentences."""
        tokens = slice(*self.owners.searchsorted([first, after]))
        chosen = self.features[first:after], self.sizes[first:after]
        return Sentences(*chosen, self.ids[tokens], self.owners[tokens] - first)

    def overlaps(self) -> Logits:
        """What every two sentences share: common, middling and rare tokens, and pairs of tokens."""
        keys = np.concatenate([self.ids, (self.ids[:-1] + 1) * _PAIRS + self.ids[1:]])
        distinct, columns = np.unique(keys, return_inverse=True)
        uses = np.zeros((len(distinct), len(self.sizes)), np.float32)
        uses[columns, np.concatenate([self.owners, self.owners[1:]])] = 1
        shared = np.flatnonzero(np.bincount(columns) > 1)
        uses = uses[shared]
        weighted = uses / uses.sum(axis=1, keepdims=True)
        bands = distinct[shared].searchsorted([0, _COMMON_IDS, _RARE_IDS, _PAIRS, _PAIRS << 30])
        return np.array([uses[a:b].T @ weighted[a:b] for a, b in pairwise(bands.tolist())])


def _habits(words: list[str]) -> tuple[float, ...]:
    """A writer's ways with capitals and punctuation, most of which the tokens do not show."""
    sentence = " ".join(words)
    commas = sentence.count(",")
    return (
        sentence[:1].islower(),
        sentence[1:].islower(),
        " i " in sentence,
        " I " in sentence,
        " ," in sentence or " ." in sentence,
        commas > sentence.count(", "),
        "'" in sentence,
        min(commas, 3),
    )


class Verdicts(NamedTuple):
    """What the graph says of a whole essay. The defaults are for a bundle that has no graph."""

    is_padded: bool = False
    is_polished: bool = False  # Beyond the students' essays that the model learned from.
    is_one_piece: bool = False  # There is not even a hint of another writer's sentences.


class Padding(NamedTuple):
    """The masks have a value for each word."""

    cut: Mask  # Not to be scored. Another writer's sentences are not, as either may be the student.
    doubtful: Mask  # In a sentence that may say nothing, however few there are.
    verdicts: Verdicts


class PaddingGraph:
    """The graph, its token vectors, its limits, and a linear gate before it."""

    FILES = (PADDING, VECTORS)

    def __init__(self, folder: Path, limits: dict[str, float]) -> None:
        self._session = Session(folder / PADDING)
        self._limits = np.array([limits[verdict] for verdict in VERDICTS])
        with np.load(folder / VECTORS) as stored:
            self._vectors = stored["vectors"]
            self._gate, self._gate_limit = stored["gate"], float(stored["gate_limit"])

    def suspects(self, embedding: Embeddings) -> bool:
        """Whether the essay is worth the graph's time, which is half that of convolutions."""
        return bool(embedding @ self._gate > self._gate_limit)

    def find(self, words: Words, ids: Ids, states: Logits) -> Padding:
        """From the encoder's state for each token."""
        sentences = Sentences.of(words, ids, states, self._vectors)
        count, sizes = len(sentences.sizes), sentences.sizes.astype(np.int64)
        parts = -(-count // _MOST_SENTENCES)
        edges = [count * index // parts for index in range(parts + 1)]
        rated = [self._rate(sentences.part(first, after)) for first, after in pairwise(edges)]
        logits = np.concatenate([by_sentence for by_sentence, _ in rated])
        margins = np.max([whole for _, whole in rated], axis=0) - self._limits
        rarity = _PER_RARE_SHARE * (np.mean(np.unique(ids) >= _RARE_IDS) - _ADULT_RARE_SHARE)
        margins += [-max(rarity, 0), -max(rarity, 0), rarity]
        is_empty, is_added, is_polished = (margins > 0) & (sizes.sum() >= _FEWEST_WORDS)
        is_empty &= sizes[logits > _CUT].sum() >= _FEWEST_CUT
        cut = (logits > _CUT) & is_empty
        if is_empty:
            order = logits.argsort(kind="stable")
            cut[order[: sizes[order].cumsum().searchsorted(_FEWEST_KEPT) + 1]] = False
        verdicts = Verdicts(*map(bool, (is_empty or is_added, is_polished, margins[1] < -_HINT)))
        return Padding(cut.repeat(sizes), (logits > _DOUBTFUL).repeat(sizes), verdicts)

    def _rate(self, sentences: Sentences) -> list[Logits]:
        features, sizes, *_ = sentences
        return self._session.run(features=features, sizes=sizes, overlaps=sentences.overlaps())


def padding_words(words: Words, logits: Logits) -> Mask:
    """Nonsense and long words, by the encoder's own logit for each word.

    The logits also rise on honest writing about an unfamiliar topic. So a sentence must stand out
    from the rest of its essay, and share few words with it.
    """
    firsts = np.flatnonzero(words.follow(STOPS))
    sizes = np.diff(firsts, append=len(logits))
    by_sentence = run_means(logits, firsts)
    usual = float(np.quantile(by_sentence.repeat(sizes), _USUAL_QUANTILE))
    odds = _SENTENCE_LOGIT * by_sentence.astype(np.float64) + _USUAL_LOGIT * usual + _BIAS
    odds += _PER_STRANGENESS * max(usual - _STRANGE, 0)
    if odds.max() > 0:  # Shared words only lower the odds, and take long to count.
        odds += _SHARED_TERMS * _shared(words, firsts)
    evidence = (np.minimum(sizes, _MOST_WORDS) * odds.clip(0, _MOST_ODDS)).sum()
    empty = (odds > 0).repeat(sizes) & (evidence >= _ENOUGH)
    sure = logits >= max(_SURE_WORD, usual + _SURE_ABOVE_USUAL)
    return np.asarray(empty | sure if sure.sum() >= _FEWEST_SURE_WORDS else empty)


def _shared(words: Words, firsts: Positions) -> Floats:
    """For each sentence, the share of its topic words that another sentence uses too."""
    edges = pairwise([*firsts.tolist(), len(words.written)])
    sentences = words_by_line([" ".join(words.written[first:after]) for first, after in edges])
    terms = [set(WordFacts.of(sentence).terms.tolist()) for sentence in sentences]
    users = Counter(chain.from_iterable(terms))
    return np.array(
        [(sum(users[term] > 1 for term in used) + 0.5) / (len(used) + 1) for used in terms]
    )
