"""What every input format is read into."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Warn = Callable[[str], None]


@dataclass(frozen=True)
class Submission:
    """What an LMS tells about an essay."""

    student: str = ""
    file: str = ""
    several: bool = False  # Whether the student handed in more than this.
    group: str = ""  # If a group handed it in, for all its members.


@dataclass(frozen=True)
class Record:
    """One row or file. With an `error`, the cells hold whatever could still be made out."""

    where: str
    cells: Mapping[str, str] = field(default_factory=dict)
    error: str | None = None
    submission: Submission | None = None
    # A table row's cells in order, with those under a repeated name or none, which `cells` loses.
    row: Sequence[str] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class Table:
    """Any input, as column names and a stream of records."""

    name: str
    columns: Sequence[str]
    records: Iterator[Record]
    # The share of the input read so far, if its size is known.
    progress: Callable[[], float] | None = None
    # The LMS or form that wrote it, whose records then have a `submission`, or FILES.
    platform: str | None = None
    # All that is read to make it. Empty for standard input.
    origins: tuple[Path, ...] = ()
    delimiter: str = ","


FILES = "files"
