"""`aes export --exporter optimum`, in the second environment that `make test` builds for it."""

import json
import os
import subprocess
from pathlib import Path

import essays
import pytest
from conftest import run
from tiny_encoder import save_tiny_longformer

from aes_sdk import Scorer

pytestmark = pytest.mark.slow

AES = os.environ.get("AES_WITH_OPTIMUM")
TEXTS = [row["text"] for row in essays.graded("space", 14, seed=7)]
# One process for all exports, because most of its time goes on imports.
EXPORT_EACH = """
import gc, sys
gc.disable()
from click.testing import CliRunner
from aes_sdk.cli import main
for folder in sys.argv[1:]:
    command = ["export", f"{folder}/torch.checkpoint", "-o", f"{folder}/optimum"]
    result = CliRunner().invoke(main, [*command, "--exporter", "optimum"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
"""


@pytest.mark.skipif(not AES, reason="AES_WITH_OPTIMUM names no `aes` with the optimum extra")
def test_optimum_passes_the_export_check_and_scores_alike(tmp_path, tiny_encoder):
    source = essays.write_csv(tmp_path / "d.csv", essays.graded("space", 42))
    longformer = save_tiny_longformer(tmp_path / "encoder")
    encoders = {
        tmp_path / "bert": [tiny_encoder],
        tmp_path / "longformer": [longformer, "--pooling", "pooled", "--window", 128],
    }
    for folder, options in encoders.items():
        run("train", source, "-o", folder / "torch", "--epochs", 3, "--encoder", *options)
    command = [Path(AES).with_name("python"), "-c", EXPORT_EACH, *encoders]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for folder in encoders:
        manifest = json.loads((folder / "optimum" / "manifest.json").read_text())
        assert "optimum-onnx" in manifest["provenance"]["versions"]
        assert b"site-packages" not in (folder / "optimum" / "encoder.onnx").read_bytes()
        by_torch, by_optimum = (
            [result.raw for result in Scorer(folder / name).score_batch(TEXTS)]
            for name in ("torch", "optimum")
        )
        assert by_optimum == pytest.approx(by_torch, abs=0.03)


def test_without_the_extra_the_error_names_it(tmp_path):
    result = run("export", tmp_path, "-o", tmp_path / "m", "--exporter", "optimum", status=2)
    assert "aes-sdk[optimum]" in result.stderr
