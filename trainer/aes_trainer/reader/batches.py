"""Lessons as tensors. On a GPU, other processes make them ahead of the training loop."""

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
from aes_sdk.core.system.cpus import available_cpus
from aes_sdk.core.text.document import Document
from aes_sdk.core.text.features import surface_features
from aes_sdk.core.text.prepared import Prepared, Prose
from aes_sdk.core.text.tokens import Windowing
from aes_trainer.neural.backbone import Backbone
from aes_trainer.reader.lessons import Lessons

_ROUNDED_TO = 32  # Tokens. A GPU plans its kernels anew for every shape.
_MOST_WORKERS = 10


class Tokens(NamedTuple):
    """Essays as a network is given them: in windows, and with the way back to each essay's row."""

    ids: Tensor  # [windows, tokens]
    mask: Tensor
    owners: Tensor  # Each window's essay.
    places: Tensor  # [essays, tokens]: where each stands among all the windows' tokens.
    present: Tensor  # Which of those are no padding.
    lengths: tuple[int, ...]
    surface: Tensor

    @classmethod
    def of(cls, essays: Sequence[Inputs], windowing: Windowing) -> "Tokens":
        """The special tokens are read, and have no place in an essay's row."""
        windows = [window for essay in essays for window in essay.windows]
        ids, mask = _padded(windows, windowing.size)
        first, special, rows, start = len(windowing.prefix), len(windowing.suffix), [], 0
        for essay in essays:
            own = [
                np.arange(first, max(len(window) - special, first + 1)) + at * ids.shape[1]
                for at, window in enumerate(essay.windows, start)
            ]
            rows.append(np.concatenate(own))
            start += len(own)
        owners = torch.tensor([at for at, essay in enumerate(essays) for _ in essay.windows])
        surface = torch.tensor(np.array([essay.surface for essay in essays]), dtype=torch.float32)
        return cls(ids, mask.long(), owners, *_padded(rows), tuple(map(len, rows)), surface)


class View(NamedTuple):
    """A batch's lessons under one tokenizer."""

    tokens: Tokens
    words: Tensor  # [essays, tokens]: each one's word, among all words of the batch.


class Batch(NamedTuple):
    """Lessons, with the labels of all their words in a row."""

    views: list[View]
    word_labels: Tensor
    opens: Tensor
    essay_labels: Tensor


def moved(value: Any, device: torch.device) -> Any:
    """Tokens, a View or a Batch, with its tensors on the device."""
    if isinstance(value, Tensor):
        return value.to(device, non_blocking=True)
    if isinstance(value, list):
        return [moved(own, device) for own in value]
    if isinstance(value, Tokens | View | Batch):
        return type(value)(*(moved(own, device) for own in value))
    return value


class Batches(Dataset[Batch]):
    """A step's batch depends only on the seed and the step, so a run can resume anywhere."""

    def __init__(
        self, lessons: Lessons, backbones: Sequence[Backbone], size: int, steps: int, seed: str
    ) -> None:
        """The first backbone is the learner's, and a second its tutor's."""
        self._lessons, self._size, self._steps, self._seed = lessons, size, steps, seed
        self._views = [_Viewer(backbone) for backbone in backbones]
        self._ahead: Iterator[Batch] | None = None

    def __getitem__(self, step: int) -> Batch:
        rng, tutored = random.Random(f"{self._seed}/{step}"), len(self._views) > 1
        turns = range(step * self._size, (step + 1) * self._size)
        lessons = [self._lessons.draw(turn, rng, tutored) for turn in turns]
        essays = [Prepared.of(Prose(Document(), " ".join(own.words))) for own in lessons]
        return Batch(
            [view(essays) for view in self._views],
            torch.from_numpy(np.concatenate([own.labels for own in lessons])),
            torch.from_numpy(np.concatenate([own.opens for own in lessons])),
            torch.from_numpy(np.stack([own.essay for own in lessons])),
        )

    def next(self, step: int, device: torch.device) -> Batch:
        """After the first call, each must be for the step after the last."""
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


class _Viewer:
    def __init__(self, backbone: Backbone) -> None:
        self._windowing = backbone.windowing
        unknown = [backbone.tokenizer.unk_token_id or 0]
        self._ids_of = cache(lambda word: backbone.tokenize(" " + word).tolist() or unknown)

    def __call__(self, essays: Sequence[Prepared]) -> View:
        inputs, words, first = [], [], 0
        for essay in essays:
            pieces = list(map(self._ids_of, essay.text.split(" ")))
            ids = np.fromiter(chain.from_iterable(pieces), np.int64)
            inputs.append(Inputs(self._windowing.split(ids), surface_features(essay, len(ids))))
            words.append(first + np.arange(len(pieces)).repeat(list(map(len, pieces))))
            first += len(pieces)
        return View(Tokens.of(inputs, self._windowing), _padded(words)[0])


def _padded(rows: Sequence[NDArray[np.int64]], widest: int = 2**31) -> tuple[Tensor, Tensor]:
    lengths = np.array([len(row) for row in rows])
    width = min(-(-lengths.max() // _ROUNDED_TO) * _ROUNDED_TO, widest)
    mask = np.arange(width) < lengths[:, None]
    values = np.zeros(mask.shape, np.int64)
    values[mask] = np.concatenate(rows)
    return torch.from_numpy(values), torch.from_numpy(mask)
