"""What reads a window's tokens: a transformer, or a few convolutions."""

from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from aes_trainer.neural.narrowed_table import NarrowedTable

# Checkpoints hold weights of these sizes: changing one needs a new checkpoint format.
_TABLE_WIDTH, _WIDTH = 80, 64
CONVOLUTIONS = ((3, 1), (3, 1), (5, 1), (5, 2))  # Each one's kernel size and dilation.
# A CPU with bfloat16 instructions trains a transformer twice as fast.
_BFLOAT16_ON_CPU = not torch.cuda.is_available() and torch.cpu.get_capabilities().get("avx512_bf16")


class AlongTokens(nn.Conv2d):
    """A convolution over [essays, channels, 1, tokens] that keeps the number of tokens.

    Two-dimensional, because onnxruntime runs those three times as fast.
    """

    def __init__(
        self, given: int, made: int, tokens: int = 1, step: int = 1, separate: bool = False
    ) -> None:
        """With `separate`, the convolution is depthwise and has no bias."""
        self._reach, groups = step * (tokens // 2), given if separate else 1
        super().__init__(
            given, made, (1, tokens), 1, (0, self._reach), (1, step), groups, bias=not separate
        )

    def forward(self, input: Tensor) -> Tensor:
        """On a GPU it avoids cuDNN, which would plan for seconds at each new length."""
        return self.by_shifts(input) if input.is_cuda else super().forward(input)

    def by_shifts(self, image: Tensor) -> Tensor:
        """The same convolution, computed from shifted copies and matrix products."""
        count, step, weights = image.shape[3], self.dilation[1], self.weight[:, :, 0]
        padded = functional.pad(image[:, :, 0].transpose(1, 2), (0, 0, self._reach, self._reach))
        shifts = [
            padded[:, index * step : index * step + count] for index in range(weights.shape[2])
        ]
        if self.groups > 1:
            terms = [shift * weights[:, 0, index] for index, shift in enumerate(shifts)]
            made = sum(terms[1:], terms[0])
        else:
            matrix = weights.transpose(1, 2).flatten(1)
            made = functional.linear(torch.cat(shifts, dim=2), matrix, self.bias)
        return made.transpose(1, 2)[:, :, None]


class WindowReader(nn.Module):
    """Its forward gives each token's last state, and the layers that its summary is made from."""

    width: int  # Of the last state.
    summary_width: int

    def summary(self, layers: list[Tensor]) -> Tensor:
        """From the layers of tokens, or from their means over a window."""
        raise NotImplementedError


class Transformer(WindowReader):
    """The token table is frozen, so that words absent from the essays keep their meaning."""

    def __init__(self, model: Any, is_tutor: bool) -> None:
        super().__init__()
        self.model = model
        self.width = self.summary_width = int(model.config.hidden_size)
        model.get_input_embeddings().requires_grad_(False)
        if not is_tutor:  # It rarely sees an essay twice, and dropout is a third of a CPU's work.
            for module in model.modules():
                if isinstance(module, nn.Dropout):
                    module.p = 0
        if _BFLOAT16_ON_CPU:  # There the fused attention is slower in 16 bits than in 32.
            model.set_attn_implementation("eager")
        # A deep encoder's middle layers are the most useful. A shallow one needs all of them.
        depth = model.config.num_hidden_layers + 1
        self._summed = slice(depth * 2 // 5, depth * 4 // 5) if is_tutor else slice(depth)

    def forward(self, ids: Tensor, mask: Tensor | None) -> tuple[Tensor, list[Tensor]]:
        """Windows that are not padded need no mask."""
        in_bfloat16 = _BFLOAT16_ON_CPU and self.training and not ids.is_cuda
        with torch.autocast("cpu", torch.bfloat16) if in_bfloat16 else nullcontext():
            layers = self.model(ids, attention_mask=mask, output_hidden_states=True).hidden_states
        return layers[-1], list(layers[self._summed])

    def summary(self, layers: list[Tensor]) -> Tensor:
        """Their mean."""
        return sum(layers[1:], layers[0]) / len(layers)


class Convolutions(WindowReader):
    """Separable: each layer first reads along the tokens, and then mixes the channels."""

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        self.width, self.summary_width = _WIDTH, _TABLE_WIDTH + _WIDTH
        self.table: nn.Module = NarrowedTable(table, _TABLE_WIDTH)
        self.layers = nn.ModuleList()
        for depth, (tokens, step) in enumerate(CONVOLUTIONS):
            given = _WIDTH if depth else _TABLE_WIDTH
            along = AlongTokens(given, given, tokens, step, separate=True)
            self.layers.append(nn.Sequential(along, AlongTokens(given, _WIDTH), nn.ReLU()))

    def forward(self, ids: Tensor, mask: Tensor | None) -> tuple[Tensor, list[Tensor]]:
        """A window that is alone needs no mask."""
        rows = self.table(ids)
        state = rows.transpose(1, 2).unsqueeze(2)
        for depth, layer in enumerate(self.layers):
            # Masked, so that padded positions equal the convolution's zero padding.
            change = layer(state if mask is None else state * mask[:, None, None])
            state = state + change if depth else change
        state = state.squeeze(2).transpose(1, 2)
        return state, [rows, state]

    def summary(self, layers: list[Tensor]) -> Tensor:
        """Side by side."""
        return torch.cat(layers, dim=-1)
