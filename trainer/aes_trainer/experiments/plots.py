"""The look that all plots share."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure as Canvas

from aes_sdk.core.system.files import atomic_path
from aes_trainer.experiments.tables import NOT_RUN, Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
GREY = "#8a8a8a"


@contextmanager
def panels(path: Path, rows: int, columns: int, size: tuple[float, float]) -> Iterator[list[Any]]:
    """Yield the axes to draw on, then save them as a PNG with one legend."""
    canvas = Canvas(figsize=size, layout="constrained")
    axes = list(canvas.subplots(rows, columns, squeeze=False).flat)
    yield axes
    legend: dict[str, Any] = {}
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
        handles, labels = panel.get_legend_handles_labels()
        legend |= dict(zip(labels, handles, strict=True))
        if not panel.has_data():
            panel.text(0.5, 0.5, NOT_RUN, ha="center", color=GREY, transform=panel.transAxes)
    if legend:
        place: dict[str, Any] = {"loc": "outside lower center", "ncols": min(len(legend), 4)}
        canvas.legend(list(legend.values()), list(legend), frameon=False, **place)
    with atomic_path(path) as scratch:
        canvas.savefig(scratch, format="png", dpi=100)


def dots(panel: Any, places: Sequence[str], series: Mapping[str, Sequence[Figure]]) -> None:
    """QWK for each place, a colour for each series. Word count is grey."""
    for index, (name, figures) in enumerate(series.items()):
        if any(figure is not None for figure in figures):
            offset = 0.6 * (index + 0.5) / len(series) - 0.3
            colour = GREY if name.startswith("Word count") else COLOURS[index % len(COLOURS)]
            values = np.array(figures, dtype=float)
            panel.plot(np.arange(len(places)) + offset, values, "o", color=colour, label=name)
    panel.set_xticks(range(len(places)), places, parse_math=False)
    panel.set_xticks(np.arange(len(places) + 1) - 0.5, minor=True)
    panel.tick_params(axis="x", which="both", length=0)
    panel.grid(axis="x", which="minor", color="#e6e6e6")
    panel.set_ylabel("QWK")
