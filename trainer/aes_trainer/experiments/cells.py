"""A cell is one model, trained and tested. Its result is a file, so experiments resume by cell."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aes_sdk.core.scale import Floats
from aes_sdk.core.system.files import atomic_path
from aes_trainer.configure import used
from aes_trainer.experiments.datasets import Dataset, Task
from aes_trainer.feature_cache import FeatureCache, fingerprint
from aes_trainer.figures import prompt_qwks
from aes_trainer.model import Fitted
from aes_trainer.predict import predict, word_count_baseline
from aes_trainer.settings import Settings
from aes_trainer.train import fit

Outcome = dict[str, Any]


@dataclass(frozen=True)
class Cell:
    """One system in one place. Its essays are read only when `task` is called."""

    system: str
    place: str  # Which prompts or fold.
    settings: Settings
    dataset: Dataset
    task: Callable[[], Task]
    # Further figures, from the model and its predictions for the test essays.
    measure: Callable[[Fitted, Task, Floats], Outcome] | None = None

    @property
    def name(self) -> str:
        """What --only matches."""
        return f"{self.system}/{self.place}"


class Results:
    """Each result is stored under a hash of its settings and data, so none is reused wrongly."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, cell: Cell) -> Outcome | None:
        """None if the cell has not run."""
        try:
            outcome = json.loads(self._path(cell).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        return outcome if isinstance(outcome, dict) and "qwk" in outcome else None

    def run(self, cell: Cell, cache: FeatureCache) -> Outcome:
        """Train and test the cell's model, and file the outcome."""
        path = self._path(cell)
        states = cache.folder / fingerprint(cell.name, path.name)
        task = cell.task()
        fitted = fit(task.corpus, cell.settings, cache, states)
        extracting = cache.cost(fitted.extractor, task.test.essays)
        began = cache.clock()
        predicted = predict(fitted, task.prompts, task.test)
        predicting = cache.clock() - began
        if cell.settings.fine_tune:  # A fine-tuned encoder's pass is its prediction.
            extracting, predicting = 0.0, predicting + extracting
        baseline = word_count_baseline(task.corpus, task.prompts, task.test)
        outcome: Outcome = {
            "settings": _without_paths(fitted.model.settings),
            "device": cache.device.type,
            "qwk": prompt_qwks(task.prompts, task.test, predicted),
            "word_count": prompt_qwks(task.prompts, task.test, baseline),
            "seconds": [extracting, fitted.seconds[-1], predicting],
            "epoch_qwks": fitted.model.history,
            "epoch_seconds": fitted.seconds,
        }
        outcome |= cell.measure(fitted, task, predicted) if cell.measure else {}
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(path) as scratch:
            scratch.write_text(json.dumps(outcome))
        shutil.rmtree(states, ignore_errors=True)
        return outcome

    def _path(self, cell: Cell) -> Path:
        vectors = Path(cell.settings.vectors)
        size = vectors.stat().st_size if vectors.is_file() else None
        key = fingerprint(_without_paths(cell.settings), size, cell.dataset.key, cell.place)
        place = "".join(c if c.isalnum() or c in "-+" else "-" for c in cell.place[:100])
        return self._folder / cell.system / f"{place}-{key}.json"


def _without_paths(settings: Settings) -> dict[str, Any]:
    values = used(settings.without_card()) | {
        "scoring": settings.scoring,
        "voters": settings.voters,
    }
    return values | {"vectors": Path(settings.vectors).name}
