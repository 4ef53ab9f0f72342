"""padding.onnx in PyTorch. The essays of a batch have equally many sentences, so none is masked."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

_WIDTH, _CONTEXT, _STYLE, _BANDS = 64, 32, 16, 4
_FULL_SENTENCE = 20  # Words. A shorter sentence is less evidence.
SHORTEST_RUN, FEWEST_OWN = 3, 2  # Sentences: of an added run, and of the essay around it.
_IMPOSSIBLE = -30.0


class Outputs(NamedTuple):
    """Logits, with a row for each essay."""

    empty: Tensor  # For each sentence.
    added: Tensor  # For each sentence. Only training uses it.
    verdicts: Tensor
    # That the sentences from one position to another were added, and last that scattered ones were.
    runs: Tensor


class PaddingNetwork(nn.Module):
    """A GRU over the sentences, and a search for a run of them that is unlike the rest."""

    centre: Tensor
    spread: Tensor

    def __init__(self, sample: Tensor) -> None:
        """`sample` has some sentences' features, by which all are standardised."""
        super().__init__()
        self.register_buffer("centre", sample.mean(0))
        self.register_buffer("spread", sample.std(0) + 0.05)
        self.sentence = nn.Sequential(
            nn.Dropout(0.15), nn.Linear(sample.shape[1], _WIDTH), nn.ReLU()
        )
        self.gru = nn.GRU(2 * _WIDTH + 4 * _BANDS, _CONTEXT, batch_first=True, bidirectional=True)
        self.by_sentence = nn.Linear(2 * _CONTEXT + _WIDTH, 4)
        self.whole = nn.Linear(4 * _CONTEXT + 1, 4)
        self.style = nn.Linear(_WIDTH, _STYLE)
        self.likeness = nn.Parameter(torch.ones(_BANDS, 1, 1))
        self.nearness = nn.Parameter(torch.tensor(0.1))

    def read(self, features: Tensor, sizes: Tensor, overlaps: Tensor) -> Outputs:
        """For a batch."""
        own = self.sentence((features - self.centre) / self.spread)
        shares = (sizes / sizes.sum(1, keepdim=True))[:, None]
        weights = (sizes.clamp(max=_FULL_SENTENCE) / _FULL_SENTENCE)[..., None]
        unusual = own - shares @ own
        edges = torch.arange(sizes.shape[1] + 1).float()
        lengths = edges[None] - edges[:, None]
        ahead = lengths[1:, 1:]
        others = (ahead != 0).float()
        scale = (sizes + 3).rsqrt()[:, None]
        overlaps = overlaps * (20 * others * scale * scale.transpose(1, 2))[:, None]

        # What each sentence shares with the next, the last, and all later and earlier ones.
        sides = torch.stack([ahead == 1, ahead == -1, ahead > 0, ahead < 0], dim=2).float()
        shared = (overlaps.transpose(1, 2) @ sides).flatten(2).log1p()
        context = self.gru(torch.cat([own, unusual, shared], dim=2))[0]
        empty, added, opens, closes = self.by_sentence(torch.cat([context, own], dim=2)).unbind(2)
        amount = (empty.sigmoid()[:, None] @ weights)[:, 0].add(0.1).log()
        pooled = torch.cat([(shares @ context)[:, 0], context.max(1)[0], 3 * amount], dim=1)
        is_empty, scattered, together, polished = self.whole(pooled).unbind(1)

        # How alike every two sentences are, beyond what is usual for each.
        style = self.style(unusual) * weights.sqrt() / 2
        alike = ((overlaps + 0.1).sqrt() * self.likeness).sum(1) + style @ style.transpose(1, 2)
        alike = (alike - self.nearness / ahead.abs().clamp(min=1)) * others
        usual = alike.sum(2, keepdim=True) / edges[-2].clamp(min=1)
        alike = (alike - usual - usual.transpose(1, 2) + usual.mean(1, keepdim=True)) * others
        # The sum within every run, by inclusion and exclusion.
        sums = functional.pad(alike.cumsum(1).cumsum(2), (1, 0, 1, 0))
        corners = (sums * (lengths == 0)).sum(2, keepdim=True)
        rest = edges[-1] - lengths
        within = (corners + corners.transpose(1, 2) - 2 * sums) / (lengths * rest).clamp(
            min=1
        ).sqrt()
        seams = functional.pad(opens, (0, 1))[:, :, None] + functional.pad(closes, (1, 0))[:, None]
        runs = within + seams + together[:, None, None] - 4
        runs = runs.masked_fill((lengths < SHORTEST_RUN) | (rest < FEWEST_OWN), _IMPOSSIBLE)
        runs = torch.cat([runs.flatten(1), scattered[:, None]], dim=1)
        verdicts = torch.stack([is_empty, runs.logsumexp(1), polished], dim=1)
        return Outputs(empty, added, verdicts, runs)

    def forward(self, features: Tensor, sizes: Tensor, overlaps: Tensor) -> tuple[Tensor, Tensor]:
        """For one essay: each sentence's logit for saying nothing, and the verdicts."""
        outputs = self.read(features[None], sizes[None], overlaps[None])
        return outputs.empty[0], outputs.verdicts[0]
