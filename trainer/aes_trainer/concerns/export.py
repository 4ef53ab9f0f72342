"""Writes the screen's two graphs."""

from pathlib import Path

import torch

from aes_sdk.core.model.concerns import FILTER, LOWER, UPPER
from aes_trainer.concerns.classifier import Classifier
from aes_trainer.concerns.filter import Filter
from aes_trainer.export.graphs import convert_encoder, fused, quietly, save_graph
from aes_trainer.export.tracing import OPSET, WINDOW_AXES, trace


def write_filter(model: Filter, folder: Path) -> None:
    """Its table stays in full precision: unpacking it for each essay would cost time."""
    with quietly():
        program = torch.onnx.export(
            model,
            (torch.arange(1000, 1050), torch.tensor([0, 9, 30, 50])),
            dynamic_shapes=({0: "tokens"}, {0: "edges"}),
            input_names=["ids", "edges"],
            output_names=["logits"],
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    save_graph(program.model_proto, folder / FILTER)


def write_classifier(model: Classifier, folder: Path) -> None:
    """Fused, and in int8."""
    model.config._attn_implementation = "eager"
    ids, states = (
        torch.arange(1000, 1036).reshape(3, 12),
        torch.ones(3, 14, model.config.hidden_size),
    )
    with quietly():
        graphs = {
            LOWER: trace(model.lower, {"ids": ids}, WINDOW_AXES, "states", "early"),
            UPPER: trace(model.upper, {"states": states}, WINDOW_AXES, "probabilities"),
        }
        for name, graph in graphs.items():
            save_graph(fused(graph, model.config.num_attention_heads), folder / name)
            convert_encoder(folder / name, "int8")
