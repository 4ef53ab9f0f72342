"""`aes_sdk.evaluate`: the command's figures, from Python."""

import dataclasses
import json
import math
import pickle
import subprocess
import sys
from decimal import Decimal

import essays
import numpy as np
import pandas as pd
import pytest
from conftest import FIXTURES, run

from aes_sdk import Evaluation, InputError, Result, Scale, Scorer, evaluate

RNG = np.random.default_rng(0)
HUMAN = RNG.integers(1, 7, 80)
FRAME = pd.DataFrame(
    {
        "score": HUMAN,
        "system": (HUMAN + RNG.normal(0, 0.6, 80)).round(3),
        "second": np.where(
            RNG.random(80) < 0.5, (HUMAN + RNG.integers(-1, 2, 80)).clip(1, 6), None
        ),
        "language": RNG.choice(["Hindi", "Twi", None], 80),
    }
)


def result(raw, **more):
    usual = {"scale": Scale(1, 6), "prompt": "p", "model": "m", "words": 100}
    return Result(score=raw, raw=raw, interval=(raw - 1, raw + 1), **usual | more)


def from_command(*arguments):
    return json.loads(run("evaluate", *arguments, "--json").stdout)


@pytest.mark.slow
def test_numbers_give_what_the_command_gives(tmp_path):
    frame = FRAME.assign(system=FRAME.system.where(FRAME.index != 4))
    frame.to_csv(tmp_path / "in.csv", index=False)
    columns = "--predicted-column=system", "--second-score-column=second", "--group-by=language"
    expected = from_command(tmp_path / "in.csv", *columns, "--scale=1:6")
    assert expected["left_out"] == [{"id": "5", "reason": "It has no predicted score."}]
    for convert in (list, np.asarray, iter, pd.Series.convert_dtypes):
        human, system, second, language = (convert(frame[name]) for name in frame)
        found = evaluate(human, system, (1, 6), second, {"language": language}).to_dict()
        assert found == expected | {"system": found["system"], "seen": found["seen"]}
        assert found["seen"] | {"caveat": ""} == expected["seen"] | {"caveat": ""}


def test_the_notes_name_each_clients_settings(tmp_path):
    FRAME.to_csv(tmp_path / "in.csv", index=False)
    printed = from_command(tmp_path / "in.csv", "--predicted-column=system")
    found = evaluate(FRAME.score, FRAME.system).to_dict()
    assert found["overall"] == printed["overall"]
    assert found["notes"][0].endswith("was taken from the scores. `scale` sets it.")
    assert printed["notes"][0].endswith("was taken from the scores. --scale sets it.")


@pytest.mark.parametrize("scale", [None, (0, 10)])
@pytest.mark.slow
def test_results_give_what_the_command_gives(tmp_path, scale):
    rows = [{"text": r["text"], "score": r["score"]} for r in essays.graded("parks", 36, seed=5)]
    rows.append({"text": "", "score": 1})
    bundle, source = FIXTURES / "bundle-v1", essays.write_csv(tmp_path / "in.csv", rows)
    options = ["--scale=0:10"] if scale else []
    expected = from_command(source, "--model", bundle, "--prompt=parks", *options)
    results = Scorer(bundle).score_batch([row["text"] for row in rows], "parks")
    found = evaluate([row["score"] for row in rows], results, scale).to_dict()
    for name in ("n", "qwk", "smd", "interval_coverage", "needs_review", "scale", "word_count_qwk"):
        assert found["overall"][name] == pytest.approx(expected["overall"][name])
    for name in ("system", "left_out", "notes"):
        assert found[name] == expected[name]
    assert found["left_out"] == [{"id": "37", "reason": "The essay is blank."}]


def test_it_is_typed_frozen_and_travels():
    found = evaluate(FRAME.score, FRAME.system, scale=(1, 6), groups=FRAME.language)
    assert isinstance(found, Evaluation)
    assert found.verdict.checks[0].passed
    assert (found.overall.n, found.overall.scale) == (80, (1, 6, 1))
    assert list(found.groups["language"]) == ["(not given)", "Hindi", "Twi"]
    assert math.isnan(found.overall.prmse) and found.overall.to_dict()["prmse"] is None
    with pytest.raises(dataclasses.FrozenInstanceError):
        found.overall.qwk = 1
    as_json = json.dumps(found.to_dict(), allow_nan=False)
    assert json.loads(as_json) == pickle.loads(pickle.dumps(found)).to_dict()


def test_graded_results_never_count_as_agreement():
    human = list(HUMAN[:50])
    graded = [result(float(score), graded=True) for score in human]
    alone = evaluate(human, graded)
    assert (alone.verdict.outcome, alone.overall.n, alone.seen.graded) == ("inconclusive", 0, 50)
    assert alone.notes[0].startswith("50 essay(s) are among the prompt's own graded essays")
    fresh = [result(float(7 - score)) for score in human]
    mixed = evaluate(human * 2, graded + fresh)
    assert mixed.overall.to_dict() == evaluate(human, fresh).overall.to_dict()
    assert mixed.verdict.outcome == "fail"


@pytest.mark.parametrize(
    "gap", [None, math.nan, np.float32("nan"), pd.NA, np.ma.masked, Decimal("NaN"), "", "n/a", "OT"]
)
def test_a_row_without_a_score_is_left_out_and_named(gap):
    found = evaluate([1, gap, "3", Decimal(4), 0], [1, 2, 3.2, gap, 0])
    assert (found.overall.n, found.overall.exact) == (3, 1)
    assert [row.id for row in found.left_out] == ["2", "4"]


def test_float32_scores_lie_on_their_scale():
    scores = np.array([0.1, 0.2, 0.3], dtype=np.float32)
    assert evaluate(scores, scores, scale=(0, 0.3, 0.1)).overall.exact == 1


def test_several_groupings_and_years_with_a_gap():
    groups = pd.DataFrame({"year": [9, None, 10], "set": list("aab")})
    found = evaluate([1, 2, 3], [1, 2, 3], groups=groups).groups
    assert {name: list(labels) for name, labels in found.items()} == {
        "year": ["(not given)", "10", "9"],
        "set": ["a", "b"],
    }


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_order_and_left_out_rows_change_no_figure(seed):
    rng = np.random.default_rng(seed)
    human = [*FRAME.score, None, 3, "OT"]
    system = [*FRAME.system, 2, math.nan, 6]
    order = rng.permutation(len(human))
    found = evaluate([human[index] for index in order], [system[index] for index in order]).overall
    clean = evaluate(FRAME.score, FRAME.system).overall
    for name in ("n", "qwk", "qwk_raw", "exact", "adjacent", "r", "rmse", "smd"):
        assert getattr(found, name) == pytest.approx(getattr(clean, name))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"predicted": [1, 2]}, "`human` has 3 items but `predicted` has 2"),
        ({"second": [1]}, "`second` has 1"),
        ({"groups": {"sex": ["f"]}}, r"`groups\['sex'\]` has 1"),
        ({"groups": "sex"}, "is a str"),
        ({"human": [], "predicted": []}, "no scores"),
        ({"human": None}, "`human` is a NoneType"),
        ({"human": {1: 1, 2: 2, 3: 3}}, "`human` is a dict"),
        ({"human": FRAME[["score"]]}, r"DataFrame of shape \(80, 1\)"),
        ({"predicted": np.ones((3, 1))}, r"shape \(3, 1\)"),
        ({"predicted": result(2)}, "`predicted` is a Result"),
        ({"human": [None] * 3}, "no row with both"),
        ({"human": ["A", "B", 3]}, "mostly words"),
        ({"human": [1, 2, "3 or 4"]}, "Essay 3: the human score '3 or 4' is not a number"),
        ({"human": [1, True, 3]}, "Essay 2: the human score is a bool"),
        ({"human": [1, 2, 10**400]}, "not finite"),
        ({"predicted": [1, 2, math.inf]}, "not finite"),
        ({"predicted": [1, [2], 3]}, "is a list"),
        ({"predicted": [result(1), 2, None]}, "Essay 2.*among its Results"),
        ({"predicted": [result(1), result(2, scale=Scale(0, 4)), None]}, "scales 1:6 and 0:4"),
        ({"scale": (1, 2)}, "Essay 3: the score 3 is outside"),
        ({"scale": "1:6"}, "not a scale"),
        (
            {"human": pd.Series([1, 2, 3]), "predicted": pd.Series([3, 2, 1], index=[2, 1, 0])},
            "different orders",
        ),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        evaluate(**{"human": [1, 2, 3], "predicted": [1, 2, 3]} | arguments)


@pytest.mark.slow
def test_nothing_heavy_is_imported_until_a_page_is_made():
    script = (
        "import sys, aes_sdk; aes_sdk.evaluate([1, 2], [1, 2]); import aes_sdk.cli.evaluate;"
        "print(*{'jinja2', 'pandas', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


@pytest.mark.parametrize(("count", "may_be_chance"), [(40, True), (200, False)])
def test_a_groups_difference_that_may_be_chance_is_said_to_be_so(count, may_be_chance):
    human, is_member = np.tile([2, 3, 4, 5], 2 * count), np.arange(8 * count) < count
    predicted = human + np.tile([0.6, -0.6, -0.6, 0.6], 2 * count) - 0.25 * is_member
    verdict = evaluate(human, predicted, scale=(1, 6), groups=np.where(is_member, "a", "b")).verdict
    assert verdict.outcome == "fail"
    assert any("may be within the limit" in text for text in verdict.cautions) == may_be_chance
