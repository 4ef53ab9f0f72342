"""What the stages that learn scores share: epochs, rates, the head's prior and validation."""

import random
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from aes_sdk.core.metrics import fisher_mean
from aes_sdk.core.scale import Floats
from aes_trainer.corpus import Corpus, Split
from aes_trainer.figures import prompt_qwks
from aes_trainer.neural.heads import Standardising
from aes_trainer.neural.loop import Stage
from aes_trainer.neural.network import Network
from aes_trainer.settings import Settings

# The embeddings of some of a split's essays: looked up when frozen, computed when fine-tuning.
Embed = Callable[[Split, Sequence[int]], Tensor]

_STANDARDISED_RATE = 1e-2


def scoring_stage(
    label: str,
    network: Network,
    corpus: Corpus,
    settings: Settings,
    epoch_batches: Callable[[random.Random], list[list[int]]],
    batch_loss: Callable[[list[int]], Tensor],
    predict: Callable[[], Floats],
    prior_weight: float,
) -> Stage:
    """`predict` scores the validation essays on 0-1."""
    head = network.head
    epochs = [random.Random(f"{settings.seed}/{epoch}") for epoch in range(settings.epochs)]
    batches = [batch for rng in epochs for batch in epoch_batches(rng)]
    module: nn.Module = network if settings.fine_tune else head

    def loss(step: int, _: random.Random) -> Tensor:
        module.train()
        value = batch_loss(batches[step])
        if isinstance(head, Standardising):
            value = value + prior_weight * head.weights.square().sum() / len(corpus.train)
        return value

    @torch.no_grad()
    def validate() -> float:
        module.eval()
        figures = prompt_qwks(corpus.prompts, corpus.validation, predict())
        return float(np.nan_to_num(fisher_mean(figures.values())))

    rates = [(list(head.parameters()), settings.learning_rate)]
    if settings.fine_tune:
        network.requires_grad_(True)
        if isinstance(head, Standardising):
            rates = [(list(head.parameters()), _STANDARDISED_RATE)]
        rates.insert(0, (list(network.encoder.parameters()), settings.learning_rate))
    steps = len(batches)
    return Stage(label, module, rates, steps, loss, validate, settings.epochs, settings.schedule)
