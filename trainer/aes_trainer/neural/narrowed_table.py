"""A narrow token table for the convolutional encoders."""

import torch
from torch import Tensor, nn
from torch.nn import functional

# Checkpoints hold weights of these sizes: changing one needs a new checkpoint format.
_TABLE_INNER, _FREQUENT_TOKENS = 256, 3000


class NarrowedTable(nn.Module):
    """A learned projection of a pretrained table, so that unseen words keep their meaning.

    Checkpoints store these attribute names. `straight` is the linear projection and `bent` the
    nonlinear one. `own` holds a learned offset for each of the commonest tokens, and `own_row` each
    token's row in it, or 0 for none.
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
        self.own = nn.Embedding(_FREQUENT_TOKENS + 1, width, padding_idx=0)
        nn.init.zeros_(self.own.weight)

    def select_frequent(self, counts: Tensor) -> None:
        """Give a learned offset to the tokens that are commonest by these counts."""
        commonest = counts.argsort(descending=True, stable=True)[:_FREQUENT_TOKENS]
        self.own_row[commonest] = torch.arange(len(commonest), device=self.own_row.device) + 1

    @torch.no_grad()
    def to_embedding(self) -> nn.Embedding:
        """The same function as a plain lookup table, which is what a bundle holds."""
        table: nn.Embedding = nn.Embedding.from_pretrained(self(torch.arange(len(self.source))))
        return table

    def forward(self, ids: Tensor) -> Tensor:
        """A narrow vector for each id."""
        distinct, positions = ids.unique(return_inverse=True)
        wide = self.source[distinct]
        rows = self.straight(wide) + self.bent(wide) + self.own(self.own_row[distinct])
        return functional.embedding(positions, rows)
