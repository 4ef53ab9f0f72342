"""The figures of `aes compare`, as a table and as a plot."""

from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np

from aes_sdk.cli.terminal import print_table
from aes_sdk.core.scale import Floats
from aes_trainer.corpus import Corpus
from aes_trainer.experiments.plots import COLOURS, GREY, panels
from aes_trainer.experiments.tables import NOT_RUN
from aes_trainer.figures import qwk_with_interval

WORD_COUNT = "word count"


@dataclass(frozen=True)
class Row:
    """One method's figures, or why it did not run."""

    method: str
    qwk: float | None = None
    qwk_interval: tuple[float, float] | None = None
    training_seconds: float | None = None
    latency_ms: float | None = None
    bundle: str | None = None
    error: str | None = None


def held_out_qwk(corpus: Corpus, scores: Floats) -> tuple[float | None, tuple[float, float] | None]:
    """QWK on the test essays and its interval, or None for what is undefined."""
    figure, interval = qwk_with_interval(corpus.prompts, corpus.test, scores)
    return (figure if interval else None), interval


def print_rows(rows: list[Row], essays: int) -> None:
    """The table for the terminal."""

    def cells(row: Row) -> list[str]:
        interval = "{:.2f} to {:.2f}".format(*row.qwk_interval) if row.qwk_interval else "-"
        figure = NOT_RUN if row.error else "-" if row.qwk is None else f"{row.qwk:.3f}"
        costs = (row.training_seconds, "s"), (row.latency_ms, "ms")
        shown = ("-" if cost is None else f"{cost:,.1f} {unit}" for cost, unit in costs)
        return [row.method, figure, interval, *shown]

    print_table([["method", "QWK", "95% interval", "training", "one essay"], *map(cells, rows)])
    click.echo(
        f"\nJudged on {essays:,} held-out essays. Where intervals overlap widely, the difference "
        "may be chance."
    )


def draw(rows: list[Row], path: Path) -> None:
    """QWK against training time, and against latency."""
    costs = {"training_seconds": "Training, seconds", "latency_ms": "One essay, milliseconds"}
    with panels(path, 1, 2, (10, 4.4)) as axes:
        for panel, (cost, label) in zip(axes, costs.items(), strict=True):
            for index, row in enumerate(rows):
                if row.qwk is None or row.qwk_interval is None:
                    continue
                if getattr(row, cost) is None:
                    panel.axhline(row.qwk, color=GREY, linestyle=":", label=row.method)
                    continue
                reach = np.abs(np.array(row.qwk_interval) - row.qwk)[:, None]
                style = {"color": COLOURS[(index - 1) % len(COLOURS)], "capsize": 3, "fmt": "o"}
                name = row.method.replace("$", r"\$")
                panel.errorbar(getattr(row, cost), row.qwk, reach, label=name, **style)
            panel.set(xscale="log", xlabel=label, ylabel="QWK, with its 95% interval")
            panel.xaxis.set_major_formatter("{x:g}")
            panel.xaxis.set_minor_formatter("")
            low, high = np.log10(panel.get_xlim())
            panel.set_xlim(10 ** np.floor(low), 10 ** np.ceil(high))
