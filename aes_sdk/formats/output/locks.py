"""Outputs that another program holds open. On Windows, Excel lets no one replace such a file."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from aes_sdk.core.errors import AesError
from aes_sdk.core.system.files import atomic_path, staging_folder


class OutputLockedError(AesError):
    """The output cannot be replaced. `saved_as` is where the results went instead, if anywhere."""

    def __init__(self, output: Path, saved_as: Path | None = None) -> None:
        fix = f"The results are in {saved_as} instead." if saved_as else "Close it, and try again."
        super().__init__(
            f"{output} is open in another program, such as Excel, or may not be changed. {fix}"
        )
        self.saved_as = saved_as


def check_not_open(output: Path) -> None:
    """Tell before the scoring. A locked file looks writable, and cannot be opened to write."""
    if output.is_file() and os.access(output, os.W_OK):
        try:
            output.open("rb+").close()
        except PermissionError as error:
            raise OutputLockedError(output) from error


@contextmanager
def replacing(output: Path) -> Iterator[Path]:
    """Yield a path to write. It then replaces `output`, or if that is locked, takes a free name."""
    target = output.resolve()
    with staging_folder(target) as folder:
        draft = folder / output.name
        try:
            with atomic_path(draft) as part:
                yield part
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            draft.replace(target)
        except PermissionError as error:
            if not target.exists():
                raise
            spare = draft.rename(_free_name(target)) if draft.exists() else None
            raise OutputLockedError(output, spare) from error


def _free_name(path: Path) -> Path:
    """Such as "scores (2).csv"."""
    packed = path.suffix.lower() == ".gz"
    ending = "".join(path.suffixes[-2:]) if packed else path.suffix
    stem = path.name.removesuffix(ending)
    names = (path.with_name(f"{stem} ({number}){ending}") for number in count(2))
    return next(name for name in names if not name.exists())
