"""`aes serve` against the library on the same cores, and under too much load. On a quiet Linux."""

import argparse
import asyncio
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from aes_sdk import Scorer
from aes_sdk.sql import SqlStore
from aes_sdk.sql.database import open_database
from aes_sdk.sql.keys import add_key
from benchmarks import common

_ESSAYS, _ROUNDS, _CLIENTS, _BATCH, _OVERLOAD_SECONDS = 256, 6, 4, 64, 30
_TENANT, _PROMPT = "benchmark", "unit"


class _Answer(NamedTuple):
    status: int
    body: bytes
    seconds: float


class _Server:
    """With a client that is light, since it shares the cores."""

    def __init__(self, port: int, key: str, process: int) -> None:
        self._port, self._key, self._process = port, key, process
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    def request(self, path: str, body: object) -> bytes:
        content = json.dumps(body).encode()
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {self._key}\r\n"
        head += f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
        return head.encode() + content

    async def send(self, request: bytes) -> _Answer:
        began = time.perf_counter()
        reader, writer = (
            self._idle.pop()
            if self._idle
            else await asyncio.open_connection("127.0.0.1", self._port)
        )
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
        self._idle.append((reader, writer))
        return _Answer(int(head.split()[1]), body, time.perf_counter() - began)

    async def send_all(self, requests: Sequence[bytes], clients: int) -> None:
        left = iter(requests)

        async def client() -> None:
            for request in left:
                assert (await self.send(request)).status == 200

        await asyncio.gather(*(client() for _ in range(clients)))

    def peak(self) -> str:
        status = Path(f"/proc/{self._process}/status").read_text()
        return f"{int(status.partition('VmHWM:')[2].split()[0]) * 1024 / 1e6:.0f} MB"


@contextmanager
def started(model: str, url: str) -> Iterator[tuple[int, int, str]]:
    """The port, the process id and any token of a new `aes serve` on this database."""
    command = [sys.executable, "-m", "aes_sdk", "serve", "--port=0", "--model", model]
    with tempfile.NamedTemporaryFile("w") as log:
        process = subprocess.Popen([*command, "--database", url], stdout=log, stderr=log)
        try:
            while not (found := re.search(r":(\d+) with", Path(log.name).read_text())):
                assert process.poll() is None, Path(log.name).read_text()
                time.sleep(0.1)
            token = re.search(r"#token=(\w+)", found.string)
            yield int(found[1]), process.pid, token[1] if token else ""
        finally:
            process.terminate()
            process.wait()


async def _rates(server: _Server, scorer: Scorer, texts: list[str]) -> list[float]:
    """Essays a second: the library's batches, then single requests, then batch requests."""
    singles = [server.request("/v1/score", {"text": text, "prompt": _PROMPT}) for text in texts]
    chunks = [texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH)]
    batches = [
        server.request("/v1/batch", {"essays": [{"text": t} for t in chunk], "prompt": _PROMPT})
        for chunk in chunks
    ]
    times = []
    for _ in range(_ROUNDS):
        marks = [time.perf_counter()]
        scorer.score_batch(texts, _PROMPT)
        marks.append(time.perf_counter())
        for requests, clients in ((singles, _CLIENTS), (batches, 2)):
            await server.send_all(requests, clients)
            marks.append(time.perf_counter())
        times.append(np.diff(marks))
    return list(len(texts) / np.median(times[1:], axis=0))


async def _overload(server: _Server, scorer: Scorer, texts: list[str], rate: float) -> list[Any]:
    """Requests arrive on a clock, whether or not earlier ones have been answered."""
    expected = [result.to_dict() for result in scorer.score_batch(texts, _PROMPT)]
    requests = [server.request("/v1/score", {"text": text, "prompt": _PROMPT}) for text in texts]
    before, began, sent = server.peak(), time.perf_counter(), []
    for number in range(round(rate * _OVERLOAD_SECONDS)):
        await asyncio.sleep(began + number / rate - time.perf_counter())
        sent.append(asyncio.create_task(server.send(requests[number % len(texts)])))
    answers = await asyncio.gather(*sent)
    served, refused = ([a.seconds for a in answers if a.status == status] for status in (200, 503))
    pairs = zip(answers, cycle(expected))
    right = sum(
        answer.status == 200 and json.loads(answer.body) == result for answer, result in pairs
    )
    return [
        f"{rate:.0f}",
        f"{len(refused) / len(answers):.0%}",
        len(answers) - len(refused) - right,
        *(f"{1000 * np.quantile(times or [0], 0.99):.0f} ms" for times in (served, refused)),
        f"{before}, {server.peak()}",
    ]


async def _beside_a_fit(server: _Server, texts: list[str], model: str) -> list[str]:
    """The time of a lone request, on an idle service and while it learns 1,000 essays."""
    graded = common.everyone(common.load("ellipse", "sample"))[:1000]
    essays = [{"text": essay.text, "score": essay.score} for essay in graded]
    fit = server.request("/v1/prompts", {"name": model, "scale": [1, 5, 0.5], "essays": essays})
    requests = cycle(server.request("/v1/score", {"text": t, "prompt": _PROMPT}) for t in texts)
    idle, busy = [(await server.send(next(requests))).seconds for _ in range(100)], []
    fitting = asyncio.create_task(server.send(fit))
    while not fitting.done():
        busy.append((await server.send(next(requests))).seconds)
    assert fitting.result().status == 201
    figures = np.median(idle), *np.quantile(busy, [0.5, 0.99])
    return [f"{1000 * seconds:.0f} ms" for seconds in figures]


async def _shared(server: _Server, other: _Server, texts: list[str]) -> list[str]:
    """Feedback on one essay, and a class's batch alone and beside another tenant's 1,500 essays."""
    explains = (server.request("/v1/explain", {"text": t, "prompt": _PROMPT}) for t in texts[:21])
    feedback = np.median([(await server.send(request)).seconds for request in explains])
    essays = [{"text": text} for text in islice(cycle(texts), 750)]
    small = server.request("/v1/batch", {"essays": essays[:30], "prompt": _PROMPT})
    alone = (await server.send(small)).seconds
    large = asyncio.create_task(
        other.send_all([other.request("/v1/batch", {"essays": essays})] * 2, 2)
    )
    await asyncio.sleep(0.5)
    beside = (await server.send(small)).seconds
    await large
    return [f"{1000 * seconds:.0f} ms" for seconds in (feedback, alone, beside)]


async def _measure(url: str) -> None:
    texts, graded = common.timed(_ESSAYS), common.everyone(common.load("ellipse", "sample"))[:100]
    speeds, overloads, fits, shared = [], [], [], []
    for model in common.SHIPPED:
        scorer = Scorer(model, device="cpu")
        for learner in (scorer, Scorer(model, store=SqlStore(url, _TENANT))):
            common.teach(learner, _PROMPT, graded, common.ELLIPSE_SCALE)
        with started(model, url) as (port, process, _):
            server = _Server(port, add_key(open_database(url), _TENANT), process)
            library, *rates = await _rates(server, scorer, texts)
            shares = (f"{rate:.0f} ({rate / library:.0%})" for rate in rates)
            speeds.append([model, f"{library:.0f}", *shares])
            overloads.append([model, *await _overload(server, scorer, texts, 2 * rates[0])])
            fits.append([model, *await _beside_a_fit(server, texts, model)])
            other = _Server(port, add_key(open_database(url), "other"), process)
            shared.append([model, *await _shared(server, other, texts)])
    common.print_table(["Essays a second", "Library", "One to a request", "In batches"], speeds)
    header = ["Refused", "Wrong or lost", "p99, served", "p99, refused", "Peak before and after"]
    common.print_table(["At twice that", "Requests a second", *header], overloads)
    common.print_table(["One request", "Idle, median", "Beside a fit, median", "p99"], fits)
    header = ["Feedback, median", "A batch of 30", "Beside another tenant's 1,500"]
    common.print_table(["One request", *header], shared)


def main() -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", metavar="URL", help="An empty one. By default SQLite.")
    url = parser.parse_args().database
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(_measure(url or f"sqlite:///{folder}/aes.sqlite"))


if __name__ == "__main__":
    main()
