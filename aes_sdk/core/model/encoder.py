"""The models that are an encoder: the methods `similarity` and `reader`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from aes_sdk.core.errors import BundleError
from aes_sdk.core.model.cuda import BatchedEncoder, open_cuda
from aes_sdk.core.model.features import SURFACE_SIZE, Embeddings, surface_features
from aes_sdk.core.model.manifest import ENCODER, ESSAY, HEAD, PADDING, PARTS, TOKENIZER, Manifest
from aes_sdk.core.model.padding import PaddingGraph, Verdicts, padding_words
from aes_sdk.core.model.parts import Part, predict_parts
from aes_sdk.core.model.runtime import Outputs, Session, Windowing, Words, load_tokenizer
from aes_sdk.core.scale import Floats
from aes_sdk.core.system.threads import ONE_THREAD, Workers, lazy
from aes_sdk.core.text.prepared import Ids, Prepared, Range, Tokenize
from aes_sdk.core.text.words import Memo

MISTAKES = ("grammar", "spelling", "punctuation")
PROBES = (*MISTAKES, "order", "quality", "padding")  # The last values of a reader's token states.
_PADDED_TOKENS = 1  # With fewer expected padding tokens, the tokens' logits are not searched.
# With fewer words beside its padding, an essay may just be unlike any that the model has seen.
_FEWEST_LEFT = 15


class Predictions(NamedTuple):
    """Each list is in the order of the text."""

    parts: Sequence[Part] = ()
    # Sentences that may say nothing: too few or too doubtful for padding, and no cause for praise.
    empty: Sequence[Range] = ()


class Encoded(NamedTuple):
    """An essay after the encoder's pass."""

    essay: Prepared  # As it is scored: without its padding, unless too little would be left.
    embedding: Embeddings
    has_padding: bool = False
    predictions: Predictions = Predictions()  # Empty unless they were asked for.
    verdicts: Verdicts = Verdicts()


@dataclass(frozen=True)
class Inputs:
    """What the network is given for one essay."""

    windows: list[Ids]
    surface: Floats

    @classmethod
    def of(cls, essay: Prepared, tokenize: Tokenize, windowing: Windowing) -> "Inputs":
        """Tokenize the essay, and cut it into windows."""
        ids = essay.token_ids(tokenize)
        return cls(windowing.split(ids), surface_features(essay, len(ids)))

    @property
    def shares(self) -> Floats:
        """Each window's weight in the essay's mean."""
        lengths = np.array([len(window) for window in self.windows], dtype=np.float64)
        return np.asarray(lengths / lengths.sum())

    def pooled(self, windows: Sequence[Outputs]) -> Embeddings:
        """The surface features, then the mean of the windows' vectors."""
        vectors = [outputs[0] for outputs in windows]
        mean = vectors[0] if len(vectors) == 1 else (vectors * self.shares[:, None]).sum(axis=0)
        return np.concatenate([self.surface, mean], dtype=np.float32)


class Encoder:
    """A bundle's tokenizer and encoder graph, on the CPU or a GPU."""

    classes = None

    def __init__(self, folder: Path, manifest: Manifest, device: str) -> None:
        assert manifest.windowing is not None
        try:
            self.tokenize = load_tokenizer((folder / TOKENIZER).read_text(encoding="utf-8"))
        except Exception as error:  # tokenizers raises plain Exception.
            raise BundleError(
                f"Cannot load {folder / TOKENIZER}: {error} Upgrade tokenizers."
            ) from error
        self.windowing, self._device = manifest.windowing, device
        self._cpu = Session(folder / ENCODER)
        self._cuda = open_cuda(folder / ENCODER, device)

    @property
    def provider(self) -> str:
        """The onnxruntime provider that is really in use."""
        return (self._gpu.session if self._gpu else self._cpu).provider

    @property
    def batches(self) -> bool:
        """Whether many essays should reach `embed_all` at once."""
        return self._gpu is not None

    @property
    def _gpu(self) -> BatchedEncoder | None:
        """With "auto", a forked child carries on with the CPU."""
        lost = self._cuda and self._cuda.inherited and self._device == "auto"
        return None if lost else self._cuda

    def embed_all(self, essays: Sequence[Prepared], workers: Workers) -> list[Embeddings]:
        """An embedding for each essay. The workers share the windows."""
        return [inputs.pooled(windows) for inputs, windows in self._run_all(essays, workers)]

    def run(self, window: Ids) -> Outputs:
        """The graph's outputs for one window, on the CPU."""
        # One window to a run: dynamic int8 would make it depend on its batch mates and padding.
        ids = window[None]
        mask = np.ones_like(ids) if self._cpu.takes_padding else ids
        return [output[0] for output in self._cpu.run(input_ids=ids, attention_mask=mask)]

    def _run_all(
        self, essays: Sequence[Prepared], workers: Workers
    ) -> list[tuple[Inputs, list[Outputs]]]:
        """Each essay's inputs, and the graph's outputs for each of its windows."""
        every = [Inputs.of(essay, self.tokenize, self.windowing) for essay in essays]
        windows, gpu = [window for inputs in every for window in inputs.windows], self._gpu
        outputs = iter(gpu.run(windows) if gpu else workers.map(self.run, windows))
        return [(inputs, [next(outputs) for _ in inputs.windows]) for inputs in every]


class SimilarityModel(Encoder):
    """An encoder, and a head that was trained on pairs of essays."""

    FILES: ClassVar[tuple[str, ...]] = (ENCODER, HEAD, TOKENIZER)

    def __init__(self, folder: Path, manifest: Manifest, device: str, trust_pickle: bool) -> None:
        super().__init__(folder, manifest, device)
        self._head = Session(folder / HEAD)

    def judge(self, embeddings: Embeddings) -> Floats:
        """The head's two numbers for each essay."""
        return np.asarray(self._head.run(embeddings=embeddings)[0], dtype=np.float64)


class _Pass(NamedTuple):
    """What a reader's graphs give for one essay."""

    embedding: Embeddings
    states: Embeddings  # A row for each token.
    padding: Embeddings  # A logit for each token.


class ReaderModel(Encoder):
    """One pass gives an essay's embedding, padding and parts.

    The encoder reads each window, and a small recurrent graph then reads all tokens in order.
    """

    FILES: ClassVar[tuple[str, ...]] = (ENCODER, ESSAY, PARTS, TOKENIZER)

    def __init__(self, folder: Path, manifest: Manifest, device: str, trust_pickle: bool) -> None:
        super().__init__(folder, manifest, device)
        self._essay = Session(folder / ESSAY)
        self._parts_graph = (folder / PARTS).read_bytes() if manifest.has_parts else None
        # Old bundles have none, and an export trains it with this model.
        self._graph = PaddingGraph(folder, manifest.limits) if PADDING in manifest.files else None
        column = {name: index for index, name in enumerate(manifest.signals, SURFACE_SIZE)}
        self._judgements, self._padding = [column["merit"], column["language"]], column["padding"]
        self._token_counts = Memo(lambda word: np.int32(len(self.tokenize(word))).tobytes())

    def embed_all(self, essays: Sequence[Prepared], workers: Workers) -> list[Embeddings]:
        """The surface features, the signals, and the mean of the windows' vectors."""
        return [read.embedding for read in self._read(essays, workers)]

    def judge(self, embeddings: Embeddings) -> Floats:
        """Both are among the signals."""
        return embeddings.take(self._judgements, axis=1).astype(np.float64)

    def encode(self, essays: Sequence[Prepared], workers: Workers, predict: bool) -> list[Encoded]:
        """An essay that has padding is read a second time, without it."""
        every = zip(essays, self._read(essays, workers), strict=True)
        return [self._encode(essay, read, workers, predict) for essay, read in every]

    def tokens(self, essay: Prepared) -> tuple[Embeddings, Words, Ids, Embeddings]:
        """An essay's embedding and words, and its tokens' ids and states, for training."""
        (read,) = self._read([essay], ONE_THREAD)
        return read.embedding, self._words(essay, read), essay.token_ids(self.tokenize), read.states

    def _encode(self, essay: Prepared, read: _Pass, workers: Workers, predict: bool) -> Encoded:
        is_suspect = self._graph is not None and self._graph.suspects(read.embedding)
        has_nonsense = read.embedding[self._padding] * len(read.states) >= _PADDED_TOKENS
        if not (is_suspect or has_nonsense or predict):
            return Encoded(essay, read.embedding)

        words, verdicts = self._words(essay, read), Verdicts()
        cut = doubtful = np.zeros(len(words.written), bool)
        if self._graph and (is_suspect or predict):
            found = self._graph.find(words, essay.token_ids(self.tokenize), read.states)
            doubtful = found.doubtful
            if is_suspect:  # Or else `explain` would give another result than `score`.
                cut, verdicts = found.cut, found.verdicts
        if has_nonsense:
            cut = cut | padding_words(words, words.means(read.padding))

        rest = essay.without_padding(words.ranges(cut)) if cut.any() else None
        if rest and len(rest.words) >= _FEWEST_LEFT:
            essay, read = rest, self._read([rest], workers)[0]
            words, doubtful = self._words(essay, read), doubtful[~cut]
        predictions = Predictions()
        if predict:
            predictions = Predictions(self._find_parts(essay, read, words), words.ranges(doubtful))
        has_padding = verdicts.is_padded or bool(cut.any())
        return Encoded(essay, read.embedding, has_padding, predictions, verdicts)

    def _find_parts(self, essay: Prepared, read: _Pass, words: Words) -> list[Part]:
        if self._parts is None:
            return []
        opens = essay.opens_paragraph(words.starts)
        (logits,) = self._parts.run(states=read.states, opens=words.on_first_tokens(opens))
        return predict_parts(words, logits, opens)

    @lazy
    def _parts(self) -> Session | None:
        return Session(self._parts_graph) if self._parts_graph else None

    def _read(self, essays: Sequence[Prepared], workers: Workers) -> list[_Pass]:
        first, special = len(self.windowing.prefix), len(self.windowing.suffix)
        passes = []
        for inputs, windows in self._run_all(essays, workers):
            # An essay of words that the tokenizer drops still needs a token to be read.
            pieces = [
                states[first : max(len(ids) - special, first + 1)]
                for ids, (_, states) in zip(inputs.windows, windows, strict=True)
            ]
            states = pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
            embedding, padding = self._essay.run(pooled=inputs.pooled(windows), states=states)
            passes.append(_Pass(embedding, states, padding))
        return passes

    def _words(self, essay: Prepared, read: _Pass) -> Words:
        written = essay.text.split(" ")
        counts = np.frombuffer(self._token_counts.joined(written), np.int32)
        return Words.of(written, counts, len(read.states))
