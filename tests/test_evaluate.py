import json

import essays
import numpy as np
import pytest
from conftest import DATA, FIXTURES, needs_data, rows_of, run
from sklearn.metrics import cohen_kappa_score

PREDICTED = ["--predicted-column", "system"]


def evaluate(*arguments, status=0):
    output = run("evaluate", *arguments, "--json", status=status).stdout
    return json.loads(output, parse_constant=pytest.fail)


def sheet(tmp_path, **columns):
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    return essays.write_csv(tmp_path / "scores.csv", rows)


@needs_data
@pytest.mark.parametrize("scale", [["--scale", "1:6"], []])
def test_values_equal_rsmtools(scale):
    def expected(name):
        rows = rows_of((DATA / "rsmtool" / f"expected_{name}.csv").read_text())
        return {row.pop(""): {key: float(value) for key, value in row.items()} for row in rows}

    def same(value):
        return pytest.approx(value, abs=1e-6)

    found = evaluate(
        DATA / "rsmtool" / "input.csv", "--predicted-column", "score", "--score-column", "h1",
        "--second-score-column", "h2", "--group-by", "L1", *scale,
    )  # fmt: skip
    overall, raters = found["overall"], expected("consistency")[""]
    raw, rounded = (expected("eval")[row] for row in ("scale_trim", "scale_trim_round"))
    names = {"n": "N", "qwk_raw": "wtkappa", "r": "corr", "rmse": "RMSE", "smd": "SMD"}
    assert {ours: overall[ours] for ours in names} == same({o: raw[t] for o, t in names.items()})
    for ours, theirs in ((overall, rounded), (overall["human_human"], raters)):
        assert ours["qwk"] == same(theirs["wtkappa"])
        assert 100 * ours["exact"] == same(theirs["exact_agr"])
        assert 100 * ours["adjacent"] == same(theirs["adj_agr"])
    assert overall["human_human"]["smd"] == same(raters["SMD"])
    assert overall["human_human"]["r"] == same(raters["corr"])
    assert overall["degradation"] == same(expected("degradation")["scale_trim_round"]["wtkappa"])
    assert overall["degradation_raw"] == same(expected("degradation")["scale_trim"]["wtkappa"])
    assert overall["prmse"] == same(expected("true_score_eval")["scale_trim"]["PRMSE true"])
    assert len(found["groups"]["L1"]) == 4
    for name, group in found["groups"]["L1"].items():
        theirs = expected("eval_by_L1")[name]
        assert (group["n"], group["dsm"]) == same((theirs["N"], theirs["DSM.scale_trim"]))
        assert group["qwk_raw"] == same(theirs["wtkappa.scale_trim"])
    assert found["verdict"]["outcome"] == "pass"


def test_half_points_zeros_and_unused_levels_count(tmp_path):
    human, system = [0, 0, 0.5, 3, 3, 0.5], [0.1, 0.4, 0.6, 2.8, 0.4, -0.9]
    source = sheet(tmp_path, score=human, system=system)
    overall = evaluate(source, *PREDICTED, "--scale", "0:3:0.5")["overall"]
    kappa = cohen_kappa_score(
        [0, 0, 1, 6, 6, 1], [0, 1, 1, 6, 1, 0], labels=range(7), weights="quadratic"
    )
    assert (overall["n"], overall["qwk"]) == (6, pytest.approx(kappa))
    assert (overall["exact"], overall["adjacent"]) == pytest.approx((3 / 6, 5 / 6))


def test_predictions_on_another_scale_are_called_out(tmp_path):
    source = sheet(tmp_path, score=[1, 3, 6], system=[0, 40, 100])
    assert "2 predicted score(s) lie" in evaluate(source, *PREDICTED, "--scale", "1:6")["notes"][0]


@pytest.mark.slow
def test_prmse_finds_the_true_error_with_a_second_rater_on_some_rows(tmp_path):
    rng = np.random.default_rng(0)
    true = rng.normal(50, 10, 6000)
    first, second, system = (true + rng.normal(0, noise, 6000) for noise in (6, 6, 5))
    partly = [round(score) if row % 3 == 0 else "" for row, score in enumerate(second)]
    source = sheet(tmp_path, score=first.round(), second=partly, system=system)
    overall = evaluate(source, *PREDICTED, "--second-score-column", "second")["overall"]
    assert (overall["n"], overall["human_human"]["n"]) == (6000, 2000)
    assert overall["prmse"] == pytest.approx(1 - 5**2 / 10**2, abs=0.03)
    assert overall["qwk_interval"][0] < overall["qwk"] < overall["qwk_interval"][1]


@pytest.mark.parametrize("count", [1, 40])
def test_an_undefined_figure_is_said_to_be_so(tmp_path, count):
    source = sheet(tmp_path, score=[3] * count, system=[3] * count, group=["a"] * count)
    options = [*PREDICTED, "--group-by", "group", "--report", tmp_path / "report.html"]
    found = evaluate(source, *options)
    assert [found["overall"][name] for name in ("qwk", "r", "smd", "prmse")] == [None] * 4
    assert found["verdict"]["outcome"] == "inconclusive"
    for text in (run("evaluate", source, *options).stdout, (tmp_path / "report.html").read_text()):
        assert "undefined" in text
        assert "nan" not in text


def test_an_unfair_system_fails_however_well_it_agrees(tmp_path):
    human = np.tile([1, 2, 3, 4, 5, 6], 20)
    source = sheet(
        tmp_path, score=human, system=human + np.repeat([0.3, -0.3], 60), group="a" * 60 + "b" * 60
    )
    assert evaluate(source, *PREDICTED)["verdict"]["outcome"] == "pass"
    verdict = evaluate(source, *PREDICTED, "--group-by", "group")["verdict"]
    assert verdict["outcome"] == "fail"
    assert [c["scope"] for c in verdict["checks"] if not c["passed"]] == ["group: a", "group: b"]


def test_different_scales_do_not_pass_for_agreement(tmp_path):
    human, system = np.random.default_rng(0).integers(0, 4, (2, 200)) * np.repeat([1, 20], 100)
    source = sheet(tmp_path, prompt="a" * 100 + "b" * 100, score=human, system=system)
    found = evaluate(source, *PREDICTED)
    assert abs(found["overall"]["qwk"]) < 0.2
    assert found["verdict"]["outcome"] == "fail"


@pytest.mark.slow
def test_a_model_is_evaluated_by_prompt_and_left_out_rows_are_named(tmp_path):
    rows = essays.graded("parks", 36, seed=5) + essays.graded("food", 35, seed=5)
    rows += [rows[0] | {"id": "blank", "text": ""}, rows[0] | {"id": "ungraded", "score": ""}]
    found = evaluate(essays.write_csv(tmp_path / "in.csv", rows), "--model", FIXTURES / "bundle-v1")
    assert {name: f["n"] for name, f in found["prompts"].items()} == {"parks": 36, "food": 35}
    assert min(found["overall"]["qwk"], found["overall"]["word_count_qwk"]) > 0.8
    assert [row["id"] for row in found["left_out"]] == ["blank", "ungraded"]


def test_a_raters_code_leaves_its_row_out_and_is_named(tmp_path):
    source = sheet(
        tmp_path, id="abcdefg", score=[1, "OT", 3, 4, "OT", 2, 5], system=[1, 2, "<4", 4, 5, 2, 5],
        second=[1, 2, 3, "NS", 5, "", 5],
    )  # fmt: skip
    found = evaluate(source, *PREDICTED, "--second-score-column=second", "--scale=1:5")
    assert (found["overall"]["n"], [row["id"] for row in found["left_out"]]) == (3, list("bcde"))
    assert found["notes"][:3] == [
        "Left out 2 row(s) with 'OT' in place of the human score (id b, e).",
        "Left out 1 row(s) with '<4' in place of the predicted score (id c).",
        "Left out 1 row(s) with 'NS' in place of the second score (id d).",
    ]


@pytest.mark.parametrize("option", ["--score-column", "--second-score-column"])
def test_a_column_of_words_is_a_wrong_column(tmp_path, option):
    source = sheet(tmp_path, score=[1, 2, 3], system=[1, 2, 3], remark=["good", "see me", 3])
    said = run("evaluate", source, *PREDICTED, option, "remark", status=2).stderr
    assert "mostly words" in said and option in said


def test_an_essay_that_would_not_be_scored_is_not_evaluated(tmp_path):
    link, essay = "https://docs.google.com/document/d/1", "Parks are good for a town."
    scores = {"score": [1, 2, 3, 4, 5, 6], "system": [1, 2, 3, 4, 5, 6]}
    source = sheet(tmp_path, text=[essay, link, essay, "...", essay, essay], **scores)
    by_column = evaluate(source, *PREDICTED)["left_out"]
    assert [row["id"] for row in by_column] == ["2", "4"]
    assert evaluate(source, "--model", FIXTURES / "bundle-v1", status=1)["left_out"] == by_column
    assert evaluate(sheet(tmp_path, text=[link] * 6, **scores), *PREDICTED)["overall"]["n"] == 6


def test_the_json_has_its_documented_keys(tmp_path):
    found = evaluate(sheet(tmp_path, score=[1, 2], system=[1, 2]), *PREDICTED)
    assert set(found) == set(
        "system verdict overall prompts groups left_out notes seen criteria".split()
    )
    assert set(found["overall"]) == set(
        "n qwk qwk_raw exact adjacent r rmse smd human_mean human_sd system_mean system_sd scale "
        "qwk_interval prmse human_human degradation degradation_raw word_count_qwk "
        "interval_coverage needs_review qwk_prompt_mean".split()
    )


@pytest.mark.parametrize(
    ("score", "options", "message"),
    [
        (9, [*PREDICTED, "--scale", "1:6"], "line 3: the score 9 is outside the scale 1:6"),
        ("3 or 4", PREDICTED, "line 3: the score '3 or 4' is not a number"),
        (2, ["--predicted-column", "score"], "compared with itself"),
        (2, [*PREDICTED, "--group-by", "sex"], "no column 'sex'"),
        (2, [*PREDICTED, "--model", "default"], "uses no model"),
        (2, [], "no essay column"),
    ],
)
def test_bad_input_is_named(tmp_path, score, options, message):
    source = sheet(tmp_path, score=[1, score], system=[1, 2])
    assert message in run("evaluate", source, *options, status=2).stderr
