"""Writes the screen's filter and graphs."""

from pathlib import Path

import numpy as np
import torch
from torch import nn

from aes_sdk.core.model.concerns import FILTER, STAGES
from aes_trainer.concerns.classifier import Classifier
from aes_trainer.concerns.filter import Filter
from aes_trainer.export.graphs import convert_encoder, fused, quietly, save_graph
from aes_trainer.export.tracing import WINDOW_AXES, trace

_LARGEST_SUM = 32_000


@torch.no_grad()
def write_filter(model: Filter, folder: Path) -> None:
    """As the arrays of the runtime's `Filter`. The model must be frozen."""
    convolution, hidden, output = model.convolution, model.head[0], model.head[2]
    assert model.table and isinstance(hidden, nn.Linear) and isinstance(output, nn.Linear)
    tables = torch.stack([model.table.weight @ part.T for part in convolution.weight.chunk(3, 1)])
    tables[1] += convolution.bias
    # Each channel is scaled so that no sum of three tokens overflows 16 bits.
    scales = tables.abs().amax(1).sum(0) / _LARGEST_SUM
    np.savez(
        folder / FILTER,
        tables=(tables / scales).round().short().numpy(),
        hidden=(hidden.weight * scales).numpy(),
        hidden_bias=hidden.bias.numpy(),
        output=output.weight.numpy(),
        output_bias=output.bias.numpy(),
    )


def write_classifier(model: Classifier, folder: Path) -> None:
    """A graph for each stage, fused and in int8."""
    model.config._attn_implementation = "eager"
    ids = torch.arange(1000, 1036).reshape(3, 12)
    states = torch.ones(3, 14, model.config.hidden_size)
    for name, stage in zip(STAGES, model.stages(), strict=True):
        inputs = {"inputs": ids if name == STAGES[0] else states}
        outputs = ["probabilities"] if name == STAGES[-1] else ["states", "logit"]
        with quietly():
            graph = trace(stage, inputs, WINDOW_AXES, *outputs)
            save_graph(fused(graph, model.config.num_attention_heads), folder / name)
        convert_encoder(folder / name, "int8")
