"""A file that someone handed in."""

from typing import NamedTuple

from aes_sdk.reading.entries import Entry


class Item(NamedTuple):
    id: str  # The platform's for the student, or else the file's path.
    student: str
    entry: Entry
    typed: str | None = None  # The essay, if it stood in a receipt and not in a file of its own.
