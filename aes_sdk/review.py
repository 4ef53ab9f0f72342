"""Decides which flags a scored essay gets. docs/flags.md gives the rates on real essays."""

import math

import numpy as np

from aes_sdk.flags import Flag
from aes_sdk.model.encoder import Embeddings
from aes_sdk.model.manifest import Manifest
from aes_sdk.prompts.fit import Estimate
from aes_sdk.prompts.rubric import Rubric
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
_IN_ORDER = tuple(Flag)


def text_flags(essay: Prepared, rubric: Rubric, manifest: Manifest) -> set[Flag]:
    """What shows without the encoder."""
    short, garble = len(essay.words) < _fewest_words(rubric), _garbled_words(essay, manifest)
    raised = {
        Flag.TOO_SHORT: short,
        Flag.REPETITIVE: essay.repetitive,
        Flag.GIBBERISH: garble is Flag.GIBBERISH,
        Flag.NOT_ENGLISH: garble is Flag.NOT_ENGLISH,
        Flag.OFF_TOPIC: not garble and _off_topic(essay, rubric),
        Flag.COPIED_PROMPT: _copied(essay, rubric),
        Flag.UNUSUAL_LENGTH: not short and _unusual_length(essay, rubric),
        Flag.UNCALIBRATED: not rubric.calibrated,
    }
    return {flag for flag, applies in raised.items() if applies}


def review(
    from_text: set[Flag],
    essay: Prepared,
    embedding: Embeddings,
    estimate: Estimate,
    rubric: Rubric,
    manifest: Manifest,
) -> tuple[Flag, ...]:
    flags = set(from_text)
    # Another language looks disordered too, and shuffled words have no topic: name the real cause.
    if Flag.NOT_ENGLISH not in flags and _disordered(essay, embedding, manifest):
        flags = (flags | {Flag.GIBBERISH}) - {Flag.OFF_TOPIC}
    if _truncated(embedding, manifest):
        flags.add(Flag.TRUNCATED)
    if rubric.calibrated and _unsure(estimate, rubric):
        flags.add(Flag.LOW_CONFIDENCE)
    return tuple(sorted(flags, key=_IN_ORDER.index))


def garbled(essay: Prepared, embedding: Embeddings, manifest: Manifest) -> bool:
    return bool(_garbled_words(essay, manifest)) or _disordered(essay, embedding, manifest)


def _fewest_words(rubric: Rubric) -> float:
    if not rubric.calibrated:
        return _SHORT_WITHOUT_PROMPT
    return min(_SHORT_SHARE * math.exp(rubric.lengths.median), _SHORT_AT_MOST)


def _garbled_words(essay: Prepared, manifest: Manifest) -> Flag | None:
    """Mash is not English either, so it comes first."""
    wording = essay.wording
    mashed = sum(wording.lengths[wording.is_mash].tolist())
    if mashed >= _MASHED_SHARE * int(np.add.reduce(wording.lengths)):
        return Flag.GIBBERISH
    if manifest.language == "en" and not is_english(essay.words, wording.is_function):
        return Flag.NOT_ENGLISH
    return None


def _disordered(essay: Prepared, embedding: Embeddings, manifest: Manifest) -> bool:
    if "order" not in manifest.signals or len(essay.words) < _WORDS_FOR_ORDER:
        return False
    return bool(embedding[SURFACE_SIZE + manifest.signals.index("order")] >= _DISORDER)


def _off_topic(essay: Prepared, rubric: Rubric) -> bool:
    return rubric.topic is not None and rubric.topic.strays(essay.wording.terms)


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


def _truncated(embedding: Embeddings, manifest: Manifest) -> bool:
    window = manifest.windowing
    return window is not None and window.truncate and token_count_of(embedding) > window.room


def _unsure(estimate: Estimate, rubric: Rubric) -> bool:
    width = 2 * estimate.margin
    wide = width >= max(_WIDE_SHARE, min(_WIDE_STEPS * rubric.scale.step / span(rubric.scale), 2))
    return wide or estimate.novelty >= _NOVELTY or rubric.lengths.count < _FEW_REFERENCES
