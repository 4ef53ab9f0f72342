"""What 10,000 stored prompts cost in time and memory. Times need a quiet machine."""

import argparse
import multiprocessing
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from aes_sdk import FolderStore, MemoryStore, PromptStore, Scorer, UnknownPromptError
from aes_sdk.cli.bench import peak_megabytes
from aes_sdk.core.prompts.stores.prompt_file import prompt_bytes
from aes_sdk.sql import SqlStore
from benchmarks import common

_FEW, _MANY, _GRADED, _TIMED = 10, 10_000, 25, 200
_LARGE, _GRADED_IN_LARGE = 500, 500


def _fill(store: PromptStore, count: int, graded: int) -> None:
    """Prompts that differ in their word limit, so that each is cached and fitted on its own."""
    scorer = Scorer(common.MODEL)
    essays = common.draw(common.everyone(common.load("ellipse", "sample")), graded, 0)[0]
    common.teach(scorer, "unit", essays, common.ELLIPSE_SCALE)
    engine = scorer._engine
    learned = engine.learner.learn(engine.library.definition("unit"), engine.library.store)
    for number in range(count):
        prompt = replace(learned.prompt, name=f"unit-{number}", words=(None, 5000 + number))
        caches = engine.learner.caches(learned._replace(prompt=prompt))
        store.write(prompt.name, prompt_bytes(prompt), None, caches)


def _times(few: PromptStore, many: PromptStore) -> list[str]:
    _fill(few, _FEW, _GRADED)
    _fill(many, _MANY, _GRADED)
    among_few, among_many = (Scorer(common.MODEL, store=store) for store in (few, many))
    names = (f"unit-{number}" for number in range(_FEW, _MANY))

    def unknown(text: str) -> None:
        with suppress(UnknownPromptError):
            among_many.score(text, "unit-x")

    runs: dict[str, Callable[[str], object]] = {
        "few": partial(among_few.score, prompt="unit-5"),
        "many": partial(among_many.score, prompt="unit-5"),
        "unknown": unknown,
        "first": lambda text: among_many.score(text, next(names)),
    }
    essay, *others = map(median, common.in_turns(runs, common.timed(_TIMED)).values())
    return [f"{essay:.1f} ms", *(f"{time / essay:.2f}" for time in others)]


def _peaks(store: PromptStore, count: int, text: str) -> list[str]:
    scorer, peaks = Scorer(common.MODEL, store=store), []
    for names in (range(1), range(1, count)):
        for number in names:
            scorer.score(text, f"unit-{number}")
        peaks.append(f"{peak_megabytes():.0f} MB")
    return peaks


def _memory(store: PromptStore, count: int, graded: int) -> list[object]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as new_process:
        peaks = new_process.submit(_peaks, store, count, "A short essay will do here.").result()
    return [f"{count:,} of {graded} essays", *peaks]


def _measure(folder: Path, postgresql: Sequence[str]) -> None:
    sqlite = [SqlStore(f"sqlite:///{folder}/{name}.sqlite") for name in ("few", "many", "large")]
    rows = [
        ["Memory", *_times(MemoryStore(), MemoryStore())],
        ["Folder", *_times(FolderStore(folder / "few"), FolderStore(folder / "many"))],
        ["SQLite", *_times(*sqlite[:2])],
    ]
    if postgresql:
        rows.append(["PostgreSQL", *_times(*map(SqlStore, postgresql))])
    header = ["One essay, among 10", "Among 10,000", "An unknown name", "A prompt's first use"]
    common.print_table(["Store", *header], rows)
    _fill(sqlite[2], _LARGE, _GRADED_IN_LARGE)
    peaks = [_memory(sqlite[1], _MANY, _GRADED), _memory(sqlite[2], _LARGE, _GRADED_IN_LARGE)]
    common.print_table(["Prompts in SQLite", "Peak after one", "After all"], peaks)


def main() -> None:
    """Measure, and print the figures as docs/benchmarks.md has them. It needs 6 GB of disk."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgresql", nargs=2, metavar="URL", help="Two empty databases.")
    postgresql = parser.parse_args().postgresql or ()
    with tempfile.TemporaryDirectory() as folder:
        _measure(Path(folder), postgresql)


if __name__ == "__main__":
    main()
