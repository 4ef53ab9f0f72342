"""Leave one prompt out on ASAP: train on seven prompts, and test on all essays of the eighth."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from aes_sdk.core.scale import Floats
from aes_trainer.experiments.cells import Cell, Outcome, Results
from aes_trainer.experiments.datasets import Task
from aes_trainer.experiments.plan import Experiment
from aes_trainer.experiments.plots import dots, panels
from aes_trainer.experiments.tables import Figure, mean_of, plain_mean, table
from aes_trainer.figures import prompt_qwks
from aes_trainer.model import Fitted

_PMAES = 0.687
_SYSTEMS = {
    "best": "Our best recipe",
    "generalize": "Similarity, generalize",
    "standard": "Similarity, standard",
}


def _rescaled_qwks(fitted: Fitted, task: Task, predicted: Floats) -> Outcome:
    """QWK with the predictions rescaled to the mean and spread of the training scores."""
    train = task.corpus.train
    sources = [train.scores[train.of_prompt(index)] for index in range(len(task.corpus.prompts))]
    mean, spread = np.mean([(scores.mean(), scores.std()) for scores in sources], axis=0)
    lengths = np.log1p([len(text.split()) for text in task.test.texts])
    return {
        f"{name}_curved": prompt_qwks(
            task.prompts,
            task.test,
            mean + spread * (values - values.mean()) / max(values.std(), 1e-9),
        )
        for name, values in (("qwk", predicted), ("word_count", lengths))
    }


class LeaveOneOut(Experiment):
    """`aes experiment leave-one-out`."""

    def cells(self) -> Iterator[Cell]:
        """Each system without each prompt."""
        return (self._cell(system, name) for system in _SYSTEMS for name in self.plan.asap.names)

    def report(self, results: Results, picture: Path) -> Iterator[str]:
        """QWK without the target's unlabelled essays, and with them."""
        names = self.plan.asap.names

        def row(system: str, measure: str) -> list[Figure]:
            by_prompt = {name: results.get(self._cell(system, name)) for name in names}
            return [
                outcome[measure][name] if outcome else None for name, outcome in by_prompt.items()
            ]

        yield (
            "# Leave one prompt out\n\nQWK on all essays of the ASAP prompt that was left out. The "
            f"best published mean found is {_PMAES} (PMAES, Chen and Li 2023), which also sees the "
            "target's essays without their scores. So does the second table: it moves each "
            "target's predictions to the mean and spread that the training prompts' scores have."
        )
        sides = {"": "Each essay on its own", "_curved": "With the target's unlabelled essays"}
        with panels(picture, 1, 2, (11, 4.2)) as axes:
            for panel, (ending, title) in zip(axes, sides.items(), strict=True):
                rows = {label: row(system, f"qwk{ending}") for system, label in _SYSTEMS.items()}
                rows["Word count alone"] = row("best", f"word_count{ending}")
                yield f"## {title}"
                yield table(
                    ["System", *names, "Mean", "Fisher-z mean"],
                    (
                        [label, *qwks, plain_mean(qwks), mean_of(qwks)]
                        for label, qwks in rows.items()
                    ),
                )
                dots(panel, [name.rpartition("-")[2] for name in names], rows)
                panel.set(title=title, xlabel="Prompt left out", ylim=(0, 0.9))

    def _cell(self, system: str, name: str) -> Cell:
        plan, asap = self.plan, self.plan.asap
        settings = plan.settings("best") if system == "best" else plan.similarity(asap, system)
        task = partial(asap.without, name)
        return Cell(system, f"without-{name}", settings, asap, task, _rescaled_qwks)
