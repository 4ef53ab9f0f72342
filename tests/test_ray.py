"""The Ray job against one process, on a Ray of its own: loopback only, usage statistics off."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from unittest.mock import Mock

import essays
import pyarrow
import pyarrow.parquet
import pytest
from conftest import AUDIT, example, graded_examples, run

from aes_sdk import InputError, Scorer
from aes_sdk.core.scoring.engine import open_engine
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.ray import score_dataset
from aes_sdk.ray.cluster import ray_cluster
from aes_sdk.ray.dataset import score_rows
from aes_sdk.ray.files import check_files, data_files, rows_of

GRADED = graded_examples()["essays"]
ODD_ROWS = [
    {"id": "007", "prompt": "late-start", "text": example("amara")},
    {"id": "1.23E+11", "prompt": "persuade-3", "text": 'One line,\r\nand "another".'},
    *({"id": name, "prompt": "late-start", "text": GRADED[0]} for name in ("author", "copier")),
    {"id": "graded", "prompt": "late-start", "text": GRADED[1]},
    {"id": "reworded", "prompt": "late-start", "text": f"{example('amara')} That is all."},
    {"id": "at risk", "prompt": "", "text": "I want to kill myself."},
    {"id": "blank", "prompt": "", "text": ""},
    {"id": "long", "prompt": "", "text": "a " * 100_001},
]
RELEASED_COLUMNS = ["id", "prompt", "score", "raw", "low", "high", "flags", "needs_review", "error"]
LATER_COLUMNS = ["words", "ignored", "graded", "confidence", "label", "criteria", *AUDIT]
REVIEW_COLUMNS = ["ready", "concerns", "concern_passages", "copies"]
NUMBERS = ("score", "raw", "low", "high", "needs_review")


def apart(*arguments):
    """Ray reads its environment as it is imported, so each cluster gets a new process."""
    command = [sys.executable, *map(str, arguments)]
    environment = os.environ | {"RAY_worker_niceness": "0"}  # Or a busy machine starves them.
    return subprocess.run(command, capture_output=True, text=True, env=environment, timeout=400)


@pytest.mark.slow
def test_the_job_gives_what_aes_score_gives(tmp_path, prompts_dir):
    Scorer("fast", prompts_dir=prompts_dir).add_prompt("late-start", **graded_examples())
    data = tmp_path / "data"
    (data / "prompt=late-start").mkdir(parents=True)
    (data / "_SUCCESS").touch()
    (data / "empty.csv").write_text("id,text\n")
    rows = [{key: row[key] for key in ODD_ROWS[0]} for row in essays.graded("parks", 1100)]
    table = essays.write_csv(data / "a.csv", ODD_ROWS + rows, delimiter=";")
    part = data / "prompt=late-start" / "b.parquet"
    cells = {"essay_id": [1, 2], "full_text": [example("ben"), None]}
    pyarrow.parquet.write_table(pyarrow.table(cells), part)

    done = apart("-m", "aes_sdk", "ray", data, "-o", tmp_path / "out", "--model", "fast")
    assert done.returncode == 1, done.stderr
    assert "1,111 essay(s)" in done.stderr
    assert "Unknown prompt(s): parks." in done.stderr
    alone = ["--model", "fast", "--format", "jsonl"]
    lines = run("score", table, *alone, status=1).stdout
    lines += run("score", part, *alone, "--prompt", "late-start").stdout
    expected = [
        {key: row[key] for key in ("id", "prompt", *NUMBERS, "error", "words", "graded", "label")}
        | {key: row[key] for key in ("confidence", "ready", *AUDIT)}
        | {"concern_passages": " | ".join(row["concern_passages"])}
        | {"criteria": []}
        | {key: ";".join(row[key]) for key in ("flags", "ignored", "concerns", "copies")}
        for row in map(json.loads, lines.splitlines())
    ]
    found = pyarrow.parquet.read_table(tmp_path / "out").to_pylist()
    assert sorted(found, key=lambda row: row["id"]) == sorted(expected, key=lambda row: row["id"])
    copies = {row["id"]: row["copies"] for row in found if "duplicate" in row["flags"]}
    assert copies == {"author": "copier", "copier": "author", "007": "reworded", "reworded": "007"}
    assert "1 essay(s) may tell of someone at risk" in done.stderr
    assert list(found[0]) == [*RELEASED_COLUMNS, *LATER_COLUMNS, *REVIEW_COLUMNS]
    assert {path.name for path in tmp_path.iterdir()} == {"data", "out"}


_WITH_A_DATASET = """
import json, sys
from aes_sdk import InputError, Scorer
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.ray import score_dataset
from aes_sdk.ray.cluster import ray_cluster
from aes_sdk.ray.dataset import score_rows
from aes_sdk.ray.files import check_files, data_files, rows_of
from aes_sdk.core.scoring.engine import open_engine
from aes_sdk.ray.cluster import ray_cluster
graded, scorer = json.loads(sys.argv[1]), Scorer("fast")
scorer.add_prompt("own", **graded, ids=range(len(graded["essays"])))
with ray_cluster("local"):
    import ray.data
    from ray._common.usage.usage_lib import usage_stats_enabled
    assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
    assert not usage_stats_enabled()
    rows = ray.data.from_items([{"n": n, "answer": e} for n, e in enumerate(graded["essays"])])
    try:
        score_dataset(rows, scorer)
    except InputError as error:
        assert "no id column" in str(error)
    else:
        sys.exit("The rows have no ids.")
    found = score_dataset(rows, scorer, prompt="own", scale=(0, 100), id_column="n", actors=1)
    audit = ["model", "revision", "sdk_version"]
    assert found.columns()[-11:-4] == ["graded", "confidence", "label", "criteria", *audit]
    raws = {int(row["id"]): row["raw"] for row in found.take_all()}
    late = {"late": graded["essays"][3], "reworded": graded["essays"][4] + " That is all."}
    rows = ray.data.from_items([{"id": key, "text": text} for key, text in late.items()])
    found = score_dataset(rows, scorer, prompt="own", actors=1).take_all()
    copies = {row["id"]: (row["copies"], row["graded"], row["ready"]) for row in found}
    assert copies == {"late": ("3", False, False), "reworded": ("4", False, False)}, copies
assert raws == dict(enumerate(r.raw for r in scorer.score_batch(graded["essays"], "own", (0, 100))))
"""


@pytest.mark.slow
def test_a_dataset_is_scored_on_prompts_that_live_in_memory():
    done = apart("-c", _WITH_A_DATASET, json.dumps(graded_examples()))
    assert done.returncode == 0, done.stderr
    with pytest.raises(InputError, match="Dataset"):
        score_dataset([], "fast")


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


@pytest.mark.slow
@pytest.mark.parametrize(
    ("asked", "device", "gpus"), [("auto", "cpu", 0), ("cpu", "cpu", 0), ("cuda", "cuda", 1)]
)
def test_only_an_actor_that_holds_a_gpu_may_use_one(asked, device, gpus):
    dataset, blueprint = Mock(), replace(open_engine("fast").blueprint(), device=asked)
    score_rows(dataset, blueprint, Columns(), None, None, None)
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
    check_files(data_files(tmp_path), tmp_path, Columns(), said.append)
    assert sum(message.startswith("Columns taken") for message in said) == 1
    first = next(rows_of({"path": tmp_path / "b.csv"}, tmp_path, Columns()))
    assert (first["id"], first["text"]) == ("s1", example("ben"))


def test_a_cluster_that_does_not_start_gives_a_message(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", Mock(init=Mock(side_effect=Exception("Timed out."))))
    with pytest.raises(InputError, match=r"Timed out\. Try again"), ray_cluster(None):
        pytest.fail("There is no cluster.")
