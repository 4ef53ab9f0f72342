"""Everything that is known about one prompt when an essay is scored on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from aes_sdk.estimators.choice import for_no_prompt, for_prompt
from aes_sdk.estimators.classes import LikeliestClass
from aes_sdk.estimators.prior import prior_of
from aes_sdk.estimators.protocol import Estimator
from aes_sdk.model.bundle import Bundle
from aes_sdk.model.encoder import Embeddings
from aes_sdk.model.reading import MERIT
from aes_sdk.prompts.graded import teachers_words
from aes_sdk.prompts.learning import LearnedPrompt
from aes_sdk.prompts.references import References, background_of, embeddings_from_arrays
from aes_sdk.prompts.topic import Shares, TopicCheck
from aes_sdk.scale import Floats, Scale
from aes_sdk.text.admission import normalise
from aes_sdk.text.features import LOG_WORDS
from aes_sdk.text.prose.template import NO_TEMPLATE, Template
from aes_sdk.text.repeats import Phrases
from aes_sdk.text.words import trigrams, words


@dataclass(frozen=True)
class Lengths:
    """The references' log word counts."""

    count: int
    median: float
    spread: float
    shortest: float
    longest: float

    @classmethod
    def of(cls, log_words: Floats) -> "Lengths":
        """From one value for each reference."""
        ordered = sorted(log_words.tolist())
        middle = ordered[len(ordered) // 2]
        return cls(len(ordered), middle, float(log_words.std()), ordered[0], ordered[-1])


@dataclass(frozen=True)
class Sample:
    """Some of the references, for feedback to hold an essay against."""

    embeddings: Embeddings
    scores: Floats  # On 0-1, in rising order.
    mean: float  # Of all references' scores.

    @classmethod
    def of(cls, embeddings: Embeddings, scores: Floats, most: int = 300) -> "Sample":
        """Taken at even steps through the scores."""
        count = min(most, len(scores))
        steps = (2 * np.arange(count) + 1) * len(scores) // (2 * count)
        chosen = scores.argsort(kind="stable")[steps]
        return cls(embeddings[chosen], scores[chosen], float(scores.mean()))


@dataclass(frozen=True, eq=False)
class FittedPrompt:
    """It never changes, so threads may share it."""

    scale: Scale
    estimator: Estimator
    lengths: Lengths
    sample: Callable[[], Sample]  # Scoring never asks for it.
    interval_factor: float = 1.0
    # None for the general references, which answer no one prompt.
    topic: TopicCheck | None = None
    assignment: Phrases | None = None
    terms: Shares | None = None  # How many of the references use each.
    grades: Mapping[str, float] = field(default_factory=dict)  # By the prose's fingerprint.
    template: Template = NO_TEMPLATE
    reliable: bool = True

    @property
    def calibrated(self) -> bool:
        """Whether its references answer the prompt that the essay does."""
        return self.topic is not None


def fit_users(bundle: Bundle, learned: LearnedPrompt) -> FittedPrompt:
    """A prompt that a user has added."""
    references, report = learned.references, learned.report
    readings, scoring = bundle.read(references.embeddings), bundle.manifest.scoring
    estimator = for_prompt(scoring, readings, references.scores, prior_of(bundle))
    sample = Sample.of(references.embeddings, references.scores)
    fitted = _fitted(
        bundle, references, report.scale, report.assignment, estimator, 1.0, lambda: sample
    )
    template = teachers_words(report.template, report.assignment, report.shared_lines)
    return replace(fitted, grades=learned.grades, template=template, reliable=report.reliable)


def fit_bundled(bundle: Bundle, index: int) -> FittedPrompt:
    """The prompt at this position in the manifest."""
    manifest, references = bundle.manifest, References.from_arrays(bundle.arrays, f"{index}/")
    prompt, scores = manifest.prompts[index], references.scores
    estimator: Estimator
    if bundle.model.classes:
        estimator = LikeliestClass.of(bundle.model.classes, index, scores)
    else:
        readings, prior = bundle.read(references.embeddings), prior_of(bundle, own_prompt=True)
        estimator = for_prompt(manifest.scoring, readings, scores, prior, manifest.voters)
    factor, sample = manifest.interval_factor, partial(bundled_sample, bundle, [index])
    return _fitted(bundle, references, prompt.scale, prompt.assignment, estimator, factor, sample)


def fit_general(bundle: Bundle) -> FittedPrompt:
    """For an essay with no prompt. A model made for one prompt takes that prompt as meant."""
    manifest = bundle.manifest
    if len(manifest.prompts) == 1 and not manifest.transfer:
        return fit_bundled(bundle, 0)
    parts = []
    for index in range(len(manifest.prompts)):
        embeddings = embeddings_from_arrays(bundle.arrays, f"{index}/")
        merits = bundle.model.judge(embeddings)[:, MERIT]
        parts.append(np.stack([merits, bundle.arrays[f"{index}/scores"], embeddings[:, LOG_WORDS]]))
    merits, scores, log_words = np.hstack(parts)
    estimator = (
        LikeliestClass.of(bundle.model.classes, None, scores)
        if bundle.model.classes
        else for_no_prompt(manifest.scoring, merits, scores, manifest.voters)
    )
    sample = partial(bundled_sample, bundle, range(len(manifest.prompts)), 900)
    return FittedPrompt(
        manifest.scale, estimator, Lengths.of(log_words), sample, manifest.interval_factor
    )


def bundled_sample(bundle: Bundle, indices: Sequence[int], most: int = 400) -> Sample:
    """From the prompts at these positions in the manifest."""
    embeddings = [embeddings_from_arrays(bundle.arrays, f"{index}/") for index in indices]
    scores = [bundle.arrays[f"{index}/scores"] for index in indices]
    return Sample.of(np.vstack(embeddings), np.concatenate(scores), most)


def _fitted(
    bundle: Bundle,
    references: References,
    scale: Scale,
    assignment: str | None,
    estimator: Estimator,
    interval_factor: float,
    sample: Callable[[], Sample],
) -> FittedPrompt:
    return FittedPrompt(
        scale,
        estimator,
        Lengths.of(references.embeddings[:, LOG_WORDS].astype(np.float64)),
        sample,
        interval_factor,
        TopicCheck(references.topic, background_of(bundle)),
        set(trigrams(words(normalise(assignment)))) if assignment else None,
        terms=references.topic.shares,
        template=teachers_words(None, assignment),
    )
