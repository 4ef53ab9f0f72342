"""The shipped models' results on the example essays, which only a new model may move."""

import json
import subprocess
import tarfile
from io import BytesIO

import pytest
from conftest import FIXTURES, ROOT, example, graded_examples

from aes_sdk import Scorer


def check(scorer, pinned, model):
    cases = [case for case in json.loads((FIXTURES / pinned).read_text()) if case["model"] == model]
    assert len(cases) == 15
    for case in cases:
        result = scorer.score(example(case["essay"]), case["prompt"])
        # Another CPU rounds int8 products differently.
        assert result.raw == pytest.approx(case["raw"], abs=0.03), case
        assert result.interval == pytest.approx(case["interval"], abs=0.03), case
        assert list(result.flags) == case["flags"], case


def test_the_example_class_scores_as_it_did_when_the_model_shipped(scorer, shipped):
    check(scorer, "expected-readers.json", shipped)


@pytest.mark.slow
@pytest.mark.parametrize(("commit", "pinned"), [("4727b0a", "shipped"), ("4d5204d", "0.6")])
def test_a_copy_of_an_earlier_model_keeps_its_scores(shipped, tmp_path, commit, pinned):
    command = ["git", "archive", f"{commit}:exported/{shipped}"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("This copy of the project has no history.")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path, filter="data")
    scorer = Scorer(tmp_path)
    scorer.add_prompt("late-start", **graded_examples())
    check(scorer, f"expected-{pinned}.json", shipped)
