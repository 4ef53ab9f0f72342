"""Picks the essays of an ungraded class that are most worth grading first."""

from collections.abc import Sequence

import numpy as np

from aes_sdk.core.estimators.prior import Prior, prior_of
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.reading import MERIT
from aes_sdk.core.prompts.references import group_duplicates
from aes_sdk.core.prompts.soundness import garbled
from aes_sdk.core.scale import Floats
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.admission import prepare


def suggest_essays(texts: Sequence[str], count: int, bundle: Bundle, workers: Workers) -> list[int]:
    """Positions in input order, which hints nothing to the grader about the model's opinion."""
    essays = [prepare(text) for text in texts]
    distinct = [group[0] for group in group_duplicates(essays) if essays[group[0]].words]
    embeddings = bundle.embed_all([essays[at] for at in distinct], workers)
    sound = [
        row
        for row, at in enumerate(distinct)
        if not (essays[at].repetitive or garbled(essays[at], embeddings[row], bundle.manifest))
    ]
    if not sound:
        return []
    features = bundle.read(embeddings[sound]).features
    return sorted(distinct[sound[row]] for row in pick(features, prior_of(bundle), count))


def pick(features: Floats, prior: Prior, count: int) -> list[int]:
    """One essay from each band of predicted merit, so the picks' scores mirror the class's.

    Within the bands, picks are traded until their mean matches the class's mean on everything
    else that the fit may weigh. Returns positions, weakest band first.
    """
    weighted = (features - features.mean(axis=0)) * prior.spreads
    order = np.argsort(features[:, MERIT], kind="stable")
    bands = np.array_split(order, min(count, len(order)))
    picks = [int(band[len(band) // 2]) for band in bands]
    for _ in range(3):
        for index, band in enumerate(bands):
            others = weighted[picks].sum(axis=0) - weighted[picks[index]]
            picks[index] = int(band[np.linalg.norm(others + weighted[band], axis=1).argmin()])
    return picks
