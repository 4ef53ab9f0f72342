"""How well a prompt's fit agrees with graded essays that it was not shown."""

import math
from dataclasses import dataclass

import numpy as np

from aes_sdk.core import metrics
from aes_sdk.core.estimators.choice import lowest_is_best
from aes_sdk.core.estimators.criteria import Known, without_gaps
from aes_sdk.core.estimators.prior import prior_of
from aes_sdk.core.estimators.teachers import FEWEST_TO_FIT, Given, fit_given
from aes_sdk.core.grading import Grading
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import Floats, from_unit, snap

_FOLDS = 10
_STRIDE = 3  # Neighbouring folds hold like scores, so those that are hidden together lie apart.
_FEWEST_TO_LEVEL_OFF, _LEAST_GAIN = 25, 0.02
# A criterion is told apart if its profile's correlation is this high, and too high for chance.
_LEAST_PROFILE, _SURE = 0.2, 2.33


@dataclass(frozen=True, kw_only=True)
class CriterionReport:
    """`profile` correlates the model's and the teacher's gap between this and the other criteria.

    Only where `distinct` is true does that gap mean anything for one student.
    """

    name: str
    essays: int
    qwk: float | None
    profile: float | None
    distinct: bool


@dataclass(frozen=True)
class Agreement:
    """The figures are the total's, and None where the scores do not vary."""

    essays: int  # Different graded ones, without corrections.
    learned_from: int  # With corrections, and the ungraded ones that are sound.
    qwk: float | None = None
    qwk_interval: tuple[float, float] | None = None
    exact: float | None = None
    adjacent: float | None = None
    lowest_is_best: bool = False
    criteria: tuple[CriterionReport, ...] = ()
    usual_miss: float = 0.0  # Four misses in five are no larger. In points, or in levels.


def measure(given: Given, rubric: Rubric, bundle: Bundle) -> Agreement:
    """Corrections are left out: they were chosen for being wrong."""
    rows = np.flatnonzero(given.is_graded)
    human, counts = given.scores[rows], (len(rows), len(given.scores))
    is_fitted = len(rows) >= FEWEST_TO_FIT
    overall = without_gaps(human) @ rubric.shares if is_fitted else np.zeros(1)
    if not np.ptp(overall):
        nothing = np.full_like(human, np.nan)
        return Agreement(*counts, criteria=_criteria(rubric, human, nothing))
    system = held_out(given, rubric, bundle)
    backwards = lowest_is_best(given.readings.of_essays(rows), overall, prior_of(bundle))
    criteria = _criteria(rubric, human, system)
    teachers, ours, step = _totals(rubric, human, system)
    if not np.ptp(teachers):
        return Agreement(*counts, criteria=criteria)
    qwk, steps = metrics.qwk(teachers, ours), np.abs(teachers - ours) / step
    exact, adjacent = (float(np.mean(steps <= most + 0.5 + 1e-9)) for most in (0, 1))
    interval = _honest_interval(qwk, teachers, ours)
    usual_miss = step * math.ceil(np.sort(steps)[math.ceil(0.8 * len(steps)) - 1] - 1e-9)
    return Agreement(*counts, qwk, interval, exact, adjacent, backwards, criteria, usual_miss)


def held_out(given: Given, rubric: Rubric, bundle: Bundle, folds_hidden: int = 1) -> Floats:
    """Each graded essay's criteria on 0-1, from a fit that was not shown its fold's grades."""
    rows, prior = np.flatnonzero(given.is_graded), prior_of(bundle)
    overall = without_gaps(given.scores[rows]) @ rubric.shares
    given = given.without_grades(np.flatnonzero(given.is_correction))
    # Dealt out in score order, so that every fold leaves a like mix of scores behind.
    folds = np.argsort(np.argsort(overall, kind="stable")) % _FOLDS
    predicted = np.zeros((len(rows), given.scores.shape[1]))
    for fold in np.unique(folds):
        held = np.flatnonzero(folds == fold)
        hidden = rows[(folds - fold) * _STRIDE % _FOLDS < folds_hidden]
        estimator = fit_given(given.without_grades(hidden), rubric, bundle, prior)
        for at in held:
            estimate = estimator.estimate(given.readings.of_essay(int(rows[at])))
            predicted[at] = [own.score for own in estimate.criteria or [estimate]]
    return predicted


def has_levelled_off(given: Given, rubric: Rubric, bundle: Bundle) -> bool:
    """Whether a fit on two thirds of the grades misses hardly more than one on all of them."""
    if given.is_graded.sum() < _FEWEST_TO_LEVEL_OFF:
        return False
    human = given.scores[given.is_graded]
    with_all, with_fewer = (
        math.sqrt(np.nanmean(np.square(held_out(given, rubric, bundle, hidden).clip(0, 1) - human)))
        for hidden in (1, 4)
    )
    return with_all >= (1 - _LEAST_GAIN) * with_fewer


def _on_grid(grading: Grading, human: Floats, system: Floats) -> tuple[Floats, Floats]:
    grid = grading.grid
    return from_unit(human, grid), snap(from_unit(system, grid), grid)


def _totals(rubric: Rubric, human: Floats, system: Floats) -> tuple[Floats, Floats, float]:
    """Both sides' totals, and their step."""
    if not rubric.names:
        return *_on_grid(rubric.total, human[:, 0], system[:, 0]), rubric.total.grid.step
    total = rubric.total_from_units
    teachers, ours = (np.array(list(map(total, side))) for side in (without_gaps(human), system))
    return teachers, ours, rubric.total.scale.step


def _criteria(rubric: Rubric, human: Floats, system: Floats) -> tuple[CriterionReport, ...]:
    reports = []
    gaps = [_gaps(np.where(np.isnan(human), np.nan, side), human) for side in (human, system)]
    for at, name in enumerate(rubric.names):
        known = ~np.isnan(human[:, at] + system[:, at])
        teachers, ours = _on_grid(rubric.gradings[at], human[known, at], system[known, at])
        varies = len(teachers) >= FEWEST_TO_FIT and bool(np.ptp(teachers))
        profile = _beyond_standing(gaps[0], gaps[1], system, known, at) if varies else math.nan
        sureness = math.atanh(min(abs(profile), 0.99)) * math.sqrt(max(len(teachers) - 4, 0))
        reports.append(
            CriterionReport(
                name=name,
                essays=int((~np.isnan(human[:, at])).sum()),
                qwk=metrics.qwk(teachers, ours) if varies else None,
                profile=None if math.isnan(profile) else profile,
                distinct=profile >= _LEAST_PROFILE and sureness >= _SURE,
            )
        )
    return tuple(reports)


def _gaps(scores: Floats, human: Floats) -> Floats:
    """Each score less the essay's mean, once the criteria's own means are taken out."""
    centred = np.ma.masked_invalid(scores) - np.ma.masked_invalid(human).mean(axis=0)
    return np.asarray((centred - centred.mean(axis=1, keepdims=True)).filled(np.nan))


def _beyond_standing(human: Floats, ours: Floats, system: Floats, known: Known, at: int) -> float:
    """The gaps' correlation, less what follows from one criterion's rising more steeply."""
    standing = system[known].mean(axis=1)
    standing -= standing.mean()
    sides = [own[known, at] for own in (human, ours)]
    slopes = [own @ standing / max(standing @ standing, 1e-12) for own in sides]
    first, second = (own - slope * standing for own, slope in zip(sides, slopes, strict=True))
    return metrics.correlation(first, second)


def _honest_interval(qwk: float, human: Floats, system: Floats) -> tuple[float, float]:
    """The wider of the bootstrap's and Fisher's: a bootstrap of few essays is far too sure."""
    if len(human) <= 3:
        return -1.0, 1.0
    centre, reach = math.atanh(min(max(qwk, -0.95), 0.95)), 1.96 / math.sqrt(len(human) - 3)
    ends = [qwk, math.tanh(centre - reach), math.tanh(centre + reach)]
    ends += metrics.qwk_interval(human, system)
    return float(np.nanmin(ends)), float(np.nanmax(ends))
