"""Tiny readers, trained on made-up essays with parts, criteria and corrections."""

import json

import essays
import numpy as np
import pytest
import torch
from conftest import run

from aes_sdk import Scorer
from aes_sdk.core.estimators.prior import set_prior
from aes_trainer.prior import Rubric, prior_from
from aes_trainer.reader.data import _read_unscored
from aes_trainer.reader.window_readers import AlongTokens

pytestmark = pytest.mark.slow

FRESH = essays.graded("parks", 30, seed=1)
TEXTS = [row["text"] for row in FRESH]


@pytest.fixture(scope="module")
def train(tmp_path_factory, tiny_encoder):
    folder = tmp_path_factory.mktemp("reading")
    data, *files = essays.write_reader_data(folder)

    def train(name, *options, status=0):
        usual = ["-o", folder / name, "--method", "reader", "--encoder", tiny_encoder, *files]
        return folder / name, run("train", data, *usual, *options, status=status)

    return train


@pytest.fixture(scope="module")
def reader(train):
    return train("reader", "--convolutions", "--reading-steps", 80, "--batch-size", 6)[0]


def agreement(bundle):
    raws = [result.raw for result in Scorer(bundle).score_batch(TEXTS, "parks")]
    return np.corrcoef(raws, [row["score"] for row in FRESH])[0, 1]


def test_a_reader_learns_the_scores_and_the_parts(reader):
    assert agreement(reader) > 0.85
    scorer, right = Scorer(reader), 0
    for text in TEXTS:
        feedback = scorer.explain(text, "parks")
        assert feedback.lacks == ()
        right += bool(feedback.parts) and feedback.parts[0][:2] == ("position", 0)
    assert right >= 0.8 * len(TEXTS)


def test_its_bundle_has_a_prior_and_the_criteria_but_no_path(reader):
    manifest = (reader / "manifest.json").read_text()
    fields = json.loads(manifest)
    assert (fields["format_version"], fields["has_prior"]) == (5, True)
    assert {"rubric/wording", "rubric/length"} <= set(fields["signals"])
    assert str(reader.parent) not in manifest + (reader / "README.md").read_text()
    assert (
        json.loads(run("info", "--model", reader, "--json").stdout)["encoder"] == "4 convolutions"
    )


@pytest.fixture(scope="module")
def tutored(train, tiny_encoder):
    steps = ["--reading-steps", 8, "--tutor-steps", 4, "--batch-size", 4, "--feed-forward", 16]
    return train("tutored", "--tutor", tiny_encoder, "--layers", 1, "--window", 64, *steps)[0]


def test_a_transformer_learns_from_a_tutor(tutored, tiny_encoder):
    assert agreement(tutored) > 0.8
    assert f"{tiny_encoder.name}, 4 steps" in (tutored / "README.md").read_text()


@pytest.mark.parametrize(
    ("option", "content", "said"),
    [
        ("--parts", "id,start,end,type\nparks-1,0,9,joke\n", "a type among"),
        ("--parts", "id,start,end,type\nnobody,0,9,claim\n", "Check its id column"),
        ("--corrections", "sentence,corrected\nHe go.,\n", "one or more corrections"),
        ("--rubrics", "text,style\nOne essay is too few to learn from.,3\n", "at least 20 scores"),
    ],
)
def test_a_faulty_file_is_refused_with_its_fix(tmp_path, tiny_encoder, option, content, said):
    data = essays.write_csv(tmp_path / "d.csv", essays.graded("parks", 30))
    (tmp_path / "more.csv").write_text(content)
    usual = ["-o", tmp_path / "m", "--method", "reader", "--encoder", tiny_encoder]
    assert said in run("train", data, *usual, option, tmp_path / "more.csv", status=2).stderr


def test_unscored_essays_may_be_a_folder(tmp_path):
    for name, text in zip("ab", TEXTS, strict=False):
        (tmp_path / f"{name}.txt").write_text(text)
    assert [essay.text for _, essay in _read_unscored(str(tmp_path))] == TEXTS[:2]


@pytest.mark.parametrize("shape", [(3, 1, True), (5, 2, True), (1, 1, False), (3, 2, False)])
def test_a_convolution_by_shifts_is_the_same_function(shape):
    torch.manual_seed(0)
    convolution, image = AlongTokens(6, 6, *shape), torch.randn(2, 6, 1, 11)
    assert torch.allclose(convolution.by_shifts(image), convolution(image), atol=1e-5)


def test_a_prior_has_a_kind_for_what_each_criterion_rewards():
    usual, rng = set_prior(50, 5), np.random.default_rng(0)

    def rubric(column):
        features = rng.normal(size=(400, len(usual.spreads)))
        return Rubric(features, features[:, column] + 0.1 * rng.normal(size=400))

    prior = prior_from([rubric(0)], [rubric(0)], [rubric(40), rubric(45)], usual)
    assert prior.probabilities.sum() == pytest.approx(1)
    assert {0, 40, 45} <= set(prior.kinds.argmax(axis=1))
