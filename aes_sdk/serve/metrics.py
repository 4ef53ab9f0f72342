"""What /metrics counts. Every label has a few fixed values, and none names a tenant or a person."""

from collections.abc import Iterable, Mapping
from functools import partial

import prometheus_client as prometheus

from aes_sdk.classroom.model import Classroom, How
from aes_sdk.core.flags import Flag
from aes_sdk.core.result import Result
from aes_sdk.core.scale import span
from aes_sdk.serve.limits import Lane
from aes_sdk.version import __version__

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)
_SHARES = (0.05, 0.1, 0.2, 0.35, 0.5)  # Of a scale's range.
_DIRECTIONS = ("down", "none", "up")


class Metrics(prometheus.CollectorRegistry):
    """One instance's metrics for Prometheus."""

    def __init__(self, model_id: str, lanes: Iterable[Lane]) -> None:
        super().__init__()
        prometheus.ProcessCollector(registry=self)
        info = prometheus.Info("aes", "What scores", registry=self)
        info.info({"model": model_id, "version": __version__})
        counter = partial(prometheus.Counter, registry=self)
        histogram = partial(prometheus.Histogram, registry=self)
        self.requests = counter("aes_requests", "Answers", ["kind", "status"])
        self.seconds = histogram("aes_request_seconds", "Answer time", ["kind"], buckets=_SECONDS)
        self._essays = counter("aes_essays", "Essays", ["outcome"])
        self._flags = counter("aes_flags", "Essays with each flag", ["flag"])
        self._reviews = counter("aes_reviews", "Essays that teachers decided on", ["how"])
        about = "From the suggested score to the teacher's, as a share of the scale"
        self._moves = histogram("aes_suggestion_moves", about, ["direction"], buckets=_SHARES)
        # Prometheus sees no increase in a series that first appears with a count.
        for metric, values in (self._flags, Flag), (self._reviews, How), (self._moves, _DIRECTIONS):
            for value in values:
                metric.labels(value)
        held = prometheus.Gauge("aes_requests_held", "Running or waiting", ["kind"], registry=self)
        for lane in lanes:
            held.labels(lane.name).set_function(partial(getattr, lane, "requests"))

    def count_essay(self, result: Result, earlier: Result | None = None) -> None:
        """Count an essay and its flags. After an `earlier` draft of it, only the new flags."""
        if earlier is None:
            outcome = "needs_review" if result.needs_review else "scored"
            self._essays.labels("no_score" if result.score is None else outcome).inc()
        for flag in set(result.flags).difference(earlier.flags if earlier else ()):
            self._flags.labels(flag).inc()

    def count_review(self, how: How, suggested: Result | None, score: float) -> None:
        """Count a teacher's score, and how far it is from one that was fitted to their grades."""
        self._reviews.labels(how).inc()
        if suggested and suggested.score is not None and Flag.UNCALIBRATED not in suggested.flags:
            move = round((score - suggested.score) / span(suggested.scale), 6)
            self._moves.labels(_DIRECTIONS[(move >= 0) + (move > 0)]).observe(abs(move))

    def count_decisions(
        self, before: Classroom, after: Classroom, drafts: Mapping[int, Result]
    ) -> None:
        """Count the essays that a change to a class has given their first complete marks."""
        for essay, decision in after.decisions.items():
            is_new = decision is not before.decisions.get(essay) and not before.is_marked(essay)
            if is_new and decision.how and after.is_marked(essay):
                total = after.rubric.rubric.total_of(after.rubric.scores(decision.marks))
                self.count_review(decision.how, drafts.get(essay), total)
