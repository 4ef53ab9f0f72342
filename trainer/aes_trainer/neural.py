"""Trains an encoder and its head: language or distillation if asked for, then pairs or classes."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from aes_sdk.errors import TrainingError
from aes_sdk.model.encoder import Embeddings, Inputs
from aes_sdk.text.prepared import Prepared
from aes_trainer.backbone import Backbone, backbone_of, load_backbone
from aes_trainer.corpus import Corpus, Split
from aes_trainer.feature_cache import Extractor, FeatureCache, fingerprint
from aes_trainer.heads import MeritHead, Standardising
from aes_trainer.instance import instance_stage
from aes_trainer.labels import label
from aes_trainer.language import LanguageTask, language_stage
from aes_trainer.loop import History, Stage, mixed_precision, run_stage
from aes_trainer.network import TransformerEncoder, new_network
from aes_trainer.pairs import fit_language_output, pair_stage
from aes_trainer.pruning import check_prunable, narrow_feed_forward
from aes_trainer.settings import Settings
from aes_trainer.student.network import StudentEncoder
from aes_trainer.student.stage import distillation_stage
from aes_trainer.student.teacher import Teacher

_LANGUAGE_RATE, _MENDING_RATE = 4e-4, 2e-4
_PRUNING_BATCHES, _MENDING_SHARE = 16, 0.2
_PROBES = 20  # Essays on which a teacher's tokenizer is compared with the student's.


class NeuralRun:
    def __init__(
        self, corpus: Corpus, settings: Settings, cache: FeatureCache, states: Path
    ) -> None:
        """`states` is the folder for the stages' weights."""
        self.corpus, self._cache, self._states = corpus, cache, states
        self._elapsed = 0.0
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
        if settings.feed_forward:
            check_prunable(self.backbone.model, settings.feed_forward)
        classes = label(corpus, settings.bins)[0].count if settings.method == "instance" else 0
        self.network = new_network(self.backbone, settings, classes).to(cache.device)
        # Stands for what the encoder computes now, and grows with each stage that trains it.
        self._key = fingerprint(self.backbone.weights_hash, self.settings.window, settings.pooling)
        if settings.pooling == "pooled":  # It may have a pooler of its own, drawn by the seed.
            self._key = fingerprint(self._key, settings.seed, settings.method)

    @property
    def extractor(self) -> Extractor:
        def compute(essays: Sequence[Prepared]) -> list[Embeddings]:
            with torch.no_grad(), mixed_precision(self._cache.device):
                return list(self.network.encoder.embed(self._inputs(essays)).cpu().numpy())

        return Extractor(self._key, compute)

    def learn_language(self) -> None:
        split, encoder = self.corpus.train, self.network.encoder
        if not encoder.signals:
            return
        texts = [essay.prose.text for essay in split.essays]
        task = LanguageTask(
            texts, split.scores, split.standing(), self.backbone.tokenize, self.backbone.windowing
        )
        depends_on = texts, split.to_json()[1:]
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

    def learn_scores(self) -> History:
        corpus, settings, head = self.corpus, self.settings, self.network.head
        inputs, frozen = cache(lambda split: self._inputs(split.essays)), cache(self._embed)

        def embed(split: Split, positions: Sequence[int]) -> Tensor:
            if settings.fine_tune:
                return self.network.encoder.embed([inputs(split)[at] for at in positions])
            return torch.from_numpy(frozen(split)[positions]).to(self._cache.device)

        if isinstance(head, Standardising):
            head.standardise_on(frozen(corpus.train))
        if not settings.fine_tune:
            frozen(corpus.train), frozen(corpus.validation)  # Before the loop starts its clock.
        make_stage = pair_stage if settings.method == "similarity" else instance_stage
        stage = make_stage(self.network, corpus, embed, settings)
        depends_on = corpus.to_json(), settings.without_card().to_json()
        history = self._run(stage, settings.fine_tune, *depends_on)
        self.network.eval()
        if isinstance(head, MeritHead):
            fit_language_output(head.cpu(), self._embed(corpus.train), corpus.train)
        return history

    def _run(self, stage: Stage, trains_encoder: bool, *depends_on: object) -> History:
        key = fingerprint(self._key, *depends_on)
        if trains_encoder:
            self._key = key
        state_file = self._states / f"{stage.label.lower()}-{key}.pt"
        history = run_stage(stage, state_file, self.settings.seed, self._cache)
        before, self._elapsed = self._elapsed, self._elapsed + history.elapsed
        return history._replace(seconds=[before + seconds for seconds in history.seconds])

    def _inputs(self, essays: Sequence[Prepared]) -> list[Inputs]:
        return [Inputs.of(e, self.backbone.tokenize, self.backbone.windowing) for e in essays]

    def _embed(self, split: Split) -> Embeddings:
        return np.array(self._cache.features(self.extractor, split.essays))
