"""From a reader's numbers for each token to passages of the text."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.model.encoder import Embeddings
from aes_sdk.core.model.marks import MISTAKES, PARTS, Mark

Positions = NDArray[np.int64]
Flags = NDArray[np.bool_]

_AROUND_A_WORD = "\"'()[].,;:!?-"
STOPS, _PAUSES = (".", "!", "?", '."', '!"', '?"', ".)"), (",", ";", ":")
_LEAST_CONFIDENCE = 0.2

# Chosen on PERSUADE's validation essays: the chance at which a word begins a new part, and for
# each kind the fewest words and the least confidence.
_BEGINS = 0.4
_LEAST = {
    "lead": (12, 0.55),
    "position": (5, 0.4),
    "claim": (3, 0.4),
    "counterclaim": (8, 0.3),
    "rebuttal": (12, 0.25),
    "evidence": (25, 0.55),
    "conclusion": (12, 0.6),
}


class Words(NamedTuple):
    """What stands between a text's spaces, and which tokens each has."""

    written: list[str]
    starts: Positions  # In the text.
    ends: Positions
    first_tokens: Positions
    tokens: int

    @classmethod
    def of(cls, written: list[str], counts: NDArray[np.int32], tokens: int) -> "Words":
        """`counts` are each word's tokens, and `tokens` those of the whole text."""
        lengths = np.fromiter(map(len, written), np.int64, len(written))
        ends = np.cumsum(lengths + 1) - 1
        first_tokens = np.minimum(np.cumsum(counts) - counts, tokens - 1)
        return cls(written, ends - lengths, ends, first_tokens, tokens)

    def means(self, values: Embeddings) -> Embeddings:
        """From a value or a row for each token to one for each word."""
        return run_means(values, self.first_tokens)

    def on_first_tokens(self, chosen: Flags) -> Embeddings:
        """One for the first token of each chosen word, and zero for all others."""
        marks = np.zeros(self.tokens, np.float32)
        marks[self.first_tokens[chosen]] = 1
        return marks

    def follow(self, endings: tuple[str, ...]) -> Flags:
        """Which words stand after one of these endings, or first."""
        return np.array([True, *(word.endswith(endings) for word in self.written[:-1])])


def mistake_marks(words: Words, logits: Embeddings) -> list[Mark]:
    """`logits` has a row for each token, and a column for each kind of mistake."""
    chances = _sigmoid(words.means(logits))
    any_kind = 1 - (1 - chances).prod(axis=1)
    marks = []
    for at in np.flatnonzero(any_kind >= _LEAST_CONFIDENCE).tolist():
        written = words.written[at]
        if bare := written.strip(_AROUND_A_WORD):
            start = int(words.starts[at]) + written.index(bare)
            kind = MISTAKES[chances[at].argmax()]
            marks.append(Mark(kind, start, start + len(bare), float(any_kind[at])))
    return marks


def part_marks(words: Words, logits: Embeddings, opens_paragraph: Flags) -> list[Mark]:
    """`logits` has for each token: no part, each kind of part, and that a part begins there.

    A clause is never cut, unless a new part seems to begin within it.
    """
    logits = words.means(logits)
    odds = np.exp(logits[:, :-1] - logits[:, :-1].max(axis=1, keepdims=True))
    chances, begins = odds / odds.sum(axis=1, keepdims=True), _sigmoid(logits[:, -1]) >= _BEGINS
    clauses = np.flatnonzero(words.follow(STOPS + _PAUSES) | opens_paragraph | begins)
    kinds = run_means(chances, clauses).argmax(axis=1)
    is_new = np.append(True, kinds[1:] != kinds[:-1]) | begins[clauses]
    firsts, kinds = clauses[is_new], kinds[is_new]
    confidences = run_means(chances, firsts)[np.arange(len(firsts)), kinds].tolist()
    lasts = np.append(firsts[1:], len(logits)) - 1
    marks = []
    for kind, first, last, confidence in zip(kinds, firsts, lasts, confidences, strict=True):
        if kind:
            fewest, least = _LEAST[name := PARTS[kind - 1]]
            if last - first + 1 >= fewest and confidence >= least:
                marks.append(
                    Mark(name, int(words.starts[first]), int(words.ends[last]), confidence)
                )
    return marks


def run_means(values: Embeddings, firsts: Positions) -> Embeddings:
    """Of the rows from each of `firsts` to the next."""
    counts = np.maximum(np.diff(firsts, append=len(values)), 1)
    return np.asarray((np.add.reduceat(values, firsts).T / counts).T, np.float32)


def _sigmoid(logits: Embeddings) -> Embeddings:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))
