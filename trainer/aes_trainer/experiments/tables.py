"""Markdown tables of results. A figure with any cell missing says so."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from aes_sdk.core.metrics import fisher_mean
from aes_trainer.configure import used
from aes_trainer.settings import CARD, Settings

NOT_RUN = "not run"
Figure = float | None  # None if it was not run, and NaN if it is undefined.


def mean_of(
    figures: Iterable[Figure], mean: Callable[[list[float]], float] = fisher_mean
) -> Figure:
    """None if any of them has not run."""
    listed = list(figures)
    known = [figure for figure in listed if figure is not None]
    if len(known) < len(listed):
        return None
    return mean(known) if known else math.nan


def plain_mean(figures: Iterable[Figure]) -> Figure:
    """Without Fisher's z-transformation."""
    return mean_of(figures, lambda known: float(np.mean(known)))


def shown(value: object) -> str:
    """A value as a table's cell."""
    if value is None:
        return NOT_RUN
    if isinstance(value, float):
        return "-" if math.isnan(value) else f"{value:z.3f}"
    return " ".join(str(value).split()).replace("|", "\\|").replace("<", "\\<")


def published(value: float | None) -> str:
    """With the papers' two decimals."""
    return "" if value is None else f"{value:.2f}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """In Markdown."""
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(map(shown, row))} |" for row in lines)


def settings_table(systems: dict[str, list[Settings]]) -> str:
    """Each system's settings. Where its cells differ, all their values."""
    rows = []
    for system, cells in systems.items():
        values = {
            name: list(dict.fromkeys(str(used(cell)[name]) for cell in cells))
            for name in used(cells[0])
            if name not in CARD
        }
        listed = (f"{name} {' or '.join(options)}" for name, options in values.items())
        rows.append([system, ", ".join(listed)])
    return table(["System", "Settings"], rows)
