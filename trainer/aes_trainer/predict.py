"""Scores on 0-1 from a model that has not been exported, by the rules that its bundle follows."""

from collections.abc import Sequence

import numpy as np

from aes_sdk.core.estimators.estimate import Estimator
from aes_sdk.core.estimators.fitting import for_no_prompt, for_prompt
from aes_sdk.core.estimators.linear import fit_linear
from aes_sdk.core.estimators.prior import Prior, expected_profile, set_prior
from aes_sdk.core.metrics import word_count_scores
from aes_sdk.core.model.classifiers import class_probabilities
from aes_sdk.core.model.features import Embeddings, FeatureSpace, Readings
from aes_sdk.core.model.manifest import BundledPrompt
from aes_sdk.core.prompts.references import group_duplicates, merge_duplicates
from aes_sdk.core.scale import Floats, from_unit, to_unit
from aes_trainer.corpus import Corpus, Split
from aes_trainer.model import Fitted, Model

# For each essay, the position of its prompt among the model's, or None for another prompt.
PromptIndexes = Sequence[int | None]


def predict(fitted: Fitted, prompts: Sequence[BundledPrompt], split: Split) -> Floats:
    """Score essays on any `prompts`, whether or not the model was trained on them."""
    model = fitted.model
    indexes = _prompt_indexes(model.corpus, prompts, split, model.settings.transfer)
    if model.classifiers:
        features = fitted.cache.features(fitted.extractor, split.essays)
        return class_scores(model, class_probabilities(model.classifiers, features), indexes)
    return similarity_scores(model, fitted.embed(model.corpus.train), fitted.embed(split), indexes)


def _prompt_indexes(
    corpus: Corpus, prompts: Sequence[BundledPrompt], split: Split, transfer: bool = False
) -> PromptIndexes:
    known = {prompt.name: index for index, prompt in enumerate(corpus.prompts)}
    # As in a bundle, a model trained on one prompt assumes that prompt.
    other = 0 if len(known) == 1 and not transfer else None
    return [known.get(prompts[index].name, other) for index in split.prompts]


def _groups(indexes: PromptIndexes) -> dict[int | None, list[int]]:
    groups: dict[int | None, list[int]] = {}
    for index, prompt in enumerate(indexes):
        groups.setdefault(prompt, []).append(index)
    return groups


def class_scores(
    model: Model, probabilities: Embeddings, indexes: PromptIndexes, likeliest: bool = True
) -> Floats:
    """The likeliest class's score, or else the mean of all classes by probability."""
    pick = model.classes.likeliest if likeliest else model.classes.expected
    scores = np.zeros(len(indexes))
    for prompt, members in _groups(indexes).items():
        scores[members] = pick(probabilities[members], prompt)
    return scores


def similarity_scores(
    model: Model, known: Embeddings, new: Embeddings, indexes: PromptIndexes
) -> Floats:
    """`known` embeds the training essays, which are the references."""
    train, settings = model.corpus.train, model.settings
    judged = model.judge(known)
    space = FeatureSpace.of(judged, known)
    known_readings, readings = space.read(judged, known), space.read(model.judge(new), new)

    def references(prompt: int) -> tuple[Readings, Floats]:
        members = train.of_prompt(prompt)
        kept, means = merge_duplicates(
            [train.essays[index] for index in members], train.scores[members]
        )
        return known_readings.of_essays(members[kept]), means

    def of_criteria(prompt: int, prior: Prior) -> Estimator:
        assert train.criteria is not None
        members, rubric = train.of_prompt(prompt), model.corpus.prompts[prompt].rubric
        duplicates = group_duplicates([train.essays[index] for index in members])
        kept = members[[group[0] for group in duplicates]]
        features = known_readings.features[kept]
        expected = expected_profile(rubric.names, model.signals, space, features.shape[1])
        return fit_linear(features, train.criteria[kept], prior, rubric.shares, expected)

    def estimator_of(prompt: int | None) -> Estimator:
        if prompt is not None:
            prior = set_prior(len(space.mean), len(model.signals))
            if train.criteria is not None:
                return of_criteria(prompt, prior)
            return for_prompt(settings.scoring, *references(prompt), prior, settings.voters)
        groups, means = zip(*map(references, range(len(model.corpus.prompts))), strict=True)
        merits = np.hstack([group.merits for group in groups])
        return for_no_prompt(settings.scoring, merits, np.hstack(means), settings.voters)

    scores = np.zeros(len(new))
    for prompt, members in _groups(indexes).items():
        estimator = estimator_of(prompt)
        for index in members:
            scores[index] = estimator.estimate(readings.of_essay(index)).score
    return scores.clip(0, 1)


def word_count_baseline(corpus: Corpus, prompts: Sequence[BundledPrompt], split: Split) -> Floats:
    """Fitted on the essay's own prompt if the corpus has it, and else on the whole corpus."""
    train, indexes = corpus.train, _prompt_indexes(corpus, prompts, split)
    known, new = (np.array([float(len(t.split())) for t in s.texts]) for s in (train, split))
    scores = np.zeros(len(split))
    for index in np.unique(split.prompts):
        asked, scale = split.of_prompt(index), prompts[index].scale
        prompt = indexes[asked[0]]
        members = np.arange(len(train)) if prompt is None else train.of_prompt(prompt)
        graded = from_unit(train.scores[members], scale)
        scores[asked] = to_unit(word_count_scores(known[members], graded, new[asked], scale), scale)
    return scores
