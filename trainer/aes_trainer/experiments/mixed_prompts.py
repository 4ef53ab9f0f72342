"""Bexte et al., Figure 3: QWK as the same number of essays comes from more and more prompts."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from aes_trainer.experiments.cells import Cell, Results
from aes_trainer.experiments.datasets import Dataset, prompt_combinations
from aes_trainer.experiments.plan import Experiment
from aes_trainer.experiments.plots import COLOURS, GREY, panels
from aes_trainer.experiments.single_prompt import single_cell
from aes_trainer.experiments.tables import Figure, mean_of, table
from aes_trainer.methods.similarity import FIRST_ROWS

_WORD_COUNT = "word count"
_STYLES = {
    "generalize": (COLOURS[0], "-"),
    "standard": (COLOURS[1], "--"),
    FIRST_ROWS: (COLOURS[2], "-."),
    _WORD_COUNT: (GREY, ":"),
}


class _Curve(NamedTuple):
    title: str
    dataset: Dataset
    names: list[str]
    pairings: Sequence[str]


def mixed_place(dataset: Dataset, names: Sequence[str]) -> str:
    """The place of a cell that trains on these prompts, such as `asap-1+4`."""
    return f"{dataset.name}-{'+'.join(name.removeprefix(f'{dataset.name}-') for name in names)}"


class MixedPrompts(Experiment):
    """`aes experiment mixed-prompts`."""

    def cells(self) -> Iterator[Cell]:
        """Each kind of pairing, on combinations of every size."""
        for curve in self._curves():
            for size in range(1, len(curve.names) + 1):
                for names in prompt_combinations(curve.names, size):
                    yield from (self._cell(curve, names, pairing) for pairing in curve.pairings)

    def report(self, results: Results, picture: Path) -> Iterator[str]:
        """QWK within the training prompts and across to the others, by their number."""
        yield (
            "# Mixed prompts\n\nBexte et al. (2025), Figure 3. Test QWK at a constant number of "
            "essays and pairs: Fisher-z means over the prompts, then over at most ten "
            f"combinations. `{FIRST_ROWS}` is standard pairing as the published code does it, from "
            "the essays of the first prompt alone."
        )
        with panels(picture, 2, 4, (13, 6.4)) as axes:
            for column, curve in enumerate(self._curves()):
                sizes = range(1, len(curve.names) + 1)
                lines = {
                    (side, system): [self._point(results, curve, n, system, side) for n in sizes]
                    for side in ("within", "cross")
                    for system in (*curve.pairings, _WORD_COUNT)
                }
                yield f"## {curve.title}"
                header = ["Prompts", *(f"{side.title()}: {system}" for side, system in lines)]
                yield table(header, zip(sizes, *lines.values(), strict=True))
                for (side, system), figures in lines.items():
                    panel = axes[column + 4 * (side == "cross")]
                    _draw(panel, system, figures)
                    panel.set_title(f"{curve.title}: {side}", fontsize=10)

    def _curves(self) -> Iterator[_Curve]:
        persuade, asap, both = self.plan.persuade, self.plan.asap, ("generalize", "standard")
        yield _Curve("ASAP", asap, asap.names, (*both, FIRST_ROWS))
        yield _Curve("PERSUADE", persuade, persuade.names, (*both, FIRST_ROWS))
        for task, names in persuade.by_task.items():
            yield _Curve(f"PERSUADE {task}", persuade, names, both)

    def _cell(self, curve: _Curve, names: Sequence[str], pairing: str) -> Cell:
        dataset = curve.dataset
        if len(names) == 1:
            return single_cell(self.plan, dataset, "similarity", names[0])
        settings = replace(self.plan.similarity(dataset, "standard"), pairing=pairing)
        task = partial(dataset.mixed, names)
        return Cell(pairing, mixed_place(dataset, names), settings, dataset, task)

    def _point(self, results: Results, curve: _Curve, size: int, system: str, side: str) -> Figure:
        pairing, measure = ("standard", "word_count") if system == _WORD_COUNT else (system, "qwk")
        figures = []
        for names in prompt_combinations(curve.names, size):
            tested = [n for n in curve.dataset.names if (n in names) == (side == "within")]
            if not tested:
                return math.nan
            outcome = results.get(self._cell(curve, names, pairing))
            figures.append(mean_of(outcome[measure][n] for n in tested) if outcome else None)
        return mean_of(figures)


def _draw(panel: Any, system: str, figures: list[Figure]) -> None:
    values, (colour, line) = np.array(figures, dtype=float), _STYLES[system]
    sizes = range(1, len(values) + 1)
    if not np.isnan(values).all():
        panel.plot(sizes, values, line, marker=".", color=colour, label=system)
    panel.set(xlabel="Prompts in training", ylabel="QWK", xticks=sizes[:: 1 + len(sizes) // 10])
