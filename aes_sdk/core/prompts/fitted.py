"""Everything that is known about one prompt when an essay is scored on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from aes_sdk.core.estimators.choice import for_no_prompt, for_prompt
from aes_sdk.core.estimators.classes import LikeliestClass
from aes_sdk.core.estimators.prior import prior_of
from aes_sdk.core.estimators.protocol import Estimator
from aes_sdk.core.estimators.teachers import FEWEST_TO_FIT, Given, fit_given
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.encoder import Embeddings
from aes_sdk.core.model.reading import MERIT
from aes_sdk.core.prompts.definition import REVISION_DIGITS, WordLimits
from aes_sdk.core.prompts.learning import LearnedPrompt, Scores
from aes_sdk.core.prompts.references import References, background_of, embeddings_from_arrays
from aes_sdk.core.prompts.report import rubric_of
from aes_sdk.core.prompts.studies import digest_of, teachers_words
from aes_sdk.core.prompts.topic import Shares, TopicCheck
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.admission import normalise
from aes_sdk.core.text.features import LOG_WORDS
from aes_sdk.core.text.prose.template import NO_TEMPLATE, Template
from aes_sdk.core.text.repeats import Phrases
from aes_sdk.core.text.words import trigrams, words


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

    rubric: Rubric
    estimator: Estimator
    lengths: Lengths
    sample: Callable[[], Sample]  # Scoring never asks for it.
    interval_factor: float = 1.0
    # None for the general references, which answer no one prompt.
    topic: TopicCheck | None = None
    assignment: Phrases | None = None
    terms: Shares | None = None  # How many of the references use each.
    grades: Mapping[str, Scores] = field(default_factory=dict)  # By the prose's fingerprint.
    template: Template = NO_TEMPLATE
    reliable: bool = True
    calibrated: bool = False  # Whether it has learned from grades on the essay's own prompt.
    graded: int = 0  # How many, without corrections.
    graded_range: tuple[float, float] = (0.0, 1.0)  # Of the teacher's totals, on 0-1.
    words: WordLimits | None = None
    distinct: tuple[int, ...] = ()  # The criteria that it can tell from the others.
    revision: str | None = None  # None for the general references.


def fit_users(bundle: Bundle, learned: LearnedPrompt) -> FittedPrompt:
    """A prompt that a user has added."""
    references, report, given = learned.references, learned.report, learned.given(bundle)
    rubric, graded = rubric_of(report), given.is_graded
    if len(graded) < FEWEST_TO_FIT:  # Its essays have been removed.
        fitted = replace(fit_general(bundle), rubric=rubric, calibrated=False)
        others = fitted.sample().embeddings
        nothing = np.full((len(others), len(rubric.gradings)), np.nan)
        given = Given(bundle.read(others), nothing, np.zeros(len(others), bool), given.typical)
        fitted = replace(fitted, estimator=fit_given(given, rubric, bundle, prior_of(bundle)))
    else:
        estimator = fit_given(given, rubric, bundle, prior_of(bundle))
        totals = _totals(given, rubric, estimator)
        calibrated = bool(graded.sum() >= FEWEST_TO_FIT)
        shown = graded if calibrated else np.ones_like(graded)
        sample = Sample.of(references.embeddings[shown], totals[shown])
        fitted = _fitted(bundle, references, rubric, report.assignment, estimator, lambda: sample)
        fitted = replace(fitted, calibrated=calibrated, graded=int(graded.sum()))
        if calibrated:
            seen = totals[graded | given.is_correction]
            fitted = replace(fitted, graded_range=(float(seen.min()), float(seen.max())))
    return replace(
        fitted,
        grades=learned.grades,
        template=teachers_words(report.template, report.assignment, report.shared_lines),
        reliable=report.reliable,
        words=report.words,
        distinct=tuple(at for at, own in enumerate(report.by_criterion) if own.distinct),
        revision=report.revision,
    )


def _totals(given: Given, rubric: Rubric, estimator: Estimator) -> Floats:
    """Each essay's total on 0-1: the teacher's, with the estimator's scores in the gaps."""
    scores = given.scores.copy()
    for at in np.flatnonzero(np.isnan(scores).any(axis=1)):
        estimate = estimator.estimate(given.readings.of_essay(int(at)))
        estimated = np.clip([own.score for own in estimate.criteria or [estimate]], 0, 1)
        scores[at] = np.where(np.isnan(scores[at]), estimated, scores[at])
    return np.asarray(np.vecdot(scores, rubric.shares))


def fit_bundled(bundle: Bundle, index: int) -> FittedPrompt:
    """The prompt at this position in the manifest."""
    manifest, references = bundle.manifest, References.from_arrays(bundle.arrays, f"{index}/")
    prompt, scores = manifest.prompts[index], references.scores
    rubric, prior = prompt.rubric, prior_of(bundle, own_prompt=True)
    estimator: Estimator
    if rubric.names:
        by_criterion = bundle.arrays[f"{index}/criteria"]
        given = Given(bundle.read(references.embeddings), by_criterion, np.zeros(len(scores), bool))
        estimator = fit_given(given, rubric, bundle, prior)
    elif bundle.model.classes:
        estimator = LikeliestClass.of(bundle.model.classes, index, scores)
    else:
        readings = bundle.read(references.embeddings)
        estimator = for_prompt(manifest.scoring, readings, scores, prior, manifest.voters)
    sample = partial(bundled_sample, bundle, [index])
    fitted = _fitted(bundle, references, rubric, prompt.assignment, estimator, sample)
    revision = bundled_revision(bundle, index)
    return replace(fitted, interval_factor=manifest.interval_factor, revision=revision)


def bundled_revision(bundle: Bundle, index: int) -> str:
    """A model's own prompt changes only with the model."""
    return digest_of([bundle.model_id.rpartition("@")[2], index])[:REVISION_DIGITS]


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
    rubric = Rubric.of(manifest.scale)
    return FittedPrompt(rubric, estimator, Lengths.of(log_words), sample, manifest.interval_factor)


def bundled_sample(bundle: Bundle, indices: Sequence[int], most: int = 400) -> Sample:
    """From the prompts at these positions in the manifest."""
    embeddings = [embeddings_from_arrays(bundle.arrays, f"{index}/") for index in indices]
    scores = [bundle.arrays[f"{index}/scores"] for index in indices]
    return Sample.of(np.vstack(embeddings), np.concatenate(scores), most)


def _fitted(
    bundle: Bundle,
    references: References,
    rubric: Rubric,
    assignment: str | None,
    estimator: Estimator,
    sample: Callable[[], Sample],
) -> FittedPrompt:
    return FittedPrompt(
        rubric,
        estimator,
        Lengths.of(references.embeddings[:, LOG_WORDS].astype(np.float64)),
        sample,
        topic=TopicCheck(references.topic, background_of(bundle)),
        assignment=set(trigrams(words(normalise(assignment)))) if assignment else None,
        terms=references.topic.shares,
        template=teachers_words(None, assignment),
        calibrated=True,
        graded=len(references.scores),
    )
