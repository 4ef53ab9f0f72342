"""Rubrics with several criteria: their fit, their total, and every output."""

import json
import pickle
import random

import essays
import numpy as np
import openpyxl
import pytest
from conftest import EXAMPLES, example, rows_of, run
from test_prompts import SMALL, copy_of, small_scorer

from aes_sdk import Criterion, FolderStore, InputError, Scorer
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.rubric import Rubric

pytestmark = pytest.mark.filterwarnings("ignore::aes_sdk.PromptWarning")

CRITERIA = [
    Criterion("ideas", (0, 3, 0.5), weight=2),
    Criterion("wording", (0, 3, 0.5)),
    Criterion("commas", ["Rare", "Many"]),
]


def marked(count, seed):
    """Ideas and wording follow the essay's quality, but for a rater's noise. Commas do not."""
    rng, rows = random.Random(seed), []
    for i, row in enumerate(essays.graded("space", count, seed=seed)):
        many = rng.random() < 0.5
        text = row["text"].replace(",", "")
        wording = min(max(row["score"] + rng.choice([-0.5, 0, 0.5]), 0), 3)
        marks = {"ideas": row["score"], "wording": wording, "commas": "Many" if many else "Rare"}
        rows.append({"id": 100 + i, "text": text.replace(" a ", ", a ") if many else text} | marks)
    return rows


def teach(scorer, rows, criteria=CRITERIA):
    scores = [{c.name: row[c.name] for c in criteria} for row in rows]
    texts = [row["text"] for row in rows]
    return scorer.add_prompt("p", criteria=criteria, essays=texts, scores=scores, replace=True)


@pytest.fixture(scope="module")
def taught():
    scorer = small_scorer()
    return scorer, teach(scorer, marked(98, 1))


FRESH = marked(28, 2)
TEXTS = [row["text"] for row in FRESH]


def test_each_criterion_is_learned_and_they_add_up(scored):
    for result in scored:
        ideas, wording, commas = result.criteria.values()
        assert result.score == 2 * ideas.score + wording.score + commas.score
        assert result.raw == pytest.approx(2 * ideas.raw + wording.raw + commas.raw)
        assert result.interval[0] <= result.score <= result.interval[1]
        assert result.scale == (1, 11, 0.5)
    ideas = [result.criteria["ideas"].raw for result in scored]
    assert np.corrcoef(ideas, [row["ideas"] for row in FRESH])[0, 1] > 0.85
    right = [
        r.criteria["commas"].label == row["commas"] for r, row in zip(scored, FRESH, strict=True)
    ]
    assert np.mean(right) >= 0.75


def test_a_result_with_criteria_is_frozen_and_travels(taught):
    result = taught[0].score(TEXTS[0], "p")
    assert pickle.loads(pickle.dumps(result)) == result
    assert result in {result}
    assert json.loads(json.dumps(result.to_dict()))["criteria"]["commas"]["label"] in (
        "Rare",
        "Many",
    )
    with pytest.raises(TypeError):
        result.criteria["ideas"] = None


def test_one_encoder_pass_serves_all(taught, monkeypatch):
    seen, embed = [], Bundle.encode
    monkeypatch.setattr(Bundle, "encode", lambda *a: seen.extend(a[1]) or embed(*a))
    taught[0].score(TEXTS[0], "p")
    assert len(seen) == 1


@pytest.mark.slow
def test_only_a_criterion_that_is_told_apart_is_called_weaker(taught):
    scorer, report = taught
    assert {criterion.name: criterion.distinct for criterion in report.by_criterion}["commas"]
    named = [scorer.explain(text, "p") for text in TEXTS]
    pairs = list(zip(named, FRESH, strict=True))
    lacking = [row["commas"] for told, row in pairs if told.weaker_criterion == "commas"]
    assert lacking and set(lacking) == {"Rare"}
    assert all("commas" in told.comment for told in named if told.weaker_criterion == "commas")
    assert all(sum(f.factors.values()) == pytest.approx(f.result.raw - f.mean) for f in named)
    alike = small_scorer()
    assert not any(
        criterion.distinct for criterion in teach(alike, marked(56, 1), CRITERIA[:2]).by_criterion
    )
    assert not any(alike.explain(text, "p").weaker_criterion for text in TEXTS)


@pytest.mark.parametrize("gap", [None, float("nan"), ""])
def test_a_missing_cell_leaves_the_essay_out_of_that_criterion_alone(gap):
    scorer, rows = small_scorer(), marked(21, 1)
    rows[3]["wording"] = gap
    assert [criterion.essays for criterion in teach(scorer, rows).by_criterion] == [21, 20, 21]
    partly, whole = scorer.score_batch([rows[3]["text"], rows[4]["text"]], "p")
    assert [criterion.graded for criterion in partly.criteria.values()] == [True, False, True]
    assert (partly.criteria["ideas"].score, partly.graded) == (rows[3]["ideas"], False)
    assert (whole.graded, whole.confidence) == (True, 1)


def test_a_criterion_that_never_varies_borrows_no_spread():
    scorer = small_scorer()
    teach(scorer, [row | {"wording": 3} for row in marked(21, 1)])
    assert {r.criteria["wording"].score for r in scorer.score_batch(TEXTS, "p")} == {3}


def test_any_total_lies_on_its_scale():
    rng = random.Random(0)
    for _ in range(200):
        scales = [rng.choice([(0, 4), (1, 5, 0.5), {"no": 0, "yes": 2.5}]) for _ in range(4)]
        weights = [rng.choice([0.15, 0.5, 1, 3]) for _ in scales]
        rubric = Rubric.of(None, list(map(Criterion, "abcd", scales, weights)))
        total = rubric.total_of(g.nearest(g.from_unit(rng.random())) for g in rubric.gradings)
        assert rubric.total.nearest(total) == pytest.approx(total)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"scores": [3] * 28}, "has criteria. Give a dict"),
        ({"scores": [{"idea": 1}] * 28}, "no criterion 'idea'"),
        ({"scores": [{"ideas": 9}] * 28}, "Essay 1, ideas: the score 9 is outside"),
        ({"scores": [{"ideas": 1}] * 28}, "'wording' has 0 score"),
        ({"criteria": ["a", "A"], "scale": (1, 4)}, "listed twice"),
        ({"criteria": ["a"]}, "has no scale"),
        ({"criteria": []}, "must be a list"),
        ({"scale": (1, 4)}, "Leave out the prompt's scale"),
    ],
)
def test_a_rubric_that_does_not_fit_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        small_scorer().add_prompt(
            "p", **{"criteria": CRITERIA, "essays": TEXTS, "scores": []} | changes
        )


@pytest.fixture(scope="module")
def scored(taught):
    return taught[0].score_batch(TEXTS, "p")


@pytest.fixture
def on_disk(taught, scored, tmp_path, prompts_dir):
    copy_of(taught[0]._engine.library.store, FolderStore(prompts_dir))
    blank = FRESH[0] | {"id": 99, "text": ""}
    source = essays.write_csv(tmp_path / "class.csv", [blank, *FRESH])
    return source, ["--prompt", "p", "--model", SMALL], scored


@pytest.mark.slow
def test_every_table_has_the_criteria(on_disk, tmp_path):
    source, options, results = on_disk
    blank, *rows = rows_of(run("score", source, *options).stdout)
    assert [name for name in blank if name.endswith(("_score", "_label", "_raw"))] == [
        *("ideas_score", "wording_score", "commas_score", "commas_label"),
        *("ideas_raw", "wording_raw", "commas_raw"),
    ]
    assert [float(row["ideas_score"]) for row in rows] == [
        r.criteria["ideas"].score for r in results
    ]
    lines = run("score", source, *options, "--format=jsonl").stdout.splitlines()
    assert json.loads(lines[1])["criteria"] == results[0].to_dict()["criteria"]
    run("score", source, *options, "-o", tmp_path / "out.xlsx")
    header, _, first, *_ = openpyxl.load_workbook(tmp_path / "out.xlsx")["Scores"].values
    assert first[header.index("commas_label")] == results[0].criteria["commas"].label
    assert "commas" in run("score", source, *options, "--format=table").stdout.splitlines()[0]


def test_rows_on_different_prompts_share_one_header(on_disk, tmp_path):
    rows = [{"prompt": "parks", "text": TEXTS[0]}] * 40 + [{"prompt": "p", "text": TEXTS[0]}]
    scored = rows_of(
        run("score", essays.write_csv(tmp_path / "a.csv", rows), "--model", SMALL).stdout
    )
    assert scored[0]["ideas_score"] == ""
    assert float(scored[-1]["ideas_score"]) == on_disk[2][0].criteria["ideas"].score


def test_canvas_never_gets_a_levels_place_as_its_points(on_disk):
    source, options, _ = on_disk
    upload = "--format=canvas-rubric", "--overwrite-grades"
    refused = run("score", source, *options, *upload, status=2)
    assert "The levels of 'commas' have no points" in refused.stderr and not refused.stdout
    assert "has criteria" in run("score", source, "--format=canvas-rubric", status=2).stderr


def test_evaluate_judges_the_total_and_each_criterion(on_disk):
    source, options, results = on_disk
    found = json.loads(run("evaluate", source, *options, "--json").stdout)
    totals = [2 * r["ideas"] + r["wording"] + 1 + (r["commas"] == "Many") for r in FRESH]
    assert found["overall"]["human_mean"] == pytest.approx(np.mean(totals))
    assert list(found["criteria"]) == ["ideas", "wording", "commas"]
    same = [
        r.criteria["ideas"].score == row["ideas"] for r, row in zip(results, FRESH, strict=True)
    ]
    assert found["criteria"]["ideas"]["exact"] == pytest.approx(np.mean(same))


def test_several_score_columns_are_criteria_even_one_called_content(tmp_path):
    rows = [
        {"id": r["id"], "Content": r["ideas"], "Style": r["wording"], "Writing": r["text"]}
        for r in FRESH
    ]
    columns = ["--score-column", "Content", "--score-column", "Style", "--scale", "0:3:0.5"]
    columns += ["--model", SMALL]
    said = run("prompt", "add", "p", essays.write_csv(tmp_path / "a.csv", rows), *columns, "--json")
    report = json.loads(said.stdout)
    assert [criterion["name"] for criterion in report["criteria"]] == ["Content", "Style"]
    assert (report["essays"], report["scale"]) == (28, [0, 6, 0.5])


@pytest.mark.slow
def test_the_worked_rubric_ranks_the_class(prompts_dir):
    run(
        *(
            "prompt",
            "add",
            "p",
            EXAMPLES / "rubric-grades.csv",
            "--rubric",
            EXAMPLES / "rubric.csv",
        ),
        *("--submissions", EXAMPLES / "graded.csv"),
    )
    texts = map(example, ("amara", "ben", "chloe"))
    strong, middling, weak = Scorer(prompts_dir=prompts_dir).score_batch(texts, "p")
    assert strong.score > middling.score > weak.score
    assert (strong.criteria["conventions"].label, strong.scale) == ("Secure", (4, 15, 1))


@pytest.mark.parametrize(
    ("rubric", "message"),
    [
        ("criterion,min,max,weight\nideas,1,4,40%", "add up to 40, not 100"),
        ("criterion,min,max\nideas,1,", "line 2: Give a criterion either"),
        ("criterion,min,max\nvoice,1,4", "no column for the criteria 'voice'"),
        ("criterion,min,max\n", "no criteria"),
    ],
)
def test_a_bad_rubric_file_is_named(tmp_path, rubric, message):
    (path := tmp_path / "rubric.csv").write_text(rubric)
    graded = essays.write_csv(tmp_path / "a.csv", FRESH)
    assert (
        message
        in run("prompt", "add", "p", graded, "--rubric", path, "--model", SMALL, status=2).stderr
    )


@pytest.mark.slow
def test_a_model_that_is_trained_on_criteria_scores_them(tmp_path, tiny_encoder):
    (rubric := tmp_path / "rubric.csv").write_text(
        'criterion,scale,weight\nideas,0:3:0.5,2\ncommas,"Rare=0,Many=3",1'
    )
    data = essays.write_csv(tmp_path / "a.csv", marked(98, 1))
    train = ["train", data, "--rubric", rubric, "-o", tmp_path / "first"]
    assert "Criteria are scored by a fit" in run(*train, "--method=ngram", status=2).stderr
    run(*train, "--encoder", tiny_encoder, "--epochs", 3)
    run("export", tmp_path / "first.checkpoint", "-o", tmp_path / "again")
    results, again = (Scorer(tmp_path / name).score_batch(TEXTS) for name in ("first", "again"))
    assert [r.criteria for r in results] == [r.criteria for r in again]
    ideas = [result.criteria["ideas"].raw for result in results]
    assert np.corrcoef(ideas, [row["ideas"] for row in FRESH])[0, 1] > 0.8
    assert {result.criteria["commas"].label for result in results} == {"Rare", "Many"}
