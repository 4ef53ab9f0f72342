"""Finds the passages of an essay that a person must read. It needs no bundle and no prompt.

A tiny filter rates every sentence. The few that it suspects go to a fine-tuned transformer,
which runs in stages and stops as soon as a passage is plainly harmless.
"""

import math
import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.flags import MAX_CHARACTERS, Concern, Passage
from aes_sdk.core.model.bundle import SHIPPED, Cache, cache_key
from aes_sdk.core.model.runtime import Session, load_tokenizer
from aes_sdk.core.system.threads import lazy
from aes_sdk.core.text.document import Document
from aes_sdk.core.text.origins import origins
from aes_sdk.core.text.prepared import Ids, Prepared, Range
from aes_sdk.core.text.words import normalise_plain

FILTER, TOKENIZER = "filter.npz", "tokenizer.json"
STAGES = tuple(f"classifier-{stage}.onnx" for stage in range(1, 6))  # Each holds a few layers.
KINDS = tuple(Concern)  # The classifier's outputs, after the one for no concern.
LONGEST_SENTENCE = 40  # Tokens. A longer one is cut, so that text without stops is read too.
# The filter's logits: for a sentence to be read, and for its neighbour to be read with it.
SUSPECT, NEIGHBOUR = -1.5, -4.5
# The next stage runs if this stage's logit, plus a share of the filter's, reaches POSSIBLE.
POSSIBLE, _FILTER_SHARE = -1.5, 0.5
LIKELY = 2.85  # The classifier's logit, for a passage to be reported.
_MOST_READ = 40  # Passages of one essay, the most suspect first. It bounds the time.
_STOPS = re.compile(b"\x01(?=\x00)")  # In a byte for each token, which is 1 for a stop.


class Filter(NamedTuple):
    """A convolution over three tokens, each sentence's maximum, and a small network.

    The convolution is multiplied out for every token, which is quicker in numpy than as a graph.
    """

    tables: NDArray[np.int16]  # What a token adds to the next token, itself and the one before.
    hidden: NDArray[np.float32]
    hidden_bias: NDArray[np.float32]
    output: NDArray[np.float32]
    output_bias: NDArray[np.float32]

    def rate(self, ids: Ids, edges: Ids) -> NDArray[np.float32]:
        """A logit for each sentence."""
        before, features, after = self.tables.take(ids, axis=1)
        features[1:] += before[:-1]
        features[:-1] += after[1:]
        strongest = np.maximum(np.maximum.reduceat(features, edges[:-1]), 0, dtype=np.float32)
        # matvec and vecdot, unlike @, wake no BLAS threads.
        hidden = np.maximum(np.matvec(self.hidden, strongest) + self.hidden_bias, 0)
        return np.asarray(np.vecdot(self.output, hidden) + self.output_bias)


class Screen:
    """The filter, the classifier and their tokenizer."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.tokenize = load_tokenizer((folder / TOKENIZER).read_text(encoding="utf-8"))
        self.is_stop = np.zeros(1 << 16, bool)
        self.is_stop[self.tokenize(". ! ?")] = True

    @lazy
    def _filter(self) -> Filter:
        with np.load(self._folder / FILTER) as arrays:
            return Filter(**arrays)

    @lazy
    def _stages(self) -> list[Session]:
        return [Session(self._folder / name) for name in STAGES]

    def sentence_edges(self, ids: Ids) -> Ids:
        """Where each sentence starts among the tokens, and then where the last one ends."""
        stops, edges = _STOPS.finditer(self.is_stop.take(ids).tobytes()), [0]
        for end in [*map(re.Match.end, stops), len(ids)]:
            if (length := end - edges[-1]) > LONGEST_SENTENCE:
                start, parts = edges[-1], -(-length // LONGEST_SENTENCE)
                edges += [start + length * part // parts for part in range(1, parts)]
            edges.append(end)
        return np.array(edges, np.int64)

    def probabilities(self, ids: Ids, filter_logit: float = math.inf) -> NDArray[np.float32]:
        """For each of KINDS. Given the filter's logit, an early stage may dismiss the passage."""
        *early, last = self._stages
        states = ids[None]
        for stage in early:
            states, logit = stage.run(inputs=states)
            if logit.item() + _FILTER_SHARE * filter_logit < POSSIBLE:
                return np.zeros(len(KINDS), np.float32)
        return last.run(inputs=states)[0][0, 1:]

    def find(self, text: str, whole: Prepared | None = None) -> list[Passage]:
        """In the order of the text. `whole` is the same text, if it is normalised already."""
        plain = whole.text if whole else normalise_plain(text)
        if not len(ids := whole.token_ids(self.tokenize) if whole else self.tokenize(plain)):
            return []
        edges = self.sentence_edges(ids)
        logits = self._filter.rate(ids, edges)
        found: list[tuple[Concern, int, int]] = []
        for first, after in sorted(suspect_runs(logits)):
            start, end, peak = int(edges[first]), int(edges[after]), logits[first:after].argmax()
            around = edges[max(first + peak - 1, 0) : first + peak + 3]
            in_context = ids[around[0] : around[-1]]
            if kind := self._kind(ids[start:end], in_context, float(logits[first + peak])):
                if found and found[-1][0] is kind and start <= found[-1][2]:
                    start = found.pop()[1]
                found.append((kind, start, end))
        return self._located(found, text, plain) if found else []

    def _kind(self, passage: Ids, in_context: Ids, filter_logit: float) -> Concern | None:
        """A likely passage is read again between both its neighbours, which explain many away."""
        if (first := self.probabilities(passage, filter_logit)).sum() < 0.5:
            return None
        second = first if len(in_context) == len(passage) else self.probabilities(in_context)
        chances = np.array([first.sum(), second.sum()], float).clip(1e-6, 1 - 1e-6)
        is_likely = np.log(chances / (1 - chances)).mean() >= LIKELY
        return KINDS[(first + second).argmax()] if is_likely else None

    def _located(
        self, found: list[tuple[Concern, int, int]], text: str, plain: str
    ) -> list[Passage]:
        """From ranges of tokens to whole words of the text."""
        words = plain.split(" ")
        tokens_before = [0, *accumulate(len(self.tokenize(word)) for word in words)]
        starts = [0, *accumulate(len(word) + 1 for word in words)]
        in_text, passages = origins(text, plain), []
        for kind, first, after in found:
            start = int(in_text[starts[bisect_right(tokens_before, first) - 1]])
            end = int(in_text[starts[bisect_right(tokens_before, after - 1)] - 2]) + 1
            passages.append(Passage(kind, start, end, text[start:end]))
        return passages


def suspect_runs(logits: NDArray[np.float32]) -> list[Range]:
    """Each suspect sentence with its doubtful neighbours, as a range of sentences."""
    runs: list[Range] = []
    values = logits.tolist()
    suspects = [index for index, logit in enumerate(values) if logit >= SUSPECT]
    for index in sorted(suspects, key=values.__getitem__, reverse=True):
        if len(runs) < _MOST_READ and not any(first <= index < after for first, after in runs):
            before = index > 0 and values[index - 1] >= NEIGHBOUR
            behind = index + 1 < len(values) and values[index + 1] >= NEIGHBOUR
            runs.append((index - before, index + 1 + behind))
    return runs


@cache
def shipped_screen() -> Screen:
    """One for the process, whatever models it scores with."""
    return Screen(SHIPPED / "concerns")


def kinds_of(passages: Iterable[Passage]) -> tuple[Concern, ...]:
    """Each once, in the order of `Concern`, as a Result has them."""
    return tuple(sorted({passage.kind for passage in passages}, key=KINDS.index))


def find_concerns(
    document: Document, cache: Cache | None = None, essay: Prepared | None = None
) -> list[Passage]:
    """In all that the document holds, scored or not, in the order of the text.

    `essay` is the document as it was scored. If nothing was left out of it, its tokens are reused.
    """
    whole = essay if essay and not (document.spans or essay.repeats or essay.padding) else None
    passages = _screened(document[:MAX_CHARACTERS], cache, whole)
    if document.hidden:
        places, pieces = zip(*document.hidden, strict=True)
        ends = list(accumulate(len(piece) + 1 for piece in pieces))
        for passage in _screened(" ".join(pieces)[:MAX_CHARACTERS], cache):
            place = places[bisect_right(ends, passage.start)]
            passages.append(passage._replace(start=place, end=place))
    return sorted(passages, key=lambda passage: passage.start)


def _screened(text: str, cache: Cache | None, whole: Prepared | None = None) -> list[Passage]:
    if cache is None:
        return shipped_screen().find(text, whole)
    if (found := cache.get(key := cache_key("concerns", text))) is None:
        found = [(kind, start, end) for kind, start, end, _ in shipped_screen().find(text, whole)]
    cache[key] = found
    return [Passage(kind, start, end, text[start:end]) for kind, start, end in found]
