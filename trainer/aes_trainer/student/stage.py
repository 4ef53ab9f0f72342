"""The distillation stage: copy the teacher on real windows, and find planted mistakes."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from aes_sdk.core.model.reading import safe_spread
from aes_trainer.neural.corruption import Mistake
from aes_trainer.neural.language_stage import LanguageTask
from aes_trainer.neural.loop import Stage
from aes_trainer.student.network import NarrowedTable, StudentEncoder
from aes_trainer.student.teacher import ReadWindow, Teacher

_RATE = 6e-3
_REAL_WINDOWS = 24
_NEIGHBOURS = 0.04  # A step's windows come from this share of them all, by length: little padding.
_WEIGHTS = {
    "planted": 2.0, "order": 2.0, "mistakes": 4.0, "rates": 20.0, "quality": 0.3, "summary": 1.0,
    "merit": 0.5,
}  # fmt: skip


def summary_targets(hidden: Tensor, merits: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """The teacher's hidden values in `size` dimensions, and the direction of merit among them.

    The first axis is merit and the others are principal components. They are then turned at
    random, to give all dimensions a like spread: a prompt's fit weighs them equally.
    """
    hidden = (hidden - hidden.mean(0)) / torch.from_numpy(safe_spread(hidden.numpy())).float()
    merits = (merits - merits.mean()) / merits.std().clamp(min=1e-6)
    rest = hidden - merits[:, None] * (merits @ hidden) / len(merits)
    axes = torch.linalg.eigh(rest.T @ rest).eigenvectors.flip(1)[:, : size - 1]
    components = functional.pad(rest @ axes, (0, size - 1 - axes.shape[1]))
    targets = torch.cat([merits[:, None], components / components.std().clamp(min=1e-6)], dim=1)
    turn = torch.linalg.qr(torch.randn(size, size, generator=torch.Generator().manual_seed(0))).Q
    return targets @ turn, turn[0]


def distillation_stage(
    student: StudentEncoder,
    teacher: Teacher,
    readings: Sequence[ReadWindow],
    task: LanguageTask,
    steps: int,
) -> Stage:
    """`readings` are the teacher's, of the training essays' windows."""
    device = student.probe.weight.device
    readings = sorted(readings, key=lambda reading: len(reading.ids))
    vectors = np.array([reading.vector for reading in readings], dtype=np.float32)
    summaries, merit_axis = (
        part.to(device)
        for part in summary_targets(
            torch.from_numpy(vectors[:, len(student.signals) :]),
            torch.from_numpy(teacher.merits(vectors)).float(),
            student.summary.out_features,
        )
    )
    assert isinstance(student.table, NarrowedTable)
    tokens = torch.from_numpy(np.concatenate([reading.ids for reading in readings]))
    student.table.favour(tokens.bincount().to(device))

    def real_loss(rng: random.Random) -> Tensor:
        reach, centre = round(_NEIGHBOURS * len(readings) / 2), rng.randrange(len(readings))
        near = range(max(centre - reach, 0), min(centre + reach + 1, len(readings)))
        chosen = rng.choices(near, k=_REAL_WINDOWS)
        ids, mask = student.pad([torch.from_numpy(readings[at].ids) for at in chosen])
        taught = nn.utils.rnn.pad_sequence(
            [torch.tensor(readings[at].probed).float() for at in chosen], batch_first=True
        ).to(device)
        weights, probed, summary = student.read(ids.to(device), mask.to(device))
        probed, wanted, miss = (
            probed.float(),
            taught[..., :-1].sigmoid(),
            summary - summaries[chosen],
        )
        errors = functional.binary_cross_entropy_with_logits(
            probed[..., :-1], wanted, reduction="none"
        )
        rates = [
            ((weights @ p).float() + 1e-4).sqrt() for p in (probed[..., :-1].sigmoid(), wanted)
        ]
        losses = {
            "mistakes": (weights @ errors[..., : Mistake.ORDER]).sum(-1).mean(),
            "order": (weights @ errors[..., Mistake.ORDER :]).mean(),
            "rates": (rates[0] - rates[1]).square().sum(-1).mean(),
            "quality": (weights @ (probed - taught)[..., -1:]).square().mean(),
            "summary": miss.square().mean(),
            "merit": (miss * merit_axis).sum(1).square().mean(),
        }
        return torch.stack([_WEIGHTS[name] * loss.float() for name, loss in losses.items()]).sum()

    def loss(_: int, rng: random.Random) -> Tensor:
        ids, labels = (part.to(device) for part in task.corrupted_batch(rng))
        probed = student.read(ids, torch.ones_like(ids))[1].float()
        mistakes, order = task.mistake_losses(probed, labels)
        return real_loss(rng) + _WEIGHTS["planted"] * mistakes + _WEIGHTS["order"] * order

    return Stage("Distilling", student, [(list(student.parameters()), _RATE)], steps, loss)
