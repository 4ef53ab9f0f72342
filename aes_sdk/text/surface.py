"""Counts and ratios of an essay: what a window-by-window encoder cannot see.

A bundle's weights follow this list by position. Changing it needs a new bundle format version.
"""

import re
from math import dist, exp, log, log1p, sqrt
from operator import mul

import numpy as np
from numpy.typing import NDArray

from aes_sdk.text.prepared import Prepared
from aes_sdk.text.wording import Repeats

SURFACE_SIZE = 26
LOG_WORDS, LOG_VOCABULARY, _LOG_TOKENS_PER_WORD = 0, 3, 15
LENGTH_FEATURES = 8  # The first ones grow with the essay. The rest are rates.
ROOT_LENGTHS = (1, 4, 5, 7)  # The other lengths are logarithms.

# These look back for the word's start, because re finds a first letter far faster than a \b.
_LOWER_CASE_I = re.compile(r"i(?<!\w.)\b")
_CAPITALISED = re.compile(r"[A-Z](?<!\w.)[a-z]")
_FIRST_LETTER = re.compile(r"[^\W\d_]")
_DIVERSITY_SPAN = 50
_LONGEST_WORD = 15
_SQUARES = [length**2 for length in range(_LONGEST_WORD + 1)]


def token_count_of(surface: NDArray[np.float32]) -> int:
    return round(exp(float(surface[LOG_WORDS]) + float(surface[_LOG_TOKENS_PER_WORD])))


def surface_features(essay: Prepared, token_count: int) -> NDArray[np.float64]:
    text, words, wording = essay.text, essay.words, essay.wording
    repeats = wording.repeated_words
    count, kinds = max(len(words), 1), max(len(words) - len(repeats.again), 1)
    lengths = np.minimum(wording.lengths, _LONGEST_WORD)
    by_length = np.bincount(lengths).tolist()
    letters = sum(map(mul, by_length, range(_LONGEST_WORD + 1)))
    squares = sum(map(mul, by_length, _SQUARES))
    long_kinds = sum(by_length[7:]) - sum(np.bincount(lengths[repeats.again]).tolist()[7:])
    initials = list(filter(None, map(_FIRST_LETTER.search, essay.sentences)))
    parts = [initial.string for initial in initials] or [text]
    sizes = [part.count(" ", 1) + 1 for part in parts]
    log_sizes = list(map(log, sizes))
    usual_size = sum(log_sizes) / len(parts)
    commas = text.count(",")
    return np.array(
        [
            log(count),
            sqrt(count),
            log1p(letters),
            log(kinds),
            sqrt(kinds),
            sqrt(long_kinds),
            log(len(parts)),
            sqrt(commas),
            log(kinds) - 0.7 * log(count),
            _diversity(len(words), repeats),
            len(wording.repeated_phrases.again) / max(count - 2, 1),
            letters / count,
            sqrt(count * squares - letters**2) / count,
            long_kinds / kinds,
            sum(by_length[10:]) / count,
            log(max(token_count, 1) / count),
            usual_size,
            dist(log_sizes, [usual_size] * len(parts)) / sqrt(len(parts)),
            sum(size for size in sizes if size > 40) / sum(sizes),
            sum(initial[0].islower() for initial in initials) / len(parts),
            sqrt(len(_LOWER_CASE_I.findall(text)) / count),
            sqrt(max(len(_CAPITALISED.findall(text)) - len(parts), 0) / count),
            sqrt(commas / count),
            sqrt(text.count('"') / count),
            sqrt((text.count("?") + text.count("!")) / count),
            sqrt(sum(map(text.count, ";:(-")) / count),
        ],
        dtype=np.float64,
    )


def _diversity(words: int, repeats: Repeats) -> float:
    """The mean share of distinct words in spans that overlap by half."""
    step = _DIVERSITY_SPAN // 2
    spans = max(words - _DIVERSITY_SPAN, 0) // step + 1
    # A repeat counts once for each span that holds both of its uses.
    last = np.minimum(repeats.before // step, spans - 1)
    before_first = np.maximum(repeats.again // step, 1) - 2
    repeated = int(np.add.reduce(np.maximum(last - before_first, 0)))
    return 1 - repeated / (spans * min(words, _DIVERSITY_SPAN)) if words else 0
