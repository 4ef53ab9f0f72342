"""How far the GPU's path moves scores. Without CUDA, its graph and batches run on the CPU."""

import time

import numpy as np

from aes_sdk import Result, Scorer
from aes_sdk.core.metrics import fisher_mean
from aes_sdk.core.model.cuda import BatchedEncoder, float_graph
from aes_sdk.core.model.encoder import Encoder
from aes_sdk.core.model.manifest import ENCODER
from aes_sdk.core.model.runtime import Session
from benchmarks import common


def _batching(model: str) -> Scorer:
    scorer = Scorer(model)
    encoder = scorer._engine.bundle.model
    assert isinstance(encoder, Encoder)
    if not encoder.batches:
        encoder._cuda = BatchedEncoder(Session(float_graph(scorer._engine.bundle.folder / ENCODER)))
    return scorer


def _score(scorer: Scorer) -> tuple[list[Result], float, float]:
    """The results on the test split, their QWK, and the essays a second."""
    test, began = common.load("persuade", "test"), time.perf_counter()
    results = {name: scorer.score_batch(common.texts(some), name) for name, some in test.items()}
    flat = [result for some in results.values() for result in some]
    rate = len(flat) / (time.perf_counter() - began)
    return flat, fisher_mean(common.agreement(test[name], results[name]) for name in test), rate


def main() -> None:
    """Measure, and print the table of docs/developers/gpu.md."""
    rows = []
    for model in common.SHIPPED:
        batching = _batching(model)
        (before, old_qwk, old_rate), (after, qwk, rate) = map(
            _score, (Scorer(model, device="cpu"), batching)
        )
        print(f"{model}: {rate:.0f} essays a second on {batching._engine.bundle.model.provider}, "
              f"against {old_rate:.0f} on the CPU's path")  # fmt: skip
        moves, pairs = (
            np.abs(common.raws(after) - common.raws(before)),
            list(zip(before, after, strict=True)),
        )
        rows.append(
            [model, f"{moves.mean():.4f}", f"{moves.max():.4f}",
             f"{np.mean([a.score != b.score for a, b in pairs]):.1%}",
             f"{np.mean([a.flags != b.flags for a, b in pairs]):.1%}", f"{qwk - old_qwk:+z.3f}"]
        )  # fmt: skip
    header = [
        "Model",
        "Mean move of `raw`",
        "Largest",
        "Other score",
        "Other flags",
        "Change in QWK",
    ]
    common.print_table(header, rows)


if __name__ == "__main__":
    main()
