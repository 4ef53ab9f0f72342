"""The model in PyTorch: one shared encoder, and a head that compares two essays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from aes_sdk.model.encoder import Embeddings, Inputs
from aes_sdk.prompts.features import CLIP, safe_spread
from aes_sdk.text.surface import LENGTH_FEATURES, SURFACE_SIZE
from trainer.corruption import Mistake

SIGNALS = (*(mistake.name.lower() for mistake in Mistake), "quality")
_TOKENS_IN_A_RUN = 2048
# Prior standard deviations of the head's weights, in units of the noise. The last is shared.
_LENGTH_SPREAD, _RATE_SPREAD, _HIDDEN_SPREAD = 0.3, 0.1, 0.6


class WindowEncoder(nn.Module):
    """A window's vector: the probe's signals, if it has one, then its mean hidden state."""

    def __init__(self, transformer: Any, probe: nn.Linear | None) -> None:
        super().__init__()
        self.transformer, self.probe = transformer, probe
        self.signals = SIGNALS if probe else ()
        self.size = SURFACE_SIZE + len(self.signals) + int(transformer.config.hidden_size)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        states = self.transformer(
            input_ids=input_ids, attention_mask=attention_mask, output_hidden_states=True
        ).hidden_states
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
        at_once = max(1, _TOKENS_IN_A_RUN // len(windows[order[-1]]))
        runs = [
            self(
                *(
                    part.to(device)
                    for part in self.pad([windows[i] for i in order[at : at + at_once]])
                )
            )
            for at in range(0, len(order), at_once)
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


class Head(nn.Module):
    """Gives an embedding two numbers: merit, and language alone.

    Merit is linear and has no bias, so the paper's sigmoid(w . (a - b)) is
    sigmoid(merit(a) - merit(b)), and a reference's merit can be cached.
    """

    mean: Tensor
    spread: Tensor
    limit: Tensor
    prior: Tensor
    language: Tensor

    def __init__(self, size: int, signals: int) -> None:
        super().__init__()
        self.rates = slice(LENGTH_FEATURES, SURFACE_SIZE + signals)
        prior = torch.full((size,), _HIDDEN_SPREAD / (size - self.rates.stop) ** 0.5)
        prior[: self.rates.start], prior[self.rates] = _LENGTH_SPREAD, _RATE_SPREAD
        limit = torch.full((size,), CLIP)
        limit[: self.rates.start] = 1e4
        buffers = {"prior": prior, "limit": limit, "spread": torch.ones(size)}
        for name, values in (
            buffers | {n: torch.zeros(size) for n in ("mean", "language")}
        ).items():
            self.register_buffer(name, values)
        self.weights = nn.Parameter(torch.zeros(size))

    def standardise_on(self, embeddings: Embeddings) -> None:
        self.mean.copy_(torch.from_numpy(embeddings.mean(axis=0)))
        self.spread.copy_(torch.from_numpy(safe_spread(embeddings)))

    def standardised(self, embeddings: Tensor) -> Tensor:
        return torch.clamp((embeddings - self.mean) / self.spread, -self.limit, self.limit)

    def forward(self, embeddings: Tensor) -> Tensor:
        features = self.standardised(embeddings)
        # Not a matrix product, which mixed precision would round to 16 bits.
        columns = [(features * w).sum(1) for w in (self.prior * self.weights, self.language)]
        return torch.stack(columns, dim=1)


class Network(nn.Module):
    def __init__(self, encoder: WindowEncoder) -> None:
        super().__init__()
        self.encoder, self.head = encoder, Head(encoder.size, len(encoder.signals))
