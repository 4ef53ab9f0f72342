"""What models have learned from one prompt file, kept in a folder to save time."""

import hashlib
from contextlib import suppress
from pathlib import Path

import numpy as np

from aes_sdk.prompts.learning import LearnedPrompt, Learner
from aes_sdk.prompts.references import Arrays
from aes_sdk.prompts.studies import NOTHING_STUDIED, Studied
from aes_sdk.system.files import atomic_path


class Cache:
    """A convenience: one that is missing, stale, damaged or unwritable costs only time."""

    def __init__(self, folder: Path, content: bytes, learner: Learner) -> None:
        """`content` is the prompt file's."""
        self._folder, self._learner = folder, learner.key
        self._content = hashlib.sha256(content).hexdigest()[:16]
        self._path = folder / f"{self._content}-{self._learner}.npz"

    def get(self) -> LearnedPrompt | None:
        """What this learner made of this very content."""
        return _read(self._path)

    def studied(self) -> Studied:
        """What this learner made of the essays of any form of the prompt."""
        earlier = filter(None, map(_read, self._files(f"*-{self._learner}.npz")))
        return next((learned.studied for learned in earlier), NOTHING_STUDIED)

    def put(self, learned: LearnedPrompt) -> None:
        """Keep it. What any model made of other content goes: it tells of essays that are gone."""
        for path in self._files("*"):
            if not path.name.lstrip(".").startswith(f"{self._content}-"):
                with suppress(OSError):
                    path.unlink()
        arrays = learned.to_arrays()
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with atomic_path(self._path) as scratch, scratch.open("wb") as file:
                np.savez(file, allow_pickle=False, checksum=_checksum(arrays), **arrays)

    def _files(self, pattern: str) -> list[Path]:
        try:
            return list(self._folder.glob(pattern))
        except OSError:
            return []


def _checksum(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(repr((name, array.dtype.str, array.shape)).encode() + array.tobytes())
    return digest.hexdigest()


def _read(path: Path) -> LearnedPrompt | None:
    try:
        with path.open("rb") as file, np.load(file) as stored:
            arrays = dict(stored)
        intact = str(arrays.pop("checksum")) == _checksum(arrays)
        return LearnedPrompt.from_arrays(arrays) if intact else None
    except Exception:  # zipfile and numpy raise whatever a damaged byte causes.
        return None
