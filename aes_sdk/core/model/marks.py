"""What a model finds within an essay: the parts of its argument, and its mistakes."""

from typing import NamedTuple, Protocol, runtime_checkable

from aes_sdk.core.model.encoder import Embeddings
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.prepared import Prepared
from aes_sdk.core.text.repeats import Range

PARTS = ("lead", "position", "claim", "counterclaim", "rebuttal", "evidence", "conclusion")
MISTAKES = ("grammar", "spelling", "punctuation")


class Mark(NamedTuple):
    """A passage of a Prepared essay's text."""

    kind: str
    start: int
    end: int
    confidence: float  # On 0-1.


class Marks(NamedTuple):
    """Each list is in the order of the text."""

    parts: list[Mark]
    # Every word with a confidence of 0.2 or more, without the punctuation around it. Where a word
    # or a stop is missing, it is the word after the gap.
    mistakes: list[Mark]


@runtime_checkable
class Marker(Protocol):
    """A model that can also say where in an essay it found what."""

    def mark(self, essay: Prepared, workers: Workers) -> tuple[Embeddings, Marks]:
        """The embedding that scoring would give, and the marks, from one encoder pass."""

    def padding(self, essay: Prepared, embedding: Embeddings, workers: Workers) -> list[Range]:
        """The passages of the essay's text that say nothing, given its embedding."""
