"""The reader in PyTorch: windows, then the whole essay in blocks of tokens, then its parts.

Each module takes `Rows` for essays padded to one length, or None for one essay as it is exported.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import rnn

from aes_sdk.core.model.encoder import PROBES, Inputs
from aes_sdk.core.model.features import CLIP, LENGTH_FEATURES, SURFACE_SIZE
from aes_sdk.core.model.parts import PARTS
from aes_sdk.core.model.runtime import Windowing
from aes_trainer.neural.windows import WindowEncoder
from aes_trainer.reader import passage as label
from aes_trainer.reader.batches import Tokens, moved
from aes_trainer.reader.window_readers import AlongTokens, WindowReader

_INITIAL_LOGIT = -3.0  # The initial logit of a mistake.
_SHARPNESS = 3.0  # Scales the logits, so that unlikely padding adds little to the essay's share.
_ESSAYS_AT_ONCE = 16
_TOKENS_AT_ONCE = 3072  # A CPU spends as long on filler tokens as on real ones, so runs are short.


class Sizes(NamedTuple):
    """Checkpoints hold weights of these sizes: changing one needs a new checkpoint format."""

    state: int  # Of a token, as it leaves its window.
    block: int  # Tokens.
    context: int
    parts: int
    parts_layers: int


TUTOR, TRANSFORMER = Sizes(256, 8, 128, 192, 2), Sizes(128, 8, 64, 128, 2)
CONVOLUTIONAL = Sizes(64, 16, 32, 48, 1)
_PARTS_BLOCK = 8


class Rows(NamedTuple):
    """Which tokens of padded essays are real."""

    mask: Tensor  # [essays, tokens, 1]
    lengths: Sequence[int]


def _masked(values: Tensor, rows: Rows | None) -> Tensor:
    return values if rows is None else values * rows.mask


def _mean(values: Tensor, rows: Rows | None) -> Tensor:
    if rows is None:
        return values.mean(1)
    return (values.float() * rows.mask).sum(1) / rows.mask.sum(1)


class Context(nn.Module):
    """A GRU in both directions over the means of blocks of tokens."""

    def __init__(self, given: int, width: int, block: int, layers: int = 1) -> None:
        super().__init__()
        self.block = block
        self.gru = nn.GRU(given, width, layers, batch_first=True, bidirectional=True)

    def forward(self, tokens: Tensor, rows: Rows | None) -> tuple[Tensor, Rows | None]:
        """A state for each block, and which blocks are real."""
        count = (tokens.shape[1] + self.block - 1) // self.block
        filled = functional.pad(_masked(tokens, rows), (0, 0, 0, self.block - 1))
        whole = filled[:, : count * self.block]
        blocks = whole.reshape(tokens.shape[0], -1, self.block, self.gru.input_size).mean(2)
        if rows is None:
            return self.gru(blocks)[0], None
        lengths = [-(-length // self.block) for length in rows.lengths]
        packed = rnn.pack_padded_sequence(blocks, lengths, batch_first=True, enforce_sorted=False)
        states = rnn.pad_packed_sequence(self.gru(packed)[0], True, total_length=count)[0]
        return states, Rows(rows.mask[:, :: self.block], lengths)

    def on_tokens(self, blocks: Tensor, tokens: Tensor) -> Tensor:
        """Each block's values for each of its tokens."""
        return blocks[:, torch.arange(tokens.shape[1], device=blocks.device) // self.block]


class WindowHead(nn.Module):
    """encoder.onnx: a vector for each window, and for each token a state, the probes last."""

    def __init__(self, reader: WindowReader, state: int) -> None:
        super().__init__()
        self.reader, self.state = reader, min(state, reader.width)
        self.narrow = nn.Linear(reader.width, state) if state < reader.width else nn.Identity()
        self.probe = nn.Linear(reader.width, len(PROBES))
        nn.init.constant_(self.probe.bias, _INITIAL_LOGIT)
        nn.init.zeros_(self.probe.bias[label.QUALITY : label.QUALITY + 1])

    def read(self, ids: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor, list[Tensor]]:
        """As `forward`, and also the layers, which distillation compares with the tutor's."""
        last, layers = self.reader(ids, mask)
        if mask is None:
            # A matrix product, which onnxruntime computes several times as fast as a mean.
            weights = torch.ones_like(ids, dtype=last.dtype)[:, None] / ids.shape[1]
        else:
            weights = mask[:, None].float() / mask.sum(1)[:, None, None]
        means = [(weights @ layer)[:, 0] for layer in layers]
        states = torch.cat([self.narrow(last), self.probe(last)], dim=2)
        return self.reader.summary(means), states, layers

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The vectors and the states."""
        return self.read(ids, mask)[:2]


class EssayHead(nn.Module):
    """essay.onnx: from the surface features, the windows' mean and all tokens to the signals."""

    centre: Tensor
    spread: Tensor
    limit: Tensor
    to_signals: Tensor

    def __init__(self, state: int, pooled: int, sizes: Sizes, to_signals: Tensor) -> None:
        """`to_signals` maps the essay's predicted labels to the embedding's signals."""
        super().__init__()
        self.context = Context(state + len(PROBES), sizes.context, sizes.block)
        self.padding = nn.Linear(2 * sizes.context, 1)
        plain, width = SURFACE_SIZE + len(PROBES), 2 * sizes.context
        self.hidden = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(plain + 2 * width + pooled, width), nn.ReLU()
        )
        self.output = nn.Linear(plain + width, len(to_signals))
        self.register_buffer("centre", torch.zeros(SURFACE_SIZE))
        self.register_buffer("spread", torch.ones(SURFACE_SIZE))
        limit = torch.where(torch.arange(SURFACE_SIZE) < LENGTH_FEATURES, 1e4, CLIP)
        self.register_buffer("limit", limit, persistent=False)
        self.register_buffer("to_signals", to_signals)

    def read(
        self, pooled: Tensor, states: Tensor, rows: Rows | None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The embedding, the essay's labels as logits and z-scores, and each token's padding."""
        context, blocks = self.context(states, rows)
        probes = states[..., -len(PROBES) :].float()
        padding = probes[..., -1:] + self.context.on_tokens(self.padding(context), states)
        shares = _mean(probes[..., : label.QUALITY].sigmoid(), rows)
        rates = torch.cat(
            [
                (shares[:, label.ANY_MISTAKE] + 1e-4).sqrt(),  # The root reduces their skew.
                shares[:, label.ORDER :],
                _mean(probes[..., label.QUALITY : label.PADDING], rows),
                _mean((_SHARPNESS * padding).sigmoid(), rows),
            ],
            dim=1,
        )
        surface, vector = pooled[:, :SURFACE_SIZE], pooled[:, SURFACE_SIZE:]
        z_scores = (surface - self.centre) / self.spread
        # Detached, so that the probes learn from their labels and not from the scores.
        plain = torch.cat([z_scores.maximum(-self.limit).minimum(self.limit), rates.detach()], 1)
        peaks = context if blocks is None else context - 2 * (1 - blocks.mask)
        features = torch.cat([plain, _mean(context, blocks), peaks.max(1)[0], vector], dim=1)
        outputs = self.output(torch.cat([plain, self.hidden(features)], dim=1)).float()
        predicted = torch.cat(
            [outputs[:, : label.MERIT].sigmoid(), outputs[:, label.MERIT :]], dim=1
        )
        signals = (predicted[..., None] * self.to_signals).sum(
            1
        )  # A product would round to 16 bits.
        return torch.cat([surface, rates, signals, vector], dim=1), outputs, padding

    def forward(self, pooled: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        """For one essay: its embedding, and each token's logit for padding."""
        embedding, _, padding = self.read(pooled[None], states[None], None)
        return embedding[0], padding.reshape(-1)


class PartsHead(nn.Module):
    """parts.onnx: the only module that is told where paragraphs begin."""

    def __init__(self, state: int, sizes: Sizes) -> None:
        super().__init__()
        width, given = sizes.parts, state + len(PROBES) + 1
        self.near = AlongTokens(given, width, 3)
        self.context = Context(width + 1, width, _PARTS_BLOCK, sizes.parts_layers)
        self.far = nn.Linear(2 * width, width)
        self.both = AlongTokens(width, width, 3, step=2)
        self.dropout = nn.Dropout(0.1)
        self.output = nn.Linear(width, label.WORD_LABELS - len(PROBES))

    def read(self, states: Tensor, opens: Tensor, rows: Rows | None) -> Tensor:
        """For each token the logits of no part, of each kind, and that a part begins."""
        opens = _PARTS_BLOCK * opens[..., None]
        near = _along(self.near, torch.cat([self.dropout(states), opens], dim=2), rows)
        context = self.context(torch.cat([near, opens], dim=2), rows)[0]
        both = near + self.context.on_tokens(self.far(self.dropout(context)), states)
        logits: Tensor = self.output(both + _along(self.both, both, rows))
        return logits

    def forward(self, states: Tensor, opens: Tensor) -> Tensor:
        """For one essay."""
        return self.read(states[None], opens[None], None)[0]


def _along(convolution: AlongTokens, tokens: Tensor, rows: Rows | None) -> Tensor:
    image = _masked(tokens, rows).transpose(1, 2).unsqueeze(2)
    return functional.relu(convolution(image)).squeeze(2).transpose(1, 2)


class Outputs(NamedTuple):
    """A reader's outputs for a batch, in the order of the labels."""

    embeddings: Tensor
    essays: Tensor
    tokens: Tensor  # [essays, tokens, labels]
    summaries: Tensor | None  # [essays, tokens, width]
    states: Tensor  # [essays, tokens, width], as they leave their windows.


class Reader(WindowEncoder):
    """The network of both a tutor and the reader that it is distilled into."""

    def __init__(
        self,
        reader: WindowReader,
        windowing: Windowing,
        sizes: Sizes,
        signals: dict[str, Tensor],
    ) -> None:
        """`signals` gives, for each signal after the probes, its weights on the essay's labels."""
        names = (*PROBES, *signals)
        super().__init__(names, SURFACE_SIZE + len(names) + reader.summary_width)
        self.windowing, self.windows = windowing, WindowHead(reader, sizes.state)
        to_signals = torch.stack(list(signals.values()), dim=1)
        self.essay = EssayHead(self.windows.state, reader.summary_width, sizes, to_signals)
        self.parts = PartsHead(self.windows.state, sizes)

    def forward(self, tokens: Tokens, opens: Tensor, summarise: bool) -> Outputs:
        """`opens` is 1 for each paragraph's first token. Distillation needs `summarise`."""
        pooled, states, summaries, rows = self._windows(tokens, summarise)
        embeddings, essays, padding = self.essay.read(pooled, states, rows)
        labels = [states[..., -len(PROBES) : -1], padding, self.parts.read(states, opens, rows)]
        by_token = torch.cat([part.float() for part in labels], dim=2)
        return Outputs(embeddings, essays, by_token, summaries, states)

    def embed(self, essays: Sequence[Inputs]) -> Tensor:
        """The essays' embeddings, as the exported graphs compute them."""
        embedded = []
        for start in range(0, len(essays), _ESSAYS_AT_ONCE):
            tokens = Tokens.of(essays[start : start + _ESSAYS_AT_ONCE], self.windowing)
            pooled, states, _, rows = self._windows(moved(tokens, self.essay.centre.device))
            embedded.append(self.essay.read(pooled, states, rows)[0])
        return torch.cat(embedded)

    def _windows(
        self, tokens: Tokens, summarise: bool = False
    ) -> tuple[Tensor, Tensor, Tensor | None, Rows]:
        vectors, states, *summaries = self._read_by_length(tokens, summarise)
        sizes = tokens.mask.sum(1, keepdim=True).float()
        weighted = torch.cat([sizes, vectors * sizes], dim=1)
        sums = weighted.new_zeros(len(tokens.lengths), weighted.shape[1])
        sums = sums.index_add(0, tokens.owners, weighted)
        pooled = torch.cat([tokens.surface, sums[:, 1:] / sums[:, :1]], dim=1)
        rows = Rows(tokens.present[..., None].float(), tokens.lengths)
        in_rows = _in_rows(summaries[0], tokens) if summarise else None
        return pooled, _in_rows(states, tokens), in_rows, rows

    def _read_by_length(self, tokens: Tokens, summarise: bool) -> list[Tensor]:
        """The windows' vectors, their states and, if asked for, their summaries."""
        (count, widest), sizes = tokens.ids.shape, tokens.mask.sum(1)
        order, read = sizes.argsort(stable=True), []
        for some in order.split(count if sizes.is_cuda else max(_TOKENS_AT_ONCE // widest, 1)):
            width = widest if sizes.is_cuda else int(sizes[some[-1]])
            ids, mask = tokens.ids[some, :width], tokens.mask[some, :width]
            vectors, states, layers = self.windows.read(ids, mask)
            by_token = [states, self.windows.reader.summary(layers)] if summarise else [states]
            filled = [functional.pad(part, (0, 0, 0, widest - width)) for part in by_token]
            read.append([vectors, *filled])
        back = order.argsort()
        return [torch.cat(part).index_select(0, back) for part in zip(*read, strict=True)]


def _in_rows(values: Tensor, tokens: Tokens) -> Tensor:
    # As a lookup table, whose gradient is quick even where all padding points to one place.
    return functional.embedding(tokens.places, values.flatten(0, 1))


def signal_weights(
    rubrics: Sequence[str], has_parts: bool, merit_spread: float
) -> dict[str, Tensor]:
    """Merit has a pair head's scale: near a tie, twice the difference of two scores on 0-1."""
    each = torch.eye(label.MERIT + 1 + len(rubrics))
    signals = {"coherence": each[label.COHERENCE]}
    if has_parts:
        signals |= zip(PARTS, each[label.HAS_PART], strict=True)
    further = each[label.MERIT + 1 :]
    signals["merit"] = 2 * merit_spread * each[label.MERIT]
    signals["language"] = further.mean(0) if rubrics else each[label.MERIT]
    return signals | {
        f"rubric/{name}": weights for name, weights in zip(rubrics, further, strict=True)
    }
