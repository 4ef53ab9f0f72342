"""Finds a teacher's sheet in the graded essays, by the lines that they share."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from aes_sdk.core.text.prose.lines import CLOSING, SALUTATION, is_courtesy, lines_of, without_marker
from aes_sdk.core.text.prose.template import Words, words_of
from aes_sdk.core.text.words import Hashes, hashes_of

_FEWEST_SHARING = 3
_LONGEST_PREFIX = 300  # Characters.
_LONGEST_COURTESY, _WHOLE_SENTENCE = 8, 8  # Words.

_LABEL_END = re.compile(
    r"[:?]|(?:[)\]>=\u2026\u2190-\u21ff\u2700-\u27bf]|\.\.\.| [-\u2013\u2014])(?= )"
)
_SENTENCE_END = re.compile(r"[.!](?= )")


def shared_lines(essays: Sequence[str]) -> tuple[str, ...]:
    """Lines, and labels that open a line, which most of these different essays have.

    A third of them is enough where they share two whole sentences, which is no coincidence.
    A letter's greeting and closing are the student's, however many write the same.
    """
    pages = list(map(_page, essays))
    bodies = [[line for line in page if not _is_short_courtesy(line)] for page in pages]
    most, third = (max(_FEWEST_SHARING, len(essays) // share + 1) for share in (2, 3))
    whole = _common(bodies, third)
    fewest = third if sum(len(words) >= _WHOLE_SENTENCE for words in whole) > 1 else most
    shared = _common(([*_prefixes(body, _LABEL_END), *body] for body in bodies), fewest)
    if shared:  # There is a sheet, on which students may type straight after a sentence.
        shared |= _common(([*_prefixes(body, _SENTENCE_END), *body] for body in bodies), most)
        shared |= _common((_teachers_courtesies(page, shared) for page in pages), fewest)
    # A label that stands only at the head of a longer shared line is not listed twice.
    heads = {
        (words[:length], count)
        for words, (_, count) in shared.items()
        for length in range(1, min(len(words), _LONGEST_PREFIX))
    }
    return tuple(line for words, (line, count) in shared.items() if (words, count) not in heads)


def line_hashes(essay: str) -> Hashes:
    """Of each line and label of which `shared_lines` asks how many essays have it."""
    body = [line for line in _page(essay) if not _is_short_courtesy(line)]
    lines = set(map(words_of, [*_prefixes(body, _LABEL_END), *body]))
    return np.unique(hashes_of(ascii(words) for words in lines if words))


def may_share(essays: Sequence[Hashes]) -> bool:
    """From their `line_hashes`. If not, `shared_lines` would find none."""
    if len(essays) < _FEWEST_SHARING:
        return False
    counts = np.unique(np.concatenate(essays), return_counts=True)[1]
    return bool((counts >= max(_FEWEST_SHARING, len(essays) // 3 + 1)).any())


def _page(essay: str) -> list[str]:
    return [" ".join(without_marker(line.text).split()) for line in lines_of(essay)]


def _common(pages: Iterable[Iterable[str]], fewest: int) -> dict[Words, tuple[str, int]]:
    """Each line that enough pages have: as it was first written, and how many have it."""
    counts: Counter[Words] = Counter()
    written: dict[Words, str] = {}
    for page in pages:
        lines = {words_of(line): line for line in page}
        counts.update(lines.keys())
        for words, line in lines.items():
            written.setdefault(words, line)
    return {words: (written[words], n) for words, n in counts.items() if words and n >= fewest}


def _prefixes(lines: list[str], ends: re.Pattern[str]) -> list[str]:
    return [line[: end.end()] for line in lines for end in ends.finditer(line, 1, _LONGEST_PREFIX)]


def _is_short_courtesy(line: str) -> bool:
    return len(line.split()) <= _LONGEST_COURTESY and is_courtesy(line)


def _teachers_courtesies(page: list[str], shared: dict[Words, tuple[str, int]]) -> Iterator[str]:
    """The greeting above the teacher's own note, and the closing under it."""
    for above, below in pairwise(page):
        if SALUTATION.match(above) and words_of(below) in shared:
            yield above
        if CLOSING.match(below) and words_of(above) in shared:
            yield below
