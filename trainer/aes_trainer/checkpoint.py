"""The checkpoint folder: everything needed to resume a killed run, and to export its model.

Each piece of work is stored under a hash of its inputs. A rerun reuses what still applies, and
never mixes in work from other data or settings.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aes_sdk.cli.terminal import warn
from aes_sdk.core.errors import TrainingError
from aes_sdk.core.model.classifiers import save_classifiers, untokenized_surface
from aes_sdk.core.model.features import Embeddings
from aes_sdk.core.model.manifest import CLASSIFIERS
from aes_sdk.core.prompts.references import FROM_TEXT_ALONE
from aes_sdk.core.system.files import atomic_path, make_private
from aes_sdk.formats.essays import some_of
from aes_trainer.corpus import Corpus, Split
from aes_trainer.methods import METHODS
from aes_trainer.methods.classical import save_features
from aes_trainer.model import Model, Trained
from aes_trainer.neural.loop import UNREADABLE
from aes_trainer.neural.run import save_network
from aes_trainer.settings import Settings

FORMAT_VERSION = 4
_MARKER = "checkpoint.json"


class Checkpoint:
    """`work` has the features and each stage's weights, and `model-KEY` the finished model."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.work = folder, folder / "work"

    @property
    def begun_without_test(self) -> bool:
        """Whether it holds a stopped run from a release that set no test essays aside.

        Those releases wrote the marker only when a run had finished.
        """
        return not (self.folder / _MARKER).exists() and any(self.work.glob("*.pt"))

    @contextmanager
    def running(self) -> Iterator[None]:
        """Mark the folder as a checkpoint. A run that fails before any work leaves nothing."""
        self._check()
        is_new, marker = not self.folder.exists(), self.folder / _MARKER
        if marker.exists() or self.begun_without_test:
            yield
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        make_private(self.folder)  # It will hold the essays.
        self._write_marker(None)
        try:
            yield
        finally:
            if not self.work.exists():
                marker.unlink()
                if is_new:
                    self.folder.rmdir()

    def _check(self) -> None:
        if (self.folder / _MARKER).exists():
            self._finished()
        elif self.folder.is_file() or not self._holds_only_work():
            raise TrainingError(
                f"{self.folder} exists and is not a checkpoint. Give --checkpoint a new folder."
            )

    def save(self, trained: Trained, key: str) -> None:
        """Save the finished model in place of any older one. `key` identifies its inputs."""
        folder = self.folder / f"model-{key}"
        if self._finished() in (None, folder.name):
            self._write_marker(None)
        folder.mkdir(exist_ok=True)
        _save(trained, folder)
        self._write_marker(folder.name)
        for older in set(self.folder.glob("model-*")) - {folder}:
            shutil.rmtree(older)

    def load(self) -> Trained:
        """The finished model, with its essays prepared by the current text rules."""
        if not (self.folder / _MARKER).is_file() and not self.work.is_dir():
            raise TrainingError(
                f"{self.folder} is not a checkpoint. Name the folder that `aes train` left beside "
                "its bundle, BUNDLE.checkpoint."
            )
        try:
            if (finished := self._finished()) is None:
                raise TrainingError(
                    f"The training in {self.folder} has not finished. Run the same `aes train` "
                    "command again to resume it."
                )
            return _load(self.folder / finished)
        except UNREADABLE as error:
            raise TrainingError(
                f"The checkpoint {self.folder} is damaged ({error!r}). Run `aes train` again."
            ) from error

    def _holds_only_work(self) -> bool:
        ours = {self.work, *self.work.glob("*.pt"), *self.work.glob("features.sqlite*")}
        return {*self.folder.glob("[!.]*"), *self.work.glob("[!.]*")} <= ours

    def _finished(self) -> str | None:
        try:
            marker = json.loads((self.folder / _MARKER).read_bytes())
            version, finished = marker["format_version"], marker["finished"]
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None
        if version > FORMAT_VERSION:
            raise TrainingError(f"{self.folder} was written by a newer aes-sdk. Upgrade aes-sdk.")
        return str(finished) if finished else None

    def _write_marker(self, finished: str | None) -> None:
        with atomic_path(self.folder / _MARKER) as scratch:
            scratch.write_text(json.dumps({"format_version": FORMAT_VERSION, "finished": finished}))


def _save(trained: Trained, folder: Path) -> None:
    if trained.backbone and trained.network:
        save_network(trained.backbone, trained.network, folder)
    if trained.train_features:
        save_features(trained.train_features, folder)
    elif trained.classifiers:
        save_classifiers(trained.classifiers, folder / CLASSIFIERS)
    for name, write in trained.files.items():
        write(folder / name)
    np.savez(
        folder / "embeddings.npz",
        train=trained.train_embeddings,
        validation=trained.validation_embeddings,
    )
    run = {"settings": trained.settings.to_json(), "history": trained.history}
    corpus = trained.corpus.to_json() | {"test": trained.corpus.test.to_json()}
    (folder / "run.json").write_text(json.dumps(run | {"corpus": corpus}))


def _load(folder: Path) -> Trained:
    run = json.loads((folder / "run.json").read_bytes())
    settings, corpus = Settings(**run["settings"]), Corpus.from_json(run["corpus"])
    model = METHODS[settings.method].restore(corpus, settings, folder)
    with np.load(folder / "embeddings.npz") as stored:
        train, train_rows = _read_again(model, corpus.train, stored["train"], "training")
        validation, held_out_rows = _read_again(
            model, corpus.validation, stored["validation"], "validation"
        )
    test = corpus.test.without(_refused(corpus.test, "test"))
    corpus = replace(corpus, train=train, validation=validation, test=test)
    model = replace(model, corpus=corpus, history=run["history"])
    return Trained(**vars(model), train_embeddings=train_rows, validation_embeddings=held_out_rows)


def _read_again(
    model: Model, split: Split, embeddings: Embeddings, name: str
) -> tuple[Split, Embeddings]:
    """Embed again any essay whose prose differs from what the saving release found."""
    refused = _refused(split, name)
    split, embeddings = split.without(refused), np.delete(embeddings, refused, axis=0)
    surface = np.array(list(map(untokenized_surface, split.essays)))
    unchanged = np.isclose(surface[:, FROM_TEXT_ALONE], embeddings[:, FROM_TEXT_ALONE], atol=1e-6)
    if len(changed := np.flatnonzero(~unchanged.all(axis=1))):
        essays = split.take(changed).essays
        embeddings[changed] = model.embeddings(essays, model.extract(essays))
    return split, embeddings


def _refused(split: Split, name: str) -> NDArray[np.int64]:
    refused = np.flatnonzero([not essay.words for essay in split.essays])
    if len(refused):
        warn(
            f"Left out {len(refused)} of the checkpoint's {name} essays, which hold no prose to "
            f"score (number {some_of([str(index + 1) for index in refused])})."
        )
    return refused
