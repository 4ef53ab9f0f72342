"""What all encoders share: windows in, and an essay's embedding out."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from aes_sdk.core.model.cuda import length_buckets
from aes_sdk.core.model.encoder import Inputs
from aes_trainer.neural.corruption import Mistake

SIGNALS = (*(mistake.name.lower() for mistake in Mistake), "quality")
# Tokens in one run, and the share of them that may be padding.
_RUN_LIMITS = {"cpu": (2048, 0.08), "cuda": (16384, 0.5)}


class WindowEncoder(nn.Module):
    """Its forward takes ids and a mask, and gives each window's signals, then its hidden values."""

    def __init__(self, signals: tuple[str, ...], size: int, filler: int = 0) -> None:
        super().__init__()
        self.signals, self.size, self._filler = signals, size, filler

    def embed(self, essays: Sequence[Inputs]) -> Tensor:
        """The essays' embeddings as the runtime's encoder computes them, with gradients."""
        device = next(self.parameters()).device
        windows = [torch.from_numpy(window) for essay in essays for window in essay.windows]
        buckets = length_buckets([len(window) for window in windows], *_RUN_LIMITS[device.type])
        runs = [
            self(*(part.to(device) for part in self.pad([windows[index] for index in bucket])))
            for bucket in buckets
        ]
        order = torch.tensor([index for bucket in buckets for index in bucket])
        parts = torch.cat(runs).float()[order.argsort()].split([len(e.windows) for e in essays])
        pooled = [
            (v * v.new_tensor(e.shares)[:, None]).sum(0) for v, e in zip(parts, essays, strict=True)
        ]
        surface = parts[0].new_tensor(np.array([essay.surface for essay in essays]))
        return torch.cat([surface, torch.stack(pooled)], dim=1)

    def pad(self, windows: list[Tensor]) -> tuple[Tensor, Tensor]:
        """The ids at one length, and their mask."""
        ids = nn.utils.rnn.pad_sequence(windows, batch_first=True, padding_value=self._filler)
        mask = nn.utils.rnn.pad_sequence([torch.ones_like(w) for w in windows], batch_first=True)
        return ids, mask


def new_probe(width: int) -> nn.Linear:
    """From a token's state to a logit for each mistake, and then its quality.

    Only older checkpoints have such a probe.
    """
    return nn.Linear(width, len(SIGNALS))


def signals_of(probed: Tensor, weights: Tensor) -> Tensor:
    """Each window's signals, from the probe on its tokens and their weights."""
    rates = (weights @ probed[..., :-1].sigmoid())[:, 0]
    quality = (weights @ probed[..., -1:])[:, 0]
    # The root reduces the skew of the mistake rates. Order stays a plain share of the tokens.
    mistakes = (rates[:, : Mistake.ORDER] + 1e-4).sqrt()
    return torch.cat([mistakes, rates[:, Mistake.ORDER :], quality], dim=1)
