"""Finds a bundle, checks it, and opens its model."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aes_sdk.core.errors import BundleError
from aes_sdk.core.model.cuda import check_device
from aes_sdk.core.model.encoder import Embeddings
from aes_sdk.core.model.manifest import MANIFEST, REFERENCES, RESTORE, Manifest, read_manifest
from aes_sdk.core.model.marks import Marker, Marks
from aes_sdk.core.model.methods import METHODS, file_names, open_model
from aes_sdk.core.model.reading import FeatureSpace, Readings
from aes_sdk.core.system.files import file_hash
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.prepared import Prepared

_IN_WHEEL = Path(__file__).resolve().parents[2] / "exported"
SHIPPED = _IN_WHEEL if _IN_WHEEL.is_dir() else _IN_WHEEL.parents[1] / "exported"
# Words. With fewer beside its padding, an essay may just be unlike any that the model has seen.
_FEWEST_LEFT = 15
_PINNED = re.compile(r".+@[0-9a-f]{12}|(default|fast)@[^/\\]*")


class Unpadded(NamedTuple):
    """An essay as it is scored."""

    essay: Prepared
    embedding: Embeddings
    had_padding: bool


def is_shipped(model: str | os.PathLike[str]) -> bool:
    """A user's own bundle in ./fast keeps that name: programs from before ours rely on it."""
    return model == "default" or (model == "fast" and not os.access(f"fast/{MANIFEST}", os.F_OK))


def split_pin(model: str | os.PathLike[str]) -> tuple[str | os.PathLike[str], str | None]:
    """NAME@ID as its two parts. A folder that is itself named so is just a folder."""
    if not (isinstance(model, str) and _PINNED.fullmatch(model)) or os.path.isdir(model):  # noqa: PTH112
        return model, None
    name, _, pin = model.rpartition("@")
    return name, pin


def locate(model: str | os.PathLike[str]) -> Path:
    """The folder of a shipped model or of a user's. With NAME@ID, it must hold that very model."""
    name, pin = split_pin(model)
    folder = _folder_of(name)
    if pin is not None and not (found := read_manifest(folder).model_id).endswith(f"@{pin}"):
        raise BundleError(
            f"{model} was asked for, but {name} is {found} here. Install the release that had it, "
            "or give the folder of your copy. `aes prompt preview` shows what a change would move."
        )
    return folder


def _folder_of(model: str | os.PathLike[str]) -> Path:
    if not isinstance(model, str | os.PathLike) or not os.fspath(model):
        raise BundleError(
            f'{model!r} names no model. Give "default", "fast" or a bundle\'s folder.'
        )
    if is_shipped(model):
        return SHIPPED / model
    folder = Path(model).expanduser()
    if not os.path.isdir(folder):  # noqa: PTH112 - Path.is_dir raises on an overlong name
        raise BundleError(
            f'There is no model bundle at {folder}: no such folder was found. Give "default", '
            '"fast" or the folder that `aes train` wrote.'
        )
    return folder.resolve()


def _verify(folder: Path, manifest: Manifest) -> None:
    if manifest.method not in METHODS:
        raise BundleError(
            f"The bundle {folder} uses the method {manifest.method!r}, which is newer than this "
            "aes-sdk. Upgrade aes-sdk."
        )
    for name in file_names(manifest):
        try:
            intact = file_hash(folder / name) == manifest.files.get(name)
        except OSError as error:
            raise BundleError(
                f"The bundle {folder} is damaged: {name} is missing or unreadable "
                f"({error.strerror}). {RESTORE}"
            ) from error
        if not intact:
            raise BundleError(
                f"The bundle {folder} is damaged: {name} does not match its SHA-256. {RESTORE}"
            )


class Bundle:
    """An open model. `arrays` are its prompts' references, which the prompts layer reads."""

    def __init__(self, folder: Path, device: str, trust_pickle: bool = False) -> None:
        check_device(device)
        self.folder = folder
        self.manifest = read_manifest(folder)
        _verify(folder, self.manifest)
        self.model_id = self.manifest.model_id
        self.model = open_model(folder, self.manifest, device, trust_pickle)
        self.marker = self.model if isinstance(self.model, Marker) else None
        # Read now: the folder may be replaced while this bundle is in use.
        with np.load(folder / REFERENCES) as stored:
            self.arrays = dict(stored)
        self.space = FeatureSpace(self.arrays["mean"], self.arrays["spread"])

    def embed_all(self, essays: Sequence[Prepared], workers: Workers) -> Embeddings:
        """A row for each essay, without its padding."""
        embeddings = self.model.embed_all(essays, workers)
        pairs = zip(essays, embeddings, strict=True)
        return np.array([self.unpadded(*pair, workers).embedding for pair in pairs])

    def unpadded(self, essay: Prepared, embedding: Embeddings, workers: Workers) -> Unpadded:
        """The essay and its embedding, read again without the words that say nothing."""
        rest, had_padding = self.without_padding(essay, embedding, workers)
        if rest is not essay:
            embedding = self.model.embed_all([rest], workers)[0]
        return Unpadded(rest, embedding, had_padding)

    def marked(self, essay: Prepared, workers: Workers) -> tuple[Unpadded, Marks]:
        """With the parts and mistakes: one encoder pass, and a second where padding is dropped."""
        if self.marker is None:
            return Unpadded(essay, self.model.embed_all([essay], workers)[0], False), Marks([], [])
        embedding, marks = self.marker.mark(essay, workers)
        rest, had_padding = self.without_padding(essay, embedding, workers)
        if rest is not essay:
            embedding, marks = self.marker.mark(rest, workers)
        return Unpadded(rest, embedding, had_padding), marks

    def without_padding(
        self, essay: Prepared, embedding: Embeddings, workers: Workers
    ) -> tuple[Prepared, bool]:
        """What is to be scored of the essay, and whether it has any padding."""
        ranges = self.marker.padding(essay, embedding, workers) if self.marker else []
        if not ranges:
            return essay, False
        rest = essay.without_padding(ranges)
        return (essay if len(rest.words) < _FEWEST_LEFT else rest), True

    def read(self, embeddings: Embeddings) -> Readings:
        """All that an estimator may use of these essays."""
        return self.space.read(self.model.judge(embeddings), embeddings)
