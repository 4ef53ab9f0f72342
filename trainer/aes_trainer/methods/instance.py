"""Instance-based scoring, as both papers fine-tune it: one essay in, one class out."""

import copy
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from aes_sdk.core.model.classifiers import Classes, Linear, load_classifiers
from aes_sdk.core.model.manifest import CLASSIFIERS
from aes_sdk.core.scale import Floats
from aes_trainer.corpus import Corpus
from aes_trainer.feature_cache import FeatureCache
from aes_trainer.methods.classes import label
from aes_trainer.model import Fitted, Model
from aes_trainer.neural.backbone import Backbone
from aes_trainer.neural.heads import PooledClasses, StandardisedClasses
from aes_trainer.neural.loop import Stage
from aes_trainer.neural.network import Network, new_encoder
from aes_trainer.neural.run import NeuralRun, restore_network
from aes_trainer.neural.scoring_stage import Embed, scoring_stage
from aes_trainer.settings import ENCODER, LOOP, Given, Settings

SUMMARY = "It classifies an essay with a head on a transformer's embedding."
SETTINGS: tuple[str, ...] = (*ENCODER, *LOOP, "bins")

_FINE_TUNED: Given = {"epochs": 10, "batch_size": 2, "learning_rate": 1e-5}


def defaults(given: Given) -> Given:
    """Those of Bexte et al."""
    loop = _FINE_TUNED if given.get("fine_tune", True) else {}
    return {"pooling": "pooled", "fine_tune": True, "scoring": "class", **loop}


def fit(corpus: Corpus, settings: Settings, cache: FeatureCache, states: Path) -> Fitted:
    """Train the head, and read each prompt's classifier off it."""
    run = NeuralRun(_network, corpus, settings, cache, states)
    run.learn_scores(_class_stage)
    classifiers = _head_as_classifiers(run.network, label(corpus, settings.bins)[0])
    fitted = run.fitted()
    return replace(fitted, model=replace(fitted.model, classifiers=classifiers))


def restore(corpus: Corpus, settings: Settings, folder: Path) -> Model:
    """The network, and the classifiers that were read off it."""
    classifiers = load_classifiers(folder / CLASSIFIERS, len(corpus.prompts))
    return replace(restore_network(_network, corpus, settings, folder), classifiers=classifiers)


def _network(backbone: Backbone, settings: Settings, corpus: Corpus) -> Network:
    encoder = new_encoder(backbone, settings, global_first=True)
    head = PooledClasses if settings.truncates else StandardisedClasses
    return Network(encoder, head(encoder.size, label(corpus, settings.bins)[0].count)).eval()


def _class_stage(network: Network, corpus: Corpus, embed: Embed, settings: Settings) -> Stage:
    train, held_out, size = corpus.train, corpus.validation, settings.batch_size
    classes, labels = label(corpus, settings.bins)

    def batches(rng: random.Random) -> list[list[int]]:
        order = rng.sample(range(len(train)), len(train))
        return [order[start : start + size] for start in range(0, len(order), size)]

    def loss(batch: list[int]) -> Tensor:
        """Cross-entropy over the classes of each essay's prompt only."""
        logits = network.head(embed(train, batch)).float()
        allowed = torch.zeros_like(logits, dtype=torch.bool)
        targets = []
        for row, essay in enumerate(batch):
            columns = classes.columns[train.prompts[essay]]
            allowed[row, columns] = True
            targets.append(columns.start + labels[essay])
        wanted = torch.tensor(targets, device=logits.device)
        return functional.cross_entropy(logits.masked_fill(~allowed, -torch.inf), wanted)

    def predict() -> Floats:
        logits = network.head(embed(held_out, range(len(held_out)))).cpu().numpy()
        scores = np.zeros(len(held_out))
        for prompt in np.unique(held_out.prompts):
            members = held_out.of_prompt(prompt)
            scores[members] = classes.likeliest(logits[members], prompt)
        return scores

    return scoring_stage("Classes", network, corpus, settings, batches, loss, predict, 1 / 2)


@torch.no_grad()
def _head_as_classifiers(network: Network, classes: Classes) -> list[Linear]:
    """The head is affine, so its output at zero and at each unit vector gives its weights."""
    head, size = copy.deepcopy(network.head).cpu().double().eval(), network.encoder.size
    bias = head(torch.zeros(1, size, dtype=torch.float64)).numpy()
    weights = head(torch.eye(size, dtype=torch.float64)).numpy() - bias
    return [
        Linear(scores, weights[:, columns], bias[0, columns])
        for scores, columns in zip(classes.scores, classes.columns, strict=True)
    ]
