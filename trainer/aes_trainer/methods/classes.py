"""Scores as classes, for the methods that classify."""

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.errors import InputError
from aes_sdk.core.model.classifiers import Classes
from aes_sdk.core.scale import Floats
from aes_trainer.corpus import Corpus


def binned(scores: Floats, bins: int) -> Floats:
    """The bin of each score on 0-1, as Bexte et al. bin ASAP: min(bins - 1, floor(bins x))."""
    return np.asarray(np.minimum(bins - 1, np.floor(bins * scores + 1e-9)))


def label(corpus: Corpus, bins: int) -> tuple[Classes, NDArray[np.int64]]:
    """Each prompt's classes, and each training essay's class among its prompt's.

    A bin stands for the mean score of its essays.
    """
    train = corpus.train
    labels, scores = np.zeros(len(train), dtype=np.int64), []
    for index, prompt in enumerate(corpus.prompts):
        members = train.of_prompt(index)
        values = binned(train.scores[members], bins) if bins else train.scores[members].round(9)
        labels[members] = np.unique(values, return_inverse=True)[1]
        if not labels[members].any():
            raise InputError(
                f"All training essays of the prompt {prompt.name!r} fall into one class, so a "
                "classifier has nothing to tell apart. Add weaker and stronger essays, or leave "
                "the prompt out."
            )
        scores.append(
            np.bincount(labels[members], train.scores[members]) / np.bincount(labels[members])
        )
    return Classes(scores), labels
