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
    group: str = ""  # The group's name, if a group handed it in.


@dataclass(frozen=True)
class Record:
    """One row or file. With an `error`, the cells hold whatever could still be made out."""

    where: str
    cells: Mapping[str, str] = field(default_factory=dict)
    error: str | None = None
    submission: SubmissionInfo | None = None
    # All of a table row's cells, in order. `cells` loses those of unnamed or repeated columns.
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
    # The files that it is read from. Empty for standard input.
    paths: tuple[Path, ...] = ()
    delimiter: str = ","


@dataclass(frozen=True)
class FileEntry:
    """One file of a folder or zip, which is read only when it is needed."""

    name: str  # Its path in the folder or zip. It is only shown, and never opened.
    read: Callable[[], bytes]  # An error's message is worded to follow the file's name.

    @property
    def base_name(self) -> str:
        """The file's name without its folders."""
        return self.name.rpartition("/")[2]


@dataclass(frozen=True)
class Folder:
    """The files of a folder or zip, sorted by path, without system files such as .DS_Store."""

    name: str
    entries: list[FileEntry]
    paths: tuple[Path, ...] = ()  # The files on disk, if any.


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
    """Prefix `place` to the message of any InputError that is raised in the block."""
    try:
        yield
    except InputError as error:
        raise InputError(located(place, error.message)) from error
