"""Training examples as tensors. On a GPU, worker processes prepare them ahead of the loop."""

import random
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from aes_sdk.core.model.encoder import Inputs
from aes_sdk.core.model.features import surface_features
from aes_sdk.core.model.runtime import Windowing
from aes_sdk.core.system.threads import available_cpus
from aes_sdk.core.text.document import Document
from aes_sdk.core.text.prepared import Prepared, Prose
from aes_trainer.neural.backbone import Backbone
from aes_trainer.reader.sampling import ExampleSampler

_ROUNDED_TO = 32  # Tokens. A GPU plans its kernels anew for every shape.
_MOST_WORKERS = 10


class Tokens(NamedTuple):
    """Essays cut into windows, with the indexes that put each essay's tokens back in one row."""

    ids: Tensor  # [windows, tokens]
    mask: Tensor
    owners: Tensor  # Each window's essay.
    places: Tensor  # [essays, tokens]: each token's index among all the windows' tokens.
    present: Tensor  # [essays, tokens]: false where a row is padded.
    lengths: tuple[int, ...]
    surface: Tensor

    @classmethod
    def of(cls, essays: Sequence[Inputs], windowing: Windowing) -> "Tokens":
        """Special tokens are in the windows, but not in an essay's row."""
        windows = [window for essay in essays for window in essay.windows]
        ids, mask = _padded(windows, windowing.size)
        first, special, rows, start = len(windowing.prefix), len(windowing.suffix), [], 0
        for essay in essays:
            places = [
                np.arange(first, max(len(window) - special, first + 1)) + index * ids.shape[1]
                for index, window in enumerate(essay.windows, start)
            ]
            rows.append(np.concatenate(places))
            start += len(places)
        owners = torch.tensor([index for index, essay in enumerate(essays) for _ in essay.windows])
        surface = torch.tensor(np.array([essay.surface for essay in essays]), dtype=torch.float32)
        return cls(ids, mask.long(), owners, *_padded(rows), tuple(map(len, rows)), surface)


class Tokenized(NamedTuple):
    """A batch's examples as one tokenizer cuts them."""

    tokens: Tokens
    words: Tensor  # [essays, tokens]: each one's word, among all words of the batch.


class Batch(NamedTuple):
    """Examples, with the labels of all their words concatenated."""

    tokenized: list[Tokenized]
    word_labels: Tensor
    opens: Tensor
    essay_labels: Tensor


def moved(value: Any, device: torch.device) -> Any:
    """Tokens, a Tokenized or a Batch, with its tensors on the device."""
    if isinstance(value, Tensor):
        return value.to(device, non_blocking=True)
    if isinstance(value, list):
        return [moved(item, device) for item in value]
    if isinstance(value, Tokens | Tokenized | Batch):
        return type(value)(*(moved(item, device) for item in value))
    return value


class Batches(Dataset[Batch]):
    """A step's batch depends only on the seed and the step, so a run can resume anywhere."""

    def __init__(
        self,
        sampler: ExampleSampler,
        backbones: Sequence[Backbone],
        size: int,
        steps: int,
        seed: str,
    ) -> None:
        """The first backbone is the reader's. A second, if any, is the tutor's."""
        self._sampler, self._size, self._steps, self._seed = sampler, size, steps, seed
        self._tokenizers = [_BatchTokenizer(backbone) for backbone in backbones]
        self._ahead: Iterator[Batch] | None = None

    def __getitem__(self, step: int) -> Batch:
        rng, has_tutor = random.Random(f"{self._seed}/{step}"), len(self._tokenizers) > 1
        numbers = range(step * self._size, (step + 1) * self._size)
        examples = [self._sampler.draw(number, rng, has_tutor) for number in numbers]
        essays = [Prepared.of(Prose(Document(), " ".join(example.words))) for example in examples]
        return Batch(
            [tokenize(essays) for tokenize in self._tokenizers],
            torch.from_numpy(np.concatenate([example.labels for example in examples])),
            torch.from_numpy(np.concatenate([example.opens for example in examples])),
            torch.from_numpy(np.stack([example.essay for example in examples])),
        )

    def next(self, step: int, device: torch.device) -> Batch:
        """The batch on `device`. After the first call, steps must be consecutive."""
        if device.type == "cpu":
            return self[step]
        if self._ahead is None:
            workers = min(available_cpus() - 1, _MOST_WORKERS)
            remaining = range(step, self._steps)
            self._ahead = iter(DataLoader(self, None, sampler=remaining, num_workers=workers))
        batch: Batch = moved(next(self._ahead), device)
        if step + 1 == self._steps:
            self._ahead = None  # Ends its processes, before a later stage's can inherit them.
        return batch


class _BatchTokenizer:
    def __init__(self, backbone: Backbone) -> None:
        self._windowing = backbone.windowing
        unknown = [backbone.tokenizer.unk_token_id or 0]
        self._ids_of = cache(lambda word: backbone.tokenize(" " + word).tolist() or unknown)

    def __call__(self, essays: Sequence[Prepared]) -> Tokenized:
        inputs, words, first = [], [], 0
        for essay in essays:
            pieces = list(map(self._ids_of, essay.text.split(" ")))
            ids = np.fromiter(chain.from_iterable(pieces), np.int64)
            inputs.append(Inputs(self._windowing.split(ids), surface_features(essay, len(ids))))
            words.append(first + np.arange(len(pieces)).repeat(list(map(len, pieces))))
            first += len(pieces)
        return Tokenized(Tokens.of(inputs, self._windowing), _padded(words)[0])


def _padded(rows: Sequence[NDArray[np.int64]], widest: int = 2**31) -> tuple[Tensor, Tensor]:
    lengths = np.array([len(row) for row in rows])
    width = min(-(-lengths.max() // _ROUNDED_TO) * _ROUNDED_TO, widest)
    mask = np.arange(width) < lengths[:, None]
    values = np.zeros(mask.shape, np.int64)
    values[mask] = np.concatenate(rows)
    return torch.from_numpy(values), torch.from_numpy(mask)
