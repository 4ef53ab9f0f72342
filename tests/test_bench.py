"""aes bench reports what it ran. No test here depends on how fast that was."""

import json
import random
import subprocess
import sys
import time
from unittest.mock import Mock

import pytest
from conftest import EXAMPLES, FIXTURES, run

from aes_sdk import AesError
from aes_sdk.cli.bench import latency, made_up, new_process, throughput
from aes_sdk.core.text.admission import prepare

QUICK = ["--seconds", "0.001"]


@pytest.fixture
def few_runs(monkeypatch):
    for name, count in {
        "_STARTS": 1,
        "_FEWEST_RUNS": 2,
        "_BATCH": 8,
        "_ESSAYS_FOR_MEMORY": 2,
    }.items():
        monkeypatch.setattr(sys.modules[latency.__module__], name, count)


@pytest.mark.slow
def test_the_json_has_every_figure(few_runs):
    options = ["--model", "fast", "--prompt", "persuade-3", "--threads", "3", "--device", "cpu"]
    report = json.loads(run("bench", *options, *QUICK, "--json").stdout)
    assert report["model"].startswith("fast@")
    assert report["provider"] == "CPUExecutionProvider"
    assert report["cold_start_seconds"] > 0 < report["peak_megabytes"]
    assert [row["words"] for row in report["latency"]] == [100, 400, 1000, 4000]
    assert all(0 < row["p50_ms"] <= row["p95_ms"] <= row["p99_ms"] for row in report["latency"])
    assert [row["threads"] for row in report["throughput"]] == [1, 2, 3]


@pytest.mark.slow
def test_the_table_for_any_bundle_and_given_essays(few_runs):
    model = FIXTURES / "bundle-v2" / "ngram"
    table = run("bench", EXAMPLES / "class", "--model", model, "--threads", "1", *QUICK).stdout
    facts, latencies, rates = (part.splitlines() for part in table.split("\n\n"))
    assert ["provider", "numpy"] in map(str.split, facts)
    assert (len(latencies), len(rates)) == (5, 2)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--prompt", "nope"], "Unknown prompt"),
        (["--seconds", "nan"], "above 0"),
        (["--model", "nowhere"], "no model bundle"),
        (["-"], "no essay that can be scored"),
    ],
)
def test_bad_input_is_refused_before_measuring(arguments, said):
    command = ["bench", "--model", FIXTURES / "bundle-v1", *arguments]
    assert said in run(*command, stdin="id,text\n1,\n", status=2).stderr


def test_a_cold_start_is_the_median_of_three_and_memory_is_read_after_the_batch(monkeypatch):
    answers = [Mock(returncode=0, stdout=f"[{seconds}, {seconds}0]") for seconds in (9, 2, 1)]
    answers.append(Mock(returncode=1, stderr="Traceback\nMemoryError\n"))
    monkeypatch.setattr(subprocess, "run", started := Mock(side_effect=answers))
    assert new_process({}, None, ["a", "b"]) == (2, 10)
    batches = [json.loads(call.kwargs["input"])[-1] for call in started.call_args_list]
    assert batches == [["a"], ["a"], ["a", "b"]]
    with pytest.raises(AesError, match="MemoryError"):
        new_process({}, None, ["a"])


def test_the_figures_follow_the_clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])

    def spend(seconds):
        now[0] += seconds

    essays = ("word " * count for count in range(101))
    found = latency(lambda text: spend(len(text.split()) / 1000), essays, 5)
    assert (found.runs, found.p50_ms, found.p95_ms, found.p99_ms) == (100, 50.5, 95.05, 99.01)
    runs = {n: lambda batch, n=n: spend(len(batch) / (100 * n**0.5)) for n in (1, 4)}
    rates = throughput(runs, iter(str, None), 5)
    assert [(r.essays_per_second, r.speedup) for r in rates] == [(100, 1), (200, 2)]


@pytest.mark.parametrize("words", [100, 4000])
def test_all_of_a_made_up_essay_is_read(words):
    essay = prepare(made_up(words, random.Random(0)))
    assert (len(essay.words), essay.repeated_share) == (words, 0)
