"""What every input format is read into."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

Warn = Callable[[str], None]


@dataclass(frozen=True)
class Record:
    """One row or file. With an `error`, the cells hold whatever could still be made out."""

    where: str
    cells: Mapping[str, str] = field(default_factory=dict)
    error: str | None = None


@dataclass(frozen=True)
class Table:
    name: str
    columns: Sequence[str]
    records: Iterator[Record]
    # The share of the input read so far, if its size is known.
    progress: Callable[[], float] | None = None
