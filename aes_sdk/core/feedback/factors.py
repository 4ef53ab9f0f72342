"""Splits a score's distance from the graded essays' mean among things that a teacher can name.

The fit's weights cannot do that, because merit and the hidden values carry length too. So the
estimator's output is regressed on named measures, once for each prompt.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.feedback.types import Factors
from aes_sdk.core.model.features import CLIP, Embeddings
from aes_sdk.core.scale import Floats

LENGTH, CONTENT = "length", "content"
# Surface features and signals, of which a bundle may have only some.
MEASURES = {
    LENGTH: ("log_words", "root_words"),
    "vocabulary": ("richness", "diversity", "word_length", "long_vocabulary_share"),
    "correctness": ("grammar", "spelling", "punctuation", "lower_case_starts", "lower_case_i"),
    "sentences": ("log_sentence_length", "run_on_share", "commas"),
    "organisation": ("coherence", "lead", "position", "counterclaim", "rebuttal", "conclusion"),
}
# Variance that two stages share is credited to the earlier one. Each has a ridge,
# which keeps similar measures from taking opposite signs.
_STAGES = (
    ((LENGTH,), 0.02),
    (("correctness",), 0.3),
    (("vocabulary", "sentences", "organisation"), 0.3),
)
_POOLED_WEIGHT = 100  # The bundle's references together count as this many of the prompt's.
_USUAL_SPREADS = 2.5


@dataclass(frozen=True)
class Attribution:
    """What each measure is worth on one prompt."""

    names: tuple[str, ...]
    columns: list[int]  # Where the measures are in an embedding.
    centre: Floats
    reach: Floats  # How far from the centre a measure still counts.
    weights: Floats  # A row for each factor.
    length_spread: float  # The standard deviation of log words, the first measure.

    def shares(self, embedding: Embeddings, distance: float) -> dict[str, float]:
        """Each factor's share of `distance`, which is that of the unit score from the mean."""
        away = (embedding[self.columns] - self.centre).clip(-self.reach, self.reach)
        shares = dict(zip(self.names, np.vecdot(self.weights, away).tolist(), strict=True))
        shares[CONTENT] = distance - sum(shares.values())
        # Far from the references' lengths, the length share overshoots and others offset it.
        beyond = abs(away[0]) / self.length_spread - _USUAL_SPREADS
        if beyond > 0:
            length = shares[LENGTH]
            against = abs(sum(share for share in shares.values() if share * length < 0))
            overshoot = math.copysign(min(abs(length), against) * -math.expm1(-beyond), length)
            shares = _without_excess(shares, -overshoot) | {LENGTH: length - overshoot}
        return shares


def attribute(
    position: Mapping[str, int],
    graded: tuple[Embeddings, Floats],
    others: Sequence[tuple[Embeddings, Floats]],
) -> Attribution:
    """Fit the weights to embeddings and their estimates: the prompt's, and each bundled one's."""
    named = [(factor, name) for factor in MEASURES for name in MEASURES[factor] if name in position]
    factors = np.array([factor for factor, _ in named])
    columns = [position[name] for _, name in named]

    def centred(embeddings: Embeddings, estimates: Floats) -> Floats:
        table = np.column_stack([embeddings[:, columns], estimates])
        return np.asarray(table - table.mean(axis=0))

    local, pooled = centred(*graded), np.vstack([centred(*some) for some in others])
    scatter = local.T @ local + _POOLED_WEIGHT * pooled.T @ pooled / len(pooled)
    covariance = scatter / (len(local) + _POOLED_WEIGHT)
    names = tuple(dict.fromkeys(factors.tolist()))
    weights = np.zeros((len(names), len(columns)))
    # Each row is a measure, or the estimate, less what the stages so far explain of it.
    residual = np.eye(len(columns) + 1)
    for stage, ridge in _STAGES:
        chosen = np.flatnonzero(np.isin(factors, stage))
        slopes = _regress(residual @ covariance @ residual.T, chosen, ridge)
        for row, name in enumerate(names):
            weights[row] += (slopes[:, -1] * (factors[chosen] == name)) @ residual[chosen, :-1]
        residual = residual - slopes.T @ residual[chosen]
    reach = np.where(factors == LENGTH, np.inf, CLIP * np.sqrt(covariance.diagonal()[:-1]))
    centre = graded[0][:, columns].mean(axis=0, dtype=np.float64)
    return Attribution(names, columns, centre, reach, weights, math.sqrt(covariance[0, 0]) or 1)


def _regress(covariance: Floats, on: NDArray[np.intp], ridge: float) -> Floats:
    """Every variable's slopes on the chosen ones."""
    among = covariance[np.ix_(on, on)]
    penalty = np.diag(ridge * among.diagonal() + 1e-9)
    return np.asarray(np.linalg.solve(among + penalty, covariance[on]), np.float64)


def in_points(shares: dict[str, float], span: float, distance: float) -> Factors:
    """Convert shares to points that add up to `distance`, which clipping may have shrunk."""
    points = {name: share * span for name, share in shares.items()}
    points = _without_excess(points, sum(points.values()) - distance)
    named = {name: round(value, 9) + 0.0 for name, value in points.items() if name != CONTENT}
    return Factors(named | {CONTENT: distance - sum(named.values())})


def _without_excess(values: dict[str, float], excess: float) -> dict[str, float]:
    """Subtract the excess from the values of the same sign, in proportion to their size."""
    leading = {name: value for name, value in values.items() if value * excess > 0}
    total = sum(leading.values())
    return values | {name: value - excess * value / total for name, value in leading.items()}
