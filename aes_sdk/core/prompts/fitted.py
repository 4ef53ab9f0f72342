"""Everything that is known about one prompt when an essay is scored on it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from aes_sdk.core.estimators.estimate import Estimator, LikeliestClass
from aes_sdk.core.estimators.fitting import (
    FEWEST_TO_FIT,
    TrainingSet,
    fit_estimator,
    for_new_essays,
    for_no_prompt,
    for_prompt,
)
from aes_sdk.core.estimators.prior import prior_of
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.features import LOG_WORDS, MERIT, Embeddings
from aes_sdk.core.prompts.analysis import digest_of, points_of, template_of
from aes_sdk.core.prompts.definition import REVISION_DIGITS, Answer, WordLimits
from aes_sdk.core.prompts.learning import LearnedPrompt, Scores, wanted_by
from aes_sdk.core.prompts.references import References, background_of, terms_of
from aes_sdk.core.prompts.short_answers import ShortAnswers
from aes_sdk.core.prompts.topic import Shares, Topic, TopicCheck, learn_topic
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.admission import normalise
from aes_sdk.core.text.content import content_of
from aes_sdk.core.text.contradiction import Statements
from aes_sdk.core.text.markup import as_document
from aes_sdk.core.text.prepared import Phrases
from aes_sdk.core.text.prose.template import NO_TEMPLATE, Template
from aes_sdk.core.text.words import trigrams, words

# In standard deviations of the scores. Export widens it until it holds 80% of held-out essays.
_CLASSIFIER_MARGIN = 0.5


@dataclass(frozen=True)
class Lengths:
    """Statistics of the references' log word counts."""

    count: int
    median: float
    spread: float
    shortest: float
    longest: float

    @classmethod
    def of(cls, log_words: Floats | Embeddings) -> "Lengths":
        """Compute them from each reference's log word count."""
        ordered = sorted(log_words.tolist())
        middle = ordered[len(ordered) // 2]
        return cls(len(ordered), middle, float(np.std(ordered)), ordered[0], ordered[-1])


@dataclass(frozen=True)
class Sample:
    """Some of the references, for feedback to compare an essay with."""

    embeddings: Embeddings
    scores: Floats  # On 0-1, in rising order.
    mean: float  # The mean score of all references, not only of the sample.

    @classmethod
    def of(cls, embeddings: Embeddings, scores: Floats, most: int = 300) -> "Sample":
        """Sample at evenly spaced ranks of the scores."""
        count = min(most, len(scores))
        steps = (2 * np.arange(count) + 1) * len(scores) // (2 * count)
        chosen = scores.argsort(kind="stable")[steps]
        return cls(embeddings[chosen], scores[chosen], float(scores.mean()))


@dataclass(frozen=True, eq=False)
class FittedPrompt:
    """A prompt's estimator and checks. It is immutable, so threads may share it."""

    rubric: Rubric
    estimator: Estimator
    lengths: Lengths
    sample: Callable[[], Sample]  # Lazy, because only feedback needs it.
    interval_factor: float = 1.0
    # None for the general references, which answer no one prompt.
    topic: TopicCheck | None = None
    assignment: Phrases | None = None
    terms: Shares | None = None  # The share of the references that use each term.
    grades: Mapping[str, Scores] = field(default_factory=dict)  # By the prose's fingerprint.
    template: Template = NO_TEMPLATE
    reliable: bool = True
    calibrated: bool = False  # Whether it has learned from grades on this very prompt.
    graded: int = 0  # The number of graded essays, not counting corrections.
    graded_range: tuple[float, float] = (0.0, 1.0)  # The teacher's extreme totals, on 0-1.
    words: WordLimits | None = None
    distinct: tuple[int, ...] = ()  # The criteria that the fit can tell from the others.
    revision: str | None = None  # None for the general references.
    # The teacher's own texts, without markup.
    task: str = ""  # The assignment.
    answer: Answer | None = None
    source: tuple[str, ...] = ()
    statements: Statements | None = None  # Of the answer, or else of the source.
    short: ShortAnswers | None = None


def fit_added(bundle: Bundle, learned: LearnedPrompt) -> FittedPrompt:
    """Fit a prompt that a user has added."""
    prompt, report, training = learned.prompt, learned.report, learned.training
    embeddings, graded, prior = training.readings.embeddings, training.is_graded, prior_of(bundle)
    calibrated, short = bool(graded.sum() >= FEWEST_TO_FIT), learned.analysis.are_short
    points = list(map(normalise, points_of(prompt)))
    if len(graded) < FEWEST_TO_FIT:  # Too few essays are left, so use the bundle's as the class.
        general = fit_bundled(bundle, None)
        training = TrainingSet.of(prompt.rubric, bundle.read(general.sample().embeddings), None)
        training = replace(training, typical=learned.training.typical)
        if points:
            known = [np.log1p([len(words(point)) for point in points]), embeddings[:, LOG_WORDS]]
            usual = math.exp(np.median(np.concatenate(known)))
            blank = np.tile(content_of(""), (len(training.scores), 1))
            training = training.with_content(wanted_by(prompt), blank, bundle, usual)
        estimator = fit_estimator(training, bundle, prior)
        fitted = replace(general, rubric=prompt.rubric, assignment=_phrases(prompt.assignment))
    else:
        estimator = fit_estimator(training, bundle, prior)
        totals = _totals(training, estimator)
        shown = graded if calibrated else slice(None)
        sample = Sample.of(embeddings[shown], totals[shown])
        seen = totals[graded | training.is_correction].tolist() if calibrated else [0.0, 1.0]
        terms = [essay.terms for essay in learned.essays]
        topic = learn_topic(terms, terms_of(prompt.assignment), background_of(bundle))
        fitted = FittedPrompt(
            prompt.rubric,
            estimator,
            Lengths.of(embeddings[:, LOG_WORDS]),
            lambda: sample,
            graded=int(graded.sum()),
            graded_range=(min(seen), max(seen)),
            **_topic_fields(bundle, topic, prompt.assignment),
        )
    stated = points or list(map(normalise, prompt.source))
    return replace(
        fitted,
        estimator=for_new_essays(estimator, training),
        calibrated=calibrated,
        grades=learned.teachers_grades(),
        template=template_of(
            prompt.template, prompt.assignment, report.shared_lines, prompt.source, short
        ),
        task=as_document(prompt.assignment or ""),
        answer=prompt.answer,
        source=prompt.source,
        statements=Statements(stated) if stated else None,
        short=ShortAnswers.of(learned) if short else None,
        reliable=report.reliable,
        words=prompt.words,
        distinct=tuple(i for i, criterion in enumerate(report.by_criterion) if criterion.distinct),
        revision=prompt.revision,
    )


def fit_bundled(bundle: Bundle, index: int | None) -> FittedPrompt:
    """Fit the manifest's prompt at this index, or with None the general references."""
    manifest = bundle.manifest
    if index is None and (len(manifest.prompts) != 1 or manifest.transfer):
        return _fit_general(bundle)
    index = index or 0  # A model that was trained on one prompt uses it by default.
    embeddings, scores, topic = References.of(bundle, index)
    prompt, prior = manifest.prompts[index], prior_of(bundle, bundled=True)
    if prompt.rubric.names:
        criteria = bundle.arrays[f"{index}/criteria"]
        training = TrainingSet.of(prompt.rubric, bundle.read(embeddings), criteria)
        estimator = fit_estimator(training, bundle, prior)
    else:
        estimator = _classifier(bundle, index, scores) or for_prompt(
            manifest.scoring, bundle.read(embeddings), scores, prior, manifest.voters
        )
    return FittedPrompt(
        prompt.rubric,
        estimator,
        Lengths.of(embeddings[:, LOG_WORDS]),
        partial(bundled_sample, bundle, [index]),
        manifest.interval_factor,
        template=template_of(None, prompt.assignment),
        task=as_document(prompt.assignment or ""),
        calibrated=True,
        graded=len(scores),
        revision=bundled_revision(bundle, index),
        **_topic_fields(bundle, topic, prompt.assignment),
    )


def bundled_revision(bundle: Bundle, index: int) -> str:
    """A bundled prompt changes only with the model."""
    return digest_of([bundle.model_id.rpartition("@")[2], index])[:REVISION_DIGITS]


def bundled_sample(bundle: Bundle, indices: Sequence[int], most: int = 400) -> Sample:
    """Sample the references of the manifest's prompts at these indices."""
    embeddings, scores, _ = zip(*(References.of(bundle, index) for index in indices), strict=True)
    return Sample.of(np.vstack(embeddings), np.concatenate(scores), most)


def _fit_general(bundle: Bundle) -> FittedPrompt:
    manifest, parts = bundle.manifest, []
    for index in (indices := range(len(manifest.prompts))):
        embeddings, scores, _ = References.of(bundle, index)
        merits = bundle.model.judge(embeddings)[:, MERIT]
        parts.append(np.stack([merits, scores, embeddings[:, LOG_WORDS]]))
    merits, scores, log_words = np.hstack(parts)
    estimator = _classifier(bundle, None, scores) or for_no_prompt(
        manifest.scoring, merits, scores, manifest.voters
    )
    rubric, sample = Rubric.of(manifest.scale), partial(bundled_sample, bundle, indices, 900)
    return FittedPrompt(rubric, estimator, Lengths.of(log_words), sample, manifest.interval_factor)


def _classifier(bundle: Bundle, index: int | None, scores: Floats) -> Estimator | None:
    margin = _CLASSIFIER_MARGIN * float(scores.std()) if np.ptp(scores) else 1
    return LikeliestClass(bundle.model.classes, index, margin) if bundle.model.classes else None


def _totals(training: TrainingSet, estimator: Estimator) -> Floats:
    """Each essay's total on 0-1: the teacher's, with the estimator's scores in the gaps."""
    scores = training.scores.copy()
    for row in np.flatnonzero(np.isnan(scores).any(axis=1)).tolist():
        estimated = np.clip(estimator.estimate(training.readings.of_essay(row)).by_criterion, 0, 1)
        scores[row] = np.where(np.isnan(scores[row]), estimated, scores[row])
    return np.asarray(np.vecdot(scores, training.rubric.shares))


def _phrases(assignment: str | None) -> Phrases | None:
    return set(trigrams(words(normalise(assignment)))) if assignment else None


def _topic_fields(bundle: Bundle, topic: Topic, assignment: str | None) -> dict[str, Any]:
    return {
        "topic": TopicCheck(topic, background_of(bundle)),
        "assignment": _phrases(assignment),
        "terms": topic.shares,
    }
