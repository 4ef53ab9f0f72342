"""Finds a bundle, checks it, opens its model, and encodes essays with it."""

import hashlib
import os
import re
from collections.abc import Callable, MutableMapping, Sequence
from copy import copy
from pathlib import Path
from typing import Any, ClassVar, Protocol, TypeVar

import numpy as np

from aes_sdk.core.errors import BundleError
from aes_sdk.core.model import classifiers
from aes_sdk.core.model.cuda import check_device
from aes_sdk.core.model.encoder import Encoded, ReaderModel, SimilarityModel
from aes_sdk.core.model.features import Embeddings, FeatureSpace, Readings
from aes_sdk.core.model.manifest import CARD, REFERENCES, Manifest, damaged, read_manifest
from aes_sdk.core.model.padding import PaddingGraph
from aes_sdk.core.scale import Floats
from aes_sdk.core.system.files import file_hash
from aes_sdk.core.system.threads import ONE_THREAD, Workers
from aes_sdk.core.text.prepared import Prepared

_IN_WHEEL = Path(__file__).resolve().parents[2] / "exported"
SHIPPED = _IN_WHEEL if _IN_WHEEL.is_dir() else _IN_WHEEL.parents[1] / "exported"
SHIPPED_NAMES = ("default", "fast")
_PINNED = re.compile(r".+@[0-9a-f]{12}|(default|fast)@[^/\\]*")
_GPU_BATCH, _CPU_BATCH = 256, 8  # Essays.
_BATCHES_PER_THREAD = 8  # At least, so that no thread is left long with the last one.

# What the graphs found in each text, by its hash: numbers and positions, and never the text.
Cache = MutableMapping[bytes, Any]
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class Model(Protocol):
    """One method's model, opened from a bundle. A new method is one of these, in METHODS."""

    FILES: ClassVar[tuple[str, ...]]

    def __init__(self, folder: Path, manifest: Manifest, device: str, trust_pickle: bool) -> None:
        """Open the `FILES` in `folder`, which have been checked."""

    @property
    def classes(self) -> classifiers.Classes | None:
        """Those of the bundle's prompts, if this model scores them by classifying."""

    @property
    def provider(self) -> str:
        """What really does the arithmetic."""

    @property
    def batches(self) -> bool:
        """Whether many essays should reach `embed_all` at once."""

    def embed_all(self, essays: Sequence[Prepared], workers: Workers) -> list[Embeddings]:
        """For each essay its surface features, then the model's outputs."""

    def judge(self, embeddings: Embeddings) -> Floats:
        """Two numbers for each essay: overall merit, and language alone."""


METHODS: dict[str, type[Model]] = {
    "similarity": SimilarityModel,
    "instance": classifiers.InstanceModel,
    "ngram": classifiers.NgramModel,
    "glove": classifiers.GloveModel,
    "bert-features": classifiers.BertFeaturesModel,
    "reader": ReaderModel,
}


def file_names(manifest: Manifest) -> tuple[str, ...]:
    """Every file of a bundle but the manifest."""
    has_padding_graph = manifest.method == "reader" and not manifest.legacy_scoring
    padding = PaddingGraph.FILES if has_padding_graph else ()
    return (*METHODS[manifest.method].FILES, *padding, REFERENCES, CARD)


def open_model(folder: Path, manifest: Manifest, device: str, trust_pickle: bool = False) -> Model:
    """The model of the manifest's method."""
    return METHODS[manifest.method](folder, manifest, device, trust_pickle)


def split_pin(model: str | os.PathLike[str]) -> tuple[str | os.PathLike[str], str | None]:
    """NAME@ID as its two parts. A folder that is itself named so is just a folder."""
    if not (isinstance(model, str) and _PINNED.fullmatch(model)) or os.path.isdir(model):  # noqa: PTH112
        return model, None
    name, _, pin = model.rpartition("@")
    return name, pin


def locate(model: str | os.PathLike[str]) -> Path:
    """The folder of a shipped model or of a user's. With NAME@ID, it must hold that very model."""
    name, pin = split_pin(model)
    if name in SHIPPED_NAMES:
        folder = SHIPPED / name
    elif not isinstance(name, str | os.PathLike) or not os.fspath(name):
        raise BundleError(f'{name!r} names no model. Give "default", "fast" or a bundle\'s folder.')
    elif os.path.isdir(folder := Path(name).expanduser()):  # noqa: PTH112 - Path's raises if overlong
        folder = folder.resolve()
    else:
        raise BundleError.coded(
            "no_such_model",
            f"There is no model bundle at {folder}: no such folder was found.",
            'Give "default", "fast" or the folder that training wrote.',
        )
    if pin is not None and not (found := read_manifest(folder).model_id).endswith(f"@{pin}"):
        raise BundleError.coded(
            "model_changed",
            f"{model} was asked for, but {name} is {found} here.",
            "Install the release that had it, or give the folder of your copy.",
            found=found,
        )
    return folder


def _verify(folder: Path, manifest: Manifest) -> None:
    if manifest.method not in METHODS:
        raise BundleError(
            f"The bundle {folder} uses the method {manifest.method!r}, which is newer than this "
            "aes-sdk. Upgrade aes-sdk."
        )
    for name in file_names(manifest):
        where = f"The bundle {folder} is damaged: {name}"
        try:
            intact = file_hash(folder / name) == manifest.files.get(name)
        except OSError as error:
            raise damaged(f"{where} is missing or unreadable ({error.strerror}).") from error
        if not intact:
            raise damaged(f"{where} does not match its SHA-256.")


def cache_key(*texts: str) -> bytes:
    """A hash of the texts, from which they cannot be read."""
    return hashlib.sha256("\0".join(texts).encode(errors="surrogatepass")).digest()


def cached(cache: Cache | None, compute: Callable[[], Outcome], *texts: str) -> Outcome:
    """Compute it once for these texts. A known value is written back, as still in use."""
    if cache is None:
        return compute()
    key = cache_key(*texts)
    outcome: Outcome = cache[key] if key in cache else compute()
    cache[key] = outcome
    return outcome


class Bundle:
    """An open model. `arrays` are its prompts' references, which the prompts layer reads."""

    cache: Cache | None = None

    def __init__(self, folder: Path, device: str, trust_pickle: bool = False) -> None:
        check_device(device)
        self.folder = folder
        self.manifest = read_manifest(folder)
        _verify(folder, self.manifest)
        self.model_id = self.manifest.model_id
        self.model = open_model(folder, self.manifest, device, trust_pickle)
        self.reader = self.model if isinstance(self.model, ReaderModel) else None
        # Read now: the folder may be replaced while this bundle is in use.
        with np.load(folder / REFERENCES) as stored:
            self.arrays = dict(stored)
        arrays = self.arrays
        self.space = FeatureSpace(arrays["mean"], arrays["spread"], arrays.get("fair_merit"))

    def with_cache(self, cache: Cache) -> "Bundle":
        """The same model, encoding each essay only once. See `Engine.with_cache`."""
        bundle = copy(self)
        bundle.cache = cache
        return bundle

    def in_batches(
        self,
        work: Callable[[Sequence[Item], Workers], list[Outcome]],
        essays: Sequence[Item],
        workers: Workers,
    ) -> list[Outcome]:
        """Share out work on essays: threads take a batch each, or the windows of a lone essay."""
        if len(essays) == 1:
            return work(essays, workers)
        size = min(_CPU_BATCH, len(essays) // (_BATCHES_PER_THREAD * workers.threads) or 1)
        if self.model.batches:
            size, workers = _GPU_BATCH, ONE_THREAD
        starts = range(0, len(essays), size)
        batches = workers.map(lambda start: work(essays[start : start + size], ONE_THREAD), starts)
        return [outcome for batch in batches for outcome in batch]

    def encode(
        self, essays: Sequence[Prepared], workers: Workers, predict: bool = False
    ) -> list[Encoded]:
        """One batch's encoder pass. With `predict` or a cache, it also finds the parts."""
        if self.cache is None:
            return self._encode(essays, workers, predict)
        # The document is in the key, because the parts depend on its paragraphs.
        keys = [cache_key(essay.text, essay.prose.text, essay.prose.document) for essay in essays]
        new = {key: essay for key, essay in zip(keys, essays, strict=True) if key not in self.cache}
        for key, (essay, *found) in zip(new, self._encode([*new.values()], workers), strict=True):
            self.cache[key] = essay.padding, *found
        batch = []
        for key, essay in zip(keys, essays, strict=True):
            padding, *found = self.cache[key] = self.cache[key]  # Written back, as still in use.
            rest = Prepared.of(essay.prose, essay.repeats, padding) if padding else essay
            batch.append(Encoded(rest, *found))
        return batch

    def embed_all(self, essays: Sequence[Prepared], workers: Workers) -> Embeddings:
        """A row for each of any number of essays, without its padding."""
        encoded = self.in_batches(self.encode, essays, workers)
        return np.array([essay.embedding for essay in encoded])

    def read(self, embeddings: Embeddings) -> Readings:
        """All that an estimator may use of these essays."""
        return self.space.read(self.model.judge(embeddings), embeddings)

    def _encode(
        self, essays: Sequence[Prepared], workers: Workers, predict: bool = True
    ) -> list[Encoded]:
        if self.reader:
            return self.reader.encode(essays, workers, predict)
        return list(map(Encoded, essays, self.model.embed_all(essays, workers)))
