"""What PostgreSQL is found behind or set up as: a pooler, another encoding, a class left locked."""

from concurrent.futures import ThreadPoolExecutor

import postgres
import psycopg
import pytest
from class_client import started
from serving import ok, prompt_body, refusal, until
from test_prompts import TEXT

from aes_sdk import InputError
from aes_sdk.sql import SqlStore, database

pytestmark = pytest.mark.slow
FILES = {"files": ("a.csv", f'id,text\nZoë 📝,"{TEXT}"')}
SETTINGS = {"title": "Été 📝", "scale": "1:6"}


def whole_job(url):
    with started(url) as http:
        ok(http.put("/v1/prompts/été 📝", json=prompt_body(5)))
        for _ in range(8):  # By default, the driver prepares a statement at its sixth use.
            assert ok(http.get("/v1/prompts"))["prompts"][0]["name"] == "été 📝"
        path = f"/v1/classes/{ok(http.post('/v1/classes', files=FILES), 201)['id']}"
        assert ok(http.put(f"{path}/settings", json=SETTINGS))["settings"]["title"] == "Été 📝"
        ok(http.delete(path), 204)


@pytest.mark.skipif(not postgres.PGBOUNCER, reason="PgBouncer is not installed")
def test_it_works_behind_pgbouncer_in_transaction_mode(postgresql):
    with postgresql.pooled(postgresql.new_database()) as url:
        whole_job(url)


def test_it_works_in_a_database_without_an_encoding(postgresql):
    whole_job(postgresql.new_database("SQL_ASCII"))


def test_a_name_that_the_encoding_lacks_is_refused_clearly(postgresql):
    store = SqlStore(postgresql.new_database("LATIN1"), "école")
    assert store.write("été", b"{}", None, {})
    with pytest.raises(InputError, match="encoding lacks"):
        store.write("📝", b"{}", None, {})
    assert store.names() == ["été"]


def test_a_locked_class_holds_up_no_other_and_is_not_waited_for_without_end(
    postgresql, monkeypatch
):
    url = postgresql.new_database()
    with started(url) as http, ThreadPoolExecutor(6) as pool, psycopg.connect(url) as other:
        stuck, free = (ok(http.post("/v1/classes", files=FILES), 201)["id"] for _ in range(2))

        def change(room):
            return http.put(f"/v1/classes/{room}/settings", json=SETTINGS)

        other.execute("SELECT * FROM aes_classrooms WHERE id = %s FOR UPDATE", [stuck])
        monkeypatch.setattr(database, "_LOCK_SECONDS", 0.05)
        refused = change(stuck)
        assert refusal(refused) == (503, "overloaded") and refused.headers["Retry-After"]

        monkeypatch.setattr(database, "_LOCK_SECONDS", 120)
        waiting = [pool.submit(change, stuck) for _ in range(6)]
        until(lambda: other.execute("SELECT * FROM pg_locks WHERE NOT granted").rowcount >= 4)
        ok(change(free))
        assert not any(future.done() for future in waiting)
        other.rollback()
        assert [future.result().status_code for future in waiting] == [200] * 6
