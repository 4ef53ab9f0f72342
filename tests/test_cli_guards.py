"""In every command, no option is dropped in silence, and no stream gives a traceback."""

import os
import subprocess
import sys

import click
import pytest
from conftest import EXAMPLES, FIXTURES, rows_of, run

from aes_sdk import InputError
from aes_sdk.cli import check_repeats, main

GRADED = EXAMPLES / "graded.csv"
ESSAY, SMALL = EXAMPLES / "class" / "ben.txt", f"--model={FIXTURES / 'bundle-v1'}"
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs sh and /dev/full")


def commands(command=main, path=()):
    if not isinstance(command, click.Group):
        return {path: command}
    inner = (commands(one, (*path, name)) for name, one in command.commands.items())
    return {path: one for found in inner for path, one in found.items()}


@pytest.mark.parametrize("path", commands(), ids=" ".join)
def test_every_option_that_is_given_twice_is_told_of(path, capsys):
    options = [o for o in commands()[path].params if isinstance(o, click.Option) and not o.multiple]
    for option in options:
        if option.is_flag and not option.secondary_opts:
            continue
        name = max(option.opts, key=len)
        twice = [name, *option.secondary_opts]
        if not option.is_flag:
            twice = [option.opts[0], "first", "input", f"{name}=second"]
        try:
            check_repeats(main, [*path, *twice])
            said = capsys.readouterr().err
        except InputError as error:
            said = str(error)
        assert name in said and (option.is_flag or "'first'" in said)


def test_a_later_setting_still_wins_and_the_same_value_twice_is_no_matter():
    done = run("score", ESSAY, SMALL, "--scale=1:5", SMALL, "--scale=50:60")
    assert float(rows_of(done.stdout)[0]["score"]) >= 50
    assert "'50:60' is used, and not '1:5'" in done.stderr and "--model" not in done.stderr


def test_two_columns_for_one_role_are_refused():
    done = run("evaluate", GRADED, "--score-column=a", "--score-column=b", status=2)
    assert "('a', 'b')" in done.stderr and "--second-score-column" in done.stderr


def aes(redirection, *arguments, **streams):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", sys.executable, "-m", "aes_sdk"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run([*command, *map(str, arguments)], text=True, **streams)


@needs_linux
@pytest.mark.slow
@pytest.mark.parametrize(
    ("redirection", "arguments", "message"),
    [
        ("<&-", ["score", "-"], "Standard input is closed"),
        (">&-", ["score", ESSAY], "Standard output is closed"),
        (">/dev/full", ["score", ESSAY], "(standard output)"),
        (">/dev/full", ["info"], "(standard output)"),
    ],
)
def test_results_that_would_be_lost_are_an_error(redirection, arguments, message):
    done = aes(redirection, *arguments, SMALL)
    assert done.returncode == 2
    assert message in done.stderr.splitlines()[-1] and "Traceback" not in done.stderr


@needs_linux
@pytest.mark.slow
@pytest.mark.parametrize("redirection", ["<&- >&- 2>&-", "2>/dev/full"])
def test_messages_that_are_lost_stop_nothing(tmp_path, redirection):
    done = aes(redirection, "score", ESSAY, SMALL, "-o", tmp_path / "out.csv")
    assert done.returncode == 0
    assert (tmp_path / "out.csv").read_text() == run("score", ESSAY, SMALL).stdout


@needs_linux
@pytest.mark.slow
def test_a_reader_that_has_left_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    done = aes("", "info", SMALL, stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, "")
