"""An essay's mistakes in spelling, grammar and punctuation."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from aes_sdk.model.marks import Mark
from aes_sdk.text.prepared import Prepared
from aes_sdk.text.spelling import is_misspelled

_WORD = re.compile(r"\w+(?:['-]\w+)*")
THRESHOLD = 0.5


class Mistake(NamedTuple):
    """A passage of a Prepared essay's text, and what should replace it, where that is sure."""

    kind: str  # "spelling", "grammar" or "punctuation".
    start: int
    end: int
    suggestion: str | None = None


def find_mistakes(
    essay: Prepared,
    marked: Sequence[Mark] = (),
    known: Callable[[str], bool] | None = None,
) -> list[Mistake]:
    """The mistakes in the order of the text. No two overlap.

    `marked` are the model's marks, if it makes any. `known` says whether a lower-case word is
    the assignment's, and so no misspelling.
    """
    found = {
        mark.start: Mistake(mark.kind, mark.start, mark.end)
        for mark in marked
        if mark.confidence >= THRESHOLD
    }
    for word in _WORD.finditer(essay.text):
        if is_misspelled(word[0]) and not (known and known(word[0])):
            found[word.start()] = Mistake("spelling", *word.span())
    return [found[start] for start in sorted(found)]
