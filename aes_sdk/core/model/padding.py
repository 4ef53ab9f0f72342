"""Decides which passages say nothing, from a reader's logits and the essay's own words.

The logits alone also rise on honest writing about an unfamiliar topic. So a sentence must stand out
from the rest of its essay, and share few words with it.
"""

from collections import Counter
from itertools import chain, pairwise

import numpy as np

from aes_sdk.core.model.encoder import Embeddings
from aes_sdk.core.model.marking import STOPS, Positions, Words, run_means
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.repeats import Range
from aes_sdk.core.text.word_facts import WordFacts
from aes_sdk.core.text.words import words as plain_words

# A sentence's log odds of being padding. Chosen on validation essays, padded and not, and on
# honest writing full of rare words.
_OWN_LOGIT, _USUAL_LOGIT, _SHARED_TERMS, _BIAS = 0.85, -0.65, -9.0, -1.5
_USUAL_QUANTILE = 0.25  # Low, so that much padding does not become the usual.
# Above this usual logit the whole essay is strange to the model, whose doubts then count for less.
_STRANGE, _PER_STRANGENESS = -3.0, -5.0
# So that a short sentence cannot make an essay padded, nor a long one of little doubt.
_MOST_WORDS, _MOST_ODDS = 20, 3
_ENOUGH = 30
# For long words that are strewn among honest ones.
_SURE_WORD, _SURE_ABOVE_USUAL, _FEWEST_SURE_WORDS = 3.0, 6.5, 15


def padding_ranges(words: Words, logits: Embeddings) -> list[Range]:
    """Whole sentences, and single words beyond doubt. `logits` has one for each word."""
    firsts = np.flatnonzero(words.follow(STOPS))
    sizes = np.diff(firsts, append=len(logits))
    own = run_means(logits, firsts)
    usual = float(np.quantile(own.repeat(sizes), _USUAL_QUANTILE))
    odds = _OWN_LOGIT * own + _USUAL_LOGIT * usual + _SHARED_TERMS * _shared(words, firsts) + _BIAS
    odds += _PER_STRANGENESS * max(usual - _STRANGE, 0)
    evidence = (np.minimum(sizes, _MOST_WORDS) * odds.clip(0, _MOST_ODDS)).sum()
    empty = (odds > 0).repeat(sizes) & (evidence >= _ENOUGH)
    sure = logits >= max(_SURE_WORD, usual + _SURE_ABOVE_USUAL)
    if sure.sum() >= _FEWEST_SURE_WORDS:
        empty |= sure
    edges = np.flatnonzero(np.diff(empty, prepend=False, append=False))
    return [
        (int(words.starts[first]), int(words.ends[after - 1]))
        for first, after in edges.reshape(-1, 2)
    ]


def _shared(words: Words, firsts: Positions) -> Floats:
    """For each sentence, the share of its topic words that another sentence uses too."""
    edges = pairwise([*firsts.tolist(), len(words.written)])
    sentences = (" ".join(words.written[first:after]) for first, after in edges)
    terms = [set(WordFacts.of(plain_words(own)).terms.tolist()) for own in sentences]
    users = Counter(chain.from_iterable(terms))
    return np.array(
        [(sum(users[term] > 1 for term in own) + 0.5) / (len(own) + 1) for own in terms]
    )
