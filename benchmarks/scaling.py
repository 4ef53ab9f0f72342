"""How time grows with threads, references and length. Needs a quiet machine and a bare install."""

import random
from collections.abc import Callable
from functools import partial
from itertools import cycle

import numpy as np
import tokenizers

from aes_sdk import Scale, Scorer
from aes_sdk.cli.bench import throughput
from aes_sdk.core.model.bundle import locate
from benchmarks import common

_PROMPT = "persuade-3"
_REFERENCES = (25, 500, 5000)
_LENGTHS = (1, 2, 5, 10)  # Times the usual length.
_USUAL_WORDS = 400

Runs = dict[str, Callable[[str], object]]


def _medians(runs: Runs, essays: list[str]) -> dict[str, float]:
    return {name: float(np.median(ms)) for name, ms in common.in_turns(runs, essays).items()}


def _against_tokenizing() -> None:
    tokenizer = tokenizers.Tokenizer.from_file(str(locate("fast") / "tokenizer.json"))
    if not hasattr(tokenizer, "compile"):
        raise SystemExit("This needs tokenizers 1.0. Run it in a bare install: .venv-demo.")
    encode = partial(tokenizer.compile().encode, padding=None, truncation=None)
    runs: Runs = {"Tokenizing alone": lambda text: encode(text).ids}
    for label, threads in (("fast", None), ("fast, one thread", 1)):
        runs[label] = partial(Scorer("fast", device="cpu", threads=threads).score, prompt=_PROMPT)
    medians = _medians(runs, common.timed(1500))
    common.print_table(
        [f"tokenizers {tokenizers.__version__}", "Median", "Times slower"],
        [
            [n, f"{ms:.2f} ms", f"{ms / medians['Tokenizing alone']:.1f}"]
            for n, ms in medians.items()
        ],
    )


def _by_threads(model: str) -> list[str]:
    runs = {
        threads: partial(Scorer(model, device="cpu", threads=threads).score_batch, prompt=_PROMPT)
        for threads in (1, 2)
    }
    one, two = throughput(runs, cycle(common.timed(1500)), 15, rounds=15)
    return [f"{one.essays_per_second:,.0f}", f"{two.essays_per_second:,.0f}", f"{two.speedup:.2f}"]


def _by_references(model: str) -> list[str]:
    scorer, train = Scorer(model, device="cpu"), common.everyone(common.load("persuade", "train"))
    for size in _REFERENCES:
        common.teach(scorer, str(size), common.draw(train, size, 0)[0], Scale(1, 6))
    runs: Runs = {str(size): partial(scorer.score, prompt=str(size)) for size in _REFERENCES}
    return [f"{ms:.2f} ms" for ms in _medians(runs, common.timed(300)).values()]


def _by_length(model: str) -> list[str]:
    """Test essays strung together, on one thread."""
    scorer, rng = Scorer(model, device="cpu", threads=1), random.Random(0)
    pool, runs = common.timed(1500), Runs()
    for times in _LENGTHS:
        strung = (" ".join(rng.sample(pool, 40)).split() for _ in range(100))
        essays = {str(n): " ".join(w[: times * _USUAL_WORDS]) for n, w in enumerate(strung)}
        runs[str(times)] = partial(lambda texts, key: scorer.score(texts[key], _PROMPT), essays)
    medians = list(_medians(runs, list(map(str, range(100)))).values())
    return [f"{ms:.1f} ms ({ms / medians[0]:.1f})" for ms in medians]


def main() -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    _against_tokenizing()
    for header, measure in (
        (["Batch, essays a second", "One thread", "Two threads", "Ratio"], _by_threads),
        (["References", *(f"{size:,}" for size in _REFERENCES)], _by_references),
        (["Words", *(f"{times * _USUAL_WORDS:,}" for times in _LENGTHS)], _by_length),
    ):
        common.print_table(header, [[model, *measure(model)] for model in common.SHIPPED])


if __name__ == "__main__":
    main()
