"""The two ways in which references score an essay. A bundle's `scoring` setting picks one."""

from aes_sdk.prompts.fit import Fit, fit_references
from aes_sdk.prompts.vote import Vote, vote_of
from aes_sdk.scale import Floats

Estimator = Fit | Vote


def make_estimator(
    scoring: str, features: Floats, merits: Floats, scores: Floats, signals: int
) -> Estimator:
    if scoring == "vote":
        return vote_of(merits, scores, stretched=False)
    return fit_references(features, scores, signals)
