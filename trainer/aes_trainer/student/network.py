"""The student: a narrow token table under a few convolutions."""

import copy

import torch
from torch import Tensor, nn
from torch.nn import functional

from aes_sdk.core.text.features import SURFACE_SIZE
from aes_trainer.neural.language_stage import new_probe, signals_of
from aes_trainer.neural.windows import SIGNALS, WindowEncoder

# Checkpoints hold weights of these sizes: changing one needs a new checkpoint format.
DILATIONS = (1, 1, 2)  # One for each convolution of three tokens.
_WIDTH, _HIDDEN = 64, 64
_TABLE_WIDTH, _TABLE_INNER, _OWN_ROWS = 72, 256, 3000


class NarrowedTable(nn.Module):
    """A function of a pretrained table, so that words which the essays lack keep their meaning.

    The commonest tokens also get a correction of their own.
    """

    source: Tensor
    own_row: Tensor

    def __init__(self, source: Tensor, width: int) -> None:
        super().__init__()
        tokens, wide = source.shape
        self.register_buffer("source", functional.layer_norm(source, [wide]), persistent=False)
        self.register_buffer("own_row", torch.zeros(tokens, dtype=torch.long))
        self.straight = nn.Linear(wide, width)
        self.bent = nn.Sequential(
            nn.Linear(wide, _TABLE_INNER), nn.GELU(), nn.Linear(_TABLE_INNER, width)
        )
        self.own = nn.Embedding(_OWN_ROWS + 1, width, padding_idx=0)
        nn.init.zeros_(self.own.weight)

    def favour(self, counts: Tensor) -> None:
        """Give the commonest tokens, by these counts, the rows of their own."""
        commonest = counts.argsort(descending=True, stable=True)[:_OWN_ROWS]
        self.own_row[commonest] = torch.arange(len(commonest), device=self.own_row.device) + 1

    @torch.no_grad()
    def worked_out(self) -> nn.Embedding:
        """The same function as a plain table: what a bundle holds."""
        table: nn.Embedding = nn.Embedding.from_pretrained(self(torch.arange(len(self.source))))
        return table

    def forward(self, ids: Tensor) -> Tensor:
        """A narrow vector for each id."""
        distinct, positions = ids.unique(return_inverse=True)
        wide = self.source[distinct]
        rows = self.straight(wide) + self.bent(wide) + self.own(self.own_row[distinct])
        return functional.embedding(positions, rows)


class StudentEncoder(WindowEncoder):
    """Gives a window the signals that its teacher does, and a summary of its hidden values."""

    def __init__(self, table: Tensor) -> None:
        super().__init__(SIGNALS, SURFACE_SIZE + len(SIGNALS) + _HIDDEN)
        self.table: nn.Module = NarrowedTable(table, _TABLE_WIDTH)
        self.layers = nn.ModuleList(
            nn.Conv1d(_WIDTH if depth else _TABLE_WIDTH, _WIDTH, 3, padding=step, dilation=step)
            for depth, step in enumerate(DILATIONS)
        )
        self.probe = new_probe(_WIDTH)
        self.summary = nn.Linear(_TABLE_WIDTH + _WIDTH, _HIDDEN)

    def read(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each token's weight in its window, the probe on each token, and the window's summary."""
        mask = attention_mask[:, None, :].float()
        weights = mask / mask.sum(-1, keepdim=True)
        rows = self.table(input_ids)
        state = rows.transpose(1, 2)
        for depth, layer in enumerate(self.layers):
            # Masked, so that padding reads as the convolution's own zeros.
            change = layer(state * mask).relu()
            state = state + change if depth else change
        state = state.transpose(1, 2)
        pooled = torch.cat([weights @ rows, weights @ state], dim=2)[:, 0]
        return weights, self.probe(state), self.summary(pooled)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """A vector for each window."""
        weights, probed, summary = self.read(input_ids, attention_mask)
        return torch.cat([signals_of(probed, weights), summary], dim=1)

    def with_plain_table(self) -> "StudentEncoder":
        """The same function, with every row worked out: what a bundle holds."""
        assert isinstance(self.table, NarrowedTable)
        plain = copy.deepcopy(self)
        plain.table = self.table.worked_out()
        return plain
