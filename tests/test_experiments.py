"""Whole experiments, on small made-up corpora in the layout of the real ones."""

import gzip
import json

import essays
import numpy as np
import pytest
from conftest import run

from aes_sdk import Scorer
from aes_sdk.cli.train import experiment
from aes_trainer import configure, figures
from aes_trainer.experiments import cells, plan
from aes_trainer.experiments.embedding_space import separation
from aes_trainer.experiments.run import EXPERIMENTS

pytestmark = pytest.mark.slow

TOPICS = list(essays.TOPICS)
PROMPTS = {"persuade": range(3), "asap": range(2, 7)}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    root = tmp_path_factory.mktemp("data")
    for corpus, numbers in PROMPTS.items():
        (root / corpus).mkdir()
        topics = {f"{corpus}-{n}": TOPICS[n % 3] for n in numbers}
        listing = [
            dict(zip(("min", "max", "step"), essays.SCALES[topic], strict=True))
            | {"prompt": name, "task": ("integrated", "independent")[index % 2]}
            for index, (name, topic) in enumerate(topics.items())
        ]
        essays.write_csv(root / corpus / "prompts.csv", listing)
        for split, count in {"train": 20, "validation": 10, "test": 10, "all": 40}.items():
            rows = [
                row | {"id": f"{name}-{index}", "prompt": name, "fold": index * 5 // count}
                for name, topic in topics.items()
                for index, row in enumerate(essays.graded(topic, count, seed=name + split))
            ]
            table = essays.write_csv(root / "plain.csv", rows).read_bytes()
            (root / corpus / f"{split}.csv.gz").write_bytes(gzip.compress(table))
    return root


@pytest.fixture
def experiment_run(data, tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "_PAIRS", {"persuade": 12, "asap": 12})
    monkeypatch.setitem(configure._FROZEN, "epochs", 12)
    monkeypatch.setitem(plan._SMALL_FINE_TUNED, "window", 128)

    def start(name, *options, status=0):
        arguments = ["--data", data, "-o", tmp_path, "--encoder", tiny_encoder, *options]
        return run("experiment", name, *arguments, status=status)

    return start


def row(page, *first_cells):
    start = f"| {' | '.join(first_cells)} |"
    return (
        next(line for line in page.splitlines() if line.startswith(start))[len(start) :]
        .strip(" |")
        .split(" | ")
    )


def test_the_command_lists_every_experiment():
    assert list(experiment.params[0].type.choices) == list(EXPERIMENTS)


@pytest.mark.parametrize(
    ("name", "first_cells", "least"),
    [
        ("single-prompt", ["all", "Our best recipe"], 0.8),
        ("mixed-prompts", ["3"], 0.3),
        ("embedding-space", ["ASAP", "generalize"], 0.0),
        ("leave-one-out", ["Our best recipe"], 0.7),
        ("five-fold", ["Our best recipe"], 0.8),
    ],
)
def test_an_experiment_writes_its_tables_and_plot(
    experiment_run, tmp_path, name, first_cells, least
):
    page = experiment_run(name).stdout
    assert page.strip() == (tmp_path / f"{name}.md").read_text().strip()
    assert "not run" not in page
    assert least < float(row(page, *first_cells)[0]) <= 1
    assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")


def test_cells_resume_and_the_missing_ones_say_so(experiment_run, tmp_path, monkeypatch):
    vectors = ["--vectors", essays.write_vectors(tmp_path / "made-up.txt")]
    only = [f"--only={one}" for one in ("ngram-no-tags/*", "glove/asap-3*", "bert-1-cycle/*")]
    fitted, fit = [], cells.fit

    def stop_once(*arguments):
        fitted.append(1)
        if len(fitted) == 4:
            raise KeyboardInterrupt
        return fit(*arguments)

    monkeypatch.setattr(cells, "fit", stop_once)
    experiment_run("mayfield", *vectors, *only, status=130)
    page = experiment_run("mayfield", "--report-only").stdout
    assert row(page, "N-grams without tags")[0].endswith("(3 of 5 folds)")
    assert row(page, "N-grams without tags")[1:] == ["not run"] * 5

    page = experiment_run("mayfield", *vectors, *only).stdout
    assert len(fitted) == 25 + 5 + 1 + 1
    assert float(row(page, "N-grams without tags")[-1]) > 0.5
    assert row(page, "N-grams, published")[-1] == "0.758"
    assert row(page, "BERT, 1-cycle")[2].endswith("(1 of 5 folds)")
    assert row(page, "BERT, cyclical") == ["not run"] * 6
    assert -1 <= float(row(page, "BERT, 1-cycle", "asap-4", "3")[0]) <= 1
    assert "`made-up.txt`" in page
    # The small run's cell has fewer epochs, so it must not stand in for the full one.
    page = experiment_run("mayfield", "--full", "--report-only").stdout
    assert row(page, "BERT, 1-cycle") == ["not run"] * 6


def test_a_system_that_cannot_run_does_not_stop_the_others(data, tmp_path):
    options = ["--data", data, "-o", tmp_path, "--encoder", "./missing"]
    options += [f"--only={system}/*-2-fold-0" for system in ("ngram-no-tags", "bert-features")]
    result = run("experiment", "mayfield", *options, status=1)
    assert "bert-features is not run: The encoder folder" in result.stderr
    assert "(1 of 5 folds)" in row(result.stdout, "N-grams without tags")[0]


def test_bad_arguments_are_named(experiment_run, tmp_path):
    assert "matches no cell" in experiment_run("five-fold", "--only", "x", status=2).stderr
    message = run("experiment", "five-fold", "--data", tmp_path, "-o", tmp_path, status=2).stderr
    assert "prompts.csv is missing" in message


def test_the_protocols_keep_their_essays_apart(data):
    asap = plan.Plan(data).asap
    tested = []
    for fold in range(5):
        task = asap.fold("asap-4", fold)
        train, validation, test = (
            set(split.texts) for split in (task.corpus.train, task.corpus.validation, task.test)
        )
        assert (len(train), len(validation), len(test)) == (24, 8, 8)
        assert len(train | validation | test) == 40
        assert validation == set(asap.fold("asap-4", (fold - 1) % 5).test.texts)
        assert set(asap.fold("asap-4", fold, False).corpus.train.texts) == train | validation
        tested += test
    left_out = asap.without("asap-4")
    assert sorted(left_out.test.texts) == sorted(tested)
    assert not {*left_out.corpus.train.texts, *left_out.corpus.validation.texts} & set(tested)
    for size in range(1, 6):
        corpus = asap.mixed(asap.names[:size]).corpus
        assert (len(corpus.train), len(corpus.validation)) == (20, 10)
        assert np.ptp(np.bincount(corpus.train.prompts)) <= 1


def test_separation_runs_from_chance_to_one():
    prompts, noise = np.arange(400) % 4, np.random.default_rng(0).normal(size=(400, 3))
    assert separation(noise, prompts) == pytest.approx(0.25, abs=0.03)
    assert separation(noise + 50 * prompts[:, None], prompts) == 1


def test_compare_weighs_the_methods_and_resumes(tmp_path, tiny_encoder, monkeypatch):
    monkeypatch.setattr(figures, "_BOOTSTRAP_ROUNDS", 50)
    source = essays.write_csv(tmp_path / "d.csv", essays.graded("space", 84))
    options = [source, "-o", tmp_path / "out", "--encoder", tiny_encoder]
    options += ["--methods", "shipped,ngram,glove,similarity"]
    options += ["--vectors", essays.write_vectors(tmp_path / "v.txt")]
    table = run("compare", *options).stdout
    again = run("compare", *options, "--json")
    report = json.loads(again.stdout)
    assert "Features" not in again.stderr
    assert report["test_essays"] == 14
    names = [method["method"] for method in report["methods"]]
    assert names == ["word count", "shipped", "ngram", "glove", "similarity"]
    for method in report["methods"][1:]:
        assert method["qwk_interval"][0] <= method["qwk"] <= method["qwk_interval"][1]
        assert method["qwk"] > 0.5 and method["training_seconds"] > 0 < method["latency_ms"]
        assert f"{method['qwk']:.3f}" in table
    assert Scorer(report["methods"][2]["bundle"]).prompts["space"].essays == 58
    assert not list((tmp_path / "out").glob("*.previous-*"))
    assert "Unknown method 'svm'" in run("compare", source, "--methods", "svm", status=2).stderr
