"""Finds a bundle, checks it, and turns references into rubrics with it."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from aes_sdk.errors import BundleError
from aes_sdk.forks import no_fork
from aes_sdk.model.classifier import ClassifierModel
from aes_sdk.model.cuda import check_device
from aes_sdk.model.encoder import Embeddings, SimilarityModel
from aes_sdk.model.manifest import MANIFEST, REFERENCES, RESTORE, Manifest, file_hash, read_manifest
from aes_sdk.model.workers import Workers
from aes_sdk.prompts.estimators import Estimator, general_vote, likeliest_class, make_estimator
from aes_sdk.prompts.features import MERIT, FeatureSpace
from aes_sdk.prompts.references import References, embeddings_from_arrays, shares_from_arrays
from aes_sdk.prompts.rubric import Lengths, Rubric
from aes_sdk.prompts.topic import TopicCheck
from aes_sdk.scale import Floats, Scale
from aes_sdk.text.prepared import Prepared, prepare
from aes_sdk.text.surface import LOG_WORDS
from aes_sdk.text.words import trigrams

_PACKAGE = Path(__file__).resolve().parents[1]


def is_shipped(model: str | os.PathLike[str]) -> bool:
    """A user's own bundle in ./fast keeps that name: programs from before ours rely on it."""
    return model == "default" or (model == "fast" and not os.access(f"fast/{MANIFEST}", os.F_OK))


def locate(model: str | os.PathLike[str]) -> Path:
    if not isinstance(model, str | os.PathLike) or not os.fspath(model):
        raise BundleError(
            f'{model!r} names no model. Give "default", "fast" or a bundle\'s folder.'
        )
    if is_shipped(model):
        in_wheel = _PACKAGE / "exported"
        return (in_wheel if in_wheel.is_dir() else _PACKAGE.parent / "exported") / model
    folder = Path(model).expanduser()
    if not os.path.isdir(folder):  # noqa: PTH112 - Path.is_dir raises on an overlong name
        raise BundleError(
            f'There is no model bundle at {folder}: no such folder was found. Give "default", '
            '"fast" or the folder that `aes train` wrote.'
        )
    return folder.resolve()


def verify(folder: Path, manifest: Manifest) -> None:
    for name in manifest.file_names:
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


def open_model(
    folder: Path, manifest: Manifest, device: str, trust_pickle: bool = False
) -> SimilarityModel | ClassifierModel:
    if manifest.method == "similarity" and manifest.windowing:
        return SimilarityModel(folder, manifest.windowing, device)
    return ClassifierModel(folder, manifest, device, trust_pickle)


class Bundle:
    def __init__(self, folder: Path, device: str, trust_pickle: bool = False) -> None:
        check_device(device)
        self.folder = folder
        self.manifest = read_manifest(folder)
        verify(folder, self.manifest)
        self.model_id = self.manifest.model_id
        self.model = open_model(folder, self.manifest, device, trust_pickle)
        # Read now: the folder may be replaced while this bundle is in use.
        with np.load(folder / REFERENCES) as stored:
            self._arrays = dict(stored)
        self.background = shares_from_arrays(self._arrays, "background_")
        self.signals = len(self.manifest.signals)
        self.space = FeatureSpace(self._arrays["mean"], self._arrays["spread"])

    def embed_all(self, essays: Sequence[Prepared], workers: Workers) -> Embeddings:
        return np.array(self.model.embed_all(essays, workers))

    def features(self, embeddings: Embeddings) -> tuple[Floats, Floats]:
        """Each essay's features for the fit, and its merit for the vote."""
        judged = self.model.judge(embeddings)
        return self.space.features(judged, embeddings), judged[:, MERIT]

    def estimator(
        self, features: Floats, merits: Floats, scores: Floats, voters: int = 0
    ) -> Estimator:
        scoring = self.manifest.scoring
        with no_fork:
            return make_estimator(scoring, features, merits, scores, self.signals, voters)

    def rubric(
        self,
        references: References,
        scale: Scale,
        assignment: str | None,
        bundled: int | None = None,
    ) -> Rubric:
        """`bundled` is the prompt's position in the manifest, unless it is a user's."""
        estimator: Estimator
        if bundled is not None and isinstance(self.model, ClassifierModel):
            estimator = likeliest_class(self.model.classes, bundled, references.scores)
        else:
            voters = 0 if bundled is None else self.manifest.voters
            features, merits = self.features(references.embeddings)
            estimator = self.estimator(features, merits, references.scores, voters)
        return Rubric(
            scale,
            estimator,
            Lengths.of(references.embeddings[:, LOG_WORDS].astype(np.float64)),
            1.0 if bundled is None else self.manifest.interval_factor,
            TopicCheck(references.topic, self.background),
            set(trigrams(prepare(assignment).words)) if assignment else None,
        )

    def reference_count(self, index: int) -> int:
        return len(self._arrays[f"{index}/scores"])

    def bundled_rubric(self, index: int) -> Rubric:
        prompt = self.manifest.prompts[index]
        references = References.from_arrays(self._arrays, f"{index}/")
        return self.rubric(references, prompt.scale, prompt.assignment, index)

    def general_rubric(self) -> Rubric:
        """For an essay with no prompt. A model made for one prompt takes that prompt as meant."""
        if len(self.manifest.prompts) == 1 and not self.manifest.transfer:
            return self.bundled_rubric(0)
        parts = []
        for index in range(len(self.manifest.prompts)):
            embeddings = embeddings_from_arrays(self._arrays, f"{index}/")
            merits = self.model.judge(embeddings)[:, MERIT]
            parts.append(
                np.stack([merits, self._arrays[f"{index}/scores"], embeddings[:, LOG_WORDS]])
            )
        merits, scores, log_words = np.hstack(parts)
        manifest = self.manifest
        estimator = (
            likeliest_class(self.model.classes, None, scores)
            if isinstance(self.model, ClassifierModel)
            else general_vote(manifest.scoring, merits, scores, manifest.voters)
        )
        return Rubric(manifest.scale, estimator, Lengths.of(log_words), manifest.interval_factor)
