"""Takes out the comments that Google Docs writes into a document's text when it exports it.

Each comment leaves a marker such as "[a]" in the essay. The comments follow the essay, each on a
new line that begins with its marker. A reply is a separate comment.
"""

import re
from bisect import bisect_right
from itertools import accumulate, count, product
from string import ascii_lowercase

from aes_sdk.core.text.document import Document, Ignored, Span

_MARKER = re.compile(r"\[([a-z]{1,3})\]")
_FIRST_COMMENT = re.compile(r"(?<=[\r\n])\[a\](?=\S)")
_OPENERS = "(\"'\u201c\u2018"


def without_comments(document: Document) -> Document:
    """The comments move to `hidden`. Text that has none comes back as it is."""
    if "[a]" not in document or not (starts := list(_FIRST_COMMENT.finditer(document))):
        return document
    start = starts[-1].start()
    labels = _labels(document, start)
    markers = _markers(document, start, {label[1] for label in labels})
    # A writer's list or footnotes have a space after each label, or no markers in the text.
    spaced = sum(document[label.end() : label.end() + 1] in " \t" for label in labels)
    if 2 * spaced > len(labels) or 2 * len(markers) < len(labels):
        return document
    # Quotations change a letter in brackets, as in "[a]ll men", and a line may begin with one.
    if document[labels[0].end()].islower() and all(_likelihood(marker) < 2 for marker in markers):
        return document
    ends = [*(label.start() for label in labels[1:]), len(document)]
    comments = [document[label.end() : b].strip() for label, b in zip(labels, ends, strict=True)]
    return _cut(document, markers, len(document[:start].rstrip()), comments)


def _labels(text: str, start: int) -> list[re.Match[str]]:
    """The markers that open the comments, in order. Other lines continue a comment."""
    labels: list[re.Match[str]] = []
    # From a to z, then aa, ab and so on.
    names = ("".join(name) for n in count(1) for name in product(ascii_lowercase, repeat=n))
    expected = next(names)
    for marker in _MARKER.finditer(text, start):
        # Past z, some programs count aa, bb, cc.
        repeated = ascii_lowercase[len(labels) % 26] * (len(labels) // 26 + 1)
        if marker[1] in (expected, repeated) and text[marker.start() - 1] in "\r\n":
            labels.append(marker)
            expected = next(names)
    return labels


def _markers(text: str, end: int, names: set[str]) -> list[re.Match[str]]:
    """The likeliest marker for each name. The writer may have typed an "[a]" too."""
    best: dict[str, re.Match[str]] = {}
    for marker in _MARKER.finditer(text, 0, end):
        if marker[1] in names and _likelihood(marker) > (
            _likelihood(best[marker[1]]) if marker[1] in best else 0
        ):
            best[marker[1]] = marker
    return sorted(best.values(), key=lambda marker: marker.start())


def _likelihood(marker: re.Match[str]) -> int:
    """A comment's marker is inserted without a space, whereas a writer sets one off as a word."""
    before = marker.string[max(marker.start() - 1, 0) : marker.start()].strip()
    after = marker.string[marker.end() : marker.end() + 1]
    opens = (
        before in _OPENERS
        and not marker.string[max(marker.start() - 2, 0) : marker.start() - 1].strip()
    )
    if (before and not opens) or after in "\r\n[":
        return 2
    return int(after.isalnum())


def _cut(
    document: Document, markers: list[re.Match[str]], end: int, comments: list[str]
) -> Document:
    """The text up to `end` without the markers, with every position moved to match."""
    starts, ends = [marker.start() for marker in markers], [marker.end() for marker in markers]
    pieces = (document[a:b] for a, b in zip([0, *ends], [*starts, end], strict=True))
    text = "".join(pieces).rstrip()
    removed = [0, *accumulate(len(marker[0]) for marker in markers)]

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
