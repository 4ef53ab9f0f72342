"""Which estimator a bundle's `scoring` setting means, for one prompt and for none."""

import numpy as np

from aes_sdk.core.estimators.fit import fit_references
from aes_sdk.core.estimators.prior import Prior
from aes_sdk.core.estimators.protocol import Estimator
from aes_sdk.core.estimators.vote import vote_of
from aes_sdk.core.model.reading import Readings
from aes_sdk.core.scale import Floats
from aes_sdk.core.system.forks import no_fork


def for_prompt(
    scoring: str, references: Readings, scores: Floats, prior: Prior, voters: int = 0
) -> Estimator:
    """From references. A classifier's classes hold only for its own prompts: others are fitted."""
    if scoring != "vote":
        with no_fork:
            return fit_references(references.features, scores, prior)
    direction = -1 if lowest_is_best(references, scores, prior) else 1
    with no_fork:
        return vote_of(
            references.merits, scores, stretched=False, voters=voters, direction=direction
        )


def lowest_is_best(references: Readings, scores: Floats, prior: Prior) -> bool:
    """Whether the better essays have the lower scores, as with German school marks."""
    with no_fork:
        falling = np.vecdot(references.merits, scores - scores.mean()) < 0
        return bool(falling) and fit_references(references.features, scores, prior).lowest_is_best


def for_no_prompt(scoring: str, merits: Floats, scores: Floats, voters: int) -> Estimator:
    """From the references of all prompts."""
    return vote_of(merits, scores, stretched=scoring != "vote", voters=voters)
