"""An essay as numbers: its surface features, and the space in which a prompt is fitted.

A bundle's weights follow `Surface` by position. Changing it needs a new bundle format version.
"""

import re
from dataclasses import dataclass
from itertools import compress
from math import dist, exp, log, log1p, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.scale import Floats
from aes_sdk.core.text.content import Bits
from aes_sdk.core.text.document import blanked
from aes_sdk.core.text.prepared import Prepared

Embeddings = NDArray[np.float32]


class Surface(NamedTuple):
    """What a windowed encoder cannot see. Counts that grow with length come first, then rates."""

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
LENGTH_FEATURES = RICHNESS = _position("richness")
ROOT_LENGTHS = tuple(_position(name) for name in Surface._fields if name.startswith("root_"))

# The columns of a Reading's features.
MERIT, LANGUAGE, JUDGEMENTS = 0, 1, 2
LENGTHS = slice(JUDGEMENTS, JUDGEMENTS + LENGTH_FEATURES)
RATES = slice(LENGTHS.stop, JUDGEMENTS + SURFACE_SIZE)
VOCABULARY = LENGTHS.start + LOG_VOCABULARY
# Sigmoid basis functions of merit and vocabulary size, with which a fit can be non-linear.
_KNOTS = np.tile(np.arange(-8.0, 4.5), 2)
BASIS_SIZE = len(_KNOTS)
_BASIS_INPUTS = np.repeat([MERIT, VOCABULARY], BASIS_SIZE // 2)
# One freak rate, such as an essay of nothing but commas, must not decide a score.
CLIP = 4.0
_NO_SPREAD = 1e-6

# These look back for the word's start, because re finds a first letter far faster than a \b.
_LOWER_CASE_I = re.compile(r"i(?<!\w.)\b")
_CAPITALISED = re.compile(r"[A-Z](?<!\w.)[a-z]")
_FIRST_LETTER = re.compile(r"[^\W\d_]")
# A blank line, a line that ends a sentence, or "end.Next" where an export dropped the break. Other
# ends of lines are only the page's width.
_PARAGRAPH_BREAK = re.compile(
    r"""\n\s*\n|[.!?:]["'\u201d\u2019)]*(?:\s*[\n\r\u2029]|(?<=[a-z]{2}.)(?=[A-Z]))"""
)
FEWEST_FOR_PARAGRAPHS = 60  # Words. The lack of them counts in full from twice as many.
_LONGEST_SHARE = 0.7  # Of an essay, that one paragraph may hold.
_DIVERSITY_SPAN = 50
_LONGEST_WORD = 15
# Tables for `bytes.translate`, by a word's length.
_SQUARE = bytes(min(length, _LONGEST_WORD) ** 2 for length in range(256))
_IS_LONG = bytes(length >= 7 for length in range(256))
_IS_VERY_LONG = bytes(length >= 10 for length in range(256))


def token_count_of(surface: Embeddings) -> int:
    """How many tokens the essay behind these features has."""
    return round(exp(float(surface[LOG_WORDS]) + float(surface[_LOG_TOKENS_PER_WORD])))


def surface_features(essay: Prepared, token_count: int) -> Floats:
    """The values of `Surface`, in its order."""
    text, words = essay.text, essay.words
    count, kinds = max(len(words), 1), max(len(set(words)), 1)
    lengths = np.minimum(essay.facts.lengths, _LONGEST_WORD).astype(np.uint8).tobytes()
    letters, squares = sum(lengths), sum(lengths.translate(_SQUARE))
    long_kinds = len(set(compress(words, lengths.translate(_IS_LONG))))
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
        diversity=_diversity(words),
        repeated_phrases=len(essay.repeated_phrases) / max(count - 2, 1),
        word_length=letters / count,
        word_length_spread=sqrt(count * squares - letters**2) / count,
        long_vocabulary_share=long_kinds / kinds,
        very_long_words=lengths.translate(_IS_VERY_LONG).count(1) / count,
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


def _diversity(words: list[str]) -> float:
    """The mean share of distinct words in spans that overlap by half."""
    starts = range(0, max(len(words) - _DIVERSITY_SPAN, 0) + 1, _DIVERSITY_SPAN // 2)
    distinct = sum(len(set(words[start : start + _DIVERSITY_SPAN])) for start in starts)
    return distinct / (len(starts) * min(len(words), _DIVERSITY_SPAN)) if words else 0


def unbroken(essay: Prepared) -> float:
    """From 0 for an essay in paragraphs, or too short to need any, to 1 for one long block.

    It is no part of the embedding, which is the same however a file has kept the breaks.
    """
    if len(essay.words) < FEWEST_FOR_PARAGRAPHS:
        return 0.0
    document = essay.prose.document
    blocks = _PARAGRAPH_BREAK.split(blanked(document, document.spans))
    sizes = [len(block) - block.count(" ") for block in blocks]
    excess = (max(sizes) / sum(sizes) - _LONGEST_SHARE) / (1 - _LONGEST_SHARE)
    return max(excess, 0) * min(len(essay.words) / FEWEST_FOR_PARAGRAPHS - 1, 1)


def safe_spread(values: Floats | Embeddings) -> Floats:
    """Each column's standard deviation, or 1 where it never varies."""
    spread = values.std(axis=0, dtype=np.float64)
    return np.where(spread > _NO_SPREAD, spread, 1.0)


class Reading(NamedTuple):
    """One essay."""

    embedding: Embeddings
    merit: float
    features: Floats  # The judgements and the embedding, standardised, and then the basis.
    content: Bits | None = None  # Without it, the essay is taken to say what is usual.
    unbroken: float = 0.0


class Readings(NamedTuple):
    """The same, with a row for each essay."""

    embeddings: Embeddings
    merits: Floats
    features: Floats
    unbroken: Floats | None = None  # Known only of a user's essays.

    def of_essay(self, index: int) -> Reading:
        """One row."""
        lack = 0.0 if self.unbroken is None else float(self.unbroken[index])
        return Reading(self.embeddings[index], self.merits[index], self.features[index], None, lack)

    def of_essays(self, chosen: NDArray[Any]) -> "Readings":
        """The rows at these positions, or under this mask."""
        lacks = None if self.unbroken is None else self.unbroken[chosen]
        return Readings(self.embeddings[chosen], self.merits[chosen], self.features[chosen], lacks)


@dataclass(frozen=True)
class FeatureSpace:
    """Means and spreads over a bundle's references."""

    mean: Floats
    spread: Floats
    fair_merit: Floats | None = None  # Weights that take dialect out of the merit.

    @classmethod
    def of(cls, judged: Floats, embeddings: Embeddings) -> "FeatureSpace":
        """From the judgements and embeddings of all references."""
        values = np.hstack([judged, embeddings])
        return cls(values.mean(axis=0), safe_spread(values))

    def read(self, judged: Floats, embeddings: Embeddings) -> Readings:
        """From the model's judgements and embeddings."""
        features: Floats = (np.concatenate([judged, embeddings], axis=1) - self.mean) / self.spread
        rates = features[:, RATES.start :]
        np.maximum(np.minimum(rates, CLIP), -CLIP, out=rates)  # np.clip takes five times as long.
        basis = np.tanh(features.take(_BASIS_INPUTS, axis=1) - _KNOTS)
        merits = judged[:, MERIT]
        if self.fair_merit is not None:
            merits = merits + np.vecdot(features, self.fair_merit)
        return Readings(embeddings, merits, np.concatenate([features, basis], axis=1))
