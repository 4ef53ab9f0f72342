"""Bexte et al., Tables 2 and 3: train on one prompt, and test on it and on every other."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from aes_sdk.core.metrics import qwk
from aes_sdk.core.scale import Floats
from aes_trainer.experiments.cells import Cell, Outcome, Results
from aes_trainer.experiments.datasets import TASKS, Dataset, Task
from aes_trainer.experiments.plan import Experiment, Plan
from aes_trainer.experiments.plots import dots, panels
from aes_trainer.experiments.tables import Figure, mean_of, published, table
from aes_trainer.methods.classes import binned
from aes_trainer.model import Fitted

_COLUMNS = ("Within", "Cross: all", "Cross: integrated", "Cross: independent")
_GROUPS = (*TASKS, "all")
_SYSTEMS = {"similarity": "Similarity", "instance": "Instance", "best": "Our best recipe"}
# Table 3, by the training prompts' group.
_PUBLISHED = {
    ("persuade", "similarity"): [(.74, .57, .58, .56), (.77, .62, .53, .69), (.75, .60, .56, .63)],
    ("persuade", "instance"): [(.76, .57, .59, .55), (.77, .62, .55, .69), (.76, .60, .57, .64)],
    ("asap", "similarity"): [(.78, .46, .51, .42), (.76, .42, .40, .44), (.77, .44, .46, .43)],
    ("asap", "instance"): [(.80, .40, .56, .26), (.60, .27, .23, .33), (.71, .33, .41, .29)],
}  # fmt: skip


def single_cell(plan: Plan, dataset: Dataset, system: str, prompt: str) -> Cell:
    """The system, trained on this prompt alone and tested on all."""
    settings = {
        "similarity": lambda: plan.similarity(dataset, "standard"),
        "instance": lambda: plan.instance(dataset),
        "best": lambda: plan.settings("best"),
    }[system]()
    measure = _qwk_of_bins if settings.bins else None
    return Cell(system, prompt, settings, dataset, partial(dataset.mixed, [prompt]), measure)


def _qwk_of_bins(fitted: Fitted, task: Task, predicted: Floats) -> Outcome:
    """With bins the paper compares bins, on both sides."""
    human, system = (binned(s, fitted.model.settings.bins) for s in (task.test.scores, predicted))
    members = {prompt.name: task.test.of_prompt(index) for index, prompt in enumerate(task.prompts)}
    return {"qwk": {name: qwk(human[essays], system[essays]) for name, essays in members.items()}}


class SinglePrompt(Experiment):
    """`aes experiment single-prompt`."""

    def cells(self) -> Iterator[Cell]:
        """Each system on each prompt of both corpora."""
        for dataset in (self.plan.asap, self.plan.persuade):
            for system in _SYSTEMS:
                yield from (single_cell(self.plan, dataset, system, p) for p in dataset.names)

    def report(self, results: Results, picture: Path) -> Iterator[str]:
        """Means beside the published ones, then each training prompt's figures."""
        yield (
            "# Single prompts\n\nBexte et al. (2025), Tables 2 and 3. Test QWK, with Fisher-z "
            "means. On ASAP the instance classifier is judged on four bins, as in the paper."
        )
        with panels(picture, 2, 2, (11, 7)) as axes:
            for index, dataset in enumerate((self.plan.persuade, self.plan.asap)):
                rows = {
                    label: self._rows(results, dataset, system, "qwk")
                    for system, label in _SYSTEMS.items()
                } | {"Word count alone": self._rows(results, dataset, "similarity", "word_count")}
                yield f"## {dataset.name.upper()}"
                header = ["Trained on", "System", *_COLUMNS]
                yield table(header, _averages(dataset, rows))
                for label in _SYSTEMS.values():
                    yield f"### {label}, by training prompt"
                    yield table(
                        ["Prompt", *_COLUMNS], ([p, *row] for p, row in rows[label].items())
                    )
                for column, title in enumerate(("within the prompt", "on all other prompts")):
                    series = {
                        k: [row[column] for row in by_prompt.values()]
                        for k, by_prompt in rows.items()
                    }
                    panel = axes[2 * index + column]
                    dots(panel, [name.rpartition("-")[2] for name in dataset.names], series)
                    panel.set(title=f"{dataset.name.upper()}: {title}", xlabel="Training prompt")

    def _rows(
        self, results: Results, dataset: Dataset, system: str, measure: str
    ) -> dict[str, list[Figure]]:
        rows: dict[str, list[Figure]] = {}
        for prompt in dataset.names:
            rows[prompt] = [None] * len(_COLUMNS)
            if outcome := results.get(single_cell(self.plan, dataset, system, prompt)):
                qwks, groups = outcome[measure], (dataset.names, *dataset.by_task.values())
                crosses = (mean_of(qwks[p] for p in group if p != prompt) for group in groups)
                rows[prompt] = [qwks[prompt], *crosses]
        return rows


def _averages(dataset: Dataset, rows: dict[str, dict[str, list[Figure]]]) -> Iterator[list[object]]:
    for index, group in enumerate(_GROUPS):
        prompts = dataset.by_task.get(group, dataset.names)
        for system in ("similarity", "instance"):
            figures = _PUBLISHED[dataset.name, system][index]
            yield [group, f"{_SYSTEMS[system]}, published", *map(published, figures)]
        for label, by_prompt in rows.items():
            means = (
                mean_of(by_prompt[p][column] for p in prompts) for column in range(len(_COLUMNS))
            )
            yield [group, label, *means]
