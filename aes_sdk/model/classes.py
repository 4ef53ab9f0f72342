"""Each prompt's classes, and the scores that their probabilities stand for."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from aes_sdk.model.encoder import Embeddings
from aes_sdk.scale import Floats


class Classes:
    """A row of probabilities holds the first prompt's classes, then the second's, and so on."""

    def __init__(self, scores: Sequence[Floats]) -> None:
        self.scores = scores  # Of each class, on 0-1.
        edges = list(accumulate(map(len, scores), initial=0))
        self.columns = [slice(start, end) for start, end in pairwise(edges)]
        self.count = edges[-1]

    def likeliest(self, probabilities: Embeddings, prompt: int | None) -> Floats:
        """Each essay's score on a prompt. With none, the mean of its scores on all."""
        prompts = range(len(self.scores)) if prompt is None else [prompt]
        picks = [self.scores[p][probabilities[:, self.columns[p]].argmax(axis=1)] for p in prompts]
        return np.asarray(np.mean(picks, axis=0))

    def expected(self, probabilities: Embeddings, prompt: int | None) -> Floats:
        """Like `likeliest`, with every class weighted by its probability."""
        prompts = range(len(self.scores)) if prompt is None else [prompt]
        means = [(probabilities[:, self.columns[p]] * self.scores[p]).sum(axis=1) for p in prompts]
        return np.asarray(np.mean(means, axis=0))
