"""The network, and the loop that trains it."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from aes_sdk.core.model.proofreader import Proofreader
from aes_trainer.proofreader.alignment import Pair, tags_of

_FROZEN = 2  # Layers, of six. Training one takes three times as long as using it.
_HIDDEN = 512
_PAD, _NO_EDIT, _NO_WORD = 1, -1, -2
_BATCH = 560  # Tokens.
_RATE, _HEAD_RATE, _WARM_UP = 1.2e-4, 6e-4, 40
_TAG_WEIGHT = 0.6
_SAVE_EVERY = 100
# Weights are rounded to these shares of their row's spread, and then compress to four or five bits.
_TABLE_STEP, _FROZEN_STEP, _TRAINED_STEP = 1 / 3, 1 / 4, 1 / 8

Example = dict[str, Tensor]


class Tagger(nn.Module):
    """An encoder, and a head that reads each word with the token before it."""

    def __init__(self, encoder: Any, kept: Sequence[int], model: Proofreader) -> None:
        super().__init__()
        self.config = encoder.config
        self.embeddings, self.layers = encoder.embeddings, encoder.encoder.layer
        table = encoder.get_input_embeddings().weight.data[list(kept)]
        self.embeddings.word_embeddings = nn.Embedding.from_pretrained(_rounded(table, _TABLE_STEP))
        self.embeddings.requires_grad_(False)
        # What is frozen is rounded first, so that the other layers learn to make up for it.
        _round_layers(self.layers[:_FROZEN].requires_grad_(False), _FROZEN_STEP)
        self._sizes = [2, len(model.changes), len(model.insertions)]
        self.head = nn.Sequential(
            nn.Linear(3 * self.config.hidden_size, _HIDDEN),
            nn.GELU(),
            nn.Dropout(0.1),
            nn.Linear(_HIDDEN, sum(self._sizes)),
        )

    def round_weights(self) -> None:
        """Those that were trained. The others are rounded already."""
        _round_layers(self.layers[_FROZEN:], _TRAINED_STEP)
        _round_layers(self.head, _TRAINED_STEP)

    def logits(self, ids: Tensor, first: Tensor, last: Tensor, mask: Tensor | None) -> list[Tensor]:
        """For each word: of a change and of an insertion being needed, and then of their tags."""
        states = self.embeddings(ids)
        for layer in self.layers:
            states = layer(states, mask)
        around = [
            states.gather(1, at[..., None].expand(-1, -1, states.size(2)))
            for at in (first - 1, first, last)
        ]
        return list(self.head(torch.cat(around, -1)).split(self._sizes, -1))

    def forward(self, ids: Tensor, first: Tensor, last: Tensor) -> tuple[Tensor, ...]:
        """The same as probabilities, for sentences without padding."""
        needed, changes, insertions = self.logits(ids, first, last, None)
        return needed.sigmoid(), changes.softmax(-1), insertions.softmax(-1)

    def loss(self, batch: Sequence[Example]) -> Tensor:
        """Tags are learned only where an edit is needed."""
        ids, first, last, tags = (
            pad_sequence([example[name] for example in batch], True, padding)
            for name, padding in (("ids", _PAD), ("first", 1), ("last", 1), ("tags", _NO_WORD))
        )
        mask = torch.where(ids == _PAD, -1e4, 0.0)[:, None, None]
        needed, *by_tag = self.logits(ids, first, last, mask)
        is_word = tags != _NO_WORD
        loss = functional.binary_cross_entropy_with_logits(
            needed[is_word], (tags[is_word] >= 0).float(), reduction="sum"
        )
        for logits, wanted in zip(by_tag, tags.unbind(-1), strict=True):
            at = wanted >= 0
            loss += _TAG_WEIGHT * functional.cross_entropy(logits[at], wanted[at], reduction="sum")
        return loss / _BATCH


def _rounded(weights: Tensor, step: float) -> Tensor:
    """Each row on a grid of its own, which is never finer than seven bits."""
    steps = torch.maximum(step * weights.std(1, keepdim=True), weights.abs().amax(1, True) / 63)
    return (weights / steps.clamp(min=1e-12)).round() * steps


def _round_layers(layers: nn.Module, step: float) -> None:
    for module in layers.modules():
        if isinstance(module, nn.Linear):
            module.weight.data = _rounded(module.weight.data, step)


def example_of(pair: Pair, model: Proofreader) -> Example:
    """The graph's inputs, and the two tags of each word."""
    tags = [
        [_NO_EDIT if tag is None else names.index(tag) for tag in column]
        for column, names in zip(
            tags_of(pair, model), (model.changes, model.insertions), strict=True
        )
    ]
    inputs = {name: torch.from_numpy(array) for name, array in model.inputs(pair.written).items()}
    return inputs | {"tags": torch.tensor(tags).T}


def train(
    tagger: Tagger, examples: Sequence[Example], rates: tuple[float, float], checkpoint: Path
) -> None:
    """One pass, as the learning rate's share goes from one of `rates` to the other. It resumes."""
    groups = [
        {"params": tagger.layers[_FROZEN:].parameters(), "peak": _RATE},
        {"params": tagger.head.parameters(), "peak": _HEAD_RATE},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    batches, done, total = _batches(examples), 0, 0.0
    if checkpoint.exists():
        weights, moments, done = torch.load(checkpoint)
        tagger.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    tagger.train()
    for step, batch in list(enumerate(batches, 1))[done:]:
        share = rates[0] + (rates[1] - rates[0]) * step / len(batches)
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * share * min(step / _WARM_UP, 1)
        optimiser.zero_grad()
        (loss := tagger.loss(batch)).backward()
        nn.utils.clip_grad_norm_(tagger.parameters(), 1.0)
        optimiser.step()
        total += loss.item()
        if step % _SAVE_EVERY == 0 or step == len(batches):
            unfinished = checkpoint.with_suffix(".part")
            torch.save((tagger.state_dict(), optimiser.state_dict(), step), unfinished)
            unfinished.replace(checkpoint)
            mean, total = total / (step % _SAVE_EVERY or _SAVE_EVERY), 0.0
            print(f"{checkpoint.stem}: step {step} of {len(batches)}, loss {mean:.3f}", flush=True)


def _batches(examples: Sequence[Example]) -> list[list[Example]]:
    """Batches of similar lengths, so that little time is spent on padding."""
    rng = random.Random(len(examples))
    batches: list[list[Example]] = [[]]
    for example in sorted(examples, key=lambda example: len(example["ids"]) + rng.random()):
        if len(batches[-1]) * len(example["ids"]) >= _BATCH:
            batches.append([])
        batches[-1].append(example)
    return rng.sample(batches, len(batches))
