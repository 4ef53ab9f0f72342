"""aes bench"""

import json
import platform
import random
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

import click

from aes_sdk.cli import options
from aes_sdk.cli.info import versions
from aes_sdk.cli.measuring.essays import made_up
from aes_sdk.cli.measuring.process import new_process
from aes_sdk.cli.measuring.timing import latency, throughput
from aes_sdk.cli.terminal import note, print_table, warn
from aes_sdk.core.errors import InputError
from aes_sdk.core.scoring.engine import open_engine
from aes_sdk.core.scoring.scorer import Scorer
from aes_sdk.core.system.cpus import available_cpus
from aes_sdk.core.text.admission import admit
from aes_sdk.core.text.prepared import Prose
from aes_sdk.formats.essays import read_essays
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.inputs import open_input

_LENGTHS, _USUAL_LENGTH = (100, 400, 1000, 4000), 400
_MOST_OWN_ESSAYS, _ESSAYS_FOR_MEMORY = 2000, 32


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
    model: str,
    trust_pickle: bool,
    prompt: str | None,
    prompts_dir: Path,
    device: str,
    threads: int | None,
    seconds: float,
    columns: Columns,
    as_json: bool,
) -> None:
    """Measure a model's speed and memory on this machine.

    It scores made-up essays, or yours from INPUT, which is anything that `aes score` reads.
    """
    if not seconds > 0:  # NaN is within every range for click.
        raise InputError(f"--seconds {seconds} is no time. Give a number above 0.")
    settings: dict[str, Any] = {"model": model, "device": device, "trust_pickle": trust_pickle}
    settings["prompts_dir"] = str(prompts_dir)
    engine = open_engine(**settings, threads=threads)
    engine.score([], prompt)
    by_length, usual = _own_essays(source, columns) if source else _made_up_essays()
    most = engine.workers.threads
    counts = sorted({most, *(2**power for power in range(most.bit_length()))})
    note("Measuring. Other work on this machine will slow the figures.")

    sample = list(islice(usual, _ESSAYS_FOR_MEMORY))
    started = new_process(settings | {"threads": most}, prompt, sample)
    latencies = [latency(lambda text: engine.score([text], prompt), e, seconds) for e in by_length]
    runs = {n: partial(Scorer(**settings, threads=n).score_batch, prompt=prompt) for n in counts}
    report = {
        "model": engine.bundle.model_id,
        "prompt": prompt,
        "essays": source or "made up",
        "provider": engine.bundle.model.provider,
        "machine": f"{platform.system()} {platform.machine()}",
        "cpus": available_cpus(),
        "threads": most,
        "versions": versions(),
        **asdict(started),
        "latency": list(map(asdict, latencies)),
        "throughput": list(map(asdict, throughput(runs, usual, seconds))),
    }
    click.echo(json.dumps(report, indent=2)) if as_json else _print(report)


def _made_up_essays() -> tuple[list[Iterator[str]], Iterator[str]]:
    """Endless essays of each length, and of the usual one."""
    rng = random.Random(0)

    def of_length(words: int) -> Iterator[str]:
        return (made_up(words, rng) for _ in count())

    return list(map(of_length, _LENGTHS)), of_length(_USUAL_LENGTH)


def _own_essays(source: str, columns: Columns) -> tuple[list[Iterator[str]], Iterator[str]]:
    """Each quarter of the essays by length, and all of them."""
    with open_input(source, columns, warn) as (table, _):
        texts = (essay.text for essay in read_essays(table, columns, warn) if not essay.error)
        usable = (text for text in texts if isinstance(admit(text), Prose))
        essays: list[str] = list(islice(usable, _MOST_OWN_ESSAYS))
    if not essays:
        raise InputError(f"{table.name} has no essay that can be scored. Leave out INPUT.")
    ordered = sorted(essays, key=lambda text: len(text.split()))
    quarters = [ordered[len(essays) * at // 4 : len(essays) * (at + 1) // 4] for at in range(4)]
    shuffled = (random.Random(0).sample(texts, len(texts)) for texts in quarters if texts)
    return list(map(cycle, shuffled)), cycle(essays)


def _print(report: dict[str, Any]) -> None:
    memory = report["peak_megabytes"]
    print_table(
        [
            *([name, str(report[name] or "none")] for name in ("model", "prompt", "essays")),
            ["provider", report["provider"]],
            ["machine", "{machine}, {cpus} CPU(s), {threads} thread(s)".format(**report)],
            ["versions", ", ".join(map(" ".join, report["versions"].items()))],
            ["cold start", f"{report['cold_start_seconds']:.2f} s to import, load and score"],
            ["peak memory", f"{memory:.0f} MB" if memory else "not measured on this system"],
        ]
    )
    click.echo()
    times = "{words:,}|{p50_ms:.2f}|{p95_ms:.2f}|{p99_ms:.2f}|{runs:,}"
    rows = [times.format(**row).split("|") for row in report["latency"]]
    print_table([["words", "p50 ms", "p95 ms", "p99 ms", "runs"], *rows])
    click.echo()
    rates = "{threads}|{essays_per_second:,.0f}|{speedup:.2f}"
    rows = [rates.format(**row).split("|") for row in report["throughput"]]
    print_table([["threads", "essays a second", "speedup"], *rows])
