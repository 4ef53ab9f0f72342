"""The time of `score` beside that of an earlier commit, and of `explain`, in one run.

Each runs in a process of its own, through the public API. Needs a quiet machine.
"""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from statistics import mean, median

import click

from benchmarks import common

_ESSAYS_IN_A_TURN = 10
# It answers a line of essays with a line of milliseconds.
_WORKER = """
import json, sys, time
from aes_sdk import Scorer
model, threads, method, clock = sys.argv[1:]
call, now = getattr(Scorer(model, device="cpu", threads=int(threads)), method), getattr(time, clock)
call("We recieve it. I want to die.", "persuade-3")  # Fits the prompt, and loads all the graphs.
for line in sys.stdin:
    times = []
    for essay in json.loads(line):
        began = now()
        call(essay, "persuade-3")
        times.append(1000 * (now() - began))
    print(json.dumps(times), flush=True)
"""


def _start(tree: Path, *arguments: object) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, "-c", _WORKER, *map(str, arguments)],
        cwd=tree,
        env=os.environ | {"PYTHONPATH": str(tree)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def _in_turns(workers: list[subprocess.Popen[str]], essays: list[str]) -> list[list[float]]:
    """Each worker's time for each essay. They take turns, so a drifting machine slows all alike."""
    times: list[list[float]] = [[] for _ in workers]
    for start in range(0, len(essays), _ESSAYS_IN_A_TURN):
        line = json.dumps(essays[start : start + _ESSAYS_IN_A_TURN])
        for worker, taken in zip(workers, times, strict=True):
            assert worker.stdin and worker.stdout
            print(line, file=worker.stdin, flush=True)
            taken += json.loads(worker.stdout.readline())
    return times


def _checkout(commit: str, stack: ExitStack) -> Path:
    if Path(commit, "aes_sdk").is_dir():
        return Path(commit).resolve()
    folder = stack.enter_context(tempfile.TemporaryDirectory())
    archive = subprocess.check_output(["git", "archive", commit], cwd=common.ROOT)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return Path(folder)


@click.command(help=__doc__)
@click.option("--commit", required=True, help="A commit of this clone, or a checkout's folder.")
@click.option("--essays", "count", default=400, show_default=True)
@click.option("--model", "models", multiple=True, default=common.SHIPPED, show_default=True)
@click.option("--threads", "thread_counts", multiple=True, default=(1, 2), show_default=True)
@click.option("--cpu-time", is_flag=True, help="In place of wall time, for a busy machine.")
def main(
    commit: str, count: int, models: list[str], thread_counts: list[int], cpu_time: bool
) -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    essays, rows = common.timed(count), []
    clock = "process_time" if cpu_time else "perf_counter"
    with ExitStack() as stack:
        earlier = _checkout(commit, stack)
        runs = [(earlier, "score"), (common.ROOT, "score"), (common.ROOT, "explain")]
        for model, threads in product(models, thread_counts):
            with ExitStack() as running:
                started = (_start(tree, model, threads, method, clock) for tree, method in runs)
                times = _in_turns(list(map(running.enter_context, started)), essays)
            for average in (median, mean):
                then, now, explain = map(average, times)
                cells = (f"{ms:.2f} ms" for ms in (then, now, explain))
                rows.append([model, threads, average.__name__, *cells, f"{then / now:.2f}"])
    header = ["Model", "Threads", "Essay", "Earlier `score`", "`score`", "`explain`"]
    common.print_table([*header, "`score`, times as fast"], rows)


if __name__ == "__main__":
    main()
