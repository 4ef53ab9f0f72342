"""aes bench, and its measurements, which the benchmarks use too."""

import json
import platform
import random
import string
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import cycle, islice, repeat
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import click
import numpy as np

from aes_sdk.cli import options
from aes_sdk.cli.info import versions
from aes_sdk.cli.terminal import note, print_json, print_table, warn
from aes_sdk.core.errors import AesError, InputError
from aes_sdk.core.prompts.stores.folder import FolderStore
from aes_sdk.core.system.threads import available_cpus
from aes_sdk.core.text.admission import admit
from aes_sdk.core.text.prepared import Prose
from aes_sdk.core.text.words import FUNCTION_WORDS
from aes_sdk.formats.essays import read_essays
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.inputs import open_input

_LENGTHS, _USUAL_LENGTH = (100, 400, 1000, 4000), 400
_MOST_READ, _ESSAYS_FOR_MEMORY = 2000, 32
_FEWEST_RUNS, _BATCH, _STARTS = 10, 64, 3
_WORDS = """
school student teacher class lesson homework project exam grade library book story author reason
example evidence opinion choice problem answer question idea community family friend parent
neighbour city village river weather morning evening summer winter holiday journey bicycle train
phone computer message music painting science history language sport team practice garden animal
money career future health sleep energy attention freedom courage patience responsibility
learn teach explain believe decide argue suggest improve notice remember forget choose build
travel listen write read help change allow prevent support compare imagine discover finish
early late quiet careful difficult important useful honest curious different common simple
strong tired busy fair expensive local modern usually rarely clearly perhaps together finally
"""
_CONTENT, _FUNCTION = _WORDS.split(), sorted(FUNCTION_WORDS)
_FUNCTION_SHARE, _MISSPELT_SHARE, _COMMA_SHARE = 0.55, 0.02, 0.04
_PROGRAM = """
import json, sys, time
path, options, prompt, essays = json.load(sys.stdin)
sys.path[:] = path
began = time.perf_counter()
from aes_sdk import Scorer
scorer = Scorer(**options)
scorer.score(essays[0], prompt)
seconds = time.perf_counter() - began
scorer.score_batch(essays[1:], prompt)
from aes_sdk.cli.bench import peak_megabytes
print(json.dumps([seconds, peak_megabytes()]))
"""


@click.command()
@click.argument("source", metavar="[INPUT]", required=False)
@options.model
@options.prompt
@options.prompts_dir
@options.device
@options.threads
@click.option(
    "--seconds",
    type=click.FloatRange(0, 3600, min_open=True),
    default=2.0,
    show_default=True,
    help="For each length and each thread count.",
)
@options.columns("text")
@options.as_json
def bench(
    source: str | None,
    model: options.Model,
    prompt: str | None,
    prompts_dir: Path,
    seconds: float,
    columns: Columns,
    as_json: bool,
) -> None:
    """Measure a model's speed and memory on this machine.

    It scores made-up essays, or yours from INPUT, which is anything that `aes score` reads.
    """
    if not seconds > 0:  # NaN is within every range for click.
        raise InputError(f"--seconds {seconds} is no time. Give a number above 0.")
    store = FolderStore(prompts_dir)
    engine = model.open(store)
    engine.score([], prompt)  # Refuse an unknown prompt before measuring.
    *by_length, usual = _read_essays(source, columns) if source else _made_up_essays()
    most = engine.workers.threads
    counts = sorted({most, *(2**power for power in range(most.bit_length()))})
    note("Measuring. Other work on this machine will slow the figures.")

    settings = model._asdict() | {"prompts_dir": str(prompts_dir)}
    started = new_process(settings, prompt, list(islice(usual, _ESSAYS_FOR_MEMORY)))
    latencies = [latency(lambda text: engine.score([text], prompt), e, seconds) for e in by_length]
    runs = {n: partial(model._replace(threads=n).open(store).score, prompt=prompt) for n in counts}
    report = {
        "model": engine.bundle.model_id,
        "prompt": prompt,
        "essays": source or "made up",
        "provider": engine.bundle.model.provider,
        "machine": f"{platform.system()} {platform.machine()}",
        "cpus": available_cpus(),
        "threads": most,
        "versions": versions(),
        **started._asdict(),
        "latency": [row._asdict() for row in latencies],
        "throughput": [row._asdict() for row in throughput(runs, usual, seconds)],
    }
    (print_json if as_json else _print)(report)


def _print(report: dict[str, Any]) -> None:
    memory = report["peak_megabytes"]
    facts = {name: report[name] or "none" for name in ("model", "prompt", "essays", "provider")} | {
        "machine": "{machine}, {cpus} CPU(s), {threads} thread(s)".format(**report),
        "versions": ", ".join(map(" ".join, report["versions"].items())),
        "cold start": f"{report['cold_start_seconds']:.2f} s to import, load and score",
        "peak memory": f"{memory:.0f} MB" if memory else "not measured on this system",
    }
    print_table(list(facts.items()))
    click.echo()
    times = "{words:,}|{p50_ms:.2f}|{p95_ms:.2f}|{p99_ms:.2f}|{runs:,}"
    rows = [times.format(**row).split("|") for row in report["latency"]]
    print_table([["words", "p50 ms", "p95 ms", "p99 ms", "runs"], *rows])
    click.echo()
    rates = "{threads}|{essays_per_second:,.0f}|{speedup:.2f}"
    rows = [rates.format(**row).split("|") for row in report["throughput"]]
    print_table([["threads", "essays a second", "speedup"], *rows])


def _read_essays(source: str, columns: Columns) -> list[Iterator[str]]:
    """Endless iterators: one for each quarter of the essays by length, and last one for all."""
    with open_input(source, columns, warn) as (table, _):
        texts = (essay.text for essay in read_essays(table, columns, warn) if not essay.error)
        usable = (text for text in texts if isinstance(admit(text), Prose))
        essays: list[str] = list(islice(usable, _MOST_READ))
    if not essays:
        raise InputError(f"{table.name} has no essay that can be scored. Leave out INPUT.")
    ordered = sorted(essays, key=lambda text: len(text.split()))
    quarters = [ordered[len(essays) * n // 4 : len(essays) * (n + 1) // 4] for n in range(4)]
    shuffled = (random.Random(0).sample(texts, len(texts)) for texts in quarters if texts)
    return [*map(cycle, shuffled), cycle(essays)]


def _made_up_essays() -> list[Iterator[str]]:
    """Endless iterators of made-up essays: one for each length, and last one for throughput."""
    rng = random.Random(0)
    return [map(made_up, repeat(words), repeat(rng)) for words in (*_LENGTHS, _USUAL_LENGTH)]


def made_up(words: int, rng: random.Random) -> str:
    """A meaningless essay that costs as much to score as a real one of its length.

    No passage repeats, which would be skipped, and a few words are new to every cache.
    """
    sentences = []
    while words > 0:
        count = min(rng.randint(8, 30), words)
        sentence = " ".join(_word(rng) for _ in range(count)).rstrip(",")
        sentences.append(sentence.capitalize() + ".")
        words -= count
    return " ".join(sentences)


def _word(rng: random.Random) -> str:
    word = rng.choice(_FUNCTION if rng.random() < _FUNCTION_SHARE else _CONTENT)
    if rng.random() < _MISSPELT_SHARE:
        word += "".join(rng.choices(string.ascii_lowercase, k=2))
    return word + "," * (rng.random() < _COMMA_SHARE)


class NewProcess(NamedTuple):
    """What a process costs that only loads the model and scores."""

    cold_start_seconds: float  # Import, load and first score.
    peak_megabytes: float | None  # Resident, after a batch too. Unknown on Windows.


def new_process(settings: dict[str, Any], prompt: str | None, essays: Sequence[str]) -> NewProcess:
    """Measure cold start and memory. `settings` are Scorer's keywords, in JSON types."""
    runs, command = [], [sys.executable, "-P", "-c", _PROGRAM]
    for batch in [essays[:1]] * (_STARTS - 1) + [essays]:
        given = json.dumps([sys.path, settings, prompt, batch])
        done = subprocess.run(command, input=given, capture_output=True, text=True, check=False)
        if done.returncode:
            cause = (done.stderr.strip() or f"status {done.returncode}").splitlines()[-1]
            raise AesError(f"A new process could not score ({cause}). Check the free memory.")
        runs.append(json.loads(done.stdout.splitlines()[-1]))
    return NewProcess(round(median(seconds for seconds, _ in runs), 3), runs[-1][1])


def peak_megabytes() -> float | None:
    """This process's peak resident memory, or None where the system does not tell."""
    status = Path("/proc/self/status")
    if status.exists():  # On Linux, ru_maxrss would count the parent's peak too.
        return round(int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6, 1)
    if sys.platform == "darwin":
        import resource

        return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, 1)
    return None


def milliseconds(run: Callable[[Any], object], argument: object) -> float:
    """The time of one call."""
    began = time.perf_counter()
    run(argument)
    return 1000 * (time.perf_counter() - began)


class Latency(NamedTuple):
    """How long one essay takes."""

    words: int  # The median.
    runs: int
    p50_ms: float
    p95_ms: float
    p99_ms: float


def latency(run: Callable[[str], object], essays: Iterator[str], seconds: float) -> Latency:
    """Time one essay after another for about so many seconds."""
    run(next(essays))
    times: list[float] = []
    words, end = [], time.perf_counter() + seconds
    while len(times) < _FEWEST_RUNS or time.perf_counter() < end:
        essay = next(essays)
        times.append(milliseconds(run, essay))
        words.append(len(essay.split()))
    quantiles = np.quantile(times, [0.5, 0.95, 0.99]).round(3).tolist()
    return Latency(int(median(words)), len(times), *quantiles)


class Throughput(NamedTuple):
    """How fast batches go on so many threads."""

    threads: int
    essays_per_second: float
    speedup: float  # Relative to the first thread count.


def throughput(
    runs: Mapping[int, Callable[[Sequence[str]], object]],
    essays: Iterator[str],
    seconds: float,
    rounds: int = 5,
) -> list[Throughput]:
    """Time batches. Thread counts alternate, so that drift in the machine's speed affects all."""
    for run in runs.values():
        run(list(islice(essays, _BATCH // 8)))
    done, spent = dict.fromkeys(runs, 0), dict.fromkeys(runs, 0.0)
    for round_ in range(1, rounds + 1):
        for threads, run in runs.items():
            while spent[threads] < seconds * round_ / rounds:
                batch = list(islice(essays, max(_BATCH, 8 * threads)))
                spent[threads] += milliseconds(run, batch) / 1000
                done[threads] += len(batch)
    rates = {threads: done[threads] / spent[threads] for threads in runs}
    first = next(iter(rates.values()))
    return [Throughput(n, round(rate, 1), round(rate / first, 2)) for n, rate in rates.items()]
