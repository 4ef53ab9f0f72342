"""Puts an essay's Feedback together from what scoring has found."""

from collections.abc import Iterable
from dataclasses import replace
from statistics import fmean

from aes_sdk.core.estimators.estimate import Estimate, estimate_of
from aes_sdk.core.feedback import amend
from aes_sdk.core.feedback.analysis import Analysis
from aes_sdk.core.feedback.answer_remarks import copying_remarks
from aes_sdk.core.feedback.comment import remarks_on, with_comment
from aes_sdk.core.feedback.criteria import criteria_of, described, share_of
from aes_sdk.core.feedback.factors import in_points
from aes_sdk.core.feedback.mistakes import find_mistakes
from aes_sdk.core.feedback.norms import norms_of
from aes_sdk.core.feedback.sentences import Gaps
from aes_sdk.core.feedback.types import LOW, Feedback, Span
from aes_sdk.core.flags import Flag
from aes_sdk.core.grading import Grading, conversion
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.encoder import Encoded
from aes_sdk.core.prompts.fitted import FittedPrompt
from aes_sdk.core.result import Result
from aes_sdk.core.scale import span
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.document import Document, Ignored

# With one of these, the text may not be an attempt at the task, and advice on it would be absurd.
_NO_ATTEMPT = {
    Flag.TOO_SHORT,
    Flag.GIBBERISH,
    Flag.NOT_ENGLISH,
    Flag.OFF_TOPIC,
    Flag.COPIED_PROMPT,
    Flag.REPETITIVE,
}
_CLEAR_GAP = 0.04  # How far a weaker criterion lags the others, as a share of the scale.


def with_score(
    bundle: Bundle,
    prompt: FittedPrompt,
    encoded: Encoded,
    flags: Iterable[Flag],
    result: Result,
    grading: Grading,
    workers: Workers,
) -> Feedback:
    """Feedback for a scored essay. `flags` are the text's, which count even if it is graded."""
    assert result.raw is not None and result.score is not None
    essay, embedding, predictions = encoded.essay, encoded.embedding, encoded.predictions
    norms, text = norms_of(bundle, prompt), str(essay.prose.document)
    mean = conversion(prompt.rubric.total, grading).raw(norms.mean)
    estimate = estimate_of(prompt.estimator, bundle, encoded)
    shares = norms.attribution.shares(embedding, estimate.score - norms.mean)
    feedback = Feedback(
        result=result,
        text=text,
        ignored=ignored_spans(text, essay.ignored()),
        factors=in_points(shares, span(result.scale), result.raw - mean),
        mean=mean,
        lacks=_lacks(bundle),
    )
    if result.passages:
        return amend.with_concerns(feedback, result.passages)
    gaps = Gaps(text, feedback.ignored)
    found = find_mistakes(essay, norms.task.words, workers, bundle.cache)
    # Words that meet only because text between them was left out make no mistake.
    found = [m for m in found if not gaps.within(*essay.in_document(m.start, m.end))]
    parts = (
        Span(part.kind, *piece)
        for part in predictions.parts
        for piece in gaps.pieces(*essay.in_document(part.start, part.end))
    )
    mistakes = (m.at(*essay.in_document(m.start, m.end)) for m in found)
    empty = (Span("empty", *essay.in_document(*sentence)) for sentence in predictions.empty)
    feedback = replace(feedback, parts=tuple(parts), mistakes=tuple(mistakes), empty=tuple(empty))
    analysis = Analysis(feedback, norms.task, essay.prose.document.quotations)
    # A teacher who gave it a fair mark has found it to be an attempt, whatever its flags.
    is_attempt = not _NO_ATTEMPT & {*result.flags, *flags}
    is_attempt |= result.graded and share_of(result) >= LOW
    are_listed = isinstance(prompt.answer, tuple)
    feedback = replace(
        feedback,
        points=tuple(match.key_point() for match in analysis.matches if are_listed),
        criteria=described(prompt.rubric, prompt.distinct),
        remarks=remarks_on(analysis) if is_attempt else (),
    )
    total = prompt.rubric.total
    score = result.score if grading == total else conversion(grading, total).score(result.score)
    feedback = replace(feedback, criteria=criteria_of(feedback, score))
    if not is_attempt:
        return _without_attempt(feedback)
    weaker = None if result.needs_review else _weaker_criterion(prompt, estimate, result)
    return with_comment(replace(feedback, weaker_criterion=weaker))


def without_score(bundle: Bundle, document: Document, result: Result) -> Feedback:
    """Feedback for an essay that could not be scored."""
    ignored = ignored_spans(document, document.spans)
    feedback = Feedback(result=result, text=str(document), ignored=ignored, lacks=_lacks(bundle))
    if result.passages:
        return amend.with_concerns(feedback, result.passages)
    return _without_attempt(feedback)


def _without_attempt(feedback: Feedback) -> Feedback:
    """Only one who has copied the source can be told what to do about it."""
    is_copied = Flag.COPIED_SOURCE in feedback.result.flags
    if is_copied and (remarks := tuple(copying_remarks(feedback))):
        return with_comment(replace(feedback, remarks=remarks))
    return amend.without_praise(feedback)


def ignored_spans(text: str, spans: Iterable[tuple[Ignored, int, int]]) -> tuple[Span, ...]:
    """The ignored spans, without overlaps: a repeat that crosses a heading is split around it."""
    within_prose = (Ignored.REPEAT, Ignored.PADDING)
    every = [Span(kind.value, start, end) for kind, start, end in spans]
    kept = [passage for passage in every if passage.kind not in within_prose]
    for wanted in within_prose:
        gaps = Gaps(text, kept)
        for kind, start, end in every:
            if kind == wanted:
                kept += [Span(kind, *piece) for piece in gaps.pieces(start, end)]
    return tuple(sorted(kept, key=lambda passage: (passage.start, passage.end)))


def _weaker_criterion(prompt: FittedPrompt, estimate: Estimate, result: Result) -> str | None:
    """The student's lowest criterion, if the prompt can tell it from the others."""
    if not prompt.distinct:
        return None
    rises = [criterion.score - criterion.usual for criterion in estimate.criteria]
    weakest = min(prompt.distinct, key=rises.__getitem__)
    name, is_clear = prompt.rubric.names[weakest], rises[weakest] <= fmean(rises) - _CLEAR_GAP
    pairs = zip(result.criteria.items(), prompt.rubric.gradings, strict=True)
    shares = {key: grading.to_unit(criterion.score) for (key, criterion), grading in pairs}
    return name if is_clear and name in amend.lowest(shares) else None


def _lacks(bundle: Bundle) -> tuple[str, ...]:
    has = {
        "parts": bundle.reader is not None and bundle.manifest.has_parts,
        "organisation": "coherence" in bundle.manifest.signals,
    }
    return tuple(name for name, present in has.items() if not present)
