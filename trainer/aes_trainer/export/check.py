"""Checks an exported bundle against the model that it came from."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import torch

from aes_sdk import Scorer
from aes_sdk.core.errors import TrainingError
from aes_sdk.core.metrics import fisher_mean
from aes_sdk.core.model.bundle import Bundle, open_model
from aes_sdk.core.model.encoder import Inputs
from aes_sdk.core.model.features import SURFACE_SIZE, Embeddings
from aes_sdk.core.model.manifest import BundledPrompt, Manifest
from aes_sdk.core.scale import Floats, to_unit
from aes_sdk.core.system.threads import ONE_THREAD, Workers
from aes_sdk.core.text.document import Document
from aes_sdk.core.text.prepared import Prepared, Prose
from aes_trainer.corpus import Corpus, Split
from aes_trainer.figures import HeldOut, measurable, prompt_qwks
from aes_trainer.model import Trained
from aes_trainer.predict import class_scores, similarity_scores, word_count_baseline

FP32_TOLERANCE = 1e-3
MOST_QWK_COST = 0.01
_UNTOUCHED = "No bundle was written, and any older one is untouched."
_WORD_COUNTS = (1, 7, 40)


def check_fp32(folder: Path, manifest: Manifest, trained: Trained) -> float:
    """Return the largest difference. A traced graph can be right at one length only."""
    model, largest = open_model(folder, manifest, "cpu"), 0.0
    source = "PyTorch" if trained.network else "scikit-learn"
    for essay, embedding in _several_lengths(trained):
        expected = np.hstack([embedding, trained.judge(embedding)])
        try:
            exported = np.array(model.embed_all([essay], ONE_THREAD))
            gap = float(np.abs(np.hstack([exported, model.judge(exported)]) - expected).max())
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise TrainingError(
                f"The fp32 export fails on an essay of {len(essay.words)} words ({error}). "
                f"Choose another --encoder. {_UNTOUCHED}"
            ) from error
        if not gap <= FP32_TOLERANCE:
            raise TrainingError(
                f"The fp32 export differs from {source} by {gap:.2g} on an essay of "
                f"{len(essay.words)} words. Choose another --encoder. {_UNTOUCHED}"
            )
        largest = max(largest, gap)
    return largest


def _several_lengths(trained: Trained) -> Iterator[tuple[Prepared, Embeddings]]:
    """Essays with their embeddings, from one word to more than the encoder reads at once."""
    essays = trained.corpus.validation.essays
    if not (trained.network and (backbone := trained.backbone)):
        yield from zip(essays, trained.validation_embeddings[:, None], strict=True)
        return
    by_length = sorted(essays, key=lambda essay: len(essay.text))
    chosen = [by_length[round(share * (len(essays) - 1))] for share in np.linspace(0, 1, 6)]
    for count in (*_WORD_COUNTS, backbone.windowing.size):
        words = islice(cycle(by_length[-1].words), count)
        chosen.append(Prepared.of(Prose(Document(), " ".join(words))))
    for essay in chosen:
        with torch.no_grad():
            inputs = Inputs.of(essay, backbone.tokenize, backbone.windowing)
            features = trained.network.encoder.embed([inputs]).numpy()
        yield essay, trained.embeddings([essay], list(features))


@dataclass(frozen=True)
class Validated:
    """What the validation essays show about a bundle."""

    qwk_cost: float  # Of its precision.
    interval_factor: float
    beats_word_count: bool


def check_agreement(folder: Path, trained: Trained, precision: str) -> Validated:
    """Refuse a bundle that scores the validation essays worse than its model does."""
    corpus, held_out = trained.corpus, trained.corpus.validation
    exported, margins = bundle_scores(Scorer(folder, device="cpu"), corpus.prompts, held_out)
    original = _model_scores(trained, trained.validation_embeddings)
    # Unrounded, because among a few held-out essays one changed rounding moves QWK by 0.01.
    unrounded = [original, exported]
    if trained.classifiers and precision != "fp32":  # So does one changed class.
        embedded = Bundle(folder, "cpu").embed_all(held_out.essays, Workers())
        sides = trained.validation_embeddings, embedded
        unrounded = [_model_scores(trained, side, likeliest=False) for side in sides]
    before, after = (
        fisher_mean(prompt_qwks(corpus.prompts, held_out, scores, rounded=False).values())
        for scores in unrounded
    )
    cost = float(np.nan_to_num(before - after))
    if cost > MOST_QWK_COST:
        raise TrainingError(
            f"{precision} costs {cost:.3f} QWK on the validation essays, over the limit of "
            f"{MOST_QWK_COST}. Use `aes export --precision fp32`. {_UNTOUCHED}"
        )
    misses = np.abs(exported - held_out.scores)
    baseline = word_count_baseline(corpus, corpus.prompts, held_out)
    # Rounded up: a classifier's misses are whole steps, and must not fall just outside.
    factor = math.ceil(1000 * float(np.quantile(misses / margins, 0.8)) + 1e-6) / 1000
    model_qwk, word_count_qwk = (
        fisher_mean(prompt_qwks(corpus.prompts, held_out, scores).values())
        for scores in (exported, baseline)
    )
    return Validated(cost, max(1.0, factor), not model_qwk <= word_count_qwk)


def measure(folder: Path, corpus: Corpus) -> HeldOut | None:
    """The finished bundle on the test essays, if there are enough of them."""
    if not (test := corpus.test.take(measurable(corpus.test))):
        return None
    scores, _ = bundle_scores(Scorer(folder, device="cpu"), corpus.prompts, test)
    baseline = word_count_baseline(corpus, corpus.prompts, test)
    return HeldOut.of(corpus.prompts, test, scores, baseline)


def bundle_scores(
    scorer: Scorer, prompts: Sequence[BundledPrompt], held_out: Split
) -> tuple[Floats, Floats]:
    """Unrounded scores on 0-1 and their intervals' half-widths, as a user would get them."""
    scores, margins = np.zeros(len(held_out)), np.zeros(len(held_out))
    for index, prompt in enumerate(prompts):
        members = held_out.of_prompt(index)
        results = scorer.score_batch(
            [held_out.texts[position] for position in members], prompt.name, prompt.scale
        )
        for position, result in zip(members, results, strict=True):
            assert result.raw is not None and result.interval is not None
            raw, low, high = to_unit(np.array([result.raw, *result.interval]), prompt.scale)
            scores[position], margins[position] = raw, max(raw - low, high - raw, 1e-9)
    return scores, margins


def _model_scores(trained: Trained, embeddings: Embeddings, likeliest: bool = True) -> Floats:
    prompts = trained.corpus.validation.prompts.tolist()
    if trained.classifiers:
        return class_scores(trained, embeddings[:, SURFACE_SIZE:], prompts, likeliest)
    return similarity_scores(trained, trained.train_embeddings, embeddings, prompts)
