"""Users' prompts as files in a folder. All else in it is derived from those files."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from aes_sdk.core.errors import InputError, PromptError
from aes_sdk.core.system.files import atomic_path, is_disk_full, locked, make_private

_FILE_NAME = re.compile(r"[a-z0-9-]*-[0-9a-f]{16}\.json")
_SCRATCH = re.compile(rf"\.{_FILE_NAME.pattern}\.[0-9a-f]+\.part")

Value = TypeVar("Value")


class _StrayFile(str):
    """The file name of a damaged or misnamed prompt, so that reading it reports the fault."""


class FolderStore:
    """A PromptStore that several processes of one user may share. Other users cannot read it."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        if not isinstance(folder, str | os.PathLike) or not os.fspath(folder):
            raise InputError(f"The prompts folder {folder!r} is not a path. Name a folder.")
        self._folder = Path(folder).expanduser().absolute()
        if os.path.isfile(self._folder):  # noqa: PTH113 - Path.is_file raises if access is denied
            raise PromptError(f"The prompts folder {self._folder} is a file. Name a folder.")
        with suppress(OSError):
            self._make_private()

    def __str__(self) -> str:
        return str(self._folder)

    def path(self, name: str) -> Path:
        """The prompt's file: a readable slug and a hash, so that no name can act as a path."""
        return self._folder / name if isinstance(name, _StrayFile) else _path_of(self._folder, name)

    def names(self) -> Iterator[str]:
        """Read the names from the files."""
        for path in sorted(self._folder.glob("*.json")):
            if _FILE_NAME.fullmatch(path.name):
                name = None
                with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
                    name = json.loads(path.read_bytes())["name"]
                is_in_place = isinstance(name, str) and self.path(name) == path
                yield str(name) if is_in_place else _StrayFile(path.name)

    def stamp(self, name: str) -> tuple[int, int, int] | None:
        """The file's inode, time and size."""
        status = _if_present(Path.stat, self.path(name))
        return (status.st_ino, status.st_mtime_ns, status.st_size) if status else None

    def read(self, name: str) -> bytes | None:
        """The file's content, or None."""
        return _if_present(Path.read_bytes, self.path(name))

    def write(
        self, name: str, content: bytes, previous: bytes | None, caches: Mapping[str, bytes]
    ) -> bool:
        """Write the file whole or not at all."""
        with self._writing():
            if self.read(name) != previous:
                return False
            try:  # Even where a folder cannot be locked, only one writer adds a name.
                replace = previous is not None
                with atomic_path(self.path(name), replace=replace, private=True) as scratch:
                    scratch.write_bytes(content)
            except FileExistsError:
                if self.read(name) is None:  # A dangling symbolic link.
                    raise
                return False
            self._delete_scratch_files(name)
            self._keep_caches(name, content, caches, only=True)
        return True

    def delete(self, name: str) -> None:
        """Delete the file, every model's cache, and what killed writers left."""
        try:
            with locked(self._folder):
                self.path(name).unlink(missing_ok=True)
                self._delete_scratch_files(name)
                shutil.rmtree(self._cache_folder(name), ignore_errors=True)
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            raise PromptError(
                f"Cannot remove {self.path(name)}: {error.strerror}. Check its permissions."
            ) from error

    def read_cache(self, name: str, key: str) -> bytes | None:
        """The cache. It may be for an earlier content, if the file was edited by hand."""
        with suppress(OSError):
            for path in self._cache_folder(name).glob(f"*-{key}.npz"):
                return path.read_bytes()
        return None

    def write_cache(self, name: str, content: bytes, key: str, cache: bytes) -> None:
        """Keep the cache if possible. A failure only means that it is computed again."""
        with suppress(OSError), locked(self._folder):
            if self.read(name) == content:
                self._keep_caches(name, content, {key: cache}, only=False)

    def _make_private(self) -> None:
        """Make private any prompts that were copied in. Leave the user's other files alone."""
        names = {path.name for path in self._folder.iterdir()}
        ours = {name for name in names if _FILE_NAME.fullmatch(name) or _SCRATCH.fullmatch(name)}
        for name in ours:
            make_private(self._folder / name)
            if (caches := self._folder / "cache" / name.removesuffix(".json")).is_dir():
                for path in (caches, *caches.iterdir()):
                    make_private(path)
        if ours and names - ours <= {"cache", "uploads", ".lock"}:
            make_private(self._folder)
            make_private(self._folder / "cache")

    def _cache_folder(self, name: str) -> Path:
        return self._folder / "cache" / self.path(name).stem

    def _keep_caches(
        self, name: str, content: bytes, caches: Mapping[str, bytes], only: bool
    ) -> None:
        """Write the caches. Delete those of any other content, whose essays may be gone."""
        folder, prefix = self._cache_folder(name), hashlib.sha256(content).hexdigest()[:16]
        with suppress(OSError):
            for path in list(folder.glob("*")):
                if only or not path.name.startswith(prefix):
                    path.unlink()
            for key, cache in caches.items():
                for level in (folder.parent, folder):
                    level.mkdir(mode=0o700, exist_ok=True)
                with atomic_path(folder / f"{prefix}-{key}.npz", private=True) as scratch:
                    scratch.write_bytes(cache)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with locked(self._folder):
                yield
        except OSError as error:
            if is_disk_full(error):
                cause = f"The disk of the folder {self._folder} is full, so nothing was changed."
                raise PromptError.coded("disk_full", cause, "Free some space.") from error
            raise PromptError(
                f"Cannot write to the prompts folder {self._folder}: {error.strerror}. "
                "Choose a writable folder."
            ) from error

    def _delete_scratch_files(self, name: str) -> None:
        for scratch in self._folder.glob(f".{self.path(name).stem}*.part"):
            with suppress(OSError):
                scratch.unlink()


@lru_cache(maxsize=256)  # It is needed before every score.
def _path_of(folder: Path, name: str) -> Path:
    slug = "-".join(re.findall("[a-z0-9]+", name.lower()))[:40]
    digest = hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()
    return folder / f"{slug or 'prompt'}-{digest[:16]}.json"


def _if_present(read: Callable[[Path], Value], path: Path) -> Value | None:
    try:
        return read(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        cause = f"Cannot read {path}: {error.strerror}."
        raise PromptError(f"{cause} Check the file and its folder.") from error
