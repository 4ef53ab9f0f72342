"""The checkpoint folder: all that a killed run needs to go on, and all that export needs.

Each piece of work is filed under a hash of what it depends on. A rerun takes up what still
applies, and can never mix in the work of other data or settings.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import torch

from aes_sdk.errors import TrainingError
from aes_sdk.model.linear import load_classifiers, save_classifiers
from aes_sdk.model.manifest import CLASSIFIERS, VECTORS
from aes_sdk.model.methods.glove import WordVectors
from aes_sdk.system.extras import need_training
from aes_sdk.system.files import atomic_path
from aes_trainer.backbone import backbone_of
from aes_trainer.corpus import Corpus
from aes_trainer.loop import UNREADABLE
from aes_trainer.model import Trained
from aes_trainer.network import new_network
from aes_trainer.settings import Settings

FORMAT_VERSION = 2
_MARKER = "checkpoint.json"


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.folder, self.work = folder, folder / "work"

    def check(self) -> None:
        """Refuse a folder that holds anything else. Nothing is written before there is work."""
        if (self.folder / _MARKER).exists():
            self._finished()
        elif self.folder.is_file() or not self._holds_only_work():
            raise TrainingError(
                f"{self.folder} exists and is not a checkpoint. Give --checkpoint a new folder."
            )

    def save(self, trained: Trained, key: str) -> None:
        folder = self.folder / f"model-{key}"
        if self._finished() in (None, folder.name):
            self._mark(None)
        folder.mkdir(exist_ok=True)
        _save(trained, folder)
        self._mark(folder.name)
        for older in set(self.folder.glob("model-*")) - {folder}:
            shutil.rmtree(older)

    def load(self) -> Trained:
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

    def _mark(self, finished: str | None) -> None:
        with atomic_path(self.folder / _MARKER) as scratch:
            scratch.write_text(json.dumps({"format_version": FORMAT_VERSION, "finished": finished}))


def _save(trained: Trained, folder: Path) -> None:
    if trained.backbone and trained.network:
        trained.backbone.save(folder / "encoder")
        own = trained.network.state_dict().items()
        weights = {name: value for name, value in own if not name.startswith("encoder.transformer")}
        torch.save(weights, folder / "head.pt")
    if features := trained.train_features:
        ends = np.cumsum([len(essay) for essay in features])
        np.savez(folder / "features.npz", values=np.concatenate(features), ends=ends)
    elif trained.classifiers:
        save_classifiers(trained.classifiers, folder / CLASSIFIERS)
    if trained.vectors:
        trained.vectors.save(folder / VECTORS)
    np.savez(
        folder / "embeddings.npz",
        train=trained.train_embeddings,
        validation=trained.validation_embeddings,
    )
    run = {"settings": trained.settings.to_json(), "history": trained.history}
    (folder / "run.json").write_text(json.dumps(run | {"corpus": trained.corpus.to_json()}))


def _load(folder: Path) -> Trained:
    run = json.loads((folder / "run.json").read_bytes())
    settings, corpus = Settings(**run["settings"]), Corpus.from_json(run["corpus"])
    parts: dict[str, Any] = {"settings": settings, "corpus": corpus, "history": run["history"]}
    if settings.is_classical:
        need_training("sklearn", "joblib")
        from aes_trainer.classical import fit_classifiers

        with np.load(folder / "features.npz") as stored:
            features = np.split(stored["values"], stored["ends"][:-1])
        parts["classifiers"] = fit_classifiers(corpus, features, settings)
    elif settings.method == "instance":
        parts["classifiers"] = load_classifiers(folder / CLASSIFIERS, len(corpus.prompts))
    if settings.method == "glove":
        parts["vectors"] = WordVectors.load(folder / VECTORS)
    if settings.has_encoder:
        encoder = str(folder.resolve() / "encoder")
        backbone = backbone_of(settings, encoder, None)
        classes = sum(len(linear.scores) for linear in parts.get("classifiers", ()))
        network = new_network(backbone, settings, classes)
        weights = torch.load(folder / "head.pt", map_location="cpu", weights_only=True)
        network.load_state_dict(network.state_dict() | weights)
        parts |= {"backbone": backbone, "network": network}
    with np.load(folder / "embeddings.npz") as stored:
        return Trained(
            **parts, train_embeddings=stored["train"], validation_embeddings=stored["validation"]
        )
