"""What `watch` counts, besides what `serve` does."""

import time

from prometheus_client import Counter

from foldwise.app.accounts import account_names
from foldwise.app.health import find_problems
from foldwise.app.metrics import CommonMetrics
from foldwise.app.sort import Sorted


class WatchMetrics(CommonMetrics):
    def __init__(self, names: tuple[str, ...]) -> None:
        super().__init__()
        self._passes = Counter("foldwise_passes", "Good passes over an account.", registry=self.registry)
        self._filed = Counter("foldwise_filed", "Messages that were filed.", registry=self.registry)
        self.gauge("open_accounts", "Accounts that are watched.", lambda: len(names or account_names()))
        self.gauge(
            "accounts_in_trouble",
            "Accounts that fail, or whose last good sync is stale.",
            lambda: len(find_problems(names, time.time())),
        )

    def count(self, outcome: Sorted) -> None:
        self._passes.inc()
        self._filed.inc(len(outcome.filed))
        for _, verdict in outcome.filed + outcome.left:
            self.decisions.labels(verdict.reason).inc()
        synced = outcome.synced
        self.events.labels("corrected").inc(synced.corrections)
        self.events.labels("confirmed").inc(synced.confirmations)
        self.events.labels("taught").inc(synced.lessons - synced.corrections - synced.confirmations)
