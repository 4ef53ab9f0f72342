"""From a reader's logits for each token to passages: parts and padding."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.scale import Floats
from aes_sdk.core.text.prepared import Range
from aes_sdk.core.text.words import Positions, WordFacts, words_by_line

Logits = NDArray[np.float32]
Mask = NDArray[np.bool_]

PARTS = ("lead", "position", "claim", "counterclaim", "rebuttal", "evidence", "conclusion")
MISTAKES = ("grammar", "spelling", "punctuation")
STOPS, _PAUSES = (".", "!", "?", '."', '!"', '?"', ".)"), (",", ";", ":")

# Chosen on PERSUADE's validation essays: the chance at which a word begins a new part, and for
# each kind the fewest words and the least confidence.
_BEGINS = 0.4
_LEAST = {
    "lead": (12, 0.55),
    "position": (5, 0.4),
    "claim": (3, 0.4),
    "counterclaim": (8, 0.3),
    "rebuttal": (12, 0.25),
    "evidence": (25, 0.55),
    "conclusion": (12, 0.6),
}

# A sentence's log odds of being padding. Chosen on validation essays, padded and not, and on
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


class Prediction(NamedTuple):
    """A part of the argument, as a passage of a Prepared essay's text."""

    kind: str
    start: int
    end: int
    confidence: float  # On 0-1.


class Predictions(NamedTuple):
    """Each list is in the order of the text."""

    parts: Sequence[Prediction] = ()
    # Sentences that may say nothing: too few or too doubtful for padding, and no cause for praise.
    empty: Sequence[Range] = ()


class Words(NamedTuple):
    """What stands between a text's spaces, and which tokens each has."""

    written: list[str]
    starts: Positions  # In the text.
    ends: Positions
    first_tokens: Positions
    tokens: int

    @classmethod
    def of(cls, written: list[str], counts: NDArray[np.int32], tokens: int) -> "Words":
        """`counts` are each word's tokens, and `tokens` those of the whole text."""
        lengths = np.fromiter(map(len, written), np.int64, len(written))
        ends = np.cumsum(lengths + 1) - 1
        first_tokens = np.minimum(np.cumsum(counts) - counts, tokens - 1)
        return cls(written, ends - lengths, ends, first_tokens, tokens)

    def means(self, values: Logits) -> Logits:
        """From a value or a row for each token to one for each word."""
        return run_means(values, self.first_tokens)

    def on_first_tokens(self, chosen: Mask) -> Logits:
        """One for the first token of each chosen word, and zero for all others."""
        ones = np.zeros(self.tokens, np.float32)
        ones[self.first_tokens[chosen]] = 1
        return ones

    def ranges(self, chosen: Mask) -> list[Range]:
        """Where each run of chosen words stands in the text."""
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2)
        return [(int(self.starts[first]), int(self.ends[after - 1])) for first, after in edges]

    def follow(self, endings: tuple[str, ...]) -> Mask:
        """Which words stand after one of these endings, or first."""
        return np.array([True, *(word.endswith(endings) for word in self.written[:-1])])


def predict_parts(words: Words, logits: Logits, opens_paragraph: Mask) -> list[Prediction]:
    """`logits` has for each token: no part, each kind of part, and that a part begins there.

    A clause is never cut, unless a new part seems to begin within it.
    """
    logits = words.means(logits)
    odds = np.exp(logits[:, :-1] - logits[:, :-1].max(axis=1, keepdims=True))
    chances, begins = odds / odds.sum(axis=1, keepdims=True), _sigmoid(logits[:, -1]) >= _BEGINS
    clauses = np.flatnonzero(words.follow(STOPS + _PAUSES) | opens_paragraph | begins)
    kinds = run_means(chances, clauses).argmax(axis=1)
    is_new = np.append(True, kinds[1:] != kinds[:-1]) | begins[clauses]
    firsts, kinds = clauses[is_new], kinds[is_new]
    confidences = run_means(chances, firsts)[np.arange(len(firsts)), kinds].tolist()
    lasts = np.append(firsts[1:], len(logits)) - 1
    found = []
    for kind, first, last, confidence in zip(kinds, firsts, lasts, confidences, strict=True):
        if kind:
            fewest, least = _LEAST[name := PARTS[kind - 1]]
            if last - first + 1 >= fewest and confidence >= least:
                found.append(
                    Prediction(name, int(words.starts[first]), int(words.ends[last]), confidence)
                )
    return found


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


def run_means(values: Logits, firsts: Positions) -> Logits:
    """Of the rows from each of `firsts` to the next."""
    counts = np.maximum(np.diff(firsts, append=len(values)), 1)
    return np.asarray((np.add.reduceat(values, firsts).T / counts).T, np.float32)


def _sigmoid(logits: Logits) -> Logits:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))
