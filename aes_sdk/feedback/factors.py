"""Splits a score's distance from the graded essays' mean among things that a teacher can name.

A fit's own weights cannot do that, because merit and the hidden values carry length too. So the
estimator's output is regressed on named measures, once for each prompt.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from aes_sdk.feedback.types import Factors
from aes_sdk.model.encoder import Embeddings
from aes_sdk.model.reading import CLIP
from aes_sdk.scale import Floats

CONTENT = "content"
# Surface features and signals, of which a bundle may have only some.
MEASURES = {
    "length": ("log_words", "root_words"),
    "vocabulary": ("richness", "diversity", "word_length", "long_vocabulary_share"),
    "correctness": ("grammar", "spelling", "punctuation", "lower_case_starts", "lower_case_i"),
    "sentences": ("log_sentence_length", "run_on_share", "commas"),
    "organisation": ("coherence", "lead", "position", "counterclaim", "rebuttal", "conclusion"),
}
_STEADYING = 30  # The bundle's references count as so many of the prompt's own.
_RIDGE = 0.05


@dataclass(frozen=True)
class Attribution:
    """What each measure is worth on one prompt."""

    names: tuple[str, ...]
    columns: list[int]  # Of the measures in an embedding.
    centre: Floats
    reach: Floats  # How far from the centre a measure still counts.
    weights: Floats  # A row for each factor.

    def shares(self, embedding: Embeddings) -> dict[str, float]:
        """Each factor's share of the unit score."""
        away = (embedding[self.columns] - self.centre).clip(-self.reach, self.reach)
        return dict(zip(self.names, np.vecdot(self.weights, away).tolist(), strict=True))


def attribute(
    position: Mapping[str, int],
    own: tuple[Embeddings, Floats],
    others: Sequence[tuple[Embeddings, Floats]],
) -> Attribution:
    """From embeddings and their estimates: the prompt's own, and those of each of the bundle's."""
    named = [(factor, name) for factor in MEASURES for name in MEASURES[factor] if name in position]
    owners = np.array([factor for factor, _ in named])
    columns = [position[name] for _, name in named]

    def centred(embeddings: Embeddings, estimates: Floats) -> Floats:
        table = np.column_stack([embeddings[:, columns], estimates])
        return np.asarray(table - table.mean(axis=0))

    mine, theirs = centred(*own), np.vstack([centred(*some) for some in others])
    scatter = mine.T @ mine + _STEADYING * theirs.T @ theirs / len(theirs)
    covariance = scatter / (len(mine) + _STEADYING)
    is_length = owners == "length"
    lengths, rest = np.flatnonzero(is_length), np.flatnonzero(~is_length)
    # Length goes first. The other measures count only for what it does not explain of them.
    by_length = _regress(covariance, lengths)
    slopes = _regress(covariance - covariance[:, lengths] @ by_length, rest)[:, -1]
    names = tuple(dict.fromkeys(owners.tolist()))
    weights = np.zeros((len(names), len(columns)))
    weights[0, lengths] = by_length[:, -1]
    for row, name in enumerate(names[1:], 1):
        weights[row, rest] = slopes * (owners[rest] == name)
        weights[row, lengths] = -by_length[:, rest] @ weights[row, rest]
    reach = np.where(is_length, np.inf, CLIP * np.sqrt(covariance.diagonal()[:-1]))
    centre = own[0][:, columns].mean(axis=0, dtype=np.float64)
    return Attribution(names, columns, centre, reach, weights)


def _regress(covariance: Floats, on: np.ndarray) -> Floats:
    """Every variable's slopes on the chosen ones."""
    among = covariance[np.ix_(on, on)]
    steadier = np.diag(_RIDGE * among.diagonal() + 1e-9)
    return np.linalg.solve(among + steadier, covariance[on])


def in_points(shares: dict[str, float], unclipped: float, distance: float, span: float) -> Factors:
    """Points that add up to `distance`. `unclipped` is that distance before `raw` was clipped."""
    points = {name: share * span for name, share in shares.items()}
    points[CONTENT] = unclipped - sum(points.values())
    # What lies beyond the scale's end is taken from the factors that led there.
    excess = unclipped - distance
    leading = {name: value for name, value in points.items() if value * excess > 0}
    for name, value in leading.items():
        points[name] -= excess * value / sum(leading.values())
    named = {name: round(points[name], 9) + 0.0 for name in shares}
    return Factors(named | {CONTENT: distance - sum(named.values())})
