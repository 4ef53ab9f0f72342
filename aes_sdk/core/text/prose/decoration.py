"""Finds rules, fill-in blanks, ornaments and the markers of lists."""

import re
from collections import Counter
from collections.abc import Iterator

from aes_sdk.core.text.document import Ignored, Span
from aes_sdk.core.text.prose.lines import (
    LIST_MARKER,
    Line,
    clause_words,
    is_courtesy,
    without_marker,
    written_words,
)
from aes_sdk.core.text.words import has_words, sentences

_SYMBOLS = "=*~#+^<>|\\\\/\u00b7\u2022\u2190-\u21ff\u2500-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff"
_DASHES = "\\-\u2010-\u2015"
# A row of dots that follows a word leaves it one, as its stop.
_BLANK = r"[_\uff3f](?: ?[_\uff3f])++|(?<![^\W_])(?:\.(?: ?\.){7,}+|\u2026{3,}+\.*+)"
# Between two letters, a run is the writer's own: a long dash, or a word that is starred out.
_RUN = re.compile(
    rf"{_BLANK}|(?<![^\W_])(?<![{_SYMBOLS}{_DASHES}])"
    rf"(?:[{_SYMBOLS}]\ufe0f?(?: ?[{_SYMBOLS}{_DASHES}]\ufe0f?){{2,}}+|[{_DASHES}]{{4,}}+)"
)
_ASCII = bytes(range(128))
_SIGNS_ALIKE = bytes.maketrans(b"=*~+^<>|\\/-_.[]", b"#" * 15)
_SHORT_RUN = re.compile(r"[_=*~#+^<>|\\/\[] ?[_=*~#+^<>|\\/\]-]")
_RARE_SIGN = re.compile(rf"[\uff3f{_SYMBOLS}]|[\u2026{_DASHES}]{{2}}")
_DRAWN_IN_LETTERS = re.compile(r"[\W_]*(?:[xXoO0][\W_]*+){3,}+")
_BOX = re.compile(r"[☐☑☒□]|\[[ xX]?\]")
BLANK = re.compile(_BLANK)
_STRAY_PUNCTUATION = re.compile(r"[.,;:!?\"'()\[\]\u2018-\u201f\u2026\s-]{1,4}")
_LABEL_WORDS = 6  # For each blank in a line.
_AFTER_A_BLANK = frozenset("out of points pts marks total percent words minutes".split())
_CLOSED = re.compile(r"[.!?:;,\u2026][\"')\]\u2019\u201d]*$")
_LONGEST_ITEM = 300  # Characters.


def find_decoration(text: str, lines: list[Line]) -> list[Span]:
    """Lines without a word, the lines of a form, and runs of signs within a line."""
    may_have_runs = _may_have_runs(text)
    spans = []
    for line in lines:
        if not (line.text[0].isalnum() or has_words(line.text)):
            # A stop or a quote that slipped to a line of its own still belongs to its sentence.
            if not _STRAY_PUNCTUATION.fullmatch(line.text) or line.text.count("-") > 1:
                spans.append(line.span(Ignored.DECORATION))
        elif _DRAWN_IN_LETTERS.fullmatch(line.text):
            spans.append(line.span(Ignored.DECORATION))
        elif may_have_runs and _may_have_runs(line.text):
            if _is_form_line(line.text):
                spans.append(line.span(Ignored.DECORATION))
            else:
                runs = _RUN.finditer(text, line.start, line.end)
                spans += [Span(Ignored.DECORATION, *run.span()) for run in runs]
    return spans


def _may_have_runs(text: str) -> bool:
    """A quick look, which most essays and lines do not pass."""
    encoded = text.encode(errors="ignore")
    close = encoded.translate(_SIGNS_ALIKE, b" ")
    if b"##" in close and (b"####" in close or _SHORT_RUN.search(text)):
        return True
    return not text.isascii() and bool(_RARE_SIGN.search(encoded.translate(None, _ASCII).decode()))


def _is_form_line(line: str) -> bool:
    """Such as "Teacher's comments: ______": labels, and blanks or boxes that were left empty."""
    if len(_BOX.findall(line)) > 1:
        line = _BOX.sub("__", line) + " __"
    line = without_marker(line)
    *labels, rest = map(written_words, BLANK.split(line))
    return (
        bool(labels)
        and (any(labels) or not rest or rest[0].isdigit())
        and all(word.isdigit() or word.lower() in _AFTER_A_BLANK for word in rest)
        and all(len(label) <= _LABEL_WORDS and not clause_words(label) for label in labels)
        and not (re.search(r"(?:\w{4}\.|[!?])\s*_|[!?]\s*\.{4}", line) or is_courtesy(line))
    )


def find_list_items(lines: list[Line]) -> tuple[list[Span], list[int]]:
    """The markers, and where an item ends without a stop: it is a sentence all the same."""
    markers = [LIST_MARKER.match(line.text) for line in lines]
    if not any(markers):
        return [], []
    # One dash or number may open a sentence. It takes two to make a list.
    counts = Counter(marker.lastgroup for marker in markers if marker)
    spans, stops = [], []
    for at, (line, marker) in enumerate(zip(lines, markers, strict=True)):
        if marker and (marker.lastgroup == "bullet" or counts[marker.lastgroup] > 1):
            spans.append(Span(Ignored.DECORATION, line.start, line.start + marker.end()))
            item = [line, *_continuation(lines, markers, at)]
            if _lacks_its_stop(" ".join(own.text for own in item)[marker.end() :]):
                stops.append(item[-1].end)
    return spans, stops


def _continuation(
    lines: list[Line], markers: list[re.Match[str] | None], at: int
) -> Iterator[Line]:
    """The lines into which an item was wrapped."""
    for after in range(at + 1, len(lines)):
        if markers[after] or not lines[after].text[0].islower():
            return
        yield lines[after]


def _lacks_its_stop(item: str) -> bool:
    """A whole paragraph under a bullet is held to its own punctuation."""
    return (
        len(item) <= _LONGEST_ITEM
        and has_words(item)
        and not _CLOSED.search(item)
        and len(sentences(item)) == 1
    )
