"""The encoder on an NVIDIA GPU: a float graph, and windows in batches of like length."""

import ctypes
import os
from collections.abc import Sequence
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from aes_sdk.core.errors import BundleError, DeviceError, InputError
from aes_sdk.core.model.runtime import CPU, CUDA, Outputs, Session, onnxruntime
from aes_sdk.core.text.prepared import Ids

_TOKENS_IN_A_RUN, _MOST_PADDING = 32_768, 0.25
# TF32 would round more than int8 does, and cuDNN would try out its kernels for every new length.
_PROVIDERS = [(CUDA, {"use_tf32": 0, "cudnn_conv_algo_search": "HEURISTIC"}), CPU]
_REINSTALL = "pip install --force-reinstall --no-deps onnxruntime-gpu"
_INSTALL = f'In a clone, run pip install ".[gpu]" and then {_REINSTALL}.'


def has_cuda() -> bool:
    """Whether this onnxruntime was built with CUDA. There may still be no GPU."""
    return CUDA in onnxruntime.get_available_providers()


def installed_runtimes() -> dict[str, str]:
    """Version by wheel. The two wheels share their files, and the last one installed wins."""
    return {
        name: found.version
        for name in ("onnxruntime", "onnxruntime-gpu")
        for found in metadata.distributions(name=name)
    }


def wheel_clash() -> str | None:
    """What is wrong, if the CPU wheel's files have replaced some of the GPU wheel's."""
    versions = installed_runtimes()
    if len(versions) < 2 or (has_cuda() and onnxruntime.__version__ == versions["onnxruntime-gpu"]):
        return None
    return (
        "Both onnxruntime and onnxruntime-gpu are installed, and the first has overwritten the "
        f"second. Run {_REINSTALL}."
    )


def check_device(device: str) -> None:
    """Refuse an unknown device, and CUDA where onnxruntime has none."""
    if device not in ("auto", "cpu", "cuda"):
        raise InputError(f'Unknown device {device!r}. Use "auto", "cpu" or "cuda".')
    if device == "cuda" and not has_cuda():
        raise _error(
            f"CUDA was asked for, but this onnxruntime has none. {wheel_clash() or _INSTALL}"
        )


def _error(cause: str) -> DeviceError:
    return DeviceError.coded("device_unavailable", cause, 'Or set {device} to "cpu".')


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
        raise _error(
            "CUDA was asked for, but no NVIDIA driver with a GPU answers. Check nvidia-smi and "
            "CUDA_VISIBLE_DEVICES."
        )
    if find_spec("onnx") is None:
        raise _error(f"CUDA needs the package onnx, to make the float graph. {_INSTALL}")
    if find_spec("nvidia"):  # The CUDA libraries that pip installed are on no search path.
        onnxruntime.preload_dlls()
    try:
        session = Session(float_graph(graph), _PROVIDERS)
    except BundleError as error:  # The CPU has already loaded this graph.
        raise _error(f"CUDA failed to start ({error.__cause__}). {_INSTALL}") from error
    if session.provider != CUDA:  # onnxruntime falls back to the CPU without raising.
        raise _error(f"CUDA failed to start: its libraries do not load. {_INSTALL}")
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
            raise _error(
                "CUDA does not survive a fork. Make the Scorer in each worker (for gunicorn, leave "
                "out --preload)."
            )
        lengths = [len(window) for window in windows]
        most = _TOKENS_IN_A_RUN if self.session.takes_batches else 0
        outputs: dict[int, Outputs] = {}
        padding = _MOST_PADDING if self.session.takes_padding else 0
        for bucket in length_buckets(lengths, most, padding):
            mask = np.arange(lengths[bucket[-1]]) < np.array([[lengths[index]] for index in bucket])
            ids = np.zeros(mask.shape, np.int64)
            ids[mask] = np.concatenate([windows[index] for index in bucket])
            try:
                run = self.session.run(input_ids=ids, attention_mask=mask.astype(np.int64))
            except Exception as error:  # onnxruntime's errors share no narrower base.
                raise _error(f"The GPU failed ({error}). Free some of its memory.") from error
            outputs.update(zip(bucket, zip(*run, strict=True), strict=True))
        return [outputs[index] for index in range(len(windows))]


def length_buckets(
    lengths: Sequence[int], most_tokens: int, most_padding: float
) -> list[list[int]]:
    """Positions, shortest first. `most_padding` is a share of a bucket's padded size."""
    buckets: list[list[int]] = []
    filled = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        padded = (len(buckets[-1]) + 1) * lengths[index] if buckets else 0
        padding = padded - filled - lengths[index]
        if not buckets or padded > most_tokens or padding > most_padding * padded:
            buckets.append([])
            filled = 0
        buckets[-1].append(index)
        filled += lengths[index]
    return buckets


def float_graph(path: Path) -> bytes:
    """An int8 encoder as a float one, so that a bundle need not hold both.

    Dynamic int8 has no fast CUDA kernels, and makes a window's vector depend on its batch mates.
    The weights keep their rounding, and the activations are no longer rounded.
    """
    import onnx  # Only the gpu extra has it.
    from onnx import helper, numpy_helper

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
    # Drop the int8 nodes and weights, which nothing uses any more.
    used = {output.name for output in graph.output}
    for index in reversed(range(len(graph.node))):
        if used.isdisjoint(graph.node[index].output):
            del graph.node[index]
        else:
            used.update(graph.node[index].input)
    for parts in (graph.initializer, graph.value_info):
        for index in reversed(range(len(parts))):
            if parts[index].name not in used:
                del parts[index]
    return bytes(model.SerializeToString())
