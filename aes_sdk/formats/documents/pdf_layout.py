"""A PDF's words as paragraphs in reading order. The file holds only where each word is drawn."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from statistics import median

from aes_sdk.core.text.visibility import Look, Sight, sight

_PAGE_NUMBER = re.compile(r"[-\s]*(page )?#( ?(of|/) ?#)?[-\s]*", re.IGNORECASE)
_LONGEST_RUNNING_HEAD = 10  # Words.
_MARGIN = 62  # Points from the page's top or bottom, within which word processors put no body.
BULLETS = "\u2022\u25aa\u25cb\u25cf\u25e6\uf0a7\uf0b7"  # The last two are Word's, in its fonts.
_ITEM = re.compile(rf"[{BULLETS}]|\(?\d{{1,2}}[.)]$|\[\d+\]$")
_SENTENCE_END = re.compile(r"[.!?:]['\"\u201d\u2019)\]]*$")
_FEWEST_IN_A_FULL_LINE = 3  # Words.
_FEWEST_IN_A_COLUMN = 3  # Lines.
_MOST_DROP_CAPS = 10  # On a page.


@dataclass
class Word:
    """A word, or the part of one that has one look. Its box is in points from the lower left."""

    text: str
    after: str  # A space, a line's end or nothing.
    typed_space: bool  # Whether the space after it is in the file, and not inferred from a gap.
    look: Look
    left: float
    bottom: float
    right: float
    top: float


class Line:
    """Words that are drawn side by side. Only the visible ones decide its height and size."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        seen = [word for word in words if sight(word.look) is Sight.SEEN]
        self.left, self.right = min(w.left for w in words), max(w.right for w in words)
        usual = sorted(seen or words, key=lambda word: word.look.points)[len(seen or words) // 2]
        self.bottom, self.top, self.points = usual.bottom, usual.top, usual.look.points
        self.margin, self.edge = self.left, self.right  # Those of its column, once it is known.

    @cached_property
    def text(self) -> str:
        """The line's words, without the space around them."""
        return "".join(word.text + (word.after and " ") for word in self.words).strip()


@dataclass
class PageLines:
    """One page's lines."""

    lines: list[Line]
    width: float
    height: float

    @classmethod
    def of(cls, words: list[Word], width: float, height: float) -> "PageLines":
        """Group words, given in the order of drawing, into lines."""
        rows: list[list[Word]] = []
        for word in _with_drop_caps_joined(words):
            before = rows[-1][-1] if rows else None
            if before and before.after == "\n" and _lies_beside(word, before):
                # PDFium ends a line at a raised or lowered letter, too.
                before.after = " " if word.left - before.right > 0.15 * word.look.points else ""
            elif not before or before.after == "\n" or _lies_below(word, before):
                rows.append([])
            rows[-1].append(word)
        for row in rows:
            row[-1].after = "\n"
        return cls([Line(row) for row in rows], width, height)


def paragraphs(pages: list[PageLines]) -> list[list[Line]]:
    """The lines of each paragraph, without page numbers and running heads."""
    _drop_headers_and_footers(pages)
    starts: list[int] = []
    for page in pages:
        page.lines = _by_column(page.lines, page.width)
        starts = _column_starts(page, starts)
        _measure_columns(page, starts, pages)
    steps = Counter(
        round(above.bottom - below.bottom)
        for page in pages
        for above, below in pairwise(page.lines)
        if above.bottom > below.top - above.points / 2 and _is_full(above, below)
    )
    spacing = max(steps, key=steps.__getitem__, default=0)
    found: list[list[Line]] = []
    hangs = False  # Whether the last paragraph of several lines had a hanging indent.
    for line in (line for page in pages for line in page.lines):
        if not (found and _continues(found[-1], line, spacing, hangs)):
            found.append([])
        elif len(found[-1]) == 1:
            hangs = _shift(found[-1][0], line) > line.points
        found[-1].append(line)
    return found


def _lies_below(word: Word, before: Word) -> bool:
    return word.top < before.bottom + before.look.points / 4 and word.left < before.left


def _lies_beside(word: Word, before: Word) -> bool:
    is_level = word.bottom < before.top and before.bottom < word.top
    return is_level and -1 < word.left - before.right < 0.7 * word.look.points


def _with_drop_caps_joined(words: list[Word]) -> list[Word]:
    usual = median(word.look.points for word in words) if words else 0
    large = [word for word in words if word.look.points > 1.7 * usual]
    caps = [word for word in large if re.fullmatch(r"\W?[^\W\d]", word.text)]
    for cap in caps[:_MOST_DROP_CAPS]:
        beside = [
            word
            for word in words
            if -usual < word.left - cap.right < 2 * usual
            and cap.bottom < (word.bottom + word.top) / 2 < cap.top
            and word.look.points < cap.look.points / 1.5
        ]
        goes_on = [word for word in beside if word.text[:1].islower() or word.text.isupper()]
        if not goes_on or any(w.top > cap.top - 1 and w.left == cap.right for w in words):
            continue
        first = max(beside, key=lambda word: (round(word.top), -word.left))
        if first not in goes_on:  # The letter's box may reach into the line above.
            first = max(goes_on, key=lambda word: (round(word.top), -word.left))
        stands_alone = cap.text[-1] in "AIO" and cap.typed_space
        first.text = cap.text + (" " if stands_alone else "") + first.text
        first.left = cap.left
        words = [word for word in words if word is not cap]
    return words


def _drop_headers_and_footers(pages: list[PageLines]) -> None:
    """Drop short lines at a page's edge that are its number, recur, or stand in its margin."""

    def shape(line: Line) -> str:
        return re.sub(r"\d+", "#", line.text)

    ordered = [sorted(page.lines, key=lambda line: -line.top) for page in pages]
    edges = [lines[:2] + lines[-2:] for lines in ordered]
    counts = Counter(kind for lines in edges for kind in set(map(shape, lines)))
    for number, (page, lines) in enumerate(zip(pages, edges, strict=True), 1):
        if not lines:
            continue
        usual = median(line.points for line in page.lines)
        dropped = set()
        for line in lines:
            short = len(line.text.split()) <= _LONGEST_RUNNING_HEAD and line.text[-1:] != "."
            recurs = counts[shape(line)] >= max(2, len(pages) - 1)
            in_margin = line.top < _MARGIN or line.bottom > page.height - _MARGIN
            is_numbered = re.search(rf"(?:^|\s){number}(?: ?(?:of|/) ?\d+)?$", line.text)
            is_surname = re.fullmatch(rf"\S+ {number}", line.text)  # As MLA has it.
            if (
                _PAGE_NUMBER.fullmatch(shape(line))
                or (is_surname and (len(pages) == 1 or line.left > page.width / 2))
                or (short and recurs)
                or (short and in_margin and (is_numbered or 4 < line.points < 0.85 * usual))
            ):
                dropped.add(line)
        page.lines = [line for line in page.lines if line not in dropped]


def _by_column(lines: list[Line], width: float) -> list[Line]:
    """Where columns were drawn row by row, put each column's lines together."""
    starts = Counter(
        round(word.left)
        for line in lines
        for index, word in enumerate(line.words)
        if word.left > 0.25 * width
        and (index == 0 or word.left - line.words[index - 1].right > 0.7 * line.points)
    )
    usual = [start for start, count in starts.most_common(4) if count >= _FEWEST_IN_A_COLUMN]
    for start in sorted(usual):
        gutter = start - 1.5
        runs = groupby(lines, key=lambda line: _crosses(line, gutter))
        lines = [
            line
            for crosses, run in runs
            for line in (list(run) if crosses else _untangled(list(run), gutter))
        ]
    return lines


def _crosses(line: Line, gutter: float) -> bool:
    return any(word.left < gutter < word.right + line.points / 2 for word in line.words)


def _untangled(lines: list[Line], gutter: float) -> list[Line]:
    halves = [
        (is_right, Line(list(words)))
        for line in lines
        for is_right, words in groupby(line.words, key=lambda word: word.left > gutter)
    ]
    left = [half for is_right, half in halves if not is_right]
    right = [half for is_right, half in halves if is_right]
    returns = sum(before[0] and not after[0] for before, after in pairwise(halves))
    is_interleaved = returns >= max(_FEWEST_IN_A_COLUMN - 1, 0.6 * min(len(left), len(right)) - 1)
    if not (is_interleaved and _is_running_text(left) and _is_running_text(right)):
        return lines
    for _, half in halves:
        half.words[-1].after = "\n"
    return left + right


def _is_running_text(lines: list[Line]) -> bool:
    """A table's rows are read across. Its cells do not run on from line to line, as prose does."""
    runs_on = sum(
        len(above.words) >= _FEWEST_IN_A_FULL_LINE and below.text[:1].islower()
        for above, below in pairwise(lines)
    )
    return runs_on >= 0.3 * (len(lines) - 1)


def _column_starts(page: PageLines, earlier: list[int]) -> list[int]:
    """Where the second and later columns begin. A last page may fill only its first."""
    long = [line for line in page.lines if len(line.words) >= _FEWEST_IN_A_FULL_LINE]
    counts = Counter(round(line.left) for line in long if line.left > 0.25 * page.width)
    starts = sorted(start - 1 for start, count in counts.most_common(3) if count >= 3)
    starts = [start for start in starts if sum(line.right < start for line in long) >= 3]
    return starts or [x for x in earlier if not any(line.left < x < line.right for line in long)]


def _measure_columns(page: PageLines, starts: list[int], pages: list[PageLines]) -> None:
    """Give each line its column's left margin and right edge."""
    columns: dict[int | None, list[Line]] = {}
    for line in page.lines:
        columns.setdefault(next((x for x in starts if x > line.right), None), []).append(line)
    # A title page's lines do not show how wide the text may be.
    others = [] if starts else [line for other in pages[:3] for line in other.lines]
    for lines in columns.values():
        on_page = (line.right for line in lines + others if line.right < page.width)
        edge = max([lines[0].right, *on_page])
        margin = min(line.left for line in lines)
        for line in lines:
            line.edge = edge
            line.margin = max([margin, *(x for x in starts if x <= line.left)])


def _is_full(line: Line, following: Line) -> bool:
    """Whether the line wrapped because the next line's first word did not fit."""
    first = following.words[0]
    # Some programs wrap by a count of letters, which leaves the edge more ragged.
    slack = 0 if _SENTENCE_END.search(line.text) else 0.1 * (line.edge - line.margin)
    needed = first.right - first.left + line.points / 2 + slack
    is_long = len(line.words) >= _FEWEST_IN_A_FULL_LINE or line.right - line.left > 10 * line.points
    return is_long and line.right + needed > line.edge


def _continues(paragraph: list[Line], line: Line, spacing: float, hangs: bool) -> bool:
    last = paragraph[-1]
    if last.text.endswith("\xad"):
        return True
    if abs(last.points - line.points) > 0.15 * last.points:
        return False
    has_ended = bool(_SENTENCE_END.search(last.text))
    if _ITEM.match(line.words[0].text):  # Or a number that ends a sentence, as in "aged / 12."
        in_list = _ITEM.match(paragraph[0].words[0].text) or not line.text[0].isdigit()
        return not (in_list or has_ended) and _is_full(last, line)
    is_mid_sentence = line.text[:1].islower() and not has_ended
    if not _is_full(last, line):
        is_long = last.right - last.left > 0.6 * (last.edge - last.margin)
        return is_mid_sentence and is_long and len(last.words) >= _FEWEST_IN_A_FULL_LINE
    if is_mid_sentence:
        return True
    if last.bottom - line.bottom > 1.25 * max(spacing, last.points):
        return False
    # A first line may be indented or may hang. After it, any change of indent begins a paragraph.
    is_level = abs(_shift(last, line)) < 0.7 * line.points
    return is_level if len(paragraph) > 1 else not (is_level and hangs and has_ended)


def _shift(last: Line, line: Line) -> float:
    """How much further the line is indented, also where it opens a column or a page."""
    if line.top < last.top and line.left < last.right:
        return line.left - last.left
    return (line.left - line.margin) - (last.left - last.margin)
