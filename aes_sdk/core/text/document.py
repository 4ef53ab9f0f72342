"""An essay as a reader sees it, with the passages that are not the student's prose marked on it."""

from collections.abc import Iterable
from enum import StrEnum
from operator import itemgetter
from typing import NamedTuple, Self


class Ignored(StrEnum):
    """Why a passage is left out of the score. Equal to its string."""

    HEADING = "heading"
    REFERENCES = "references"
    TEMPLATE = "template"
    DECORATION = "decoration"
    HIDDEN = "hidden"
    REPEAT = "repeat"
    PADDING = "padding"
    COMMENT = "comment"
    SOURCE = "source"

    def __repr__(self) -> str:
        return repr(self.value)


class Span(NamedTuple):
    """A passage of a Document, in code points. Hidden text and comments have empty spans."""

    kind: Ignored
    start: int
    end: int


class Document(str):
    """Plain text: whatever in it looks like markup was typed by the writer, and is never parsed.

    It is a str, so that it can be given wherever an essay's text is asked for.
    """

    spans: tuple[Span, ...]
    has_picture: bool
    has_link: bool
    # The file's words that are not in the text, each passage with its place: hidden and struck-out
    # text, comments, footnotes and page headers. They are never scored, but screened for concerns.
    hidden: tuple[tuple[int, str], ...]
    # Where it quotes the prompt's source. That is scored, though it is not the writer's own.
    quotations: tuple[tuple[int, int], ...] = ()
    copies_source: bool = False  # Whether it is largely that source, quoted or not.

    def __new__(
        cls,
        text: str = "",
        spans: Iterable[Span] = (),
        *,
        has_picture: bool = False,
        has_link: bool = False,
        hidden: Iterable[tuple[int, str]] = (),
    ) -> Self:
        """`has_picture` and `has_link` tell of what stood beside the text."""
        document = super().__new__(cls, text)
        document.spans = tuple(sorted(spans, key=itemgetter(1, 2)))
        document.has_picture, document.has_link = has_picture, has_link
        document.hidden = tuple(hidden)
        return document

    @property
    def hides_text(self) -> bool:
        """Whether its file held words that a reader cannot see."""
        return any(span.kind is Ignored.HIDDEN for span in self.spans)

    def marked(self, spans: Iterable[Span]) -> "Document":
        """The same text, with these spans as well."""
        return Document(
            self,
            (*self.spans, *spans),
            has_picture=self.has_picture,
            has_link=self.has_link,
            hidden=self.hidden,
        )

    def with_note(self, note: str) -> "Document":
        """The same text, with words that came beside it added to `hidden`."""
        noted = self.marked(())
        noted.hidden += ((len(self), str(note)),) if note else ()
        return noted


def blanked(text: str, spans: Iterable[tuple[str, int, int]]) -> str:
    """The text with spaces in place of the spans, so that every position stays what it was."""
    pieces, position = [], 0
    for _, start, end in sorted(spans, key=itemgetter(1)):
        start, end = max(start, position), max(end, position)
        lines = text[start:end].split("\n")
        pieces += [text[position:start], "\n".join(" " * len(line) for line in lines)]
        position = end
    return "".join([*pieces, text[position:]])
