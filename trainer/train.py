"""A training run from corpus to checkpoint: the language stage, embedding, then pairs."""

import math
import random
from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
import torch
from torch import Tensor

from aes_sdk.files import atomic_path
from aes_sdk.model.encoder import Embeddings, Inputs
from aes_sdk.text.normalise import normalise
from aes_sdk.text.tokens import load_tokenizer
from trainer.backbone import load_backbone
from trainer.checkpoint import Checkpoint, Trained, fingerprint, new_network
from trainer.corpus import Corpus, Split
from trainer.language import LanguageTask, language_stage
from trainer.loop import UNREADABLE, Stage, mixed_precision, progress, run_stage
from trainer.pairs import fit_language_output, pair_stage
from trainer.pruning import check_prunable, narrow_feed_forward
from trainer.settings import Settings

_ESSAYS_IN_A_CHUNK = 100
_LANGUAGE_RATE, _MENDING_RATE = 4e-4, 2e-4
_PRUNING_BATCHES, _MENDING_SHARE = 16, 0.2


def train(
    corpus: Corpus, settings: Settings, checkpoint: Checkpoint, device: torch.device
) -> Trained:
    if len(corpus.prompts) == 1:
        settings = replace(settings, pairing="standard")
    return _Run(corpus, settings, checkpoint, device).finish()


class _Run:
    def __init__(
        self, corpus: Corpus, settings: Settings, checkpoint: Checkpoint, device: torch.device
    ) -> None:
        self.corpus, self.settings, self.checkpoint = corpus, settings, checkpoint
        self.device = device
        torch.manual_seed(settings.seed)  # Loading draws any weights that the files lack.
        self.backbone = load_backbone(settings.encoder, settings.layers, settings.window)
        if settings.feed_forward:
            check_prunable(self.backbone.model, settings.feed_forward)
        self.tokenize = load_tokenizer(self.backbone.tokenizer_json)
        # Stands for the encoder's weights as they are now, and grows with each stage.
        self.key = fingerprint(self.backbone.weights_hash(), settings.window)
        self.network = new_network(self.backbone, settings).to(device)
        checkpoint.begin()

    def finish(self) -> Trained:
        corpus, settings, head = self.corpus, self.settings, self.network.head
        if settings.language_steps:
            self._learn_language()
        splits = corpus.train, corpus.validation
        inputs = {split: self._inputs(split) for split in splits}
        embeddings = self._embed(inputs)
        head.standardise_on(embeddings[corpus.train])

        def embed(split: Split, positions: Sequence[int]) -> Tensor:
            if not settings.fine_tune:
                return torch.from_numpy(embeddings[split][positions]).to(self.device)
            return self.network.encoder.embed([inputs[split][at] for at in positions])

        stage = pair_stage(self.network, corpus, embed, settings)
        history = self._run(stage, corpus.to_json(), asdict(settings.without_card()))
        self.network.eval()
        if settings.fine_tune:
            embeddings = self._embed(inputs)
        self.network.cpu()
        fit_language_output(head, embeddings[corpus.train], corpus.train)
        final = embeddings.values()
        trained = Trained(settings, corpus, self.backbone, self.network, history, *final)
        self.checkpoint.save(trained, self.key)
        return trained

    def _learn_language(self) -> None:
        split, encoder, steps = (
            self.corpus.train,
            self.network.encoder,
            self.settings.language_steps,
        )
        assert encoder.probe is not None
        texts = [normalise(text) for text in split.texts]
        task = LanguageTask(
            texts, split.scores, split.standing(), self.tokenize, self.backbone.windowing
        )
        stage = language_stage(encoder.transformer, encoder.probe, task, steps, _LANGUAGE_RATE)
        self._run(stage, texts, split.to_json()[1:], steps, self.settings.seed)
        if width := self.settings.feed_forward:
            rng = random.Random(self.settings.seed)
            samples = [task.batch(rng)[0] for _ in range(_PRUNING_BATCHES)]
            narrow_feed_forward(encoder.transformer, width, samples)
            steps = math.ceil(steps * _MENDING_SHARE)
            stage = language_stage(encoder.transformer, encoder.probe, task, steps, _MENDING_RATE)
            self._run(replace(stage, label="Mending"), width)

    def _run(self, stage: Stage, *depends_on: object) -> list[float]:
        self.key = fingerprint(self.key, *depends_on)
        state_file = self.checkpoint.work_file(f"{stage.label.lower()}-{self.key}.pt")
        return run_stage(stage, state_file, self.settings.seed, self.device)

    def _inputs(self, split: Split) -> list[Inputs]:
        return [Inputs.of(essay, self.tokenize, self.backbone.windowing) for essay in split.essays]

    def _embed(self, inputs: dict[Split, list[Inputs]]) -> dict[Split, Embeddings]:
        embedded = {}
        with progress(sum(map(len, inputs.values())), "Embedding", "essay") as bar:
            for split, essays in inputs.items():
                chunks = []
                for start in range(0, len(essays), _ESSAYS_IN_A_CHUNK):
                    chunks.append(self._embed_chunk(essays[start : start + _ESSAYS_IN_A_CHUNK]))
                    bar.update(len(chunks[-1]))
                embedded[split] = np.concatenate(chunks)
        return embedded

    def _embed_chunk(self, essays: list[Inputs]) -> Embeddings:
        content = [([w.tolist() for w in e.windows], e.surface.tolist()) for e in essays]
        path = self.checkpoint.work_file(f"embeddings-{fingerprint(self.key, content)}.npy")
        try:
            return np.asarray(np.load(path))
        except UNREADABLE:
            with torch.no_grad(), mixed_precision(self.device):
                chunk = self.network.encoder.embed(essays).cpu().numpy()
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            np.save(file, chunk)
        return chunk
