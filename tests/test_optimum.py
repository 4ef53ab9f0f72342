"""`aes export --exporter optimum`, in the second environment that `make test` builds for it."""

import json
import os
import subprocess

import essays
import pytest
from conftest import run
from tiny_encoder import save_tiny_encoder

from aes_sdk import Scorer

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("shared_traces")]

AES = os.environ.get("AES_WITH_OPTIMUM")
TEXTS = [row["text"] for row in essays.graded("space", 14, seed=7)]


@pytest.mark.skipif(not AES, reason="AES_WITH_OPTIMUM names no `aes` with the optimum extra")
@pytest.mark.parametrize(
    ("kind", "options"),
    [("bert", []), ("longformer", ["--pooling", "pooled", "--window", 128])],
)
def test_optimum_passes_the_export_check_and_scores_alike(tmp_path, kind, options):
    sizes = {"attention_window": 16, "initializer_range": 0.3} if kind == "longformer" else {}
    encoder = save_tiny_encoder(tmp_path / "encoder", kind, **sizes)
    source = essays.write_csv(tmp_path / "d.csv", essays.graded("space", 42))
    run("train", source, "-o", tmp_path / "torch", "--encoder", encoder, "--epochs", 3, *options)
    command = [AES, "export", tmp_path / "torch.checkpoint", "-o", tmp_path / "optimum"]
    done = subprocess.run([*command, "--exporter", "optimum"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    manifest = json.loads((tmp_path / "optimum" / "manifest.json").read_text())
    assert "optimum-onnx" in manifest["provenance"]["versions"]
    assert b"site-packages" not in (tmp_path / "optimum" / "encoder.onnx").read_bytes()
    ours, theirs = (
        [result.raw for result in Scorer(tmp_path / name).score_batch(TEXTS)]
        for name in ("torch", "optimum")
    )
    assert theirs == pytest.approx(ours, abs=0.03)


def test_without_the_extra_the_error_names_it(tmp_path):
    result = run("export", tmp_path, "-o", tmp_path / "m", "--exporter", "optimum", status=2)
    assert "aes-sdk[optimum]" in result.stderr
