"""Takes out the comments that Google Docs writes into a document's text when it exports it.

Each comment leaves a mark such as "[a]" in the essay. The comments follow the essay, each on a new
line that begins with its mark. A reply is a comment of its own.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, count, product
from string import ascii_lowercase

from aes_sdk.core.text.document import Document, Ignored, Span

_MARK = re.compile(r"\[([a-z]{1,3})\]")
_FIRST_COMMENT = re.compile(r"(?<=[\r\n])\[a\](?=\S)")
_OPENERS = "(\"'\u201c\u2018"

Mark = re.Match[str]


def without_comments(document: Document) -> Document:
    """The comments move to `hidden`. Text that has none comes back as it is."""
    if "[a]" not in document or not (starts := list(_FIRST_COMMENT.finditer(document))):
        return document
    start = starts[-1].start()
    labels = _labels(document, start)
    marks = _marks(document, start, {label[1] for label in labels})
    # A writer's own list or footnotes have a space after each label, or no marks in the text.
    spaced = sum(document[label.end() : label.end() + 1] in " \t" for label in labels)
    if 2 * spaced > len(labels) or 2 * len(marks) < len(labels):
        return document
    # Quotations change a letter in brackets, as in "[a]ll men", and a line may begin with one.
    if document[labels[0].end()].islower() and all(_fit(mark) < 2 for mark in marks):
        return document
    ends = [*(label.start() for label in labels[1:]), len(document)]
    comments = [document[own.end() : end].strip() for own, end in zip(labels, ends, strict=True)]
    return _cut(document, marks, len(document[:start].rstrip()), comments)


def _names() -> Iterator[str]:
    """From a to z, then aa, ab and so on."""
    for length in count(1):
        yield from map("".join, product(ascii_lowercase, repeat=length))


def _labels(text: str, start: int) -> list[Mark]:
    """The marks that open the comments, in order. Other lines are a comment's later paragraphs."""
    labels: list[Mark] = []
    names = _names()
    expected = next(names)
    for mark in _MARK.finditer(text, start):
        # Past z, some programs count aa, bb, cc.
        repeated = ascii_lowercase[len(labels) % 26] * (len(labels) // 26 + 1)
        if mark[1] in (expected, repeated) and text[mark.start() - 1] in "\r\n":
            labels.append(mark)
            expected = next(names)
    return labels


def _marks(text: str, end: int, names: set[str]) -> list[Mark]:
    """For each name the likeliest mark in the essay, which may also have an "[a]" of its own."""
    best: dict[str, Mark] = {}
    for mark in _MARK.finditer(text, 0, end):
        if mark[1] in names and _fit(mark) > (_fit(best[mark[1]]) if mark[1] in best else 0):
            best[mark[1]] = mark
    return sorted(best.values(), key=lambda mark: mark.start())


def _fit(mark: Mark) -> int:
    """A comment's mark is inserted without a space, whereas a writer sets theirs off as a word."""
    before = mark.string[max(mark.start() - 1, 0) : mark.start()].strip()
    after = mark.string[mark.end() : mark.end() + 1]
    opens = (
        before in _OPENERS and not mark.string[max(mark.start() - 2, 0) : mark.start() - 1].strip()
    )
    if (before and not opens) or after in "\r\n[":
        return 2
    return int(after.isalnum())


def _cut(document: Document, marks: list[Mark], end: int, comments: list[str]) -> Document:
    """The text up to `end` without the marks, with every position moved to match."""
    starts, ends = [mark.start() for mark in marks], [mark.end() for mark in marks]
    pieces = (document[a:b] for a, b in zip([0, *ends], [*starts, end], strict=True))
    text = "".join(pieces).rstrip()
    removed = [0, *accumulate(len(mark[0]) for mark in marks)]

    def moved(place: int) -> int:
        return min(place - removed[bisect_right(ends, place)], len(text))

    spans = [Span(kind, moved(start), moved(stop)) for kind, start, stop in document.spans]
    hidden = [(moved(place), words) for place, words in document.hidden]
    return Document(
        text,
        [*spans, Span(Ignored.COMMENT, len(text), len(text))],
        has_picture=document.has_picture,
        has_link=document.has_link,
        hidden=[*hidden, *((len(text), comment) for comment in comments if comment)],
    )
