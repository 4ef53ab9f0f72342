"""The shipped models on real validation essays. The bounds catch a break; benchmarks/ measures."""

import json

import numpy as np
import pytest
from conftest import DATA, needs_data, run

from aes_sdk import Scorer
from aes_sdk.io.grades.reading import read_graded
from aes_sdk.io.tables.columns import Columns
from aes_sdk.metrics import qwk

pytestmark = [needs_data, pytest.mark.slow]


def test_persuade(shipped):
    essays = DATA / "persuade" / "validation.csv.gz"
    found = json.loads(run("evaluate", essays, "--model", shipped, "--json").stdout)
    overall = found["overall"]
    assert overall["qwk_prompt_mean"] > 0.77
    assert 0.75 <= overall["interval_coverage"] <= 0.88
    assert overall["needs_review"] < 0.05


def test_a_foreign_rubric_from_25_essays(shipped):
    train, held_out = (
        [
            e
            for e in read_graded(str(DATA / "asap" / name), Columns(), print)
            if e.prompt == "asap-1"
        ]
        for name in ("train.csv.gz", "validation.csv.gz")
    )
    scorer, graded = Scorer(shipped), train[:: len(train) // 25][:25]
    scorer.add_prompt(
        "p", scale=(2, 12), essays=[e.text for e in graded], scores=[e.score for e in graded]
    )
    results = scorer.score_batch([essay.text for essay in held_out], "p")
    assert qwk(np.array([e.score for e in held_out]), np.array([r.score for r in results])) > 0.7
