"""Learns how dialect and mistakes move a reader's features, so that a fit can ignore or count them.

For weights `w`, the fair ones are those nearest to `w` in what they predict of real essays, under a
penalty on how far they move between two versions of one essay. That is linear in `w`.
"""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.estimators.prior import Fairness
from aes_sdk.core.model.features import BASIS_SIZE, LANGUAGE, MERIT, RATES, FeatureSpace
from aes_sdk.core.scale import Floats
from aes_sdk.core.text.admission import normalise
from aes_sdk.core.text.document import Document
from aes_sdk.core.text.prepared import Prepared, Prose
from aes_trainer import variants

_WRITTEN = Path(__file__).with_name("dialect_essays.toml")
_MOST_ESSAYS, _SHARE_OF_ESSAYS = 600, 0.1
_WORDS = (80, 150, 200, 350)  # Essays are cut to these lengths.
# How much each kind of difference is penalised, against the variance of real essays.
_DIALECT, _WRITTEN_DIALECT, _MISTAKES = 2.5, 2.0, 1.2
_RIDGE = 0.3  # Other topics vary in directions in which the training essays do not.
_PUNCTUATION_COST = 0.5  # Beside that of the misspellings.
_MERIT_COST_OF_MISTAKES = 0.15  # In standard deviations.
_CONVENTIONS = np.array([0.12, 0.25, 0.1])  # Of the first signals: grammar, spelling, punctuation.


def learn_fairness(
    essays: Sequence[Prepared],
    features: Floats,
    read: Callable[[Sequence[Prepared]], Floats],
    language: Floats,
    space: FeatureSpace,
    signals: Sequence[str],
) -> dict[str, NDArray[Any]]:
    """A bundle's arrays. `features` are the essays', and `language` is a kind of rubric."""
    rng, cleanest = random.Random(0), features[:, LANGUAGE].argsort(kind="stable")[::-1].tolist()
    # The cleaner half, in which what is planted is not lost among the writer's own mistakes.
    chosen = rng.sample(cleanest[: len(essays) // 2], _count_of(essays))
    texts = [_opening(essays[position], rng.choice(_WORDS)) for position in chosen]

    def read_texts(texts: Sequence[str]) -> Floats:
        return read([Prepared.of(Prose(Document(), normalise(text))) for text in texts])

    plain, rewritten = read_texts(texts), [_versions(text, rng) for text in texts]
    first, others, spelling, punctuation = (
        read_texts(version) - plain for version in zip(*rewritten, strict=True)
    )
    _, *written = zip(*variants.read_pairs(_WRITTEN), strict=True)
    standard, dialect = map(_also_joined, written)
    weighted = (
        (_DIALECT, first),
        (_DIALECT, others),
        (_WRITTEN_DIALECT, read_texts(dialect) - read_texts(standard)),
        (_MISTAKES, spelling),
        (_MISTAKES, punctuation),
    )
    penalty = np.sum([weight * moves.T @ moves / len(moves) for weight, moves in weighted], axis=0)
    covariance = np.cov(features.T)
    both = covariance + _RIDGE * np.eye(len(covariance)) + penalty
    fall = -_MISTAKES * (_usual(spelling, 1) + _PUNCTUATION_COST * _usual(punctuation, 2))

    def unit(kind: Floats) -> Floats:
        return np.asarray(kind / np.sqrt(kind @ covariance @ kind))

    conventions = unit(language)
    if "rubric/conventions" in signals:
        conventions[RATES.stop + signals.index("rubric/conventions")] += 1
    conventions = unit(conventions)
    conventions[RATES.stop : RATES.stop + len(_CONVENTIONS)] -= _CONVENTIONS
    form, mistakes = (np.asarray(np.linalg.solve(both, one), np.float64) for one in (penalty, fall))
    fairness = Fairness(form, mistakes, unit(language), unit(conventions))

    # The score with no prompt is a function of merit, which keeps its spread. It has no basis.
    rest = slice(-BASIS_SIZE)
    merit = np.eye(len(both) - BASIS_SIZE)[MERIT]
    pulls = _MERIT_COST_OF_MISTAKES * fall[rest] - penalty[rest, MERIT]
    fair = merit + np.linalg.solve(both[rest, rest], pulls)
    fair /= np.sqrt(fair @ covariance[rest, rest] @ fair)
    arrays = {f"fair_{name}": array for name, array in fairness._asdict().items()}
    correction = (fair - merit) * space.spread[MERIT]
    return arrays | {"fair_form": form.astype(np.float16), "fair_merit": correction}


def _count_of(essays: Sequence[Prepared]) -> int:
    return min(max(round(_SHARE_OF_ESSAYS * len(essays)), 1), _MOST_ESSAYS)


def _opening(essay: Prepared, words: int) -> str:
    text = ""
    for sentence in essay.sentences:
        if (text := text + sentence).count(" ") >= words:
            break
    return text


def _also_joined(texts: Sequence[str]) -> list[str]:
    """The written essays are short, and a dialect costs a long essay more."""
    return [
        " ".join(texts[start : start + count])
        for count in (1, 2, 3)
        for start in range(len(texts) - count + 1)
    ]


def _versions(text: str, rng: random.Random) -> tuple[str, str, str, str]:
    """In African American English, in another dialect, misspelled and mispunctuated."""
    first, *others = variants.DIALECTS
    misspelled = variants.misspelled(text, round(rng.uniform(0.02, 0.12) * text.count(" ")), rng)
    return (
        variants.in_dialect(text, first, rng),
        variants.in_dialect(text, rng.choice(others), rng),
        variants.with_wrong_words(misspelled, rng.choice((0, 0.3, 0.7)), rng),
        variants.mispunctuated(text, rng.uniform(0.2, 0.8), rng),
    )


def _usual(moves: Floats, signal: int) -> Floats:
    """The mean move, with each essay's weighted by how far it moved that signal for mistakes."""
    sizes = np.abs(moves[:, RATES.stop + signal])
    return np.asarray(sizes @ moves / max(sizes.sum(), 1e-9))
