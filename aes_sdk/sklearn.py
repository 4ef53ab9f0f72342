"""Essay scoring as a scikit-learn regressor. It needs the extra `sklearn`."""

import os
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import GradingLike, usual_order
from aes_sdk.core.metrics import qwk
from aes_sdk.core.prompts.report import rubric_of
from aes_sdk.core.scale import Floats, infer_scale, is_number
from aes_sdk.core.scoring.scorer import Scorer

__all__ = ["EssayScorer"]

_PROMPT = "fitted"


class EssayScorer(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Fits one prompt to essays and their scores. Its `score` is quadratic weighted kappa.

    Args:
        model: "default", "fast", or a bundle's folder.
        scale: As for `Scorer.add_prompt`. By default the narrowest that holds the scores.
        assignment: The task, as for `Scorer.add_prompt`.
        rounded: Whether to predict scores on the scale's steps, or unrounded ones.
        answer: A model answer or key points, as for `Scorer.add_prompt`.
        source: The text or texts that the students read, likewise.

    Attributes:
        scorer_: The Scorer, which has the prompt under the name `report_.name`.
        report_: The prompt's PromptReport.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "default",
        scale: GradingLike | None = None,
        assignment: str | None = None,
        rounded: bool = True,
        answer: str | Sequence[str] | None = None,
        source: str | Sequence[str] | None = None,
    ) -> None:
        self.model, self.scale, self.assignment, self.rounded = model, scale, assignment, rounded
        self.answer, self.source = answer, source

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array = True, True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """`X` is a list of essays, or a table with one column of them."""
        scores = _column(y, "y")
        self.scorer_ = Scorer(self.model)
        self.report_ = self.scorer_.add_prompt(
            _PROMPT,
            scale=_scale_of(scores) if self.scale is None else self.scale,
            essays=_column(X, "X"),
            scores=scores,
            assignment=self.assignment,
            answer=self.answer,
            source=self.source,
            replace=True,
        )
        return self

    def predict(self, X: Any) -> Any:
        """The model's score, or its level, also for an essay that it was fitted to.

        An essay with nothing to score gets the lowest score, since metrics accept no missing value.
        """
        raws, grading = self._raws(X), rubric_of(self.report_).total
        if not self.rounded:
            return raws
        return np.array([(grading.label if grading.levels else grading.nearest)(r) for r in raws])

    def score(self, X: Any, y: Any, sample_weight: None = None) -> float:
        """Quadratic weighted kappa between `y` and the predictions."""
        if sample_weight is not None:
            raise InputError("EssayScorer weighs all essays alike. Leave out sample_weight.")
        raws, grading = self._raws(X), rubric_of(self.report_).total
        human = [grading.read(mark, f"y[{row}]") for row, mark in enumerate(_column(y, "y"))]
        system = list(map(grading.nearest, raws) if self.rounded else raws)
        if len(human) != len(system):
            raise InputError(f"There are {len(system)} essays but {len(human)} scores.")
        return qwk(*(np.array(list(map(grading.to_unit, side))) for side in (human, system)))

    def _raws(self, X: Any) -> Floats:
        check_is_fitted(self)
        results = self.scorer_.score_batch(_column(X, "X"), _PROMPT)
        return np.array([r.scale.min if r.raw is None else r.raw for r in results])


def _column(given: Any, name: str) -> list[Any]:
    values = np.asarray(given, dtype=object)
    if values.ndim == 0 or values.shape[1:] not in ((), (1,)):
        raise InputError(f"{name} has the shape {values.shape}. Give a list, or a single column.")
    return list(values.reshape(-1))


def _scale_of(scores: list[Any]) -> GradingLike:
    if scores and all(map(is_number, scores)):
        return infer_scale(np.array(scores, dtype=np.float64))
    if not (levels := usual_order(map(str, scores), whole=True)):
        raise InputError("y holds more than numbers. Give scale= its levels, from the lowest.")
    return levels
