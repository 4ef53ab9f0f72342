"""The model in PyTorch: one encoder for every essay, and a head on its embedding."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from aes_sdk.model.encoder import Inputs
from aes_sdk.text.surface import SURFACE_SIZE
from trainer.backbone import Backbone
from trainer.corruption import Mistake
from trainer.heads import MeritHead, PaperHead, PooledClasses, StandardisedClasses
from trainer.language import new_probe
from trainer.settings import Settings

SIGNALS = (*(mistake.name.lower() for mistake in Mistake), "quality")
# Tokens in one run, and the share of them that may be padding.
_RUN_LIMITS = {"cpu": (2048, 0.08), "cuda": (16384, 0.5)}


class WindowEncoder(nn.Module):
    """A window's vector: the probe's signals, if it has one, then its pooled hidden states."""

    def __init__(self, transformer: Any, probe: nn.Linear | None, settings: Settings) -> None:
        super().__init__()
        self.transformer, self.probe, self.pooling = transformer, probe, settings.pooling
        width = int(transformer.config.hidden_size)
        lacks_pooler = self.pooling == "pooled" and getattr(transformer, "pooler", None) is None
        self.pooler = nn.Sequential(nn.Linear(width, width), nn.Tanh()) if lacks_pooler else None
        # Longformer's classifier lets the first token see all others. The similarity paper doesn't.
        self.is_longformer = transformer.config.model_type == "longformer"
        self._global_first = self.is_longformer and settings.method != "similarity"
        self.signals = SIGNALS if probe else ()
        self.size = SURFACE_SIZE + len(self.signals) + width

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        inputs = {"input_ids": input_ids, "attention_mask": attention_mask}
        if self._global_first:
            inputs["global_attention_mask"] = (torch.ones_like(input_ids).cumsum(1) == 1).long()
        output = self.transformer(**inputs, output_hidden_states=self.pooling == "mean")
        if self.pooling == "mean":
            return self._mean(output.hidden_states, attention_mask)
        first: Tensor = output.last_hidden_state[:, 0]
        if self.pooling == "pooled":
            first = self.pooler(first) if self.pooler else output.pooler_output
        return first

    def _mean(self, states: Sequence[Tensor], attention_mask: Tensor) -> Tensor:
        mask = attention_mask[:, None, :].float()
        weights = mask / mask.sum(-1, keepdim=True)
        # All layers, from the token table up: the low ones keep the words, the high ones syntax.
        pooled = torch.stack([(weights @ state)[:, 0] for state in states]).mean(0)
        if self.probe is None:
            return pooled
        probed = self.probe(states[-1])
        rates = (weights @ probed[..., :-1].sigmoid())[:, 0]
        quality = (weights @ probed[..., -1:])[:, 0]
        # The root evens out the mistake rates. Order stays the share of tokens out of order.
        mistakes = (rates[:, : Mistake.ORDER] + 1e-4).sqrt()
        return torch.cat([mistakes, rates[:, Mistake.ORDER :], quality, pooled], dim=1)

    def embed(self, essays: Sequence[Inputs]) -> Tensor:
        """What `aes_sdk.model.encoder.Encoder.embed` computes, for a batch and with gradients."""
        device = next(self.parameters()).device
        windows = [torch.from_numpy(window) for essay in essays for window in essay.windows]
        order = sorted(range(len(windows)), key=lambda index: len(windows[index]))
        runs = [
            self(*(part.to(device) for part in self.pad(run)))
            for run in _runs([windows[index] for index in order], *_RUN_LIMITS[device.type])
        ]
        vectors = torch.cat(runs).float()[torch.tensor(order).argsort()]
        parts = vectors.split([len(essay.windows) for essay in essays])
        pooled = [
            (v * v.new_tensor(e.shares)[:, None]).sum(0) for v, e in zip(parts, essays, strict=True)
        ]
        surface = vectors.new_tensor(np.array([essay.surface for essay in essays]))
        return torch.cat([surface, torch.stack(pooled)], dim=1)

    def pad(self, windows: list[Tensor]) -> tuple[Tensor, Tensor]:
        filler = self.transformer.config.pad_token_id or 0
        ids = nn.utils.rnn.pad_sequence(windows, batch_first=True, padding_value=filler)
        mask = nn.utils.rnn.pad_sequence([torch.ones_like(w) for w in windows], batch_first=True)
        return ids, mask


def _runs(windows: list[Tensor], most_tokens: int, most_padding: float) -> Iterator[list[Tensor]]:
    """Groups windows that come shortest first."""
    run: list[Tensor] = []
    for window in windows:
        padded = (len(run) + 1) * len(window)
        padding = padded - len(window) - sum(map(len, run))
        if run and (padded > most_tokens or padding > most_padding * padded):
            yield run
            run = []
        run.append(window)
    yield run


class Network(nn.Module):
    def __init__(self, encoder: WindowEncoder, head: nn.Module) -> None:
        super().__init__()
        self.encoder, self.head = encoder, head


def new_network(backbone: Backbone, settings: Settings, classes: int = 0) -> Network:
    """`classes` counts those of all prompts together, for the instance method."""
    torch.manual_seed(settings.seed)
    probe = new_probe(backbone.model.config.hidden_size) if settings.language_steps else None
    encoder = WindowEncoder(backbone.model, probe, settings)
    size, signals = encoder.size, len(encoder.signals)
    head: nn.Module = nn.Identity()
    if settings.method == "similarity":
        head = (
            PaperHead(size) if settings.truncates else MeritHead(size, signals, settings.transfer)
        )
    elif settings.method == "instance":
        head = (PooledClasses if settings.truncates else StandardisedClasses)(size, classes)
    return Network(encoder, head).eval()
