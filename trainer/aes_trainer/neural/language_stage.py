"""The language stage: teaches the encoder to notice mistakes, word order and quality.

Holistic scores mostly reward length, so on their own they teach little about language. Here the
encoder sees single windows, which hide the essay's length, and its probe learns two things: which
tokens of a well-scored essay were corrupted, and how well an untouched window's essay scored.
"""

import random
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from aes_sdk.core.text.tokens import Tokenize, Windowing
from aes_trainer.neural.corruption import Corrupter, Marked, Mistake
from aes_trainer.neural.loop import Stage

_WITH_MISTAKES, _SCRAMBLED, _UNTOUCHED = 13, 1, 10  # Windows in one step.
_LONGEST_WINDOW = 126
_PROBE_RATE = 2e-3
_WELL_SCORED_QUANTILE = 0.6
_LOSS_WEIGHTS = {"mistakes": 4.0, "quality": 0.4}


class LanguageTask:
    """Makes batches of windows, and scores the probe's output on them."""

    def __init__(
        self,
        texts: Sequence[str],
        unit_scores: NDArray[np.float64],
        standing: NDArray[np.float64],
        tokenize: Tokenize,
        windowing: Windowing,
    ) -> None:
        """`standing` is each essay's score as a z-score within its prompt."""
        self._essays = [text.split() for text in texts]
        self._standing = standing
        # In weak essays real mistakes would be labelled as correct.
        bar = np.quantile(unit_scores, _WELL_SCORED_QUANTILE)
        self._well_scored = np.flatnonzero(unit_scores >= bar).tolist()
        self._corrupter = Corrupter(texts[index] for index in self._well_scored)
        self._word_ids = cache(lambda word: tokenize(" " + word).tolist())
        self._windowing = windowing

    def batch(self, rng: random.Random) -> tuple[Tensor, Tensor, Tensor]:
        """Return ids, the mistake of each token, and the standing of the untouched windows."""
        passages, length = self._corrupted(rng)
        untouched = rng.choices(range(len(self._essays)), k=_UNTOUCHED)
        passages += [[(w, None) for w in self._passage(i, length, rng)] for i in untouched]
        standing = torch.tensor(self._standing[untouched], dtype=torch.float32)
        return *self._stacked(passages, length), standing

    def corrupted_batch(self, rng: random.Random) -> tuple[Tensor, Tensor]:
        """Return ids and the mistake of each token, without any untouched windows."""
        return self._stacked(*self._corrupted(rng))

    @staticmethod
    def loss(probed: Tensor, labels: Tensor, standing: Tensor) -> Tensor:
        """`probed` holds, for each token, a logit for each mistake and then its quality."""
        mistakes, order = LanguageTask.mistake_losses(probed, labels)
        untouched = probed[_WITH_MISTAKES + _SCRAMBLED :]
        quality = functional.mse_loss(untouched[..., -1].mean(1), standing)
        return _LOSS_WEIGHTS["mistakes"] * mistakes + order + _LOSS_WEIGHTS["quality"] * quality

    @staticmethod
    def mistake_losses(probed: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """For the planted mistakes, and for word order."""
        errors = functional.binary_cross_entropy_with_logits(
            probed[..., : len(Mistake)], labels, reduction="none"
        )
        # Word order is judged on weak essays too: a weak writer's text is not gibberish.
        mistakes = errors[:_WITH_MISTAKES, :, : Mistake.ORDER].sum(-1).mean()
        return mistakes, errors[..., Mistake.ORDER].mean()

    def _corrupted(self, rng: random.Random) -> tuple[list[Marked], int]:
        room = min(self._windowing.room, _LONGEST_WINDOW)
        length = rng.randint(room // 2, room)
        passages = [
            corrupt(self._passage(rng.choice(self._well_scored), length, rng), rng)
            for corrupt in [self._corrupter.add_mistakes] * _WITH_MISTAKES
            + [self._corrupter.scramble] * _SCRAMBLED
        ]
        return passages, length

    def _stacked(self, passages: list[Marked], length: int) -> tuple[Tensor, Tensor]:
        ids, labels = zip(*(self._encode(passage, length) for passage in passages), strict=True)
        return torch.from_numpy(np.stack(ids)), torch.from_numpy(np.stack(labels))

    def _passage(self, essay: int, length: int, rng: random.Random) -> list[str]:
        words = self._essays[essay]
        start = rng.randint(0, max(0, len(words) - length))
        return words[start : start + length]

    def _encode(
        self, passage: Marked, length: int
    ) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        tokens = [(id_, mistake) for word, mistake in passage for id_ in self._word_ids(word)]
        tokens = tokens or [(id_, None) for id_ in self._word_ids(".")]
        # A short essay goes round again, so that no batch needs padding.
        tokens = (tokens * -(-length // len(tokens)))[:length]
        ids = self._windowing.wrap([id_ for id_, _ in tokens])
        labels = np.zeros((len(ids), len(Mistake)), dtype=np.float32)
        for position, (_, mistake) in enumerate(tokens, len(self._windowing.prefix)):
            if mistake is not None:
                labels[position, mistake] = 1
        return ids, labels


def new_probe(width: int) -> nn.Linear:
    """From a token's state to a logit for each mistake, and then its quality."""
    probe = nn.Linear(width, len(Mistake) + 1)
    nn.init.constant_(probe.bias[: len(Mistake)], -3.0)  # Mistakes are rare.
    return probe


def signals_of(probed: Tensor, weights: Tensor) -> Tensor:
    """Each window's signals, from the probe on its tokens and their weights."""
    rates = (weights @ probed[..., :-1].sigmoid())[:, 0]
    quality = (weights @ probed[..., -1:])[:, 0]
    # The root evens out the mistake rates. Order stays the share of tokens out of order.
    mistakes = (rates[:, : Mistake.ORDER] + 1e-4).sqrt()
    return torch.cat([mistakes, rates[:, Mistake.ORDER :], quality], dim=1)


def language_stage(
    transformer: Any, probe: nn.Linear, task: LanguageTask, steps: int, rate: float
) -> Stage:
    """The token table stays as it is: words that these essays lack must keep their meaning."""
    transformer.get_input_embeddings().requires_grad_(False)
    layers = [parameter for parameter in transformer.parameters() if parameter.requires_grad]

    def loss(_: int, rng: random.Random) -> Tensor:
        ids, labels, standing = (part.to(probe.weight.device) for part in task.batch(rng))
        return task.loss(probe(transformer(ids).last_hidden_state).float(), labels, standing)

    rates = [(layers, rate), (list(probe.parameters()), _PROBE_RATE)]
    return Stage("Language", nn.ModuleList([transformer, probe]), rates, steps, loss)
