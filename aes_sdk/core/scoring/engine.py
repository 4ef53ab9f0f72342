"""A model, its prompts and its threads. `Scorer` is the public face of this."""

import math
import os
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

from aes_sdk.core.errors import BundleError, InputError
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.grading import Grading, GradingLike, as_grading
from aes_sdk.core.model.bundle import Bundle, is_shipped, locate, split_pin
from aes_sdk.core.prompts.keeping import checked_store, snapshot
from aes_sdk.core.prompts.learning import Learner, Scores
from aes_sdk.core.prompts.library import PromptLibrary
from aes_sdk.core.prompts.references import TrainingEssays
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.prompts.stores.folder import FolderStore
from aes_sdk.core.prompts.stores.memory import MemoryStore
from aes_sdk.core.result import Result
from aes_sdk.core.scoring.loaded import Loaded, own_model, shared_model
from aes_sdk.core.scoring.sharing import score_shared
from aes_sdk.core.scoring.steps import Task
from aes_sdk.core.system.forks import lazy
from aes_sdk.core.system.threads import ONE_THREAD
from aes_sdk.core.text.admission import admit, prepare
from aes_sdk.core.text.prepared import Prose

AnyScale = GradingLike | Grading
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Blueprint:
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


class Engine:
    """What the SDK's own clients score with."""

    def __init__(self, loaded: Loaded, blueprint: Blueprint, encodes: bool = True) -> None:
        self._loaded, self._blueprint, self.bundle = loaded, blueprint, loaded.bundle
        self.workers, self.awaited = loaded.pools(blueprint.threads)
        self.learner = Learner(self.bundle, self.workers)
        self.library = PromptLibrary(loaded.fits, self.learner, blueprint.store, encodes)

    def with_store(self, store: PromptStore, encodes: bool = True) -> "Engine":
        """The same model and threads, for other prompts. `encodes` is as for a PromptLibrary."""
        return Engine(self._loaded, replace(self._blueprint, store=store), encodes)

    def through(self, bundle: Bundle) -> "Engine":
        """With another form of the same bundle, and no prompts of the user's."""
        return Engine(self._loaded.through(bundle), replace(self._blueprint, store=MemoryStore()))

    @lazy
    def on_one_thread(self) -> "Engine":
        """For when every core has an essay of its own, and sharing one would only cost."""
        twin = copy(self)
        twin.workers = ONE_THREAD
        return twin

    def blueprint(self) -> Blueprint:
        """With the prompts as they are now."""
        if not isinstance(store := self._blueprint.store, MemoryStore):
            return self._blueprint
        return replace(self._blueprint, store=snapshot(store, self.learner))

    def score(
        self, texts: Sequence[object], prompt: str | None = None, scale: AnyScale | None = None
    ) -> list[Result]:
        """One result for each text, in order. With no texts, it checks the other arguments."""
        return score_shared(texts, self._task(prompt, scale), self.workers)

    def score_as_graded(
        self, text: str, prompt: str | None, scale: AnyScale | None, scores: Scores | None
    ) -> Result:
        """As if the teacher had given the essay these scores, or with None had not graded it."""
        task = self._task(prompt, scale)
        grades = {self.fingerprint(text, prompt) or "": scores} if scores else {}
        task = replace(task, prompt=replace(task.prompt, grades=grades))
        return score_shared([text], task, self.workers)[0]

    def for_each(
        self,
        run: Callable[[list[object], str | None, AnyScale | None], list[Outcome]],
        texts: Sequence[object],
        prompts: Sequence[str | None],
        scale: AnyScale | None,
    ) -> list[Outcome]:
        """`score` or `explain` with a prompt for each text. All prompts are checked first."""
        positions: dict[str | None, list[int]] = {}
        for at, prompt in enumerate(prompts):
            is_nan = isinstance(prompt, float) and math.isnan(prompt)  # As pandas has None.
            positions.setdefault(None if is_nan else _checked(prompt), []).append(at)
        for prompt in positions if len(positions) > 1 else ():
            self._task(prompt, scale)
        results: dict[int, Outcome] = {}
        for prompt, own in positions.items():
            results.update(zip(own, run([texts[at] for at in own], prompt, scale), strict=True))
        return [results[at] for at in range(len(texts))]

    def explain(
        self, texts: Sequence[object], prompt: str | None = None, scale: AnyScale | None = None
    ) -> list[Feedback]:
        """As `score`, with each result inside its feedback."""
        from aes_sdk.core.scoring.explaining import explain_essays  # Scoring must not wait for it.

        return explain_essays(texts, self._task(prompt, scale), self.workers)

    def _task(self, prompt: str | None, scale: AnyScale | None) -> Task:
        fitted = self.library.fitted(_checked(prompt))
        return Task(
            self.bundle, fitted, prompt, fitted.rubric.total if scale is None else as_grading(scale)
        )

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
        raise InputError("Prompts are kept in one place. Give store= or prompts_dir=, not both.")
    load = own_model if store is None else shared_model
    if store is None:
        store = MemoryStore() if prompts_dir is None else FolderStore(prompts_dir)
    store, loaded = checked_store(store), load(locate(model), device, trust_pickle)
    name, bundle = split_pin(model)[0], loaded.bundle
    place = str(name if is_shipped(name) else bundle.folder)
    return Engine(loaded, Blueprint(place, bundle.model_id, device, threads, trust_pickle, store))


def _checked(prompt: object) -> str | None:
    if not (prompt is None or isinstance(prompt, str)):
        raise InputError(f"prompt={prompt!r} is not a name. Give a str, or None.")
    return prompt


# A process pool sends its Scorer along with every task.
@lru_cache(maxsize=2)
def _unpickled(model: str, model_id: str, device: str, trust_pickle: bool) -> Loaded:
    loaded = own_model(locate(model), device, trust_pickle)
    if (bundle := loaded.bundle).model_id != model_id:
        raise BundleError(
            f"This Scorer was pickled with the model {model_id}, but {bundle.folder} now holds "
            f"{bundle.model_id}. Put the same model there, or make a new Scorer."
        )
    return loaded
