"""Five-fold runs on ASAP, one model for each prompt and fold."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from aes_trainer.configure import uses
from aes_trainer.experiments.cells import Cell, Outcome, Results
from aes_trainer.experiments.datasets import FOLDS, Dataset
from aes_trainer.experiments.plan import Experiment
from aes_trainer.experiments.plots import dots, panels
from aes_trainer.experiments.tables import Figure, mean_of, plain_mean, shown, table
from aes_trainer.settings import Settings

_NPCR = 0.817


class FoldRuns:
    """One system's cells on some prompts."""

    def __init__(
        self, system: str, settings: Settings, asap: Dataset, names: Sequence[str]
    ) -> None:
        validates = uses(settings, "epochs")
        self.cells = {
            name: [
                Cell(
                    system,
                    f"{name}-fold-{k}",
                    settings,
                    asap,
                    partial(asap.fold, name, k, validates),
                )
                for k in range(FOLDS)
            ]
            for name in names
        }

    def __iter__(self) -> Iterator[Cell]:
        return (cell for cells in self.cells.values() for cell in cells)

    def outcomes(self, results: Results) -> dict[str, list[Outcome]]:
        """For each prompt, those of the folds that have run."""
        return {
            name: [outcome for cell in cells if (outcome := results.get(cell))]
            for name, cells in self.cells.items()
        }

    def means(self, results: Results, measure: str = "qwk") -> list[Figure]:
        """For each prompt whose folds have all run."""
        return [
            plain_mean(outcome[measure][name] for outcome in outcomes)
            if len(outcomes) == FOLDS
            else None
            for name, outcomes in self.outcomes(results).items()
        ]

    def row(self, results: Results, measure: str = "qwk") -> list[object]:
        """Each prompt's mean, which says if only some folds have run, then the mean of all."""
        row: list[object] = []
        for name, outcomes in self.outcomes(results).items():
            mean = plain_mean(outcome[measure][name] for outcome in outcomes) if outcomes else None
            partial_run = 0 < len(outcomes) < FOLDS
            row.append(f"{shown(mean)} ({len(outcomes)} of {FOLDS} folds)" if partial_run else mean)
        return [*row, plain_mean(self.means(results, measure))]


class FiveFold(Experiment):
    """`aes experiment five-fold`."""

    def cells(self) -> Iterator[Cell]:
        """The recipe `best` on every prompt and fold."""
        return iter(self._runs())

    def report(self, results: Results, picture: Path) -> Iterator[str]:
        """Each prompt's mean over its folds, beside word count."""
        runs, names = self._runs(), self.plan.asap.names
        measures = {"Our best recipe": "qwk", "Word count alone": "word_count"}
        yield (
            "# Five folds of ASAP\n\nTest QWK on the folds of Taghipour and Ng (2016): three to "
            f"train on, one to validate, one to test. The published record is {_NPCR} (NPCR, Xie "
            "et al. 2022)."
        )
        yield table(
            ["System", *names, "Mean", "Fisher-z mean"],
            (
                [label, *runs.row(results, measure), mean_of(runs.means(results, measure))]
                for label, measure in measures.items()
            ),
        )
        with panels(picture, 1, 1, (8, 4)) as (panel,):
            dots(panel, names, {k: runs.means(results, measure) for k, measure in measures.items()})

    def _runs(self) -> FoldRuns:
        return FoldRuns("best", self.plan.settings("best"), self.plan.asap, self.plan.asap.names)
