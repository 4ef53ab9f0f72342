"""A printable page for each student: the comment, and their essay marked up."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

from aes_sdk.core.feedback.types import Feedback, Mistake, Span
from aes_sdk.formats.pages.page import render

AnySpan = TypeVar("AnySpan", Span, Mistake)


class Piece(NamedTuple):
    """A stretch of the essay in which no span begins or ends."""

    text: str
    left_out: str | None  # Why.
    part: str | None
    opens_part: bool
    mistake: Mistake | None
    ends_mistake: bool
    concern: str | None  # For the teacher's screens alone.


def student_page(name: str, feedback: Feedback, *, with_score: bool) -> bytes:
    """A document for one student."""
    return student_pages([(name, feedback)], with_score=with_score).encode(errors="replace")


def student_pages(named: Iterable[tuple[str, Feedback]], *, with_score: bool) -> str:
    """A sheet for each name and feedback. Even `with_score`, only a ready score is shown."""
    return render("student_pages.html", named=named, with_score=with_score, pieces_of=pieces_of)


def pieces_of(feedback: Feedback) -> Iterator[Piece]:
    """The whole text, cut wherever a span begins or ends."""
    # Where no position is taken, or the work needs review, an argument's labels would mislead.
    argues = feedback.strengths and any(part.kind == "position" for part in feedback.parts)
    parts = feedback.parts if argues else ()
    ignored = [span for span in feedback.ignored if span.start < span.end]
    concerns = [span for span in feedback.concerns if span.start < span.end]
    spans: list[Span | Mistake] = [*parts, *ignored, *concerns, *feedback.mistakes]
    edges = {0, len(feedback.text), *(edge for span in spans for edge in (span.start, span.end))}
    for start, end in pairwise(sorted(edges)):
        part, mistake = _covering(parts, start), _covering(feedback.mistakes, start)
        left_out, concern = _covering(ignored, start), _covering(concerns, start)
        yield Piece(
            feedback.text[start:end],
            left_out.kind if left_out else None,
            part.kind if part else None,
            part is not None and part.start == start,
            mistake,
            mistake is not None and mistake.end == end,
            concern.kind if concern else None,
        )


def _covering(spans: Sequence[AnySpan], position: int) -> AnySpan | None:
    index = bisect_right(spans, position, key=lambda span: span.start) - 1
    return spans[index] if index >= 0 and position < spans[index].end else None
