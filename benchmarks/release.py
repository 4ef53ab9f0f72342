"""Median latency against an earlier commit, and `explain` against `score`, in one run.

Needs a quiet machine, and a git clone.
"""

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
# It answers a line of essays with a line of milliseconds.
_WORKER = """
import json, sys, time
from aes_sdk import Scorer
scorer = Scorer(sys.argv[1], device="cpu", threads=int(sys.argv[2]))
call = getattr(scorer, sys.argv[3])
for line in sys.stdin:
    times = []
    for essay in json.loads(line):
        began = time.perf_counter()
        call(essay, "persuade-3")
        times.append(1000 * (time.perf_counter() - began))
    print(json.dumps(times), flush=True)
"""


def _start(tree: Path, method: str, model: str, threads: int) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, "-c", _WORKER, model, str(threads), method],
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


def _medians(
    runs: list[tuple[Path, str]], model: str, threads: int, essays: list[str]
) -> list[float]:
    """Each run is a tree and a method. They take turns, so a drifting machine slows both alike."""
    with ExitStack() as stack:
        workers = [stack.enter_context(_start(*run, model, threads)) for run in runs]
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
        runs = [(Path(earlier), "score"), (common.ROOT, "score"), (common.ROOT, "explain")]
        for model in common.SHIPPED:
            for threads in (1, 2):
                then, now, explain = _medians(runs, model, threads, essays)
                times = (f"{own:.2f} ms" for own in (then, now, explain))
                rows.append([model, threads, *times, f"{now / then:.2f}", f"{explain / now:.2f}"])
    ratios = [f"`score` over {commit}", "`explain` over `score`"]
    common.print_table(["Model", "Threads", commit, "`score`", "`explain`", *ratios], rows)


if __name__ == "__main__":
    main()
