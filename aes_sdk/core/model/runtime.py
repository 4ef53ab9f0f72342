"""onnxruntime's sessions, tokenizers 0.x or 1.x, and the ways from tokens to windows and words."""

import json
import os
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tokenizers
from numpy.typing import NDArray

from aes_sdk.core.errors import BundleError
from aes_sdk.core.system.threads import no_fork
from aes_sdk.core.text.prepared import Ids, Range, Tokenize
from aes_sdk.core.text.words import Memo, Positions

# onnxruntime reads this as it is imported, and otherwise sends usage events.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime as onnxruntime

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
Outputs = Sequence[NDArray[Any]]  # Of one run of a graph.
Logits = NDArray[np.float32]
Mask = NDArray[np.bool_]
STOPS = (".", "!", "?", '."', '!"', '?"', ".)")

_ERRORS_ONLY = 3
# On a CPU this fused kernel takes several times as long as the Add and LayerNorm it replaces.
_SLOWER_FUSED = ["SkipLayerNormFusion"]


class Session:
    """A graph with no thread pool: the caller runs windows side by side instead.

    So no thread spins while idle or is lost in a fork, and their count cannot change a result.
    """

    def __init__(self, graph: Path | bytes, providers: Sequence[Any] = (CPU,)) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = _ERRORS_ONLY
        options.enable_mem_pattern = False  # It keeps a plan for every window length it has seen.
        try:
            with no_fork:
                self._session = onnxruntime.InferenceSession(
                    graph,
                    options,
                    providers=providers,
                    disabled_optimizers=_SLOWER_FUSED if providers[0] == CPU else None,
                    enable_fallback=False,  # It would print, and move to the CPU.
                )
        except Exception as error:  # onnxruntime's errors share no narrower base.
            name = graph if isinstance(graph, Path) else "the encoder"
            raise BundleError(
                f"onnxruntime {onnxruntime.__version__} cannot load {name}: {error} "
                "Upgrade onnxruntime, or export the bundle again."
            ) from error
        self._session.disable_fallback()  # Release 1.22 ignores the argument above.
        self.provider = str(self._session.get_providers()[0])
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._outputs = [node.name for node in self._session.get_outputs()]
        # Some encoders can be traced only for one window at a time.
        self.takes_batches = not isinstance(self._session.get_inputs()[0].shape[0], int)
        self.takes_padding = "attention_mask" in self._inputs

    def run(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        """All of the graph's outputs. It passes over an input that the graph has no use for."""
        given = {name: inputs[name] for name in self._inputs}
        with no_fork:
            outputs: list[NDArray[Any]] = self._session.run(self._outputs, given)
        return outputs


@lru_cache(maxsize=2)  # The shipped readers and the concern screen have the same one.
def load_tokenizer(definition: str) -> Tokenize:
    """Return text -> ids from a tokenizer.json: never cut, padded, or read as special tokens."""
    tokenizer: Any = tokenizers.Tokenizer.from_str(definition)
    parts = json.loads(definition)
    word_by_word = _reads_word_by_word(parts)
    is_uncased = word_by_word and parts["normalizer"]["lowercase"]
    if hasattr(tokenizer, "compile"):
        tokenize = tokenize_lower = _compiled(tokenizer.compile())
        if is_uncased:  # The normalizer takes over half of the time.
            tokenizer.normalizer = None
            tokenize_lower = _compiled(tokenizer.compile())
    else:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True
        tokenize = _cached_by_word(tokenizer) if word_by_word else partial(_encode, tokenizer)
        tokenize_lower = tokenize

    def tokenize_uncased(text: str) -> Ids:
        is_plain = text.isascii() and text.isprintable()  # Then normalising only lowers its case.
        return tokenize_lower(text.lower()) if is_plain else tokenize(text)

    return tokenize_uncased if is_uncased else tokenize


def _compiled(tokenizer: Any) -> Tokenize:
    def tokenize(text: str) -> Ids:
        with no_fork:
            encoding = tokenizer.encode(
                text,
                add_special_tokens=False,
                encode_special_tokens=True,
                padding=None,
                truncation=None,
            )
        return np.from_dlpack(encoding.ids_dlpack).astype(np.int64)

    return tokenize


def _encode(tokenizer: Any, text: str) -> Ids:
    return np.array(tokenizer.encode(text, add_special_tokens=False).ids, np.int64)


def _reads_word_by_word(parts: dict[str, Any]) -> bool:
    kinds = [(parts.get(name) or {}).get("type") for name in ("normalizer", "pre_tokenizer")]
    plain = all(added["special"] for added in parts.get("added_tokens", ()))
    return plain and kinds == ["BertNormalizer", "BertPreTokenizer"]


def _cached_by_word(tokenizer: Any) -> Tokenize:
    """tokenizers 0.x is ten times slower and keeps the GIL, so it sees each word only once."""
    pieces = tokenizer.model.tokenize

    def ids_of(word: str) -> bytes:
        if word.isascii() and word.isalpha() and word.islower():  # Nothing to change or split.
            return array("q", [piece.id for piece in pieces(word)]).tobytes()
        return _encode(tokenizer, word).tobytes()

    memo = Memo(ids_of)

    def tokenize(text: str) -> Ids:
        words = text.replace(",", " , ").replace(".", " . ").split(" ")
        return np.frombuffer(memo.joined(words), np.int64)

    return tokenize


@dataclass(frozen=True)
class Windowing:
    """The encoder's window: its size, and the special tokens that open and close it."""

    size: int
    prefix: tuple[int, ...]
    suffix: tuple[int, ...]
    truncate: bool = False  # Read only the first window, as both papers do.

    @property
    def room(self) -> int:
        """How many of an essay's tokens fit in a window."""
        return self.size - len(self.prefix) - len(self.suffix)

    def wrap(self, ids: Ids | list[int]) -> Ids:
        """These tokens between the special ones."""
        # "unsafe", because numpy takes an empty tuple for floats.
        return np.concatenate([self.prefix, ids, self.suffix], dtype=np.int64, casting="unsafe")

    def split(self, ids: Ids) -> list[Ids]:
        """Cover every token with windows of near-equal length."""
        if self.truncate or len(ids) <= self.room:
            return [self.wrap(ids[: self.room])]
        count = -(-len(ids) // self.room)
        count += count % 2  # Two cores then share one essay evenly.
        edges = [len(ids) * index // count for index in range(count + 1)]
        return [self.wrap(ids[start:end]) for start, end in pairwise(edges)]


class Words(NamedTuple):
    """What stands between a text's spaces, and which tokens each has."""

    written: list[str]
    starts: Positions  # In the text.
    ends: Positions
    first_tokens: Positions
    tokens: int

    @classmethod
    def of(cls, written: list[str], counts: NDArray[np.int32], tokens: int) -> "Words":
        """`counts` are each word's tokens, and `tokens` those of the whole text."""
        lengths = np.fromiter(map(len, written), np.int64, len(written))
        ends = np.cumsum(lengths + 1) - 1
        first_tokens = np.minimum(np.cumsum(counts) - counts, tokens - 1)
        return cls(written, ends - lengths, ends, first_tokens, tokens)

    def means(self, values: Logits) -> Logits:
        """From a value or a row for each token to one for each word."""
        return run_means(values, self.first_tokens)

    def on_first_tokens(self, chosen: Mask) -> Logits:
        """One for the first token of each chosen word, and zero for all others."""
        ones = np.zeros(self.tokens, np.float32)
        ones[self.first_tokens[chosen]] = 1
        return ones

    def ranges(self, chosen: Mask) -> list[Range]:
        """Where each run of chosen words stands in the text."""
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2)
        return [(int(self.starts[first]), int(self.ends[after - 1])) for first, after in edges]

    def follow(self, endings: tuple[str, ...]) -> Mask:
        """Which words stand after one of these endings, or first."""
        return np.array([True, *(word.endswith(endings) for word in self.written[:-1])])


def run_means(values: Logits, firsts: Positions) -> Logits:
    """Of the rows from each of `firsts` to the next."""
    counts = np.maximum(np.diff(firsts, append=len(values)), 1)
    return np.asarray((np.add.reduceat(values, firsts).T / counts).T, np.float32)
