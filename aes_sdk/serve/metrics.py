"""Prometheus metrics. They name no tenant, prompt or student."""

from collections.abc import Iterable
from functools import partial

from fastapi import Response
from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Info,
    ProcessCollector,
    generate_latest,
)

from aes_sdk.core.result import Result
from aes_sdk.serve.lanes import Lane
from aes_sdk.version import __version__

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)


class Metrics:
    """Of one process."""

    def __init__(self, model_id: str, lanes: Iterable[Lane]) -> None:
        own = self._registry = CollectorRegistry()
        ProcessCollector(registry=own)
        Info("aes", "What scores", registry=own).info({"model": model_id, "version": __version__})
        self._requests = Counter("aes_requests", "Answers", ["kind", "status"], registry=own)
        self._seconds = Histogram(
            "aes_request_seconds", "Time to answer", ["kind"], buckets=_SECONDS, registry=own
        )
        self._essays = Counter("aes_essays", "Essays answered", ["outcome"], registry=own)
        held = Gauge("aes_requests_held", "Requests at work or waiting", ["kind"], registry=own)
        for lane in lanes:
            held.labels(lane.name).set_function(partial(getattr, lane, "requests"))

    def answered(self, kind: str, status: int, seconds: float) -> None:
        """Count a request."""
        self._requests.labels(kind, status).inc()
        self._seconds.labels(kind).observe(seconds)

    def scored(self, results: Iterable[Result]) -> None:
        """Count essays."""
        for result in results:
            flagged = "needs_review" if result.needs_review else "scored"
            self._essays.labels("no_score" if result.score is None else flagged).inc()

    def response(self) -> Response:
        """In the text format."""
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
