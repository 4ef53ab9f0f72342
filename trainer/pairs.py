"""The similarity method of Bexte et al. (2025), section 3: learning score differences of pairs."""

import random
from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from aes_sdk.metrics import fisher_mean, qwk
from aes_sdk.model.encoder import Embeddings
from aes_sdk.prompts.features import MERIT
from aes_sdk.prompts.vote import difference
from aes_sdk.scale import Floats, from_unit, snap
from aes_sdk.text.surface import LOG_WORDS
from trainer.corpus import Corpus, Split
from trainer.loop import Stage
from trainer.network import Head, Network
from trainer.settings import Settings

Positions = NDArray[np.int64]
# The embeddings of some of a split's essays: looked up when frozen, computed when fine-tuning.
Embed = Callable[[Split, Sequence[int]], Tensor]

_VALIDATION_REFERENCES = 15
_POOL_PER_PROMPT = 50  # Bounds what a fine-tuned encoder must embed again for each validation.
_HEAD_RATE = 1e-2
_LANGUAGE_PENALTY = 100.0


def may_pair(first: Positions, second: Positions, pairing: str) -> NDArray[np.bool_]:
    """Which essays may meet, by their prompts: the same (standard) or different (generalize)."""
    return np.asarray((first[:, None] == second[None]) == (pairing == "standard"))


def pair_loss(merits: Tensor, scores: Floats, prompts: Positions, pairing: str) -> Tensor:
    """Mean squared error over every allowed pair of a batch that was encoded once."""
    gaps = scores[:, None] - scores[None]
    allowed = merits.new_tensor(may_pair(prompts, prompts, pairing) & (np.abs(gaps) > 1e-9))
    errors = (merits[:, None] - merits[None]).sigmoid() - merits.new_tensor((gaps + 1) / 2)
    return (errors.square() * allowed).sum() / allowed.sum().clamp(min=1)


def epoch_batches(train: Split, size: int, pairing: str, rng: random.Random) -> list[list[int]]:
    """Every essay once. For standard pairs a batch keeps to one prompt, so all can meet."""
    pools = [list(range(len(train)))]
    if pairing == "standard":
        pools = [train.of_prompt(prompt).tolist() for prompt in np.unique(train.prompts)]
    batches = []
    for pool in pools:
        rng.shuffle(pool)
        count = -(-len(pool) // size)
        batches += [pool[start::count] for start in range(count)]
    rng.shuffle(batches)
    return batches


def validation_references(corpus: Corpus, pairing: str, seed: int) -> list[Positions]:
    """Training essays for each validation essay, paired as in training but blind to scores."""
    rng = np.random.default_rng(seed)
    train = corpus.train
    pool = np.concatenate(
        [rng.permutation(train.of_prompt(p))[:_POOL_PER_PROMPT] for p in range(len(corpus.prompts))]
    )
    allowed = may_pair(corpus.validation.prompts, train.prompts[pool], pairing)
    return [rng.permutation(pool[row])[:_VALIDATION_REFERENCES] for row in allowed]


def prompt_qwks(corpus: Corpus, predicted: Floats, *, rounded: bool = True) -> dict[str, float]:
    """Each prompt's QWK, from predictions on 0-1 for the validation essays."""
    figures = {}
    for index, prompt in enumerate(corpus.prompts):
        if len(own := corpus.validation.of_prompt(index)):
            human = from_unit(corpus.validation.scores[own], prompt.scale)
            system = from_unit(predicted[own].clip(0, 1), prompt.scale)
            figures[prompt.name] = qwk(human, snap(system, prompt.scale) if rounded else system)
    return figures


def pair_stage(network: Network, corpus: Corpus, embed: Embed, settings: Settings) -> Stage:
    train, head, pairing = corpus.train, network.head, settings.pairing
    epochs = [
        epoch_batches(
            train, settings.batch_size, pairing, random.Random(f"{settings.seed}/{epoch}")
        )
        for epoch in range(settings.epochs)
    ]
    batches = [batch for epoch in epochs for batch in epoch]
    references = validation_references(corpus, pairing, settings.seed)
    pool = np.unique(np.concatenate(references))

    def loss(step: int, _: random.Random) -> Tensor:
        batch = batches[step]
        network.train(settings.fine_tune)
        merits = head(embed(train, batch))[:, MERIT]
        # The head's prior. Near a tie the pair loss is an eighth of a squared error in merit.
        penalty = head.weights.square().sum() / (8 * len(train))
        return pair_loss(merits, train.scores[batch], train.prompts[batch], pairing) + penalty

    @torch.no_grad()
    def validate() -> float:
        network.eval()
        known = np.zeros(len(train))
        known[pool] = head(embed(train, pool.tolist()))[:, MERIT].cpu().numpy()
        merits = head(embed(corpus.validation, range(len(corpus.validation))))[:, MERIT].cpu()
        votes = [
            (train.scores[chosen] + difference(merit, known[chosen])).mean()
            for merit, chosen in zip(merits.numpy(), references, strict=True)
        ]
        return float(np.nan_to_num(fisher_mean(prompt_qwks(corpus, np.array(votes)).values())))

    module: nn.Module = head
    rates = [(list(head.parameters()), settings.learning_rate)]
    if settings.fine_tune:
        network.requires_grad_(True)
        module = network
        rates = [(list(network.encoder.parameters()), settings.learning_rate)]
        rates.append((list(head.parameters()), _HEAD_RATE))
    return Stage("Pairs", module, rates, len(batches), loss, validate, settings.epochs)


def fit_language_output(head: Head, embeddings: Embeddings, train: Split) -> None:
    """Fit the head's second output: what rates and signals add to a score once length is known."""
    features = head.standardised(torch.from_numpy(embeddings)).numpy().astype(np.float64)
    length = features[:, LOG_WORDS]
    table = np.column_stack([train.scores, length, length**2, features[:, head.rates]])
    for prompt in np.unique(train.prompts):
        table[train.prompts == prompt] -= table[train.prompts == prompt].mean(axis=0)
    scores, known = table[:, 0], table[:, 1:]
    penalty = np.diag([1, 1] + [_LANGUAGE_PENALTY] * (known.shape[1] - 2))
    weights = np.linalg.solve(known.T @ known + penalty, known.T @ scores)
    head.language[head.rates] = torch.from_numpy(weights[2:]).float()
