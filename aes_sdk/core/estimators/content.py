"""What essays say, as further columns of a prompt's regression.

The columns are the likeness to the teacher's answer, the likeness to the class, and the essay's
n-grams in a basis of the graded essays'. So the regression is a Gaussian process on the n-grams.
All but the first are linear in them, and a fit keeps only a weight for each n-gram.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.estimators.estimate import ContentTerm
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.content import SIZE, Bits, Vectors, Wanted

ANSWER, CLASS, NGRAMS = 0, 1, slice(2, None)  # The columns.
_MOST_IN_BASIS, _ROWS_AT_ONCE = 500, 500
_NO_VARIANCE = 1e-4  # Of the largest. What is smaller is float32's rounding.


@dataclass(frozen=True)
class ContentSpace:
    """The columns of a prompt's essays, and the way back from their weights to the n-grams'."""

    wanted: Wanted
    columns: Floats  # A row for each essay. The n-grams' variances add up to 1.
    usual: Vectors  # The class's n-grams.
    basis: Vectors  # A row for each of some graded essays.
    to_columns: Floats  # From the products with those.

    @classmethod
    def of(cls, wanted: Wanted, contents: Bits, has_grade: NDArray[np.bool_]) -> "ContentSpace":
        """`contents` has a row for each essay. No grade is looked at."""
        count, graded = len(contents), np.flatnonzero(has_grade)
        basis = wanted.vectors(contents[graded[:: math.ceil(len(graded) / _MOST_IN_BASIS) or 1]])
        total, ungraded = np.zeros((2, SIZE), np.float32)
        for rows in _chunks(wanted, contents):
            total += rows.sum(axis=0)
        products = np.vstack(
            [
                np.column_stack([np.vecdot(rows, rows), rows @ total, rows @ basis.T])
                for rows in _chunks(wanted, contents)
            ]
        )
        (with_itself, with_all), with_basis = products[:, :2].T, products[:, 2:]
        spread = math.sqrt(max(with_itself.mean() - with_all.mean() / count, 1))
        variances, axes = np.linalg.eigh((basis @ basis.T).astype(np.float64))
        kept = variances > _NO_VARIANCE * variances.max(initial=0)
        to_columns = axes[:, kept] / np.sqrt(variances[kept]) / spread

        to_answer = list(map(wanted.likeness, contents))
        to_others = (with_all - with_itself) / max(count - 1, 1)
        columns = np.column_stack([to_answer, to_others, with_basis @ to_columns])
        # The ungraded essays will be scored, and none may gain from its likeness to itself.
        for rows in _chunks(wanted, contents[~has_grade]):
            np.maximum(ungraded, rows.max(axis=0), out=ungraded)
        usual = (total - ungraded) / max(count - int(ungraded.any()), 1)
        return cls(wanted, columns, usual.astype(np.float32), basis, to_columns)

    def term(self, weights: Floats, centre: Floats) -> ContentTerm:
        """`weights` has a row for each of a fit's, and is for columns less their `centre`."""
        ngrams = (weights[:, NGRAMS] @ self.to_columns.T).astype(np.float32) @ self.basis
        ngrams += np.outer(weights[:, CLASS], self.usual)
        return ContentTerm(self.wanted, ngrams, weights[:, ANSWER].copy(), weights @ centre)


def _chunks(wanted: Wanted, contents: Bits) -> Iterator[Vectors]:
    for start in range(0, len(contents), _ROWS_AT_ONCE):
        yield wanted.vectors(contents[start : start + _ROWS_AT_ONCE])
