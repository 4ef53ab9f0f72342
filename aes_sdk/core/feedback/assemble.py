"""Puts an essay's Feedback together from what scoring has found."""

from dataclasses import replace

from aes_sdk.core.feedback.advice import advise, advise_unscored
from aes_sdk.core.feedback.criteria import weaker_criterion
from aes_sdk.core.feedback.draft import Draft
from aes_sdk.core.feedback.factors import in_points
from aes_sdk.core.feedback.mistakes import find_mistakes
from aes_sdk.core.feedback.norms import norms_of
from aes_sdk.core.feedback.spans import Gaps, ignored_spans, mistake_spans, part_spans
from aes_sdk.core.feedback.types import Feedback, Span
from aes_sdk.core.flags import Flag
from aes_sdk.core.grading import Grading, conversion
from aes_sdk.core.model.bundle import Bundle, Unpadded
from aes_sdk.core.model.concerns import find_concerns
from aes_sdk.core.model.marks import Marks
from aes_sdk.core.prompts.fitted import FittedPrompt
from aes_sdk.core.result import Result
from aes_sdk.core.scale import span
from aes_sdk.core.text.document import Document


def with_score(
    bundle: Bundle,
    prompt: FittedPrompt,
    read: Unpadded,
    marks: Marks,
    flags: set[Flag],
    result: Result,
    grading: Grading,
) -> Feedback:
    """`marks` are positions in the essay that was read, and `flags` those that its text raised."""
    assert result.raw is not None
    essay, embedding, _ = read
    norms, scale, text = norms_of(bundle, prompt), result.scale, str(essay.prose.document)
    mean = conversion(prompt.rubric.total, grading).raw(norms.mean)
    estimate = prompt.estimator.estimate(bundle.read(embedding[None]).of_essay(0))
    shares = norms.attribution.shares(embedding, estimate.score - norms.mean)
    ignored = ignored_spans(text, essay.ignored())
    factors = in_points(shares, span(scale), result.raw - mean)
    if result.concerns:
        feedback = _with_concerns(bundle, essay.prose.document, result)
        return replace(feedback, ignored=ignored, factors=factors, mean=mean)
    gaps = Gaps(text, ignored)
    mistakes = find_mistakes(essay, marks.mistakes, norms.given_words.__contains__)
    # Words that meet only because text between them was left out make no mistake.
    mistakes = [own for own in mistakes if not gaps.within(*essay.in_document(own.start, own.end))]
    draft = Draft(essay, embedding, marks, mistakes, gaps, norms)
    return Feedback(
        result=result,
        text=text,
        ignored=ignored,
        parts=part_spans(essay, marks.parts, gaps),
        mistakes=mistake_spans(essay, mistakes),
        factors=factors,
        mean=mean,
        **advise(draft, result, flags, weaker_criterion(prompt, estimate, result))._asdict(),
        lacks=_lacks(bundle),
    )


def without_score(bundle: Bundle, document: Document, result: Result) -> Feedback:
    """For an essay that was refused."""
    if result.concerns:
        return _with_concerns(bundle, document, result)
    return Feedback(
        result=result,
        text=str(document),
        ignored=ignored_spans(document, document.spans),
        **advise_unscored(result)._asdict(),
        lacks=_lacks(bundle),
    )


def _with_concerns(bundle: Bundle, document: Document, result: Result) -> Feedback:
    """No praise, correction or comment: the first word to this student must be a person's."""
    found = find_concerns(document)
    return Feedback(
        result=result,
        text=str(document),
        ignored=ignored_spans(document, document.spans),
        concerns=tuple(Span(own.kind.value, own.start, own.end) for own in found),
        concern_passages=tuple(own.text for own in found),
        lacks=_lacks(bundle),
    )


def _lacks(bundle: Bundle) -> tuple[str, ...]:
    has = {
        "parts": bundle.marker is not None and bundle.manifest.has_parts,
        "grammar": bundle.marker is not None,
        "organisation": "coherence" in bundle.manifest.signals,
    }
    return tuple(name for name, present in has.items() if not present)
