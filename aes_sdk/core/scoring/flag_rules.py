"""The rule for each flag. docs/teachers/flags.md gives the rates on real essays.

`admit` decides why an essay is refused. `several_files` and `duplicate` compare a class's essays,
so the classroom adds them.
"""

import math
from typing import NamedTuple

from aes_sdk.core.estimators.estimate import Estimate
from aes_sdk.core.flags import Flag
from aes_sdk.core.model.encoder import Encoded
from aes_sdk.core.model.features import RICHNESS, Embeddings, token_count_of
from aes_sdk.core.model.manifest import Manifest
from aes_sdk.core.prompts.diagnostics import FEWEST_TO_TRUST
from aes_sdk.core.prompts.fitted import FittedPrompt
from aes_sdk.core.prompts.topic import disordered, garbled_words
from aes_sdk.core.text.admission import Refusal, normalise
from aes_sdk.core.text.document import Document, Ignored
from aes_sdk.core.text.prepared import Prepared, echoed_words
from aes_sdk.core.text.words import trigrams, words

_SHORT_WITHOUT_PROMPT = 20  # Words.
_SHORT_SHARE, _SHORT_AT_MOST = 0.12, 50  # Of the references' median length, and in words.
_COPIED_SHARE, _COPIED_IN_AN_ANSWER = 0.45, 0.9  # A right answer often repeats the question.
_LENGTH_SPREADS, _LEAST_LENGTH_SPREAD = 4.0, 0.25
_NOVELTY = 1.6
_WIDE_SHARE, _WIDE_STEPS = 0.9, 2
_WELL_OUTSIDE = 0.1  # Of the scale, and at least half a step.
_FEW_GRADED = 10
_FAR_CHANCE = 0.3  # That the teacher's score for a short answer is over half the scale away.
_LONGEST_SUMMARY = 300  # Words. A longer essay may well argue against its source.
# Of a topic's key terms, for an essay in unusual words to be on topic, and for a polished one.
_COVERAGE, _POLISHED_COVERAGE = 0.6, 0.25
_LEEWAY = 1.15  # No more, since the padding graph misses much foreign text on a new topic.
_TOP_SCORE, _POLISHED_NOVELTY = 0.7, 1.15
_RICHER_THAN = 0.9  # Of the graded essays, for polished writing to be unlike them.
_EVEN_IF_GRADED = (Flag.CONCERN, Flag.HIDDEN_TEXT)


class Evidence(NamedTuple):
    """What the pipeline has found out about one essay."""

    essay: Prepared  # With its padding, which `encoded.essay` lacks.
    encoded: Encoded
    estimate: Estimate
    has_concern: bool
    is_graded: bool
    is_calibrated: bool


def raised_flags(evidence: Evidence, prompt: FittedPrompt, manifest: Manifest) -> list[Flag]:
    """The rule for each flag of a scored essay, in the order of `Flag`."""
    essay, encoded, estimate, has_concern, is_graded, is_calibrated = evidence
    is_short, garble = len(essay.words) < _fewest_words(prompt), garbled_words(essay, manifest)
    if is_familiar := bool(prompt.short and prompt.short.is_familiar(essay)):
        garble = None  # A list of technical terms has no small words, and may have few vowels.
    # Another language looks shuffled too, and shuffled words have no topic: name the real cause.
    if not (garble or is_graded) and disordered(encoded.essay, encoded.embedding, manifest):
        garble = Flag.GIBBERISH
    rules = {
        Flag.CONCERN: has_concern,
        Flag.TOO_SHORT: is_short,
        Flag.REPETITIVE: essay.repetitive,
        Flag.GIBBERISH: garble is Flag.GIBBERISH,
        Flag.NOT_ENGLISH: garble is Flag.NOT_ENGLISH,
        Flag.OFF_TOPIC: not (garble or is_familiar) and _off_topic(essay, encoded, prompt),
        Flag.COPIED_PROMPT: _copied(essay.words, prompt)
        or bool(prompt.short and prompt.short.restates(essay))
        or (is_short and _mostly_pasted(essay.prose.document, prompt)),
        Flag.UNUSUAL_LENGTH: not is_short and _unusual_length(essay, prompt),
        Flag.TRUNCATED: _truncated(encoded.embedding, manifest),
        Flag.LOW_CONFIDENCE: not prompt.reliable
        or _too_polished(encoded, estimate, prompt)
        or (prompt.calibrated and _unsure(essay, estimate, prompt)),
        Flag.UNCALIBRATED: not is_calibrated,
        Flag.HIDDEN_TEXT: essay.prose.document.hides_text,
        Flag.PADDING: encoded.has_padding and not is_graded,
        Flag.WORD_LIMIT: _breaks_limits(essay, prompt),
        Flag.COPIED_SOURCE: essay.prose.document.copies_source,
        Flag.CONTRADICTION: _contradicts(essay, estimate, prompt),
    }
    return [flag for flag, applies in rules.items() if applies]


def result_flags(raised: list[Flag], is_graded: bool) -> tuple[Flag, ...]:
    """A teacher who graded the essay has read it, so only what they may have missed remains."""
    return tuple(flag for flag in raised if not is_graded or flag in _EVEN_IF_GRADED)


def refusal_flags(refusal: Refusal, prompt: FittedPrompt, has_concern: bool) -> tuple[Flag, ...]:
    """Why there is no score, and what else a person should know."""
    rules = {
        Flag.CONCERN: has_concern,
        refusal.flag: True,
        Flag.COPIED_PROMPT: _mostly_pasted(refusal.document, prompt),
        Flag.HIDDEN_TEXT: refusal.document.hides_text,
        Flag.COPIED_SOURCE: refusal.document.copies_source,
    }
    return tuple(flag for flag, applies in rules.items() if applies)


def _fewest_words(prompt: FittedPrompt) -> float:
    if prompt.topic is None:
        return 0 if prompt.short else _SHORT_WITHOUT_PROMPT
    fewest = min(_SHORT_SHARE * math.exp(prompt.lengths.median), _SHORT_AT_MOST)
    # A short answer may be as short as any graded one.
    return min(int(fewest), round(math.exp(prompt.lengths.shortest))) if prompt.short else fewest


def _off_topic(essay: Prepared, encoded: Encoded, prompt: FittedPrompt) -> bool:
    """A long anecdote or a rich vocabulary strays too, but is of one piece and names the topic."""
    topic, terms, verdicts = prompt.topic, essay.facts.terms, encoded.verdicts
    if topic is None or not topic.strays(terms):
        return False
    if not verdicts.is_one_piece:
        return True
    if verdicts.is_polished:
        return topic.coverage(terms) < _POLISHED_COVERAGE
    return topic.coverage(terms) < _COVERAGE or topic.strays(terms, _LEEWAY)


def _too_polished(encoded: Encoded, estimate: Estimate, prompt: FittedPrompt) -> bool:
    """The model underrates polished writing, unless the teacher has graded some like it."""
    if not encoded.verdicts.is_polished or estimate.score >= _TOP_SCORE:
        return False
    if not prompt.grades or estimate.novelty >= _POLISHED_NOVELTY:
        return True
    graded = prompt.sample().embeddings[:, RICHNESS]
    return bool((encoded.embedding[RICHNESS] > graded).mean() >= _RICHER_THAN)


def _copied(written: list[str], prompt: FittedPrompt) -> bool:
    if not prompt.assignment:
        return False
    share = _COPIED_SHARE if prompt.short is None else _COPIED_IN_AN_ANSWER
    return echoed_words(trigrams(written), prompt.assignment) >= share * len(written)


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
    is_essay = prompt.topic is not None and not prompt.short
    return is_essay and log_words < min(lengths.median - reach, lengths.shortest)


def _truncated(embedding: Embeddings, manifest: Manifest) -> bool:
    window = manifest.windowing
    return window is not None and window.truncate and token_count_of(embedding) > window.room


def _unsure(essay: Prepared, estimate: Estimate, prompt: FittedPrompt) -> bool:
    wide = 2 * estimate.margin >= max(_WIDE_SHARE, min(_WIDE_STEPS / prompt.rubric.total.steps, 2))
    is_unlike = estimate.novelty >= _NOVELTY or _outside_range(estimate, prompt)
    is_few = prompt.graded < FEWEST_TO_TRUST
    return wide or is_unlike or is_few or _unsure_of_answer(essay, estimate, prompt)


def _unsure_of_answer(essay: Prepared, estimate: Estimate, prompt: FittedPrompt) -> bool:
    """Whether a short answer is in new words, or could well get the other end of the scale."""
    if not prompt.short:
        return False
    steps = prompt.rubric.total.steps
    score, reach = round(min(max(estimate.score, 0), 1) * steps), steps // 2 + 0.5
    near = estimate.chance(score / steps, reach / steps, 1 / steps, 1)
    return 1 - near >= _FAR_CHANCE or prompt.short.is_new(essay)


def _contradicts(essay: Prepared, estimate: Estimate, prompt: FittedPrompt) -> bool:
    if prompt.short and prompt.short.is_opposed(essay, estimate.score):
        return True
    statements = prompt.statements if len(essay.words) <= _LONGEST_SUMMARY else None
    return statements is not None and statements.contradicted_by(essay.text)


def _outside_range(estimate: Estimate, prompt: FittedPrompt) -> bool:
    (low, high), score = prompt.graded_range, min(max(estimate.score, 0), 1)
    # A few graded essays seldom hold the best or the worst of a class.
    reach = max(_WELL_OUTSIDE, 0.5 / prompt.rubric.total.steps)
    reach *= 1 + _FEW_GRADED / max(prompt.graded, 1)
    return max(low - score, score - high) > reach


def _breaks_limits(essay: Prepared, prompt: FittedPrompt) -> bool:
    fewest, most = prompt.words or (None, None)
    return not (fewest or 0) <= len(essay.words) <= (most or math.inf)
