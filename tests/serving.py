"""`aes serve` as a process of the tests' own, on loopback."""

import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
from test_prompts import SMALL, graded


def until(condition):
    """Its first true value. The deadline only ends a test that would hang."""
    end = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.02)
    return value


class Server:
    def __init__(self, *options, model=SMALL, command="serve", env=None):
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        arguments = [sys.executable, "-m", "aes_sdk", command, "--port=0", f"--model={model}"]
        with self._log.open("w") as log:
            self.process = subprocess.Popen([*arguments, *map(str, options)], stderr=log, env=env)

    def __enter__(self):
        def address():
            assert self.process.poll() is None, self.log
            return re.search(r"http://127\.0\.0\.1:(\d+)", self.log)

        found = until(address)
        self.url, self.port = found[0], int(found[1])
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self._folder.cleanup()

    @property
    def log(self):
        return self._log.read_text()

    def client(self, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)

    @contextmanager
    def begun(self, path, size, kind="application/json"):
        """A connection that has sent a request's head, and none of its body."""
        with socket.create_connection(("127.0.0.1", self.port), timeout=120) as connection:
            head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {kind}\r\n"
            connection.sendall(f"{head}Content-Length: {size}\r\n\r\n".encode())
            yield connection


def prompt_body(count=14, **more):
    given = graded(count)
    pairs = enumerate(zip(given["essays"], given["scores"], strict=True))
    essays = [{"id": at, "text": text, "score": score} for at, (text, score) in pairs]
    return {"scale": list(given["scale"]), "essays": essays, **more}


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json() if response.content else None


def refusal(response):
    """Its status and code. No error may tell of the server or the command line."""
    error = response.json()["error"]
    assert not re.search(r" --\w|`aes |\(aes |/tmp|site-packages|Traceback|=True", error["message"])
    return response.status_code, error["code"]
