"""Results on the example essays: the shipped models', and those of the ones before them."""

import io
import json
import subprocess
import tarfile

import pytest
from conftest import FIXTURES, ROOT, example, graded_examples

from aes_sdk import Scorer


@pytest.fixture(scope="module")
def earlier_models(tmp_path_factory):
    """As docs/formats.md tells a user to get them."""
    archive = subprocess.run(["git", "archive", "4727b0a:exported"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this checkout has no history, where the earlier models are")
    folder = tmp_path_factory.mktemp("models")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def check_pinned(scorer, model, fixture):
    cases = [
        case for case in json.loads((FIXTURES / fixture).read_text()) if case["model"] == model
    ]
    assert len(cases) == 15
    for case in cases:
        result = scorer.score(example(case["essay"]), case["prompt"])
        # Another CPU rounds int8 products differently.
        assert result.raw == pytest.approx(case["raw"], abs=0.03), case
        assert result.interval == pytest.approx(case["interval"], abs=0.03), case
        assert list(result.flags) == case["flags"], case


def test_only_a_new_model_moves_the_example_class(scorer, shipped):
    check_pinned(scorer, shipped, "expected-readers.json")


def test_an_earlier_model_keeps_its_scores_and_its_prompts_move_on(
    earlier_models, scorer, shipped, tmp_path
):
    earlier = Scorer(earlier_models / shipped, prompts_dir=tmp_path)
    earlier.add_prompt("late-start", **graded_examples())
    check_pinned(earlier, shipped, "expected-shipped.json")
    moved = Scorer(shipped, prompts_dir=tmp_path).score(example("ben"), "late-start")
    assert moved == scorer.score(example("ben"), "late-start")
