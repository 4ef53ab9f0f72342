"""Finds a bundle, checks it, and turns references into rubrics with it."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from aes_sdk.errors import BundleError
from aes_sdk.model.encoder import Embeddings, Encoder
from aes_sdk.model.manifest import FILES, REFERENCES, RESTORE, Manifest, file_hash, read_manifest
from aes_sdk.model.sessions import check_device
from aes_sdk.model.workers import Workers
from aes_sdk.prompts.estimators import Estimator, make_estimator
from aes_sdk.prompts.features import MERIT, FeatureSpace
from aes_sdk.prompts.references import References, embeddings_from_arrays, shares_from_arrays
from aes_sdk.prompts.rubric import Lengths, Rubric
from aes_sdk.prompts.vote import vote_of
from aes_sdk.scale import Floats, Scale
from aes_sdk.text.prepared import Prepared, prepare
from aes_sdk.text.surface import LOG_WORDS
from aes_sdk.text.words import trigrams

_PACKAGE = Path(__file__).resolve().parents[1]
_SHIPPED = ("default",)


def locate(model: str | os.PathLike[str]) -> Path:
    if not isinstance(model, str | os.PathLike) or not os.fspath(model):
        raise BundleError(f'{model!r} names no model. Give "default" or a bundle\'s folder.')
    if model in _SHIPPED:
        in_wheel = _PACKAGE / "exported"
        return (in_wheel if in_wheel.is_dir() else _PACKAGE.parent / "exported") / model
    folder = Path(model).expanduser()
    if not os.path.isdir(folder):  # noqa: PTH112 - Path.is_dir raises on an overlong name
        raise BundleError(
            f'There is no model bundle at {folder}: no such folder was found. Give "default" or '
            "the folder that `aes train` wrote."
        )
    return folder.resolve()


def verify(folder: Path, manifest: Manifest) -> None:
    for name in FILES:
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
    def __init__(self, folder: Path, device: str) -> None:
        check_device(device)
        self.folder = folder
        self.manifest = read_manifest(folder)
        if self.manifest.method != "similarity":
            raise BundleError(
                f"The bundle {folder} uses the method {self.manifest.method!r}, which is newer "
                "than this aes-sdk. Upgrade aes-sdk."
            )
        verify(folder, self.manifest)
        self.model_id = self.manifest.model_id
        self.encoder = Encoder(folder, self.manifest.windowing, device)
        # Read now: the folder may be replaced while this bundle is in use.
        with np.load(folder / REFERENCES) as stored:
            self._arrays = dict(stored)
        self.background = shares_from_arrays(self._arrays, "background_")
        self.signals = len(self.manifest.signals)
        self.space = FeatureSpace(self._arrays["mean"], self._arrays["spread"])

    def embed_all(self, essays: Sequence[Prepared], workers: Workers) -> Embeddings:
        return np.array(workers.map(self.encoder.embed, essays))

    def features(self, embeddings: Embeddings) -> tuple[Floats, Floats]:
        """Each essay's features for the fit, and its merit for the vote."""
        judged = self.encoder.judge(embeddings)
        return self.space.features(judged, embeddings), judged[:, MERIT]

    def estimator(self, features: Floats, merits: Floats, scores: Floats) -> Estimator:
        return make_estimator(self.manifest.scoring, features, merits, scores, self.signals)

    def rubric(
        self, references: References, scale: Scale, assignment: str | None, factor: float = 1.0
    ) -> Rubric:
        return Rubric(
            scale,
            self.estimator(*self.features(references.embeddings), references.scores),
            Lengths.of(references.embeddings[:, LOG_WORDS].astype(np.float64)),
            factor,
            references.topic,
            set(trigrams(prepare(assignment).words)) if assignment else None,
        )

    def reference_count(self, index: int) -> int:
        return len(self._arrays[f"{index}/scores"])

    def bundled_rubric(self, index: int) -> Rubric:
        prompt = self.manifest.prompts[index]
        references = References.from_arrays(self._arrays, f"{index}/")
        return self.rubric(
            references, prompt.scale, prompt.assignment, self.manifest.interval_factor
        )

    def general_rubric(self) -> Rubric:
        """For an essay with no prompt. A model of one prompt takes that prompt as meant."""
        if len(self.manifest.prompts) == 1:
            return self.bundled_rubric(0)
        parts = []
        for index in range(len(self.manifest.prompts)):
            embeddings = embeddings_from_arrays(self._arrays, f"{index}/")
            merits = self.encoder.judge(embeddings)[:, MERIT]
            parts.append(
                np.stack([merits, self._arrays[f"{index}/scores"], embeddings[:, LOG_WORDS]])
            )
        merits, scores, log_words = np.hstack(parts)
        vote = vote_of(merits, scores, stretched=self.manifest.scoring != "vote")
        factor = self.manifest.interval_factor
        return Rubric(self.manifest.scale, vote, Lengths.of(log_words), factor)
