"""Assembles a bundle in a staging folder, checks it there, and only then publishes it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aes_sdk.cli.progress import progress
from aes_sdk.core.estimators.prior import set_prior
from aes_sdk.core.flags import MAX_CHARACTERS
from aes_sdk.core.model.bundle import Model, file_names, open_model
from aes_sdk.core.model.classifiers import save_classifiers
from aes_sdk.core.model.encoder import ReaderModel
from aes_sdk.core.model.features import SURFACE_SIZE, Embeddings, FeatureSpace
from aes_sdk.core.model.manifest import (
    CARD,
    CLASSIFIERS,
    ENCODER,
    HEAD,
    MANIFEST,
    PICKLE,
    REFERENCES,
    TOKENIZER,
    Manifest,
)
from aes_sdk.core.prompts.references import TrainingEssays, make_references, shares_to_arrays
from aes_sdk.core.prompts.topic import background_shares
from aes_sdk.core.scale import Floats
from aes_sdk.core.system.files import file_hash, staging_folder
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.prepared import Prepared
from aes_sdk.version import __version__
from aes_trainer.configure import used
from aes_trainer.export import graphs
from aes_trainer.export.card import render_card
from aes_trainer.export.check import check_agreement, check_fp32, measure
from aes_trainer.export.publish import check_target, publish
from aes_trainer.fairness import learn_fairness
from aes_trainer.feature_cache import fingerprint
from aes_trainer.figures import HeldOut
from aes_trainer.languages import foreign_essays
from aes_trainer.model import Trained
from aes_trainer.neural.distilled import DILATIONS
from aes_trainer.padding.stage import write_padding_graph
from aes_trainer.prior import has_many_rubrics, language_kind, learn_prior
from aes_trainer.reader.window_readers import CONVOLUTIONS
from aes_trainer.settings import FILES

_ESSAYS_AT_ONCE = 50
# Quantisation levels of the stored references. Hidden values that only a fit reads need fewer.
_LEVELS, _LEVELS_FOR_A_FIT = 256, 64
_Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Exported:
    """What the command reports about a published bundle."""

    held_out: HeldOut | None
    beats_word_count: bool
    previous: Path | None  # Where the bundle that it replaced is kept.


def export_bundle(
    trained: Trained, target: Path, precision: str | None = None, exporter: str = "torch"
) -> Exported:
    """Write the bundle to `target`, or raise TrainingError and leave that as it was."""
    check_target(target)
    settings = trained.settings
    # One token's vector, or a choice between classes, suffers more from int8 than a mean does.
    suits_int8 = not trained.classifiers and not settings.truncates
    precision = precision or ("int8" if suits_int8 else "fp32")
    with staging_folder(target) as folder:
        manifest = _describe(trained, target.name, precision, exporter)
        _write_model(folder, manifest, trained, exporter)
        fp32_gap = check_fp32(folder, manifest, trained)
        if trained.network:
            graphs.convert_encoder(folder / ENCODER, precision, manifest.is_convolutional)
        model = open_model(folder, manifest, "cpu")
        arrays, fairness = _references(model, manifest, trained)
        np.savez_compressed(folder / REFERENCES, allow_pickle=False, **arrays)
        if isinstance(model, ReaderModel) and trained.backbone:
            table = trained.backbone.model.get_input_embeddings().weight
            limits = write_padding_graph(
                folder, model, table, trained.corpus, settings.seed, manifest.is_convolutional
            )
            manifest = replace(manifest, limits=manifest.limits | limits)

        (folder / CARD).touch()
        manifest = _write_manifest(folder, manifest)
        validated = check_agreement(folder, trained, precision)
        if fairness:  # Only now: the check is about precision, and not about what fairness costs.
            np.savez_compressed(folder / REFERENCES, allow_pickle=False, **arrays | fairness)
            manifest = _write_manifest(folder, manifest)
        held_out = measure(folder, trained.corpus)
        card = render_card(manifest, trained, held_out, fp32_gap, validated.qwk_cost)
        (folder / CARD).write_text(card, encoding="utf-8")
        _write_manifest(folder, replace(manifest, interval_factor=validated.interval_factor))
        beats = not held_out.qwk <= held_out.word_count if held_out else validated.beats_word_count
        return Exported(held_out, beats, publish(folder, target))


def _write_model(folder: Path, manifest: Manifest, trained: Trained, exporter: str) -> None:
    if (network := trained.network) and (backbone := trained.backbone):
        (folder / TOKENIZER).write_text(backbone.tokenizer_json, encoding="utf-8")
        if HEAD in file_names(manifest):
            graphs.write_head(network.head, network.encoder.size, folder / HEAD)
        graphs.write_encoder(network.encoder, backbone.windowing, exporter, folder / ENCODER)
    for name, write in trained.files.items():
        write(folder / name)
    if trained.classifiers:
        save_classifiers(trained.classifiers, folder / CLASSIFIERS)
    if estimators := trained.estimators:
        import joblib

        joblib.dump(estimators, folder / PICKLE, compress=3)


def _references(model: Model, manifest: Manifest, trained: Trained) -> tuple[_Arrays, _Arrays]:
    """The arrays of references.npz: those for fairness second, and all others first."""
    corpus = trained.corpus
    train, prompts = corpus.train, corpus.prompts
    embed = partial(_embed, model)
    # A classifier's scores do not depend on its references.
    embeddings = trained.train_embeddings if trained.classifiers else embed(train.essays)
    space = FeatureSpace.of(trained.judge(embeddings), embeddings)
    members = [train.of_prompt(index) for index in range(len(prompts))]
    background = background_shares(
        [[train.essays[position].facts.terms for position in positions] for positions in members]
    )
    arrays = {"mean": space.mean, "spread": space.spread}
    arrays |= shares_to_arrays(background, "background_")
    seen = [*train.essays, *corpus.validation.essays, *corpus.rubrics.essays]
    arrays |= TrainingEssays.to_arrays(seen)
    fairness: _Arrays = {}
    if manifest.has_prior:

        def features(rows: Embeddings) -> Floats:
            return space.read(trained.judge(rows), rows).features

        def read(essays: Sequence[Prepared]) -> Floats:
            return features(embed(essays))

        default = set_prior(len(space.mean), len(manifest.signals))
        prior = learn_prior(corpus, features(embeddings), read, default)
        arrays |= prior.to_arrays()
        if manifest.method == "reader" and manifest.language == "en":
            language = language_kind(corpus, prior)
            fairness = learn_fairness(
                train.essays, features(embeddings), read, language, space, manifest.signals
            )
    levels = np.full(embeddings.shape[1], _LEVELS)
    if HEAD not in file_names(manifest) and not trained.classifiers:
        levels[SURFACE_SIZE + len(manifest.signals) :] = _LEVELS_FOR_A_FIT
    for index, (prompt, positions) in enumerate(zip(prompts, members, strict=True)):
        essays = [train.essays[position] for position in positions]
        references, kept = make_references(
            essays, embeddings[positions], train.scores[positions], prompt.assignment, background
        )
        arrays |= references.to_arrays(f"{index}/", levels)
        if train.criteria is not None:
            arrays[f"{index}/criteria"] = train.criteria[positions][kept]
    return arrays, fairness


def _embed(model: Model, essays: Sequence[Prepared]) -> Embeddings:
    """With the exported graph, so that references carry the same rounding as scored essays."""
    workers, embeddings = Workers(), []
    with progress(len(essays), "References", "essay") as bar:
        for start in range(0, len(essays), _ESSAYS_AT_ONCE):
            embeddings += model.embed_all(essays[start : start + _ESSAYS_AT_ONCE], workers)
            bar.update(len(embeddings) - bar.n)
    return np.array(embeddings)


def _describe(trained: Trained, name: str, precision: str, exporter: str) -> Manifest:
    corpus, settings = trained.corpus, trained.settings
    return Manifest(
        name=name,
        method=settings.method,
        scoring=settings.scoring,
        precision=precision,
        language=None if foreign_essays(corpus.train.essays) else "en",
        scale=Counter(prompt.scale for prompt in corpus.prompts).most_common(1)[0][0],
        windowing=trained.backbone.windowing if trained.backbone else None,
        signals=trained.signals,
        limits={"max_characters": MAX_CHARACTERS},
        interval_factor=1.0,
        prompts=corpus.prompts,
        files={},
        provenance=_provenance(trained, exporter),
        voters=settings.voters,
        transfer=settings.transfer,
        tags=settings.tags,
        has_prior=has_many_rubrics(corpus) and settings.scoring == "fit",
    )


def _provenance(trained: Trained, exporter: str) -> dict[str, Any]:
    settings = trained.settings
    facts = used(settings)
    packages = ["scikit-learn"] if trained.estimators else []
    if settings.tags:
        packages.append("spacy")
    # Only file names: a path would leak details of the machine that trained the model.
    facts |= {name: Path(facts[name]).name for name in ("vectors", *FILES) if facts.get(name)}
    if Path(settings.tutor).is_absolute():
        facts["tutor"] = Path(settings.tutor).name
    if trained.backbone:
        encoder = Path(settings.encoder)
        facts["encoder"] = encoder.name if encoder.is_absolute() else settings.encoder
        facts["layers"] = trained.backbone.model.config.num_hidden_layers
        if settings.teacher:
            facts |= {"teacher": Path(settings.teacher).name, "layers": len(DILATIONS)}
        if settings.convolutions:
            facts["layers"] = len(CONVOLUTIONS)
        packages += ["torch", "transformers", "onnx"]
    if exporter == "optimum":
        packages.append("optimum-onnx")
    return facts | {
        "training_essays": len(trained.corpus.train),
        "validation_essays": len(trained.corpus.validation),
        "test_essays": len(trained.corpus.test),
        "corpus_fingerprint": fingerprint(trained.corpus.to_json()),
        "validation_qwk_by_epoch": [round(figure, 4) for figure in trained.history],
        "versions": {"aes-sdk": __version__} | {name: metadata.version(name) for name in packages},
    }


def _write_manifest(folder: Path, manifest: Manifest) -> Manifest:
    manifest = replace(
        manifest, files={name: file_hash(folder / name) for name in file_names(manifest)}
    )
    (folder / MANIFEST).write_text(manifest.to_json(), encoding="utf-8")
    return manifest
