"""Moves a finished bundle into place atomically, and keeps the one that it replaces."""

import ctypes
import os
import sys
from itertools import count
from pathlib import Path

from aes_sdk.core.errors import TrainingError
from aes_sdk.core.model.manifest import ENCODER, MANIFEST, REFERENCES
from aes_sdk.core.system.files import sibling, staging_folder

_CURRENT_FOLDER, _EXCHANGE = -100, 2  # AT_FDCWD and RENAME_EXCHANGE.


def check_target(target: Path) -> None:
    """Called before training too, so that a bad -o costs no time."""
    is_bundle = sum((target / name).is_file() for name in (MANIFEST, ENCODER, REFERENCES)) >= 2
    if target.exists() and not is_bundle and (not target.is_dir() or any(target.iterdir())):
        raise TrainingError(f"{target} exists and is not a model bundle. Give -o a new folder.")
    if Path.cwd().is_relative_to(target):
        raise TrainingError(f"{target} holds the current folder. Give -o a folder of its own.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with staging_folder(target):
        pass


def publish(staged: Path, target: Path) -> Path | None:
    """Return where the bundle that stood at `target` was kept, if there was one."""
    for path in staged.iterdir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    if not target.exists() or not any(target.iterdir()):
        if target.exists():
            target.rmdir()
        staged.rename(target)
        return None
    names = (target.with_name(f"{target.name}.previous-{number}") for number in count(1))
    kept = next(name for name in names if not name.exists())
    # Out of staging first: that folder is deleted afterwards, whatever it then holds.
    staged.rename(kept)
    if not _exchange(kept, target):
        aside = sibling(target, "previous")
        target.rename(aside)
        try:
            kept.rename(target)
        except OSError:
            aside.rename(target)
            raise
        aside.rename(kept)
    return kept


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, where the system can."""
    swap = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    paths = _CURRENT_FOLDER, os.fsencode(first), _CURRENT_FOLDER, os.fsencode(second)
    return swap is not None and swap(*paths, _EXCHANGE) == 0
