"""The service when it is full, stopped or killed, and when its database goes away."""

import http.client
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import essays
import pytest
import sqlalchemy
from class_client import started
from httpx import TransportError
from serving import Server, ok, prompt_body, refusal, until
from test_prompts import TEXT
from test_sql import execute

from aes_sdk import Result
from aes_sdk.core.prompts.learning import Learner
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.serve import limits, scoring

pytestmark = pytest.mark.slow
MORE = essays.graded("space", 40, seed=5)
SCORE = {"text": TEXT, "prompt": "p"}


def grade(client, index):
    essay = {"id": f"n{index}", "text": MORE[index]["text"], "score": MORE[index]["score"]}
    return client.post("/v1/prompts/p/grades", json={"essays": [essay]})


def added(client):
    return {int(key[1:]) for key in ok(client.get("/v1/prompts/p"))["ids"] if key[0] == "n"}


def answer_on(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, json.loads(response.read())


def held(client, kind, count):
    until(lambda: f'aes_requests_held{{kind="{kind}"}} {count}.0' in client.get("/metrics").text)


def test_what_is_too_large_or_too_many_is_refused_unread():
    capacity = limits.CAPACITIES["batch"]
    with Server("--database=sqlite://") as server, server.client() as client:
        with server.begun("/v1/batch", capacity.body + 1) as connection:
            assert answer_on(connection)[0] == 413
        endless = iter([b" " * 2**20] * 5)
        chunked = client.post(
            "/v1/score", content=endless, headers={"Content-Type": "application/json"}
        )
        assert refusal(chunked) == (413, "too_large")
        batch = {"essays": [{"text": TEXT}]}
        for count, size in [
            (capacity.requests, 10),
            (capacity.bodies // capacity.body, capacity.body),
        ]:
            with ExitStack() as waiting:
                for _ in range(count):
                    waiting.enter_context(server.begun("/v1/batch", size))
                held(client, "batch", count)
                busy = client.post("/v1/batch", json=batch)
                assert (refusal(busy), busy.headers["Retry-After"]) == ((503, "overloaded"), "1")
                ok(client.post("/v1/score", json={"text": TEXT}))
            held(client, "batch", 0)
            ok(client.post("/v1/batch", json=batch))
        assert "ERROR" not in server.log


def test_on_sigterm_it_answers_what_it_has_begun(database):
    body = json.dumps(prompt_body(name="p")).encode()
    with Server("--database", database) as server, server.client() as client:

        def is_closed():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", server.port))

        with server.begun("/v1/prompts", len(body)) as connection:
            held(client, "change", 1)
            server.process.terminate()
            until(is_closed)
            connection.sendall(body)
            assert answer_on(connection)[0] == 201
        assert server.process.wait(120) == 0
    assert execute(database, "SELECT name FROM aes_prompts") == [("p",)]


def test_two_instances_lose_no_grade_and_one_may_be_killed_in_a_write(database, tmp_path):
    servers = [Server("--database", database) for _ in range(2)]
    with servers[0] as doomed, servers[1] as other, doomed.client() as a, other.client() as b:
        ok(a.put("/v1/prompts/p", json=prompt_body()))
        with ThreadPoolExecutor(4) as pool:
            list(map(ok, pool.map(grade, [a, b] * 8, range(16))))
        assert added(a) == added(b) == set(range(16))
        result = ok(a.post("/v1/score", json=SCORE))
        assert ok(b.post("/v1/score", json=SCORE)) == result

        # A lock stops the write after it has changed the prompt's row, and before it commits.
        engine = sqlalchemy.create_engine(database)
        with engine.connect() as blocker, ThreadPoolExecutor(1) as pool:
            if database.startswith("sqlite"):
                blocker.exec_driver_sql("BEGIN")
                blocker.exec_driver_sql("SELECT * FROM aes_version").all()
                is_writing = (tmp_path / "aes.sqlite-journal").exists
            else:
                blocker.exec_driver_sql("LOCK aes_caches IN SHARE MODE")
                waiting = "SELECT pid FROM pg_locks WHERE NOT granted"
                is_writing = lambda: blocker.exec_driver_sql(waiting).all()  # noqa: E731
            unanswered = pool.submit(grade, a, 16)
            until(is_writing)
            doomed.process.kill()
            assert isinstance(unanswered.exception(), TransportError)
        engine.dispose()
        assert ok(b.post("/v1/score", json=SCORE)) == result
        ok(grade(b, 17))
        assert added(b) == {*range(16), 17}


def test_a_database_that_crashes_and_comes_back_loses_no_acknowledged_write(postgresql):
    with Server("--database", postgresql.new_database()) as server, server.client() as client:
        ok(client.put("/v1/prompts/p", json=prompt_body()))
        with ThreadPoolExecutor(2) as pool:
            writes = [pool.submit(grade, client, index) for index in range(30)]
            ok(writes[3].result())
            postgresql.crash()
        try:
            for response in (grade(client, 30), client.get("/healthz")):
                assert refusal(response) == (503, "database_unavailable")
                assert response.headers["Retry-After"] and "127.0.0.1" not in response.text
        finally:
            postgresql.start()
        statuses = [future.result().status_code for future in writes]
        assert set(statuses) <= {200, 503}
        assert added(client) >= {index for index, status in enumerate(statuses) if status == 200}
        ok(grade(client, 31))
        assert ok(client.get("/healthz")) == {"status": "ok"}
        assert "secret-word" not in server.log and MORE[30]["text"][:30] not in server.log


@pytest.fixture(scope="module")
def inside(tmp_path_factory):
    """The service in this process, where its work can be held up or made to fail."""
    url = f"sqlite:///{tmp_path_factory.mktemp('inside')}/aes.sqlite"
    with started(url) as client:
        for name, count in (("p", 14), ("cold", 12), ("torn", 3)):
            ok(client.put(f"/v1/prompts/{name}", json=prompt_body(count)))
    execute(url, "DELETE FROM aes_caches")
    with started(url, threads=2) as client:
        yield client


def test_scoring_goes_on_while_uploads_fits_and_cold_prompts_are_stuck(inside, monkeypatch):
    result, go, learned = ok(inside.post("/v1/score", json=SCORE)), threading.Event(), []
    learn, read = Learner.learn, scoring.read_input
    monkeypatch.setattr(
        Learner,
        "learn",
        lambda *given: learned.append(given[1].name) or (go.wait() and learn(*given)),
    )
    monkeypatch.setattr(
        scoring, "read_input", lambda *given, **more: go.wait() and read(*given, **more)
    )
    with ThreadPoolExecutor(12) as pool:
        try:
            stuck = [
                pool.submit(inside.request, method, path, **sent)
                for method, path, sent in [
                    ("PUT", "/v1/prompts/new", {"json": prompt_body()}),
                    ("POST", "/v1/files", {"files": {"file": ("a.txt", TEXT)}}),
                    ("POST", "/v1/score", {"json": SCORE | {"prompt": "cold"}}),
                ]
                * 4
            ]
            for kind in ("change", "upload", "score"):
                held(inside, kind, 4)
            assert ok(inside.post("/v1/score", json=SCORE)) == result
            assert ok(inside.post("/v1/batch", json={"essays": [SCORE]}))["results"]
        finally:
            go.set()
        assert [future.result().status_code for future in stuck] == [200] * 12
    assert learned.count("cold") == 1


def test_a_fault_of_ours_quotes_no_essay(inside, monkeypatch, caplog):
    monkeypatch.setattr(Engine, "score", lambda _, texts, *__: int(texts[0]))
    response = inside.post("/v1/score", json={"text": "Quillfeather"})
    assert refusal(response) == (500, "internal_error")
    assert "ValueError" in caplog.text and "Quillfeather" not in caplog.text + response.text


def test_a_damaged_prompt_spoils_only_itself_and_can_be_replaced(inside):
    execute(inside.url, "UPDATE aes_prompts SET content = x'7b' WHERE name = 'torn'")
    assert refusal(inside.get("/v1/prompts/torn")) == (500, "damaged_prompt")
    page = ok(inside.get("/v1/prompts"))
    assert {"p", "cold"} <= {info["name"] for info in page["prompts"]}
    assert page["damaged"] == ["torn"]
    ok(inside.put("/v1/prompts/torn", json=prompt_body()))


@pytest.mark.parametrize("wrong", [{"passages": []}, {"score": "3"}, {"raw": float("nan")}])
def test_an_answer_that_does_not_fit_its_model_does_not_go_out(inside, monkeypatch, wrong):
    to_dict = Result.to_dict
    monkeypatch.setattr(Result, "to_dict", lambda result: to_dict(result) | wrong)
    assert refusal(inside.post("/v1/score", json={"text": TEXT})) == (500, "internal_error")
