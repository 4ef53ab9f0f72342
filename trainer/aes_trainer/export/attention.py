"""Fuses plain self-attention into one operator.

onnxruntime's optimiser fuses the rest of a transformer layer, but does not know attention in the
form that current PyTorch exports. Anything else (rotary positions, Longformer) is left as it is.
"""

from typing import Any

import onnx
from onnx import helper, numpy_helper


class _Graph:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self.makers = {name: node for node in graph.node for name in node.output}
        self.constants = {tensor.name: tensor for tensor in graph.initializer}

    def back(self, name: str, *steps: str) -> list[Any] | None:
        """The nodes that make `name`, last first along each one's first input, if they match."""
        nodes = []
        for op_type in steps:
            node = self.makers.get(name)
            if node is None or node.op_type != op_type:
                return None
            nodes.append(node)
            name = node.input[0]
        return nodes

    def projection(self, name: str, order: list[int]) -> str | None:
        """The [batch, tokens, width] projection behind a tensor that was split into heads."""
        nodes = self.back(name, "Transpose", "Reshape", "Add")
        return str(nodes[2].output[0]) if nodes and _order(nodes[0]) == order else None


def _order(transpose: onnx.NodeProto) -> list[int]:
    return list(transpose.attribute[0].ints)


def fuse_attention(model: onnx.ModelProto, heads: int) -> None:
    """The replaced nodes stay behind, unused, for the caller to prune."""
    graph = _Graph(model.graph)
    for node in model.graph.node:
        if node.op_type == "Reshape" and (fused := _fused(graph, node, heads)):
            if len(model.graph.input) == 1:  # Given no mask, transformers traces one of zeros.
                del fused.input[3:]
            node.CopyFrom(fused)
    if all(opset.domain != "com.microsoft" for opset in model.opset_import):
        model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def _fused(graph: _Graph, merge: onnx.NodeProto, heads: int) -> onnx.NodeProto | None:
    last = "Transpose", "MatMul", "Softmax"
    nodes = graph.back(merge.input[0], *last, "Add", "Mul", "MatMul")
    nodes = nodes or graph.back(merge.input[0], *last, "Mul", "MatMul")
    if nodes is None:
        return None
    transpose, mix, _, *masked, scaled, scores = nodes
    mask = ["", "", masked[0].input[1]] if masked else []
    query = graph.projection(scores.input[0], [0, 2, 1, 3])
    key = graph.projection(scores.input[1], [0, 2, 3, 1])
    value = graph.projection(mix.input[1], [0, 2, 1, 3])
    scale = graph.constants.get(scaled.input[1])
    if not (query and key and value) or scale is None or _order(transpose) != [0, 2, 1, 3]:
        return None
    return helper.make_node(
        "MultiHeadAttention",
        [query, key, value, *mask],
        list(merge.output),
        name=f"attention_{merge.name}",
        domain="com.microsoft",
        num_heads=heads,
        scale=float(numpy_helper.to_array(scale).item()),
    )
