"""Cold start and memory: of a new process, over many calls, and of `aes score`. Linux only."""

import csv
import random
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import count, cycle, islice
from pathlib import Path

import click

from aes_sdk import Scorer
from aes_sdk.cli.bench import new_process
from aes_sdk.core.model.bundle import locate
from benchmarks import common

_PROMPT = "persuade-3"
_CALLS, _ROWS = (5000, 25_000, 50_000), (10_000, 100_000)
_PEAK_OF_AES = """
import atexit
from aes_sdk.cli.bench import peak_megabytes
from aes_sdk.cli import main
atexit.register(lambda: print(peak_megabytes()))
main()
"""


def _endless_essays() -> Iterator[str]:
    """The test essays over and over, each time with new words that no cache has seen."""
    rng = random.Random(0)
    for essay in cycle(common.timed(1500)):
        words = ("".join(rng.choices(string.ascii_lowercase, k=8)) for _ in range(5))
        yield f"{essay} {' '.join(words)}"


def _resident() -> str:
    kilobytes = Path("/proc/self/status").read_text().partition("VmRSS:")[2].split()[0]
    return f"{int(kilobytes) * 1024 / 1e6:.0f} MB"


def _at_start(model: str) -> list[str]:
    started = new_process({"model": model}, _PROMPT, common.timed(32))
    size = sum(path.stat().st_size for path in locate(model).iterdir()) / 1e6
    return [
        f"{size:.1f} MB",
        f"{started.cold_start_seconds:.2f} s",
        f"{started.peak_megabytes:.0f} MB",
    ]


def _over_calls(model: str) -> list[str]:
    scorer, cells = Scorer(model), []
    for done, essay in enumerate(islice(_endless_essays(), _CALLS[-1]), 1):
        scorer.score(essay, _PROMPT)
        if done in _CALLS:
            cells.append(_resident())
    time.sleep(1)
    before = time.process_time()
    time.sleep(10)
    return [*cells, f"{1000 * (time.process_time() - before):.1f} ms"]


def _of_the_command(model: str, rows: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "essays.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerow(["id", "text"])
            csv.writer(file).writerows(islice(zip(count(), _endless_essays()), rows))
        arguments = [
            "score",
            "essays.csv",
            "-o",
            "scores.csv",
            "--prompt",
            _PROMPT,
            "--model",
            model,
        ]
        peak = subprocess.check_output([sys.executable, "-c", _PEAK_OF_AES, *arguments], cwd=folder)
    return f"{float(peak):.0f} MB"


@click.command(help=__doc__)
@click.option("--model", default="fast", show_default=True, help="For the long runs.")
def main(model: str) -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    rows = [[name, *_at_start(name)] for name in common.SHIPPED]
    common.print_table(["Model", "Bundle", "Import, load and first score", "Peak resident"], rows)
    header = ["Resident after calls", *(f"{calls:,}" for calls in _CALLS), "CPU in 10 idle seconds"]
    common.print_table(header, [[model, *_over_calls(model)]])
    peaks = [model, *(_of_the_command(model, rows) for rows in _ROWS)]
    common.print_table(["Peak of `aes score`, essays", *(f"{rows:,}" for rows in _ROWS)], [peaks])


if __name__ == "__main__":
    main()
