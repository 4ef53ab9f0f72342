"""The checkpoint folder: all that a killed run needs to go on, and all that export needs.

Each piece of work is filed under a hash of what it depends on. A rerun takes up what still
applies, and can never mix in the work of other data or settings.
"""

import hashlib
import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from aes_sdk.errors import TrainingError
from aes_sdk.files import atomic_path
from aes_sdk.model.encoder import Embeddings
from trainer.backbone import Backbone, load_backbone
from trainer.corpus import Corpus
from trainer.language import new_probe
from trainer.loop import UNREADABLE
from trainer.network import Network, WindowEncoder
from trainer.settings import Settings

FORMAT_VERSION = 1
_MARKER = "checkpoint.json"


def fingerprint(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Trained:
    settings: Settings
    corpus: Corpus
    backbone: Backbone
    network: Network
    history: list[float]  # Validation QWK after each epoch.
    # From PyTorch, for export to check against.
    train_embeddings: Embeddings
    validation_embeddings: Embeddings


def new_network(backbone: Backbone, settings: Settings) -> Network:
    torch.manual_seed(settings.seed)
    probe = new_probe(backbone.model.config.hidden_size) if settings.language_steps else None
    return Network(WindowEncoder(backbone.model, probe)).eval()


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def begin(self) -> None:
        if not (self.folder / _MARKER).exists():
            if self.folder.exists() and (self.folder.is_file() or any(self.folder.glob("[!.]*"))):
                raise TrainingError(
                    f"{self.folder} exists and is not a checkpoint. Give --checkpoint a new folder."
                )
            self.folder.mkdir(parents=True, exist_ok=True)
            self._mark(None)
        (self.folder / "work").mkdir(exist_ok=True)

    def work_file(self, name: str) -> Path:
        return self.folder / "work" / name

    def save(self, trained: Trained, key: str) -> None:
        folder = self.folder / f"model-{key}"
        if self._finished() == folder.name:
            self._mark(None)
        folder.mkdir(exist_ok=True)
        trained.backbone.save(folder / "encoder")
        own = trained.network.state_dict().items()
        weights = {name: value for name, value in own if not name.startswith("encoder.transformer")}
        torch.save(weights, folder / "head.pt")
        np.savez(
            folder / "embeddings.npz",
            train=trained.train_embeddings,
            validation=trained.validation_embeddings,
        )
        run = {"settings": asdict(trained.settings), "history": trained.history}
        (folder / "run.json").write_text(json.dumps(run | {"corpus": trained.corpus.to_json()}))
        self._mark(folder.name)
        for older in set(self.folder.glob("model-*")) - {folder}:
            shutil.rmtree(older)

    def load(self) -> Trained:
        if not (self.folder / _MARKER).is_file():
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

    def _finished(self) -> str | None:
        try:
            marker = json.loads((self.folder / _MARKER).read_bytes())
            version, finished = marker["format_version"], marker["finished"]
        except (ValueError, KeyError, TypeError):
            return None
        if version > FORMAT_VERSION:
            raise TrainingError(f"{self.folder} was written by a newer aes-sdk. Upgrade aes-sdk.")
        return str(finished) if finished else None

    def _mark(self, finished: str | None) -> None:
        with atomic_path(self.folder / _MARKER) as scratch:
            scratch.write_text(json.dumps({"format_version": FORMAT_VERSION, "finished": finished}))


def _load(folder: Path) -> Trained:
    run = json.loads((folder / "run.json").read_bytes())
    settings = Settings(**run["settings"])
    backbone = load_backbone(str(folder.resolve() / "encoder"), None, settings.window)
    network = new_network(backbone, settings)
    weights = torch.load(folder / "head.pt", map_location="cpu", weights_only=True)
    network.load_state_dict(network.state_dict() | weights)
    with np.load(folder / "embeddings.npz") as stored:
        embeddings = stored["train"], stored["validation"]
    corpus = Corpus.from_json(run["corpus"])
    return Trained(settings, corpus, backbone, network, run["history"], *embeddings)
