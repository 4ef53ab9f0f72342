"""QWK and interval coverage against the number of graded essays, on foreign corpora."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, stdev

import click
import numpy as np

from aes_sdk import Scale, Scorer
from aes_sdk.core.metrics import fisher_mean, qwk, word_count_scores
from aes_sdk.lms.graded.reading import Graded
from benchmarks import common
from benchmarks.common import human, texts, word_counts

SIZES = (3, 10, 25, 100, 500)
_DRAWS = 10
_COLOURS = {"ASAP": "#2563b4", "ELLIPSE": "#c77700"}

Task = tuple[list[Graded], list[Graded], Scale]


@dataclass(frozen=True)
class Point:
    """One point of the curve."""

    qwk: float
    spread: float  # Between draws.
    word_count: float
    coverage: float
    claim_holds: float  # How often the prompt's own 95% interval held its held-out QWK.


def tasks(corpus: str, size: int, seed: int) -> Iterator[Task]:
    """References, essays to test on, and the scale, for each prompt."""
    if corpus == "ELLIPSE":
        essays = common.everyone(common.load("ellipse", "sample"))
        yield *common.draw(essays, size, seed), common.ELLIPSE_SCALE
        return
    held_out, scales = common.load("asap", "validation", "test"), common.scales("asap")
    for index, (name, essays) in enumerate(common.load("asap", "train").items()):
        yield common.draw(essays, size, 100 * seed + index)[0], held_out[name], scales[name]


def _measure(scorer: Scorer, corpus: str, size: int) -> Point:
    means, baselines, covered, claims = [], [], [], []
    for seed in range(_DRAWS):
        figures, counted = [], []
        for references, essays, scale in tasks(corpus, size, seed):
            low, high = common.teach(scorer, "unit", references, scale) or (-1, 1)
            results = scorer.score_batch(texts(essays), "unit")
            figures.append(common.agreement(essays, results))
            claims.append(low <= figures[-1] <= high)
            covered += common.covered(essays, results)
            known = word_counts(references), human(references)
            counted.append(
                qwk(human(essays), word_count_scores(*known, word_counts(essays), scale))
            )
        means.append(fisher_mean(figures))
        baselines.append(fisher_mean(counted))
    mean, baseline = fmean(means), fmean(baselines)
    return Point(mean, stdev(means), baseline, fmean(covered), fmean(claims))


def _plot(curves: dict[str, list[Point]], path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for corpus, points in curves.items():
        mean, spread, counted = np.array([(p.qwk, p.spread, p.word_count) for p in points]).T
        colour = _COLOURS[corpus]
        axes.plot(SIZES, mean, "o-", color=colour, label=corpus)
        axes.fill_between(SIZES, mean - spread, mean + spread, color=colour, alpha=0.15, lw=0)
        axes.plot(SIZES, counted, "--", color=colour, label=f"{corpus}, word count alone")
    axes.set(
        xscale="log", xlabel="Graded essays", ylabel="QWK with the human scores", ylim=(0, 0.9)
    )
    axes.set_xticks(SIZES, list(map(str, SIZES)))
    axes.set_title("Mean of 10 random draws; the band is one standard deviation", fontsize=10)
    axes.minorticks_off()
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize=9)
    figure.savefig(path, dpi=130)


@click.command(help=__doc__)
@click.option("--picture", help="Draw the curves into this file.")
def main(picture: str | None) -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    scorer = common.remembering_scorer()
    curves = {}
    for corpus in _COLOURS:
        points = curves[corpus] = [_measure(scorer, corpus, size) for size in SIZES]
        common.print_table(
            [f"{corpus}, graded essays", *SIZES],
            [
                ["QWK", *(p.qwk for p in points)],
                ["Its standard deviation between draws", *(p.spread for p in points)],
                ["Word count alone", *(p.word_count for p in points)],
                ["Human score in the 80% interval", *(f"{p.coverage:.1%}" for p in points)],
                ["QWK in the reported 95% interval", *(f"{p.claim_holds:.0%}" for p in points)],
            ],
        )
    if picture:
        _plot(curves, picture)


if __name__ == "__main__":
    main()
