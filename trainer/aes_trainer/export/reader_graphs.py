"""A reader's graphs, by PyTorch's older exporter: the newer one unrolls a GRU."""

import copy
import io

import onnx
import torch
from torch import Tensor, nn

from aes_sdk.core.model.encoder import PROBES
from aes_sdk.core.model.features import SURFACE_SIZE
from aes_trainer.export.tracing import OPSET
from aes_trainer.padding.network import PaddingNetwork
from aes_trainer.reader.network import Reader
from aes_trainer.reader.window_readers import Convolutions

_TOKENS = 37  # Of the example that is traced: no multiple of a block.


def convolutions_graph(reader: Reader, ids: Tensor) -> onnx.ModelProto:
    """For one window at a time, with the token table precomputed."""
    windows = copy.deepcopy(reader.windows)
    assert isinstance(windows.reader, Convolutions)
    windows.reader.table = windows.reader.table.to_embedding()  # type: ignore[operator]
    axes = {"input_ids": {1: "tokens"}, "states": {1: "tokens"}}
    return _trace(windows, {"input_ids": ids[:1]}, ["vectors", "states"], axes)


def essay_graph(reader: Reader) -> onnx.ModelProto:
    """From the windows' outputs to the embedding."""
    pooled = torch.zeros(SURFACE_SIZE + reader.windows.reader.summary_width)
    inputs = {"pooled": pooled, "states": _states(reader)}
    axes = {name: {0: "tokens"} for name in ("states", "padding")}
    return _trace(reader.essay, inputs, ["embedding", "padding"], axes)


def parts_graph(reader: Reader) -> onnx.ModelProto:
    """From the tokens' states to the parts."""
    inputs = {"states": _states(reader), "opens": torch.zeros(_TOKENS)}
    axes = {name: {0: "tokens"} for name in ("states", "opens", "parts")}
    return _trace(reader.parts, inputs, ["parts"], axes)


def padding_graph(network: PaddingNetwork) -> onnx.ModelProto:
    """From an essay's sentences to how empty each is, and to the verdicts."""
    inputs = {
        "features": torch.zeros(_TOKENS, len(network.centre)),
        "sizes": torch.ones(_TOKENS),
        "overlaps": torch.zeros(len(network.likeness), _TOKENS, _TOKENS),
    }
    axes = {name: {0: "sentences"} for name in ("features", "sizes", "empty")}
    axes["overlaps"] = {1: "sentences", 2: "sentences"}
    return _trace(network, inputs, ["empty", "verdicts"], axes)


def _states(reader: Reader) -> Tensor:
    return torch.zeros(_TOKENS, reader.windows.state + len(PROBES))


def _trace(
    module: nn.Module,
    inputs: dict[str, Tensor],
    outputs: list[str],
    axes: dict[str, dict[int, str]],
) -> onnx.ModelProto:
    graph = io.BytesIO()
    torch.onnx.export(
        module.eval(),
        tuple(inputs.values()),
        graph,  # type: ignore[arg-type]
        input_names=list(inputs),
        output_names=outputs,
        dynamic_axes=axes,
        opset_version=OPSET,
        dynamo=False,
    )
    return onnx.load_from_string(graph.getvalue())
