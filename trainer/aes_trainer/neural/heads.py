"""What sits on an essay's embedding: a head that compares two essays, or one that classifies."""

import torch
from torch import Tensor, nn

from aes_sdk.core.model.features import (
    CLIP,
    LENGTH_FEATURES,
    ROOT_LENGTHS,
    SURFACE_SIZE,
    Embeddings,
    safe_spread,
)

# Prior standard deviations of the head's weights, in units of the noise: of each length's
# logarithm, of each length's root, of each rate, and shared by all hidden dimensions.
_USUAL_SPREADS = (0.3, 0.3, 0.1, 0.6)
# The value of length varies most between prompts, so a transfer head relies on it less, and not at
# all on the roots, which extrapolate badly to longer essays.
_TRANSFER_SPREADS = (0.04, 0.0, 0.04, 0.25)


def _prior(size: int, signals: int, transfer: bool) -> Tensor:
    logarithms, roots, rates, hidden = _TRANSFER_SPREADS if transfer else _USUAL_SPREADS
    rates_end = SURFACE_SIZE + signals
    prior = torch.full((size,), hidden / (size - rates_end) ** 0.5)
    prior[:LENGTH_FEATURES], prior[LENGTH_FEATURES:rates_end] = logarithms, rates
    prior[list(ROOT_LENGTHS)] = roots
    return prior


class Standardising(nn.Module):
    """A head on the whole embedding, surface features included, with a Gaussian prior."""

    mean: Tensor
    spread: Tensor
    prior: Tensor

    def __init__(self, prior: Tensor, *outputs: int) -> None:
        super().__init__()
        size = len(prior)
        self.register_buffer("prior", prior)
        self.register_buffer("spread", torch.ones(size))
        self.register_buffer("mean", torch.zeros(size))
        self.weights = nn.Parameter(torch.zeros(*outputs, size))

    def standardise_on(self, embeddings: Embeddings) -> None:
        """Take each column's mean and spread from the training essays."""
        self.mean.copy_(torch.from_numpy(embeddings.mean(axis=0)))
        self.spread.copy_(torch.from_numpy(safe_spread(embeddings)))


class MeritHead(Standardising):
    """Gives an embedding two numbers: merit, and language alone.

    Merit is linear and has no bias, so the paper's sigmoid(w . (a - b)) is
    sigmoid(merit(a) - merit(b)), and a reference's merit can be cached.
    """

    limit: Tensor
    language: Tensor

    def __init__(self, size: int, signals: int, transfer: bool) -> None:
        super().__init__(_prior(size, signals, transfer))
        self.rates = slice(LENGTH_FEATURES, SURFACE_SIZE + signals)
        self.register_buffer("limit", torch.full((size,), CLIP))
        self.limit[:LENGTH_FEATURES] = 1e4
        self.register_buffer("language", torch.zeros(size))

    def standardised(self, embeddings: Tensor) -> Tensor:
        """As z-scores, with all but the lengths clipped."""
        return torch.clamp((embeddings - self.mean) / self.spread, -self.limit, self.limit)

    def forward(self, embeddings: Tensor) -> Tensor:
        """Merit and language for each essay."""
        features = self.standardised(embeddings)
        # Not a matrix product, which mixed precision would round to 16 bits.
        columns = [(features * w).sum(1) for w in (self.prior * self.weights, self.language)]
        return torch.stack(columns, dim=1)


class PaperHead(nn.Module):
    """The head of Bexte et al. on the pooled output: a linear layer, dropout, a bias-free layer.

    The last layer is linear, so it may come before the pair's difference as well as after.
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        width = size - SURFACE_SIZE
        self.layers = nn.Sequential(
            nn.Linear(width, width), nn.Dropout(0.5), nn.Linear(width, 1, bias=False)
        )

    def forward(self, embeddings: Tensor) -> Tensor:
        """Merit for each essay, and zero for language."""
        merits = self.layers(embeddings[:, SURFACE_SIZE:]).float()
        return torch.cat([merits, torch.zeros_like(merits)], dim=1)


class StandardisedClasses(Standardising):
    """A linear classifier on the whole embedding."""

    def __init__(self, size: int, classes: int) -> None:
        super().__init__(_prior(size, 0, False), classes)
        self.bias = nn.Parameter(torch.zeros(classes))

    def forward(self, embeddings: Tensor) -> Tensor:
        """The logits of every prompt's classes."""
        features = (embeddings - self.mean) / self.spread
        return nn.functional.linear(features, self.prior * self.weights, self.bias)


class PooledClasses(nn.Module):
    """The usual classification head on a transformer's pooled output."""

    def __init__(self, size: int, classes: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Dropout(0.1), nn.Linear(size - SURFACE_SIZE, classes))

    def forward(self, embeddings: Tensor) -> Tensor:
        """The logits of every prompt's classes."""
        logits: Tensor = self.layers(embeddings[:, SURFACE_SIZE:])
        return logits
