"""`aes prompt suggest` against a random pick, in classes of 120 essays."""

import click
import numpy as np

from aes_sdk import Scale, Scorer
from aes_sdk.core.metrics import fisher_mean
from aes_sdk.core.scoring.suggest import suggest_essays
from aes_sdk.lms.graded.reading import Graded
from benchmarks import common

_CLASS, _DRAWS = 120, 10


def _compare(
    scorer: Scorer, pool: list[Graded], tested: list[Graded], scale: Scale, count: int
) -> list[float]:
    """Both picks are tested on the same essays, from outside the class."""
    chosen = suggest_essays(
        common.texts(pool), count, scorer._engine.bundle, scorer._engine.workers
    )
    figures = []
    for references in (pool[:count], [pool[at] for at in chosen]):
        common.teach(scorer, "own", references, scale)
        figures.append(common.agreement(tested, scorer.score_batch(common.texts(tested), "own")))
    return figures


@click.command(help=__doc__)
def main() -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    scorer = common.remembering_scorer()
    train, scales = common.load("asap", "train"), common.scales("asap")
    held_out = common.load("asap", "validation", "test")
    ellipse = common.everyone(common.load("ellipse", "sample"))
    rows = []
    for count in (10, 25):
        draws: dict[str, list[list[float]]] = {"ASAP": [], "ELLIPSE": []}
        for seed in range(_DRAWS):
            prompts = [
                _compare(scorer, common.draw(e, _CLASS, seed)[0], held_out[p], scales[p], count)
                for p, e in train.items()
            ]
            draws["ASAP"].append([fisher_mean(column) for column in zip(*prompts, strict=True)])
            pool, rest = common.draw(ellipse, _CLASS, seed)
            draws["ELLIPSE"].append(_compare(scorer, pool, rest, common.ELLIPSE_SCALE, count))
        for corpus, figures in draws.items():
            gains = np.diff(figures, axis=1)
            gain = f"{gains.mean():+.3f} ± {gains.std(ddof=1) / np.sqrt(_DRAWS):.3f}"
            rows.append([corpus, count, *np.mean(figures, axis=0), gain])
    common.print_table(["Corpus", "Graded", "Random", "Suggested", "Gain ± standard error"], rows)


if __name__ == "__main__":
    main()
