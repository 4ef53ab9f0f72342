"""Private temporary folders, and the removal of those that a killed process left behind."""

import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = "aes-scratch-"
_LONGEST_USE = 600  # Seconds. An older folder counts as abandoned.
# Earlier releases received students' files in such a folder, with a numbered one for each file.
_OLD_UPLOAD = re.compile(r"aes-\w{8}")


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Yield an empty folder that only this user can read, for ten minutes at most."""
    remove_abandoned(parent)
    with tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent) as name:
        yield Path(name)


def remove_abandoned(parent: Path | None = None) -> None:
    """From `parent`, or by default from the temporary folder."""
    for folder in (parent or Path(tempfile.gettempdir())).glob("aes-*"):
        with suppress(OSError):  # Another user's, or gone meanwhile.
            if time.time() - folder.stat().st_mtime >= _LONGEST_USE and _is_ours(folder):
                shutil.rmtree(folder, ignore_errors=True)


def _is_ours(folder: Path) -> bool:
    if not _OLD_UPLOAD.fullmatch(folder.name):
        return folder.name.startswith(_PREFIX)
    names = {path.name for path in folder.iterdir() if not path.name.isdecimal()}
    return (folder / "1").is_dir() and names <= {"loose", "kept"}
