"""Narrows a BERT-like encoder's feed-forward blocks, where most of its time goes."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from aes_sdk.core.errors import TrainingError

_RIDGE = 1e-4


def check_prunable(transformer: Any, width: int) -> None:
    """Refuse, before any training, what `narrow_feed_forward` cannot do."""
    layers = getattr(getattr(transformer, "encoder", None), "layer", [None])
    if not hasattr(layers[0], "intermediate"):
        raise TrainingError("feed_forward needs an encoder built like BERT. Leave the setting out.")
    if width >= (full := transformer.config.intermediate_size):
        raise TrainingError(f"feed_forward is {width}, but the encoder has {full}. Give fewer.")


@torch.no_grad()
def narrow_feed_forward(transformer: Any, width: int, samples: Sequence[Tensor]) -> None:
    """Keep `width` neurons in each layer, refitted on `samples` to make up for the rest."""
    for layer in transformer.encoder.layer:
        inner, outer = layer.intermediate.dense, layer.output.dense
        mean, covariance = _activation_moments(transformer, outer, samples)
        weights = outer.weight.double()
        kept = _most_useful(covariance, weights.square().sum(0), width)
        among_kept = covariance[kept][:, kept]
        among_kept.diagonal().add_(_RIDGE * among_kept.diagonal().mean())
        refitted = torch.linalg.solve(among_kept, covariance[kept] @ weights.T).T
        bias = outer.bias + weights @ mean - refitted @ mean[kept]
        _set_weights(inner, inner.weight[kept], inner.bias[kept])
        _set_weights(outer, refitted, bias)
    transformer.config.intermediate_size = width


def _activation_moments(
    transformer: Any, outer: nn.Linear, samples: Sequence[Tensor]
) -> tuple[Tensor, Tensor]:
    seen: list[Tensor] = []
    with outer.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0].flatten(0, 1))):
        for ids in samples:
            transformer(ids.to(outer.weight.device))
    activations = torch.cat(seen)
    return activations.mean(0).double(), activations.T.cov().double()


def _most_useful(covariance: Tensor, reach: Tensor, count: int) -> Tensor:
    """Greedily, the neurons that add most to the output beyond what those before them explain."""
    unexplained = covariance.clone()
    kept: list[int] = []
    for _ in range(count):
        gains = unexplained.diagonal() * reach
        gains[kept] = -1
        kept.append(int(gains.argmax()))
        column = unexplained[kept[-1]].clone()
        unexplained.addr_(column, column / column[kept[-1]].clamp(min=1e-12), alpha=-1)
    return torch.tensor(sorted(kept))


def _set_weights(linear: nn.Linear, weight: Tensor, bias: Tensor) -> None:
    linear.out_features, linear.in_features = weight.shape
    linear.weight = nn.Parameter(weight.float().contiguous())
    linear.bias = nn.Parameter(bias.float())
