"""Lets a criterion about organisation notice an essay that is one block of text."""

import math
from dataclasses import replace

import numpy as np

from aes_sdk.core.estimators.aspects import Aspect, aspects_of
from aes_sdk.core.estimators.estimate import LinearFit, ParagraphTerm
from aes_sdk.core.model.features import FEWEST_FOR_PARAGRAPHS, LOG_WORDS, Readings
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import Floats

_USUAL_COST = 0.2  # Of the scale's range.
_PRIOR_ESSAYS = 9.0  # That cost counts as so many unbroken essays beside the graded ones.
# If many of a prompt's essays are one block, their files have lost the breaks, or the task needs
# none. The cost fades between these shares.
_FEW_UNBROKEN, _MOST_UNBROKEN = 0.35, 0.7
_LONG = math.log(1.5 * FEWEST_FOR_PARAGRAPHS)  # Shorter essays show neither.


def with_paragraphs(fit: LinearFit, rubric: Rubric, essays: Readings, scores: Floats) -> LinearFit:
    """`scores` has a row for each of the prompt's essays, with NaN where there is no grade."""
    counts = np.array([aspect is Aspect.ORGANISATION for aspect in aspects_of(rubric)])
    lacks, is_long = essays.unbroken, essays.embeddings[:, LOG_WORDS] > _LONG
    if lacks is None or not (counts.any() and is_long.any()):
        return fit
    weight = np.interp(np.mean(lacks[is_long] > 0), (_FEW_UNBROKEN, _MOST_UNBROKEN), (1, 0))
    if not weight:
        return fit
    # einsum, unlike @, wakes no BLAS threads.
    rises = np.einsum("ij,kj->ik", essays.features - fit.centre, fit.weights[:-1])
    up = np.sign(np.vecdot(rises.T, essays.merits - essays.merits.mean()))  # -1 if lowest is best.
    shortfalls = up * np.nan_to_num(fit.offsets[:-1] + rises / fit.stretches[:-1] - scores)
    is_graded = ~np.isnan(scores[:, counts]).all(axis=1)
    usual = float(lacks[is_graded if is_graded.any() else slice(None)].mean())
    seen = (lacks - usual) * is_graded
    costs = _PRIOR_ESSAYS * _USUAL_COST + np.vecdot(shortfalls.T, seen)
    slopes = -weight * up * counts * costs.clip(0) / (_PRIOR_ESSAYS + np.vecdot(seen, seen))
    return replace(fit, paragraphs=ParagraphTerm(np.append(slopes, slopes @ rubric.shares), usual))
