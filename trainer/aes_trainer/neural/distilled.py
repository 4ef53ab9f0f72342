"""The encoder of a distilled checkpoint. These can be exported, but no longer trained."""

import copy

import torch
from torch import Tensor, nn

from aes_sdk.core.model.features import SURFACE_SIZE
from aes_trainer.neural.narrowed_table import NarrowedTable
from aes_trainer.neural.windows import SIGNALS, WindowEncoder, new_probe, signals_of

DILATIONS = (1, 1, 2)  # One for each convolution of three tokens.
_WIDTH, _HIDDEN, _TABLE_WIDTH = 64, 64, 72


class DistilledEncoder(WindowEncoder):
    """A few convolutions, which give a window its signals and a summary of its hidden values."""

    def __init__(self, table: Tensor) -> None:
        super().__init__(SIGNALS, SURFACE_SIZE + len(SIGNALS) + _HIDDEN)
        self.table: nn.Module = NarrowedTable(table, _TABLE_WIDTH)
        self.layers = nn.ModuleList(
            nn.Conv1d(_WIDTH if depth else _TABLE_WIDTH, _WIDTH, 3, padding=step, dilation=step)
            for depth, step in enumerate(DILATIONS)
        )
        self.probe = new_probe(_WIDTH)
        self.summary = nn.Linear(_TABLE_WIDTH + _WIDTH, _HIDDEN)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """A vector for each window."""
        mask = attention_mask[:, None, :].float()
        weights = mask / mask.sum(-1, keepdim=True)
        rows = self.table(input_ids)
        state = rows.transpose(1, 2)
        for depth, layer in enumerate(self.layers):
            # Masked, so that padded positions equal the convolution's zero padding.
            change = layer(state * mask).relu()
            state = state + change if depth else change
        state = state.transpose(1, 2)
        pooled = torch.cat([weights @ rows, weights @ state], dim=2)[:, 0]
        return torch.cat([signals_of(self.probe(state), weights), self.summary(pooled)], dim=1)

    def with_plain_table(self) -> "DistilledEncoder":
        """A copy with the token table precomputed, as a bundle holds it."""
        assert isinstance(self.table, NarrowedTable)
        plain = copy.deepcopy(self)
        plain.table = self.table.to_embedding()
        return plain
