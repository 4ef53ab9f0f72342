"""The Scorer: read, normalise, encode once, compare with the references, scale, flag."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace as with_fields
from types import MappingProxyType

from aes_sdk.errors import InputError, PromptWarning
from aes_sdk.flags import MAX_CHARACTERS, Flag
from aes_sdk.model.workers import ONE_THREAD, Workers
from aes_sdk.prompts.definition import as_list, define
from aes_sdk.prompts.library import open_library
from aes_sdk.prompts.report import PromptInfo, PromptReport
from aes_sdk.prompts.rubric import Rubric
from aes_sdk.result import Result
from aes_sdk.review import review
from aes_sdk.scale import ScaleLike, as_scale, from_unit, snap
from aes_sdk.text.markup import visible
from aes_sdk.text.prepared import prepare


class Scorer:
    """Scores essays with one model. Make one and keep it: threads may share it.

    Args:
        model: "default", or a bundle's folder.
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
        self._library = open_library(model, device, threads, prompts_dir, trust_pickle)
        self._bundle, self._workers = self._library.bundle, self._library.workers

    def __repr__(self) -> str:
        return f"<Scorer {self._bundle.model_id}>"

    @property
    def prompts(self) -> Mapping[str, PromptInfo]:
        """The model's prompts and the added ones, by name, as they are now."""
        return MappingProxyType(self._library.infos())

    def score(self, text: str, prompt: str | None = None, scale: ScaleLike | None = None) -> Result:
        """Score one essay on a prompt's references, or on the general ones.

        `scale` is (min, max) or (min, max, step), and defaults to the prompt's own.
        """
        if not isinstance(text, str):
            raise InputError(_not_text(text))
        return self.score_batch([text], prompt, scale)[0]

    def score_batch(
        self, texts: Iterable[str], prompt: str | None = None, scale: ScaleLike | None = None
    ) -> list[Result]:
        """One result for each text, in order. A text that cannot be scored marks only its own."""
        essays = as_list(texts, "texts")
        if not (prompt is None or isinstance(prompt, str)):
            raise InputError(f"prompt={prompt!r} is not a name. Give a str, or None.")
        rubric = self._library.rubric(prompt)
        unscored = Result(
            scale=rubric.scale if scale is None else as_scale(scale),
            prompt=prompt,
            model=self._bundle.model_id,
        )
        # The threads share a batch essay by essay, and a lone essay window by window.
        inner = self._workers if len(essays) == 1 else ONE_THREAD
        return self._workers.map(lambda text: self._score(text, rubric, unscored, inner), essays)

    def add_prompt(
        self,
        name: str,
        *,
        scale: ScaleLike,
        essays: Iterable[str],
        scores: Iterable[float],
        assignment: str | None = None,
        replace: bool = False,
    ) -> PromptReport:
        """Learn a rubric from three or more graded essays, and report how well that went."""
        report = self._library.add(define(name, scale, essays, scores, assignment), replace)
        for message in report.warnings:
            warnings.warn(f"Prompt {name!r}: {message}", PromptWarning, stacklevel=2)
        return report

    def remove_prompt(self, name: str) -> None:
        """Forget an added prompt, and delete its file."""
        self._library.remove(str(name))

    def _score(self, text: object, rubric: Rubric, unscored: Result, workers: Workers) -> Result:
        if not isinstance(text, str):
            return with_fields(unscored, flags=(Flag.UNREADABLE,), error=_not_text(text))
        seen = visible(text)
        if len(seen.text) > MAX_CHARACTERS:
            error = (
                f"The essay is too long: over {MAX_CHARACTERS:,} characters. "
                "Check that it is one essay, and shorten or split it."
            )
            return with_fields(unscored, flags=(Flag.TOO_LONG,), error=error)
        if seen.problem:
            return with_fields(unscored, flags=(Flag.UNREADABLE,), error=seen.problem)
        essay = prepare(text)
        if not essay.words:
            return with_fields(unscored, flags=(Flag.BLANK,))

        embedding = self._bundle.model.embed(essay, workers)
        features, merits = self._bundle.features(embedding[None])
        estimate = rubric.estimator.estimate(features[0], merits[0], embedding)
        centre, margin = _clip(estimate.score), estimate.margin * rubric.interval_factor
        raw, low, high = (
            # Rounded, so that float noise can neither leave the scale nor tip a tie.
            round(from_unit(_clip(unit), unscored.scale), 9)
            for unit in (centre, centre - margin, centre + margin)
        )
        score = float(snap(raw, unscored.scale))
        return with_fields(
            unscored,
            score=score,
            raw=raw,
            interval=(min(low, score), max(high, score)),
            flags=review(essay, embedding, estimate, rubric, self._bundle),
        )


def _clip(unit: float) -> float:
    return min(max(unit, 0.0), 1.0)


def _not_text(value: object) -> str:
    return f"The essay is a {type(value).__name__}, not text. Give a str."
