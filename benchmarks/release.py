"""Median latency against an earlier commit, in one run. Needs a quiet machine, and a git clone."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import click

from benchmarks import common

_ESSAYS_IN_A_TURN = 10
# Uses only what every release has. It answers a line of essays with a line of milliseconds.
_WORKER = """
import json, sys, time
from aes_sdk import Scorer
scorer = Scorer(sys.argv[1], device="cpu", threads=int(sys.argv[2]))
for line in sys.stdin:
    times = []
    for essay in json.loads(line):
        began = time.perf_counter()
        scorer.score(essay, "persuade-3")
        times.append(1000 * (time.perf_counter() - began))
    print(json.dumps(times), flush=True)
"""


def _start(tree: Path, model: str, threads: int) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, "-c", _WORKER, model, str(threads)],
        cwd=tree,
        env=os.environ | {"PYTHONPATH": str(tree)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def _turn(worker: subprocess.Popen[str], essays: list[str]) -> list[float]:
    assert worker.stdin and worker.stdout
    print(json.dumps(essays), file=worker.stdin, flush=True)
    return list(json.loads(worker.stdout.readline()))


def _medians(trees: list[Path], model: str, threads: int, essays: list[str]) -> list[float]:
    """The trees take turns, so a drifting machine slows both alike."""
    with ExitStack() as stack:
        workers = [stack.enter_context(_start(tree, model, threads)) for tree in trees]
        times: list[list[float]] = [[] for _ in workers]
        for start in range(0, len(essays), _ESSAYS_IN_A_TURN):
            for worker, own in zip(workers, times, strict=True):
                own += _turn(worker, essays[start : start + _ESSAYS_IN_A_TURN])
    return list(map(median, times))


@click.command(help=__doc__)
@click.option("--commit", default="4727b0a", show_default=True)
@click.option("--essays", "count", default=400, show_default=True)
def main(commit: str, count: int) -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    essays, rows = common.timed(count), []
    with tempfile.TemporaryDirectory() as earlier:
        archive = subprocess.check_output(["git", "archive", commit], cwd=common.ROOT)
        subprocess.run(["tar", "-x", "-C", earlier], input=archive, check=True)
        for model in common.SHIPPED:
            for threads in (1, 2):
                then, now = _medians([Path(earlier), common.ROOT], model, threads, essays)
                rows.append(
                    [model, threads, f"{then:.2f} ms", f"{now:.2f} ms", f"{now / then:.2f}"]
                )
    common.print_table(["Model", "Threads", commit, "Now", "Ratio"], rows)


if __name__ == "__main__":
    main()
