import csv
import gc
import io
import re
import shutil
from pathlib import Path

import postgres
import pytest
from click.testing import CliRunner

from aes_sdk import Scorer
from aes_sdk.cli import main

# Among PyTorch's many objects, the default collects so often that an export takes a third longer.
gc.set_threshold(100_000, 50, 100)

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
FIXTURES = ROOT / "tests" / "fixtures"
DATA = ROOT.parent / "shared" / "data"
AUDIT = ["model", "revision", "sdk_version"]
needs_data = pytest.mark.skipif(
    not DATA.is_dir(), reason="the corpora in ../shared/data are absent"
)


def example(name):
    return (EXAMPLES / "class" / f"{name}.txt").read_text()


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def graded_examples():
    """The example prompt, as arguments for add_prompt."""
    rows = rows_of((EXAMPLES / "graded.csv").read_text())
    return {
        "scale": (1, 5, 0.5),
        "essays": [row["text"] for row in rows],
        "scores": [float(row["score"]) for row in rows],
        "assignment": (EXAMPLES / "assignment.txt").read_text(),
    }


def run(*arguments, stdin=None, status=0):
    """Run `aes`. A traceback fails the test."""
    result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def pytest_ignore_collect(collection_path, config):
    """`make quick` need not import the files that are all slow, nor PyTorch with them."""
    if config.option.markexpr == "not slow" and collection_path.match("test_*.py"):
        return bool(re.search("^pytestmark = .*slow", collection_path.read_text(), re.M)) or None
    return None


def pytest_make_parametrize_id(val, argname):
    """Every worker must collect the same ids, and a file's bytes may hold a time stamp."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(autouse=True)
def prompts_dir(tmp_path_factory, monkeypatch):
    """Keeps the tests away from the prompts of whoever runs them."""
    folder = tmp_path_factory.mktemp("home") / "prompts"
    monkeypatch.setenv("AES_PROMPTS_DIR", str(folder))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder.parent))
    monkeypatch.delenv("AES_DATABASE", raising=False)
    return folder


@pytest.fixture(scope="session", params=["default", "fast"])
def shipped(request):
    return request.param


@pytest.fixture(scope="session")
def scorer(shipped):
    scorer = Scorer(shipped)
    scorer.add_prompt("late-start", **graded_examples())
    return scorer


@pytest.fixture(scope="session")
def default():
    return Scorer()


@pytest.fixture(scope="session")
def postgresql():
    if postgres.PROGRAMS is None:
        pytest.skip("PostgreSQL's server programs (initdb, pg_ctl) are not installed")
    with postgres.Cluster() as cluster:
        yield cluster


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def database(request, tmp_path):
    """The URL of an empty database."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'aes.sqlite'}"
    return request.getfixturevalue("postgresql").new_database()


@pytest.fixture
def small_bundle(tmp_path):
    return Path(shutil.copytree(FIXTURES / "bundle-v1", tmp_path / "bundle"))


@pytest.fixture(scope="session")
def shared_traces():
    from tracing import share_traces

    with pytest.MonkeyPatch.context() as monkeypatch:
        share_traces(monkeypatch)
        yield


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory, shared_traces):
    from tiny_encoder import save_tiny_encoder

    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"))
