"""PyTorch modules to plain fp32 ONNX graphs, by PyTorch's exporters."""

import io
from contextlib import redirect_stderr, suppress
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from aes_sdk.core.errors import TrainingError
from aes_trainer.neural.windows import WindowEncoder

OPSET = 18
WINDOW_AXES = {0: "windows", 1: "tokens"}


def trace(
    module: nn.Module, inputs: dict[str, Tensor], axes: dict[int, str], *outputs: str
) -> onnx.ModelProto:
    """`axes` names those of each input that may vary in size."""
    # The exporter prints its half-made graph when it fails.
    with redirect_stderr(io.StringIO()):
        program = torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            dynamic_shapes=(axes,) * len(inputs),
            **_options(inputs, outputs),
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    return model


def trace_encoder(encoder: WindowEncoder, inputs: dict[str, Tensor]) -> onnx.ModelProto:
    """By the newer exporter if it can, or else by the older."""
    with suppress(torch.onnx.OnnxExporterError):
        return trace(encoder, inputs, WINDOW_AXES, "vectors")
    # For encoders that branch on their input. The older exporter records only the branches that
    # the example takes, and fixes the batch at one window. The export check shows whether it holds.
    graph, alone = io.BytesIO(), tuple(example[:1] for example in inputs.values())
    lengths = {name: {1: WINDOW_AXES[1]} for name in inputs}
    options = _options(inputs, ("vectors",))
    options |= {"f": graph, "dynamo": False, "dynamic_axes": lengths}
    try:
        torch.onnx.export(encoder.eval(), alone, **options)
    except Exception as error:  # Tracing runs the encoder's own code, which can raise anything.
        raise TrainingError(
            f"PyTorch cannot export this encoder to ONNX ({str(error).strip()[:200]}). "
            "Choose another --encoder."
        ) from error
    return onnx.load_from_string(graph.getvalue())


def _options(inputs: dict[str, Tensor], outputs: tuple[str, ...]) -> dict[str, Any]:
    names = {"input_names": list(inputs), "output_names": list(outputs)}
    return names | {"opset_version": OPSET, "verbose": False}
