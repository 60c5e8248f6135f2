"""The daemon's Prometheus metrics. None is labelled with an account or a folder."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from foldwise.provider.account_queue import AccountQueue
from foldwise.provider.cache import AccountCache
from foldwise.provider.spool import Spool

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class Metrics:
    def __init__(self, cache: AccountCache, queue: AccountQueue, spool: Spool | None) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Histogram(
            "foldwise_request_seconds", "Requests.", ["path", "status"], registry=registry, buckets=SECONDS
        )
        self.decisions = Counter("foldwise_decisions", "Answers of classify.", ["reason"], registry=registry)
        self.events = Counter("foldwise_events", "Events that were learned.", ["event"], registry=registry)
        self.dropped = Counter("foldwise_dropped_reports", "Reports that failed for good.", registry=registry)
        for name, meaning, value in (
            ("open_accounts", "Idle accounts in memory.", lambda: len(cache)),
            ("open_account_bytes", "Their estimated memory.", lambda: cache.size),
            ("account_loads", "Times that an account was opened.", lambda: cache.loads),
            ("queue_length", "Requests that are waiting or at work.", lambda: queue.length),
            ("spool_length", "Reports that are not yet learned.", lambda: spool.length if spool else 0),
        ):
            Gauge(f"foldwise_{name}", meaning, registry=registry).set_function(value)
