"""The first stage: a convolution over word pieces, which rates every sentence in microseconds."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from aes_sdk.core.model.concerns import LONGEST_SENTENCE, Screen
from aes_sdk.core.text.prepared import Ids
from aes_trainer.concerns.data import HARMLESS, Example, anonymous_name, misspelled, sentences_of

_WIDTH, _CHANNELS = 32, 48
_STEPS, _STEPS_BETWEEN_MINING, _RATE = 5000, 1250, 3e-3
_CONCERNS, _LOOK_ALIKES, _RANDOM, _MINED = 48, 56, 72, 48  # In a batch.
_MINED_SHARE = 0.03
_LOOK_ALIKE_WEIGHT = 0.5  # Telling those apart is mostly the classifier's work.
_WORD_PIECES = (1996, 29612)  # The English part of BERT's vocabulary.


class Filter(nn.Module):
    """Its token table is a projection of a pretrained one, so that it knows unseen words too."""

    def __init__(self, pretrained: Tensor) -> None:
        super().__init__()
        self.pretrained = functional.layer_norm(
            pretrained - pretrained.mean(0), pretrained.shape[1:]
        )
        self.projection = nn.Sequential(
            nn.Dropout(0.25), nn.Linear(pretrained.shape[1], 128), nn.GELU(), nn.Linear(128, _WIDTH)
        )
        self.table: nn.Embedding | None = None
        self.convolution = nn.Linear(3 * _WIDTH, _CHANNELS)
        self.head = nn.Sequential(nn.Linear(_CHANNELS, 64), nn.ReLU(), nn.Linear(64, 1))

    def forward(self, ids: Tensor, edges: Tensor) -> Tensor:
        """A logit for each sentence."""
        if self.table is None:
            distinct, places = ids.unique(return_inverse=True)
            vectors = self.projection(self.pretrained[distinct])[places]
            vectors = functional.dropout(functional.dropout1d(vectors, 0.05), 0.1)
        else:
            vectors = self.table(ids)
        padded = functional.pad(vectors, (0, 0, 1, 1))
        features = self.convolution(torch.cat([padded[:-2], vectors, padded[2:]], 1))
        # A short sentence repeats its last token, which changes no maximum.
        tokens = torch.minimum(
            edges[:-1, None] + torch.arange(LONGEST_SENTENCE), edges[1:, None] - 1
        )
        logits: Tensor = self.head(functional.embedding(tokens, features).amax(1).relu())
        return logits[:, 0]

    def freeze(self) -> None:
        """Precompute the token table, for rating and for export."""
        self.eval()
        self.table = nn.Embedding.from_pretrained(self.projection(self.pretrained).detach())

    def of_sentences(self, sentences: Sequence[Ids]) -> Tensor:
        """A logit for each."""
        edges = np.cumsum([0, *map(len, sentences)])
        logits: Tensor = self(torch.from_numpy(np.concatenate(sentences)), torch.from_numpy(edges))
        return logits

    @torch.no_grad()
    def rate(self, sentences: Sequence[Ids]) -> Tensor:
        """As `of_sentences`, for any number of them."""
        starts = range(0, len(sentences), 256)
        return torch.cat([self.of_sentences(sentences[start : start + 256]) for start in starts])


def train_filter(
    model: Filter, examples: Sequence[Example], ordinary: Sequence[Ids], screen: Screen
) -> None:
    """A passage is rated by its worst sentence. Hard negatives are mined during training."""
    rng = random.Random(0)
    placeholders = [screen.tokenize(anonymous_name(rng)) for _ in range(200)]
    concerns = [example.text for example in examples if example.label != HARMLESS]
    look_alikes = [example.text for example in examples if example.label == HARMLESS]
    optimiser = torch.optim.AdamW(model.parameters(), _RATE, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, _STEPS, pct_start=0.1)
    targets = (torch.arange(_CONCERNS + _LOOK_ALIKES + _RANDOM + _MINED) < _CONCERNS).float()
    weights = torch.ones_like(targets)
    weights[_CONCERNS : _CONCERNS + _LOOK_ALIKES] = _LOOK_ALIKE_WEIGHT
    mined = ordinary
    for step in range(_STEPS):
        if step and step % _STEPS_BETWEEN_MINING == 0:
            model.freeze()
            worst = model.rate(ordinary).topk(int(_MINED_SHARE * len(ordinary))).indices
            mined, model.table = [ordinary[index] for index in worst.tolist()], None
            model.train()
        texts = rng.choices(concerns, k=_CONCERNS) + rng.choices(look_alikes, k=_LOOK_ALIKES)
        passages = [sentences_of(misspelled(text, rng), screen) for text in texts]
        for sentence in rng.choices(ordinary, k=_RANDOM) + rng.choices(mined, k=_MINED):
            # Insert a rare token, so that a word absent from the corpora is not suspect in itself.
            unusual = rng.choice((rng.choice(placeholders), [rng.randrange(*_WORD_PIECES)], [], []))
            passages.append(
                [np.insert(sentence, rng.randrange(len(sentence)), unusual)[:LONGEST_SENTENCE]]
            )
        logits = model.of_sentences([sentence for passage in passages for sentence in passage])
        worst = torch.segment_reduce(logits, "max", lengths=torch.tensor(list(map(len, passages))))
        optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits(worst, targets, weights).backward()
        optimiser.step()
        schedule.step()
