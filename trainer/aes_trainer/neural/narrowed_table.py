"""A narrow token table for the convolutional encoders."""

import torch
from torch import Tensor, nn
from torch.nn import functional

# Checkpoints hold weights of these sizes: changing one needs a new checkpoint format.
_TABLE_INNER, _OWN_ROWS = 256, 3000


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
