"""What every input format is read into."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from operator import length_hint
from pathlib import Path
from typing import TypeVar

from aes_sdk.core.errors import InputError, located

Warn = Callable[[str], None]
T = TypeVar("T")


@dataclass(frozen=True)
class SubmissionInfo:
    """What an LMS or a form tells about an essay."""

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
    submission: SubmissionInfo | None = None
    # A table row's cells in order, with those under a repeated name or none, which `cells` loses.
    row: Sequence[str] = field(default=(), compare=False, repr=False)

    def cell(self, column: str | None) -> str:
        """The cell without the space around it, or "" if there is no such column."""
        return self.cells.get(column, "").strip() if column else ""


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


@dataclass(frozen=True)
class Entry:
    """One file of a folder or zip, which is read only when it is wanted."""

    name: str  # Below the folder or in the zip, with slashes. Only ever a label.
    read: Callable[[], bytes]  # Its InputError is written to follow the file's name.

    @property
    def base_name(self) -> str:
        """Without the folders."""
        return self.name.rpartition("/")[2]


@dataclass(frozen=True)
class Folder:
    """The files of a folder or zip, sorted by path, without those that systems add."""

    name: str
    entries: list[Entry]
    origins: tuple[Path, ...] = ()  # The files on disk, if any.


FILES = "files"
GENERATOR = '<meta name="generator" content="aes-sdk">'  # So that a report is not read as an essay.


def quiet(message: str) -> None:
    """A `Warn` that drops the message."""


def with_share_read(items: list[T]) -> tuple[Iterator[T], Callable[[], float]]:
    """An iterator over the items, and a `Table.progress` that follows it."""
    unread = iter(items)
    return unread, lambda: 1 - length_hint(unread) / max(len(items), 1)


@contextmanager
def locating(place: str) -> Iterator[None]:
    """Put the place before the message of an InputError that is raised in the block."""
    try:
        yield
    except InputError as error:
        raise InputError(located(place, error.message)) from error
