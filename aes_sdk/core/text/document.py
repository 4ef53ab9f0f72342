"""An essay as a reader sees it, with the passages that are not the student's prose marked on it."""

from collections.abc import Iterable
from enum import StrEnum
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

    def __repr__(self) -> str:
        return repr(self.value)


class Span(NamedTuple):
    """A passage of a Document, in code points. Hidden text and comments have empty spans."""

    kind: Ignored
    start: int
    end: int


class Document(str):
    """Plain text: whatever in it looks like markup is the writer's own, and is never parsed.

    It is a str, so that it can be given wherever an essay's text is asked for.
    """

    spans: tuple[Span, ...]
    has_picture: bool
    has_link: bool
    # The file's words that are not in the text, each passage with its place: hidden and struck-out
    # text, comments, footnotes and page headers. They are never scored, but screened for concerns.
    hidden: tuple[tuple[int, str], ...]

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
        document.spans = tuple(sorted(spans, key=lambda span: (span.start, span.end)))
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


class DocumentBuilder:
    """Collects a file's text piece by piece, and the words that are left out of it."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0
        self._marks: list[tuple[Ignored, int]] = []
        self._hidden: list[tuple[int, list[str]]] = []
        self._is_in_passage = False  # No word has been added since the last hidden one.

    def add(self, text: str) -> None:
        """Append text that a reader sees."""
        self._pieces.append(text)
        self._length += len(text)

    def mark(self, kind: Ignored) -> None:
        """Note with an empty span that something was left out here."""
        self._marks.append((kind, self._length))

    def hide(self, text: str) -> None:
        """Keep text that is left out. Its pieces make one passage until `end_passage`."""
        if not self._is_in_passage and any(map(str.isalnum, text)):
            self._hidden.append((self._length, []))
            self._is_in_passage = True
        if self._is_in_passage:
            self._hidden[-1][1].append(text)

    def end_passage(self) -> None:
        """Let the next hidden words begin a new passage."""
        self._is_in_passage = False

    def build(self, *, has_picture: bool = False, has_link: bool = False) -> Document:
        """The text without the blank space around it."""
        whole = "".join(self._pieces)
        text, lead = whole.strip(), len(whole) - len(whole.lstrip())

        def moved(place: int) -> int:
            return min(max(place - lead, 0), len(text))

        spans = dict.fromkeys(Span(kind, moved(at), moved(at)) for kind, at in self._marks)
        hidden = ((moved(at), _tidy("".join(pieces))) for at, pieces in self._hidden)
        return Document(text, spans, has_picture=has_picture, has_link=has_link, hidden=hidden)


def _tidy(text: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def blanked(text: str, spans: Iterable[tuple[str, int, int]]) -> str:
    """The text with spaces in place of the spans, so that every position stays what it was."""
    pieces, position = [], 0
    for _, start, end in sorted(spans, key=lambda span: span[1]):
        start, end = max(start, position), max(end, position)
        lines = text[start:end].split("\n")
        pieces += [text[position:start], "\n".join(" " * len(line) for line in lines)]
        position = end
    return "".join([*pieces, text[position:]])
