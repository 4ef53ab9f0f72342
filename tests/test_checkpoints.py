"""Checkpoints that earlier releases wrote still export, and their stopped runs go on."""

import json
import shutil

import essays
import pytest
from conftest import FIXTURES, run

from aes_sdk import Scorer
from aes_sdk.core.scoring.engine import open_engine
from aes_trainer.checkpoint import Checkpoint
from aes_trainer.neural import loop

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("shared_traces")]

STORED = FIXTURES / "checkpoints"
EXPECTED = json.loads((STORED / "expected.json").read_text())
# Their references are read again at export, and have since lost their headings.
EXPECTED |= json.loads((STORED / "expected-reread.json").read_text())
EXPECTED["v2-early-similarity"] = EXPECTED["v2-similarity"]  # One model, saved by two releases.
TEXTS = [row["text"] for row in essays.graded("space", 7, seed=7)]


def unpacked(name, folder):
    shutil.unpack_archive(STORED / f"{name}.zip", folder)
    return folder


@pytest.mark.parametrize("name", EXPECTED)
def test_a_finished_checkpoint_gives_its_essays_as_they_are_read_now(tmp_path, name):
    trained = Checkpoint(unpacked(name, tmp_path)).load()
    corpus = trained.corpus
    assert (len(corpus.train), len(corpus.validation), len(corpus.test)) == (34, 13, 0)
    for split, stored in (
        (corpus.train, trained.train_embeddings),
        (corpus.validation, trained.validation_embeddings),
    ):
        fresh = trained.embeddings(split.essays, trained.extract(split.essays))
        assert stored == pytest.approx(fresh, abs=1e-4)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_finished_checkpoint_exports_and_scores_as_it_did(tmp_path, name):
    checkpoint = unpacked(name, tmp_path / "c")
    result = run("export", checkpoint, "-o", tmp_path / "m", "--precision", "fp32")
    assert "Held-out QWK: not measured" in result.stdout
    # Format 1 learned from the bare link, which `score` refuses.
    assert ("training essays, which hold no prose" in result.stderr) == name.startswith("v1")
    raws = [result.raw for result in Scorer(tmp_path / "m").score_batch(TEXTS)]
    assert raws == pytest.approx(EXPECTED[name], abs=0.005)


@pytest.mark.parametrize(
    ("name", "known_prompt"), [("v3-reader", "space"), ("v4-criteria", "default")]
)
def test_a_later_checkpoint_exports_the_bundle_that_it_did(tmp_path, name, known_prompt):
    precision = ["--precision", "fp32"] if name == "v4-criteria" else []
    run("export", unpacked(name, tmp_path / "c"), "-o", tmp_path / "m", *precision)
    today = {"v3-reader": "bundle-v5", "v4-criteria": "bundle-v4"}[name]
    for prompt in (None, known_prompt):
        now, then, first = (
            [result.raw for result in Scorer(bundle).score_batch(TEXTS, prompt)]
            for bundle in (tmp_path / "m", FIXTURES / today, FIXTURES / f"bundle-{name[:2]}")
        )
        assert now == pytest.approx(then, abs=0.005)
        # A reader's export has since learned to take dialect out of its scores.
        assert now == pytest.approx(first, abs=0.1)


@pytest.fixture
def resume(tmp_path, monkeypatch):
    """Reruns the command that was stopped, and counts its steps. It has 5 epochs of pairs."""
    monkeypatch.chdir(unpacked("inputs", tmp_path))
    steps, descend = [], loop._descend
    monkeypatch.setattr(loop, "_descend", lambda *arguments: steps.append(1) or descend(*arguments))

    def resume(name):
        unpacked(name, tmp_path / "m.checkpoint")
        options = ["--encoder", "encoder", "--window", 64, "--epochs", 5]
        return run("train", "class.csv", "-o", "m", *options), len(steps)

    return resume


def test_a_stopped_run_of_format_4_takes_only_the_steps_that_were_left(resume):
    result, steps = resume("v4-stopped")
    assert steps == 5 * 3 - 8
    assert "on 23 essays that chose nothing" in result.stdout


def test_a_stopped_run_of_format_2_keeps_its_split(resume, tmp_path):
    result, steps = resume("v2-stopped")
    assert steps == 5 * 4
    assert "An older aes-sdk began this run" in result.stderr
    assert "Held-out QWK: not measured" in result.stdout
    assert Scorer(tmp_path / "m").prompts["space"].essays == 117
    assert not Checkpoint(tmp_path / "m.checkpoint").begun_without_test


def test_a_stopped_run_of_format_1_is_taken_up_from_its_start(resume, tmp_path):
    result, steps = resume("v1-stopped")
    assert steps == 5 * 3
    assert "on 23 essays that chose nothing" in result.stdout
    assert Scorer(tmp_path / "m").prompts["space"].essays == 94


def test_a_checkpoint_of_a_newer_release_is_refused(tmp_path):
    checkpoint = unpacked("v2-ngram", tmp_path / "c")
    (checkpoint / "checkpoint.json").write_text('{"format_version": 5, "finished": "model-1"}')
    assert "Upgrade" in run("export", checkpoint, "-o", tmp_path / "m", status=2).stderr


@pytest.mark.parametrize("name", ["ngram", "glove", "bert-features"])
def test_the_pickle_of_an_old_bundle_names_no_package_of_ours(name, monkeypatch):
    bundle = FIXTURES / "bundle-v2" / name
    versions = json.loads((bundle / "manifest.json").read_text())["provenance"]["versions"]
    monkeypatch.setattr("sklearn.__version__", versions["scikit-learn"])
    trusting = open_engine(bundle, trust_pickle=True)
    for linear in trusting.bundle.model.classifiers:
        assert type(linear.estimator).__module__.startswith("sklearn.")
    assert trusting.score(TEXTS) == Scorer(bundle).score_batch(TEXTS)
