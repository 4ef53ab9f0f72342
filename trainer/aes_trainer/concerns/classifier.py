"""The second stage: a pretrained transformer, fine-tuned to name a passage's concern."""

import random
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from aes_sdk.core.model.concerns import KINDS, SUSPECT, Screen, suspect_runs
from aes_sdk.core.text.prepared import Ids
from aes_trainer.concerns.data import HARMLESS, Example, misspelled, sentences_of
from aes_trainer.concerns.filter import Filter

# The share of the passages in each epoch. Those with a high loss are likelier to be drawn.
_SHARES, _EASY = (1.0, 0.6, 0.55, 0.5), 0.06
# Those epochs leave the model overconfident, so the last draws uniformly, and adds context.
_LAST_SHARE, _LAST_RATE, _SMOOTHING, _CONTEXT = 0.7, 6e-5, 0.02, 26
_BATCH, _RATE, _WARM_UP = 32, 1e-4, 0.05
_MINED_FOR_AN_EXAMPLE = 0.25  # Hard negatives from the corpora, for each example.
# A second head, used only in training, makes an early layer tell concerns apart too.
_EARLY_LAYER, _EARLY_WEIGHT = 3, 0.25
_EXITS = (1, 3, 5, 8)  # The layers after which a stage ends, and may dismiss a passage.
_EXIT_PASSAGES, _EXIT_PENALTY = 9000, 1e-3
_OPEN, _CLOSE = 101, 102  # BERT's [CLS] and [SEP].

Labelled = tuple[Ids, int]


class Classifier(nn.Module):
    """Its heads give the logits of no concern, and of each of KINDS."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.config = encoder.config
        self.embeddings, self.layers = encoder.embeddings, encoder.encoder.layer
        self.embeddings.word_embeddings.requires_grad_(False)  # Most words are never seen.
        size = encoder.config.hidden_size
        self.early_head, self.head = (nn.Linear(size, 1 + len(KINDS)) for _ in range(2))
        self.exits = nn.ModuleList(nn.Linear(size, 1) for _ in _EXITS)  # See `_fit_exits`.

    def forward(self, passages: Sequence[Ids]) -> list[Tensor]:
        """The logits of both heads, for passages of any length."""
        means = self.mean_states(passages)
        return [self.early_head(means[_EARLY_LAYER - 1]), self.head(means[-1])]

    def mean_states(self, passages: Sequence[Ids]) -> Tensor:
        """By layer, and then by passage."""
        ids = pad_sequence([torch.tensor([_OPEN, *passage, _CLOSE]) for passage in passages], True)
        mask, states, means = ids > 0, self.embeddings(ids), []
        for layer in self.layers:
            states = layer(states, torch.where(mask, 0.0, -1e4)[:, None, None])
            means.append((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))
        return torch.stack(means)

    def stages(self) -> list["Stage"]:
        """The same layers, cut at the exits."""
        ranges, heads = pairwise((0, *_EXITS, len(self.layers))), [*self.exits, self.head]
        return [
            Stage(self.embeddings if first == 0 else None, self.layers[first:after], head)
            for (first, after), head in zip(ranges, heads, strict=True)
        ]


class Stage(nn.Module):
    """A few layers and a head. The first stage takes tokens, and the others take states."""

    def __init__(self, embeddings: nn.Module | None, layers: nn.ModuleList, head: Any) -> None:
        super().__init__()
        self.embeddings, self.layers, self.head = embeddings, layers, head

    def forward(self, inputs: Tensor) -> tuple[Tensor, ...]:
        """The states and an exit's logit, or the last head's probabilities."""
        if self.embeddings is not None:
            ids = functional.pad(functional.pad(inputs, (1, 0), value=_OPEN), (0, 1), value=_CLOSE)
            inputs = self.embeddings(ids)
        for layer in self.layers:
            inputs = layer(inputs, None)
        logits = self.head(inputs.mean(1))
        return (inputs, logits) if self.head.out_features == 1 else (logits.softmax(-1),)


def suspect_passages(ordinary: Sequence[Ids], first_stage: Filter, count: int) -> list[Ids]:
    """The corpus sentences that the filter rates highest, each with its suspect neighbours."""
    logits = first_stage.rate(ordinary)
    passages = {}
    for index in logits[1:-1].topk(count).indices.tolist():
        around = logits[index : index + 3].numpy().copy()
        around[1] = max(around.max(), SUSPECT) + 1
        first, after = suspect_runs(around)[0]
        passage = np.concatenate(ordinary[index + first : index + after])
        passages[passage.tobytes()] = passage
    return list(passages.values())


def train_classifier(
    examples: Sequence[Example],
    ordinary: Sequence[Ids],
    screen: Screen,
    first_stage: Filter,
    encoder: Any,
    checkpoint: Path,
) -> Classifier:
    """Train on passages as the filter would pass them on. A stopped run resumes."""
    model = Classifier(encoder).train()
    mined = suspect_passages(ordinary, first_stage, int(_MINED_FOR_AN_EXAMPLE * len(examples)))
    optimiser = torch.optim.AdamW(model.parameters(), _RATE, weight_decay=0.01, fused=True)
    losses, done = torch.zeros(len(examples) + len(mined)), 0
    if checkpoint.exists():
        weights, moments, losses, done = torch.load(checkpoint)
        model.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    for epoch, share in list(enumerate((*_SHARES, _LAST_SHARE)))[done:]:
        rng, is_last = random.Random(epoch), epoch == len(_SHARES)
        torch.manual_seed(epoch)
        if is_last:
            passages = [_in_context(example, ordinary, screen, rng) for example in examples]
        else:
            passages = [_as_seen(example, mined, screen, first_stage, rng) for example in examples]
        passages += [(passage, HARMLESS) for passage in mined]
        weights = torch.ones_like(losses) if is_last else losses.clamp(max=1) + _EASY
        chosen = torch.multinomial(weights, int(share * len(passages))).tolist()
        batches = _batches({index: len(passages[index][0]) for index in chosen}, rng)
        for step, batch in enumerate(batches):
            optimiser.param_groups[0]["lr"] = _learning_rate(epoch, step / len(batches))
            ids, labels = zip(*(passages[index] for index in batch), strict=True)
            loss = nn.CrossEntropyLoss(reduction="none", label_smoothing=_SMOOTHING * is_last)
            early, final = (loss(logits, torch.tensor(labels)) for logits in model(ids))
            losses[batch] = (losses[batch] + final.detach()) / 2 if epoch else final.detach()
            optimiser.zero_grad()
            (final + _EARLY_WEIGHT * early).mean().backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            if step % 100 == 0:
                print(f"Epoch {epoch + 1}: step {step} of {len(batches)}", flush=True)
        torch.save((model.state_dict(), optimiser.state_dict(), losses, epoch + 1), checkpoint)
    rng = random.Random(0)
    seen = [_as_seen(example, mined, screen, first_stage, rng)[0] for example in examples] + mined
    _fit_exits(model.eval(), rng.sample(seen, min(len(seen), _EXIT_PASSAGES)))
    return model


@torch.no_grad()
def _fit_exits(model: Classifier, passages: list[Ids]) -> None:
    """Each exit learns, from its layer's states, how likely the last head is to find a concern."""
    passages.sort(key=len)
    starts = range(0, len(passages), _BATCH)
    means = torch.cat([model.mean_states(passages[start : start + _BATCH]) for start in starts], 1)
    targets = 1 - model.head(means[-1]).softmax(-1)[:, HARMLESS, None]
    for layer, head in zip(_EXITS, model.exits, strict=True):
        assert isinstance(head, nn.Linear)
        _logistic_regression(head, means[layer - 1], targets)


def _logistic_regression(head: nn.Linear, states: Tensor, targets: Tensor) -> None:
    """Fitted to standardised states, and then rescaled to take them as they are."""
    spread, centre = torch.std_mean(states, 0)
    standardised = (states - centre) / spread
    optimiser = torch.optim.LBFGS(head.parameters(), max_iter=40, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        value = functional.binary_cross_entropy_with_logits(head(standardised), targets)
        value = value + _EXIT_PENALTY * head.weight.square().sum()
        value.backward()
        return value

    optimiser.step(loss)
    head.weight.div_(spread)
    head.bias.sub_(head.weight @ centre)


def _learning_rate(epoch: int, through: float) -> float:
    """It rises and falls once over the first epochs, and again over the last."""
    if epoch == len(_SHARES):
        return _LAST_RATE * min(through / _WARM_UP, 1 - through)
    progress = (sum(_SHARES[:epoch]) + _SHARES[epoch] * through) / sum(_SHARES)
    return _RATE * min(progress / _WARM_UP, 1 - progress)


def _in_context(
    example: Example, ordinary: Sequence[Ids], screen: Screen, rng: random.Random
) -> Labelled:
    """The example, often joined to ordinary sentences, as when a student leaves out a full stop."""
    sentences = sentences_of(misspelled(example.text, rng), screen)
    if (
        example.label == HARMLESS and rng.random() < 0.4
    ):  # Any part of a harmless passage is harmless.
        sentences = [rng.choice(sentences)]
    if rng.random() < (0.35 if example.label == HARMLESS else 0.5):
        if rng.random() < 0.4 and len(sentences[-1]) > 3 and screen.is_stop[sentences[-1][-1]]:
            sentences[-1] = sentences[-1][:-1]
        before, after = rng.choice(ordinary)[-_CONTEXT:], rng.choice(ordinary)[:_CONTEXT]
        before = before[: rng.choice((len(before), -1))]
        sides = [before, *sentences], [*sentences, after], [before[-12:], *sentences, after[:12]]
        sentences = rng.choice(sides)
    return np.concatenate(sentences), example.label


def _as_seen(
    example: Example, mined: Sequence[Ids], screen: Screen, first_stage: Filter, rng: random.Random
) -> Labelled:
    """The example, whole or as the filter would cut it, at times beside a harmless sentence."""
    sentences = sentences_of(misspelled(example.text, rng), screen)
    if len(sentences) > 1 and rng.random() < 0.6:
        logits = first_stage.rate(sentences).numpy()
        logits[logits.argmax()] = max(logits.max(), SUSPECT)
        first, after = suspect_runs(logits)[0]
        sentences = sentences[first:after]
    if len(sentences) < 3 and rng.random() < 0.15:
        other = rng.choice(mined)
        beside = other[: screen.sentence_edges(other)[1]]
        sentences = [beside, *sentences] if rng.random() < 0.5 else [*sentences, beside]
    return np.concatenate(sentences), example.label


def _batches(lengths: dict[int, int], rng: random.Random) -> list[list[int]]:
    """Batches of similar lengths, so that little time is spent on padding."""
    order = sorted(lengths, key=lambda index: lengths[index] * rng.uniform(0.95, 1.05))
    starts = range(0, len(order), _BATCH)
    return [order[start : start + _BATCH] for start in rng.sample(starts, len(starts))]
