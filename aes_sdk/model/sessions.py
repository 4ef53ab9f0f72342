"""ONNX Runtime sessions: quiet, offline, and on the device that was asked for."""

import os
from importlib import metadata
from pathlib import Path
from typing import Any

from aes_sdk.errors import BundleError, DeviceError, InputError

# onnxruntime reads this as it is imported, and otherwise sends usage events.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
_ERRORS_ONLY = 3
# On a CPU this fused kernel takes several times as long as the Add and LayerNorm it replaces.
_SLOWER_FUSED = ["SkipLayerNormFusion"]
_CUDA_FIX = (
    'Replace onnxruntime with onnxruntime-gpu and install the CUDA libraries, or use device="cpu".'
)


def check_device(device: str) -> None:
    if device not in ("auto", "cpu", "cuda"):
        raise InputError(f'Unknown device {device!r}. Use "auto", "cpu" or "cuda".')
    if device == "cuda" and not has_cuda():
        raise DeviceError(f"CUDA was asked for, but this onnxruntime has none. {_CUDA_FIX}")


def has_cuda() -> bool:
    return CUDA in onnxruntime.get_available_providers()


def open_session(graph: Path, device: str = "cpu") -> Any:
    """A session without a thread pool: the caller runs windows side by side instead.

    It has no threads to spin while idle or to lose in a fork, and the thread count cannot
    change a result.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _ERRORS_ONLY
    options.enable_mem_pattern = False  # It keeps a plan for every window length it has seen.
    providers = [CUDA, CPU] if device != "cpu" and has_cuda() else [CPU]
    try:
        session = onnxruntime.InferenceSession(
            str(graph), options, providers=providers, disabled_optimizers=_SLOWER_FUSED
        )
    except Exception as error:  # onnxruntime's errors share no narrower base.
        raise BundleError(
            f"onnxruntime {onnxruntime.__version__} cannot load {graph}: {error} "
            "Upgrade onnxruntime, or export the bundle again."
        ) from error
    # onnxruntime falls back to the CPU without a word.
    if device == "cuda" and CUDA not in session.get_providers():
        raise DeviceError(f"CUDA was asked for, but it failed to start. {_CUDA_FIX}")
    return session


def installed_runtimes() -> dict[str, str]:
    """Version by wheel. The two wheels overwrite each other's files, so two is a fault."""
    return {
        name: found.version
        for name in ("onnxruntime", "onnxruntime-gpu")
        for found in metadata.distributions(name=name)
    }
