"""Users' prompts as files in a folder. The file is the truth; all else is derived from it."""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from aes_sdk.errors import PromptError
from aes_sdk.prompts.definition import Definition
from aes_sdk.prompts.learning import LearnedPrompt, Learner
from aes_sdk.prompts.report import PromptInfo, info_of
from aes_sdk.prompts.stores.cache import Cache
from aes_sdk.prompts.stores.prompt_file import parse_prompt, prompt_bytes
from aes_sdk.system.files import atomic_path, locked

_FILE_NAME = re.compile(r"[a-z0-9-]*-[0-9a-f]{16}\.json")

Stamp = tuple[int, int, int]


class FolderStore:
    """A PromptStore that several processes may share."""

    def __init__(self, folder: Path) -> None:
        if os.path.isfile(folder):  # noqa: PTH113 - Path.is_file raises if access is denied
            raise PromptError(f"The prompts folder {folder} is a file. Name a folder.")
        self.folder = folder

    def path(self, name: str) -> Path:
        """The name is never a path: a hash identifies it, after a slug for people to read."""
        slug = "-".join(re.findall("[a-z0-9]+", name.lower()))[:40]
        digest = hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()
        return self.folder / f"{slug or 'prompt'}-{digest[:16]}.json"

    def files(self) -> list[Path]:
        """Of all prompts."""
        return sorted(p for p in self.folder.glob("*.json") if _FILE_NAME.fullmatch(p.name))

    def stamp(self, name: str) -> Stamp | None:
        """The file's inode, time and size."""
        return _stamp(self.path(name))

    def infos(self, warn: Callable[[str], None]) -> Iterator[PromptInfo]:
        """A damaged file raises only when its own prompt is used."""
        for path in self.files():
            try:
                if (content := _content(path)) is not None:
                    yield info_of(self._parse(content, path))
            except PromptError as error:
                warn(str(error))

    def read(self, name: str) -> Definition | None:
        """From the file."""
        content = _content(path := self.path(name))
        return None if content is None else self._parse(content, path)

    def load(self, name: str, learner: Learner) -> LearnedPrompt | None:
        """From the cache, or else from the file."""
        path = self.path(name)
        if (content := _content(path)) is None:
            return None
        cache = Cache(self._cache_folder(name), content, learner)
        if (learned := cache.get()) is None:
            learned = learner.learn(self._parse(content, path), cache.studied())
            cache.put(learned)
            if _content(path) != content:  # Its essays may have been removed meanwhile.
                shutil.rmtree(self._cache_folder(name), ignore_errors=True)
        return learned

    def add(
        self, prompt: Definition, learner: Learner, replace: bool
    ) -> tuple[LearnedPrompt, Stamp | None]:
        """Write the file whole or not at all."""
        content = prompt_bytes(prompt)
        cache = Cache(self._cache_folder(prompt.name), content, learner)
        learned = cache.get() or learner.learn(prompt, cache.studied())
        with self._writing():
            return learned, self._write(prompt.name, content, replace, cache, learned)

    def change(
        self, name: str, edit: Callable[[Definition], Definition], learner: Learner
    ) -> tuple[LearnedPrompt, Stamp | None] | None:
        """Learning takes time, so only the writing is done under the lock."""
        path = self.path(name)
        while (before := _content(path)) is not None:
            prompt = edit(self._parse(before, path))
            content = prompt_bytes(prompt)
            cache = Cache(self._cache_folder(name), content, learner)
            learned = learner.learn(prompt, cache.studied())
            with self._writing():
                if _content(path) == before:
                    return learned, self._write(name, content, True, cache, learned)
        return None

    def remove(self, name: str) -> None:
        """Delete the file, every model's cache, and what killed writers left."""
        try:
            with locked(self.folder):
                self.path(name).unlink(missing_ok=True)
                self._delete_scratch_files(name)
                shutil.rmtree(self._cache_folder(name), ignore_errors=True)
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            raise PromptError(
                f"Cannot remove {self.path(name)}: {error.strerror}. Check its permissions."
            ) from error

    def _cache_folder(self, name: str) -> Path:
        return self.folder / "cache" / self.path(name).stem

    def _parse(self, content: bytes, path: Path) -> Definition:
        prompt = parse_prompt(content, path)
        if path != self.path(prompt.name):
            raise PromptError(
                f"{path} holds the prompt {prompt.name!r}. Rename the file to "
                f"{self.path(prompt.name).name}."
            )
        return prompt

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with locked(self.folder):
                yield
        except OSError as error:
            if isinstance(error, FileExistsError) and self.folder.is_dir():
                raise
            raise PromptError(
                f"Cannot write to the prompts folder {self.folder}: {error.strerror}. "
                "Choose a writable folder with free space."
            ) from error

    def _write(
        self, name: str, content: bytes, replace: bool, cache: Cache, learned: LearnedPrompt
    ) -> Stamp | None:
        with atomic_path(self.path(name), replace=replace) as scratch:
            scratch.write_bytes(content)
        self._delete_scratch_files(name)
        cache.put(learned)
        return self.stamp(name)

    def _delete_scratch_files(self, name: str) -> None:
        for scratch in self.folder.glob(f".{self.path(name).stem}*.part"):
            with suppress(OSError):
                scratch.unlink()


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise PromptError(f"Cannot read {path}: {error.strerror}. Check the file.") from error


def _stamp(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise PromptError(f"Cannot read {path}: {error.strerror}. Check the folder.") from error
    return status.st_ino, status.st_mtime_ns, status.st_size
