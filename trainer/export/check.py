"""Holds an exported bundle against the PyTorch model it came from."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from aes_sdk import Scorer
from aes_sdk.errors import TrainingError
from aes_sdk.metrics import fisher_mean, word_count_scores
from aes_sdk.model.encoder import Embeddings, Encoder, Inputs
from aes_sdk.prompts.estimators import make_estimator
from aes_sdk.prompts.features import MERIT, FeatureSpace
from aes_sdk.prompts.references import merge_duplicates
from aes_sdk.scale import Floats, from_unit, to_unit
from aes_sdk.text.prepared import Prepared, prepare
from aes_sdk.text.tokens import load_tokenizer
from trainer.checkpoint import Trained
from trainer.corpus import Corpus
from trainer.pairs import prompt_qwks

FP32_TOLERANCE = 1e-3
MOST_QWK_COST = 0.01
_UNTOUCHED = "No bundle was written, and any older one is untouched."
_WORD_COUNTS = (1, 7, 40)


def check_fp32(folder: Path, trained: Trained) -> float:
    """Return the largest difference. A traced graph can be right at one length only."""
    windowing, network = trained.backbone.windowing, trained.network
    encoder = Encoder(folder, windowing, "cpu")
    tokenize = load_tokenizer(trained.backbone.tokenizer_json)
    largest = 0.0
    for essay in _several_lengths(trained.corpus.validation.essays):
        with torch.no_grad():
            embedding = network.encoder.embed([Inputs.of(essay, tokenize, windowing)])
            expected = np.hstack([embedding.numpy(), network.head(embedding).numpy()])
        try:
            exported = encoder.embed(essay)[None]
            gap = float(np.abs(np.hstack([exported, encoder.judge(exported)]) - expected).max())
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise TrainingError(
                f"The fp32 export fails on an essay of {len(essay.words)} words ({error}). "
                f"Choose another --encoder. {_UNTOUCHED}"
            ) from error
        if not gap <= FP32_TOLERANCE:
            raise TrainingError(
                f"The fp32 export differs from PyTorch by {gap:.2g} on an essay of "
                f"{len(essay.words)} words. Choose another --encoder. {_UNTOUCHED}"
            )
        largest = max(largest, gap)
    return largest


def _several_lengths(essays: list[Prepared]) -> Iterator[Prepared]:
    by_length = sorted(essays, key=lambda essay: len(essay.text))
    yield from (by_length[round(share * (len(essays) - 1))] for share in np.linspace(0, 1, 6))
    yield from (prepare(" ".join(by_length[-1].words[:count])) for count in _WORD_COUNTS)


@dataclass(frozen=True)
class HeldOut:
    """Figures on the validation essays. QWKs are by prompt."""

    bundle: dict[str, float]
    pytorch: dict[str, float]
    word_count: dict[str, float]
    qwk_cost: float
    interval_factor: float


def check_agreement(folder: Path, trained: Trained, precision: str) -> HeldOut:
    corpus = trained.corpus
    exported, margins = _bundle_scores(folder, corpus)
    original = _pytorch_scores(trained)
    # Unrounded: among a teacher's few held-out essays, one tipped rounding moves QWK by 0.01.
    before, after = (
        fisher_mean(prompt_qwks(corpus, scores, rounded=False).values())
        for scores in (original, exported)
    )
    cost = float(np.nan_to_num(before - after))
    if cost > MOST_QWK_COST:
        raise TrainingError(
            f"{precision} costs {cost:.3f} QWK on the held-out essays, over the limit of "
            f"{MOST_QWK_COST}. Use `aes export --precision fp32`. {_UNTOUCHED}"
        )
    misses = np.abs(exported - corpus.validation.scores)
    return HeldOut(
        bundle=prompt_qwks(corpus, exported),
        pytorch=prompt_qwks(corpus, original),
        word_count=prompt_qwks(corpus, _baseline(corpus)),
        qwk_cost=cost,
        interval_factor=round(max(1.0, float(np.quantile(misses / margins, 0.8))), 3),
    )


def _bundle_scores(folder: Path, corpus: Corpus) -> tuple[Floats, Floats]:
    """Scores on 0-1 and their intervals' reach, through the Scorer as a user would get them."""
    scorer, held_out = Scorer(folder, device="cpu"), corpus.validation
    scores, margins = np.zeros(len(held_out)), np.zeros(len(held_out))
    for index, prompt in enumerate(corpus.prompts):
        own = held_out.of_prompt(index)
        results = scorer.score_batch([held_out.texts[at] for at in own], prompt.name)
        for at, result in zip(own, results, strict=True):
            assert result.raw is not None and result.interval is not None
            raw, low, high = to_unit(np.array([result.raw, *result.interval]), prompt.scale)
            scores[at], margins[at] = raw, max(raw - low, high - raw, 1e-9)
    return scores, margins


def judged(trained: Trained, embeddings: Embeddings) -> Floats:
    with torch.no_grad():
        return np.asarray(trained.network.head(torch.from_numpy(embeddings)).double().numpy())


def _pytorch_scores(trained: Trained) -> Floats:
    train, held_out = trained.corpus.train, trained.corpus.validation
    signals = len(trained.network.encoder.signals)
    known, new = trained.train_embeddings, trained.validation_embeddings
    known_judged, new_judged = judged(trained, known), judged(trained, new)
    space = FeatureSpace.of(known_judged, known)
    features, new_features = space.features(known_judged, known), space.features(new_judged, new)
    scores = np.zeros(len(held_out))
    for prompt in np.unique(held_out.prompts):
        own = train.of_prompt(prompt)
        kept, means = merge_duplicates([train.essays[at] for at in own], train.scores[own])
        firsts = own[kept]
        estimator = make_estimator(
            trained.settings.scoring, features[firsts], known_judged[firsts, MERIT], means, signals
        )
        for at in held_out.of_prompt(prompt):
            scores[at] = estimator.estimate(new_features[at], new_judged[at, MERIT]).score
    return scores.clip(0, 1)


def _baseline(corpus: Corpus) -> Floats:
    train, held_out = corpus.train, corpus.validation
    known, new = (np.array([float(len(t.split())) for t in s.texts]) for s in (train, held_out))
    scores = np.zeros(len(held_out))
    for index, prompt in enumerate(corpus.prompts):
        taught, asked = train.of_prompt(index), held_out.of_prompt(index)
        graded = from_unit(train.scores[taught], prompt.scale)
        predicted = word_count_scores(known[taught], graded, new[asked], prompt.scale)
        scores[asked] = to_unit(predicted, prompt.scale)
    return scores
