"""The similarity method of Bexte et al. (2025), section 3: learning score differences of pairs."""

import random
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from aes_sdk.core.estimators.vote import difference
from aes_sdk.core.model.features import LOG_WORDS, MERIT, Embeddings
from aes_sdk.core.scale import Floats
from aes_trainer.corpus import Corpus, Split
from aes_trainer.feature_cache import FeatureCache
from aes_trainer.model import Fitted, Model
from aes_trainer.neural.backbone import Backbone
from aes_trainer.neural.heads import MeritHead, PaperHead
from aes_trainer.neural.loop import Stage
from aes_trainer.neural.network import Network, new_encoder
from aes_trainer.neural.run import NeuralRun, restore_network
from aes_trainer.neural.scoring_stage import Embed, scoring_stage
from aes_trainer.settings import ENCODER, LOOP, Given, Settings

SUMMARY = (
    "It scores an essay by comparing it with graded reference essays, whose\n"
    "embeddings and scores it holds (Bexte, Ding and Horbach 2025)."
)
SETTINGS: tuple[str, ...] = (
    *ENCODER, *LOOP, "pairing", "pairs", "transfer", "scoring", "voters",
)  # fmt: skip

Positions = NDArray[np.int64]
Pair = tuple[int, int]
# Standard pairs as the paper's code draws them: from the first prompt's essays, over and over.
FIRST_ROWS = "first-rows"

_FINE_TUNED: Given = {"epochs": 3, "batch_size": 8, "learning_rate": 5e-5}
_VALIDATION_REFERENCES = 15
_POOL_PER_PROMPT = 50  # Bounds what a fine-tuned encoder must embed again for each validation.
_LANGUAGE_PENALTY = 100.0


def defaults(given: Given) -> Given:
    """A frozen encoder needs none."""
    return _FINE_TUNED if given.get("fine_tune") else {}


def fit(corpus: Corpus, settings: Settings, cache: FeatureCache, states: Path) -> Fitted:
    """Learn from pairs of essays."""
    run = NeuralRun(_network, corpus, settings, cache, states)
    run.learn_scores(_pair_stage)
    if isinstance(head := run.network.head, MeritHead):
        _fit_language_output(head.cpu(), run.embed(corpus.train), corpus.train)
    return run.fitted()


def restore(corpus: Corpus, settings: Settings, folder: Path) -> Model:
    """The network is the whole model."""
    return restore_network(_network, corpus, settings, folder)


def _network(backbone: Backbone, settings: Settings, corpus: Corpus) -> Network:
    encoder = new_encoder(backbone, settings, global_first=False)
    size, signals = encoder.size, len(encoder.signals)
    head = PaperHead(size) if settings.truncates else MeritHead(size, signals, settings.transfer)
    return Network(encoder, head).eval()


def may_pair(first: Positions, second: Positions, pairing: str) -> NDArray[np.bool_]:
    """Which essays may be paired: of the same prompt (standard) or different ones (generalize)."""
    return np.asarray((first[:, None] == second[None]) == (pairing != "generalize"))


def pair_loss(merits: Tensor, scores: Floats, prompts: Positions, pairing: str) -> Tensor:
    """Mean squared error over every allowed pair of a batch that was encoded once."""
    gaps = scores[:, None] - scores[None]
    allowed = merits.new_tensor(may_pair(prompts, prompts, pairing) & (np.abs(gaps) > 1e-9))
    errors = (merits[:, None] - merits[None]).sigmoid() - merits.new_tensor((gaps + 1) / 2)
    return (errors.square() * allowed).sum() / allowed.sum().clamp(min=1)


def listed_pair_loss(merits: Tensor, scores: Floats) -> Tensor:
    """Mean squared error over pairs whose two essays are adjacent in the batch."""
    targets = merits.new_tensor((scores[::2] - scores[1::2] + 1) / 2)
    return ((merits[::2] - merits[1::2]).sigmoid() - targets).square().mean()


def draw_pairs(train: Split, count: int, pairing: str, rng: random.Random) -> list[Pair]:
    """Every essay in turn gets a random partner of another score, until there are enough pairs."""
    if pairing == FIRST_ROWS:
        first, copies = train.take(train.of_prompt(0)), len(np.unique(train.prompts))
        return (draw_pairs(first, -(-count // copies), "standard", rng) * copies)[:count]
    pairs: dict[Pair, None] = {}
    partners: list[set[int]] = [set() for _ in range(len(train))]
    while len(pairs) < count:
        before = len(pairs)
        for essay in rng.sample(range(len(train)), len(train)):
            allowed = may_pair(train.prompts[[essay]], train.prompts, pairing)[0]
            allowed &= np.abs(train.scores - train.scores[essay]) > 1e-9
            allowed[list(partners[essay])] = False
            if len(candidates := np.flatnonzero(allowed)) and len(pairs) < count:
                partner = int(candidates[rng.randrange(len(candidates))])
                pairs[essay, partner] = None
                partners[essay].add(partner)
                partners[partner].add(essay)
        if len(pairs) == before:  # Few essays: every allowed pair has been drawn.
            break
    return list(pairs)


def listed_batches(pairs: list[Pair], size: int, rng: random.Random) -> list[list[int]]:
    """Every pair once, `size` in a batch, with its two essays one after the other."""
    essays = [essay for pair in rng.sample(pairs, len(pairs)) for essay in pair]
    return [essays[start : start + 2 * size] for start in range(0, len(essays), 2 * size)]


def epoch_batches(train: Split, size: int, pairing: str, rng: random.Random) -> list[list[int]]:
    """Every essay once. For standard pairs a batch has one prompt, so any two can be paired."""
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


def _pair_stage(network: Network, corpus: Corpus, embed: Embed, settings: Settings) -> Stage:
    train, head, pairing = corpus.train, network.head, settings.pairing
    pairs = draw_pairs(train, settings.pairs, pairing, random.Random(settings.seed))
    references = validation_references(corpus, pairing, settings.seed)
    pool = np.unique(np.concatenate(references))

    def batches(rng: random.Random) -> list[list[int]]:
        if pairs:
            return listed_batches(pairs, settings.batch_size, rng)
        return epoch_batches(train, settings.batch_size, pairing, rng)

    def loss(batch: list[int]) -> Tensor:
        merits = head(embed(train, batch))[:, MERIT]
        if pairs:
            return listed_pair_loss(merits, train.scores[batch])
        return pair_loss(merits, train.scores[batch], train.prompts[batch], pairing)

    def predict() -> Floats:
        known = np.zeros(len(train))
        known[pool] = head(embed(train, pool.tolist()))[:, MERIT].cpu().numpy()
        merits = head(embed(corpus.validation, range(len(corpus.validation))))[:, MERIT].cpu()
        votes = [
            (train.scores[chosen] + difference(merit, known[chosen])).mean()
            for merit, chosen in zip(merits.numpy(), references, strict=True)
        ]
        return np.array(votes)

    # Near a tie the pair loss is an eighth of a squared error in merit.
    return scoring_stage("Pairs", network, corpus, settings, batches, loss, predict, 1 / 8)


def _fit_language_output(head: MeritHead, embeddings: Embeddings, train: Split) -> None:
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
