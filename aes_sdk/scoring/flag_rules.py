"""Decides which flags a scored essay gets. docs/flags.md gives the rates on real essays."""

import math

import numpy as np

from aes_sdk.estimators.protocol import Estimate
from aes_sdk.flags import Flag
from aes_sdk.model.encoder import Embeddings
from aes_sdk.model.manifest import Manifest
from aes_sdk.prompts.fitted import FittedPrompt
from aes_sdk.prompts.report import FEWEST_TO_TRUST
from aes_sdk.scale import span
from aes_sdk.text.admission import Refusal, normalise
from aes_sdk.text.document import Document, Ignored
from aes_sdk.text.english import is_english
from aes_sdk.text.features import SURFACE_SIZE, token_count_of
from aes_sdk.text.prepared import Prepared
from aes_sdk.text.repeats import echoed_words
from aes_sdk.text.words import trigrams, words

_SHORT_WITHOUT_PROMPT = 20  # Words.
_SHORT_SHARE, _SHORT_AT_MOST = 0.12, 50  # Of the references' median length, and in words.
_MASHED_SHARE = 0.25
_DISORDER, _WORDS_FOR_ORDER = 0.25, 12
_COPIED_SHARE = 0.45
_LENGTH_SPREADS, _LEAST_LENGTH_SPREAD = 4.0, 0.25
_NOVELTY = 1.6
_WIDE_SHARE, _WIDE_STEPS = 0.9, 2


def text_flags(essay: Prepared, prompt: FittedPrompt, manifest: Manifest) -> set[Flag]:
    """What shows without the encoder."""
    short, garble = len(essay.words) < _fewest_words(prompt), _garbled_words(essay, manifest)
    raised = {
        Flag.TOO_SHORT: short,
        Flag.REPETITIVE: essay.repetitive,
        Flag.GIBBERISH: garble is Flag.GIBBERISH,
        Flag.NOT_ENGLISH: garble is Flag.NOT_ENGLISH,
        Flag.OFF_TOPIC: not garble and _off_topic(essay, prompt),
        Flag.COPIED_PROMPT: _copied(essay.words, prompt)
        or (short and _mostly_pasted(essay.prose.document, prompt)),
        Flag.UNUSUAL_LENGTH: not short and _unusual_length(essay, prompt),
        Flag.UNCALIBRATED: not prompt.calibrated,
        Flag.HIDDEN_TEXT: essay.prose.document.hides_text,
    }
    return {flag for flag, applies in raised.items() if applies}


def all_flags(
    from_text: set[Flag],
    essay: Prepared,
    embedding: Embeddings,
    estimate: Estimate,
    prompt: FittedPrompt,
    manifest: Manifest,
) -> set[Flag]:
    """Those from the text, and those that need the encoder."""
    flags = set(from_text)
    # Another language looks disordered too, and shuffled words have no topic: name the real cause.
    if Flag.NOT_ENGLISH not in flags and _disordered(essay, embedding, manifest):
        flags = (flags | {Flag.GIBBERISH}) - {Flag.OFF_TOPIC}
    if _truncated(embedding, manifest):
        flags.add(Flag.TRUNCATED)
    if not prompt.reliable or (prompt.calibrated and _unsure(estimate, prompt)):
        flags.add(Flag.LOW_CONFIDENCE)
    return flags


def refusal_flags(refusal: Refusal, prompt: FittedPrompt) -> tuple[Flag, ...]:
    """Why there is no score, and what else a person should know."""
    raised = {
        refusal.flag: True,
        Flag.COPIED_PROMPT: _mostly_pasted(refusal.document, prompt),
        Flag.HIDDEN_TEXT: refusal.document.hides_text,
    }
    return tuple(flag for flag, applies in raised.items() if applies)


def garbled(essay: Prepared, embedding: Embeddings, manifest: Manifest) -> bool:
    """Whether it would be flagged as gibberish or as not English."""
    return bool(_garbled_words(essay, manifest)) or _disordered(essay, embedding, manifest)


def _fewest_words(prompt: FittedPrompt) -> float:
    if not prompt.calibrated:
        return _SHORT_WITHOUT_PROMPT
    return min(_SHORT_SHARE * math.exp(prompt.lengths.median), _SHORT_AT_MOST)


def _garbled_words(essay: Prepared, manifest: Manifest) -> Flag | None:
    """Mash is not English either, so it comes first."""
    facts = essay.facts
    mashed = sum(facts.lengths[facts.is_mash].tolist())
    if mashed >= _MASHED_SHARE * int(np.add.reduce(facts.lengths)):
        return Flag.GIBBERISH
    if manifest.language == "en" and not is_english(essay.words, facts.is_function):
        return Flag.NOT_ENGLISH
    return None


def _disordered(essay: Prepared, embedding: Embeddings, manifest: Manifest) -> bool:
    if "order" not in manifest.signals or len(essay.words) < _WORDS_FOR_ORDER:
        return False
    return bool(embedding[SURFACE_SIZE + manifest.signals.index("order")] >= _DISORDER)


def _off_topic(essay: Prepared, prompt: FittedPrompt) -> bool:
    return prompt.topic is not None and prompt.topic.strays(essay.facts.terms)


def _copied(written: list[str], prompt: FittedPrompt) -> bool:
    if not prompt.assignment:
        return False
    return echoed_words(trigrams(written), prompt.assignment) >= _COPIED_SHARE * len(written)


def _mostly_pasted(document: Document, prompt: FittedPrompt) -> bool:
    """Whether the assignment, which was left out, is why so little remains."""
    was_cut = any(span.kind is Ignored.TEMPLATE for span in document.spans)
    return was_cut and _copied(words(normalise(document)), prompt)


def _unusual_length(essay: Prepared, prompt: FittedPrompt) -> bool:
    lengths, log_words = prompt.lengths, math.log(len(essay.words))
    # The fewer the references, the less their spread says.
    reach = _LENGTH_SPREADS * max(lengths.spread, _LEAST_LENGTH_SPREAD) * (1 + 3 / lengths.count)
    if log_words > lengths.median + reach:
        return True
    # Without a prompt, a short answer may be just what was asked for.
    return prompt.calibrated and log_words < min(lengths.median - reach, lengths.shortest)


def _truncated(embedding: Embeddings, manifest: Manifest) -> bool:
    window = manifest.windowing
    return window is not None and window.truncate and token_count_of(embedding) > window.room


def _unsure(estimate: Estimate, prompt: FittedPrompt) -> bool:
    width = 2 * estimate.margin
    wide = width >= max(_WIDE_SHARE, min(_WIDE_STEPS * prompt.scale.step / span(prompt.scale), 2))
    return wide or estimate.novelty >= _NOVELTY or prompt.lengths.count < FEWEST_TO_TRUST
