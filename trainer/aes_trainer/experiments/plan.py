"""What an experiment is, and which settings its systems get at either size."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from aes_trainer.configure import make_settings, uses
from aes_trainer.experiments.cells import Cell, Results
from aes_trainer.experiments.datasets import Dataset
from aes_trainer.settings import DEFAULT_ENCODER, Settings

_PAIRS = {"persuade": 1495, "asap": 920}
ASAP_BINS = 4
# Frozen, it embeds each essay once for all of the hundreds of runs.
_SMALL_FROZEN = {
    "encoder": DEFAULT_ENCODER,
    "layers": 2,
    "window": 128,
    "pooling": "mean",
    "fine_tune": False,
    "learning_rate": 1e-2,
}
_SMALL_FINE_TUNED = {"encoder": DEFAULT_ENCODER, "layers": 1, "window": 512, "epochs": 1}


@dataclass(frozen=True)
class Plan:
    """The options of `aes experiment` that decide what is trained."""

    data: Path
    full: bool = False
    encoder: str | None = None
    vectors: str | None = None

    @cached_property
    def persuade(self) -> Dataset:
        """PERSUADE, opened on first use."""
        return Dataset(self.data, "persuade")

    @cached_property
    def asap(self) -> Dataset:
        """ASAP, opened on first use."""
        return Dataset(self.data, "asap")

    def settings(self, recipe: str | None, **options: Any) -> Settings:
        """A recipe's settings, with the plan's encoder if it names one."""
        settings = make_settings(recipe, options)
        if self.encoder and uses(settings, "encoder"):
            other = {"encoder": self.encoder, "layers": 0}
            settings = make_settings(recipe, options | other)
        return settings

    def similarity(self, dataset: Dataset, pairing: str, fine_tune: bool = False) -> Settings:
        """The similarity model of Bexte et al., at the plan's size."""
        small = {} if self.full else _SMALL_FINE_TUNED if fine_tune else _SMALL_FROZEN
        return self.settings("bexte", **small, pairing=pairing, pairs=_PAIRS[dataset.name])

    def instance(self, dataset: Dataset) -> Settings:
        """The classifier of Bexte et al., at the plan's size."""
        bins = ASAP_BINS if dataset.name == "asap" else 0
        return self.settings("bexte-instance", **({} if self.full else _SMALL_FROZEN), bins=bins)


class Experiment(ABC):
    """Cells to run, and a page about their results."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    @abstractmethod
    def cells(self) -> Iterator[Cell]:
        """Those to run at the plan's size, cheapest first."""

    @abstractmethod
    def report(self, results: Results, picture: Path) -> Iterator[str]:
        """Draw the picture, and yield the blocks of a Markdown page."""
