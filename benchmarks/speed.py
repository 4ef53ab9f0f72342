"""Latency against DistilBERT in PyTorch, cold start, memory and size. Needs a quiet machine."""

import json
import subprocess
import sys
import time
from collections.abc import Callable

import click
import numpy as np
import tokenizers
import torch
import transformers

from aes_sdk import Scorer
from aes_sdk.model.bundle import locate
from aes_sdk.model.cpus import available_cpus
from benchmarks import common

_DISTILBERT = "distilbert/distilbert-base-uncased"
_PROMPT = "persuade-3"
# VmHWM, as ru_maxrss would count this parent's PyTorch too.
_COLD_START = """
import json, re, sys, time
text = sys.stdin.read()
start = time.perf_counter()
from aes_sdk import Scorer
Scorer(sys.argv[1]).score(text, sys.argv[2] or None)
seconds = time.perf_counter() - start
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(json.dumps([seconds, int(peak) * 1024 / 1e6]))
"""


def _distilbert() -> Callable[[str], object]:
    transformers.logging.set_verbosity_error()
    tokenizer = transformers.AutoTokenizer.from_pretrained(_DISTILBERT)
    model = transformers.AutoModel.from_pretrained(_DISTILBERT).eval()

    @torch.inference_mode()
    def run(text: str) -> object:
        return model(**tokenizer(text, truncation=True, max_length=512, return_tensors="pt"))

    return run


def _milliseconds(run: Callable[[str], object], essays: list[str]) -> list[float]:
    time.sleep(0.5)  # Lets the other system's threads stop spinning.
    run(essays[0])
    times = []
    for essay in essays:
        start = time.perf_counter()
        run(essay)
        times.append(1000 * (time.perf_counter() - start))
    return times


def _cold_start(text: str, prompt: str) -> list[str]:
    command = [sys.executable, "-c", _COLD_START, common.MODEL, prompt]
    runs = [json.loads(subprocess.check_output(command, input=text, text=True)) for _ in range(5)]
    seconds, megabytes = np.median(runs, axis=0)
    return [prompt or "none", f"{seconds:.2f} s", f"{megabytes:.0f} MB"]


@click.command(help=__doc__)
@click.option("--essays", "count", default=150, show_default=True)
def main(count: int) -> None:
    essays = common.texts(
        common.draw(common.everyone(common.load("persuade", "test")), count, 0)[0]
    )
    cores = available_cpus()
    torch.set_num_threads(cores)
    scorer, single = (
        Scorer(common.MODEL, device="cpu"),
        Scorer(common.MODEL, device="cpu", threads=1),
    )
    systems: dict[str, Callable[[str], object]] = {
        "DistilBERT in PyTorch, cut at 512 tokens": _distilbert(),
        "aes-sdk": lambda text: scorer.score(text, _PROMPT),
        "aes-sdk, one thread": lambda text: single.score(text, _PROMPT),
    }
    times: dict[str, list[float]] = {name: [] for name in systems}
    for start in range(0, count, 25):  # In turns, so that a drifting machine slows all alike.
        for name, run in systems.items():
            times[name] += _milliseconds(run, essays[start : start + 25])
    slowest = np.median(next(iter(times.values())))
    print(f"{cores} cores, {count} essays, tokenizers {tokenizers.__version__}\n")
    common.print_table(
        ["One essay", "Median", "95th percentile", "Times faster"],
        [
            [name, *(f"{ms:.1f} ms" for ms in np.quantile(own, [0.5, 0.95])),
             f"{slowest / np.median(own):.1f}"]
            for name, own in times.items()
        ],
    )  # fmt: skip

    began = time.perf_counter()
    scorer.score_batch(essays, _PROMPT)
    print(f"Batch: {count / (time.perf_counter() - began):.0f} essays a second\n")
    rows = [_cold_start(essays[0], prompt) for prompt in ("", _PROMPT)]
    common.print_table(["Prompt", "Import, load and first score", "Peak resident"], rows)
    print(f"Bundle: {sum(f.stat().st_size for f in locate(common.MODEL).iterdir()) / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
