"""Tenants share the service's threads and queues."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
from class_client import started
from serving import ok, until
from test_prompts import TEXT
from test_service_access import new_key

from aes_sdk.core.scoring.engine import Engine
from aes_sdk.serve.errors import Refused
from aes_sdk.serve.fair import FairPool
from aes_sdk.serve.limits import Lane, give_way


def test_an_owner_has_its_own_threads_and_its_jobs_keep_their_order():
    go, done = threading.Event(), []
    with closing(FairPool(1, "test")) as pool:
        stuck = pool.submit("north", go.wait)
        later = [pool.submit("north", done.append, number) for number in range(20)]
        assert isinstance(pool.submit("south", int, "x").exception(), ValueError)
        assert pool.submit("south", int, "7").result() == 7
        assert later.pop(0).cancel() and not done
        go.set()
        assert stuck.result() and later[-1].result() is None
    assert done == list(range(1, 20))


def test_no_tenant_takes_the_last_places():
    lane, held = Lane("batch", 1), []
    with ExitStack() as stack:
        for tenant in "abcd":
            before = lane.requests
            with pytest.raises(Refused):
                while True:
                    stack.enter_context(lane.reserve(tenant, 10))
            held.append(lane.requests - before)
    assert held == [16, 8, 4, 2] and lane.requests == 0


def test_background_work_waits_only_while_requests_pile_up_and_not_for_ever(monkeypatch):
    lanes, pauses = [Lane("launch", 1), Lane("student", 1)], []
    monkeypatch.setattr("aes_sdk.serve.limits.time", SimpleNamespace(sleep=pauses.append))
    with lanes[0].reserve():
        give_way(*lanes)
        assert pauses == []
        with lanes[1].reserve():
            give_way(*lanes)
    assert sum(pauses) == pytest.approx(2)


@pytest.mark.slow
def test_a_batch_does_not_wait_for_another_tenants(tmp_path, monkeypatch):
    database, go, score = f"sqlite:///{tmp_path}/aes.sqlite", threading.Event(), Engine.score
    north, south = ({"Authorization": f"Bearer {new_key(name, database)}"} for name in "ns")

    def slowly(engine, texts, *more):
        return (texts != ["Long."] or go.wait()) and score(engine, texts, *more)

    monkeypatch.setattr(Engine, "score", slowly)
    with started(database) as http, ThreadPoolExecutor(16) as pool:

        def batch(text, key):
            return http.post("/v1/batch", json={"essays": [{"text": text}]}, headers=key)

        try:
            stuck = [pool.submit(batch, "Long.", north) for _ in range(16)]
            until(lambda: 'aes_requests_held{kind="batch"} 16.0' in http.get("/metrics").text)
            assert batch(TEXT, north).status_code == 503
            assert ok(batch(TEXT, south))["results"][0]["result"]["score"]
        finally:
            go.set()
        assert [future.result().status_code for future in stuck] == [200] * 16
