"""The method `reader`: one encoder pass gives the score's features, the parts and the mistakes."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from aes_sdk.core.model.encoder import Embeddings, Encoder, Inputs
from aes_sdk.core.model.manifest import ENCODER, ESSAY, PARTS, TOKENIZER, Manifest
from aes_sdk.core.model.marking import Words, mistake_marks, part_marks
from aes_sdk.core.model.marks import MISTAKES, Marks
from aes_sdk.core.model.padding import padding_ranges
from aes_sdk.core.model.sessions import Outputs, Session
from aes_sdk.core.scale import Floats
from aes_sdk.core.system.forks import lazy
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.features import SURFACE_SIZE, token_count_of
from aes_sdk.core.text.memo import Memo
from aes_sdk.core.text.prepared import Prepared
from aes_sdk.core.text.repeats import Range

# The last values of each token's state.
PROBES = (*MISTAKES, "order", "quality", "padding")
_PADDED_TOKENS = 1  # With fewer in sight, no essay is looked at word by word.


class ReaderModel(Encoder):
    """The encoder reads each window, and a small second graph then reads their tokens in a row."""

    FILES: ClassVar[tuple[str, ...]] = (ENCODER, ESSAY, PARTS, TOKENIZER)
    classes = None

    def __init__(self, folder: Path, manifest: Manifest, device: str, trust_pickle: bool) -> None:
        assert manifest.windowing is not None
        super().__init__(folder, manifest.windowing, device)
        self._essay = Session(folder / ESSAY)
        self._parts_graph = (folder / PARTS).read_bytes() if manifest.has_parts else None
        column = {name: at for at, name in enumerate(manifest.signals, SURFACE_SIZE)}
        self._judgements, self._padding = [column["merit"], column["language"]], column["padding"]
        self._token_counts = Memo(lambda word: np.int32(len(self.tokenize(word))).tobytes())

    def combine(self, inputs: Inputs, windows: Sequence[Outputs]) -> Embeddings:
        """The surface features, the signals, and the mean of the windows' vectors."""
        return self._read(inputs, windows)[0]

    def judge(self, embeddings: Embeddings) -> Floats:
        """Both are among the signals."""
        return embeddings.take(self._judgements, axis=1).astype(np.float64)

    def padding(self, essay: Prepared, embedding: Embeddings, workers: Workers) -> list[Range]:
        """The passages that say nothing. Few essays have any, so those are read a second time."""
        if embedding[self._padding] * token_count_of(embedding) < _PADDED_TOKENS:
            return []
        _, words, _, padding = self._read_alone(essay, workers)
        return padding_ranges(words, words.means(padding))

    def mark(self, essay: Prepared, workers: Workers) -> tuple[Embeddings, Marks]:
        """The embedding that scoring would give, and the marks, from one encoder pass."""
        embedding, words, states, _ = self._read_alone(essay, workers)
        mistakes = mistake_marks(words, states[:, -len(PROBES) :][:, : len(MISTAKES)])
        if self._parts is None:
            return embedding, Marks([], mistakes)
        opens = essay.opens_paragraph(words.starts)
        (logits,) = self._parts.run(states=states, opens=words.on_first_tokens(opens))
        return embedding, Marks(part_marks(words, logits, opens), mistakes)

    @lazy
    def _parts(self) -> Session | None:
        return Session(self._parts_graph) if self._parts_graph else None

    def _read_alone(
        self, essay: Prepared, workers: Workers
    ) -> tuple[Embeddings, Words, Embeddings, Embeddings]:
        inputs = Inputs.of(essay, self.tokenize, self.windowing)
        embedding, states, padding = self._read(inputs, self.run_all(inputs.windows, workers))
        written = essay.text.split(" ")
        counts = np.frombuffer(self._token_counts.joined(written), np.int32)
        return embedding, Words.of(written, counts, len(states)), states, padding

    def _read(
        self, inputs: Inputs, windows: Sequence[Outputs]
    ) -> tuple[Embeddings, Embeddings, Embeddings]:
        """The embedding, each token's state, and each token's logit for padding."""
        first, special = len(self.windowing.prefix), len(self.windowing.suffix)
        # An essay of words that the tokenizer drops still needs a token to be read.
        own = [
            states[first : max(len(ids) - special, first + 1)]
            for ids, (_, states) in zip(inputs.windows, windows, strict=True)
        ]
        states = own[0] if len(own) == 1 else np.concatenate(own)
        pooled = super().combine(inputs, windows)
        embedding, padding = self._essay.run(pooled=pooled, states=states)
        return embedding, states, padding
