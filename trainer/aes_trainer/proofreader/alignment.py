"""From a sentence and its correction to a tag for each word."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

from aes_sdk.core.model.proofreader import (
    INFLECTIONS,
    JOIN,
    OTHER,
    REWRITES,
    SPELLING,
    WORD,
    Proofreader,
)
from aes_sdk.core.text.spelling import is_misspelled

_STOPS = (".", "?", "!")


class Pair(NamedTuple):
    """A sentence as it was written, and as it should be."""

    written: str
    right: str
    classes: Sequence[str] = ()  # The part of speech of each word of `right`.


class Step(NamedTuple):
    """Written words and the right words in their place, by index. One range may be empty."""

    written: range
    right: range


def align(written: Sequence[str], right: Sequence[str]) -> Iterator[Step]:
    """Every word of both, in order."""
    one, other = ([word.lower() for word in words] for words in (written, right))
    for _, start, end, first, after in SequenceMatcher(None, one, other, False).get_opcodes():
        for taken, given in _cheapest(tuple(one[start:end]), tuple(other[first:after]))[1]:
            yield Step(range(start, start + taken), range(first, first + given))
            start, first = start + taken, first + given


@cache
def _cheapest(
    written: tuple[str, ...], right: tuple[str, ...]
) -> tuple[float, list[tuple[int, int]]]:
    """An edit distance over words, with how many of each side every step takes."""
    if written == right:
        return 0, [(1, 1)] * len(right)
    options = []
    for taken, given in ((1, 1), (0, 1), (1, 0), (2, 1), (1, 2)):
        if taken > len(written) or given > len(right):
            continue
        old, new = "".join(written[:taken]), "".join(right[:given])
        if taken + given == 3 and old != new:
            continue
        cost = 1.0
        if taken and given:
            cost = 1.6 * (1 - SequenceMatcher(None, old, new).ratio())
            cost += old[0].isalnum() != new[0].isalnum()
        rest, steps = _cheapest(written[taken:], right[given:])
        options.append((cost + rest, [(taken, given), *steps]))
    return min(options)


def tags_of(pair: Pair, model: Proofreader) -> tuple[list[str | None], list[str | None]]:
    """For each written word, its change and what to insert before it. None is for no edit."""
    written, right = WORD.findall(pair.written), WORD.findall(pair.right)
    changes: list[str | None] = [None] * len(written)
    insertions: list[str | None] = [None] * (len(written) + 1)
    for old, new in align(written, right):
        meant = " ".join(right[index] for index in new)
        if not old:
            is_known = meant.lower() in model.insertions and not insertions[old.start]
            insertions[old.start] = meant.lower() if is_known else OTHER
        elif len(old) == 2:
            changes[old.start : old.stop] = JOIN, OTHER
        elif (word := written[old.start]) != meant:
            # A capital that only follows from moving the start of a sentence is no second mistake.
            is_moved = _opens(written, old.start) != _opens(right, new.start)
            if not (is_moved and word.lower() == meant.lower() and word != "i"):
                part = pair.classes[new.start] if new else ""
                changes[old.start] = _tag(word, meant, part, model)
    return changes, insertions[:-1]


def _opens(words: Sequence[str], index: int) -> bool:
    return not index or words[index - 1] in _STOPS


def _tag(word: str, meant: str, part: str, model: Proofreader) -> str:
    if word.lower() == meant.lower():
        return "LOWER" if meant.islower() else "CAPITAL"
    if not meant:
        return "DELETE"
    lower = meant.lower()
    inflections = sorted(INFLECTIONS, key=lambda tag: (tag != part, tag[0] != part[:1]))
    rewrites = [] if lower in model.changes else REWRITES
    for tag in (*inflections, *rewrites):
        if (model.edited(word, tag) or "").lower() == lower:
            return tag
    if is_misspelled(word.lower()) and lower.replace("'", "") != word.lower():
        return SPELLING
    return lower if lower in model.changes else OTHER
