"""PyTorch modules to ONNX graphs: traced, fused, and in the precision asked for."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.onnx_model import OnnxModel
from onnxruntime.transformers.optimizer import optimize_by_fusion
from torch import nn

from aes_sdk.core.model.manifest import ESSAY, PARTS
from aes_sdk.core.model.runtime import Windowing
from aes_trainer.export.attention import fuse_attention
from aes_trainer.export.longformer import exportable
from aes_trainer.export.reader_graphs import convolutions_graph, essay_graph, parts_graph
from aes_trainer.export.tracing import WINDOW_AXES, trace, trace_encoder
from aes_trainer.neural.distilled import DistilledEncoder
from aes_trainer.neural.network import TransformerEncoder
from aes_trainer.neural.windows import WindowEncoder
from aes_trainer.reader.network import Reader
from aes_trainer.reader.window_readers import Transformer

_LARGE_TABLE = 10_000  # Values. Smaller lookup tables are not worth quantising.


@contextmanager
def quietly() -> Iterator[None]:
    """Silence the exporters' warnings about their internals. The export check finds real faults."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)


def save_graph(model: onnx.ModelProto, path: Path) -> None:
    """Without the exporters' stack traces, which hold this machine's paths."""
    graph = model.graph
    for parts in (
        [graph],
        graph.node,
        graph.input,
        graph.output,
        graph.value_info,
        graph.initializer,
    ):
        for part in parts:
            del part.metadata_props[:]
            part.doc_string = ""
    onnx.save(model, path)


def write_head(head: nn.Module, size: int, path: Path) -> None:
    """Write the graph from embeddings of this size to judgements."""
    with quietly():
        example = {"embeddings": torch.zeros(3, size)}
        save_graph(trace(head, example, {0: "essays"}, "judgements"), path)


def write_encoder(encoder: WindowEncoder, windowing: Windowing, exporter: str, path: Path) -> None:
    """Write the fused fp32 graph."""
    longest = min(windowing.room, 24)
    ids, mask = encoder.pad([torch.from_numpy(windowing.wrap([5] * n)) for n in (longest, 9, 5)])
    inputs = {"input_ids": ids, "attention_mask": mask}
    with quietly():
        if isinstance(encoder, DistilledEncoder):
            save_graph(trace_encoder(encoder.with_plain_table(), inputs), path)
            return
        if isinstance(encoder, Reader):
            _write_reader(encoder, ids, path)
            return
        assert isinstance(encoder, TransformerEncoder)
        encoder.transformer.set_attn_implementation("eager")
        if exporter == "optimum":
            from aes_trainer.export.with_optimum import trace_with_optimum

            model = trace_with_optimum(exportable(encoder), inputs, path)
        else:
            model = trace_encoder(exportable(encoder), inputs)
        save_graph(fused(model, encoder.transformer.config.num_attention_heads), path)


def _write_reader(reader: Reader, ids: torch.Tensor, path: Path) -> None:
    """Write the reader's three graphs. The encoder's takes no mask, which makes it 7% faster."""
    if isinstance(inner := reader.windows.reader, Transformer):
        inner.model.set_attn_implementation("eager")
        model = trace(reader.windows, {"input_ids": ids}, WINDOW_AXES, "vectors", "states")
        save_graph(fused(model, inner.model.config.num_attention_heads), path)
    else:
        save_graph(convolutions_graph(reader, ids), path)
    save_graph(essay_graph(reader), path.with_name(ESSAY))
    save_graph(parts_graph(reader), path.with_name(PARTS))


def fused(model: onnx.ModelProto, heads: int) -> onnx.ModelProto:
    """A transformer's graph with its attention and activations as single operators."""
    fuse_attention(model, heads)
    options = FusionOptions("bert")
    # Attention is done. The token table stays a plain Gather, to be quantised row by row.
    options.enable_attention = options.enable_embed_layer_norm = False
    # These are slower fused than apart.
    options.enable_skip_layer_norm = options.enable_bias_skip_layer_norm = False
    optimised = optimize_by_fusion(model, "bert", optimization_options=options)
    optimised.prune_graph()
    optimised.topological_sort(is_deterministic=True)
    return cast(onnx.ModelProto, optimised.model)


def convert_encoder(path: Path, precision: str, only_tables: bool = False) -> None:
    """Replace the fp32 graph at `path` by one in `precision`.

    `only_tables` keeps int8 to the lookup tables, for a graph with little else to shrink.
    """
    model = onnx.load(path)
    with quietly():
        if precision == "int8" and only_tables:
            _quantise_tables(model.graph)
            onnx.save(model, path)
        elif precision == "int8":
            _quantise_tables(model.graph)
            # Seven-bit weights: with eight, AVX2 without VNNI saturates and CPUs would disagree.
            quantize_dynamic(
                model,
                path,
                op_types_to_quantize=["MatMul"],
                per_channel=True,
                reduce_range=True,
                weight_type=QuantType.QInt8,
                extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
            )
        elif precision == "fp16":
            half = OnnxModel(model)
            half.convert_float_to_float16(use_symbolic_shape_infer=False, keep_io_types=True)
            half.topological_sort(is_deterministic=True)
            onnx.save(half.model, path)


def _quantise_tables(graph: onnx.GraphProto) -> None:
    """One scale for each row: a single one for the whole token table loses the small vectors."""
    tables = {
        tensor.name: tensor
        for tensor in graph.initializer
        if len(tensor.dims) == 2
        and tensor.data_type == onnx.TensorProto.FLOAT
        and np.prod(tensor.dims) >= _LARGE_TABLE
    }
    nodes = []
    for node in graph.node:
        table = tables.get(node.input[0]) if node.op_type == "Gather" else None
        if table is None or sum(table.name in other.input for other in graph.node) > 1:
            nodes.append(node)
            continue
        values, name, ids = numpy_helper.to_array(table), table.name, node.input[1]
        scales = np.maximum(np.abs(values).max(axis=1, keepdims=True) / 127, np.float32(1e-12))
        graph.initializer.remove(table)
        levels = numpy_helper.from_array(np.rint(values / scales).astype(np.int8), f"{name}.levels")
        graph.initializer.extend([levels, numpy_helper.from_array(scales, f"{name}.scales")])
        nodes += [
            helper.make_node("Gather", [f"{name}.levels", ids], [f"{name}.rows"]),
            helper.make_node("Gather", [f"{name}.scales", ids], [f"{name}.row_scales"]),
            helper.make_node(
                "Cast", [f"{name}.rows"], [f"{name}.float"], to=onnx.TensorProto.FLOAT
            ),
            helper.make_node("Mul", [f"{name}.float", f"{name}.row_scales"], list(node.output)),
        ]
    graph.ClearField("node")
    graph.node.extend(nodes)
