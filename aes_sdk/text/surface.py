"""Counts and ratios of an essay: what a window-by-window encoder cannot see.

A bundle's weights follow this list by position. Changing it needs a new bundle format version.
"""

import re
from collections import Counter
from math import exp, log, log1p, sqrt

import numpy as np
from numpy.typing import NDArray

from aes_sdk.text.words import sentences, trigrams

SURFACE_SIZE = 26
LOG_WORDS, LOG_VOCABULARY, _LOG_TOKENS_PER_WORD = 0, 3, 15
LENGTH_FEATURES = 8  # The first ones grow with the essay. The rest are rates.
ROOT_LENGTHS = (1, 4, 5, 7)  # The other lengths are logarithms.

_LOWER_CASE_I = re.compile(r"\bi\b")
_CAPITALISED = re.compile(r"\b[A-Z][a-z]")
_FIRST_LETTER = re.compile(r"[^\W\d_]")
_DIVERSITY_SPAN = 50


def token_count_of(surface: NDArray[np.float32]) -> int:
    return round(exp(float(surface[LOG_WORDS]) + float(surface[_LOG_TOKENS_PER_WORD])))


def surface_features(text: str, words: list[str], token_count: int) -> NDArray[np.float64]:
    count = max(len(words), 1)
    frequency = Counter(words)
    kinds = max(len(frequency), 1)
    lengths = np.array([len(word) for word in words] or [0]).clip(max=15)
    long_kinds = sum(len(word) >= 7 for word in frequency)
    parts = [part for part in sentences(text) if _FIRST_LETTER.search(part)] or [text]
    sentence_lengths = np.array([len(part.split()) for part in parts]).clip(min=1)
    initials = [match[0] for part in parts if (match := _FIRST_LETTER.search(part))]
    phrases = trigrams(words)
    commas = text.count(",")
    spans = [
        words[start : start + _DIVERSITY_SPAN]
        for start in range(0, max(count - _DIVERSITY_SPAN, 0) + 1, _DIVERSITY_SPAN // 2)
    ]
    return np.array(
        [
            log(count),
            sqrt(count),
            log1p(lengths.sum()),
            log(kinds),
            sqrt(kinds),
            sqrt(long_kinds),
            log(len(parts)),
            sqrt(commas),
            log(kinds) - 0.7 * log(count),
            sum(len(set(span)) / max(len(span), 1) for span in spans) / len(spans),
            1 - len(set(phrases)) / len(phrases) if phrases else 0,
            lengths.mean(),
            lengths.std(),
            long_kinds / kinds,
            (lengths >= 10).mean(),
            log(max(token_count, 1) / count),
            np.log(sentence_lengths).mean(),
            np.log(sentence_lengths).std(),
            sentence_lengths[sentence_lengths > 40].sum() / sentence_lengths.sum(),
            sum(letter.islower() for letter in initials) / len(parts),
            sqrt(len(_LOWER_CASE_I.findall(text)) / count),
            sqrt(max(len(_CAPITALISED.findall(text)) - len(parts), 0) / count),
            sqrt(commas / count),
            sqrt(text.count('"') / count),
            sqrt((text.count("?") + text.count("!")) / count),
            sqrt(sum(text.count(mark) for mark in ";:(-") / count),
        ],
        dtype=np.float64,
    )
