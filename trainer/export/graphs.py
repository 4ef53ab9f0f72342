"""PyTorch modules to ONNX graphs: traced, fused, and in the precision asked for."""

import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.onnx_model import OnnxModel
from onnxruntime.transformers.optimizer import optimize_by_fusion
from torch import Tensor, nn

from aes_sdk.errors import TrainingError
from aes_sdk.text.tokens import Windowing
from trainer.export.attention import fuse_attention
from trainer.network import Head, WindowEncoder

_OPSET = 18
_LARGE_TABLE = 10_000  # Values. Smaller lookup tables are not worth quantising.


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporters warn about their own internals. The export check is what counts."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)


def _trace(
    module: nn.Module, inputs: dict[str, Tensor], axes: dict[int, str], output: str
) -> onnx.ModelProto:
    arguments = module.eval(), tuple(inputs.values())
    options: dict[str, Any] = {"input_names": list(inputs), "output_names": [output]}
    options |= {"opset_version": _OPSET, "verbose": False}
    try:
        # The exporter prints its half-made graph when it fails.
        with redirect_stderr(io.StringIO()):
            program = torch.onnx.export(*arguments, dynamic_shapes=(axes,) * len(inputs), **options)
        assert program is not None
        model: onnx.ModelProto = program.model_proto
    except torch.onnx.OnnxExporterError:
        alone = tuple(example[:1] for example in inputs.values())
        lengths = {key: {axis: name for axis, name in axes.items() if axis} for key in inputs}
        model = _trace_one_path((module, alone), options | {"dynamic_axes": lengths})
    # The exporter notes stack traces, and with them this machine's paths.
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
    return model


def _trace_one_path(arguments: tuple[Any, ...], options: dict[str, Any]) -> onnx.ModelProto:
    """For encoders that branch on their input, as Longformer does.

    The older exporter records only the branches that the example takes, and fixes the batch at one
    window. The export check shows whether the graph holds at other lengths.
    """
    graph = io.BytesIO()
    options = options | {"f": graph, "dynamo": False}
    try:
        torch.onnx.export(*arguments, **options)
    except Exception as error:  # Tracing runs the encoder's own code, which can raise anything.
        raise TrainingError(
            f"PyTorch cannot export this encoder to ONNX ({str(error).strip()[:200]}). "
            "Choose another --encoder."
        ) from error
    return onnx.load_from_string(graph.getvalue())


def write_head(head: Head, path: Path) -> None:
    with _quietly():
        example = {"embeddings": torch.zeros(3, len(head.weights))}
        onnx.save(_trace(head, example, {0: "essays"}, "judgements"), path)


def write_encoder(encoder: WindowEncoder, windowing: Windowing, path: Path) -> None:
    """Write the fused fp32 graph."""
    config = encoder.transformer.config
    longest = min(windowing.room, 24)
    ids, mask = encoder.pad([torch.from_numpy(windowing.wrap([5] * n)) for n in (longest, 9, 5)])
    with _quietly():
        encoder.transformer.set_attn_implementation("eager")
        inputs = {"input_ids": ids, "attention_mask": mask}
        model = _trace(encoder, inputs, {0: "windows", 1: "tokens"}, "vectors")
        fuse_attention(model, config.num_attention_heads)
        options = FusionOptions("bert")
        # Attention is done. The token table stays a plain Gather, to be quantised row by row.
        options.enable_attention = options.enable_embed_layer_norm = False
        # Slower fused than apart: see aes_sdk.model.sessions.
        options.enable_skip_layer_norm = options.enable_bias_skip_layer_norm = False
        fused = optimize_by_fusion(model, "bert", optimization_options=options)
        fused.prune_graph()
        fused.topological_sort(is_deterministic=True)
        onnx.save(fused.model, path)


def convert_encoder(path: Path, precision: str) -> None:
    """Replace the fp32 graph at `path` by one in `precision`."""
    model = onnx.load(path)
    with _quietly():
        if precision == "int8":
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
