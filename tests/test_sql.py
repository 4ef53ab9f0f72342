"""The database itself: its schema, its failures, and what is left in it."""

import json
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy
from conftest import FIXTURES, run
from test_prompts import SMALL, TEXT, graded

from aes_sdk import FolderStore, InputError, Scorer, StoreError
from aes_sdk.sql import SqlStore, keys, schema
from aes_sdk.sql.database import open_database

OLD = FIXTURES / "database-v1"


def execute(url, *statements):
    engine = sqlalchemy.create_engine(url)
    with engine.begin() as connection:
        done = [connection.exec_driver_sql(statement) for statement in statements]
        rows = done[-1].all() if done[-1].returns_rows else None
    engine.dispose()
    return rows


@pytest.fixture
def version_1(database, tmp_path):
    if database.startswith("sqlite"):
        shutil.copy(OLD / "aes.sqlite", tmp_path / "aes.sqlite")
    else:
        execute(database, (OLD / "postgresql.sql").read_text())
    return database


def test_a_version_1_database_opens_whole(version_1):
    expected = json.loads((OLD / "expected.json").read_text())
    for tenant, held in expected.items():
        store, files = SqlStore(version_1, tenant), FolderStore(FIXTURES / held["prompts"])
        assert {n: store.read(n) for n in store.names()} == {
            n: files.read(n) for n in files.names()
        }
        scorer = Scorer(SMALL, store=store)
        assert {name: scorer.score(TEXT, name).revision for name in store.names()} == held[
            "revisions"
        ]
        opens = held["key_opens"] and (held["key_opens"], ("scoring", "prompts", "classes"))
        assert keys.access_of(open_database(version_1), held["key"]) == opens


def test_a_migration_is_whole_or_undone(version_1, monkeypatch):
    before = execute(version_1, "SELECT version FROM aes_version")
    add = lambda connection: connection.exec_driver_sql("CREATE TABLE aes_more (a TEXT)")  # noqa: E731
    released = schema.MIGRATIONS
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, add, add])
    with pytest.raises(StoreError, match="aes_more"):
        SqlStore(version_1)
    assert execute(version_1, "SELECT version FROM aes_version") == before
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, add])
    assert SqlStore(version_1, "north").names()
    assert execute(version_1, "SELECT count(*) FROM aes_more") == [(0,)]
    monkeypatch.undo()
    with pytest.raises(StoreError, match=r"newer.*Upgrade aes-sdk"):
        SqlStore(version_1)


def test_workers_that_start_at_once_make_the_tables_once(database):
    with ThreadPoolExecutor(6) as pool:
        assert [store.names() for store in pool.map(SqlStore, [database] * 6)] == [[]] * 6
    assert execute(database, "SELECT version FROM aes_version") == [(len(schema.MIGRATIONS),)]


def test_sqlite_is_private_and_keeps_nothing_of_a_removed_student(tmp_path):
    path, given = tmp_path / "aes.sqlite", graded(ids=range(14))
    given["essays"][3] += " My neighbour Quillfeather saw it too."
    scorer = Scorer(SMALL, store=SqlStore(f"sqlite:///{path}"))
    scorer.add_prompt("p", **given)
    assert b"Quillfeather" in path.read_bytes()
    scorer.remove_student(3)
    assert list(tmp_path.iterdir()) == [path] and b"Quillfeather" not in path.read_bytes()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_database_in_memory_is_one_stores_own():
    scorer = Scorer(SMALL, store=SqlStore("sqlite://"))
    scorer.add_prompt("p", **graded())
    with ThreadPoolExecutor(2) as pool:
        assert pool.submit(scorer.score, TEXT, "p").result() == scorer.score(TEXT, "p")
    assert SqlStore("sqlite://").names() == []


@pytest.mark.slow
def test_a_server_that_comes_back_is_used_again(postgresql):
    scorer = Scorer(SMALL, store=SqlStore(postgresql.new_database()))
    scorer.add_prompt("p", **graded())
    expected = scorer.score(TEXT, "p")
    postgresql.crash()
    postgresql.start()
    assert scorer.score(TEXT, "p") == expected
    postgresql.crash()
    try:
        with pytest.raises(StoreError, match="try again") as caught:
            scorer.score(TEXT, "p")
    finally:
        postgresql.start()
    assert "secret-word" not in str(caught.value)
    assert scorer.score(TEXT, "p") == expected


@pytest.mark.parametrize(
    ("url", "error", "said"),
    [
        ("aes.sqlite", InputError, "not given as a URL"),
        (None, InputError, "not given as a URL"),
        ("mysql://a:secret-word@localhost/b", InputError, "mysql database cannot"),
        ("postgresql+nothing://a:secret-word@localhost/b", StoreError, "driver"),
        ("sqlite:///{folder}/absent/aes.sqlite", StoreError, "unable to open"),
        ("sqlite:///{folder}/notes.txt", StoreError, "not a database"),
    ],
)
def test_a_wrong_url_is_told_why(tmp_path, url, error, said):
    (tmp_path / "notes.txt").write_text("Notes. " * 100)
    with pytest.raises(error, match=said) as caught:
        SqlStore(url and url.format(folder=tmp_path))
    assert "secret-word" not in str(caught.value)
    assert (tmp_path / "notes.txt").read_text() == "Notes. " * 100


@pytest.mark.parametrize("tenant", [None, "", True, "a\0", "a" * 201])
def test_a_missing_tenant_is_nobodys(tenant):
    with pytest.raises(InputError, match="not a tenant"):
        SqlStore("sqlite://", tenant)


def test_a_key_is_stored_as_a_hash_and_can_be_revoked(database):
    key = run("key", "add", "north", "--database", database).stdout.strip()
    assert key[-64:] not in str(execute(database, "SELECT * FROM aes_keys"))
    (listed,) = json.loads(run("key", "list", "--json", "--database", database).stdout)
    assert key.startswith(f"aes_{listed['id']}_")
    assert keys.access_of(open_database(database), key).tenant == listed["tenant"] == "north"
    assert listed["scopes"] == ["scoring", "prompts", "classes"]
    run("key", "revoke", "nothing", "--database", database, status=2)
    run("key", "revoke", listed["id"], "--database", database)
    assert keys.access_of(open_database(database), key) is None
