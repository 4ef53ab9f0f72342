"""An output that Excel holds open. Windows's refusals are played here, on any system."""

import errno
import os
from pathlib import Path

import essays
import pytest
from conftest import FIXTURES, run

from aes_sdk.core.scoring import pipeline

MODEL = ["--model", FIXTURES / "bundle-v1"]


@pytest.fixture
def source(tmp_path):
    return essays.write_csv(tmp_path / "in.csv", essays.graded("parks", 5))


def refuse_to_replace(monkeypatch, is_locked):
    replace = os.replace

    def guarded(source, target):
        if is_locked(Path(target)):
            raise PermissionError(errno.EACCES, "Access is denied", str(source), 5, str(target))
        replace(source, target)

    monkeypatch.setattr(os, "replace", guarded)


@pytest.mark.parametrize(("command", "option"), [("score", "-o"), ("evaluate", "--report")])
def test_an_open_output_is_told_before_any_essay_is_scored(
    tmp_path, source, monkeypatch, command, option
):
    (output := tmp_path / "out.html").write_text("earlier")
    opened, scored = Path.open, []

    def guarded(path, mode="r", *rest, **named):
        if path == output and "+" in mode:
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return opened(path, mode, *rest, **named)

    monkeypatch.setattr(Path, "open", guarded)
    monkeypatch.setattr(pipeline, "admit", scored.append)
    told = run(command, source, option, output, *MODEL, status=2).stderr
    assert "open in another program, such as Excel" in told and "Close it" in told
    assert (scored, output.read_text()) == ([], "earlier")


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".jsonl.gz"])
def test_results_get_a_free_name_if_it_is_opened_meanwhile(
    tmp_path, source, monkeypatch, ending, piped
):
    (folder := tmp_path / "out").mkdir()
    output, taken, spare = (folder / f"a.b{number}{ending}" for number in ("", " (2)", " (3)"))
    command = ["score", "-" if piped else source, "-o", output, *MODEL]
    run(*command, stdin=source.read_text())
    whole = output.read_bytes()
    for path in (output, taken):
        path.write_text("earlier")
    refuse_to_replace(monkeypatch, lambda target: target == output)
    told = run(*command, stdin=source.read_text(), status=2).stderr
    assert "such as Excel" in told and f"The results are in {spare}" in told
    assert "5 essay(s)" in told
    assert {path: path.read_bytes() for path in folder.iterdir()} == {
        output: b"earlier", taken: b"earlier", spare: whole,
    }  # fmt: skip


def test_if_nothing_can_be_saved_the_run_can_be_resumed(tmp_path, source, monkeypatch):
    (output := tmp_path / "out.csv").write_text("earlier")
    command = ["score", source, "-o", output, *MODEL]
    with monkeypatch.context() as patch:
        refuse_to_replace(patch, lambda target: target.name == output.name)
        told = run(*command, status=2).stderr
    assert "such as Excel" in told and "5 result(s) are kept" in told
    assert "Resuming after 5" in run(*command, "--resume").stderr
