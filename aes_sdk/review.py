"""Decides which flags a scored essay gets. docs/flags.md gives the rates on real essays."""

import math
import re

from aes_sdk.flags import Flag
from aes_sdk.model.bundle import Bundle
from aes_sdk.model.encoder import Embeddings
from aes_sdk.prompts.fit import Estimate
from aes_sdk.prompts.rubric import Rubric
from aes_sdk.prompts.topic import terms
from aes_sdk.scale import span
from aes_sdk.text.english import is_english
from aes_sdk.text.prepared import Prepared
from aes_sdk.text.repeats import echoed_words
from aes_sdk.text.surface import SURFACE_SIZE, token_count_of
from aes_sdk.text.words import trigrams

_SHORT_WITHOUT_PROMPT = 20  # Words.
_SHORT_SHARE, _SHORT_AT_MOST = 0.12, 50  # Of the references' median length, and in words.
_MASHED_SHARE = 0.25
_DISORDER, _WORDS_FOR_ORDER = 0.25, 12
_COPIED_SHARE = 0.45
_LENGTH_SPREADS, _LEAST_LENGTH_SPREAD = 4.0, 0.25
_NOVELTY = 1.6
_WIDE_SHARE, _WIDE_STEPS = 0.9, 2
_FEW_REFERENCES = 8

_CONSONANT = "[bcdfghjklmnpqrstvwxz]"
_MASH = re.compile(
    rf"^{_CONSONANT}{{4}}|{_CONSONANT}{{6}}|^{_CONSONANT}{{3}}$|([a-z])\1\1|[a-z]{{30}}"
    r"|asd|sdf|dfg|fgh|ghj|hjk|jkl|lkj|kjh|dsa|qwe|uiop|zxc|xcv|cvb|vbn"
)


def review(
    essay: Prepared, embedding: Embeddings, estimate: Estimate, rubric: Rubric, bundle: Bundle
) -> tuple[Flag, ...]:
    short = len(essay.words) < _fewest_words(rubric)
    garble = garbled(essay, embedding, bundle)
    raised = {
        Flag.TOO_SHORT: short,
        Flag.REPETITIVE: essay.repetitive,
        Flag.GIBBERISH: garble is Flag.GIBBERISH,
        Flag.NOT_ENGLISH: garble is Flag.NOT_ENGLISH,
        Flag.OFF_TOPIC: not garble and _off_topic(essay, rubric, bundle),
        Flag.COPIED_PROMPT: _copied(essay, rubric),
        Flag.UNUSUAL_LENGTH: not short and _unusual_length(essay, rubric),
        Flag.TRUNCATED: _truncated(embedding, bundle),
        Flag.LOW_CONFIDENCE: rubric.calibrated and _unsure(estimate, rubric),
        Flag.UNCALIBRATED: not rubric.calibrated,
    }
    return tuple(flag for flag, applies in raised.items() if applies)


def _fewest_words(rubric: Rubric) -> float:
    if not rubric.calibrated:
        return _SHORT_WITHOUT_PROMPT
    return min(_SHORT_SHARE * math.exp(rubric.lengths.median), _SHORT_AT_MOST)


def garbled(essay: Prepared, embedding: Embeddings, bundle: Bundle) -> Flag | None:
    """Mash is not English either, and another language looks disordered: name the real cause."""
    mashed = sum(len(word) for word in essay.words if _MASH.search(word))
    if mashed >= _MASHED_SHARE * sum(map(len, essay.words)):
        return Flag.GIBBERISH
    if bundle.manifest.language == "en" and not is_english(essay.words):
        return Flag.NOT_ENGLISH
    signals = bundle.manifest.signals
    disorder = embedding[SURFACE_SIZE + signals.index("order")] if "order" in signals else 0
    return (
        Flag.GIBBERISH if disorder >= _DISORDER and len(essay.words) >= _WORDS_FOR_ORDER else None
    )


def _off_topic(essay: Prepared, rubric: Rubric, bundle: Bundle) -> bool:
    if rubric.topic is None:
        return False
    return rubric.topic.strays(terms(essay.words), bundle.background)


def _copied(essay: Prepared, rubric: Rubric) -> bool:
    if not rubric.assignment:
        return False
    copied = echoed_words(trigrams(essay.words), rubric.assignment)
    return copied >= _COPIED_SHARE * len(essay.words)


def _unusual_length(essay: Prepared, rubric: Rubric) -> bool:
    lengths, log_words = rubric.lengths, math.log(len(essay.words))
    # The fewer the references, the less their spread says.
    reach = _LENGTH_SPREADS * max(lengths.spread, _LEAST_LENGTH_SPREAD) * (1 + 3 / lengths.count)
    if log_words > lengths.median + reach:
        return True
    # Without a prompt, a short answer may be just what was asked for.
    return rubric.calibrated and log_words < min(lengths.median - reach, lengths.shortest)


def _truncated(embedding: Embeddings, bundle: Bundle) -> bool:
    window = bundle.manifest.windowing
    return window is not None and window.truncate and token_count_of(embedding) > window.room


def _unsure(estimate: Estimate, rubric: Rubric) -> bool:
    width = 2 * estimate.margin
    wide = width >= max(_WIDE_SHARE, min(_WIDE_STEPS * rubric.scale.step / span(rubric.scale), 2))
    return wide or estimate.novelty >= _NOVELTY or rubric.lengths.count < _FEW_REFERENCES
