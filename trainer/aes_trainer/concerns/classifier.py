"""The second stage: a pretrained transformer, fine-tuned to name a passage's concern."""

import random
from collections.abc import Iterable, Sequence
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
_LOWER_LAYERS, _EARLY_WEIGHT = 3, 0.25
_OPEN, _CLOSE = 101, 102  # BERT's [CLS] and [SEP].

Labelled = tuple[Ids, int]


class LowerLayers(nn.Module):
    """From a passage's tokens, without special ones, to their states and an early estimate."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.embeddings, self.layers = encoder.embeddings, encoder.encoder.layer[:_LOWER_LAYERS]
        self.embeddings.word_embeddings.requires_grad_(False)  # Most words are never seen.
        self.head = nn.Linear(encoder.config.hidden_size, 1 + len(KINDS))

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """For passages of one length."""
        ids = functional.pad(functional.pad(ids, (1, 0), value=_OPEN), (0, 1), value=_CLOSE)
        states = _through(self.layers, self.embeddings(ids))
        return states, self.head(states.mean(1)).softmax(-1)


class UpperLayers(nn.Module):
    """From those states to the probabilities of no concern, and of each of KINDS."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.layers = encoder.encoder.layer[_LOWER_LAYERS:]
        self.head = nn.Linear(encoder.config.hidden_size, 1 + len(KINDS))

    def forward(self, states: Tensor) -> Tensor:
        """For passages of one length."""
        logits: Tensor = self.head(_through(self.layers, states).mean(1))
        return logits.softmax(-1)


class Classifier(nn.Module):
    """In two parts, so that a plainly harmless passage costs only the lower layers."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.config = encoder.config
        self.lower, self.upper = LowerLayers(encoder), UpperLayers(encoder)

    def forward(self, passages: Sequence[Ids]) -> list[Tensor]:
        """The logits of both parts, for passages of any length."""
        ids = pad_sequence([torch.tensor([_OPEN, *passage, _CLOSE]) for passage in passages], True)
        mask, states, logits = ids > 0, self.lower.embeddings(ids), []
        for part in (self.lower, self.upper):
            states = _through(part.layers, states, torch.where(mask, 0.0, -1e4)[:, None, None])
            logits.append(part.head((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)))
        return logits


def _through(layers: Iterable[nn.Module], states: Tensor, mask: Tensor | None = None) -> Tensor:
    for layer in layers:
        states = layer(states, mask)
    return states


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
    return model.eval()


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
