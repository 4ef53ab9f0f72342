"""Counts and ratios of an essay: what a window-by-window encoder cannot see.

A bundle's weights follow `Surface` by position. Changing it needs a new bundle format version.
"""

import re
from math import dist, exp, log, log1p, sqrt
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.text.prepared import Prepared
from aes_sdk.core.text.word_facts import Repeats


class Surface(NamedTuple):
    """The features that grow with the essay come first, and the rates after them."""

    log_words: float
    root_words: float
    log_letters: float
    log_vocabulary: float
    root_vocabulary: float
    root_long_vocabulary: float  # Of words of seven letters or more.
    log_sentences: float
    root_commas: float

    richness: float  # Vocabulary beyond what the length explains.
    diversity: float
    repeated_phrases: float
    word_length: float
    word_length_spread: float
    long_vocabulary_share: float
    very_long_words: float  # Ten letters or more.
    log_tokens_per_word: float
    log_sentence_length: float
    sentence_length_spread: float
    run_on_share: float
    lower_case_starts: float
    lower_case_i: float
    inner_capitals: float
    commas: float
    quotes: float
    questions_and_exclamations: float
    other_punctuation: float


SURFACE_SIZE = len(Surface._fields)
_position = Surface._fields.index
LOG_WORDS, LOG_VOCABULARY = _position("log_words"), _position("log_vocabulary")
_LOG_TOKENS_PER_WORD = _position("log_tokens_per_word")
LENGTH_FEATURES = _position("richness")
ROOT_LENGTHS = tuple(_position(name) for name in Surface._fields if name.startswith("root_"))

# These look back for the word's start, because re finds a first letter far faster than a \b.
_LOWER_CASE_I = re.compile(r"i(?<!\w.)\b")
_CAPITALISED = re.compile(r"[A-Z](?<!\w.)[a-z]")
_FIRST_LETTER = re.compile(r"[^\W\d_]")
_DIVERSITY_SPAN = 50
_LONGEST_WORD = 15
_SQUARES = [length**2 for length in range(_LONGEST_WORD + 1)]


def token_count_of(surface: NDArray[np.float32]) -> int:
    """How many tokens the essay behind these features has."""
    return round(exp(float(surface[LOG_WORDS]) + float(surface[_LOG_TOKENS_PER_WORD])))


def surface_features(essay: Prepared, token_count: int) -> NDArray[np.float64]:
    """The values of `Surface`, in its order."""
    text, words, facts = essay.text, essay.words, essay.facts
    repeats = facts.repeated_words
    count, kinds = max(len(words), 1), max(len(words) - len(repeats.again), 1)
    lengths = np.minimum(facts.lengths, _LONGEST_WORD)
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
    surface = Surface(
        log_words=log(count),
        root_words=sqrt(count),
        log_letters=log1p(letters),
        log_vocabulary=log(kinds),
        root_vocabulary=sqrt(kinds),
        root_long_vocabulary=sqrt(long_kinds),
        log_sentences=log(len(parts)),
        root_commas=sqrt(commas),
        richness=log(kinds) - 0.7 * log(count),
        diversity=_diversity(len(words), repeats),
        repeated_phrases=len(facts.repeated_phrases.again) / max(count - 2, 1),
        word_length=letters / count,
        word_length_spread=sqrt(count * squares - letters**2) / count,
        long_vocabulary_share=long_kinds / kinds,
        very_long_words=sum(by_length[10:]) / count,
        log_tokens_per_word=log(max(token_count, 1) / count),
        log_sentence_length=usual_size,
        sentence_length_spread=dist(log_sizes, [usual_size] * len(parts)) / sqrt(len(parts)),
        run_on_share=sum(size for size in sizes if size > 40) / sum(sizes),
        lower_case_starts=sum(initial[0].islower() for initial in initials) / len(parts),
        lower_case_i=sqrt(len(_LOWER_CASE_I.findall(text)) / count),
        inner_capitals=sqrt(max(len(_CAPITALISED.findall(text)) - len(parts), 0) / count),
        commas=sqrt(commas / count),
        quotes=sqrt(text.count('"') / count),
        questions_and_exclamations=sqrt((text.count("?") + text.count("!")) / count),
        other_punctuation=sqrt(sum(map(text.count, ";:(-")) / count),
    )
    return np.array(surface, dtype=np.float64)


def _diversity(words: int, repeats: Repeats) -> float:
    """The mean share of distinct words in spans that overlap by half."""
    step = _DIVERSITY_SPAN // 2
    spans = max(words - _DIVERSITY_SPAN, 0) // step + 1
    # A repeat counts once for each span that holds both of its uses.
    last = np.minimum(repeats.before // step, spans - 1)
    before_first = np.maximum(repeats.again // step, 1) - 2
    repeated = int(np.add.reduce(np.maximum(last - before_first, 0)))
    return 1 - repeated / (spans * min(words, _DIVERSITY_SPAN)) if words else 0
