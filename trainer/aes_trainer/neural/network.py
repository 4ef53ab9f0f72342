"""The model in PyTorch: one encoder for every essay, and a head on its embedding."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from aes_sdk.core.model.features import SURFACE_SIZE
from aes_trainer.neural.backbone import Backbone
from aes_trainer.neural.distilled import DistilledEncoder
from aes_trainer.neural.windows import SIGNALS, WindowEncoder, new_probe, signals_of
from aes_trainer.settings import Settings


class TransformerEncoder(WindowEncoder):
    """A window's vector: the probe's signals, if it has one, then its pooled hidden states."""

    def __init__(
        self, transformer: Any, probe: nn.Linear | None, pooling: str, global_first: bool
    ) -> None:
        width, signals = int(transformer.config.hidden_size), SIGNALS if probe else ()
        filler = transformer.config.pad_token_id or 0
        super().__init__(signals, SURFACE_SIZE + len(signals) + width, filler)
        self.transformer, self.probe, self.pooling = transformer, probe, pooling
        lacks_pooler = self.pooling == "pooled" and getattr(transformer, "pooler", None) is None
        self.pooler = nn.Sequential(nn.Linear(width, width), nn.Tanh()) if lacks_pooler else None
        self.is_longformer = transformer.config.model_type == "longformer"
        self._global_first = self.is_longformer and global_first

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """A vector for each window."""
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
        return torch.cat([signals_of(self.probe(states[-1]), weights), pooled], dim=1)


class Network(nn.Module):
    """Both parts as one module, so that they train and are saved together."""

    def __init__(self, encoder: WindowEncoder, head: nn.Module) -> None:
        super().__init__()
        self.encoder, self.head = encoder, head


def new_encoder(backbone: Backbone, settings: Settings, *, global_first: bool) -> WindowEncoder:
    """It seeds PyTorch, also for the head that is made next.

    With `global_first`, Longformer's first token sees all others, as in its own classifier.
    """
    torch.manual_seed(settings.seed)
    if settings.teacher:
        return DistilledEncoder(backbone.model.get_input_embeddings().weight.detach())
    probe = new_probe(backbone.model.config.hidden_size) if settings.language_steps else None
    return TransformerEncoder(backbone.model, probe, settings.pooling, global_first)
