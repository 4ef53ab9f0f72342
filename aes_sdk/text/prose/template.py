"""Finds the teacher's words in an essay: a template, the assignment, and lines that all share."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from aes_sdk.text.document import Ignored, Span
from aes_sdk.text.prose.decoration import BLANK
from aes_sdk.text.prose.lines import CLOSING, LIST_MARKER, SALUTATION, lines_of
from aes_sdk.text.words import sentences

Words = tuple[str, ...]

_LABEL_WORDS = 4  # So few are the teacher's only as a line of their own, or before a colon.
_LONG_QUESTION = 20  # Words. A shorter one within a paragraph may be the student's opening.
_WHOLE = 0.85  # Of the assignment's words.
_FEWEST_SHARING, _LONGEST_PREFIX = 3, 300

_WORD = re.compile(r"[^\W_]+")
_BREAK = re.compile("[\n\r\v\f\x85\u2028\u2029]")
_STOP = re.compile(r"[.!?:\t)\]]")
_TAIL = re.compile(r"(?: ?[.!?:;,)\]\u2026]| [-\u2013\u2014](?=\s)|[\"'\u2019\u201d*](?!\w))*")
_LEAD_IN = re.compile(
    r"\W*(?:(?:(?:essay |writing )?(?:prompt|question|assignment|task|topic)|q|directions)"
    r" ?#?\d* ?[:.-]|\d{1,2}[.)]|[a-hA-H]\))?\W*",
    re.IGNORECASE,
)
_PREFIX = re.compile(rf".{{1,{_LONGEST_PREFIX}}}?[:?]")


class _Unit(NamedTuple):
    """A line or a sentence of the teacher's. Case, spacing and punctuation do not matter."""

    words: Words
    is_line: bool
    in_assignment: bool
    telling: Words  # Its longest words, by which most essays show at a glance that they lack it.


class _Match(NamedTuple):
    unit: _Unit
    first: int  # Positions among the essay's words.
    after: int


class _Essay:
    """An essay's words, and what stands between them."""

    def __init__(self, text: str) -> None:
        self.text = text
        found = list(_WORD.finditer(text))
        self.words = tuple(word[0].casefold() for word in found)
        self.starts = [*(word.start() for word in found), len(text)]
        self.ends = [0, *(word.end() for word in found)]

    def gap(self, at: int) -> str:
        """What stands before the word at this position."""
        return self.text[self.ends[at] : self.starts[at]]

    def breaks(self, at: int) -> bool:
        """Whether a line ends before the word at this position."""
        return at in (0, len(self.words)) or bool(_BREAK.search(self.gap(at)))

    def line_start(self, at: int) -> int | None:
        """Where this word's line starts, if no more than a number or "Prompt:" stands before it."""
        for first in range(at, max(at - 4, -1), -1):
            if self.breaks(first):
                start = self.starts[first] - len(_BREAK.split(self.gap(first))[-1].lstrip())
                return start if _LEAD_IN.fullmatch(self.text, start, self.starts[at]) else None
        return None

    def span(self, first: int, after: int) -> Span:
        """These words with their own punctuation."""
        start, gap = self.line_start(first), self.gap(after)
        if self.breaks(after):
            tail = _BREAK.split(gap)[0].rstrip()
        else:
            tail = own[0] if (own := _TAIL.match(self.text, self.ends[after])) else ""
        if start is None:
            start = self.starts[first] - self.gap(first).endswith(("(", "["))
        return Span(Ignored.TEMPLATE, start, self.ends[after] + len(tail))


class Template:
    """All that the teacher wrote for one prompt. It never changes, so threads may share it."""

    def __init__(
        self, template: str = "", assignment: str = "", shared: Iterable[str] = ()
    ) -> None:
        """The texts are plain, and `shared` are lines as `shared_lines` gives them."""
        own = "\n".join([template, *shared])
        self._units = list(dict.fromkeys([*_units(own, False), *_units(assignment, True)]))
        self._units.sort(key=lambda unit: -len(unit.words))
        self._assignment_words = len(_words(assignment))

    def find(self, text: str) -> list[Span]:
        """Where the teacher's words stand in an essay."""
        if not self._units:
            return []
        folded = text.casefold()
        units = [unit for unit in self._units if all(word in folded for word in unit.telling)]
        pasted = sum(len(unit.words) for unit in units) >= _WHOLE * self._assignment_words
        if not any(pasted or unit.is_line or not unit.in_assignment for unit in units):
            return []
        essay = _Essay(text)
        runs = _runs(_matches(essay, units))
        return [essay.span(run[0].first, run[-1].after) for run in runs if self._cuts(essay, run)]

    def _cuts(self, essay: _Essay, run: list[_Match]) -> bool:
        """Whether these passages, which follow each other, are more than a student's echo."""
        first, after = run[0].first, run[-1].after
        alone = essay.line_start(first) is not None and essay.breaks(after)
        has_line = any(match.unit.is_line for match in run)
        if not all(match.unit.in_assignment for match in run):
            return alone or has_line or len(run) > 1
        if after - first < _WHOLE * self._assignment_words:
            return alone and has_line and after - first >= _LONG_QUESTION
        pasted = essay.text[essay.starts[first] : essay.ends[after]]
        return alone or after - first >= _LONG_QUESTION or len(sentences(pasted)) > 1


def _words(text: str) -> Words:
    return tuple(word.casefold() for word in _WORD.findall(text))


def _without_marker(line: str) -> str:
    marker = LIST_MARKER.match(line)
    return line[marker.end() :] if marker else line


def _units(text: str, in_assignment: bool) -> Iterator[_Unit]:
    for line in lines_of(text):
        own = _without_marker(line.text)
        # A student writes where a blank or a placeholder stood, and so parts the line there.
        parts = [own, *BLANK.split(own), *re.split(r"(?=\[)|(?<=\])|\t", own)]
        pieces = [(part, True) for part in parts] + [(piece, False) for piece in sentences(own)]
        for piece, is_line in pieces:
            if words := _words(piece):
                telling = tuple(sorted(set(words), key=lambda word: (-len(word), word))[:6])
                yield _Unit(words, is_line, in_assignment, telling)


def _matches(essay: _Essay, units: list[_Unit]) -> Iterator[_Match]:
    by_opening: dict[Words, list[_Unit]] = {}
    for unit in units:
        by_opening.setdefault(unit.words[:2], []).append(unit)
    at, last_end, words = 0, 0, essay.words
    while at < len(words):
        candidates = [
            *by_opening.get(words[at : at + 2], ()),
            *by_opening.get(words[at : at + 1], ()),
        ]
        for unit in candidates:
            after = at + len(unit.words)
            if words[at:after] == unit.words and _stands_apart(essay, unit, at, at == last_end):
                yield _Match(unit, at, after)
                at = last_end = after
                break
        else:
            at += 1


def _stands_apart(essay: _Essay, unit: _Unit, first: int, follows_a_match: bool) -> bool:
    """Words that run on into the student's own sentence, as a sentence starter does, stay."""
    after = first + len(unit.words)
    opens_line = essay.line_start(first) is not None
    gap, following = essay.gap(after), essay.text[essay.starts[after] : essay.starts[after] + 1]
    if len(unit.words) <= _LABEL_WORDS:
        opens = opens_line or follows_a_match or (":" in gap and _STOP.search(essay.gap(first)))
        closed = re.search(r"[:?\t\]]| [-\u2013\u2014] ", gap) or (follows_a_match and "." in gap)
        return bool(opens and (closed or essay.breaks(after)))
    opens = opens_line or follows_a_match or _STOP.search(essay.gap(first))
    # In a long passage, a capital shows a lost line break as well as a stop would.
    is_long = len(unit.words) > 2 * _LABEL_WORDS
    closed = essay.breaks(after) or _STOP.search(gap) or (is_long and following.isupper())
    return bool((opens or (is_long and unit.is_line)) and closed)


def _runs(matches: Iterable[_Match]) -> list[list[_Match]]:
    runs: list[list[_Match]] = []
    for match in matches:
        last = runs[-1][-1] if runs else None
        if (
            last
            and last.after == match.first
            and last.unit.in_assignment == match.unit.in_assignment
        ):
            runs[-1].append(match)
        else:
            runs.append([match])
    return runs


NO_TEMPLATE = Template()


def shared_lines(essays: Sequence[str]) -> tuple[str, ...]:
    """Lines, and labels that open a line, which most of these different essays have.

    A letter's greeting and closing are the student's own, however many write the same.
    """
    counts: Counter[Words] = Counter()
    written: dict[Words, str] = {}
    for essay in essays:
        own = {_words(line): line for line in _candidates(essay)}
        counts.update(own.keys())
        written = own | written
    fewest = max(_FEWEST_SHARING, len(essays) // 2 + 1)
    shared = [words for words, count in counts.items() if words and count >= fewest]
    # A label that stands only at the head of a longer shared line is not told twice.
    return tuple(
        written[words]
        for words in shared
        if not any(
            other != words and other[: len(words)] == words and counts[other] == counts[words]
            for other in shared
        )
    )


def _candidates(essay: str) -> Iterator[str]:
    for line in lines_of(essay):
        own = " ".join(_without_marker(line.text).split())
        is_courtesy = len(own.split()) <= 2 * _LABEL_WORDS and (
            SALUTATION.match(own) or CLOSING.match(own)
        )
        if not is_courtesy:
            if prefix := _PREFIX.match(own):
                yield prefix[0]
            yield own
