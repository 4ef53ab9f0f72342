"""The encoder on an NVIDIA GPU: a float graph, and windows in batches of like length."""

import ctypes
import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from aes_sdk.core.errors import BundleError, DeviceError, InputError
from aes_sdk.core.model.sessions import CPU, CUDA, Outputs, Session, installed_runtimes, onnxruntime
from aes_sdk.core.text.tokens import Ids

_TOKENS_IN_A_RUN, _MOST_PADDING = 32_768, 0.25
# TF32 would round more than int8 does, and cuDNN would try out its kernels for every new length.
_PROVIDERS = [(CUDA, {"use_tf32": 0, "cudnn_conv_algo_search": "HEURISTIC"}), CPU]
_REINSTALL = "pip install --force-reinstall --no-deps onnxruntime-gpu"
_INSTALL = f'In a clone, run pip install ".[gpu]" and then {_REINSTALL}. Or use device="cpu".'


def has_cuda() -> bool:
    """Whether this onnxruntime was built with CUDA. There may still be no GPU."""
    return CUDA in onnxruntime.get_available_providers()


def wheel_clash() -> str | None:
    """What is wrong, if the CPU wheel's files have replaced some of the GPU wheel's."""
    versions = installed_runtimes()
    if len(versions) < 2 or (has_cuda() and onnxruntime.__version__ == versions["onnxruntime-gpu"]):
        return None
    return (
        "Both onnxruntime and onnxruntime-gpu are installed, and the first has overwritten the "
        f"second. Run {_REINSTALL}"
    )


def check_device(device: str) -> None:
    """Refuse an unknown device, and CUDA where onnxruntime has none."""
    if device not in ("auto", "cpu", "cuda"):
        raise InputError(f'Unknown device {device!r}. Use "auto", "cpu" or "cuda".')
    if device == "cuda" and not has_cuda():
        raise DeviceError(
            f"CUDA was asked for, but this onnxruntime has none. {wheel_clash() or _INSTALL}"
        )


def open_cuda(graph: Path, device: str) -> "BatchedEncoder | None":
    """None stands for the CPU, which "auto" falls back to and "cuda" never does."""
    if device == "cpu" or not has_cuda():
        return None
    try:
        return _start(graph)
    except DeviceError:
        if device == "cuda":
            raise
        return None


def _start(graph: Path) -> "BatchedEncoder":
    if not _has_gpu():  # Asked first, because onnxruntime would print its failure.
        raise DeviceError(
            "CUDA was asked for, but no NVIDIA driver with a GPU answers. Check nvidia-smi and "
            'CUDA_VISIBLE_DEVICES, or use device="cpu".'
        )
    if find_spec("onnx") is None:
        raise DeviceError(f"CUDA needs the package onnx, to make the float graph. {_INSTALL}")
    from aes_sdk.core.model.float_graph import float_graph

    if find_spec("nvidia"):  # The CUDA libraries that pip installed are on no search path.
        onnxruntime.preload_dlls()
    try:
        session = Session(float_graph(graph), _PROVIDERS)
    except BundleError as error:  # The CPU has already loaded this graph.
        raise DeviceError(f"CUDA failed to start ({error.__cause__}). {_INSTALL}") from error
    if session.provider != CUDA:  # onnxruntime falls back to the CPU without raising.
        raise DeviceError(f"CUDA failed to start: its libraries do not load. {_INSTALL}")
    return BatchedEncoder(session)


def _has_gpu() -> bool:
    try:
        driver = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return False
    return bool(driver.cuInit(0) == 0)


class BatchedEncoder:
    """Runs windows on the GPU in batches: padded, or of one length if the graph has no mask."""

    def __init__(self, session: Session) -> None:
        self.session, self._owner = session, os.getpid()

    @property
    def inherited(self) -> bool:
        """CUDA cannot be used in a forked child, nor started there again."""
        return self._owner != os.getpid()

    def run(self, windows: Sequence[Ids]) -> list[Outputs]:
        """The graph's outputs for each window, in their order. Tokens' outputs may be padded."""
        if self.inherited:
            raise DeviceError(
                "CUDA does not survive a fork. Make the Scorer in each worker (for gunicorn, leave "
                'out --preload), or use device="cpu".'
            )
        lengths = [len(window) for window in windows]
        most = _TOKENS_IN_A_RUN if self.session.takes_batches else 0
        outputs: dict[int, Outputs] = {}
        padding = _MOST_PADDING if self.session.takes_padding else 0
        for bucket in length_buckets(lengths, most, padding):
            mask = np.arange(lengths[bucket[-1]]) < np.array([[lengths[at]] for at in bucket])
            ids = np.zeros(mask.shape, np.int64)
            ids[mask] = np.concatenate([windows[at] for at in bucket])
            try:
                run = self.session.run(input_ids=ids, attention_mask=mask.astype(np.int64))
            except Exception as error:  # onnxruntime's errors share no narrower base.
                raise DeviceError(
                    f'The GPU failed ({error}). Free some of its memory, or use device="cpu".'
                ) from error
            outputs.update(zip(bucket, zip(*run, strict=True), strict=True))
        return [outputs[at] for at in range(len(windows))]


def length_buckets(
    lengths: Sequence[int], most_tokens: int, most_padding: float
) -> list[list[int]]:
    """Positions, shortest first. `most_padding` is a share of a bucket's padded size."""
    buckets: list[list[int]] = []
    filled = 0
    for at in sorted(range(len(lengths)), key=lengths.__getitem__):
        padded = (len(buckets[-1]) + 1) * lengths[at] if buckets else 0
        padding = padded - filled - lengths[at]
        if not buckets or padded > most_tokens or padding > most_padding * padded:
            buckets.append([])
            filled = 0
        buckets[-1].append(at)
        filled += lengths[at]
    return buckets
