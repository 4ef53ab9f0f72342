"""The Scorer: what a program scores essays with."""

import os
import warnings
from collections.abc import Iterable, Mapping
from types import MappingProxyType

from aes_sdk.errors import InputError, PromptWarning
from aes_sdk.feedback.types import Feedback
from aes_sdk.prompts.definition import as_list, define
from aes_sdk.prompts.report import PromptInfo, PromptReport
from aes_sdk.result import Result
from aes_sdk.scale import ScaleLike
from aes_sdk.scoring.engine import Blueprint, Engine, open_engine
from aes_sdk.system.forks import import_before_forks
from aes_sdk.system.threads import Workers
from aes_sdk.text.admission import not_text

import_before_forks(
    "aes_sdk.scoring.explaining",
    "aes_sdk.text.markup.page",
    "asyncio",
    "encodings.utf_32_le",
    "encodings.utf_8_sig",
    "numpy.ma",
    "numpy.random",
)


class Scorer:
    """Scores essays with one model. Make one and keep it: threads may share it.

    It survives a fork, and pickles as a reference to its model.

    Args:
        model: "default", "fast", or a bundle's folder.
        device: "auto", "cpu" or "cuda".
        threads: Cores to use. By default those available, up to eight.
        prompts_dir: Where added prompts are kept. Without it nothing is written to disk.
        trust_pickle: Score with a bundle's scikit-learn pickle, which can run any code, instead
            of its pickle-free copy.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "default",
        *,
        device: str = "auto",
        threads: int | None = None,
        prompts_dir: str | os.PathLike[str] | None = None,
        trust_pickle: bool = False,
    ) -> None:
        self._start(
            open_engine(
                model,
                device=device,
                threads=threads,
                prompts_dir=prompts_dir,
                trust_pickle=trust_pickle,
            )
        )

    def _start(self, engine: Engine) -> None:
        self._engine = engine
        # Not the event loop's own threads, which a queue of essays would keep from its lookups.
        self._awaited = Workers(engine.workers.threads)

    def __getstate__(self) -> Blueprint:
        return self._engine.blueprint()

    def __setstate__(self, state: Blueprint) -> None:
        self._start(state.open())

    def __repr__(self) -> str:
        return f"<Scorer {self._engine.bundle.model_id}>"

    @property
    def prompts(self) -> Mapping[str, PromptInfo]:
        """The model's prompts and the added ones, by name, as they are now."""
        return MappingProxyType(self._engine.library.infos())

    def score(self, text: str, prompt: str | None = None, scale: ScaleLike | None = None) -> Result:
        """Score one essay on a prompt's references, or on the general ones.

        `scale` is (min, max) or (min, max, step), and defaults to the prompt's own.
        """
        if not isinstance(text, str):
            raise InputError(not_text(text))
        return self.score_batch([text], prompt, scale)[0]

    async def ascore(
        self, text: str, prompt: str | None = None, scale: ScaleLike | None = None
    ) -> Result:
        """`score` on another thread, so that the event loop goes on meanwhile."""
        from asyncio import wrap_future  # Slow to import, and loaded by whoever awaits.

        return await wrap_future(self._awaited.submit(lambda: self.score(text, prompt, scale)))

    def score_batch(
        self, texts: Iterable[str], prompt: str | None = None, scale: ScaleLike | None = None
    ) -> list[Result]:
        """One result for each text, in order. A text that cannot be scored marks only its own."""
        return self._engine.score(as_list(texts, "texts"), prompt, scale)

    def explain(
        self, text: str, prompt: str | None = None, scale: ScaleLike | None = None
    ) -> Feedback:
        """Score one essay as `score` does, and say why, with a comment for the student."""
        if not isinstance(text, str):
            raise InputError(not_text(text))
        return self._engine.explain([text], prompt, scale)[0]

    def add_prompt(
        self,
        name: str,
        *,
        scale: ScaleLike,
        essays: Iterable[str],
        scores: Iterable[float],
        assignment: str | None = None,
        replace: bool = False,
        template: str | None = None,
    ) -> PromptReport:
        """Learn a rubric from three or more graded essays, and report how well that went.

        `template` is the sheet that the students wrote into. Its words are left out of every
        essay on this prompt, as is the `assignment` where it is pasted whole.
        """
        definition = define(name, scale, essays, scores, assignment, template)
        report = self._engine.library.add(definition, replace)
        for message in report.warnings:
            warnings.warn(f"Prompt {name!r}: {message}", PromptWarning, stacklevel=2)
        return report

    def remove_prompt(self, name: str) -> None:
        """Forget an added prompt, and delete its file."""
        self._engine.library.remove(str(name))
