"""Writing files so that a crash leaves the old one or the new one, never half of either."""

import errno
import glob
import hashlib
import os
import secrets
import shutil
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

_NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_LONGEST_NAME = 62  # A prompt file's, which is never cut.


def file_hash(path: Path) -> str:
    """Its SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def create_private(path: Path) -> None:
    """Make sure that the file exists, and that only its owner can read it."""
    with suppress(FileExistsError):  # Opening one that exists would release SQLite's locks on it.
        path.touch(mode=0o600, exist_ok=False)
    make_private(path)


def make_private(path: Path) -> None:
    """Take away the rights of its group and of others, if it exists and this user may."""
    with suppress(OSError):
        if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
            path.chmod(mode & ~0o077)


def sibling(path: Path, ending: str) -> Path:
    """An unused hidden name beside `path`: on the same file system, so a rename is atomic."""
    return path.with_name(f".{_short_name(path)}.{secrets.token_hex(6)}.{ending}")


def _short_name(path: Path) -> str:
    """Leaves room for an ending, and still tells two long names apart."""
    if len(path.name) <= _LONGEST_NAME:
        return path.name
    return f"{path.name[: _LONGEST_NAME - 9]}-{zlib.crc32(os.fsencode(path.name)):08x}"


@contextmanager
def atomic_path(path: Path, *, replace: bool = True, private: bool = False) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` if the block ends well.

    With `replace=False`, raise FileExistsError if `path` is there, however close the race.
    With `private`, only its owner can read the file, from its first byte on.
    """
    scratch = sibling(path, "part")
    try:
        if private:
            create_private(scratch)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if not replace:
            _publish_new(scratch, path)
        else:
            with suppress(FileNotFoundError):
                if not private:
                    shutil.copymode(path, scratch)
            scratch.replace(path)
    finally:
        with suppress(OSError):
            scratch.unlink()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other thread or process is in this block. A killed one lets go by itself."""
    if sys.platform == "win32":  # It cannot open a folder.
        descriptor = os.open(folder / ".lock", os.O_RDWR | os.O_CREAT)
    else:
        descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network shares lock nothing.
            filelock.lock_descriptor(descriptor, poll_interval=0.005)
        yield
    finally:
        with suppress(OSError):  # Closing would not do, if a forked child has it open too.
            filelock.unlock_descriptor(descriptor)
        os.close(descriptor)


def is_disk_full(error: BaseException | None) -> bool:
    """Whether it, or what caused it, tells of a full disk or of a used-up quota."""
    is_full = isinstance(error, OSError) and error.errno in _NO_SPACE
    return is_full or (error is not None and is_disk_full(error.__cause__))


@contextmanager
def staging_folder(target: Path) -> Iterator[Path]:
    """Yield a scratch folder beside `target`, which is deleted unless the block moves it."""
    name = glob.escape(_short_name(target))
    for stale in list(target.parent.glob(f".{name}.{'[0-9a-f]' * 12}.part")):  # Of killed runs.
        shutil.rmtree(stale, ignore_errors=True)
        with suppress(OSError):
            stale.unlink()  # If it is a file, from `atomic_path`.
    folder = sibling(target, "part")
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _publish_new(scratch: Path, path: Path) -> None:
    try:
        os.link(scratch, path)
    except FileExistsError:
        raise
    except OSError:  # No hard links here (FAT, some network shares): claim the name first.
        path.touch(exist_ok=False)
        scratch.replace(path)
