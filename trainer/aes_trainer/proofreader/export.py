"""Writes the tagger's graph."""

import zlib
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from aes_sdk.core.model.proofreader import GRAPH
from aes_trainer.export.graphs import fused, quietly, save_graph
from aes_trainer.export.tracing import trace
from aes_trainer.proofreader.tagger import Tagger

_GZIP = 31  # zlib's name for that container.
_LAST_AXIS = "last_axis"


def write_graph(tagger: Tagger, folder: Path) -> None:
    """Fused, in int8, and compressed."""
    tagger.round_weights()
    tagger.config._attn_implementation = "eager"
    words = torch.arange(1, 8).repeat(3, 1)
    inputs = {"ids": torch.arange(100, 136).reshape(3, 12), "first": words, "last": words + 1}
    with quietly():
        axes = {0: "sentences", 1: "places"}
        model = trace(tagger, inputs, axes, "needed", "changes", "insertions")
        model = fused(model, tagger.config.num_attention_heads)
    _to_integers(model.graph, tagger.embeddings.word_embeddings.num_embeddings)
    save_graph(model, path := folder / GRAPH)
    # The weights are like noise, in which a search for repeats only costs bytes.
    packer = zlib.compressobj(9, wbits=_GZIP, memLevel=9, strategy=zlib.Z_HUFFMAN_ONLY)
    path.write_bytes(packer.compress(path.read_bytes()) + packer.flush())


def _to_integers(graph: onnx.GraphProto, vocabulary: int) -> None:
    """The weights keep their grids. onnxruntime's quantiser would spread them over finer ones."""
    shapes, nodes = {tensor.name: tensor.dims for tensor in graph.initializer}, []
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in shapes:
            rows, columns = shapes[node.input[1]]
            nodes += _product(node, _split(graph, node.input[1], 0), rows == 4 * columns)
        elif node.op_type == "Gather" and vocabulary in shapes.get(node.input[0], ()):
            levels, steps = _split(graph, node.input[0], 1)
            nodes += [
                helper.make_node("Gather", [levels, node.input[1]], ["levels"]),
                helper.make_node("Gather", [steps, node.input[1]], ["steps"]),
                helper.make_node("Cast", ["levels"], ["rows"], to=onnx.TensorProto.FLOAT),
                helper.make_node("Mul", ["rows", "steps"], node.output),
            ]
        else:
            nodes.append(node)
    graph.initializer.append(numpy_helper.from_array(np.array([-1]), _LAST_AXIS))
    graph.ClearField("value_info")
    graph.ClearField("node")
    graph.node.extend(nodes)


def _split(graph: onnx.GraphProto, name: str, axis: int) -> list[str]:
    """Turn a matrix into integers and their steps, and return the names of both."""
    tensor = next(tensor for tensor in graph.initializer if tensor.name == name)
    weights = numpy_helper.to_array(tensor)
    steps = np.abs(weights).min(axis, initial=1, where=weights != 0, keepdims=True)
    tensor.CopyFrom(numpy_helper.from_array(np.rint(weights / steps).astype(np.int8), name))
    graph.initializer.append(numpy_helper.from_array(steps if axis else steps[0], f"{name}.steps"))
    return [name, f"{name}.steps"]


def _product(node: onnx.NodeProto, weights: list[str], by_token: bool) -> list[onnx.NodeProto]:
    """Within a feed-forward layer a few tokens have huge values, so each gets its own scale."""
    given, (result,) = node.input[0], node.output
    multiply = partial(helper.make_node, "DynamicQuantizeMatMul", domain="com.microsoft")
    if not by_token:
        return [multiply([given, *weights], [result])]
    peak, scaled, product = (f"{result}.{name}" for name in ("peak", "scaled", "product"))
    return [
        helper.make_node("ReduceMax", [given, _LAST_AXIS], [peak]),
        helper.make_node("Div", [given, peak], [scaled]),
        multiply([scaled, *weights], [product]),
        helper.make_node("Mul", [product, peak], [result]),
    ]
