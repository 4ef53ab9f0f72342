"""Finds the teacher's words in an essay: a template, the assignment, and lines that all share."""

import re
import string
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from aes_sdk.core.text.document import Ignored, Span, blanked
from aes_sdk.core.text.prose import lines as form
from aes_sdk.core.text.prose.lines import BLANK, Line, lines_of, without_marker
from aes_sdk.core.text.prose.source import source_of
from aes_sdk.core.text.words import FUNCTION_WORDS, sentences

Words = tuple[str, ...]

_LABEL_WORDS = 4  # So few are the teacher's only on a line by themselves, or before a colon.
_LONG_QUESTION = 20  # Words. A shorter one within a paragraph may be the student's opening.
_WHOLE = 0.85  # Of the assignment's words.
_EDITED = 0.8  # Of a line's words that are still the teacher's.
_LONGEST_VALUE, _LONGEST_EDITED = 70, 600  # Characters.

_LEADING_ON = {"believe", "when", "why", "how", "shows", "states", "says"}
_UNFINISHED = form.MINOR_WORDS | form.CLAUSE_WORDS | _LEADING_ON
_WORD = re.compile(r"[^\W_]+")
_NOT_IN_WORDS = (string.punctuation + string.whitespace).encode() + bytes(range(32))
_LOWER_CASE = bytes(range(256)).lower()
_LIGATURES = "\xdf\ufb00\ufb01\ufb02\ufb03\ufb04"
_BREAK = re.compile("[\n\r\v\f\x85\u2028\u2029]")
_SIGNS = r":=>|\u2026\u2190-\u21ff\u2700-\u27bf"
_STOP = re.compile(rf"[.!?\t)\]{_SIGNS}]|\s[-\u2013\u2014]|[-\u2013\u2014]\s")
_LABEL_END = re.compile(rf"[?\t)\]{_SIGNS}]|\.\.\.|\s[-\u2013\u2014]|[-\u2013\u2014]\s")
_TAIL = re.compile(
    rf"(?: *[.!?;,)\]{_SIGNS}]| ?[-\u2013\u2014]+(?=[\s>])|[\"'\u2019\u201d*_](?!\w))*"
)
_LEAD_IN = re.compile(
    r"\W*+(?:(?P<named>(?:\w+ ){0,2}(?:prompt|question|assignment|task|topic|directions"
    r"|instructions|q)(?: was| is)? ?#?\d*)\**(?: ?[:.)\u2013\u2014-])"
    r"|\d{1,2}[.)]|[a-hA-H][.)]|[xX]\b)?[\W_]*",
    re.IGNORECASE,
)
_ANSWER = re.compile(r"\W*?\b(?:(?:my |student )?(?:answer|response|essay)|ans|a)[:.)]\**\s", re.I)


class _Passage(NamedTuple):
    """A line or a sentence of the teacher's. Case, spacing and punctuation do not matter."""

    words: Words
    is_line: bool
    in_assignment: bool
    is_starter: bool  # It ends in mid-sentence, for the student to go on.
    letters: bytes  # Without spaces or punctuation, for a cheap check that an essay has it.


class _Match(NamedTuple):
    passage: _Passage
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

    def gap(self, index: int) -> str:
        """What stands before the word at this position."""
        return self.text[self.ends[index] : self.starts[index]]

    def breaks(self, index: int) -> bool:
        """Whether a line ends before the word at this position."""
        return index in (0, len(self.words)) or bool(_BREAK.search(self.gap(index)))

    def line_start(self, index: int) -> int | None:
        """Where this word's line starts, if no more than a number or "Prompt:" stands before it."""
        for first in range(index, max(index - 6, -1), -1):
            if self.breaks(first):
                start = self.starts[first] - len(_BREAK.split(self.gap(first))[-1].lstrip())
                return start if _LEAD_IN.fullmatch(self.text, start, self.starts[index]) else None
        return None

    def is_named(self, index: int) -> bool:
        """Whether a label such as "Prompt:" stands before this word, on its line."""
        start = self.line_start(index)
        lead = start is not None and _LEAD_IN.fullmatch(self.text, start, self.starts[index])
        return bool(lead and lead["named"])

    def span(self, first: int, after: int) -> Span:
        """These words with their punctuation."""
        start, gap = self.line_start(first), self.gap(after)
        if self.breaks(after):
            tail = _BREAK.split(gap)[0].rstrip()
        else:
            tail = found[0] if (found := _TAIL.match(self.text, self.ends[after])) else ""
        if start is None:
            start = self.starts[first] - self.gap(first).endswith(("(", "["))
        return Span(Ignored.TEMPLATE, start, self.ends[after] + len(tail))


class Template:
    """All that the teacher gave for one prompt. It never changes, so threads may share it."""

    def __init__(
        self,
        template: str = "",
        assignment: str = "",
        shared: Iterable[str] = (),
        source: tuple[str, ...] = (),
        short_answers: bool = False,
    ) -> None:
        """The texts are plain, and `shared` are lines as `shared_lines` gives them."""
        self.source, self.short_answers = source_of(source), short_answers
        sheet = "\n".join([template, *shared])
        self._passages = list(
            dict.fromkeys([*_passages(sheet, False), *_passages(assignment, True)])
        )
        self._passages.sort(key=lambda passage: -len(passage.words))
        self._assignment_words = len(words_of(assignment))
        forms = (words_of(line.text) for line in lines_of(sheet) if BLANK.search(line.text))
        self._forms = {words[0]: frozenset(words) for words in forms if words}
        # A student who edits a line mostly leaves its start or its end as it was.
        self._by_edge: dict[Words, list[Words]] = {}
        asked = {passage.words for passage in self._passages if passage.in_assignment}
        for line in lines_of(sheet):
            for piece in {line.text, *sentences(line.text)}:
                words = words_of(without_marker(piece))
                if len(words) > _LABEL_WORDS and words not in asked and not _is_frame(piece):
                    edges = [words[:2]] if "?" in piece else [words[:2], words[-2:]]
                    for edge in edges:
                        self._by_edge.setdefault(edge, []).append(words)

    def find(self, text: str, lines: list[Line]) -> list[Span]:
        """Where the teacher's words stand in an essay, and what was filled in beside them."""
        if not self._passages:
            return []
        spans = self._exact(text)
        if self._by_edge or self._forms:
            spans += [
                line.span(Ignored.TEMPLATE)
                for line in lines
                if self._is_edited(line.text) or self._is_filled_form(line.text)
            ]
        return spans + _filled_in(blanked(text, spans), lines) if spans else []

    def _exact(self, text: str) -> list[Span]:
        letters = _letters(text)
        passages = [passage for passage in self._passages if passage.letters in letters]
        if not passages:
            return []
        essay, spans = _Essay(text), []
        for run in _runs(_matches(essay, passages), self._assignment_words):
            if self._is_pasted(essay, run):
                span = essay.span(run[0].first, run[-1].after)
                answer = run[0].passage.in_assignment and _ANSWER.match(text, span.end)
                spans.append(span._replace(end=answer.end()) if answer else span)
        return spans

    def _is_edited(self, line: str) -> bool:
        """Whether it is a line of the template, cut short or with a word or two changed."""
        words = words_of(without_marker(line)) if len(line) <= _LONGEST_EDITED else ()
        if len(words) < _LABEL_WORDS:
            return False
        for original in [*self._by_edge.get(words[:2], ()), *self._by_edge.get(words[-2:], ())]:
            if words[: len(original)] == original:
                continue  # The student has added to it.
            kept = len(set(words).intersection(original))
            # The end of an instruction may be the very thesis that it asks for.
            is_most = words[:2] == original[:2] or (
                kept >= _EDITED * len(set(original)) and words[0] not in original[1:]
            )
            if is_most and kept >= _EDITED * len(set(words)):
                return True
        return False

    def _is_filled_form(self, line: str) -> bool:
        """Whether it is a line with blanks, in which only names and numbers were written."""
        words = _WORD.findall(line) if len(line) <= 2 * _LONGEST_VALUE else []
        printed = self._forms.get(words[0].casefold()) if words else None
        if not printed or not printed.issubset(map(str.casefold, words)) or form.is_courtesy(line):
            return False
        written = [word for word in words if word.casefold() not in printed]
        return not (form.lower_case_words(written) or form.clause_words(words))

    def _is_pasted(self, essay: _Essay, run: list[_Match]) -> bool:
        """Whether these passages, which follow each other, are more than a student's echo."""
        first, after = run[0].first, run[-1].after
        alone = essay.line_start(first) is not None and essay.breaks(after)
        has_line = any(match.passage.is_line for match in run)
        if not all(match.passage.in_assignment for match in run):
            return alone or has_line or len(run) > 1
        if after - first < _WHOLE * self._assignment_words:
            is_paragraph = alone and has_line and after - first >= _LONG_QUESTION
            return is_paragraph or essay.is_named(first)
        pasted = essay.text[essay.starts[first] : essay.ends[after]]
        is_long = after - first >= _LONG_QUESTION or len(sentences(pasted)) > 1
        return alone or is_long or essay.is_named(first)


def words_of(text: str) -> Words:
    """What two copies of a passage have in common."""
    return tuple(word.casefold() for word in _WORD.findall(text))


def _letters(text: str) -> bytes:
    if any(map(text.__contains__, _LIGATURES)):
        text = text.casefold()  # It spells them out, but is too slow to do for every essay.
    return text.encode("ascii", "ignore").translate(_LOWER_CASE, _NOT_IN_WORDS)


def _is_frame(text: str) -> bool:
    """Whether the student is to write within this sentence, or to finish it."""
    if BLANK.search(text) or "[" in text or text.rstrip().endswith(("...", "\u2026", ",")):
        return True
    return text[-1].isalpha() and words_of(text)[-1] in _UNFINISHED


def _passages(text: str, in_assignment: bool) -> Iterator[_Passage]:
    for line in lines_of(text):
        whole = without_marker(line.text)
        # A student writes where a blank or a placeholder stood, and so parts the line there.
        parts = [whole, *BLANK.split(whole), *re.split(r"(?=[\[<{])|(?<=[\]>}])|\t", whole)]
        if not in_assignment:  # Or keeps a label, and deletes the advice that follows it.
            parts += re.split(r"(?<=:) |(?=\()", whole, maxsplit=1)
        pieces = [(part, True) for part in parts] + [(piece, False) for piece in sentences(whole)]
        for piece, is_line in pieces:
            if words := words_of(piece):
                is_starter = _is_frame(piece.strip())
                yield _Passage(words, is_line, in_assignment, is_starter, _letters(piece))


def _filled_in(rest: str, lines: list[Line]) -> list[Span]:
    """A name, a mark or a tick beside the teacher's words, or between two lines of them."""
    spans: list[Span] = []
    between: list[Span] | None = None
    for line in lines:
        left = rest[line.start : line.end].strip()
        is_short = len(left) <= _LONGEST_VALUE
        is_value = is_short and form.reads_as_label(left) and not form.is_courtesy(left)
        if left == line.text:
            if between is not None and is_value and left[-1] not in ".!?,":
                between.append(line.span(Ignored.TEMPLATE))
            else:
                between = None
            continue
        spans += between or []
        between = [] if is_value else None
        if left and is_value:
            spans.append(line.span(Ignored.TEMPLATE))
    # With nothing else on the sheet, a word or two are the student's answer.
    spans += between or []
    return spans if spans and blanked(rest, spans).strip() else []


def _matches(essay: _Essay, passages: list[_Passage]) -> Iterator[_Match]:
    by_opening: dict[Words, list[_Passage]] = {}
    for passage in passages:
        by_opening.setdefault(passage.words[:2], []).append(passage)
    index, last_end, words = 0, 0, essay.words
    while index < len(words):
        candidates = [
            *by_opening.get(words[index : index + 2], ()),
            *by_opening.get(words[index : index + 1], ()),
        ]
        for passage in candidates:
            after = index + len(passage.words)
            if words[index:after] == passage.words and _stands_apart(
                essay, passage, index, index == last_end
            ):
                yield _Match(passage, index, after)
                index = last_end = after
                break
        else:
            index += 1


def _stands_apart(essay: _Essay, passage: _Passage, first: int, follows_a_match: bool) -> bool:
    """Words that run on into the student's sentence, as a sentence starter does, stay."""
    after = first + len(passage.words)
    opens_line = essay.line_start(first) is not None
    gap, following = essay.gap(after), essay.text[essay.starts[after] : essay.starts[after] + 1]
    if passage.is_starter and following.islower() and not essay.breaks(after) and ":" not in gap:
        return False
    # A capital shows that the student typed straight on. After a starter it may be a name's.
    begins_anew = following.isupper() and "," not in gap
    if begins_anew and (passage.is_starter or len(passage.words) == 1):
        begins_anew = essay.words[after] in FUNCTION_WORDS and essay.words[after] != "i"
    begins_anew = begins_anew and opens_line and passage.is_line and not passage.in_assignment
    if len(passage.words) <= _LABEL_WORDS:
        opens = opens_line or follows_a_match or (":" in gap and _STOP.search(essay.gap(first)))
        is_sentence = (
            follows_a_match or (passage.is_line and len(passage.words) > 1)
        ) and _STOP.search(gap)
        return bool(
            opens and (_LABEL_END.search(gap) or is_sentence or begins_anew or essay.breaks(after))
        )
    opens = opens_line or follows_a_match or _STOP.search(essay.gap(first))
    # In a long passage, a capital shows a lost line break as well as a stop would.
    is_long = len(passage.words) > 2 * _LABEL_WORDS
    closed = essay.breaks(after) or _STOP.search(gap) or (is_long and following.isupper())
    return bool((opens or (is_long and passage.is_line)) and (closed or begins_anew))


def _runs(matches: Iterable[_Match], assignment_words: int) -> list[list[_Match]]:
    """What follows a whole copy of the assignment is the student's echo of it."""
    runs: list[list[_Match]] = []
    for match in matches:
        run = runs[-1] if runs else []
        if (
            run
            and run[-1].after == match.first
            and run[-1].passage.in_assignment == match.passage.in_assignment
            and not (match.passage.in_assignment and match.first - run[0].first >= assignment_words)
        ):
            run.append(match)
        else:
            runs.append([match])
    return runs


NO_TEMPLATE = Template()
