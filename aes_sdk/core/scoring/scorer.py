"""The Scorer: what a program scores essays with."""

import os
import warnings
from collections.abc import Iterable, Mapping
from types import MappingProxyType

from aes_sdk.core.errors import InputError, PromptWarning
from aes_sdk.core.feedback.types import Comparison, Feedback
from aes_sdk.core.grading import GradingLike
from aes_sdk.core.prompts import arguments
from aes_sdk.core.prompts.definition import Definition, WordLimits
from aes_sdk.core.prompts.diagnostics import for_a_log
from aes_sdk.core.prompts.report import PromptInfo, PromptReport
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.result import Result
from aes_sdk.core.rubric import Criterion, Descriptions, Rubric
from aes_sdk.core.scoring.engine import EngineConfig, open_engine
from aes_sdk.core.system.threads import import_before_forks
from aes_sdk.core.text.admission import not_text

import_before_forks(
    "aes_sdk.core.feedback.assemble",
    "aes_sdk.core.feedback.revision",
    "aes_sdk.core.text.markup.page",
    "asyncio",
    "encodings.utf_32_le",
    "encodings.utf_8_sig",
    "numpy.ma",
    "numpy.random",
    "threadpoolctl",
)


class Scorer:
    """Scores essays with one model. Make one and keep it: threads may share it.

    It survives a fork, and pickles as a reference to its model.

    Args:
        model: "default", "fast", or a bundle's folder. With "@ID" after it, only that very model.
        device: "auto", "cpu" or "cuda".
        threads: Cores to use. By default those available, up to eight.
        prompts_dir: Where added prompts are kept. Without it nothing is written to disk.
        trust_pickle: Score with a bundle's scikit-learn pickle, which can run any code, instead
            of its pickle-free copy.
        store: In place of `prompts_dir`, any PromptStore. Scorers with a store share one loaded
            model, so one for each tenant costs next to nothing.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "default",
        *,
        device: str = "auto",
        threads: int | None = None,
        prompts_dir: str | os.PathLike[str] | None = None,
        trust_pickle: bool = False,
        store: PromptStore | None = None,
    ) -> None:
        self._engine = open_engine(
            model,
            device=device,
            threads=threads,
            prompts_dir=prompts_dir,
            trust_pickle=trust_pickle,
            store=store,
        )

    def __getstate__(self) -> EngineConfig:
        return self._engine.config()

    def __setstate__(self, state: EngineConfig) -> None:
        self._engine = state.open()

    def __repr__(self) -> str:
        return f"<Scorer {self._engine.bundle.model_id}>"

    @property
    def prompts(self) -> Mapping[str, PromptInfo]:
        """The model's prompts and the added ones, by name, as they are now."""
        return MappingProxyType(self._engine.library.infos())

    def score(
        self, text: str, prompt: str | None = None, scale: GradingLike | None = None
    ) -> Result:
        """Score one essay on a prompt's references, or on the general ones.

        `scale` is as for `add_prompt`, and defaults to the prompt's own.
        """
        if not isinstance(text, str):
            raise InputError(not_text(text))
        return self._engine.score([text], prompt, scale)[0]

    async def ascore(
        self, text: str, prompt: str | None = None, scale: GradingLike | None = None
    ) -> Result:
        """`score` on another thread, so that the event loop goes on meanwhile."""
        from asyncio import wrap_future  # Slow to import, and loaded by whoever awaits.

        scoring = self._engine.awaited.submit(lambda: self.score(text, prompt, scale))
        return await wrap_future(scoring)

    def score_batch(
        self,
        texts: Iterable[str],
        prompt: str | Iterable[str | None] | None = None,
        scale: GradingLike | None = None,
    ) -> list[Result]:
        """One result for each text, in order. A text that cannot be scored affects no other.

        `prompt` is one name for all, or a list with one for each text.
        """
        listed = arguments.as_list(texts, "texts")
        if prompt is None or isinstance(prompt, str) or not isinstance(prompt, Iterable):
            return self._engine.score(listed, prompt, scale)
        if len(prompts := arguments.as_list(prompt, "prompt")) != len(listed):
            raise InputError(
                f"There are {len(listed)} texts but {len(prompts)} prompts. Give one prompt for "
                "each text, or one name for all."
            )
        return self._engine.for_each(self._engine.score, listed, prompts, scale)

    def explain(
        self, text: str, prompt: str | None = None, scale: GradingLike | None = None
    ) -> Feedback:
        """Score one essay as `score` does, and say why, with a comment for the student."""
        if not isinstance(text, str):
            raise InputError(not_text(text))
        return self._engine.explain([text], prompt, scale)[0]

    def compare(
        self, earlier: str, later: str, prompt: str | None = None, scale: GradingLike | None = None
    ) -> Comparison:
        """Explain two drafts of an essay, and say what changed, with a comment for the student."""
        from aes_sdk.core.feedback.revision import compare  # Scoring must not wait for it.

        for text in (earlier, later):
            if not isinstance(text, str):
                raise InputError(not_text(text))
        return compare(*self._engine.explain([earlier, later], prompt, scale))

    def add_prompt(
        self,
        name: str,
        *,
        scale: GradingLike | None = None,
        essays: Iterable[str] | None = None,
        scores: Iterable[object] | None = None,
        assignment: str | None = None,
        replace: bool = False,
        template: str | None = None,
        criteria: Iterable[Criterion | str] | None = None,
        ids: Iterable[str | int] | None = None,
        words: WordLimits | None = None,
        ungraded: Iterable[object] | None = None,
        typical: tuple[float | str, float] | None = None,
        answer: str | Iterable[str] | None = None,
        source: str | Iterable[str] | None = None,
        descriptions: Descriptions | None = None,
    ) -> PromptReport:
        """Learn a rubric from three or more essays or an answer, and report how well that went.

        Args:
            name: What to call the prompt when scoring.
            scale: (min, max), (min, max, step), the levels' names from the lowest, or a dict of
                each level's points.
            essays: The graded essays.
            scores: For each essay a number or level, or a pair from two raters. With criteria, a
                dict of those by criterion.
            assignment: The task. It is left out of an essay where it is pasted whole.
            replace: Whether a prompt of this name may be replaced.
            template: The sheet that the students wrote into. Its words are left out.
            criteria: In place of one scale. The score is then their weighted sum.
            ids: One for each essay, by which a grade can later be replaced or removed.
            words: The fewest and the most words that the task allows. Either may be None.
            ungraded: The class: texts, a dict of them by id, or what `read_essays` gives. With
                no grades, it is graded on a curve.
            typical: That curve's mean and standard deviation.
            answer: A model answer, or a list of key points. With it, no essay is needed.
            source: The text that the students read, or a list of texts. What they copy from it
                is left out, unless they quote it.
            descriptions: What each level of `scale` asks for, by its number or name.
        """
        rubric = Rubric.of(scale, criteria)
        rubric = rubric if descriptions is None else rubric.described(descriptions)
        has_grades = essays is not None or scores is not None
        texts = arguments.as_list(essays, "essays") if has_grades else []
        graded = arguments.graded_entries(rubric, texts, scores if has_grades else [], ids)
        members = () if ungraded is None else tuple(arguments.class_entries(rubric, ungraded))
        given = {"assignment": assignment, "template": template, "typical": typical, "words": words}
        content = {"answer": answer, "source": source}
        prompt = arguments.with_settings(Definition(name, rubric, members), given | content)
        return _told(self._engine.library.add(prompt.with_entries(graded), replace))

    def add_grades(
        self,
        name: str,
        *,
        essays: Iterable[str] | None = None,
        scores: Iterable[object],
        ids: Iterable[str | int] | None = None,
        corrections: bool = False,
    ) -> PromptReport:
        """Add grades to a prompt. A grade replaces an earlier one with its id.

        Without `essays`, they are for essays that the prompt holds under these ids. Set
        `corrections` if you chose these essays because their scores looked wrong.
        """
        library = self._engine.library
        rubric = library.definition(str(name)).rubric
        entries = arguments.graded_entries(rubric, essays, scores, ids, corrections)
        return _told(library.add_entries(str(name), rubric, entries))

    def remove_grades(self, name: str, ids: Iterable[str | int]) -> PromptReport:
        """Delete from a prompt the essays with these ids, graded or not."""
        listed = [arguments.as_id(given) for given in arguments.as_list(ids, "ids")]
        return _told(self._engine.library.remove_entries(str(name), listed))

    def remove_student(self, student: str | int) -> list[str]:
        """Delete the essays with this id from every prompt, and return those prompts' names."""
        return self._engine.library.remove_student(arguments.as_id(student))

    def remove_prompt(self, name: str) -> None:
        """Forget an added prompt, and delete it from the store."""
        self._engine.library.remove(str(name))


def _told(report: PromptReport) -> PromptReport:
    for message in report.warnings:
        warnings.warn(f"Prompt {report.name!r}: {for_a_log(message)}", PromptWarning, stacklevel=3)
    return report
