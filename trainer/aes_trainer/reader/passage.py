"""Words with all that is known of them. What is not known is NaN, and teaches nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.model.marks import MISTAKES, PARTS
from aes_sdk.core.model.methods.reader import PROBES

Labels = NDArray[np.float16]

# A word's labels: the probes, no part and each kind of part, and whether a part begins there.
GRAMMAR, SPELLING, PUNCTUATION, ORDER, QUALITY, PADDING = range(len(PROBES))
ANY_MISTAKE = slice(len(MISTAKES))
PART = slice(len(PROBES), len(PROBES) + 1 + len(PARTS))
BEGINS = PART.stop
WORD_LABELS = BEGINS + 1
# An essay's labels: whether its sentences are in order, which parts it has, then its z-score for
# merit and on each further rubric.
COHERENCE, HAS_PART, MERIT = 0, slice(1, 1 + len(PARTS)), 1 + len(PARTS)

_STOPS = (".", "!", "?", '."')


@dataclass(frozen=True)
class Passage:
    """An essay, or a piece of one."""

    words: list[str]
    labels: Labels  # A row for each word.
    opens: NDArray[np.bool_]  # Which words begin a paragraph.
    essay: Labels

    @classmethod
    def of(cls, words: list[str], essay_labels: int) -> "Passage":
        """Honest writing, of which nothing else is known."""
        labels = np.full((len(words), WORD_LABELS), np.nan, np.float16)
        labels[:, [ORDER, PADDING]] = 0
        essay = np.full(essay_labels, np.nan, np.float16)
        return cls(words, labels, np.arange(len(words)) == 0, essay)

    def take(self, positions: Sequence[int]) -> "Passage":
        """These words, with labels that may be changed."""
        chosen = np.asarray(positions, np.int64)
        words = [self.words[at] for at in positions]
        return Passage(words, self.labels[chosen], self.opens[chosen], self.essay.copy())

    def followed_by(self, *others: "Passage") -> "Passage":
        """All their words in a row, with this one's labels for the essay."""
        every = (self, *others)
        return replace(
            self,
            words=[word for own in every for word in own.words],
            labels=np.concatenate([own.labels for own in every]),
            opens=np.concatenate([own.opens for own in every]),
        )

    def sentences(self) -> list[range]:
        """The positions of each sentence's words."""
        ends = [at for at, word in enumerate(self.words[:-1], 1) if word.endswith(_STOPS)]
        return list(map(range, [0, *ends], [*ends, len(self.words)]))
