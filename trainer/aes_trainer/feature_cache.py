"""Where runs keep their work, so that a stopped or later one does not repeat it."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from aes_sdk.cli.progress import progress
from aes_sdk.core.errors import TrainingError
from aes_sdk.core.model.classifiers import Features
from aes_sdk.core.text.prepared import Prepared

_ESSAYS_IN_A_CHUNK = 100
_SECONDS_TO_WAIT = 600  # For another process that is writing the same cache.

Extract = Callable[[Sequence[Prepared]], Sequence[Features]]


def fingerprint(*parts: Any) -> str:
    """A short hash of anything in JSON types."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Extractor:
    """Essays to features. Two extractors with one key give the same features."""

    key: str
    compute: Extract


@dataclass(frozen=True)
class FeatureCache:
    """Each essay's features in a SQLite file, with the device and clock of the runs that use it."""

    folder: Path
    device: torch.device
    clock: Callable[[], float] = time.perf_counter
    quiet: bool = False  # Shows progress only for slow steps.
    # What is slow to load and is never trained: frozen encoders, word vectors, the tagger.
    _loaded: dict[Any, Any] = field(default_factory=dict)

    def load_once(self, load: Callable[..., Any], *arguments: Any) -> Any:
        """Call `load` once for these arguments, and return the same value afterwards."""
        if (key := (load, *arguments)) not in self._loaded:
            self._loaded[key] = load(*arguments)
        return self._loaded[key]

    def features(self, extractor: Extractor, essays: Sequence[Prepared]) -> list[Features]:
        """For each essay. Only those that the cache lacks are computed."""
        keys = [_key(extractor, essay) for essay in essays]
        with self._cache() as cache:
            found = {key: row for key in keys if (row := _row(cache, key))}
            missing = list(
                {k: e for k, e in zip(keys, essays, strict=True) if k not in found}.items()
            )
            if missing:
                self._extract(extractor, missing, cache)
            rows = [found.get(key) or _row(cache, key) for key in keys]
        return [np.frombuffer(content, kind) for kind, content, _ in rows]

    def cost(self, extractor: Extractor, essays: Sequence[Prepared]) -> float:
        """The seconds that these essays' features took, whichever run extracted them."""
        self.features(extractor, essays)
        with self._cache() as cache:
            return float(sum(_row(cache, _key(extractor, essay))[2] for essay in essays))

    def _extract(
        self, extractor: Extractor, missing: list[tuple[str, Prepared]], cache: sqlite3.Connection
    ) -> None:
        with progress(len(missing), "Features", "essay", quiet=self.quiet) as bar:
            for start in range(0, len(missing), _ESSAYS_IN_A_CHUNK):
                keys, essays = zip(*missing[start : start + _ESSAYS_IN_A_CHUNK], strict=True)
                began = self.clock()
                computed = extractor.compute(essays)
                rate = (self.clock() - began) / sum(len(essay.text) for essay in essays)
                rows = [
                    (key, features.dtype.str, features.tobytes(), rate * len(essay.text))
                    for key, essay, features in zip(keys, essays, computed, strict=True)
                ]
                with cache:
                    cache.executemany("INSERT OR IGNORE INTO features VALUES (?, ?, ?, ?)", rows)
                bar.update(len(keys))

    @contextmanager
    def _cache(self) -> Iterator[sqlite3.Connection]:
        path = self.folder / "features.sqlite"
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(path, timeout=_SECONDS_TO_WAIT)) as cache:
                cache.execute(
                    "CREATE TABLE IF NOT EXISTS features (key PRIMARY KEY, kind, content, seconds)"
                )
                yield cache
        except sqlite3.Error as error:
            raise TrainingError(
                f"Cannot use the cache {path}: {error}. Check the free disk space, or delete the "
                "file, and run the command again."
            ) from error


def _key(extractor: Extractor, essay: Prepared) -> str:
    return f"{extractor.key}/{hashlib.sha256(essay.text.encode()).hexdigest()[:24]}"


def _row(cache: sqlite3.Connection, key: str) -> Any:
    query = "SELECT kind, content, seconds FROM features WHERE key = ?"
    return cache.execute(query, [key]).fetchone()
