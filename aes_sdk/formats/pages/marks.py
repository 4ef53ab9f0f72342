"""An essay's text cut up at its marks, for the student's page and the desk."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

from aes_sdk.core.feedback.criteria import shown_parts
from aes_sdk.core.feedback.language_remarks import as_shown
from aes_sdk.core.feedback.sentences import paragraph_breaks
from aes_sdk.core.feedback.types import Feedback, Mistake, Note, Span

AnySpan = TypeVar("AnySpan", Span, Mistake)

_LEFT_OUT = {
    "source": "The grey words come from the text that you read, so they do not count as yours.",
    "repeat": "The grey words say again what you have already said, so they do not count.",
}
_NOT_COUNTED = "The grey words did not count towards your mark."
_SELF_EVIDENT = ("heading", "decoration")


class Piece(NamedTuple):
    """A stretch of the essay in which no span begins or ends."""

    text: str
    left_out: str | None  # Why it is not scored.
    part: str | None
    opens_part: bool
    mistake: Mistake | None
    ends_mistake: bool
    concern: str | None  # For the teacher's screens alone.


class Run(NamedTuple):
    """A piece on the student's page."""

    piece: Piece
    is_noted: bool  # Whether the teacher has written a note on it.
    numbers: tuple[int, ...]  # Of the margin notes on what ends here.


class MarginNote(NamedTuple):
    """A teacher's note, or the explanation of a paragraph's mistakes of one kind."""

    number: int
    text: str
    changes: list[tuple[str, str | None]]  # What was written, and what should replace it.
    is_teachers: bool = False


class Paragraph(NamedTuple):
    """A line of the essay, with what explains its marks."""

    runs: list[Run]
    notes: list[MarginNote]
    left_out: list[str]


def pieces_of(feedback: Feedback, cuts: Sequence[int] = ()) -> Iterator[Piece]:
    """The whole text, cut wherever a span begins or ends, and at `cuts`."""
    parts = shown_parts(feedback)
    ignored = [span for span in feedback.ignored if span.start < span.end]
    concerns = [span for span in feedback.concerns if span.start < span.end]
    spans: list[Span | Mistake] = [*parts, *ignored, *concerns, *feedback.mistakes]
    edges = {0, len(feedback.text), *(edge for span in spans for edge in (span.start, span.end))}
    for start, end in pairwise(sorted({*edges, *cuts})):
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


def paragraphs_of(feedback: Feedback) -> list[Paragraph]:
    """The essay as the page shows it. Margin notes are numbered through the whole essay."""
    text = feedback.text
    notes = [note._replace(end=min(note.end, len(text))) for note in feedback.notes]
    notes = [note for note in notes if 0 <= note.start < note.end]
    breaks = set(paragraph_breaks(text)) - {len(text)}
    cuts = [*breaks, *(edge for note in notes for edge in (note.start, note.end))]
    paragraphs, end, count = [Paragraph([], [], [])], 0, 0
    for piece in pieces_of(feedback, cuts):
        start, end, paragraph = end, end + len(piece.text), paragraphs[-1]
        before, numbers = len(paragraph.notes), []
        if piece.mistake and piece.ends_mistake:
            numbers.append(_explain(text, piece.mistake, paragraph.notes, count + 1))
        for note in (note for note in notes if note.end == end):
            numbers.append(count + len(paragraph.notes) - before + 1)
            paragraph.notes.append(MarginNote(numbers[-1], note.text, [], True))
        count += len(paragraph.notes) - before
        paragraph.runs.append(Run(piece, _is_noted(notes, start), tuple(numbers)))
        if piece.left_out and piece.left_out not in _SELF_EVIDENT and piece.text.strip():
            reason = _LEFT_OUT.get(piece.left_out, _NOT_COUNTED)
            paragraph.left_out.extend({reason} - {*paragraph.left_out})
        if end in breaks:
            paragraphs.append(Paragraph([], [], []))
    return [each for each in paragraphs if any(run.piece.text.strip() for run in each.runs)]


def _explain(text: str, mistake: Mistake, notes: list[MarginNote], unused: int) -> int:
    """Add a mistake to the note with its explanation, or to a new one, and return the number."""
    same = (note for note in notes if note.text == mistake.explanation and not note.is_teachers)
    if not (note := next(same, None)):
        notes.append(note := MarginNote(unused, mistake.explanation, []))
    if (change := as_shown(text, mistake)) not in note.changes:
        note.changes.append(change)
    return note.number


def _is_noted(notes: Sequence[Note], position: int) -> bool:
    return any(note.start <= position < note.end for note in notes)


def _covering(spans: Sequence[AnySpan], position: int) -> AnySpan | None:
    index = bisect_right(spans, position, key=lambda span: span.start) - 1
    return spans[index] if index >= 0 and position < spans[index].end else None
