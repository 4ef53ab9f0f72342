"""What holds in every store, a host's own too."""

import gc
import json
import multiprocessing
import pickle
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import essays
import pytest
from conftest import FIXTURES, run
from test_prompts import SMALL, TEXT, graded, small_scorer

from aes_sdk import (
    FolderStore,
    InputError,
    MemoryStore,
    PromptError,
    Scorer,
    UnknownPromptError,
    copy_prompts,
)
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.prompts import library
from aes_sdk.sql import SqlStore
from aes_sdk.testing import check_store

pytestmark = pytest.mark.filterwarnings("ignore::aes_sdk.PromptWarning")
MORE = essays.graded("space", 24, seed=5)


class Counted:
    """A host's own: its stamps are counters, which every tenant's store starts alike."""

    def __init__(self):
        self.rows, self.count, self.lock, self.listed = {}, 0, threading.Lock(), 0

    def names(self):
        self.listed += 1
        return list(self.rows)

    def stamp(self, name):
        return self.rows.get(name, (None, None))[1]

    def read(self, name):
        return self.rows.get(name, (None, None))[0]

    def write(self, name, content, previous, caches):
        with self.lock:
            if self.read(name) != previous:
                return False
            self.count += 1
            self.rows[name] = content, self.count
            return True

    def delete(self, name):
        self.rows.pop(name, None)

    def read_cache(self, name, key):
        return None

    def write_cache(self, name, content, key, cache):
        pass


@pytest.fixture(
    params=[
        "memory",
        "folder",
        "host",
        "sqlite",
        pytest.param("postgresql", marks=pytest.mark.slow),
    ]
)
def stores(request, tmp_path):
    """Two tenants' stores."""
    if request.param in ("memory", "host"):
        return [{"memory": MemoryStore, "host": Counted}[request.param]() for _ in "ab"]
    if request.param == "folder":
        return [FolderStore(tmp_path / name) for name in "ab"]
    url = f"sqlite:///{tmp_path / 'aes.sqlite'}"
    if request.param == "postgresql":
        url = request.getfixturevalue("postgresql").new_database()
    return [SqlStore(url, tenant=name) for name in "ab"]


@pytest.fixture
def encoded(monkeypatch):
    """The essays that prompts have had encoded."""
    found, embed_all = [], Bundle.embed_all
    monkeypatch.setattr(Bundle, "embed_all", lambda *a: found.extend(a[1]) or embed_all(*a))
    return found


def test_it_conforms_and_the_check_leaves_nothing(stores):
    check_store(*stores)
    assert [list(store.names()) for store in stores] == [[], []]


@pytest.mark.parametrize(
    ("method", "fault", "rule"),
    [
        ("stamp", lambda self, name: 1 if name in self.rows else None, "changes the stamp"),
        ("names", lambda self: [name.lower() for name in self.rows], "exactly as it was"),
        ("read_cache", lambda self, name, key: b"x", "comes back unchanged"),
        ("write", lambda self, name, new, *_: not self.rows.update({name: (new, new)}), "is gone"),
    ],
)
def test_the_check_names_the_rule_that_a_store_breaks(method, fault, rule):
    with pytest.raises(AssertionError, match=rule):
        check_store(type("Faulty", (Counted,), {method: fault})())


def test_the_check_finds_tenants_that_are_not_apart():
    with pytest.raises(AssertionError, match="nothing of another's"):
        check_store(store := MemoryStore(), store)


@pytest.fixture(scope="module")
def secret_units():
    """Two different prompts, each with the result that it gives in a Scorer of its own."""
    scorer, units = Scorer(SMALL), []
    for given in (graded(7, ids=range(7)), graded(7, scores=graded(7)["scores"][::-1])):
        scorer.add_prompt("secret-unit", **given, replace=True)
        units.append((given, scorer.score(TEXT, "secret-unit")))
    return units


def test_tenants_share_a_model_and_nothing_else(stores, secret_units):
    (our_unit, our_result), (their_unit, their_result) = secret_units
    ours, theirs = map(small_scorer, stores)
    assert ours._engine.bundle is theirs._engine.bundle
    ours.add_prompt("secret-unit", **our_unit)
    with pytest.raises(UnknownPromptError) as caught:
        theirs.score(TEXT, "secret-unix")
    assert "secret-unit" not in str(caught.value) + str(list(theirs.prompts))
    assert theirs.remove_student(3) == []
    theirs.add_prompt("secret-unit", **their_unit)
    for scorer, expected in [(ours, our_result), (theirs, their_result)] * 2:
        assert scorer.score(TEXT, "secret-unit") == expected


@pytest.mark.slow
def test_a_shared_model_goes_with_its_last_scorer(small_bundle):
    bundle = weakref.ref(Scorer(small_bundle, store=MemoryStore())._engine.bundle)
    gc.collect()
    assert bundle() is None


@pytest.mark.slow
def test_writers_at_once_lose_no_grade(stores):
    small_scorer(stores[0]).add_prompt("p", **graded(5), ids="a b c d e".split())

    def add(index):
        row = MORE[index]
        writer = small_scorer(stores[0])
        writer.add_grades("p", essays=[row["text"]], scores=[row["score"]], ids=[index])

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(add, range(6)))
    assert sorted(small_scorer(stores[0]).prompts["p"].ids) == list("012345abcde")


def test_a_cold_worker_encodes_nothing_again(database, small_bundle, encoded):
    warm = Scorer(SMALL, store=SqlStore(database))
    warm.add_prompt("p", **graded(7))
    encoded.clear()
    cold = Scorer(small_bundle, store=SqlStore(database))
    assert (cold.score(TEXT, "p"), encoded) == (warm.score(TEXT, "p"), [])
    cold.add_grades("p", essays=[MORE[0]["text"]], scores=[1])
    assert len(encoded) == 1
    assert warm.score(TEXT, "p") == cold.score(TEXT, "p")


def test_an_unknown_name_lists_no_store():
    with pytest.raises(UnknownPromptError):
        small_scorer(store := Counted()).score(TEXT, "p")
    assert store.listed == 0


def test_only_the_command_line_names_a_folders_nearest(prompts_dir):
    scorer = Scorer(SMALL, prompts_dir=prompts_dir)
    scorer.add_prompt("unit-4", **graded(7))
    with pytest.raises(UnknownPromptError) as caught:
        scorer.score(TEXT, "unit4")
    assert "unit-4" not in str(caught.value)
    assert "'unit-4'" in run("prompt", "show", "unit4", "--model", SMALL, status=2).stderr


def test_fits_are_bounded_and_one_that_has_left_scores_as_before(prompts_dir, monkeypatch):
    monkeypatch.setattr(library, "_MOST_BYTES", 1)
    scorer, results = Scorer(SMALL, prompts_dir=prompts_dir), {}
    for count in range(5, 8):
        scorer.add_prompt(str(count), **graded(count))
        results[str(count)] = scorer.score(TEXT, str(count))
    assert {name: scorer.score(TEXT, name) for name in results} == results
    assert len(scorer._engine._shared.fits.added._values) == 1


def _in_child(scorer):
    scorer.add_grades("p", essays=[MORE[0]["text"]], scores=[1], ids=["child"])


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_database_goes_through_a_fork_and_a_pickle(database):
    scorer = Scorer(SMALL, store=SqlStore(database, tenant=7))
    scorer.add_prompt("p", **graded(7))
    child = multiprocessing.get_context("fork").Process(target=_in_child, args=[scorer])
    child.start()
    child.join()
    assert (child.exitcode, scorer.prompts["p"].ids[-1]) == (0, "child")
    assert pickle.loads(pickle.dumps(scorer)).score(TEXT, "p") == scorer.score(TEXT, "p")


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_prompts_move_between_stores_unchanged(stores, tmp_path, version):
    source, back = FolderStore(FIXTURES / f"prompts-{version}"), FolderStore(tmp_path / "back")
    names = copy_prompts(source, stores[0])
    assert names and sorted(copy_prompts(stores[0], back)) == sorted(names)
    assert [back.read(name) for name in names] == [source.read(name) for name in names]
    assert copy_prompts(source, stores[0]) == names


def test_a_copy_that_would_replace_a_prompt_copies_nothing():
    source, target = MemoryStore(), MemoryStore()
    for store, name, count in [(source, "a", 5), (source, "b", 6), (target, "b", 7)]:
        small_scorer(store).add_prompt(name, **graded(count))
    with pytest.raises(PromptError, match="'b' is there already"):
        copy_prompts(source, target)
    with pytest.raises(UnknownPromptError):
        copy_prompts(source, target, ["a", "c"])
    assert target.names() == ["b"]
    copy_prompts(source, target, replace=True)
    assert small_scorer(target).prompts["b"].essays == 6


@pytest.mark.slow
def test_the_commands_work_on_a_database(database, tmp_path):
    school, small = ["--database", database, "--tenant", "north"], ["--model", SMALL]
    sheet = essays.write_csv(tmp_path / "a.csv", MORE)
    run("prompt", "add", "p", sheet, "--scale=0:3:0.5", *small)
    run("prompt", "export", tmp_path / "out")
    (file,) = (tmp_path / "out").iterdir()
    run("prompt", "import", file.rename(tmp_path / "renamed (1).json"), *school)
    scored = [run("score", sheet, "--prompt=p", *small, *place).stdout for place in ([], school)]
    assert scored[0] == scored[1]
    others = json.loads(run("prompt", "list", "--json", *small, *school[:2]).stdout)
    assert all(info["bundled"] for info in others)
    for wrong, said in [
        (["--tenant=north"], "no tenants"),
        ([*school, "--prompts-dir", tmp_path], "one place"),
    ]:
        assert said in run("prompt", "list", *wrong, status=2).stderr
    assert "no prompts" in run("prompt", "import", tmp_path / "out", status=2).stderr
    assert "damaged" in run("prompt", "import", sheet, status=2).stderr


@pytest.mark.parametrize(
    "arguments",
    [{"store": "prompts"}, {"store": MemoryStore}, {"store": MemoryStore(), "prompts_dir": "p"}],
)
def test_what_is_no_store_is_refused(arguments):
    with pytest.raises(InputError, match=r"[sS]tore"):
        Scorer(SMALL, **arguments)
