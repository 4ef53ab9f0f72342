"""Temporary folders for students' files, which are removed even if the process is killed."""

import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from aes_sdk.core.system.files import is_locked, locked

_PREFIX = "aes-scratch-"
_SECONDS_TO_LOCK = 2  # A folder this new may not have been locked yet.
# An upload that aes-sdk left here before it locked them: a numbered folder for each file.
_UNLOCKED_UPLOAD, _LONGEST_UPLOAD = re.compile(r"aes-\w{8}"), 600
# Its input ends when the process that started it does, however that ends.
_CLEANER = """
import glob, shutil, sys
sys.stdin.read()
for folder in glob.glob(glob.escape(sys.argv[1]) + "*"):
    shutil.rmtree(folder, ignore_errors=True)
"""
_cleaners: list[subprocess.Popen[bytes]] = []


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Yield an empty folder that only this user can read, by default in the temporary folder."""
    parent = parent or Path(tempfile.gettempdir())
    prefix = _watched_prefix(parent, os.getpid())
    with tempfile.TemporaryDirectory(prefix=prefix, dir=parent) as name, locked(Path(name)):
        yield Path(name)


def remove_abandoned(parent: Path | None = None) -> None:
    """Remove the scratch folders that a power cut left, or a kill that also hit the cleaner."""
    for folder in (parent or Path(tempfile.gettempdir())).glob("aes-*"):
        with suppress(OSError):  # Another user's, or gone meanwhile.
            if _is_abandoned(folder):
                shutil.rmtree(folder, ignore_errors=True)


def _is_abandoned(folder: Path) -> bool:
    age = time.time() - folder.stat().st_mtime
    if folder.name.startswith(_PREFIX):
        is_empty = all(path.name == ".lock" for path in folder.iterdir())
        return not (is_empty and age < _SECONDS_TO_LOCK) and not is_locked(folder)
    if age < _LONGEST_UPLOAD or not _UNLOCKED_UPLOAD.fullmatch(folder.name):
        return False
    names = {path.name for path in folder.iterdir() if not path.name.isdecimal()}
    return (folder / "1").is_dir() and names <= {"loose", "kept"}


@cache
def _watched_prefix(parent: Path, process: int) -> str:
    """Start the process that removes all folders of this prefix once `process` has ended."""
    remove_abandoned(parent)
    prefix = f"{_PREFIX}{process}-{secrets.token_hex(4)}-"
    with suppress(OSError):  # Then `remove_abandoned` does it later.
        cleaner = subprocess.Popen(  # Kept, since its input must stay open.
            [sys.executable, "-I", "-S", "-c", _CLEANER, str(parent / prefix)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C and a closed terminal signal the whole group.
        )
        _cleaners.append(cleaner)
    return prefix
