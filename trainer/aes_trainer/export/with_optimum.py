"""Traces the encoder with Hugging Face Optimum. The rest of the export and its check are shared."""

from pathlib import Path
from typing import Any

import onnx
from optimum.exporters.onnx import OnnxConfig, export
from optimum.utils import NormalizedConfig
from torch import Tensor, nn

from aes_sdk.core.errors import TrainingError
from aes_trainer.export.tracing import OPSET, WINDOW_AXES
from aes_trainer.neural.network import TransformerEncoder


class _Model(nn.Module):
    """The encoder with its pooling, in the shape of a transformers model."""

    def __init__(self, encoder: nn.Module, config: Any) -> None:
        super().__init__()
        self.encoder, self.config = encoder, config

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> dict[str, Tensor]:
        return {"vectors": self.encoder(input_ids, attention_mask)}


class _Signature(OnnxConfig):  # type: ignore[misc]
    NORMALIZED_CONFIG_CLASS = NormalizedConfig

    def __init__(self, config: Any, example: dict[str, Tensor]) -> None:
        super().__init__(config)
        self._example = example

    @property
    def inputs(self) -> dict[str, dict[int, str]]:
        return {name: dict(WINDOW_AXES) for name in self._example}

    @property
    def outputs(self) -> dict[str, dict[int, str]]:
        return {"vectors": {0: WINDOW_AXES[0]}}

    def generate_dummy_inputs(self, framework: str = "pt", **_: Any) -> dict[str, Tensor]:
        return self._example


def trace_with_optimum(
    encoder: TransformerEncoder, inputs: dict[str, Tensor], path: Path
) -> onnx.ModelProto:
    """Optimum writes the graph to `path`, from where it is loaded."""
    config = encoder.transformer.config
    try:
        signature = _Signature(config, inputs)
        export(_Model(encoder, config), signature, path, OPSET, disable_dynamic_axes_fix=True)
    except Exception as error:  # Tracing runs the encoder's own code, which can raise anything.
        raise TrainingError(
            f"Optimum cannot export this encoder ({str(error).strip()[:200]}). "
            "Use --exporter torch."
        ) from error
    return onnx.load(path)
