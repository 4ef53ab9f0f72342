"""From positions in the scored prose to spans in the student's own text."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator

from aes_sdk.core.feedback import mistakes
from aes_sdk.core.feedback.types import Mistake, Span
from aes_sdk.core.model.marks import Mark
from aes_sdk.core.text import document
from aes_sdk.core.text.prepared import Prepared
from aes_sdk.core.text.repeats import Range
from aes_sdk.core.text.words import has_words


class Gaps:
    """The passages of a text that were left out."""

    def __init__(self, text: str, ignored: Iterable[Span]) -> None:
        self._text = text
        self._gaps = sorted((span.start, span.end) for span in ignored if span.start < span.end)
        self._ends = [end for _, end in self._gaps]

    def within(self, start: int, end: int) -> list[Range]:
        """Those that touch the range."""
        first = last = bisect_right(self._ends, start)
        while last < len(self._gaps) and self._gaps[last][0] < end:
            last += 1
        return self._gaps[first:last]

    def pieces(self, start: int, end: int) -> Iterator[Range]:
        """What the gaps leave of the range, without blank space at its ends."""
        for gap, after in [*self.within(start, end), (end, end)]:
            piece = self._text[start:gap]
            if has_words(piece):
                yield gap - len(piece.lstrip()), start + len(piece.rstrip())
            start = after


def ignored_spans(text: str, spans: Iterable[document.Span]) -> tuple[Span, ...]:
    """No two overlap: a repeat that runs across a heading is cut round it."""
    of_prose = (document.Ignored.REPEAT, document.Ignored.PADDING)
    every = list(spans)
    kept = [Span(kind.value, start, end) for kind, start, end in every if kind not in of_prose]
    for own in of_prose:
        gaps = Gaps(text, kept)
        ranges = [(start, end) for kind, start, end in every if kind is own]
        kept += [Span(own.value, *piece) for whole in ranges for piece in gaps.pieces(*whole)]
    return tuple(sorted(kept, key=lambda span: (span.start, span.end)))


def part_spans(essay: Prepared, parts: Iterable[Mark], gaps: Gaps) -> tuple[Span, ...]:
    """A part with left-out text in it becomes one span on each side of that."""
    return tuple(
        Span(part.kind, *piece)
        for part in parts
        for piece in gaps.pieces(*essay.in_document(part.start, part.end))
    )


def mistake_spans(essay: Prepared, found: Iterable[mistakes.Mistake]) -> tuple[Mistake, ...]:
    """The same mistakes, in the document."""
    return tuple(
        Mistake(kind, *essay.in_document(start, end), suggestion)
        for kind, start, end, suggestion in found
    )
