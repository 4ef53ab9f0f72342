"""From a corpus to a trained model, for every method."""

from dataclasses import replace
from pathlib import Path

import torch

from aes_trainer.checkpoint import Checkpoint
from aes_trainer.configure import used
from aes_trainer.corpus import Corpus
from aes_trainer.feature_cache import FeatureCache, fingerprint
from aes_trainer.methods import METHODS
from aes_trainer.model import Fitted, Trained
from aes_trainer.settings import Settings


def train(
    corpus: Corpus, settings: Settings, checkpoint: Checkpoint, device: torch.device
) -> Trained:
    """Resume from the checkpoint's work, and save the finished model there."""
    with checkpoint.running():
        fitted = fit(corpus, settings, FeatureCache(checkpoint.work, device))
        trained = finish(fitted)
        checkpoint.save(trained, fingerprint(fitted.key, used(trained.settings)))
    return trained


def fit(
    corpus: Corpus, settings: Settings, cache: FeatureCache, states: Path | None = None
) -> Fitted:
    """`states` is where a stopped run's weights are kept, by default beside the features."""
    if len(corpus.prompts) == 1:
        settings = replace(settings, pairing="standard")
    return METHODS[settings.method].fit(corpus, settings, cache, states or cache.folder)


def finish(fitted: Fitted) -> Trained:
    """Embed the corpus, and bring the model to the CPU."""
    model = fitted.model
    trained = Trained(
        **vars(model),
        train_embeddings=fitted.embed(model.corpus.train),
        validation_embeddings=fitted.embed(model.corpus.validation),
    )
    if model.network:
        model.network.cpu()
    return trained
