"""Essays that a prompt or a model has learned from never count as agreement."""

import json

import essays
import pytest
from conftest import EXAMPLES, FIXTURES, rows_of, run

FRESH = essays.graded("parks", 36, seed=5)
# What the fixtures were trained on, before a sixth was held out for validation.
TRAINING_FILES = {
    "bundle-v1": [row for topic in essays.TOPICS for row in essays.graded(topic, 60)],
    **{
        f"bundle-v2/{method}": essays.graded("parks", 24) + essays.graded("space", 28)
        for method in ("similarity", "instance", "ngram", "glove", "bert-features")
    },
}


def evaluate(folder, rows, *options):
    source = essays.write_csv(folder / "in.csv", rows)
    done = run("evaluate", source, *options, "--json")
    return json.loads(done.stdout, parse_constant=pytest.fail), done.stderr


@pytest.mark.slow
def test_a_prompts_own_essays_alone_are_inconclusive(tmp_path):
    run("prompt", "add", "p", EXAMPLES / "graded.csv", "--scale=1:5:0.5", "--model=fast")
    rows = [row | {"set": "a"} for row in rows_of((EXAMPLES / "graded.csv").read_text())]
    options = ["--prompt=p", "--model=fast", "--group-by=set", "--report", tmp_path / "page.html"]
    found, said = evaluate(tmp_path, rows, *options)
    assert found["verdict"]["outcome"] == "inconclusive"
    assert (found["overall"]["n"], found["overall"]["qwk"]) == (0, None)
    assert found["seen"]["graded"] == len(found["left_out"]) == 12
    printed = run("evaluate", tmp_path / "in.csv", *options).stdout
    for text in (said, printed, found["notes"][0], (tmp_path / "page.html").read_text()):
        assert "12 essay(s) are among" in text


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_graded_essays_are_left_out_of_saved_scores_too(tmp_path, suffix):
    model, taught = ["--model", FIXTURES / "bundle-v1"], essays.graded("parks", 12, seed=6)
    run("prompt", "add", "p", essays.write_csv(tmp_path / "p.csv", taught), "--scale=1:6", *model)
    direct, _ = evaluate(tmp_path, taught + FRESH, "--prompt=p", *model)
    assert direct["overall"] == evaluate(tmp_path, FRESH, "--prompt=p", *model)[0]["overall"]

    source = essays.write_csv(tmp_path / "all.csv", taught + FRESH)
    text = run("score", source, "--prompt=p", "--format", suffix, *model).stdout
    saved = rows_of(text) if suffix == "csv" else list(map(json.loads, text.splitlines()))
    rows = [out | {"mine": row["score"]} for out, row in zip(saved, taught + FRESH, strict=True)]
    path = tmp_path / f"saved.{suffix}"
    if suffix == "csv":
        essays.write_csv(path, rows)
    else:
        path.write_text("\n".join(map(json.dumps, rows)))
    options = ["--predicted-column=score", "--score-column=mine", "--scale=1:6", "--json"]
    found = json.loads(run("evaluate", path, *options).stdout)
    assert (found["overall"]["n"], found["seen"]["graded"]) == (36, 12)
    assert found["overall"]["qwk"] == pytest.approx(direct["overall"]["qwk"])


def test_the_models_own_score_is_not_taken_for_the_humans(tmp_path):
    source, saved = essays.write_csv(tmp_path / "in.csv", FRESH), tmp_path / "saved.csv"
    run("score", source, "-o", saved, "--model", FIXTURES / "bundle-v1")
    assert "--score-column" in run("evaluate", saved, "--predicted-column=raw", status=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", TRAINING_FILES)
def test_a_released_bundle_does_not_pass_on_its_training_file(tmp_path, name):
    facts = json.loads((FIXTURES / name / "manifest.json").read_text())["provenance"]
    found, said = evaluate(tmp_path, TRAINING_FILES[name], "--model", FIXTURES / name)
    assert found["seen"]["training"] == facts["training_essays"]
    assert found["overall"]["n"] == facts["validation_essays"]
    assert found["verdict"]["outcome"] != "pass"
    assert f"Warning: {facts['training_essays']} essay(s) are among the model's training" in said
    chose_epoch = bool(facts["validation_qwk_by_epoch"])
    assert ("cannot earn a pass" in said) == ("holds no record" in said) == chose_epoch


@pytest.mark.slow
def test_essays_that_may_have_chosen_the_epoch_withhold_a_pass(tmp_path):
    model, training = ["--model", FIXTURES / "bundle-v1"], essays.graded("parks", 60)
    fresh, said = evaluate(tmp_path, FRESH, *model)
    assert (fresh["verdict"]["outcome"], fresh["seen"]["training"]) == ("pass", 0)
    assert "Warning" not in said
    assert evaluate(tmp_path, FRESH + training[:2], *model)[0]["verdict"]["outcome"] == "pass"
    verdict = evaluate(tmp_path, FRESH + training, *model)[0]["verdict"]
    assert all(check["passed"] for check in verdict["checks"])
    assert verdict["outcome"] == "inconclusive"


@pytest.mark.slow
def test_a_new_bundle_knows_its_validation_essays_too(tmp_path, tiny_encoder):
    training, bundle = essays.graded("parks", 48), tmp_path / "bundle"
    source = essays.write_csv(tmp_path / "train.csv", training)
    run("train", source, "-o", bundle, "--encoder", tiny_encoder, "--epochs", 2)
    found, _ = evaluate(tmp_path, training + FRESH, "--model", bundle)
    assert (found["seen"]["training"], found["seen"]["caveat"]) == (48, None)
    assert found["overall"] == evaluate(tmp_path, FRESH, "--model", bundle)[0]["overall"]


def test_a_concern_is_told_also_by_the_commands_that_write_no_scores(tmp_path):
    rows, told = essays.graded("parks", 12), "I want to kill myself."
    rows[3]["text"] += f" {told}"
    source = essays.write_csv(tmp_path / "in.csv", rows)
    model = "--model", FIXTURES / "bundle-v1"
    for command in (("evaluate", source, "--scale=1:6"), ("prompt", "suggest", source, "-n", 3)):
        said = run(*command, *model).stderr
        assert "! READ FIRST: 1 essay(s)" in said and told in said
