"""What `aes train` and `aes export` do."""

from dataclasses import replace
from pathlib import Path

import click

from aes_sdk.cli.terminal import note, print_table, warn
from aes_sdk.core.errors import InputError, TrainingError
from aes_sdk.evaluation.tables import show
from aes_trainer import train as training
from aes_trainer.checkpoint import Checkpoint
from aes_trainer.configure import uses
from aes_trainer.corpus import Corpus
from aes_trainer.export.bundle import export_bundle
from aes_trainer.export.card import headline
from aes_trainer.export.publish import check_target
from aes_trainer.figures import FEWEST_OF_A_PROMPT, FEWEST_TEST_ESSAYS
from aes_trainer.model import Trained
from aes_trainer.neural.loop import pick_device
from aes_trainer.rubrics import Rubrics, standardised
from aes_trainer.settings import Settings
from aes_trainer.splitting import HELD_OUT_ONE_IN, divide

_FOR_A_FIGURE = (
    f"A figure needs {FEWEST_TEST_ESSAYS} essays that had no part in training, at least "
    f"{FEWEST_OF_A_PROMPT} on a prompt. `aes train` takes them from --test FILE, or sets them "
    f"aside from {HELD_OUT_ONE_IN} times as many. Or run `aes evaluate` on other graded essays."
)


def train(
    given: Corpus,
    settings: Settings,
    output: Path,
    work: Path | None,
    precision: str | None,
    device_name: str,
) -> None:
    """`given` is from `read_corpus`, and `work` is the checkpoint's folder."""
    target = output.resolve()
    checkpoint = Checkpoint(work or Path(f"{target}.checkpoint"))
    corpus = divide(given, settings.seed, warn, find_test=not checkpoint.begun_without_test)
    _check_places(target, checkpoint.folder)
    _check_export(settings, precision, "torch")
    device = pick_device(device_name)
    corpus = _with_criteria_as_rubrics(corpus, settings)
    if checkpoint.begun_without_test and not given.test:
        note("An older aes-sdk began this run, and set no test essays aside. It goes on that way.")
    note(
        f"Training on {len(corpus.train):,} essays of {len(corpus.prompts)} prompt(s), with "
        f"{len(corpus.validation):,} to validate on and {len(corpus.test):,} to test on, on "
        f"{device.type}. If this is stopped, the same command resumes from {checkpoint.folder}."
    )
    _export(training.train(corpus, settings, checkpoint, device), target, precision, "torch")


def export(
    checkpoint: Path, output: Path, precision: str | None, scoring: str | None, exporter: str
) -> None:
    """Write the checkpoint's finished model as a bundle."""
    target = output.resolve()
    _check_places(target, checkpoint)
    trained = Checkpoint(checkpoint).load()
    if scoring and not uses(trained.settings, "scoring"):
        raise InputError(f"A {trained.settings.method} model has no --scoring. Leave it out.")
    settings = replace(trained.settings, scoring=scoring or trained.settings.scoring)
    _check_export(settings, precision, exporter)
    _export(replace(trained, settings=settings), target, precision, exporter)


def _with_criteria_as_rubrics(corpus: Corpus, settings: Settings) -> Corpus:
    """Use the prompts' criteria as further rubrics, unless --rubrics gave others."""
    train = corpus.train
    if train.criteria is None:
        return corpus
    if not uses(settings, "scoring") or settings.scoring != "fit":
        raise InputError(
            "Criteria are scored by a fit, which only the methods similarity and reader have. "
            "Choose one of those and leave out --scoring, or train on one score column."
        )
    if corpus.rubrics.names:
        return corpus
    scores = standardised(train.criteria, train.prompts)
    return replace(
        corpus, rubrics=Rubrics(corpus.prompts[0].rubric.names, tuple(train.texts), scores)
    )


def _check_export(settings: Settings, precision: str | None, exporter: str) -> None:
    if not uses(settings, "encoder") and (precision not in (None, "fp32") or exporter != "torch"):
        option = "--precision" if exporter == "torch" else "--exporter"
        raise InputError(f"A {settings.method} model has no encoder. Leave out {option}.")
    if (settings.teacher or settings.reading_steps) and exporter != "torch":
        raise InputError("optimum exports only plain transformers. Leave out --exporter.")


def _check_places(target: Path, checkpoint: Path) -> None:
    if checkpoint.resolve().is_relative_to(target):
        raise TrainingError("The checkpoint lies in the bundle's folder. Give each its own.")
    check_target(target)


def _export(trained: Trained, target: Path, precision: str | None, exporter: str) -> None:
    note("Exporting, and checking the bundle against the model.")
    exported = export_bundle(trained, target, precision, exporter)
    if exported.previous:
        note(f"The bundle that stood there is kept as {exported.previous}.")
    click.echo(f"Wrote {target}")
    held_out = exported.held_out
    if held_out and len(trained.corpus.prompts) > 1:
        rows = [[name, *map(show, figures)] for name, figures in held_out.by_prompt.items()]
        print_table([["prompt", "QWK", "word count"], *rows])
    if not exported.beats_word_count:
        warn("On the held-out essays this model does no better than counting words.")
    click.echo(headline(held_out))
    if held_out is None:
        note(_FOR_A_FIGURE)
