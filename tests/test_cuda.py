"""The GPU's float graph and batches. They run on the CPU here, and on CUDA where there is one."""

import os

import numpy as np
import onnx
import pytest
from conftest import FIXTURES, example, graded_examples, run
from hypothesis import given, settings
from hypothesis import strategies as st

from aes_sdk import DeviceError, Scorer
from aes_sdk.core.model import cuda
from aes_sdk.core.model.bundle import locate
from aes_sdk.core.model.cuda import float_graph, length_buckets
from aes_sdk.core.model.runtime import Session
from aes_trainer.export.graphs import convert_encoder

pytestmark = pytest.mark.slow

TEXTS = [*graded_examples()["essays"][::2], example("dev"), "", None, "Yes.", example("amara")]


@pytest.fixture
def simulated(monkeypatch):
    """Everything of the GPU's path but its provider."""
    monkeypatch.setattr(cuda, "has_cuda", lambda: True)
    monkeypatch.setattr(cuda, "_has_gpu", lambda: True)
    monkeypatch.setattr(cuda, "find_spec", lambda name: name == "onnx" or None)
    monkeypatch.setattr(cuda, "_PROVIDERS", [cuda.CPU])
    monkeypatch.setattr(cuda, "CUDA", cuda.CPU)


def assert_close_to_the_cpu(model):
    on_gpu, on_cpu = Scorer(model, device="cuda"), Scorer(model, device="cpu")
    assert on_gpu._engine.bundle.model.batches
    found = on_gpu.score_batch(TEXTS)
    for text, result, expected in zip(TEXTS, found, on_cpu.score_batch(TEXTS), strict=True):
        assert result.raw == pytest.approx(expected.raw, abs=0.1)
        assert result.flags == expected.flags
        assert on_gpu.score_batch([text])[0].raw == pytest.approx(result.raw, abs=1e-4)


def test_padded_batches_on_the_float_graph_score_like_the_cpu(simulated, shipped):
    assert_close_to_the_cpu(shipped)


@pytest.mark.parametrize("name", ["instance", "bert-features"])
def test_classifiers_take_that_path_too(simulated, name):
    assert_close_to_the_cpu(FIXTURES / "bundle-v2" / name)


@pytest.mark.skipif(not (cuda.has_cuda() and cuda._has_gpu()), reason="there is no GPU")
def test_a_real_gpu_scores_like_the_cpu(shipped):
    assert_close_to_the_cpu(shipped)


def test_the_float_graph_gives_what_was_quantised(tmp_path):
    weights = np.random.default_rng(0).normal(size=(2, 40, 40)).astype(np.float32)
    text = "g (float[n, 40] x) => (float[n, 40] z) { y = MatMul(x, a) z = MatMul(y, b) }"
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["" : 18]> {text}')
    model.graph.initializer.extend(map(onnx.numpy_helper.from_array, weights, "ab"))
    onnx.save(model, path := tmp_path / "graph.onnx")
    convert_encoder(path, "int8")
    (found,) = Session(float_graph(path)).run(x=np.eye(40, dtype=np.float32))
    assert found == pytest.approx(weights[0] @ weights[1], abs=0.4)


def test_the_default_float_graph_has_no_integer_products():
    graph = onnx.load_from_string(float_graph(locate("default") / "encoder.onnx")).graph
    assert not {"MatMulInteger", "DynamicQuantizeLinear"} & {node.op_type for node in graph.node}


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(1, 600), max_size=60), st.integers(0, 3000), st.floats(0, 1))
def test_buckets_hold_every_window_once_within_their_limits(lengths, most_tokens, most_padding):
    buckets = length_buckets(lengths, most_tokens, most_padding)
    assert sorted(index for bucket in buckets for index in bucket) == list(range(len(lengths)))
    for sizes in (np.array(lengths)[bucket] for bucket in buckets):
        padded = len(sizes) * sizes[-1]
        assert sizes[-1] == sizes.max()
        assert len(sizes) == 1 or padded <= most_tokens
        assert padded - sizes.sum() <= most_padding * padded


def test_after_a_fork_auto_takes_the_cpu_and_cuda_says_what_to_do(simulated, monkeypatch):
    auto, insisting = Scorer("fast"), Scorer("fast", device="cuda")
    monkeypatch.setattr(os, "getpid", lambda: -1)
    assert auto.score(TEXTS[0]) == Scorer("fast", device="cpu").score(TEXTS[0])
    with pytest.raises(DeviceError, match="--preload"):
        insisting.score(TEXTS[0])


def test_a_failing_gpu_is_an_error_of_ours(simulated, monkeypatch):
    scorer = Scorer("fast", device="cuda")
    scorer.score("")
    monkeypatch.setattr(Session, "run", lambda *_, **__: 1 / 0)
    with pytest.raises(DeviceError, match="The GPU failed"):
        scorer.score(TEXTS[0])


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("has_cuda", lambda: False, r"\[gpu\].*--force-reinstall"),
        ("_has_gpu", lambda: False, "nvidia-smi"),
        ("find_spec", lambda _: None, "package onnx"),
        ("CUDA", "CUDAExecutionProvider", "failed to start"),
    ],
)
def test_cuda_is_never_silently_the_cpu(simulated, monkeypatch, name, value, said):
    monkeypatch.setattr(cuda, name, value)
    monkeypatch.setattr(cuda, "wheel_clash", lambda: None)
    with pytest.raises(DeviceError, match=said):
        Scorer("fast", device="cuda")
    assert not Scorer("fast", device="auto")._engine.bundle.model.batches


@pytest.mark.parametrize("gpu_wheel_won", [False, True])
def test_info_tells_a_clash_of_the_wheels_from_a_mended_one(monkeypatch, gpu_wheel_won):
    wheels = dict.fromkeys(("onnxruntime", "onnxruntime-gpu"), cuda.onnxruntime.__version__)
    monkeypatch.setattr(cuda, "installed_runtimes", lambda: wheels)
    monkeypatch.setattr(cuda, "has_cuda", lambda: gpu_wheel_won)
    said = run("info", "--model", "fast", "--device", "cpu").stderr
    assert ("--force-reinstall --no-deps onnxruntime-gpu" in said) != gpu_wheel_won
