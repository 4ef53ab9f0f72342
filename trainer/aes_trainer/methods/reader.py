"""The method of the shipped models: a small reader, trained on labels and perhaps on a tutor."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import nn

from aes_sdk.cli.terminal import warn
from aes_sdk.core.errors import InputError, TrainingError
from aes_sdk.core.model.encoder import Inputs
from aes_sdk.core.model.features import SURFACE_SIZE, safe_spread
from aes_sdk.core.system.files import file_hash
from aes_trainer.corpus import Corpus
from aes_trainer.feature_cache import FeatureCache, fingerprint
from aes_trainer.languages import foreign_essays
from aes_trainer.model import Fitted, Model
from aes_trainer.neural.backbone import Backbone, backbone_of, load_backbone
from aes_trainer.neural.loop import run_stage
from aes_trainer.neural.narrowed_table import NarrowedTable
from aes_trainer.neural.network import Network
from aes_trainer.neural.pruning import check_prunable, narrow_feed_forward
from aes_trainer.neural.run import model_of, restore_network
from aes_trainer.reader.batches import Batches
from aes_trainer.reader.data import load_training_data
from aes_trainer.reader.network import CONVOLUTIONAL, TRANSFORMER, TUTOR, Reader, signal_weights
from aes_trainer.reader.sampling import ExampleSampler
from aes_trainer.reader.stage import reading_stage
from aes_trainer.reader.window_readers import Convolutions, Transformer
from aes_trainer.settings import ENCODER, READING, Given, Settings

SUMMARY = (
    "It reads an essay once, for its merit, the parts of its argument and\n"
    "any padding, and scores it by a fit to graded reference essays."
)
SETTINGS: tuple[str, ...] = (
    *ENCODER, *READING, "feed_forward", "batch_size", "learning_rate", "scoring", "voters",
)  # fmt: skip

_TUTOR_WINDOW, _TUTOR_RATE = 256, 5e-5
_SAMPLE = 1500  # Essays from which the surface features' spread and the commonest tokens are taken.
_PRUNING_WINDOWS = 400


def defaults(given: Given) -> Given:
    """A convolution's cost is linear, so one window can hold all but the longest essays."""
    common: Given = {"reading_steps": 1000, "batch_size": 16, "learning_rate": 3e-4}
    if given.get("tutor"):
        common["tutor_steps"] = 1000
    return common | ({"window": 2048, "learning_rate": 4e-3} if given.get("convolutions") else {})


def fit(corpus: Corpus, settings: Settings, cache: FeatureCache, states: Path) -> Fitted:
    """Train the tutor first, if there is one. Readers with one tutor can share a checkpoint."""
    if foreign_essays(corpus.train.essays):
        warn("The method reader is made for English: its phrases and its dictionary are English.")
    backbone = backbone_of(settings, settings.encoder, settings.layers)
    _check(backbone, settings)
    settings = replace(settings, window=backbone.windowing.size)
    key = fingerprint(corpus.to_json(), _file_hashes(settings), settings.batch_size, settings.seed)
    sampler = ExampleSampler(load_training_data(corpus, settings))
    # cuDNN's attention rebuilds its kernels for each new shape, which takes longer than a step.
    torch.backends.cuda.enable_cudnn_sdp(False)

    def train(
        name: str, backbones: list[Backbone], readers: list[Reader], steps: int, rate: float
    ) -> float:
        """Train the first reader. A second is its tutor."""
        seed = settings.seed
        batches = Batches(sampler, backbones, settings.batch_size, steps, f"{seed}/{name}")
        _standardise(readers[0].to(cache.device), backbones[0], corpus)
        stage = reading_stage(name, readers[0], next(iter(readers[1:]), None), batches, steps, rate)
        return run_stage(stage, states / f"{name.lower()}-{key}.pt", seed, cache).elapsed

    backbones, readers, seconds = [], [], 0.0
    if settings.tutor:
        large = load_backbone(settings.tutor, None, 0, seed=settings.seed)
        size = min(large.windowing.size, _TUTOR_WINDOW)
        backbones = [replace(large, windowing=replace(large.windowing, size=size))]
        readers = [_reader(backbones[0], settings, corpus, is_tutor=True)]
        key = fingerprint(key, large.weights_hash, settings.tutor_steps)
        seconds = train("Tutor", backbones, readers, settings.tutor_steps, _TUTOR_RATE)
    key = fingerprint(key, backbone.weights_hash, settings.without_card().to_json())
    if settings.feed_forward:
        _prune(backbone, corpus, settings, cache.device)
    network = _network(backbone, settings, corpus)
    assert isinstance(network.encoder, Reader)
    backbones, readers = [backbone, *backbones], [network.encoder, *readers]
    seconds += train("Reading", backbones, readers, settings.reading_steps, settings.learning_rate)
    return Fitted(
        _with_facts(model_of(corpus, settings, backbone, network.eval())), key, cache, [seconds]
    )


def restore(corpus: Corpus, settings: Settings, folder: Path) -> Model:
    """The tutor is not needed, and is not saved."""
    return _with_facts(restore_network(_network, corpus, settings, folder))


class _Judgements(nn.Module):
    """Merit and language are among the signals."""

    columns: torch.Tensor

    def __init__(self, signals: tuple[str, ...]) -> None:
        super().__init__()
        columns = [SURFACE_SIZE + signals.index(name) for name in ("merit", "language")]
        self.register_buffer("columns", torch.tensor(columns))

    def forward(self, embeddings: torch.Tensor) -> torch.Tensor:
        return embeddings[:, self.columns]


def _network(backbone: Backbone, settings: Settings, corpus: Corpus) -> Network:
    reader = _reader(backbone, settings, corpus, is_tutor=False)
    return Network(reader, _Judgements(reader.signals)).eval()


def _reader(backbone: Backbone, settings: Settings, corpus: Corpus, is_tutor: bool) -> Reader:
    torch.manual_seed(settings.seed)
    spread = float(corpus.train.scores.std())
    signals = signal_weights(corpus.rubrics.names, bool(settings.parts), spread)
    if settings.convolutions and not is_tutor:
        table = backbone.model.get_input_embeddings().weight.detach()
        return Reader(Convolutions(table), backbone.windowing, CONVOLUTIONAL, signals)
    sizes = TUTOR if is_tutor else TRANSFORMER
    return Reader(Transformer(backbone.model, is_tutor), backbone.windowing, sizes, signals)


def _with_facts(model: Model) -> Model:
    settings = model.settings
    reading = f"{settings.reading_steps:,} steps of {settings.batch_size}, seed {settings.seed}"
    if settings.feed_forward:
        reading += f", with feed-forward blocks narrowed to {settings.feed_forward} neurons"
    facts = {"Reading stage": reading}
    if settings.tutor:
        facts["Tutor"] = f"{Path(settings.tutor).name}, {settings.tutor_steps:,} steps"
    return replace(model, facts=facts)


def _check(backbone: Backbone, settings: Settings) -> None:
    words = "One essay's words, read (apart) or together."
    apart = np.concatenate([backbone.tokenize(" " + word) for word in words.split()])
    if not np.array_equal(apart, backbone.tokenize(words)):
        raise TrainingError(
            f"The method reader needs an encoder that cuts each word into tokens on its own, as "
            f"BERT and MiniLM do. {settings.encoder} does not: give it as --tutor instead."
        )
    if settings.feed_forward:
        check_prunable(backbone.model, settings.feed_forward)


def _file_hashes(settings: Settings) -> list[str]:
    try:
        paths = settings.unscored, settings.parts, settings.corrections
        return [path and file_hash(Path(path)) for path in paths]
    except OSError as error:
        raise InputError(
            f"Cannot read {error.filename}: {error.strerror}. Check the path."
        ) from error


def _sample(backbone: Backbone, corpus: Corpus) -> list[Inputs]:
    essays = corpus.train.essays[:: -(-len(corpus.train) // _SAMPLE)]
    return [Inputs.of(essay, backbone.tokenize, backbone.windowing) for essay in essays]


def _standardise(reader: Reader, backbone: Backbone, corpus: Corpus) -> None:
    sample = _sample(backbone, corpus)
    surface = np.array([essay.surface for essay in sample])
    reader.essay.centre.copy_(torch.from_numpy(surface.mean(axis=0)))
    reader.essay.spread.copy_(torch.from_numpy(safe_spread(surface)))
    if isinstance(table := getattr(reader.windows.reader, "table", None), NarrowedTable):
        ids = np.concatenate([window for essay in sample for window in essay.windows])
        table.select_frequent(torch.from_numpy(ids).bincount().to(table.own_row.device))


def _prune(backbone: Backbone, corpus: Corpus, settings: Settings, device: torch.device) -> None:
    windows = [window for essay in _sample(backbone, corpus) for window in essay.windows]
    chosen = random.Random(settings.seed).choices(windows, k=_PRUNING_WINDOWS)
    samples = [torch.from_numpy(window)[None] for window in chosen]
    narrow_feed_forward(backbone.model.to(device), settings.feed_forward, samples)
