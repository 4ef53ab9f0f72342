"""The Ray job against one process, on a Ray of its own: loopback only, usage statistics off."""

import json
import os
import pickle
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import essays
import pyarrow
import pyarrow.parquet
import pytest
from conftest import example, graded_examples, run
from test_cli_score import COLUMNS

from aes_sdk import CriterionResult, InputError, MemoryStore, Result, Scale, Scorer
from aes_sdk.core.scoring.engine import EngineConfig
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.rows import Outcome
from aes_sdk.formats.records import Record
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.ray import score_dataset
from aes_sdk.ray.cluster import ray_cluster
from aes_sdk.ray.dataset import as_table, in_actors
from aes_sdk.ray.job import DataFiles

GRADED = graded_examples()["essays"]
ODD_ROWS = [
    {"id": "007", "prompt": "late-start", "text": example("amara")},
    {"id": "1.23E+11", "prompt": "persuade-3", "text": 'One line,\r\nand "another".'},
    *({"id": name, "prompt": "late-start", "text": GRADED[0]} for name in ("author", "copier")),
    {"id": "graded", "prompt": "late-start", "text": GRADED[1]},
    {"id": "reworded", "prompt": "late-start", "text": f"{example('amara')} That is all."},
    {"id": "at risk", "prompt": "", "text": "I want to kill myself."},
    {"id": "blank", "prompt": "", "text": ""},
    {"id": "long", "prompt": "", "text": "a" * 200_001},
]
JOINED = ("flags", "ignored", "concerns", "copies")
# Ray reads its environment as it is imported, so it gets a new process. As the command's job ends,
# its cluster also scores datasets: starting a second one would take as long as all the rest.
DRIVER = """
import json, sys
from contextlib import contextmanager
from pathlib import Path
import aes_sdk.cli.ray as command
from aes_sdk import InputError, Scorer
from aes_sdk.cli import main
from aes_sdk.ray import score_dataset

def score_datasets(graded):
    import ray.data
    from ray._common.usage.usage_lib import usage_stats_enabled
    scorer, essays = Scorer("fast"), graded["essays"]
    scorer.add_prompt("mine", **graded, ids=range(len(essays)))
    answers = dict(enumerate(essays)) | {100: essays[3], 101: essays[4] + " That is all."}
    del answers[3], answers[4]
    rows = [{"n": n, "answer": answer} for n, answer in answers.items()]
    rows = ray.data.from_items(rows, override_num_blocks=1)
    found = {"nodes": [node["NodeManagerAddress"] for node in ray.nodes()]}
    found["usage_stats"] = usage_stats_enabled()
    try:
        score_dataset(rows, scorer)
    except InputError as error:
        found["without_ids"] = str(error)
    scored = score_dataset(rows, scorer, prompt="mine", scale=(0, 100), id_column="n", actors=1)
    found["rows"] = scored.take_all()
    found["raw"] = [result.raw for result in scorer.score_batch(essays, "mine", (0, 100))]
    return found

@contextmanager
def also_for_datasets(address, cluster=command.ray_cluster):
    with cluster(address):
        yield
        print(json.dumps(score_datasets(json.load(sys.stdin))))

command.ray_cluster = also_for_datasets
main()
"""


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ray")
    data, prompts = folder / "data", tmp_path_factory.mktemp("prompts")
    Scorer("fast", prompts_dir=prompts).add_prompt("late-start", **graded_examples())
    (data / "prompt=late-start").mkdir(parents=True)
    (data / "_SUCCESS").touch()
    (data / "empty.csv").write_text("id,text\n")
    rows = [{key: row[key] for key in ODD_ROWS[0]} for row in essays.graded("parks", 30)]
    rows += [{"id": f"absent {number}", "prompt": "", "text": ""} for number in range(480)]
    # The copies fall into two blocks.
    essays.write_csv(data / "a.csv", ODD_ROWS[:3] + rows + ODD_ROWS[3:], delimiter=";")
    cells = {"essay_id": [1, 2], "full_text": [example("ben"), None]}
    pyarrow.parquet.write_table(pyarrow.table(cells), data / "prompt=late-start" / "b.parquet")
    options = ["--model", "fast", "--prompts-dir", str(prompts)]
    done = subprocess.run(
        [sys.executable, "-c", DRIVER, "ray", data, "-o", folder / "out", "--actors=1", *options],
        input=json.dumps(graded_examples()),
        capture_output=True,
        text=True,
        env=os.environ | {"RAY_worker_niceness": "0"},  # Or a busy machine starves them.
        timeout=400,
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    return SimpleNamespace(folder=folder, options=options, said=done.stderr, printed=done.stdout)


@pytest.mark.slow
def test_the_job_gives_what_aes_score_gives(job):
    for said in ("521 essay(s)", "Unknown prompt(s): parks.", "1 essay(s) may tell of someone"):
        assert said in job.said
    data, alone = job.folder / "data", [*job.options, "--format=jsonl"]
    lines = run("score", data / "a.csv", *alone, status=1).stdout
    lines += run("score", *data.glob("*/b.parquet"), *alone, "--prompt=late-start").stdout
    expected = [
        {key: row[key] for key in COLUMNS.split(",")}
        | {"concern_passages": " | ".join(row["concern_passages"]), "criteria": []}
        | {key: ";".join(row[key]) for key in JOINED}
        for row in map(json.loads, lines.splitlines())
    ]
    found = pyarrow.parquet.read_table(job.folder / "out").to_pylist()
    assert sorted(found, key=lambda row: row["id"]) == sorted(expected, key=lambda row: row["id"])
    assert list(found[0]) == list(expected[0])
    copies = {row["id"]: row["copies"] for row in found if "duplicate" in row["flags"]}
    assert copies == {"author": "copier", "copier": "author", "007": "reworded", "reworded": "007"}
    assert {path.name for path in job.folder.iterdir()} == {"data", "out"}


@pytest.mark.slow
def test_a_dataset_is_scored_on_prompts_that_live_in_memory(job):
    found = json.loads(job.printed.splitlines()[-1])
    assert (found["nodes"], found["usage_stats"]) == (["127.0.0.1"], False)
    assert "no id column" in found["without_ids"]
    assert list(found["rows"][0]) == [*COLUMNS.split(","), "criteria"]
    rows = {int(row["id"]): row for row in found["rows"]}
    late = [
        [row[key] for key in ("copies", "graded", "ready")] for row in map(rows.pop, (100, 101))
    ]
    assert late == [["3", False, False], ["4", False, False]]
    expected = {number: raw for number, raw in enumerate(found["raw"]) if number not in (3, 4)}
    assert {number: row["raw"] for number, row in rows.items()} == expected


def test_criteria_are_a_list_and_a_broken_id_is_still_written():
    marks = {"ideas": CriterionResult(2, 2.2, (1.5, 3), Scale(1, 4), "fair", 0.5, False)}
    result = Result(scale=Scale(1, 4), prompt=None, model="m", criteria=marks)
    (row,) = as_table([Outcome(Essay("a\ud800", None, "", Record("")), result)]).to_pylist()
    assert (row["id"], row["criteria"]) == (
        "a",
        [{"name": "ideas", "score": 2, "raw": 2.2, "low": 1.5, "high": 3, "label": "fair"}],
    )


@pytest.mark.parametrize(
    ("files", "arguments", "said"),
    [
        ({"a.csv": "text\nHello."}, [], "no id column"),
        ({"a.csv": "id,text\n1,Hello.", "b.txt": "Hello."}, [], "neither Parquet nor CSV"),
        ({}, [], "no Parquet or CSV"),
        ({"a.csv": "id,text\n1,Hello."}, ["--prompt", "nope"], "Unknown prompt"),
        ({"a.csv": "id,text\n1,Hello."}, ["-o", "."], "new folder"),
    ],
)
def test_bad_input_is_refused_before_ray_starts(tmp_path, files, arguments, said):
    (tmp_path / "data").mkdir()
    for name, content in files.items():
        (tmp_path / "data" / name).write_text(content)
    command = ["ray", tmp_path / "data", "-o", tmp_path / "out", "--model", "fast", *arguments]
    assert said in run(*command, status=2).stderr
    assert not (tmp_path / "out").exists()


def test_score_dataset_takes_a_dataset_and_a_scorer(monkeypatch):
    monkeypatch.setattr("aes_sdk.ray.dataset.need_ray", Mock())
    monkeypatch.setitem(sys.modules, "ray", Mock(data=Mock(Dataset=dict)))
    monkeypatch.setitem(sys.modules, "ray.data", Mock())
    with pytest.raises(InputError, match="Dataset"):
        score_dataset([], "fast")


@pytest.mark.parametrize(
    ("asked", "device", "gpus"), [("auto", "cpu", 0), ("cpu", "cpu", 0), ("cuda", "cuda", 1)]
)
def test_only_an_actor_that_holds_a_gpu_may_use_one(monkeypatch, asked, device, gpus):
    monkeypatch.setitem(sys.modules, "ray", Mock())
    monkeypatch.setitem(sys.modules, "ray.data", Mock())
    dataset, config = Mock(), EngineConfig("fast", "", asked, None, False, MemoryStore())
    in_actors(dataset, config, print, None)
    settings = dataset.repartition.return_value.map_batches.call_args.kwargs
    assert (settings["fn_constructor_args"][0].device, settings["num_gpus"]) == (device, gpus)
    assert settings["batch_size"] > 0  # Or Ray would refuse a GPU.


@pytest.mark.parametrize(
    "row",
    [
        {"Student": "s1", "Content": 3, "Writing Sample": example("ben")},
        {"Submission ID": "s1", "Response": json.dumps({"parts": [{"text": example("ben")}]})},
        {"Timestamp": "9:00", "Email Address": "s1", "Later or not?": example("ben")},
    ],
)
def test_columns_are_chosen_as_aes_score_chooses_them_and_told_once(tmp_path, row):
    for name in ("a.csv", "b.csv"):
        essays.write_csv(tmp_path / name, [row] * 3)
    said = []
    files = DataFiles(tmp_path, Columns(), said.append)
    assert sum(message.startswith("Columns taken") for message in said) == 1
    first = pickle.loads(next(files.read({"path": tmp_path / "b.csv"}))["essay"])
    assert (first.id, first.text) == ("s1", example("ben"))


def test_a_cluster_that_does_not_start_gives_a_message(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", Mock(init=Mock(side_effect=Exception("Timed out."))))
    with pytest.raises(InputError, match=r"Timed out\. Try again"), ray_cluster(None):
        pytest.fail("There is no cluster.")
