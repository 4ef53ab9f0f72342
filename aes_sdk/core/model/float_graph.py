"""Turns an int8 encoder back into a float one, so that a bundle need not hold both.

Dynamic int8 has no fast CUDA kernels, and makes a window's vector depend on its batch mates.
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper


def float_graph(path: Path) -> bytes:
    """The weights keep their int8 rounding. The activations are no longer rounded."""
    model = onnx.load(path)
    graph = model.graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    makers = {name: node for node in graph.node for name in node.output}
    for node in graph.node:
        # Each product is Mul(Cast(MatMulInteger(levels, weights)), Mul(scale, weights' scales)).
        cast = makers.get(node.input[0]) if node.op_type == "Mul" else None
        product = makers.get(cast.input[0]) if cast and cast.op_type == "Cast" else None
        if product is None or product.op_type != "MatMulInteger":
            continue
        activations = makers[product.input[0]].input[0]
        names = product.input[1], product.input[3], makers[node.input[1]].input[1]
        levels, zero, scales = (numpy_helper.to_array(constants[name]) for name in names)
        weights = (levels.astype(np.float32) - zero) * scales
        graph.initializer.append(numpy_helper.from_array(weights, f"{node.output[0]}.weights"))
        inputs = [activations, graph.initializer[-1].name]
        node.CopyFrom(helper.make_node("MatMul", inputs, list(node.output)))
    _drop_unused(graph)
    return bytes(model.SerializeToString())


def _drop_unused(graph: onnx.GraphProto) -> None:
    used = {output.name for output in graph.output}
    for at in reversed(range(len(graph.node))):
        if used.isdisjoint(graph.node[at].output):
            del graph.node[at]
        else:
            used.update(graph.node[at].input)
    for parts in (graph.initializer, graph.value_info):
        for at in reversed(range(len(parts))):
            if parts[at].name not in used:
                del parts[at]
