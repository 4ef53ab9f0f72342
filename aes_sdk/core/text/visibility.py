"""The one rule for what a reader can see, and the transcript that every format's reader fills."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from aes_sdk.core.text.comments import without_comments
from aes_sdk.core.text.document import Document, Ignored, Span

Colour = tuple[float, float, float]  # Red, green and blue, from 0 to 1.
WHITE: Colour = (1.0, 1.0, 1.0)
BLACK: Colour = (0.0, 0.0, 0.0)
BULLET = "\u2022 "

_SMALLEST_POINTS = 4.0
_LEAST_CONTRAST = 1.35  # WCAG's ratio. On white, #e0e0e0 falls below it and #dddddd does not.
_OTHER_HUE = 0.3  # In any one channel. Yellow on white has no contrast, and is seen all the same.
_HEADING_WORDS, _WORDS_IN_ITS_LINES = 40, 12
_SENTENCE_END = re.compile(r"[A-Za-z]{2}[.!?]['\"\u201d)]?[ \t]*$", re.MULTILINE)
# What Word hides by itself: the ends of a pasted web form, and marks beside notes and headings.
_BOOKKEEPING = re.compile(r"(?:Top|Bottom) of Form|\d{1,3}[BFT]")


class Look(NamedTuple):
    """How a run of text is drawn. A colour of None is automatic, a picture or not known."""

    ink: Colour | None = None
    ground: Colour | None = WHITE
    points: float = 12.0
    opacity: float = 1.0
    concealed: bool = False  # Not drawn at all, or drawn off the page.
    struck: bool = False  # Visibly crossed out, so left out without a flag.


class Sight(Enum):
    """Whether a reader sees a run of text, and if not, why."""

    SEEN = auto()
    STRUCK = auto()
    BLENDS_IN = auto()  # Its colour is its ground's.
    TRANSPARENT = auto()
    TINY = auto()
    CONCEALED = auto()


@lru_cache(maxsize=1024)
def sight(look: Look) -> Sight:
    """Whether text of this look can be read, and if not, why."""
    if look.struck:
        return Sight.STRUCK
    if look.concealed:
        return Sight.CONCEALED
    if look.points < _SMALLEST_POINTS:
        return Sight.TINY
    # Where a colour is not known, the one that favours the writer is assumed.
    ground = look.ground or _opposite(look.ink or BLACK)
    ink = look.ink or _opposite(ground)
    if _alike(ink, ground):
        return Sight.BLENDS_IN
    return Sight.TRANSPARENT if _alike(mixed(ink, ground, look.opacity), ground) else Sight.SEEN


def mixed(top: Colour, below: Colour, share: float) -> Colour:
    """The colour that shows when `share` of `top` lies over `below`."""
    share = min(max(share, 0.0), 1.0)
    red, green, blue = (a * share + b * (1 - share) for a, b in zip(top, below, strict=True))
    return red, green, blue


def hex_colour(text: str | None) -> Colour | None:
    """The colour of "RRGGBB" or "#RRGGBB". Anything else, such as "auto", gives None."""
    if not (digits := re.match(r"#?([0-9a-fA-F]{6})\b", text or "")):
        return None
    red, green, blue = bytes.fromhex(digits[1])
    return red / 255, green / 255, blue / 255


def _luminance(colour: Colour) -> float:
    red, green, blue = (c / 12.92 if c < 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _opposite(colour: Colour) -> Colour:
    return BLACK if _luminance(colour) > 0.18 else WHITE


def _alike(ink: Colour, ground: Colour) -> bool:
    darker, lighter = sorted((_luminance(ink), _luminance(ground)))
    same_hue = all(abs(a - b) < _OTHER_HUE for a, b in zip(ink, ground, strict=True))
    return same_hue and (lighter + 0.05) / (darker + 0.05) < _LEAST_CONTRAST


class _Break(Enum):
    """What stands between runs of text."""

    LINE_END = auto()
    ITEM = auto()
    ITEM_END = auto()
    DROP_CAP = auto()


class Transcript:
    """Takes a file's runs of text with their looks, and gives the Document that a reader sees."""

    def __init__(self) -> None:
        self._runs: list[tuple[Sight | _Break, str]] = []
        self._notes: list[tuple[str, Ignored | None]] = []

    def write(self, text: str, look: Look) -> None:
        """Append a run of text."""
        if text:
            self._runs.append((sight(look), text))

    def set_aside(self, text: str, kind: Ignored | None = None) -> None:
        """Keep words from outside the body, such as a comment. With `kind`, they leave a span."""
        self._notes.append((text, kind))

    def end_line(self) -> None:
        """End the paragraph, heading or cell, unless it has been ended."""
        self._runs.append((_Break.LINE_END, ""))

    def begin_item(self) -> None:
        """Put a bullet before the next words that are seen."""
        self._runs.append((_Break.ITEM, ""))

    def end_item(self) -> None:
        """End the line. An empty item leaves no bullet behind."""
        self._runs += [(_Break.ITEM_END, ""), (_Break.LINE_END, "")]

    def end_drop_cap(self) -> None:
        """Let the letter just written run on into the next paragraph's first word."""
        self._runs.append((_Break.DROP_CAP, ""))

    def document(self, *, has_picture: bool = False, has_link: bool = False) -> Document:
        """The text that is seen, with a span wherever words were hidden.

        An essay pasted from a dark editor is white throughout. It adds nothing to a visible one,
        so it is read. Under a visible heading it is read too, and marked for a person to look at.
        """
        builder = _Builder(self._runs, {Sight.SEEN})
        seen = builder.text
        if builder.spans and _is_only_a_heading(seen):
            whole = _Builder(self._runs, {Sight.SEEN, Sight.BLENDS_IN})
            if len(whole.text.split()) > 2 * len(seen.split()):
                builder = whole
                if any(map(str.isalnum, seen)):
                    builder.spans.append((Ignored.HIDDEN, builder.length))
        for note, kind in self._notes:
            builder.is_hiding = False
            builder.hide(note)
            builder.spans += [(kind, builder.length)] if kind else []
        return without_comments(builder.document(has_picture, has_link))


class _Builder:
    """Lays out the runs that are shown, and collects the words of the others."""

    def __init__(self, runs: list[tuple[Sight | _Break, str]], shown: set[Sight]) -> None:
        self.length = 0
        self.spans: list[tuple[Ignored, int]] = []  # Where something was left out.
        self.is_hiding = False  # No word has been shown since the last hidden one.
        self._hidden: list[tuple[int, list[str]]] = []
        pieces = []
        for piece in self._pieces(runs, shown):
            pieces.append(piece)
            self.length += len(piece)
        self._whole = "".join(pieces)
        self.text = self._whole.strip()

    def hide(self, text: str) -> None:
        """Keep text that is left out. Its pieces make one passage for as long as `is_hiding`."""
        if not self.is_hiding and any(map(str.isalnum, text)):
            self._hidden.append((self.length, []))
            self.is_hiding = True
        if self.is_hiding:
            self._hidden[-1][1].append(text)

    def document(self, has_picture: bool, has_link: bool) -> Document:
        """The text without the blank space around it, and every position moved to match."""
        lead = len(self._whole) - len(self._whole.lstrip())

        def moved(place: int) -> int:
            return min(max(place - lead, 0), len(self.text))

        spans = dict.fromkeys(Span(kind, moved(place), moved(place)) for kind, place in self.spans)
        hidden = ((moved(place), _tidy("".join(pieces))) for place, pieces in self._hidden)
        return Document(self.text, spans, has_picture=has_picture, has_link=has_link, hidden=hidden)

    def _pieces(self, runs: list[tuple[Sight | _Break, str]], shown: set[Sight]) -> Iterator[str]:
        line_is_empty, bullet_is_due, runs_on, indent = True, False, False, ""
        for kind, group in groupby(runs, key=lambda run: run[0]):
            text = "".join(text for _, text in group)
            if kind is _Break.DROP_CAP:
                runs_on = True
            elif kind in (_Break.ITEM, _Break.ITEM_END):
                bullet_is_due = kind is _Break.ITEM
            elif kind is _Break.LINE_END:
                self.hide("\n")
                if not (line_is_empty or runs_on):
                    yield "\n"
                    line_is_empty = True
                indent = ""
            elif isinstance(kind, Sight):
                if kind not in shown:
                    text = self._leave_out(text, kind)
                elif any(map(str.isalnum, text)):
                    self.is_hiding = False
                else:  # The spaces and stops between hidden words may be seen.
                    self.hide(text)
                if not text.strip(" \t") and (line_is_empty or runs_on):
                    indent += text  # It counts only if words follow on this line.
                    continue
                text = indent + text
                if bullet_is_due and text.strip():
                    text, bullet_is_due = BULLET + text.lstrip(), False
                yield text
                line_is_empty = text.endswith("\n") if text else line_is_empty
                runs_on, indent = False, ""

    def _leave_out(self, text: str, kind: Sight) -> str:
        """Return the blank that unseen text leaves, so that the words beside it stay apart."""
        if not _BOOKKEEPING.fullmatch(text.strip()):
            self.hide(text)
            # White spaces and dots hide nothing, and so raise no flag.
            if kind is not Sight.STRUCK and any(map(str.isalnum, text)):
                self.spans.append((Ignored.HIDDEN, self.length))
        if kind in (Sight.STRUCK, Sight.CONCEALED):
            return ""
        if "\n" in text:
            return "\n"
        return "" if kind is Sight.TINY and " " not in text else " "


def _tidy(text: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def _is_only_a_heading(text: str) -> bool:
    words = [len(line.split()) for line in text.split("\n")]
    is_short = sum(words) <= _HEADING_WORDS and max(words) <= _WORDS_IN_ITS_LINES
    return is_short and not _SENTENCE_END.search(text)
