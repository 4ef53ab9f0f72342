"""A text's lines, and the signs by which a label is told from a sentence."""

import re
from typing import NamedTuple

from aes_sdk.text.document import Ignored, Span

# They stay in lower case in a name or a title.
MINOR_WORDS = frozenset(
    "a an and as at by for from in into of on or the to via vs with about "
    "al bin da de del der di du el et la le van von y".split()
)
# Next to no sentence does without one of these, and next to no label has one.
CLAUSE_WORDS = frozenset(
    "i i'm im we you they he she it it's its me us them is are was were be been has have had do "
    "does did don't dont can can't cant could should would will won't must not because but if so "
    "that this there think".split()
)
SALUTATION = re.compile(
    r"\W*(dear|hello|hi|hey|greetings|good (morning|afternoon|evening|day)|to (whom|the|my|our))\b",
    re.IGNORECASE,
)
CLOSING = re.compile(
    r"\W*(s[ie]nc\w+ly|yours|your (\w+ )?(student|friend)|respectfully|cordially|thanks?|love|"
    r"(best|kind|warm) (regards|wishes)|regards|best\W*$|from\W*$|signed)\b",
    re.IGNORECASE,
)
LIST_MARKER = re.compile(
    r"(?P<bullet>[•◦▪▫‣∙·●○■□◆◇❖➢➤➔►▶→✓✔☐☑☒★\uf0a7\uf0b7\uf0d8\uf0fc])\s*"
    r"|(?P<dash>[-*+\u2013\u2014](?:\s+|(?=[^\W\d_]))|o\t\s*)"
    r"|(?P<number>\(?\d{1,2}(?:\.\)|[.)])(?:\s+|(?=[A-Z\"\u201c]))|\(?[a-hA-H]\)\s+|[a-h]\.\s+)"
)
_WORD = re.compile(r"[^\W_]+(?:['\u2019][^\W_]+)*")
_EDGE = " \t\xa0\ufeff\u200b"


class Line(NamedTuple):
    """A line that is not empty, without the space around it."""

    start: int
    end: int
    text: str

    def span(self, kind: Ignored) -> Span:
        """The whole line, as a passage to leave out."""
        return Span(kind, self.start, self.end)


def lines_of(text: str) -> list[Line]:
    """In order, whichever way they end."""
    lines, position = [], 0
    for whole in text.splitlines(keepends=True):
        if own := whole.strip().strip(_EDGE):
            start = position + whole.index(own[0])
            lines.append(Line(start, start + len(own), own))
        position += len(whole)
    return lines


def written_words(text: str) -> list[str]:
    """The words in their own case."""
    return _WORD.findall(text.replace("\u2019", "'"))


def running_words(words: list[str]) -> list[str]:
    """Those that a name or a title would have capitalised."""
    return [word for word in words if word[0].islower() and word not in MINOR_WORDS]


def clause_words(words: list[str]) -> int:
    """How many of them show that something is being said."""
    return sum(word.lower() in CLAUSE_WORDS for word in words)
