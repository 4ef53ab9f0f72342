"""The reading stage: a reader learns from labels and, if it has one, from its tutor."""

import random

import torch
from torch import Tensor, nn
from torch.nn import functional

from aes_sdk.core.model.encoder import PROBES
from aes_trainer.neural.loop import Stage
from aes_trainer.reader import passage as label
from aes_trainer.reader.batches import Batch, Batches, Tokenized
from aes_trainer.reader.network import Outputs, Reader

_HEAD_RATE = 1.5e-3
_TUTOR_WEIGHT = 0.7  # The weight of the tutor's prediction where there is a label too.
_WEIGHTS = {
    "mistakes": 10.0, "order": 1.0, "quality": 0.1, "padding": 2.0, "parts": 1.0, "begins": 4.0,
    "coherence": 0.6, "has_parts": 0.5, "merit": 1.5, "rubrics": 0.7,
    "in_order": 0.5, "place": 0.15, "word_summaries": 1.5, "essay_summaries": 20.0,
}  # fmt: skip
_binary = functional.binary_cross_entropy_with_logits


def reading_stage(
    name: str, reader: Reader, tutor: Reader | None, batches: Batches, steps: int, rate: float
) -> Stage:
    """`rate` is that of the window reader. The heads learn faster."""
    device, inner = reader.essay.centre.device, reader.windows.reader
    # An auxiliary head, not exported: it makes each window judge the order of its sentences.
    order_head = nn.Linear(reader.windows.state + len(PROBES), 2, device=device)
    modules = nn.ModuleList([reader, order_head])
    if tutor:
        widths = inner.summary_width, tutor.windows.reader.summary_width
        modules.append(nn.Linear(*widths, device=device))

    def loss(step: int, _: random.Random) -> Tensor:
        reader.train()
        batch = batches.next(step, device)
        words, essays = batch.word_labels.float(), batch.essay_labels.float()
        tokenized, losses = batch.tokenized[0], {}
        outputs, present = _read(reader, tokenized, batch, bool(tutor)), tokenized.tokens.present
        if tutor:
            tutor_words, tutor_essays, summaries = _tutor_targets(tutor, batch)
            words, essays = _blend(words, tutor_words), _blend(essays, tutor_essays)
            misses = modules[2](outputs.summaries) - summaries[tokenized.words]
            losses = _summary_losses(misses * present[..., None], present, summaries)
        token_labels = words[tokenized.words].where(present[..., None], torch.nan)
        losses |= _word_losses(outputs.tokens, token_labels)
        losses |= _essay_losses(outputs.essays, essays)
        losses |= _order_losses(order_head(outputs.states.float()).float(), present, batch)
        return torch.stack([_WEIGHTS[name] * value for name, value in losses.items()]).sum()

    trainable = [parameter for parameter in inner.parameters() if parameter.requires_grad]
    inside = set(inner.parameters())
    heads = [parameter for parameter in modules.parameters() if parameter not in inside]
    return Stage(name, modules, [(trainable, rate), (heads, max(rate, _HEAD_RATE))], steps, loss)


def _read(reader: Reader, tokenized: Tokenized, batch: Batch, summarise: bool) -> Outputs:
    is_first = tokenized.words.diff(prepend=tokenized.words[:, :1] - 1) > 0
    opens = (batch.opens[tokenized.words] & is_first).float()
    outputs: Outputs = reader(tokenized.tokens, opens, summarise)
    return outputs


@torch.no_grad()
def _tutor_targets(tutor: Reader, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
    """The tutor's word and essay labels, and each word's summary, standardised over the batch."""
    tokenized = batch.tokenized[1]
    outputs, present = _read(tutor.eval(), tokenized, batch, True), tokenized.tokens.present
    assert outputs.summaries is not None
    values = torch.cat([outputs.tokens[present], outputs.summaries[present].float()], dim=1)
    sums = values.new_zeros(len(batch.opens), values.shape[1])
    words = tokenized.words[present]
    means = sums.index_add(0, words, values) / words.bincount(minlength=len(sums))[:, None]
    logits, summaries = means[:, : label.WORD_LABELS], means[:, label.WORD_LABELS :]
    labels = logits.sigmoid()
    labels[:, label.QUALITY] = logits[:, label.QUALITY]
    labels[:, label.PART] = logits[:, label.PART].softmax(1)
    essays = torch.cat(
        [outputs.essays[:, : label.MERIT].sigmoid(), outputs.essays[:, label.MERIT :]], 1
    )
    return labels, essays, (summaries - summaries.mean(0)) / (summaries.std(0) + 1e-4)


def _blend(labels: Tensor, predicted: Tensor) -> Tensor:
    return torch.where(labels.isnan(), predicted, labels.lerp(predicted, _TUTOR_WEIGHT))


def _known_mean(losses: Tensor, labels: Tensor) -> Tensor:
    known = ~labels.isnan()
    return (losses * known).sum() / known.sum().clamp(min=1)


def _word_losses(logits: Tensor, labels: Tensor) -> dict[str, Tensor]:
    wanted = labels.nan_to_num()
    wrong = _binary(logits, wanted, reduction="none")
    mistakes = [
        _known_mean(wrong[..., column], labels[..., column]) for column in range(label.ORDER)
    ]
    parts = -(logits[..., label.PART].log_softmax(2) * wanted[..., label.PART]).sum(2)
    columns = {"order": label.ORDER, "padding": label.PADDING, "begins": label.BEGINS}
    missed = (logits - wanted)[..., label.QUALITY].square()
    binary = {
        name: _known_mean(wrong[..., column], labels[..., column])
        for name, column in columns.items()
    }
    return binary | {
        "mistakes": torch.stack(mistakes).mean(),
        "quality": _known_mean(missed, labels[..., label.QUALITY]),
        "parts": _known_mean(parts, labels[..., label.PART.start]),
    }


def _essay_losses(outputs: Tensor, labels: Tensor) -> dict[str, Tensor]:
    wanted = labels.nan_to_num()
    wrong, missed = _binary(outputs, wanted, reduction="none"), (outputs - wanted).square()
    losses: dict[str, tuple[Tensor, int | slice]] = {
        "coherence": (wrong, label.COHERENCE),
        "has_parts": (wrong, label.HAS_PART),
        "merit": (missed, label.MERIT),
        "rubrics": (missed, slice(label.MERIT + 1, None)),
    }
    return {
        name: _known_mean(values[:, column], labels[:, column])
        for name, (values, column) in losses.items()
    }


def _order_losses(outputs: Tensor, present: Tensor, batch: Batch) -> dict[str, Tensor]:
    """Each token predicts whether its essay is in order and, if so, its relative position.

    With only one label for a whole essay, order is learned too slowly.
    """
    in_order = batch.essay_labels[:, label.COHERENCE, None].float().where(present, torch.nan)
    share = present.cumsum(1) / present.sum(1, keepdim=True)
    place = ((share - 0.5) * 12**0.5).where(in_order == 1, torch.nan)  # As a z-score.
    wrong = _binary(outputs[..., 0], in_order.nan_to_num(), reduction="none")
    missed = (outputs[..., 1] - place.nan_to_num()).square()
    return {"in_order": _known_mean(wrong, in_order), "place": _known_mean(missed, place)}


def _summary_losses(misses: Tensor, present: Tensor, summaries: Tensor) -> dict[str, Tensor]:
    """Errors by word and by essay. A fit sees only the essay's mean, which varies much less."""
    lengths = present.sum(1)
    of_essays = (misses.sum(1) / lengths[:, None]).square().mean(1)
    return {
        "word_summaries": misses.square().sum() / (lengths.sum() * summaries.shape[1]),
        "essay_summaries": (of_essays * lengths).sum() / lengths.sum(),
    }
