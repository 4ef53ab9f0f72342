"""Trains an encoder and its head: language or distillation if asked for, then scores."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from aes_sdk.cli.terminal import warn
from aes_sdk.core.errors import TrainingError
from aes_sdk.core.model.encoder import Embeddings, Inputs
from aes_sdk.core.text.admission import normalise
from aes_sdk.core.text.prepared import Prepared
from aes_trainer.corpus import Corpus, Split
from aes_trainer.feature_cache import FeatureCache, fingerprint
from aes_trainer.languages import language_warning
from aes_trainer.model import Fitted, Model
from aes_trainer.neural.backbone import Backbone, backbone_of, load_backbone
from aes_trainer.neural.heads import Standardising
from aes_trainer.neural.language_stage import LanguageTask, language_stage
from aes_trainer.neural.loop import History, Stage, mixed_precision, run_stage
from aes_trainer.neural.network import Network, TransformerEncoder
from aes_trainer.neural.pruning import check_prunable, narrow_feed_forward
from aes_trainer.neural.scoring_stage import Embed
from aes_trainer.settings import Settings
from aes_trainer.student.network import StudentEncoder
from aes_trainer.student.stage import distillation_stage
from aes_trainer.student.teacher import Teacher

_LANGUAGE_RATE, _MENDING_RATE = 4e-4, 2e-4
_PRUNING_BATCHES, _MENDING_SHARE = 16, 0.2
_PROBES = 20  # Essays on which a teacher's tokenizer is compared with the student's.
_ENCODER_FOLDER, _OWN_WEIGHTS = "encoder", "head.pt"

# A method's untrained network.
Build = Callable[[Backbone, Settings, Corpus], Network]


class NeuralRun:
    """One network on its way through the stages, each of which resumes where it stopped."""

    def __init__(
        self, build: Build, corpus: Corpus, settings: Settings, cache: FeatureCache, states: Path
    ) -> None:
        """`states` is the folder for the stages' weights."""
        self.corpus, self._cache, self._states = corpus, cache, states
        self._elapsed, self._history = 0.0, History([], [], 0.0)
        self._teacher = Teacher(settings.teacher) if settings.teacher else None
        if self._teacher:  # What binds a model binds its student.
            settings = replace(settings, terms=settings.terms or self._teacher.terms)
        wanted = settings.encoder, settings.layers, settings.window, settings.truncates
        trains = settings.fine_tune or settings.language_steps or settings.teacher
        self.backbone: Backbone = (
            backbone_of(settings, settings.encoder, settings.layers)
            if trains
            else cache.load_once(load_backbone, *wanted, settings.seed)
        )
        self.settings = replace(settings, window=self.backbone.windowing.size)
        if warning := language_warning(corpus.train.essays, self.backbone, settings.encoder):
            warn(warning)
        if settings.feed_forward:
            check_prunable(self.backbone.model, settings.feed_forward)
        self.network = build(self.backbone, settings, corpus).to(cache.device)
        # Stands for what the encoder computes now, and grows with each stage that trains it.
        self._key = fingerprint(self.backbone.weights_hash, self.settings.window, settings.pooling)
        if settings.pooling == "pooled":  # It may have a pooler of its own, drawn by the seed.
            self._key = fingerprint(self._key, settings.seed, settings.method)

    def fitted(self) -> Fitted:
        """The model as it is now."""
        model = model_of(self.corpus, self.settings, self.backbone, self.network)
        model = replace(model, history=self._history.figures)
        return Fitted(model, self._key, self._cache, self._history.seconds)

    def embed(self, split: Split) -> Embeddings:
        """What the encoder now makes of each essay."""
        return self.fitted().embed(split)

    def learn_language(self) -> None:
        """Run the language stage or distillation, if the settings ask for either."""
        split, encoder = self.corpus.train, self.network.encoder
        if not encoder.signals:
            return
        texts = [essay.prose.text for essay in split.essays]
        task = LanguageTask(
            texts, split.scores, split.standing(), self.backbone.tokenize, self.backbone.windowing
        )
        # The whole texts, so that saved work outlives a change in what counts as prose.
        depends_on = list(map(normalise, split.texts)), split.to_json()[1:]
        if isinstance(encoder, StudentEncoder):
            self._distil(encoder, task, depends_on)
        elif isinstance(encoder, TransformerEncoder):
            self._teach_transformer(encoder, task, depends_on)

    def _distil(self, student: StudentEncoder, task: LanguageTask, data: Sequence[object]) -> None:
        settings, essays = self.settings, self.corpus.train.essays
        teacher, steps = self._teacher, settings.distil_steps
        assert teacher is not None
        sample = " ".join(essay.text for essay in essays[:_PROBES])
        if not np.array_equal(teacher.tokenize(sample), self.backbone.tokenize(sample)):
            raise TrainingError(
                f"The teacher {settings.teacher} and the encoder {settings.encoder} cut text into "
                "different tokens. Give --encoder the one that the teacher was made from."
            )
        stage = distillation_stage(student, teacher, teacher.read(essays, self._cache), task, steps)
        self._run(stage, True, *data, teacher.model_id, steps, settings.seed)

    def _teach_transformer(
        self, encoder: TransformerEncoder, task: LanguageTask, data: Sequence[object]
    ) -> None:
        assert encoder.probe is not None
        settings, steps = self.settings, self.settings.language_steps
        stage = language_stage(encoder.transformer, encoder.probe, task, steps, _LANGUAGE_RATE)
        self._run(stage, True, *data, steps, settings.seed)
        if width := settings.feed_forward:
            rng = random.Random(settings.seed)
            samples = [task.batch(rng)[0] for _ in range(_PRUNING_BATCHES)]
            narrow_feed_forward(encoder.transformer, width, samples)
            steps = math.ceil(steps * _MENDING_SHARE)
            stage = language_stage(encoder.transformer, encoder.probe, task, steps, _MENDING_RATE)
            self._run(replace(stage, label="Mending"), True, width)

    def learn_scores(self, make_stage: Callable[[Network, Corpus, Embed, Settings], Stage]) -> None:
        """Train the head, and the encoder too when fine-tuning."""
        corpus, settings, head = self.corpus, self.settings, self.network.head
        inputs, frozen = (
            cache(lambda split: _inputs(self.backbone, split.essays)),
            cache(self.embed),
        )

        def embed(split: Split, positions: Sequence[int]) -> Tensor:
            if settings.fine_tune:
                return self.network.encoder.embed([inputs(split)[at] for at in positions])
            return torch.from_numpy(frozen(split)[positions]).to(self._cache.device)

        if isinstance(head, Standardising):
            head.standardise_on(frozen(corpus.train))
        if not settings.fine_tune:
            frozen(corpus.train), frozen(corpus.validation)  # Before the loop starts its clock.
        stage = make_stage(self.network, corpus, embed, settings)
        depends_on = corpus.to_json(), settings.without_card().to_json()
        self._history = self._run(stage, settings.fine_tune, *depends_on)
        self.network.eval()

    def _run(self, stage: Stage, trains_encoder: bool, *depends_on: object) -> History:
        key = fingerprint(self._key, *depends_on)
        if trains_encoder:
            self._key = key
        state_file = self._states / f"{stage.label.lower()}-{key}.pt"
        history = run_stage(stage, state_file, self.settings.seed, self._cache)
        before, self._elapsed = self._elapsed, self._elapsed + history.elapsed
        return history._replace(seconds=[before + seconds for seconds in history.seconds])


def save_network(backbone: Backbone, network: Network, folder: Path) -> None:
    """Into a checkpoint: the transformer as Hugging Face keeps it, and our own weights apart."""
    backbone.save(folder / _ENCODER_FOLDER)
    kept = {weights.data_ptr() for weights in backbone.model.state_dict().values()}
    own = network.state_dict().items()
    weights = {name: value for name, value in own if value.data_ptr() not in kept}
    torch.save(weights, folder / _OWN_WEIGHTS)


def restore_network(build: Build, corpus: Corpus, settings: Settings, folder: Path) -> Model:
    """The reverse of `save_network`."""
    backbone = backbone_of(settings, str(folder.resolve() / _ENCODER_FOLDER), None)
    network = build(backbone, settings, corpus)
    weights = torch.load(folder / _OWN_WEIGHTS, map_location="cpu", weights_only=True)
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
