"""A model, its prompts and its threads. `Scorer` is the public face of this."""

import math
import os
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TypeVar
from weakref import WeakValueDictionary

from aes_sdk.core.errors import BundleError, InputError
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.grading import Grading, GradingLike, as_grading
from aes_sdk.core.model.bundle import SHIPPED_NAMES, Bundle, Cache, locate, split_pin
from aes_sdk.core.model.cuda import check_device
from aes_sdk.core.model.manifest import read_manifest
from aes_sdk.core.prompts.learning import Learner, Scores, snapshot
from aes_sdk.core.prompts.library import FitCache as Fits
from aes_sdk.core.prompts.library import PromptLibrary
from aes_sdk.core.prompts.references import TrainingEssays
from aes_sdk.core.prompts.stores import MemoryStore, PromptStore, checked_store
from aes_sdk.core.prompts.stores.folder import FolderStore
from aes_sdk.core.result import Result
from aes_sdk.core.scoring.pipeline import Task, explain_essays, score_essays
from aes_sdk.core.system.threads import ONE_THREAD, Workers, lazy
from aes_sdk.core.text.admission import admit, prepare
from aes_sdk.core.text.prepared import Prose

AnyScale = GradingLike | Grading
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class EngineConfig:
    """An engine as it travels to another process: where its model is, and not the model."""

    model: str  # A shipped model's name, which holds on any machine, or an absolute path.
    model_id: str
    device: str
    threads: int | None
    trust_pickle: bool
    store: PromptStore

    def open(self) -> "Engine":
        """Raise BundleError if another model now stands in that place."""
        return Engine(_unpickled(self.model, self.model_id, self.device, self.trust_pickle), self)


@dataclass
class _SharedModel:
    """What the tenants of one process share: the bundle's fitted prompts, and threads."""

    fits: Fits
    # By thread count: one pool for essays' work, and one for `ascore`. The event loop's executor
    # would not do for that, as a queue of essays would hold up its DNS lookups.
    pools: dict[int, tuple[Workers, Workers]] = field(default_factory=dict)


_IN_USE: WeakValueDictionary[tuple[Path, str, str, bool], _SharedModel] = WeakValueDictionary()


class Engine:
    """What the SDK's clients score with."""

    def __init__(self, shared: _SharedModel, config: EngineConfig, encodes: bool = True) -> None:
        self._shared, self._config, self.bundle = shared, config, shared.fits.bundle
        workers = Workers(config.threads)
        pools = shared.pools.setdefault(workers.threads, (workers, Workers(workers.threads)))
        self.workers, self.awaited = pools
        self.learner = Learner(self.bundle, self.workers)
        self.library = PromptLibrary(shared.fits, self.learner, config.store, encodes)

    def with_store(self, store: PromptStore, encodes: bool = True) -> "Engine":
        """The same model and threads, for other prompts. `encodes` is as for a PromptLibrary."""
        return Engine(self._shared, replace(self._config, store=store), encodes)

    def with_cache(self, cache: Cache) -> "Engine":
        """An engine with no added prompts that encodes and screens each text only once.

        The caller keeps `cache`, one for each model, for a class that is scored after every grade.
        Entries that are used are written again, so a ChainMap collects those still needed.
        """
        shared = _SharedModel(Fits(self.bundle.with_cache(cache)), self._shared.pools)
        return Engine(shared, replace(self._config, store=MemoryStore()))

    @lazy
    def on_one_thread(self) -> "Engine":
        """For when every core has an essay to score, and sharing one would only cost time."""
        twin = copy(self)
        twin.workers = ONE_THREAD
        return twin

    def config(self) -> EngineConfig:
        """With the prompts as they are now."""
        if not isinstance(store := self._config.store, MemoryStore):
            return self._config
        return replace(self._config, store=snapshot(store, self.learner))

    def score(
        self,
        texts: Sequence[object],
        prompt: str | None = None,
        scale: AnyScale | None = None,
        general: bool = False,
    ) -> list[Result]:
        """One result for each text, in order. With no texts, it checks the other arguments.

        With `general`, the general references stand in for a prompt that is unknown or unlearned.
        """
        return score_essays(texts, self._task(prompt, scale, general), self.workers)

    def explain(
        self,
        texts: Sequence[object],
        prompt: str | None = None,
        scale: AnyScale | None = None,
        general: bool = False,
    ) -> list[Feedback]:
        """As `score`, with each result inside its feedback."""
        return explain_essays(texts, self._task(prompt, scale, general), self.workers)

    def score_as_graded(
        self, text: str, prompt: str | None, scale: AnyScale | None, scores: Scores | None
    ) -> Result:
        """As if the teacher had given the essay these scores, or with None had not graded it."""
        task = self._task(prompt, scale)
        grades = {self.fingerprint(text, prompt) or "": scores} if scores else {}
        task = replace(task, prompt=replace(task.prompt, grades=grades))
        return score_essays([text], task, self.workers)[0]

    def for_each(
        self,
        run: Callable[[list[object], str | None, AnyScale | None], list[Outcome]],
        texts: Sequence[object],
        prompts: Sequence[str | None],
        scale: AnyScale | None,
    ) -> list[Outcome]:
        """`score` or `explain` with a prompt for each text. All prompts are checked first."""
        groups: dict[str | None, list[int]] = {}
        for index, prompt in enumerate(prompts):
            is_nan = isinstance(prompt, float) and math.isnan(prompt)  # pandas' form of None.
            groups.setdefault(None if is_nan else _checked(prompt), []).append(index)
        for prompt in groups if len(groups) > 1 else ():
            self._task(prompt, scale)
        results: dict[int, Outcome] = {}
        for prompt, indices in groups.items():
            outcomes = run([texts[index] for index in indices], prompt, scale)
            results.update(zip(indices, outcomes, strict=True))
        return [results[index] for index in range(len(texts))]

    def fingerprint(self, text: str, prompt: str | None) -> str | None:
        """The same for all copies of an essay's prose. None if there is none."""
        prose = admit(text, self.library.fitted(prompt).template)
        return prose.fingerprint if isinstance(prose, Prose) else None

    def trained_on(self, text: str) -> bool:
        """Whether the essay is one of those that the model's weights learned from."""
        return self._training_essays.holds(prepare(text))

    @lazy
    def _training_essays(self) -> TrainingEssays:
        return TrainingEssays(self.bundle)

    def _task(self, prompt: str | None, scale: AnyScale | None, general: bool = False) -> Task:
        fitted = self.library.fitted(None if general else _checked(prompt))
        grading = fitted.rubric.total if scale is None else as_grading(scale)
        return Task(self.bundle, fitted, prompt, grading, fitted.calibrated and not general)


def open_engine(
    model: str | os.PathLike[str] = "default",
    *,
    device: str = "auto",
    threads: int | None = None,
    prompts_dir: str | os.PathLike[str] | None = None,
    trust_pickle: bool = False,
    store: PromptStore | None = None,
) -> Engine:
    """The arguments are those of `Scorer`."""
    if store is not None and prompts_dir is not None:
        raise InputError.coded(
            "two_stores",
            "Prompts are kept in one place.",
            "Give {store} or {prompts_dir}, not both.",
        )
    load = _load if store is None else _load_once
    if store is None:
        store = MemoryStore() if prompts_dir is None else FolderStore(prompts_dir)
    store, shared = checked_store(store), load(locate(model), device, trust_pickle)
    name, bundle = split_pin(model)[0], shared.fits.bundle
    place = str(name if name in SHIPPED_NAMES else bundle.folder)
    config = EngineConfig(place, bundle.model_id, device, threads, trust_pickle, store)
    return Engine(shared, config)


def _checked(prompt: object) -> str | None:
    if not (prompt is None or isinstance(prompt, str)):
        raise InputError(f"The prompt {prompt!r} is not a name. Give a str, or None.")
    return prompt


def _load(folder: Path, device: str, trust_pickle: bool) -> _SharedModel:
    return _SharedModel(Fits(Bundle(folder, device, trust_pickle)))


def _load_once(folder: Path, device: str, trust_pickle: bool) -> _SharedModel:
    check_device(device)
    key = folder, read_manifest(folder).model_id, device, bool(trust_pickle)
    return _IN_USE.get(key) or _IN_USE.setdefault(key, _load(folder, device, trust_pickle))


@lru_cache(maxsize=2)  # A process pool sends its Scorer along with every task.
def _unpickled(model: str, model_id: str, device: str, trust_pickle: bool) -> _SharedModel:
    shared = _load(locate(model), device, trust_pickle)
    if (bundle := shared.fits.bundle).model_id != model_id:
        raise BundleError(
            f"This Scorer was pickled with the model {model_id}, but {bundle.folder} now holds "
            f"{bundle.model_id}. Put the same model there, or make a new Scorer."
        )
    return shared
