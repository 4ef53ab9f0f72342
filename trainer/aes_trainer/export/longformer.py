"""Longformer's weights under plain masked attention, which exports.

Longformer's own code slides its window by reading memory at odd strides. A trace of that is
silently wrong beyond one chunk. A band mask gives the same numbers, at any length.
"""

import copy
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from aes_trainer.neural.network import TransformerEncoder


class _Output(NamedTuple):
    last_hidden_state: Tensor
    hidden_states: list[Tensor]
    pooler_output: Tensor


class _Banded(nn.Module):
    def __init__(self, longformer: Any) -> None:
        super().__init__()
        self.model, self.config = longformer, longformer.config

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        global_attention_mask: Tensor | None = None,
        output_hidden_states: bool = False,
    ) -> _Output:
        """If any token has global attention, it is the first."""
        positions = torch.arange(input_ids.shape[1])
        distances = (positions[:, None] - positions[None]).abs()
        present = attention_mask[:, None, None] > 0
        states = [self.model.embeddings(input_ids=input_ids)]
        for layer in self.model.encoder.layer:
            attention, state = layer.attention.self, states[-1]
            near = distances <= attention.one_sided_attn_window_size
            if global_attention_mask is not None:
                near = near | (positions == 0)
            mixed = self._attend(
                attention.query(state), attention.key(state), attention.value(state), near & present
            )
            if global_attention_mask is not None:
                query, key = attention.query_global(state[:, :1]), attention.key_global(state)
                first = self._attend(query, key, attention.value_global(state), present)
                mixed = torch.where(global_attention_mask[..., None] > 0, first, mixed)
            attended = layer.attention.output(mixed, state)
            states.append(layer.output(layer.intermediate(attended), attended))
        return _Output(states[-1], states, self.model.pooler(states[-1]))

    def _attend(self, query: Tensor, key: Tensor, value: Tensor, allowed: Tensor) -> Tensor:
        heads = self.config.num_attention_heads
        size = self.config.hidden_size // heads
        query, key, value = (
            part.reshape(part.shape[0], part.shape[1], heads, size).transpose(1, 2)
            for part in (query, key, value)
        )
        scores = (query @ key.transpose(2, 3) * size**-0.5).masked_fill(~allowed, -1e4)
        return torch.matmul(scores.softmax(-1), value).transpose(1, 2).flatten(2)


def exportable(encoder: TransformerEncoder) -> TransformerEncoder:
    """A Longformer's banded copy, or any other encoder as it is."""
    if not encoder.is_longformer:
        return encoder
    banded = copy.deepcopy(encoder)
    banded.transformer = _Banded(banded.transformer)
    return banded.eval()
