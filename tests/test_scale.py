import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from aes_sdk import InputError, Scale
from aes_sdk.core import metrics
from aes_sdk.core.grading import Grading
from aes_sdk.core.scale import as_scale, infer_scale, on_grid, parse_scale, snap

seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    "bad",
    [(6, 1), (1, 1), (1,), (1, 6, 0), (1, 6, -1), (1, 6, 2), (0, 0.5), (0, np.inf), (0, np.nan),
     "16", ("1", "6"), 6, (True, 5), b"16", {1, 6}],
)  # fmt: skip
def test_a_bad_scale_is_refused(bad):
    with pytest.raises(InputError, match="scale"):
        as_scale(bad)


def test_a_scale_reads_back_from_its_text():
    for text in ("-3:3", "1:5:0.5", "0:1:0.1"):
        assert str(parse_scale(text)) == text


@seeded
@given(
    st.integers(-50, 50),
    st.integers(1, 200),
    st.sampled_from([0.1, 0.25, 1, 5]),
    st.floats(-1e3, 1e3),
)
def test_snap_gives_the_nearest_score_on_the_scale(low, steps, step, raw):
    scale = as_scale((low, round(low + steps * step, 9), step))
    score = snap(raw, scale)
    assert scale.min <= score <= scale.max
    assert on_grid(score, scale) and Grading(scale).nearest(raw) == score
    assert abs(score - np.clip(raw, scale.min, scale.max)) <= step / 2 + 1e-6


def test_a_tie_rounds_up():
    assert snap(np.array([-0.5, 0.5, 1.5, 2.5]), Scale(-3, 3)).tolist() == [0, 1, 2, 3]


def test_the_scale_of_some_scores():
    assert infer_scale(np.array([0.0, 3, 2])) == (0, 3, 1)
    assert infer_scale(np.array([-1.5, 4])) == (-1.5, 4, 0.5)


@pytest.mark.parametrize("seed", range(10))
def test_qwk_is_cohens_kappa_over_all_levels(seed):
    rng = np.random.default_rng(seed)
    human, system = rng.choice([0, 1, 2, 7, 8], size=(2, 40))
    expected = cohen_kappa_score(human, system, labels=range(9), weights="quadratic")
    assert metrics.qwk(human / 2, system / 2) == pytest.approx(expected)


def test_fisher_mean_skips_undefined_figures():
    expected = np.tanh((np.arctanh(0.5) + np.arctanh(0.9)) / 2)
    assert metrics.fisher_mean([0.5, np.nan, 0.9]) == pytest.approx(expected)
