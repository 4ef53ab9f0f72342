"""Cross-validation: how well a prompt's fit agrees with grades that it was not shown."""

import math
from dataclasses import dataclass

import numpy as np

from aes_sdk.core import metrics
from aes_sdk.core.estimators.fitting import (
    FEWEST_TO_FIT,
    TrainingSet,
    fit_estimator,
    lowest_is_best,
)
from aes_sdk.core.estimators.prior import prior_of
from aes_sdk.core.estimators.regression import mean_of_known, without_gaps
from aes_sdk.core.grading import Grading
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import Floats, from_unit, snap

_FOLDS = 10
_STRIDE = 3  # Adjacent folds have similar scores, so folds that are hidden together are spaced out.
FEWEST_TO_LEVEL_OFF, _LEAST_GAIN = 25, 0.02
# A criterion is distinct if its profile's correlation is this high, and this many standard errors.
_LEAST_PROFILE, _LEAST_Z = 0.2, 2.33


@dataclass(frozen=True, kw_only=True)
class CriterionReport:
    """One criterion's agreement. `profile` is about its gap from the essay's other criteria.

    It correlates the model's gaps with the teacher's. Trust one student's gap only if `distinct`.
    """

    name: str
    essays: int
    qwk: float | None
    profile: float | None
    distinct: bool


@dataclass(frozen=True)
class Agreement:
    """Cross-validated agreement on the total. A figure is None if the scores do not vary."""

    essays: int  # Distinct graded essays, not counting corrections.
    learned_from: int  # Also counts corrections and usable ungraded essays.
    qwk: float | None = None
    qwk_interval: tuple[float, float] | None = None
    exact: float | None = None
    adjacent: float | None = None
    lowest_is_best: bool = False
    criteria: tuple[CriterionReport, ...] = ()
    usual_miss: float = 0.0  # The 80th percentile of the errors, in points or levels.


def cross_validate(training: TrainingSet, bundle: Bundle) -> Agreement:
    """Measure agreement. Corrections are left out, because they are a biased sample."""
    rubric, graded = training.rubric, training.is_graded
    human, counts = training.scores[graded], (int(graded.sum()), len(graded))
    overall = without_gaps(human) @ rubric.shares if len(human) >= FEWEST_TO_FIT else np.zeros(1)
    if not np.ptp(overall):
        return Agreement(*counts, criteria=_criteria(rubric, human, np.full_like(human, np.nan)))
    system = held_out(training, bundle)
    criteria = _criteria(rubric, human, system)
    if rubric.names:
        sides = without_gaps(human), system
        teachers, ours = (np.array(list(map(rubric.total_from_units, side))) for side in sides)
    else:
        teachers, ours = _on_grid(rubric.total, human[:, 0], system[:, 0])
    if not np.ptp(teachers):
        return Agreement(*counts, criteria=criteria)
    qwk, step = metrics.qwk(teachers, ours), rubric.total.grid.step
    errors = np.sort(np.abs(teachers - ours)) / step
    return Agreement(
        *counts,
        qwk=qwk,
        qwk_interval=_qwk_interval(qwk, teachers, ours),
        exact=float(np.mean(errors <= 0.5 + 1e-9)),
        adjacent=float(np.mean(errors <= 1.5 + 1e-9)),
        lowest_is_best=lowest_is_best(
            training.readings.of_essays(graded), overall, prior_of(bundle), training.hypotheses
        ),
        criteria=criteria,
        usual_miss=step * math.ceil(errors[math.ceil(0.8 * len(errors)) - 1] - 1e-9),
    )


def held_out(training: TrainingSet, bundle: Bundle, folds_hidden: int = 1) -> Floats:
    """Each graded essay's criteria on 0-1, from a fit that was not shown its fold's grades."""
    rows, prior = np.flatnonzero(training.is_graded), prior_of(bundle)
    overall = without_gaps(training.scores[rows]) @ training.rubric.shares
    # Folds are assigned in score order, so that every training split has a similar mix.
    folds = np.argsort(np.argsort(overall, kind="stable")) % _FOLDS
    predicted = np.zeros_like(training.scores)
    for fold in range(min(_FOLDS, len(rows))):
        hidden = rows[(folds - fold) * _STRIDE % _FOLDS < folds_hidden]
        estimator = fit_estimator(training.without_grades(hidden), bundle, prior)
        for row in rows[folds == fold]:
            predicted[row] = estimator.estimate(training.readings.of_essay(row)).by_criterion
    return predicted[rows]


def has_levelled_off(training: TrainingSet, bundle: Bundle) -> bool:
    """Whether a fit on two thirds of the grades is almost as accurate as one on all of them."""
    human = training.scores[training.is_graded]
    with_all, with_fewer = (
        math.sqrt(np.nanmean(np.square(held_out(training, bundle, hidden).clip(0, 1) - human)))
        for hidden in (1, 4)
    )
    return with_all >= (1 - _LEAST_GAIN) * with_fewer


def _on_grid(grading: Grading, human: Floats, system: Floats) -> tuple[Floats, Floats]:
    grid = grading.grid
    return from_unit(human, grid), snap(from_unit(system, grid), grid)


def _criteria(rubric: Rubric, human: Floats, system: Floats) -> tuple[CriterionReport, ...]:
    # Remove each criterion's mean, and then each essay's mean.
    centred = np.stack([human, np.where(np.isnan(human), np.nan, system)]) - mean_of_known(human, 0)
    gaps = centred - mean_of_known(centred, axis=2)[..., None]
    reports = []
    for index, name in enumerate(rubric.names):
        known = ~np.isnan(human[:, index] + system[:, index])
        teachers, ours = _on_grid(rubric.gradings[index], human[known, index], system[known, index])
        varies = len(teachers) >= FEWEST_TO_FIT and bool(np.ptp(teachers))
        profile = _partial_correlation(gaps[:, known, index], system[known]) if varies else math.nan
        z_score = math.atanh(min(abs(profile), 0.99)) * math.sqrt(max(len(teachers) - 4, 0))
        reports.append(
            CriterionReport(
                name=name,
                essays=int((~np.isnan(human[:, index])).sum()),
                qwk=metrics.qwk(teachers, ours) if varies else None,
                profile=None if math.isnan(profile) else profile,
                distinct=profile >= _LEAST_PROFILE and z_score >= _LEAST_Z,
            )
        )
    return tuple(reports)


def _partial_correlation(gaps: Floats, system: Floats) -> float:
    """Correlate the two rows, controlling for overall level: a criterion may just rise faster."""
    overall = system.mean(axis=1) - system.mean()
    slopes = gaps @ overall / max(overall @ overall, 1e-12)
    return metrics.correlation(*(gaps - np.outer(slopes, overall)))


def _qwk_interval(qwk: float, human: Floats, system: Floats) -> tuple[float, float]:
    """The wider of the bootstrap's and Fisher's: a bootstrap of few essays is far too narrow."""
    if len(human) <= 3:
        return -1.0, 1.0
    centre, reach = math.atanh(min(max(qwk, -0.95), 0.95)), 1.96 / math.sqrt(len(human) - 3)
    ends = [qwk, math.tanh(centre - reach), math.tanh(centre + reach)]
    ends += metrics.qwk_interval(human, system)
    return float(np.nanmin(ends)), float(np.nanmax(ends))
