"""Trains a head on an encoder, which is frozen or fine-tuned with it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import torch
from torch import Tensor

from aes_sdk.cli.terminal import warn
from aes_sdk.core.model.encoder import Inputs
from aes_sdk.core.model.features import Embeddings
from aes_sdk.core.text.prepared import Prepared
from aes_trainer.corpus import Corpus, Split
from aes_trainer.feature_cache import FeatureCache, fingerprint
from aes_trainer.languages import language_warning
from aes_trainer.model import Fitted, Model
from aes_trainer.neural.backbone import Backbone, backbone_of, load_backbone
from aes_trainer.neural.heads import Standardising
from aes_trainer.neural.loop import History, Stage, mixed_precision, run_stage
from aes_trainer.neural.network import Network
from aes_trainer.neural.scoring_stage import Embed
from aes_trainer.settings import Settings

_ENCODER_FOLDER, _OTHER_WEIGHTS = "encoder", "head.pt"

# A method's untrained network.
Build = Callable[[Backbone, Settings, Corpus], Network]


class NeuralRun:
    """The training of one network, which resumes where it stopped."""

    def __init__(
        self, build: Build, corpus: Corpus, settings: Settings, cache: FeatureCache, states: Path
    ) -> None:
        """`states` is the folder for a stopped run's weights."""
        self.corpus, self._cache, self._states = corpus, cache, states
        self._history = History([], [], 0.0)
        wanted = settings.encoder, settings.layers, settings.window, settings.truncates
        self.backbone: Backbone = (
            backbone_of(settings, settings.encoder, settings.layers)
            if settings.fine_tune
            else cache.load_once(load_backbone, *wanted, settings.seed)
        )
        self.settings = replace(settings, window=self.backbone.windowing.size)
        if warning := language_warning(corpus.train.essays, self.backbone, settings.encoder):
            warn(warning)
        self.network = build(self.backbone, settings, corpus).to(cache.device)
        # Identifies what the encoder computes now, so fine-tuning changes it.
        self._key = fingerprint(self.backbone.weights_hash, self.settings.window, settings.pooling)
        if settings.pooling == "pooled":  # The pooler may be new, with weights drawn by the seed.
            self._key = fingerprint(self._key, settings.seed, settings.method)

    def fitted(self) -> Fitted:
        """The model as it is now."""
        model = model_of(self.corpus, self.settings, self.backbone, self.network)
        model = replace(model, history=self._history.figures)
        return Fitted(model, self._key, self._cache, self._history.seconds)

    def embed(self, split: Split) -> Embeddings:
        """Each essay's embedding under the current weights."""
        return self.fitted().embed(split)

    def learn_scores(self, make_stage: Callable[[Network, Corpus, Embed, Settings], Stage]) -> None:
        """Train the head, and the encoder too when fine-tuning."""
        corpus, settings, head = self.corpus, self.settings, self.network.head
        inputs, frozen = (
            cache(lambda split: _inputs(self.backbone, split.essays)),
            cache(self.embed),
        )

        def embed(split: Split, positions: Sequence[int]) -> Tensor:
            if settings.fine_tune:
                return self.network.encoder.embed([inputs(split)[index] for index in positions])
            return torch.from_numpy(frozen(split)[positions]).to(self._cache.device)

        if isinstance(head, Standardising):
            head.standardise_on(frozen(corpus.train))
        if not settings.fine_tune:
            frozen(corpus.train), frozen(corpus.validation)  # Before the loop starts its clock.
        stage = make_stage(self.network, corpus, embed, settings)
        key = fingerprint(self._key, corpus.to_json(), settings.without_card().to_json())
        if settings.fine_tune:
            self._key = key
        state_file = self._states / f"{stage.label.lower()}-{key}.pt"
        self._history = run_stage(stage, state_file, settings.seed, self._cache)
        self.network.eval()


def save_network(backbone: Backbone, network: Network, folder: Path) -> None:
    """Into a checkpoint: the transformer in Hugging Face's format, and the other weights apart."""
    backbone.save(folder / _ENCODER_FOLDER)
    kept = {weights.data_ptr() for weights in backbone.model.state_dict().values()}
    state = network.state_dict().items()
    weights = {name: value for name, value in state if value.data_ptr() not in kept}
    torch.save(weights, folder / _OTHER_WEIGHTS)


def restore_network(build: Build, corpus: Corpus, settings: Settings, folder: Path) -> Model:
    """The reverse of `save_network`."""
    backbone = backbone_of(settings, str(folder.resolve() / _ENCODER_FOLDER), None)
    network = build(backbone, settings, corpus)
    weights = torch.load(folder / _OTHER_WEIGHTS, map_location="cpu", weights_only=True)
    network.load_state_dict(network.state_dict() | weights)
    return model_of(corpus, settings, backbone, network)


def model_of(corpus: Corpus, settings: Settings, backbone: Backbone, network: Network) -> Model:
    """A model whose features are this network's embeddings."""

    def extract(essays: Sequence[Prepared]) -> list[Embeddings]:
        with torch.no_grad(), mixed_precision(next(network.encoder.parameters()).device):
            return list(network.encoder.embed(_inputs(backbone, essays)).cpu().numpy())

    return Model(
        settings=settings, corpus=corpus, extract=extract, backbone=backbone, network=network
    )


def _inputs(backbone: Backbone, essays: Sequence[Prepared]) -> list[Inputs]:
    return [Inputs.of(essay, backbone.tokenize, backbone.windowing) for essay in essays]
