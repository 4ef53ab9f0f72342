"""A real train, export and score, and the export's refusals."""

import json
import shutil

import essays
import numpy as np
import onnx
import pytest
import torch
from conftest import run
from tiny_encoder import save_tiny_encoder

from aes_sdk import Scorer
from aes_sdk.core.metrics import qwk
from aes_sdk.core.model.runtime import Session
from aes_sdk.core.system.files import sibling
from aes_trainer.checkpoint import Checkpoint
from aes_trainer.export import graphs, publish

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("shared_traces")]

UNSEEN = essays.graded("space", 35, seed=7)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def agreement(bundle, prompt="space"):
    results = Scorer(bundle).score_batch([row["text"] for row in UNSEEN], prompt)
    return qwk(np.array([row["score"] for row in UNSEEN]), np.array([r.score for r in results]))


@pytest.fixture(scope="module")
def trained(tmp_path_factory, tiny_encoder):
    folder = tmp_path_factory.mktemp("trained")
    data = [essays.write_csv(folder / f"{t}.csv", essays.graded(t, 60)) for t in essays.TOPICS]
    scales = [
        dict(zip(["prompt", "min", "max", "step"], [t, *s], strict=True))
        for t, s in essays.SCALES.items()
    ]
    prompts = essays.write_csv(folder / "p.csv", scales)
    result = run(
        "train", *data, "-o", folder / "model", "--prompts", prompts,
        "--encoder", tiny_encoder, "--epochs", 20,
    )  # fmt: skip
    return folder / "model", folder / "model.checkpoint", result.stdout


def test_training_ends_with_a_bundle_that_scores_unseen_essays(trained):
    bundle, _, output = trained
    assert output.splitlines()[-1].startswith("Held-out QWK: 0.9")
    assert "word count alone: 0." in output.splitlines()[-1]
    assert agreement(bundle) > 0.85
    assert {name: info.scale for name, info in Scorer(bundle).prompts.items()} == essays.SCALES


def test_the_graph_is_fused_and_int8(trained):
    operators = [node.op_type for node in onnx.load(trained[0] / "encoder.onnx").graph.node]
    assert operators.count("MultiHeadAttention") == 2
    assert {"LayerNormalization", "BiasGelu", "MatMulInteger"} <= set(operators)


def test_a_bundle_holds_no_essay_text_and_no_local_path(trained):
    sentence = essays.graded("parks", 1)[0]["text"][:30].encode()
    for content in contents(trained[0]).values():
        assert sentence not in content
        assert str(trained[0].parents[1]).encode() not in content
        assert b"site-packages" not in content


@pytest.mark.parametrize(("precision", "scoring"), [("fp32", "vote"), ("fp16", "fit")])
def test_export_again_keeps_the_older_bundle(trained, tmp_path, precision, scoring):
    target = shutil.copytree(trained[0], tmp_path / "model")
    killed = shutil.copytree(trained[0], sibling(target, "part"))
    run("export", trained[1], "-o", target, "--precision", precision, "--scoring", scoring)
    manifest = json.loads((target / "manifest.json").read_text())
    assert (manifest["precision"], manifest["scoring"]) == (precision, scoring)
    assert agreement(target) > 0.8
    assert not killed.exists()
    assert contents(tmp_path / "model.previous-1") == contents(trained[0])

    encoder = Checkpoint(trained[1]).load().network.encoder
    ids, mask = encoder.pad([torch.arange(2, 60), torch.arange(2, 9)])
    feed = {"input_ids": ids.numpy(), "attention_mask": mask.numpy()}
    (padded,) = Session(target / "encoder.onnx").run(**feed)
    assert padded == pytest.approx(encoder(ids, mask).detach().numpy(), abs=0.01)


def test_a_fine_tuned_model_of_one_prompt_needs_no_prompt_name(tmp_path, tiny_encoder):
    rows = [{"essay": r["text"], "score": r["score"]} for r in essays.graded("space", 84)]
    source = essays.write_csv(tmp_path / "d.csv", rows)
    options = ["--encoder", tiny_encoder, "--fine-tune", "--window", 32]
    run("train", source, "-o", tmp_path / "m", *options)
    assert agreement(tmp_path / "m", prompt=None) > 0.8
    assert "uncalibrated" not in Scorer(tmp_path / "m").score(UNSEEN[3]["text"]).flags


def test_an_encoder_that_branches_on_its_input_exports_too(tmp_path):
    sizes = {"attention_window": 64, "num_hidden_layers": 1}
    encoder = save_tiny_encoder(tmp_path / "encoder", "longformer", **sizes)
    source = essays.write_csv(tmp_path / "d.csv", essays.graded("space", 42))
    run("train", source, "-o", tmp_path / "m", "--encoder", encoder, "--layers", 1, "--window", 64)
    assert agreement(tmp_path / "m") > 0.8


def _spoil(path, suits):
    model = onnx.load(path)
    rng = np.random.default_rng(0)
    for tensor in model.graph.initializer:
        values = onnx.numpy_helper.to_array(tensor)
        if values.ndim == 2 and suits(values):
            noise = rng.normal(0, 30, values.shape).astype(values.dtype)
            tensor.CopyFrom(onnx.numpy_helper.from_array(noise, tensor.name))
    onnx.save(model, path)


@pytest.mark.parametrize("fault", ["fp32", "int8"])
def test_an_unfaithful_export_is_refused(trained, tmp_path, monkeypatch, fault):
    write = graphs.write_encoder

    def spoil(path, *_):
        _spoil(path, lambda values: values.dtype == np.float32)

    if fault == "fp32":
        monkeypatch.setattr(graphs, "write_encoder", lambda *a: (write(*a), spoil(a[-1])))
    else:
        monkeypatch.setattr(graphs, "convert_encoder", spoil)
    target = shutil.copytree(trained[0], tmp_path / "model")
    message = run("export", trained[1], "-o", target, "--scoring", "vote", status=2).stderr
    assert {"fp32": "differs from PyTorch", "int8": "int8 costs"}[fault] in message
    assert list(tmp_path.iterdir()) == [target]
    assert contents(target) == contents(trained[0])


def test_a_folder_of_other_files_is_never_replaced(trained, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert "not a model bundle" in run("export", trained[1], "-o", tmp_path, status=2).stderr
    assert "not a checkpoint" in run("export", tmp_path, "-o", tmp_path / "m", status=2).stderr
    assert contents(tmp_path) == {"notes.txt": b"mine"}


def test_publishing_where_folders_cannot_be_swapped(tmp_path, monkeypatch):
    monkeypatch.setattr(publish, "_exchange", lambda *_: False)
    for name in ("new", "model"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_text(name)
    kept = publish.publish(tmp_path / "new", tmp_path / "model")
    assert (contents(tmp_path / "model"), contents(kept)) == ({"file": b"new"}, {"file": b"model"})
