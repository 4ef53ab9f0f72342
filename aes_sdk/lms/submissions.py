"""Goes when formats.sources no longer reads folders."""

from aes_sdk.formats.documents import mark_name  # noqa: F401  # MOVED
from aes_sdk.formats.records import Entry, Table, Warn
from aes_sdk.lms.downloads import read_download


def read_entries(entries: list[Entry], name: str, warn: Warn) -> Table:
    """The old form of `read_download`."""
    return read_download(name, entries, warn)
