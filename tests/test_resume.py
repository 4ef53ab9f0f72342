"""After a kill, Ctrl-C or a full disk, --resume ends with the file of an unbroken run."""

import errno
import json
import shutil
import subprocess
import sys
from dataclasses import replace

import essays
import lms
import pytest
from conftest import FIXTURES, example, run

from aes_sdk import Scorer
from aes_sdk.classroom import batch
from aes_sdk.core.scoring import pipeline
from aes_sdk.formats.output.journal import Journal, from_stored, to_stored
from aes_sdk.formats.output.rows import Outcome

MODEL = ["--model", FIXTURES / "bundle-v1"]
KILLED = """
import os
from aes_sdk.classroom import batch
from aes_sdk.cli import main
from aes_sdk.formats.output.journal import Journal
batch._ESSAYS_AT_ONCE, add = 4, Journal.add
Journal.add = lambda journal, results: os._exit(9) if journal.count else add(journal, results)
main()
"""
ROWS = essays.graded("parks", 13)


@pytest.fixture(autouse=True)
def _small_chunks(monkeypatch):
    monkeypatch.setattr(batch, "_ESSAYS_AT_ONCE", 4)


@pytest.fixture
def source(tmp_path):
    texts = [f"{ROWS[0]['text']} I want to kill myself.", *(row["text"] for row in ROWS[1:])]
    people = [(n, f"Student {n}", "", text) for n, text in enumerate(texts)]
    return lms.worksheet(tmp_path / "in.csv", people)


def stopped(monkeypatch, command, fault=KeyboardInterrupt, status=130):
    add = Journal.add

    def add_twice(journal, results):
        if journal.count >= 8:
            with journal.path.open("ab") as file:
                file.write(b'[{"score": 3.0, "ra')
            raise fault
        add(journal, results)

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "add", add_twice)
        assert "8 result(s) are kept" in run(*command, status=status).stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("o.csv", []),
        ("o.jsonl.gz", []),
        ("o.xlsx", []),
        ("o.html", []),
        ("o.csv", ["--format=moodle"]),
        ("o.zip", ["--feedback"]),
    ],
)
def test_a_resumed_run_gives_the_same_bytes(tmp_path, source, monkeypatch, name, options):
    output = tmp_path / "out" / name
    output.parent.mkdir()
    command = ["score", source, "-o", output, *MODEL, *options]
    run(*command)
    unbroken = output.read_bytes()
    output.write_text("earlier")
    stopped(monkeypatch, command)
    stopped(monkeypatch, [*command, "--resume"], OSError(errno.ENOSPC, "No space left"), 2)
    assert output.read_text() == "earlier"

    scored, score = [], pipeline.admit
    monkeypatch.setattr(pipeline, "admit", lambda *a: scored.append(a[0]) or score(*a))
    assert "kill myself" in run(*command, "--resume").stderr
    assert output.read_bytes() == unbroken
    assert len(list(filter(None, scored))) == 5
    assert list(output.parent.iterdir()) == [output]


@pytest.mark.slow
def test_after_a_real_kill(tmp_path, source):
    command = ["score", source, "-o", tmp_path / "o.csv", *MODEL]
    killed = subprocess.run([sys.executable, "-c", KILLED, *command], capture_output=True)
    assert killed.returncode == 9
    assert "Resuming after 4" in run(*command, "--resume").stderr
    assert (tmp_path / "o.csv").read_text() == run("score", source, *MODEL).stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "o.csv"]


@pytest.mark.slow
def test_resume_refuses_when_anything_has_changed(tmp_path, source, monkeypatch):
    graded = essays.write_csv(tmp_path / "g.csv", ROWS[:9])
    run("prompt", "add", "p", graded, "--scale=1:6", *MODEL)
    command = ["score", source, "-o", tmp_path / "o.csv", "--prompt=p", "--resume"]
    stopped(monkeypatch, [*command, *MODEL])
    assert "the model changed" in run(*command, status=2).stderr
    assert "an option changed" in run(*command, *MODEL, "--scale=0:9", status=2).stderr
    kept = shutil.copy(source, tmp_path / "kept")
    source.write_bytes(source.read_bytes()[:-9] + b'Eve</p>"\r\n')
    assert "the input changed" in run(*command, *MODEL, status=2).stderr
    shutil.copy(kept, source)
    run("prompt", "add", "p", graded, "--scale=0:6", "--replace", *MODEL)
    assert "a prompt changed" in run(*command, *MODEL, status=2).stderr
    run("prompt", "add", "p", graded, "--scale=1:6", "--replace", *MODEL)
    assert "Resuming after 8" in run(*command, *MODEL).stderr


def test_a_run_of_an_earlier_release_says_why_it_cannot_go_on(tmp_path, source):
    journal, part = tmp_path / ".o.csv.resume", tmp_path / ".o.csv.0123456789ab.part"
    begun = '{"an option": "(None, None)", "aes-sdk\'s version": "0.2.0"}\n[{"score": 3.0}]\n'
    journal.write_text(begun)
    part.write_text("id,prompt")
    command = ["score", source, "-o", tmp_path / "o.csv", *MODEL]
    assert "begun by aes-sdk 0.2.0" in run(*command, "--resume", status=2).stderr
    assert journal.read_text() == begun
    run(*command)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "o.csv"]


def test_resume_needs_files(source):
    assert "give -o" in run("score", source, "--resume", *MODEL, status=2).stderr


def test_an_essay_in_the_folder_is_never_overwritten_but_a_report_is(tmp_path):
    (tmp_path / "ada.html").write_text(f"<p>{ROWS[3]['text']}</p>")
    assert "is the input" in run("score", tmp_path, "-o", tmp_path / "ada.html", status=2).stderr
    for _ in range(2):
        assert "1 essay(s)" in run("score", tmp_path, "-o", tmp_path / "r.html", *MODEL).stderr


def test_a_draft_that_the_first_desk_stored_is_still_read():
    feedback = Scorer(MODEL[1]).explain(example("ben"), "parks")
    stored = json.loads(json.dumps(to_stored(Outcome(None, feedback.result, feedback))))
    for name in ("ready", "concerns", "copies", "passages"):
        del stored["result"][name]
    del stored["concerns"], stored["concern_passages"]
    assert replace(from_stored(stored), text=feedback.text) == feedback
