"""An estimate of one essay's score, and the fitted estimators that give it."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from aes_sdk.core.model.bundle import Bundle, cached
from aes_sdk.core.model.classifiers import Classes
from aes_sdk.core.model.encoder import Encoded
from aes_sdk.core.model.features import SURFACE_SIZE, Reading, unbroken
from aes_sdk.core.scale import Floats, Values
from aes_sdk.core.text.content import Bits, Vectors, Wanted, content_of

USUAL_EXPLAINED = 0.65  # The share of the scores' variance that a fit usually explains.
PRIOR_ESSAYS = 2.0  # A usual variance counts as this many essays beside the observed one.
Z_80 = 1.2816  # Standard deviations in the margin of an 80% interval.
_DEVIATION = 0.74  # The residuals' standard deviation around the likeliest score, in margins.
_LEAST_UNROUNDED = 0.4  # The least share of their variance that is not due to rounding.


class Estimate(NamedTuple):
    """One essay's score, and how far off it may be."""

    score: float  # On 0-1, not yet clipped.
    margin: float  # Half the width of the 80% interval.
    novelty: float = 1.0  # This essay's margin over a typical reference's.
    likeliest: float | None = None  # The teacher's expected score, if `score` is stretched.
    usual: float = 0.0  # The score of an average essay.
    criteria: tuple["Estimate", ...] = ()  # If it is the total of several.

    @property
    def by_criterion(self) -> list[float]:
        """Each criterion's score, or the only score."""
        return [estimate.score for estimate in self.criteria or (self,)]

    def chance(self, score: float, reach: float, step: float, widened: float) -> float:
        """The probability that the teacher's score lies within `reach` of this one, all on 0-1."""
        centre = self.score if self.likeliest is None else self.likeliest
        variance = (max(self.margin * widened, 1e-9) * _DEVIATION) ** 2
        # The residuals include the teacher's rounding to a step, which must not count twice.
        width = math.sqrt(2 * max(variance - step**2 / 12, _LEAST_UNROUNDED * variance))
        below = math.erf((score - reach - centre) / width) if score > reach else -1
        above = math.erf((score + reach - centre) / width) if score + reach < 1 else 1
        return (above - below) / 2


class Estimator(Protocol):
    """Fitted to one prompt's references. It never changes, so threads may share it."""

    def estimate(self, reading: Reading) -> Estimate:
        """The score of one essay."""


class Posterior(NamedTuple):
    """The uncertainty of the weights for writing."""

    spreads: Floats  # The weights' prior standard deviations.
    explained: Floats  # The covariance of the scaled weights is I - explained'explained.
    usual_variance: float  # The mean predictive variance of a reference that is left out.


class ContentTerm(NamedTuple):
    """What content adds to each row of a fit."""

    wanted: Wanted
    ngrams: Vectors  # The weights.
    answer: Floats  # Of the likeness to the answer.
    usual: Floats  # What an average essay gets by both.

    def rises(self, content: Bits) -> Floats:
        """Above an average essay's."""
        rises = np.vecdot(self.ngrams, self.wanted.vectors(content)) - self.usual
        return np.asarray(rises + self.answer * self.wanted.likeness(content))


class ParagraphTerm(NamedTuple):
    """What being one block of text adds to each row of a fit."""

    slopes: Floats
    usual: float  # How unbroken the graded essays are, which their mean score reflects already.


@dataclass(frozen=True)
class LinearFit:
    """An Estimator that is linear in an essay's features.

    Its arrays have one row, or with criteria a row for each and a last one for the total.
    """

    centre: Floats
    weights: Floats
    offsets: Floats
    margins: Floats
    stretches: Floats  # How much further from the offset a score is put than is likeliest.
    posterior: Posterior | None = None
    content: ContentTerm | None = None
    paragraphs: ParagraphTerm | None = None

    def estimate(self, reading: Reading) -> Estimate:
        """The further an essay lies from the references, the wider its margins."""
        # vecdot, unlike @, wakes no BLAS threads.
        centred, novelty = reading.features - self.centre, 1.0
        if self.posterior:
            spreads, explained, usual_variance = self.posterior
            known = np.vecdot(explained, scaled := centred[: len(spreads)] * spreads)
            novelty = math.sqrt((1 + scaled.dot(scaled) - known.dot(known)) / usual_variance)
        rises = np.vecdot(self.weights, centred)
        if self.content and reading.content is not None:
            rises += self.content.rises(reading.content)
        if self.paragraphs:
            rises += self.paragraphs.slopes * (reading.unbroken - self.paragraphs.usual)
        columns = self.offsets, rises, self.margins, self.stretches
        *criteria, total = [
            Estimate(offset + rise, margin * novelty, novelty, offset + rise / stretch, offset)
            for offset, rise, margin, stretch in zip(*map(np.ndarray.tolist, columns), strict=True)
        ]
        return total._replace(criteria=tuple(criteria)) if criteria else total

    def predict(self, features: Floats) -> Floats:
        """The scores of many essays, with a column for each of its rows."""
        return np.asarray(self.offsets + (features - self.centre) @ self.weights.T)


@dataclass(frozen=True)
class LikeliestClass:
    """An Estimator that gives the score of a classifier's likeliest class."""

    classes: Classes
    prompt: int | None  # A position among the bundle's prompts. With None, all of them count.
    margin: float

    def estimate(self, reading: Reading) -> Estimate:
        """Every essay has the same margin."""
        probabilities = reading.embedding[None, SURFACE_SIZE:]
        return Estimate(float(self.classes.likeliest(probabilities, self.prompt)[0]), self.margin)


def estimate_of(estimator: Estimator, bundle: Bundle, encoded: Encoded) -> Estimate:
    """One essay's score. Its content and paragraphs are read only if the fit gives them weight."""
    reading = bundle.read(encoded.embedding[None]).of_essay(0)
    if isinstance(estimator, LinearFit) and estimator.content:
        text = encoded.essay.text
        content = cached(bundle.cache, lambda: content_of(text), "content", text)
        reading = reading._replace(content=content)
    if isinstance(estimator, LinearFit) and estimator.paragraphs:
        reading = reading._replace(unbroken=unbroken(encoded.essay))
    return estimator.estimate(reading)


def margin_of(residuals: Floats, spread: float) -> float:
    """Half an 80% interval from held-out residuals, wider when there are few."""
    count = len(residuals)
    variance = shrunk(float(np.mean(residuals**2)), count, (1 - USUAL_EXPLAINED) * spread**2)
    freedom = max(count - 1, 1)
    student_t = Z_80 + 0.85 / freedom + 0.75 / freedom**2
    return student_t * math.sqrt(variance)


def shrunk(observed: Values, count: int, usual: float) -> Values:
    """A variance of `count` essays, shrunk towards its usual value when they are few."""
    return (count * observed + PRIOR_ESSAYS * usual) / (count + PRIOR_ESSAYS)
