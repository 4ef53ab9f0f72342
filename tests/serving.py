"""`aes serve` as a process for tests, on loopback."""

import io
import re
import socket
import ssl
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path

import httpx
from fastapi.testclient import TestClient
from forked import Forked
from test_prompts import SMALL, TEXT, graded

from aes_sdk.serve.app import create_app

# The servers speak plain HTTP, and by default each client would load every root certificate.
_NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def until(condition):
    """Its first true value. The deadline only ends a test that would hang."""
    end, pause = time.monotonic() + 120, 0.01
    while not (value := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(pause := min(1.5 * pause, 0.1))  # Each question takes time from the server.
    return value


def client_of(service):
    """For a service in this process, with its token."""
    headers = {"Authorization": f"Bearer {service.token}"}
    return TestClient(create_app(service, False), "http://localhost", headers=headers)


class Server:
    """`url` is the desk's address as it was printed, with any token. `origin` is without.

    With `env` it starts in a new interpreter, as a user's does. Otherwise it is forked.
    """

    def __init__(self, *options, model=SMALL, command="serve", env=None):
        self._folder = tempfile.TemporaryDirectory()
        self._log, self._printed = Path(self._folder.name, "log"), Path(self._folder.name, "out")
        arguments = [command, "--port=0", f"--model={model}", *map(str, options)]
        with self._log.open("w") as log, self._printed.open("w") as out:
            if env is None:
                self.process = Forked(arguments, out.name, log.name)
            else:
                program = [sys.executable, "-m", "aes_sdk", *arguments]
                self.process = subprocess.Popen(program, stdout=out, stderr=log, env=env)

    def __enter__(self):
        def address():
            assert self.process.poll() is None, self.log
            return re.search(r"http://127\.0\.0\.1:(\d+)", self.log)

        found = until(address)
        self.origin, self.port = found[0], int(found[1])
        printed = re.search(r"http\S+#token=(\w+)", self._printed.read_text() + self.log)
        self.url, self.token = (printed[0], printed[1]) if printed else (self.origin, None)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self._folder.cleanup()

    @property
    def log(self):
        return self._log.read_text()

    def client(self, key=None):
        """With this key, or else with the token, if there is one."""
        http = self.stranger()
        if key := key or self.token:
            http.headers["Authorization"] = f"Bearer {key}"
        return http

    def stranger(self):
        return httpx.Client(
            base_url=self.origin, timeout=120, trust_env=False, verify=_NO_CERTIFICATES
        )

    @contextmanager
    def begun(self, path, size, kind="application/json"):
        """A connection that has sent a request's head, and none of its body."""
        with socket.create_connection(("127.0.0.1", self.port), timeout=120) as connection:
            head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {kind}\r\n"
            head += f"Authorization: Bearer {self.token}\r\n" if self.token else ""
            connection.sendall(f"{head}Content-Length: {size}\r\n\r\n".encode())
            yield connection


def prompt_body(count=14, **more):
    given = graded(count)
    pairs = enumerate(zip(given["essays"], given["scores"], strict=True))
    essays = [{"id": key, "text": text, "score": score} for key, (text, score) in pairs]
    return {"scale": list(given["scale"]), "essays": essays, **more}


def large_upload():
    """One essay in a file of 2 MB: past nginx's default limit, and too large to stay in memory."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", TEXT)
        archive.writestr(".DS_Store", bytes(2**21))
    return {"file": ("a.zip", file.getvalue())}


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json() if response.content else None


def refusal(response):
    """Its status and code. No error may tell of the server or the command line."""
    error = response.json()["error"]
    assert not re.search(r" --\w|`aes |\(aes |/tmp|site-packages|Traceback|=True", error["message"])
    return response.status_code, error["code"]
