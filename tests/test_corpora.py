"""The shipped models on real validation essays. The bounds catch a break; benchmarks/ measures."""

import numpy as np
import pytest
from conftest import DATA, needs_data

from aes_sdk import Scorer
from aes_sdk.core.metrics import qwk
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.graded.reading import read_graded

pytestmark = [needs_data, pytest.mark.slow]


def test_persuade(shipped):
    essays = list(read_graded(str(DATA / "persuade" / "validation.csv.gz"), Columns(), print))[::3]
    results = Scorer(shipped).score_batch([e.text for e in essays], [e.prompt for e in essays])
    human = np.array([essay.score for essay in essays])
    low, high = np.array([result.interval for result in results]).T
    assert qwk(human, np.array([result.score for result in results])) > 0.8
    assert 0.75 <= np.mean((low <= human) & (human <= high)) <= 0.88
    assert np.mean([result.needs_review for result in results]) < 0.05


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
