"""Every coded problem in the source can be worded for Python and for the command line."""

import ast
import re
from functools import cache
from string import Formatter

import click
import pytest
from conftest import ROOT

from aes_sdk.cli import main
from aes_sdk.cli.terminal import worded
from aes_sdk.core.errors import PYTHON

pytestmark = pytest.mark.slow

CLIENTS = ("cli", "ray", "serve")
PYTHON_ONLY = {"essays", "ids", "store"}  # Keywords of Scorer that have no option.
OTHER_PROGRAMS = re.compile("--force-reinstall|--preload")  # Options of pip and gunicorn.


@cache
def modules():
    paths = sorted((ROOT / "aes_sdk").rglob("*.py"))
    return {path.relative_to(ROOT): ast.parse(path.read_text()) for path in paths}


def options_of(command):
    inner = command.commands.values() if isinstance(command, click.Group) else ()
    return {name for option in command.params for name in option.opts}.union(
        *map(options_of, inner)
    )


def problems():
    """Each call that gives its code as a literal: the code, the remedy's node, and the facts."""
    for tree in modules().values():
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            name = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
            if name in ("coded", "Problem") and isinstance(call.args[0], ast.Constant):
                remedy = call.args[2] if len(call.args) > 2 else ast.Constant("")
                yield call.args[0].value, remedy, {keyword.arg for keyword in call.keywords}


def test_a_remedy_names_only_its_facts_actions_and_real_options():
    options = options_of(main)
    assert set(worded.remedies) <= {code for code, _, _ in problems()}
    for code, remedy, facts in problems():
        assert not isinstance(remedy, ast.JoinedStr), f"{code}: a user's text could hold braces"
        template = remedy.value if isinstance(remedy, ast.Constant) else ""
        names = {name for _, name, _, _ in Formatter().parse(template) if name}
        for name in names - facts - PYTHON_ONLY - set(worded.names):
            assert worded.spell(name) in options, code
        for wording in (PYTHON, worded):
            assert "{" not in wording.join(code, "", template, dict.fromkeys(facts, 1.0))


def test_nothing_below_the_clients_names_an_option_or_a_command():
    found = []
    for path, tree in modules().items():
        docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        for node in ast.walk(tree) if path.parts[1] not in CLIENTS else ():
            text = node.value if isinstance(node, ast.Constant) and node not in docstrings else ""
            names_one = isinstance(text, str) and re.search(r"(^|\s)--[a-z]|`aes [a-z]", text)
            if names_one and not OTHER_PROGRAMS.search(text):
                found.append(f"{path}: {text}")
    assert found == []
