"""Keeps SQLite's file and those beside it private, and free of deleted text."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection

from aes_sdk.core.system.files import make_private

_BLOCK = 1 << 20


def file_of(connection: Connection) -> Path | None:
    """Where SQLite keeps the database, after links and URIs. None if it is in memory."""
    name = connection.exec_driver_sql("PRAGMA database_list").all()[0].file
    return Path(name) if name else None


def make_all_private(file: Path) -> None:
    """SQLite gives later side files the mode of the database."""
    for ending in ("", "-journal", "-wal", "-shm"):
        make_private(Path(f"{file}{ending}"))


@contextmanager
def erasing_old_pages(connection: Connection, file: Path) -> Iterator[None]:
    """Put around a commit. Its journal or log has the pages as they were before the change.

    SQLite only unlinks the journal, which leaves its bytes on the disk, so it is held open and
    then overwritten. On Windows, holding it open would keep SQLite from deleting it.
    """
    path = Path(f"{file}-journal")
    with ExitStack() as stack:
        journal = None
        if sys.platform != "win32":
            with suppress(OSError):
                journal = stack.enter_context(path.open("rb+", buffering=0))
        yield
        with suppress(OSError):
            if journal and not _is_at(path, status := os.fstat(journal.fileno())):
                for done in range(0, status.st_size, _BLOCK):
                    journal.write(bytes(min(_BLOCK, status.st_size - done)))
                os.fsync(journal.fileno())
    empty_the_log(connection, file)


def empty_the_log(connection: Connection, file: Path) -> None:
    """There is one only if a host has switched its database to write-ahead mode."""
    if Path(f"{file}-wal").exists():
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()


def _is_at(path: Path, status: os.stat_result) -> bool:
    try:
        return os.path.samestat(path.stat(), status)
    except FileNotFoundError:
        return False
