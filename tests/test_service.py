"""examples/service.py under gunicorn, preloaded, with two workers on loopback."""

import http.client
import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from conftest import ROOT, example, graded_examples

from aes_sdk import Scorer


@pytest.fixture(scope="module")
def call(tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    environment = os.environ | {"AES_PROMPTS_DIR": str(folder / "prompts"), "HOME": str(folder)}
    environment.pop("AES_MODEL", None)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "gunicorn", "examples.service:app", "--preload"]
        command += ["--workers", "2", "-k", "uvicorn_worker.UvicornWorker"]
        command += ["--bind", f"fd://{listener.fileno()}", "--log-level", "warning"]
        server = subprocess.Popen(command, cwd=ROOT, env=environment, pass_fds=[listener.fileno()])
        address = listener.getsockname()

    def call(method, path, body=None):
        with closing(http.client.HTTPConnection(*address, timeout=60)) as connection:
            connection.request(method, path, json.dumps(body), {"Content-Type": "application/json"})
            response = connection.getresponse()
            return response.status, json.loads(response.read())

    yield call
    server.terminate()
    assert server.wait(60) == 0


def from_both_workers(call, body):
    answers, end = {}, time.monotonic() + 60
    with ThreadPoolExecutor(8) as pool:
        while len(answers) < 2 and time.monotonic() < end:
            for status, answer in pool.map(lambda _: call("POST", "/score", body), range(16)):
                assert status == 200, answer
                assert answers.setdefault(answer.pop("worker"), answer) == answer
    return list(answers.values())


@pytest.mark.slow
def test_both_workers_score_alike_and_see_a_prompt_that_one_added(call):
    scorer, text, graded = Scorer("fast"), example("amara"), graded_examples()
    assert from_both_workers(call, {"text": text}) == [scorer.score(text).to_dict()] * 2
    for scores in (graded["scores"], graded["scores"][::-1]):
        own = graded | {"scores": scores}
        status, report = call("PUT", "/prompts/unit-4", own)
        assert (status, report["qwk"]) == (
            200,
            scorer.add_prompt("unit-4", **own, replace=True).qwk,
        )
        expected = scorer.score(text, "unit-4").to_dict()
        assert from_both_workers(call, {"text": text, "prompt": "unit-4"}) == [expected] * 2
    assert "unit-4" in call("GET", "/prompts")[1]


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        ({"text": "Hello.", "prompt": "persuade3"}, 404, "persuade-3"),
        ({"text": "Hello.", "scale": [6, 1]}, 422, "minimum"),
        ({"text": "Hello \ud800", "promt": "p"}, 422, "promt"),
        ({"text": "Hello.", "prompt": "\ud800"}, 404, "Unknown prompt"),
        ({}, 422, "text"),
    ],
)
def test_a_bad_request_is_told_why(call, body, status, said):
    found, answer = call("POST", "/score", body)
    assert (found, said in answer["detail"]) == (status, True)
