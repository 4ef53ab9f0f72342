"""Users' prompts as JSON files in a folder. The file is the truth; all else is derived from it."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from aes_sdk.errors import InputError, PromptError
from aes_sdk.files import atomic_path
from aes_sdk.prompts.definition import Definition, define

FORMAT = "aes-sdk prompt"
FORMAT_VERSION = 1
_FILE_NAME = re.compile(r"[a-z0-9-]*-[0-9a-f]{16}\.json")

# Changes whenever the file is written again.
Stamp = tuple[int, int, int]


class PromptStore:
    def __init__(self, folder: Path) -> None:
        if os.path.isfile(folder):  # noqa: PTH113 - Path.is_file raises if access is denied
            raise PromptError(f"The prompts folder {folder} is a file. Name a folder.")
        self.folder = folder

    def path(self, name: str) -> Path:
        """The name is never a path: a hash identifies it, after a slug for people to read."""
        slug = "-".join(re.findall("[a-z0-9]+", name.lower()))[:40]
        digest = hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()
        return self.folder / f"{slug or 'prompt'}-{digest[:16]}.json"

    def cache_folder(self, name: str) -> Path:
        return self.folder / "cache" / self.path(name).stem

    def stamp(self, name: str) -> Stamp | None:
        return _stamp(self.path(name))

    def files(self) -> list[Path]:
        return sorted(p for p in self.folder.glob("*.json") if _FILE_NAME.fullmatch(p.name))

    def readable(self, warn: Callable[[str], None] | None = None) -> Iterator[Definition]:
        """One damaged file must not hide the others. It raises when its own prompt is used."""
        for path in self.files():
            try:
                yield self.read(path)
            except PromptError as error:
                if warn:
                    warn(str(error))

    def read(self, path: Path) -> Definition:
        try:
            fields = json.loads(path.read_bytes())
            if fields["format_version"] > FORMAT_VERSION:
                raise PromptError(
                    f"{path} has format version {fields['format_version']}, newer than the "
                    f"version {FORMAT_VERSION} that this aes-sdk reads. Upgrade aes-sdk."
                )
            essays, scores = ([r[key] for r in fields["references"]] for key in ("text", "score"))
            prompt = define(fields["name"], fields["scale"], essays, scores, fields["assignment"])
        except OSError as error:
            raise PromptError(f"Cannot read {path}: {error.strerror}. Check the file.") from error
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            cause = error if isinstance(error, InputError) else repr(error)
            raise PromptError(
                f"The prompt file {path} is damaged ({cause}). Mend it, or add the prompt again "
                "and replace it."
            ) from error
        if path != self.path(prompt.name):
            raise PromptError(
                f"{path} holds the prompt {prompt.name!r}. Rename the file to "
                f"{self.path(prompt.name).name}."
            )
        return prompt

    def write(self, prompt: Definition, replace: bool) -> Stamp | None:
        """Raise FileExistsError if the prompt is there and `replace` is false."""
        fields = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "name": prompt.name,
            "scale": prompt.scale,
            "assignment": prompt.assignment,
            "references": [
                {"score": score, "text": text}
                for score, text in zip(prompt.scores, prompt.essays, strict=True)
            ],
        }
        # A lone surrogate becomes its JSON escape, so the essay comes back as it was given.
        content = json.dumps(fields, indent=1, ensure_ascii=False).encode(errors="backslashreplace")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with atomic_path(self.path(prompt.name), replace=replace) as scratch:
                scratch.write_bytes(content + b"\n")
                # Taken before publishing: by then another process may have replaced the file.
                return _stamp(scratch)
        except OSError as error:
            if isinstance(error, FileExistsError) and self.folder.is_dir():
                raise
            raise PromptError(
                f"Cannot write to the prompts folder {self.folder}: {error.strerror}. "
                "Choose a writable folder with free space."
            ) from error

    def remove(self, name: str) -> None:
        try:
            self.path(name).unlink(missing_ok=True)
        except OSError as error:
            raise PromptError(
                f"Cannot remove {self.path(name)}: {error.strerror}. Check its permissions."
            ) from error
        shutil.rmtree(self.cache_folder(name), ignore_errors=True)


def _stamp(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise PromptError(f"Cannot read {path}: {error.strerror}. Check the folder.") from error
    return status.st_ino, status.st_mtime_ns, status.st_size
