"""A text's lines, and the signs by which a label is told from a sentence."""

import re
from typing import NamedTuple

from aes_sdk.core.text.document import Ignored, Span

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
    r"\W*(d[ea]{1,2}re?|hello|hi|hey|greetings|good (morning|afternoon|evening|day)"
    r"|to (whom?|the|my|our))\b",
    re.IGNORECASE,
)
CLOSING = re.compile(
    r"\W*(s[ie]nc\w+ly|yours|your (\w+ )?(student|friend)|respectfully|cordially|thanks?|love|"
    r"(best|kind|warm) (regards|wishes)|regards|(best|from)(?=\W*$)|signed)\b",
    re.IGNORECASE,
)
LIST_MARKER = re.compile(
    r"(?P<bullet>[•‣\u2043∙·\u2190-\u21ff\u25a0-\u27bf\u2b00-\u2bff\uf020-\uf0ff"
    r"\U0001f300-\U0001faff]\ufe0f?|[-=]{1,2}>|\[[ xX✓✔]?\])\s*"
    r"|(?P<dash>(?:--?|[*+~>»\u203a\u2013\u2014])(?:\s+|(?=[^\W\d_]))|o\t\s*|[o§Ø] +(?=[A-Z]))"
    r"|(?P<number>[(#]?\d{1,2}(?:\.\d)?(?:\.\)|[.)]|:| ?[-\u2013])(?:\s+|(?=[A-Z\"\u201c]))"
    r"|(?:#\d\d?|\d\.\d|\[\d\d?\]) +(?=[A-Z])|\d\d?(?:\.\d)?\t\s*"
    r"|\(?(?:[a-hA-H]|[ivx]{1,4}|[IVX]{1,4})(?:\.?\)|\.)\s+)"
)
_WORD = re.compile(r"[^\W_]+(?:['\u2019][^\W_]+)*")
_EDGE = " \t\xa0\ufeff\u200b"


class Line(NamedTuple):
    """A line that is not empty, without the space around it."""

    start: int
    end: int
    text: str
    indent: int = 0

    def span(self, kind: Ignored) -> Span:
        """The whole line, as a passage to leave out."""
        return Span(kind, self.start, self.end)


def lines_of(text: str) -> list[Line]:
    """In order, whichever way they end."""
    lines, position = [], 0
    for whole in text.splitlines(keepends=True):
        if own := whole.strip().strip(_EDGE):
            indent = whole.index(own[0])
            lines.append(Line(position + indent, position + indent + len(own), own, indent))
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


def is_title_case(words: list[str]) -> bool:
    """Many writers leave a title's short words, such as "is", in lower case."""
    running = running_words(words)
    capitalised = sum(word[0].isupper() for word in words)
    return capitalised > 0 and sum(1 if len(word) < 5 else 2 for word in running) <= capitalised / 2


def is_courtesy(line: str) -> bool:
    """Whether it opens as a letter's greeting or closing does."""
    return bool(SALUTATION.match(line) or CLOSING.match(line))


def without_marker(line: str) -> str:
    """A list's item without its bullet or number."""
    marker = LIST_MARKER.match(line)
    return line[marker.end() :] if marker else line
