"""Instance-based scoring, as both papers fine-tune it: one essay in, one class out."""

import copy
import random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from aes_sdk.model.linear import Classes, Linear
from aes_sdk.scale import Floats
from aes_trainer.corpus import Corpus
from aes_trainer.labels import label
from aes_trainer.loop import Stage
from aes_trainer.network import Network
from aes_trainer.settings import Settings
from aes_trainer.stages import Embed, scoring_stage


def instance_stage(network: Network, corpus: Corpus, embed: Embed, settings: Settings) -> Stage:
    train, held_out, size = corpus.train, corpus.validation, settings.batch_size
    classes, labels = label(corpus, settings.bins)

    def batches(rng: random.Random) -> list[list[int]]:
        order = rng.sample(range(len(train)), len(train))
        return [order[start : start + size] for start in range(0, len(order), size)]

    def loss(batch: list[int]) -> Tensor:
        """An essay's classes are those of its own prompt."""
        logits = network.head(embed(train, batch)).float()
        own = torch.zeros_like(logits, dtype=torch.bool)
        targets = []
        for row, essay in enumerate(batch):
            columns = classes.columns[train.prompts[essay]]
            own[row, columns] = True
            targets.append(columns.start + labels[essay])
        wanted = torch.tensor(targets, device=logits.device)
        return functional.cross_entropy(logits.masked_fill(~own, -torch.inf), wanted)

    def predict() -> Floats:
        logits = network.head(embed(held_out, range(len(held_out)))).cpu().numpy()
        scores = np.zeros(len(held_out))
        for prompt in np.unique(held_out.prompts):
            own = held_out.of_prompt(prompt)
            scores[own] = classes.likeliest(logits[own], prompt)
        return scores

    return scoring_stage("Classes", network, corpus, settings, batches, loss, predict, 1 / 2)


@torch.no_grad()
def head_as_classifiers(network: Network, classes: Classes) -> list[Linear]:
    """The head is affine, so its output at zero and at each unit vector gives its weights."""
    head, size = copy.deepcopy(network.head).cpu().double().eval(), network.encoder.size
    bias = head(torch.zeros(1, size, dtype=torch.float64)).numpy()
    weights = head(torch.eye(size, dtype=torch.float64)).numpy() - bias
    return [
        Linear(scores, weights[:, columns], bias[0, columns])
        for scores, columns in zip(classes.scores, classes.columns, strict=True)
    ]
