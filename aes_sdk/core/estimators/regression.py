"""The algebra of a Bayesian linear regression, for any number of targets on the same essays."""

from dataclasses import dataclass

import numpy as np

from aes_sdk.core.scale import Floats

_JITTER = 1e-7  # Keeps a matrix of dependent columns positive definite.


@dataclass(frozen=True)
class Doubt:
    """How unsure a regression is of an essay, from how far it lies from those that were fitted."""

    spreads: Floats
    explained: Floats  # The posterior covariance of the scaled weights is I - explained'explained.
    usual: float  # The variance for a fitted essay, had it been left out.

    def novelty(self, away: Floats) -> float:
        """This essay's standard deviation over the usual one."""
        # vecdot, unlike @, wakes no BLAS threads.
        scaled = away * self.spreads
        known = np.vecdot(self.explained, scaled)
        variance = 1 + float(np.vecdot(scaled, scaled) - np.vecdot(known, known))
        return float((variance / self.usual) ** 0.5)


class Regression:
    """`spreads` are the weights' prior standard deviations, in units of the noise."""

    def __init__(self, centred: Floats, spreads: Floats) -> None:
        scaled = centred * spreads
        count, size = scaled.shape
        if count <= size:
            root = _inverse_root(scaled)
            explained = root @ scaled
            solver = explained.T @ root
        else:  # A square matrix with the same products stands in for the essays.
            products = scaled.T @ scaled + _JITTER * np.eye(size)
            square = np.asarray(np.linalg.cholesky(products).T, np.float64)
            root = _inverse_root(square)
            explained = root @ square
            solver = (np.eye(size) - explained.T @ explained) @ scaled.T
        self.centred = centred
        self.log_fit = float(np.log(root.diagonal()).sum())  # The price of so wide a prior.
        self.solver: Floats = solver * spreads[:, None]  # From targets to weights.
        self.leverage: Floats = np.einsum("ij,ji->i", scaled, solver)
        self.doubt = Doubt(spreads, explained, float(np.mean(1 / (1 - self.leverage))))

    def weights(self, targets: Floats, start: Floats) -> Floats:
        """The posterior mean, from the prior mean `start`."""
        return np.asarray(start + self.solver @ (targets - self.centred @ start))

    def misfits(self, left: Floats) -> Floats:
        """For each column of what a prior mean has left, the squares that no weights explain."""
        return np.asarray((left * (left - self.centred @ (self.solver @ left))).sum(axis=0))

    def left_out(self, targets: Floats, fitted: Floats) -> Floats:
        """What each essay's target would be predicted as, were it left out."""
        kept = 1 - self.leverage - 1 / len(targets)
        return np.asarray(targets - ((targets - fitted).T / kept).T)


def _inverse_root(rows: Floats) -> Floats:
    """The inverse of the Cholesky factor of the rows' products, with the noise on the diagonal."""
    return np.asarray(np.linalg.inv(np.linalg.cholesky(rows @ rows.T + np.eye(len(rows)))))
