"""A printable page for each student: the comment, and their essay marked up."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple, TextIO, TypeVar

from aes_sdk.core.feedback.types import Feedback, Mistake, Span
from aes_sdk.core.result import Result
from aes_sdk.formats.output.concerns import name_of
from aes_sdk.formats.output.rows import Outcome, Scored
from aes_sdk.formats.pages.page import render

Marked = TypeVar("Marked", Span, Mistake)


class Piece(NamedTuple):
    """A stretch of the essay within which nothing changes."""

    text: str
    left_out: str | None  # Why.
    part: str | None
    opens_part: bool
    mistake: Mistake | None
    ends_mistake: bool
    concern: str | None  # For the teacher's screens alone.


class _Page(NamedTuple):
    name: str
    result: Result | None  # None where the student is not to see a score.
    feedback: Feedback
    pieces: list[Piece]


def write_student_pages(file: TextIO, chunks: Iterable[Scored]) -> None:
    """One document, in which each student begins on a new sheet."""
    pages = (_page(outcome, with_score=True) for outcome in chain.from_iterable(chunks))
    file.write(render("student_pages.html", pages=pages))


def student_page(outcome: Outcome, *, with_score: bool) -> bytes:
    """A document for one student."""
    page = render("student_pages.html", pages=[_page(outcome, with_score)])
    return page.encode(errors="replace")


def student_of(outcome: Outcome) -> str:
    """The student's name, or else the essay's id."""
    return name_of(outcome.essay) or outcome.essay.id


def _page(outcome: Outcome, with_score: bool) -> _Page:
    _, result, feedback = outcome
    assert feedback is not None
    # Others may see the page, so it never reprints an essay with a concern.
    pieces = list(pieces_of(feedback)) if result.words and not result.concerns else []
    shown = result if with_score and result.ready else None
    return _Page(student_of(outcome), shown, feedback, pieces)


def _argues(feedback: Feedback) -> bool:
    """Where no position is taken, or the work is in doubt, an argument's labels would mislead."""
    return bool(feedback.strengths) and any(part.kind == "position" for part in feedback.parts)


def pieces_of(feedback: Feedback) -> Iterator[Piece]:
    """The whole text, cut wherever a span begins or ends."""
    parts = feedback.parts if _argues(feedback) else ()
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


def _covering(spans: Sequence[Marked], position: int) -> Marked | None:
    at = bisect_right(spans, position, key=lambda span: span.start) - 1
    return spans[at] if at >= 0 and position < spans[at].end else None
