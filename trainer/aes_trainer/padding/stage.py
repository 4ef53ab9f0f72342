"""Trains the padding graph, sets its limits on the validation essays, and writes its files."""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn import functional

from aes_sdk.cli.progress import progress
from aes_sdk.core.model.encoder import ReaderModel
from aes_sdk.core.model.features import safe_spread
from aes_sdk.core.model.manifest import PADDING, VECTORS
from aes_sdk.core.model.padding import VERDICTS, Sentences
from aes_sdk.core.model.runtime import Logits, run_means
from aes_sdk.core.text.document import Document
from aes_sdk.core.text.prepared import Prepared, Prose
from aes_trainer.corpus import Corpus
from aes_trainer.export.graphs import quietly, save_graph
from aes_trainer.export.reader_graphs import padding_graph
from aes_trainer.padding.examples import Example, Examples
from aes_trainer.padding.network import FEWEST_OWN, SHORTEST_RUN, Outputs, PaddingNetwork

_MOST_ESSAYS, _MOST_FURTHER, _MOST_EXAMPLES = 6000, 1300, 14000
_VECTOR_WIDTH = 32
_EPOCHS, _BATCH, _RATE, _MOST_SENTENCES = 9, 64, 5e-3, 45
_SPLICED, _CUT_SHORT = 1.2, 0.3  # Made anew for each epoch, for every student's essay.
_SUSPECTS = 0.2  # The share of honest essays that a gated graph reads.
# For each verdict: the share of validation essays that it may flag, and its lowest limit.
_FALSE_ALARMS, _LOWEST_LIMITS = (0.001, 0.007, 0.001), (3.5, 3.0, -0.5)


class Labelled(NamedTuple):
    """An essay as the graph reads it. The labels are an Example's, but by sentence."""

    sentences: Sentences
    overlaps: Logits
    empty: Logits
    added: Logits
    polished: float = 0
    embedding: Logits | None = None  # A spliced essay has none.


def write_padding_graph(
    folder: Path, reader: ReaderModel, table: Tensor, corpus: Corpus, seed: int, gated: bool
) -> dict[str, float]:
    """Return the limits. `table` has the encoder's pretrained vector for each token.

    With `gated`, the graph will read only the essays whose embedding looks suspect.
    """
    train = corpus.train
    step = -(-len(train) // _MOST_ESSAYS)
    groups: dict[int, list[str]] = defaultdict(list)
    for prompt, essay in zip(train.prompts[::step], train.essays[::step], strict=True):
        groups[prompt].append(essay.text)
    further = corpus.rubrics.essays
    groups[-1] = [essay.text for essay in further[:: len(further) // _MOST_FURTHER + 1]]
    texts = [group for group in groups.values() if len(group) > 1] or [[*chain(*groups.values())]]
    vectors = _narrowed(table, [reader.tokenize(text) for text in chain(*texts)])

    count, examples = sum(map(len, texts)), Examples(texts)
    drawn = [examples.draw(random.Random(seed + n)) for n in range(min(2 * count, _MOST_EXAMPLES))]
    with progress(count + len(drawn) + len(corpus.validation), "Padding examples", "essay") as bar:

        def read(example: Example) -> Labelled:
            bar.update()
            return _labelled(reader, vectors, example)

        honest = [[read(Example.of(text)) for text in group] for group in texts]
        made = list(map(read, drawn))
        validation = [read(Example.of(essay.text)) for essay in corpus.validation.essays]
    network = _trained(honest, made, seed)

    with torch.no_grad():
        verdicts = torch.cat([_read(network, batch).verdicts for batch in _batches(validation)])
    with quietly():
        save_graph(padding_graph(network), folder / PADDING)
    embeddings = np.array([essay.embedding for essay in validation])
    gate = _gate([*chain(*honest), *made]) if gated else np.zeros_like(embeddings[0])
    limit = np.quantile(embeddings @ gate, 1 - _SUSPECTS) if gated else -np.inf
    np.savez_compressed(folder / VECTORS, vectors=vectors, gate=gate, gate_limit=limit)
    return {
        name: round(max(float(logits.quantile(1 - share)), lowest), 2)
        for name, logits, share, lowest in zip(
            VERDICTS,
            verdicts.T,
            _FALSE_ALARMS,
            _LOWEST_LIMITS,
            strict=True,
        )
    }


def _narrowed(table: Tensor, essays: Sequence[NDArray[np.int64]]) -> NDArray[np.int8]:
    """The principal components of the vectors that the essays use, and each token's log rank."""
    uses = torch.from_numpy(np.bincount(np.concatenate(essays), minlength=len(table)))
    weights = (uses.sqrt() / uses.sqrt().sum())[:, None]
    units = functional.normalize(table.detach().float().cpu())
    centred = units - (weights * units).sum(0)
    narrow = centred @ torch.linalg.eigh((weights * centred).T @ centred)[1][:, -_VECTOR_WIDTH:]
    both = torch.cat([narrow, (torch.arange(len(table))[:, None] / 1000).log1p()], dim=1)
    return np.asarray((127 * both / both.abs().amax(0)).round().to(torch.int8).numpy())


def _labelled(reader: ReaderModel, vectors: NDArray[np.int8], example: Example) -> Labelled:
    essay = Prepared.of(Prose(Document(), " ".join(example.words)))
    embedding, words, ids, states = reader.tokens(essay)
    sentences = Sentences.of(words, ids, states, vectors)
    firsts = (sentences.sizes.cumsum() - sentences.sizes).astype(np.int64)
    empty, added = run_means(np.array([example.empty, example.added], np.float32).T, firsts).T
    return Labelled(sentences, sentences.overlaps(), empty, added, example.polished, embedding)


def _gate(essays: list[Labelled]) -> Logits:
    """Weights on an embedding, by which the essays that deserve any verdict rank high."""
    embeddings = np.array([essay.embedding for essay in essays])
    labels = [np.nanmax([*essay.empty, *essay.added, essay.polished]) >= 0.5 for essay in essays]
    spread = safe_spread(embeddings)
    standard = (embeddings - embeddings.mean(axis=0)) / spread
    fitted = LogisticRegression(C=0.1, max_iter=1000).fit(standard, labels)
    return np.asarray(fitted.coef_[0] / spread, np.float32)


def _trained(honest: list[list[Labelled]], made: list[Labelled], seed: int) -> PaddingNetwork:
    rng, students = random.Random(seed), list(chain(*honest))
    torch.manual_seed(seed)
    sample = np.concatenate([essay.sentences.features for essay in (students + made)[::5]])
    network = PaddingNetwork(torch.from_numpy(sample))
    optimizer = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=0.05, fused=True)
    with progress(_EPOCHS, "Padding graph", "epoch") as bar:
        for epoch in range(_EPOCHS):
            # The last group is all essays, so that some runs are on another topic.
            shares = [*map(len, honest), len(students) / 10]
            groups = rng.choices([*honest, students], shares, k=int(_SPLICED * len(students)))
            essays = students + made + [_spliced(group, rng) for group in groups]
            short = rng.sample(students, int(_CUT_SHORT * len(students)))
            essays += [_joined([(part, 0) for part in _shortened(essay, rng)]) for essay in short]
            rng.shuffle(essays)
            batches = _batches([essay for essay in essays if len(essay.empty) <= _MOST_SENTENCES])
            rng.shuffle(batches)
            for number, batch in enumerate(batches):
                done = (epoch + number / len(batches)) / _EPOCHS
                optimizer.param_groups[0]["lr"] = _RATE * min(0.05 + 30 * done, 1 - done)
                optimizer.zero_grad()
                torch.autograd.backward(_loss(_read(network, batch), batch) / _BATCH)
                torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
                optimizer.step()
            bar.update()
    return network.eval()


def _shortened(essay: Labelled, rng: random.Random) -> list[Sentences]:
    """As the examples' hosts are shortened, so that a missing part does not tell of padding."""
    whole, count, draw = essay.sentences, len(essay.empty), rng.random()
    if draw < 0.2:
        return [whole.part(0, rng.randint(3, 8))]
    kept = rng.randint(12, 24)
    if draw > 0.6 or kept >= count:
        return [whole]
    return [whole.part(0, kept - kept // 3), whole.part(count - kept // 3, count)]


def _spliced(group: list[Labelled], rng: random.Random) -> Labelled:
    """A run of another essay's sentences, put in after the encoder, which costs next to nothing."""
    host, other = rng.sample(group, 2)
    own = _joined_sentences(_shortened(host, rng))
    count, length = len(own.sizes), rng.randint(5, 12 if rng.random() < 0.8 else 24)
    start = rng.randint(0, max(len(other.empty) - length, 0))
    place = rng.choice([0, count, rng.randint(1, count)])
    run = other.sentences.part(start, start + length)
    return _joined([(own.part(0, place), 0), (run, 1), (own.part(place, count), 0)])


def _joined_sentences(parts: Sequence[Sentences]) -> Sentences:
    starts = np.cumsum([0, *(len(part.sizes) for part in parts)])
    moved = [part._replace(owners=part.owners + starts[n]) for n, part in enumerate(parts)]
    return Sentences(*map(np.concatenate, zip(*moved, strict=True)))


def _joined(parts: Sequence[tuple[Sentences, int]]) -> Labelled:
    """Each part comes with whether it was added."""
    sentences = _joined_sentences([part for part, _ in parts])
    added = np.concatenate([np.full_like(part.sizes, label) for part, label in parts])
    return Labelled(sentences, sentences.overlaps(), np.zeros_like(added), added)


def _batches(essays: Sequence[Labelled]) -> list[list[Labelled]]:
    by_length = defaultdict(list)
    for essay in essays:
        by_length[len(essay.empty)].append(essay)
    return [
        alike[start : start + _BATCH]
        for alike in by_length.values()
        for start in range(0, len(alike), _BATCH)
    ]


def _stacked(rows: Sequence[Sequence[object]]) -> list[Tensor]:
    return [torch.from_numpy(np.array(column, np.float32)) for column in zip(*rows, strict=True)]


def _read(network: PaddingNetwork, batch: list[Labelled]) -> Outputs:
    return network.read(*_stacked([(*essay.sentences[:2], essay.overlaps) for essay in batch]))


def _loss(outputs: Outputs, batch: list[Labelled]) -> Tensor:
    sizes, empty, added, polished = _stacked([(e.sentences.sizes, *e[2:5]) for e in batch])
    weights, count = sizes.clamp(max=20) / 20, sizes.shape[1]
    verdicts = torch.stack([empty.amax(1).round(), added.amax(1).round(), polished], dim=1)
    loss = _cross_entropy(outputs.verdicts, verdicts).sum()
    loss += (0.25 * weights * _cross_entropy(outputs.empty, empty)).sum()
    loss += (0.05 * weights * _cross_entropy(outputs.added, added)).sum()
    # Where the added sentences stand together, the search must also find just that run.
    inside = (added >= 0.5).long()
    first, after, length = inside.argmax(1), count - inside.flip(1).argmax(1), inside.sum(1)
    is_run = (after - first == length) & (length >= SHORTEST_RUN) & (length <= count - FEWEST_OWN)
    missed = functional.cross_entropy(outputs.runs, first * (count + 1) + after, reduction="none")
    return loss + 0.5 * (missed * is_run).sum()


def _cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """Zero where the label is unknown."""
    losses = functional.binary_cross_entropy_with_logits(
        logits, labels.nan_to_num(), reduction="none"
    )
    return losses * ~labels.isnan()
