"""ONNX Runtime sessions: quiet, offline, and without threads of their own."""

import os
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from aes_sdk.core.errors import BundleError
from aes_sdk.core.system.forks import no_fork

# onnxruntime reads this as it is imported, and otherwise sends usage events.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime as onnxruntime

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
Outputs = Sequence[NDArray[Any]]  # Of one run of a graph.

_ERRORS_ONLY = 3
# On a CPU this fused kernel takes several times as long as the Add and LayerNorm it replaces.
_SLOWER_FUSED = ["SkipLayerNormFusion"]


class Session:
    """Has no thread pool: the caller runs windows side by side instead.

    So it has no threads to spin while idle or to lose in a fork, and the thread count cannot
    change a result.
    """

    def __init__(self, graph: Path | bytes, providers: Sequence[Any] = (CPU,)) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = _ERRORS_ONLY
        options.enable_mem_pattern = False  # It keeps a plan for every window length it has seen.
        try:
            with no_fork:
                self._session = onnxruntime.InferenceSession(
                    graph,
                    options,
                    providers=providers,
                    disabled_optimizers=_SLOWER_FUSED if providers[0] == CPU else None,
                    enable_fallback=False,  # It would print, and move to the CPU.
                )
        except Exception as error:  # onnxruntime's errors share no narrower base.
            name = graph if isinstance(graph, Path) else "the encoder"
            raise BundleError(
                f"onnxruntime {onnxruntime.__version__} cannot load {name}: {error} "
                "Upgrade onnxruntime, or export the bundle again."
            ) from error
        self._session.disable_fallback()  # Release 1.22 ignores the argument above.
        self.provider = str(self._session.get_providers()[0])
        self._inputs = [own.name for own in self._session.get_inputs()]
        self._outputs = [own.name for own in self._session.get_outputs()]
        # Some encoders can be traced only for one window at a time.
        self.takes_batches = not isinstance(self._session.get_inputs()[0].shape[0], int)
        self.takes_padding = "attention_mask" in self._inputs

    def run(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        """All of the graph's outputs. It passes over an input that the graph has no use for."""
        given = {name: inputs[name] for name in self._inputs}
        with no_fork:
            outputs: list[NDArray[Any]] = self._session.run(self._outputs, given)
        return outputs


def installed_runtimes() -> Mapping[str, str]:
    """Version by wheel. The two wheels share their files, and the last one installed wins."""
    return {
        name: found.version
        for name in ("onnxruntime", "onnxruntime-gpu")
        for found in metadata.distributions(name=name)
    }
