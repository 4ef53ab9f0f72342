"""Mayfield and Black, Tables 1 and 2 and Figure 2: what fine-tuning gains, and what it costs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from aes_sdk.cli.terminal import warn
from aes_trainer.experiments.cells import Cell, Outcome, Results
from aes_trainer.experiments.datasets import FOLDS
from aes_trainer.experiments.folds import FoldRuns
from aes_trainer.experiments.plan import Experiment
from aes_trainer.experiments.plots import COLOURS, panels
from aes_trainer.experiments.tables import NOT_RUN, published, table
from aes_trainer.settings import Settings

_PROMPTS = [f"asap-{number}" for number in range(2, 7)]
_LABELS = {
    "ngram-no-tags": "N-grams without tags",
    "ngram": "N-grams",
    "glove": "Word vectors",
    "bert-features": "BERT features",
    "distilbert": "DistilBERT, 1-cycle",
    "bert-1-cycle": "BERT, 1-cycle",
    "bert-cyclical": "BERT, cyclical",
    "bert-two-rate": "BERT, two-rate",
}
_PUBLISHED_QWK = {
    "ngram": (0.71, 0.71, 0.78, 0.80, 0.79),
    "glove": (0.42, 0.41, 0.60, 0.49, 0.36),
    "bert-features": (0.61, 0.59, 0.75, 0.75, 0.74),
    "distilbert": (0.65, 0.70, 0.82, 0.81, 0.79),
    "bert-1-cycle": (0.64, 0.71, 0.82, 0.81, 0.79),
    "bert-cyclical": (0.66, 0.70, 0.80, 0.80, 0.79),
}
_PUBLISHED_SECONDS = {
    "ngram": "82 / 27 / 2",
    "glove": "93 / 6 / 1",
    "bert-features": "213 / 10 / 1",
    "distilbert": "0 / 1,972 / 108",
    "bert-1-cycle": "0 / 2,956 / 192",
    "bert-cyclical": "0 / 11,309 / 210",
}
_ONE_CYCLE = ("bert-1-cycle", "distilbert")
_SMALL_PLACE, _SMALL_BERT_EPOCHS = "asap-4-fold-0", 3


class Mayfield(Experiment):
    """`aes experiment mayfield`."""

    def cells(self) -> Iterator[Cell]:
        """Scaled down, only one fold of one prompt is fine-tuned."""
        if not self.plan.vectors:
            warn("Without --vectors, the row of word vectors is not run.")
        for system, runs in self._runs().items():
            for cell in runs:
                small = system in _ONE_CYCLE and cell.place == _SMALL_PLACE
                if self.plan.full or small or not cell.settings.fine_tune:
                    yield cell

    def report(self, results: Results, picture: Path) -> Iterator[str]:
        """QWK, seconds, and both by epoch."""
        runs = self._runs()
        vectors = Path(self.plan.vectors or "").name
        yield (
            "# Classical models against fine-tuning\n\nMayfield and Black (2020), on five folds of "
            "ASAP 2 to 6. Fine-tuning holds one fold out to validate on, and the other models "
            f"train on all four.{f' The word vectors are `{vectors}`.' if vectors else ''}"
        )
        yield "## Table 1: test QWK"
        yield table(["System", *_PROMPTS, "Mean"], self._qwk_rows(runs, results))
        yield (
            "## Table 2: seconds\n\nSums over the cells that ran, with each essay's features "
            "counted once. On a CPU they are processor time. The paper's are for all 25 cells on a "
            "P100."
        )
        yield table(
            ["System", "Cells", "Features", "Training", "Prediction", "Total", "Published"],
            (
                [label, *_seconds(runs.get(system), results), _PUBLISHED_SECONDS.get(system, "")]
                for system, label in _LABELS.items()
            ),
        )
        yield "## Figure 2: by epoch\n\nMeans over the folds that ran."
        rows = []
        with panels(picture, 2, 2, (9, 6.4)) as axes:
            for column, system in enumerate(_ONE_CYCLE):
                axes[column].set(title=_LABELS[system], ylabel="Validation QWK")
                axes[column + 2].set(xlabel="Epoch", ylabel="Seconds of training")
                for name, outcomes in runs[system].outcomes(results).items():
                    if outcomes:
                        curves = _draw(axes[column::2], name, outcomes)
                        rows += [[_LABELS[system], name, *epoch] for epoch in curves]
        header = ["System", "Prompt", "Epoch", "Validation QWK", "Seconds"]
        yield table(header, rows) if rows else NOT_RUN.capitalize()

    def _runs(self) -> dict[str, FoldRuns]:
        plan = self.plan
        epochs = None if plan.full else _SMALL_BERT_EPOCHS
        systems: dict[str, Settings] = {
            "ngram-no-tags": plan.settings(None, method="ngram"),
            "ngram": plan.settings(None, method="ngram", tags=True),
        }
        if plan.vectors:
            systems["glove"] = plan.settings(None, method="glove", vectors=plan.vectors)
        systems |= {
            "bert-features": plan.settings(None, method="bert-features"),
            "distilbert": plan.settings("mayfield-distilbert"),
            "bert-1-cycle": plan.settings("mayfield-1-cycle", epochs=epochs),
            "bert-cyclical": plan.settings("mayfield-cyclical"),
            "bert-two-rate": plan.settings("mayfield-two-rate"),
        }
        return {
            name: FoldRuns(name, settings, plan.asap, _PROMPTS)
            for name, settings in systems.items()
        }

    def _qwk_rows(self, runs: dict[str, FoldRuns], results: Results) -> Iterator[list[object]]:
        for system, label in _LABELS.items():
            if figures := _PUBLISHED_QWK.get(system):
                yield [f"{label}, published", *map(published, figures), float(np.mean(figures))]
            yield [label, *(runs[system].row(results) if system in runs else [None] * 6)]
        yield ["Word count alone", *runs["ngram-no-tags"].row(results, "word_count")]


def _seconds(runs: FoldRuns | None, results: Results) -> list[object]:
    by_prompt = runs.outcomes(results) if runs else {}
    outcomes = [outcome for folds in by_prompt.values() for outcome in folds]
    cells = f"{len(outcomes)} of {FOLDS * len(_PROMPTS)}"
    if not outcomes:
        return [cells, *[None] * 4]
    sums = np.sum([outcome["seconds"] for outcome in outcomes], axis=0)
    return [cells, *(f"{seconds:,.1f}" for seconds in (*sums, sums.sum()))]


def _draw(axes: list[Any], name: str, outcomes: list[Outcome]) -> list[tuple[int, float, str]]:
    qwks, seconds = (
        np.mean([outcome[curve] for outcome in outcomes], axis=0)
        for curve in ("epoch_qwks", "epoch_seconds")
    )
    epochs, colour = range(1, len(qwks) + 1), COLOURS[_PROMPTS.index(name)]
    for panel, values in zip(axes, (qwks, seconds), strict=True):
        panel.plot(epochs, values, "o-", color=colour, label=name)
        panel.set_xticks(epochs)
    return list(zip(epochs, qwks.tolist(), (f"{s:,.0f}" for s in seconds), strict=True))
