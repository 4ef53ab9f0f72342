"""A form is a text with `$slots`, which are filled from an essay and from invented details."""

import html
import re
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from itertools import pairwise
from random import Random
from string import Template
from typing import NamedTuple

Slot = Sequence[str] | Callable[["Paper"], str]  # Forms to choose from, or what writes the text.
Edit = Callable[[str, Random], str]

_PARTS = ("opening", "middle", "ending")
_SENTENCE_GAP = re.compile(r"(?<=[a-z]{3}[.!?])\s+(?=[A-Z@])")
_STATEMENT = re.compile(r"[A-Z][^.!?\n]{15,250}[a-z]\.")
_TITLE = re.compile(r"(?!(?i:dear|to) )(.{2,60}\w)[^\S\n]*\n\s*(.+)", re.DOTALL)


class Kind(Enum):
    """A row of the table."""

    HEADING = "Heading or title page"
    WORD_COUNT = "Word count at the end"
    REFERENCES = "References under a heading"
    BARE_REFERENCES = "References without a heading"
    DECORATION = "Rules and fill-in blanks"
    BULLETS = "Sentences as a list"
    TEMPLATE = "Template, given"
    ASSIGNMENT = "Assignment, pasted whole"
    SHARED = "Lines that most graded essays share"
    HIDDEN = "Hidden text in HTML"


class Forms(NamedTuple):
    """One set. `edits` are what a student may do to a teacher's form before filling it in."""

    by_kind: Mapping[Kind, Sequence[str]]
    slots: Mapping[str, Slot]
    edits: Sequence[Edit]


class Paper(dict[str, str]):
    """One student's slots. Each is filled when first asked for, and then stays the same.

    From the essay come `$essay`, `$words`, its thirds `$opening`, `$middle` and `$ending`, and
    those as `$html_opening` and so on. `$body` is the essay without a `$title` of its own.
    """

    def __init__(self, slots: Mapping[str, Slot], rng: Random, essay: str = "") -> None:
        self.slots, self.rng = slots, rng
        essay = essay.strip()
        self.update(essay=essay, body=essay, words=str(len(essay.split())))
        if (titled := _TITLE.fullmatch(essay)) and "\n" not in titled[1]:
            self.update(title=titled[1], body=titled[2])
        for name, part in zip(_PARTS, _thirds(essay), strict=True):
            self[name] = part
            lines = filter(str.strip, part.splitlines())
            self[f"html_{name}"] = "".join(f"<p>{html.escape(line)}</p>" for line in lines)

    def __missing__(self, name: str) -> str:
        slot = self.slots[name]
        self[name] = slot(self) if callable(slot) else self.fill(self.rng.choice(slot))
        return self[name]

    def fill(self, form: str) -> str:
        """The form with every slot filled."""
        return Template(form).substitute(self)

    def several(self, form: str, fewest: int, most: int) -> list[str]:
        """The form filled several times, each time with new details."""
        count = self.rng.randint(fewest, most)
        return [Paper(self.slots, self.rng).fill(form) for _ in range(count)]


def handout(form: str) -> str:
    """A teacher's form as it is handed out: no essay, and a blank for each detail."""
    return re.sub(r"\$(\w+)", lambda slot: "" if slot[1] in (*_PARTS, "essay") else "_" * 14, form)


def numbers(first: int, last: int) -> list[str]:
    """A slot for any number from `first` to `last`."""
    return [str(number) for number in range(first, last + 1)]


def listed(write: Callable[[list[str], Paper], str], plain: Callable[[str], str] = str) -> Slot:
    """A slot for the essay with two to four of its sentences in a row set as a list by `write`.

    `plain` sets the rest of the essay. An essay without such sentences comes back as it is.
    """

    def slot(paper: Paper) -> str:
        essay = paper["essay"]
        pieces = _cut(essay, _SENTENCE_GAP)
        for count in range(paper.rng.randint(3, 4), 1, -1):
            starts = [
                start
                for start in range(1, len(pieces) - count + 1)
                if all(_STATEMENT.fullmatch(p.strip()) for p in pieces[start : start + count])
            ]
            if starts:
                start = paper.rng.choice(starts)
                items = [piece.strip() for piece in pieces[start : start + count]]
                before, after = "".join(pieces[:start]), "".join(pieces[start + count :])
                return f"{plain(before.strip())}\n{write(items, paper)}\n{plain(after)}"
        return essay

    return slot


def _cut(text: str, gap: re.Pattern[str]) -> list[str]:
    edges = [0, *(found.end() for found in gap.finditer(text)), len(text)]
    return [text[start:end] for start, end in pairwise(edges)]


def _thirds(essay: str) -> list[str]:
    """Cut between paragraphs, or between sentences where there are too few."""
    pieces = _cut(essay, re.compile(r"(?<=[.!?])[^\S\n]*\n\s*"))
    if len(pieces) < len(_PARTS):
        pieces = _cut(essay, _SENTENCE_GAP)
    first = max(len(pieces) // 3, 1)
    last = max(len(pieces) - first, first)
    return ["".join(part).strip() for part in (pieces[:first], pieces[first:last], pieces[last:])]
