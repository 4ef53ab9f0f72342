"""A model's agreement with the raters, by prompt and as one figure with its interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.metrics import fisher_mean, qwk
from aes_sdk.core.model.manifest import BundledPrompt
from aes_sdk.core.scale import Floats, from_unit, snap
from aes_trainer.corpus import Split

# With fewer, QWK is mostly chance, and a mean over prompts runs high.
FEWEST_TEST_ESSAYS, FEWEST_OF_A_PROMPT = 20, 10
_BOOTSTRAP_ROUNDS = 500

Interval = tuple[float, float]


@dataclass(frozen=True)
class HeldOut:
    """Figures on the test essays. `qwk` and `word_count` are Fisher-z means over the prompts."""

    essays: int
    qwk: float
    interval: Interval | None
    word_count: float
    by_prompt: dict[str, tuple[float, float]]  # The model's QWK, and word count's.

    @classmethod
    def of(
        cls, prompts: Sequence[BundledPrompt], test: Split, predicted: Floats, baseline: Floats
    ) -> "HeldOut":
        """From the model's and word count's scores on 0-1."""
        model_qwks, word_count_qwks = (
            prompt_qwks(prompts, test, scores) for scores in (predicted, baseline)
        )
        return cls(
            len(test),
            *qwk_with_interval(prompts, test, predicted),
            fisher_mean(word_count_qwks.values()),
            {name: (model_qwks[name], word_count_qwks[name]) for name in model_qwks},
        )


def measurable(split: Split) -> NDArray[np.int64]:
    """Positions of the essays that count towards a figure. Empty if there are too few."""
    counted = np.flatnonzero(np.bincount(split.prompts)[split.prompts] >= FEWEST_OF_A_PROMPT)
    return counted if len(counted) >= FEWEST_TEST_ESSAYS else counted[:0]


def prompt_qwks(
    prompts: Sequence[BundledPrompt], split: Split, predicted: Floats, *, rounded: bool = True
) -> dict[str, float]:
    """Each prompt's QWK, from predictions on 0-1 for the split's essays."""
    figures = {}
    for index, prompt in enumerate(prompts):
        if len(members := split.of_prompt(index)):
            human = from_unit(split.scores[members], prompt.scale)
            system = from_unit(predicted[members].clip(0, 1), prompt.scale)
            figures[prompt.name] = qwk(human, snap(system, prompt.scale) if rounded else system)
    return figures


def qwk_with_interval(
    prompts: Sequence[BundledPrompt], split: Split, predicted: Floats
) -> tuple[float, Interval | None]:
    """The Fisher-z mean of the prompts' QWKs, and its seeded 95% bootstrap interval."""
    rng, size = np.random.default_rng(0), len(split)
    draws = [np.arange(size), *rng.integers(size, size=(_BOOTSTRAP_ROUNDS, size))]
    figure, *drawn = (
        fisher_mean(prompt_qwks(prompts, split.take(draw), predicted[draw]).values())
        for draw in draws
    )
    if math.isnan(figure):
        return figure, None
    low, high = np.nanquantile([figure, *drawn], [0.025, 0.975])
    return figure, (min(float(low), figure), max(float(high), figure))
