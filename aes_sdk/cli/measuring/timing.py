"""Latency and throughput in this process."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

_FEWEST_RUNS, _BATCH = 10, 64


@dataclass(frozen=True)
class Latency:
    """How long one essay takes."""

    words: int  # The median.
    runs: int
    p50_ms: float
    p95_ms: float
    p99_ms: float


@dataclass(frozen=True)
class Throughput:
    """How fast batches go on so many threads."""

    threads: int
    essays_per_second: float
    speedup: float  # Over the first thread count.


def milliseconds(run: Callable[[str], object], text: str) -> float:
    """The time of one call."""
    began = time.perf_counter()
    run(text)
    return 1000 * (time.perf_counter() - began)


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
    return Latency(int(np.median(words)), len(times), *quantiles)


def throughput(
    runs: Mapping[int, Callable[[Sequence[str]], object]],
    essays: Iterator[str],
    seconds: float,
    rounds: int = 5,
) -> list[Throughput]:
    """The thread counts take turns, so that a drifting machine slows all alike."""
    for run in runs.values():
        run(list(islice(essays, _BATCH // 8)))
    done, spent = dict.fromkeys(runs, 0), dict.fromkeys(runs, 0.0)
    for round_ in range(1, rounds + 1):
        for threads, run in runs.items():
            while spent[threads] < seconds * round_ / rounds:
                batch = list(islice(essays, max(_BATCH, 8 * threads)))
                began = time.perf_counter()
                run(batch)
                spent[threads] += time.perf_counter() - began
                done[threads] += len(batch)
    rates = {threads: done[threads] / spent[threads] for threads in runs}
    first = next(iter(rates.values()))
    return [Throughput(n, round(rate, 1), round(rate / first, 2)) for n, rate in rates.items()]
