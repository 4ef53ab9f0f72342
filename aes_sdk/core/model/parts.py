"""From a reader's logits for each token to the parts of an argument."""

from typing import NamedTuple

import numpy as np

from aes_sdk.core.model.runtime import STOPS, Logits, Mask, Words, run_means

PARTS = ("lead", "position", "claim", "counterclaim", "rebuttal", "evidence", "conclusion")
_PAUSES = (",", ";", ":")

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


class Part(NamedTuple):
    """A part of the argument, as a passage of a Prepared essay's text."""

    kind: str
    start: int
    end: int
    confidence: float  # On 0-1.


def predict_parts(words: Words, logits: Logits, opens_paragraph: Mask) -> list[Part]:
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
    found = []
    for kind, first, last, confidence in zip(kinds, firsts, lasts, confidences, strict=True):
        if kind:
            fewest, least = _LEAST[name := PARTS[kind - 1]]
            if last - first + 1 >= fewest and confidence >= least:
                found.append(
                    Part(name, int(words.starts[first]), int(words.ends[last]), confidence)
                )
    return found


def _sigmoid(logits: Logits) -> Logits:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))
