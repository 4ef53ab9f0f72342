"""What `aes train` and `aes export` do. PyTorch loads only once the input has been checked."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from aes_sdk.errors import InputError, TrainingError
from aes_sdk.evaluation.tables import show
from aes_sdk.metrics import fisher_mean
from aes_sdk.system.extras import need_training
from aes_sdk.system.terminal import note, print_table, warn
from aes_trainer.corpus import Sources, load_corpus
from aes_trainer.export.publish import check_target
from aes_trainer.settings import Settings

if TYPE_CHECKING:
    from aes_trainer.model import Trained


def train(
    sources: Sources,
    settings: Settings,
    output: Path,
    checkpoint: Path | None,
    precision: str | None,
    device_name: str,
) -> None:
    corpus = load_corpus(sources, settings.seed, warn)
    target = output.resolve()
    checkpoint = checkpoint or Path(f"{target}.checkpoint")
    _check_places(target, checkpoint)
    _check_export(settings, precision, "torch")

    from aes_trainer import train as training
    from aes_trainer.checkpoint import Checkpoint
    from aes_trainer.loop import pick_device

    device = pick_device(device_name)
    note(
        f"Training on {len(corpus.train):,} essays of {len(corpus.prompts)} prompt(s), with "
        f"{len(corpus.validation):,} held out, on {device.type}. If this is stopped, the same "
        f"command resumes from {checkpoint}."
    )
    trained = training.train(corpus, settings, Checkpoint(checkpoint), device)
    _export(trained, target, precision, "torch")


def export(
    checkpoint: Path, output: Path, precision: str | None, scoring: str | None, exporter: str
) -> None:
    target = output.resolve()
    _check_places(target, checkpoint)

    from aes_trainer.checkpoint import Checkpoint

    trained = Checkpoint(checkpoint).load()
    if scoring and trained.settings.method != "similarity":
        raise InputError(f"A {trained.settings.method} model has no --scoring. Leave it out.")
    settings = replace(trained.settings, scoring=scoring or trained.settings.scoring)
    _check_export(settings, precision, exporter)
    _export(replace(trained, settings=settings), target, precision, exporter)


def _check_export(settings: Settings, precision: str | None, exporter: str) -> None:
    if not settings.has_encoder and (precision not in (None, "fp32") or exporter != "torch"):
        option = "--precision" if exporter == "torch" else "--exporter"
        raise InputError(f"A {settings.method} model has no encoder. Leave out {option}.")
    if settings.teacher and exporter != "torch":
        raise InputError("optimum exports only transformers. Leave out --exporter.")
    if settings.is_classical:
        need_training("sklearn", "joblib")


def _check_places(target: Path, checkpoint: Path) -> None:
    if checkpoint.resolve().is_relative_to(target):
        raise TrainingError("The checkpoint lies in the bundle's folder. Give each its own.")
    check_target(target)


def _export(trained: "Trained", target: Path, precision: str | None, exporter: str) -> None:
    from aes_trainer.export.bundle import export_bundle

    note("Exporting, and checking the bundle against the model.")
    exported = export_bundle(trained, target, precision, exporter)
    if exported.previous:
        note(f"The bundle that stood there is kept as {exported.previous}.")
    model, baseline = exported.held_out.bundle, exported.held_out.word_count
    click.echo(f"Wrote {target}")
    if len(model) > 1:
        rows = [[name, show(model[name]), show(baseline[name])] for name in model]
        print_table([["prompt", "QWK", "word count"], *rows])
    ours, counted = fisher_mean(model.values()), fisher_mean(baseline.values())
    if ours <= counted:
        warn("On the held-out essays this model does no better than counting words.")
    click.echo(
        f"Held-out QWK: {show(ours)} (word count alone: {show(counted)}) "
        f"on {len(trained.corpus.validation):,} essays"
    )
