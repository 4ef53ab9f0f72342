"""Assembles a bundle in a staging folder, checks it there, and only then publishes it."""

from collections import Counter
from dataclasses import asdict, dataclass, replace
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from aes_sdk.flags import MAX_CHARACTERS
from aes_sdk.model.encoder import Embeddings, Encoder
from aes_sdk.model.manifest import (
    CARD,
    ENCODER,
    FILES,
    HEAD,
    MANIFEST,
    REFERENCES,
    TOKENIZER,
    Manifest,
    file_hash,
)
from aes_sdk.model.workers import Workers
from aes_sdk.prompts.features import FeatureSpace
from aes_sdk.prompts.references import make_references, shares_to_arrays
from aes_sdk.prompts.topic import background_shares, terms
from aes_sdk.text.english import is_english
from aes_sdk.version import __version__
from trainer.checkpoint import Trained, fingerprint
from trainer.export import graphs
from trainer.export.card import render_card
from trainer.export.check import HeldOut, check_agreement, check_fp32, judged
from trainer.export.publish import check_target, publish, staging_folder
from trainer.loop import progress

_ESSAYS_AT_ONCE = 50
_ENGLISH_ESSAYS = 0.9


@dataclass(frozen=True)
class Exported:
    held_out: HeldOut
    previous: Path | None


def export_bundle(trained: Trained, target: Path, precision: str) -> Exported:
    check_target(target)
    windowing = trained.backbone.windowing
    with staging_folder(target) as folder:
        (folder / TOKENIZER).write_text(trained.backbone.tokenizer_json, encoding="utf-8")
        graphs.write_head(trained.network.head, folder / HEAD)
        graphs.write_encoder(trained.network.encoder, windowing, folder / ENCODER)
        fp32_gap = check_fp32(folder, trained)
        graphs.convert_encoder(folder / ENCODER, precision)
        _write_references(folder, trained)

        (folder / CARD).touch()
        manifest = _write_manifest(folder, _describe(trained, target.name, precision))
        held_out = check_agreement(folder, trained, precision)
        card = render_card(manifest, trained, held_out, fp32_gap)
        (folder / CARD).write_text(card, encoding="utf-8")
        _write_manifest(folder, replace(manifest, interval_factor=held_out.interval_factor))
        return Exported(held_out, publish(folder, target))


def _write_references(folder: Path, trained: Trained) -> None:
    train, prompts = trained.corpus.train, trained.corpus.prompts
    embeddings = _embed_references(folder, trained)
    space = FeatureSpace.of(judged(trained, embeddings), embeddings)
    members = [train.of_prompt(index) for index in range(len(prompts))]
    background = background_shares(
        [[terms(train.essays[at].words) for at in own] for own in members]
    )
    arrays = {"mean": space.mean, "spread": space.spread}
    arrays |= shares_to_arrays(background, "background_")
    for index, (prompt, own) in enumerate(zip(prompts, members, strict=True)):
        essays = [train.essays[at] for at in own]
        references, _ = make_references(
            essays, embeddings[own], train.scores[own], prompt.assignment, background
        )
        arrays |= references.to_arrays(f"{index}/", compact=True)
    np.savez_compressed(folder / REFERENCES, allow_pickle=False, **arrays)


def _embed_references(folder: Path, trained: Trained) -> Embeddings:
    """With the exported graph, so that references carry the same rounding as scored essays."""
    encoder = Encoder(folder, trained.backbone.windowing, "cpu")
    essays, workers, embeddings = trained.corpus.train.essays, Workers(), []
    with progress(len(essays), "References", "essay") as bar:
        for start in range(0, len(essays), _ESSAYS_AT_ONCE):
            embeddings += workers.map(encoder.embed, essays[start : start + _ESSAYS_AT_ONCE])
            bar.update(len(embeddings) - bar.n)
    return np.array(embeddings)


def _describe(trained: Trained, name: str, precision: str) -> Manifest:
    corpus, settings = trained.corpus, trained.settings
    english = np.mean([is_english(essay.words) for essay in corpus.train.essays])
    return Manifest(
        name=name,
        method=settings.method,
        scoring=settings.scoring,
        precision=precision,
        language="en" if english >= _ENGLISH_ESSAYS else None,
        scale=Counter(prompt.scale for prompt in corpus.prompts).most_common(1)[0][0],
        windowing=trained.backbone.windowing,
        signals=trained.network.encoder.signals,
        limits={"max_characters": MAX_CHARACTERS},
        interval_factor=1.0,
        prompts=corpus.prompts,
        files={},
        provenance=_provenance(trained),
    )


def _provenance(trained: Trained) -> dict[str, Any]:
    encoder = trained.settings.encoder
    packages = "torch", "transformers", "onnx"
    return asdict(trained.settings) | {
        # A folder's path would tell of the machine that trained the model.
        "encoder": Path(encoder).name if Path(encoder).is_absolute() else encoder,
        "layers": trained.backbone.model.config.num_hidden_layers,
        "training_essays": len(trained.corpus.train),
        "validation_essays": len(trained.corpus.validation),
        "corpus_fingerprint": fingerprint(trained.corpus.to_json()),
        "validation_qwk_by_epoch": [round(figure, 4) for figure in trained.history],
        "versions": {"aes-sdk": __version__} | {name: metadata.version(name) for name in packages},
    }


def _write_manifest(folder: Path, manifest: Manifest) -> Manifest:
    manifest = replace(manifest, files={name: file_hash(folder / name) for name in FILES})
    (folder / MANIFEST).write_text(manifest.to_json(), encoding="utf-8")
    return manifest
