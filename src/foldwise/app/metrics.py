"""The Prometheus metrics that `watch` and `serve` share. None is labelled with an account or a folder."""

from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class CommonMetrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Histogram(
            "foldwise_request_seconds", "Requests.", ["path", "status"], registry=registry, buckets=SECONDS
        )
        self.decisions = Counter("foldwise_decisions", "Verdicts on mail.", ["reason"], registry=registry)
        self.events = Counter("foldwise_events", "Events that were learned.", ["event"], registry=registry)

    def gauge(self, name: str, meaning: str, value: Callable[[], float]) -> None:
        Gauge(f"foldwise_{name}", meaning, registry=self.registry).set_function(value)
