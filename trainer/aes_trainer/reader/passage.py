"""Words with their labels. An unknown label is NaN, and adds nothing to the loss."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.model.encoder import MISTAKES, PROBES
from aes_sdk.core.model.parts import PARTS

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
        """A passage that is in order and is not padding. Its other labels are unknown."""
        labels = np.full((len(words), WORD_LABELS), np.nan, np.float16)
        labels[:, [ORDER, PADDING]] = 0
        essay = np.full(essay_labels, np.nan, np.float16)
        return cls(words, labels, np.arange(len(words)) == 0, essay)

    def take(self, positions: Sequence[int]) -> "Passage":
        """The words at these positions, with copies of their labels."""
        chosen = np.asarray(positions, np.int64)
        words = [self.words[index] for index in positions]
        return Passage(words, self.labels[chosen], self.opens[chosen], self.essay.copy())

    def followed_by(self, *others: "Passage") -> "Passage":
        """The passages concatenated, with this one's essay labels."""
        every = (self, *others)
        return replace(
            self,
            words=[word for passage in every for word in passage.words],
            labels=np.concatenate([passage.labels for passage in every]),
            opens=np.concatenate([passage.opens for passage in every]),
        )

    def sentences(self) -> list[range]:
        """The positions of each sentence's words."""
        ends = [index for index, word in enumerate(self.words[:-1], 1) if word.endswith(_STOPS)]
        return list(map(range, [0, *ends], [*ends, len(self.words)]))
