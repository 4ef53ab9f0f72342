"""PERSUADE and ASAP, and the ways in which the protocols split them."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations
from pathlib import Path

import numpy as np

from aes_sdk.cli.terminal import warn
from aes_sdk.core.errors import InputError
from aes_sdk.core.model.manifest import BundledPrompt
from aes_sdk.core.system.files import file_hash
from aes_sdk.formats.sources import open_table
from aes_sdk.formats.tables.columns import PROMPT, Columns, Role
from aes_sdk.lms.graded.reading import Graded, read_graded
from aes_trainer.corpus import Corpus, Split, make_split, read_prompts
from aes_trainer.feature_cache import fingerprint

FOLDS = 5
TASKS = ("integrated", "independent")
_MOST_COMBINATIONS = 10
_LAYOUT = "docs/benchmarks.md has the layout that --data needs."


@dataclass(frozen=True)
class Task:
    """What one model learns from, and the essays of `prompts` that it is tested on."""

    corpus: Corpus
    prompts: Sequence[BundledPrompt]
    test: Split


class Dataset:
    """One corpus in the folder that --data names."""

    def __init__(self, data: Path, name: str) -> None:
        self.name, self._folder = name, data / name
        listing = self._file("prompts.csv")
        self.prompts = tuple(read_prompts(listing, warn).values())
        self.names = [prompt.name for prompt in self.prompts]
        tasks = self._column(listing, "task", PROMPT)
        self.by_task = {task: [n for n in self.names if tasks.get(n) == task] for task in TASKS}
        self._graded = cache(self._read)
        self.split = cache(lambda name: make_split(self._graded(name), self.prompts))

    @cached_property
    def key(self) -> str:
        """A hash of the contents of its files."""
        return fingerprint(*map(file_hash, sorted(self._folder.glob("*.csv*"))))

    def mixed(self, names: Sequence[str]) -> Task:
        """As many essays as one prompt has, drawn evenly from these. Tested on all prompts."""
        train, validation = (self._even_sample(name, names) for name in ("train", "validation"))
        return Task(self._corpus(names, train, validation), self.prompts, self.split("test"))

    def fold(self, name: str, fold: int, validates: bool = True) -> Task:
        """Test on this fold. The one before is for validation if `validates`, else training."""
        everything, folds = self.split("all"), self._folds
        of_prompt, test, held = self._of([name]), folds == fold, folds == (fold - 1) % FOLDS
        train, validation, tested = (
            everything.take(np.flatnonzero(of_prompt & part))
            for part in (~test & ~(held & validates), held, test)
        )
        return Task(self._corpus([name], train, validation), self.prompts, tested)

    def without(self, name: str) -> Task:
        """Train on all essays of the other prompts, less a fold to validate on."""
        others = [other for other in self.names if other != name]
        source, held = self._of(others), self._folds == 0
        train, validation, test = (
            self.split("all").take(np.flatnonzero(part))
            for part in (source & ~held, source & held, ~source)
        )
        return Task(self._corpus(others, train, validation), self.prompts, test)

    def _of(self, names: Sequence[str]) -> np.ndarray:
        return np.isin(self.split("all").prompts, [self.names.index(name) for name in names])

    def _even_sample(self, split_name: str, names: Sequence[str]) -> Split:
        split, rng = self.split(split_name), random.Random("+".join(names))
        pools = [split.of_prompt(self.names.index(name)).tolist() for name in names]
        sizes = map(len, np.array_split(range(min(map(len, pools))), len(pools)))
        drawn = [
            index
            for pool, size in zip(pools, sizes, strict=True)
            for index in rng.sample(pool, size)
        ]
        return split.take(np.sort(drawn))

    def _corpus(self, names: Sequence[str], train: Split, validation: Split) -> Corpus:
        positions = [self.names.index(name) for name in names]
        train, validation = (
            Split(split.texts, np.array([positions.index(p) for p in split.prompts]), split.scores)
            for split in (train, validation)
        )
        return Corpus(tuple(self.prompts[index] for index in positions), train, validation)

    def _read(self, name: str) -> list[Graded]:
        essays = read_graded(self._file(f"{name}.csv.gz"), Columns(), warn)
        if stray := next((essay for essay in essays if essay.prompt not in self.names), None):
            raise InputError(f"{stray.where}: its prompt is not in prompts.csv. {_LAYOUT}")
        return essays

    @cached_property
    def _folds(self) -> np.ndarray:
        path = self._file("all.csv.gz")
        folds = self._column(path, "fold", Columns().id)
        if not set(folds.values()) <= set(map(str, range(FOLDS))):
            raise InputError(f"{path}: every fold must be 0 to {FOLDS - 1}. {_LAYOUT}")
        return np.array([int(folds[essay.id]) for essay in self._graded("all")])

    def _file(self, name: str) -> str:
        if not (path := self._folder / name).is_file():
            raise InputError(f"{path} is missing. {_LAYOUT}")
        return str(path)

    @staticmethod
    def _column(path: str, name: str, by: Role) -> dict[str, str]:
        role = Role(name, "", (name,))
        with open_table(path, warn) as table:
            role.column(table, required=True)
            by.column(table, required=True)
            return {by.cell(row) or "": (role.cell(row) or "").strip() for row in table.records}


def prompt_combinations(names: Sequence[str], size: int) -> list[tuple[str, ...]]:
    """All ways to pick `size` prompts, or a seeded ten of them that cover every prompt."""
    if size == 1 or math.comb(len(names), size) <= _MOST_COMBINATIONS:
        return list(combinations(names, size))
    rng = random.Random(f"{names}/{size}")
    unused, chosen = rng.sample(names, len(names)), set[tuple[str, ...]]()
    while len(chosen) < _MOST_COMBINATIONS:
        picked, unused = unused[:size], unused[size:]
        picked += rng.sample([name for name in names if name not in picked], size - len(picked))
        chosen.add(tuple(sorted(picked, key=names.index)))
    return sorted(chosen)
