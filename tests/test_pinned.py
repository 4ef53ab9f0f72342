"""The shipped models' results on the example essays, which only a new model may move."""

import json

import pytest
from conftest import FIXTURES, example

PINNED = json.loads((FIXTURES / "expected-shipped.json").read_text())


def test_the_example_class_scores_as_it_always_has(scorer, shipped):
    cases = [case for case in PINNED if case["model"] == shipped]
    assert len(cases) == 15
    for case in cases:
        result = scorer.score(example(case["essay"]), case["prompt"])
        # Another CPU rounds int8 products differently.
        assert result.raw == pytest.approx(case["raw"], abs=0.03), case
        assert result.interval == pytest.approx(case["interval"], abs=0.03), case
        assert list(result.flags) == case["flags"], case
