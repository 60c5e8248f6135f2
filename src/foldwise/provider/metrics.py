"""The daemon's Prometheus metrics. None is labelled with an account or a folder."""

from prometheus_client import Counter

from foldwise.app.metrics import CommonMetrics
from foldwise.provider.account_queue import AccountQueue
from foldwise.provider.cache import AccountCache
from foldwise.provider.spool import Spool


class Metrics(CommonMetrics):
    def __init__(self, cache: AccountCache, queue: AccountQueue, spool: Spool | None) -> None:
        super().__init__()
        self.dropped = Counter(
            "foldwise_dropped_reports", "Reports that failed for good.", registry=self.registry
        )
        self.gauge("open_accounts", "Idle accounts in memory.", lambda: len(cache))
        self.gauge("open_account_bytes", "Their estimated memory.", lambda: cache.size)
        self.gauge("account_loads", "Times that an account was opened.", lambda: cache.loads)
        self.gauge("queue_length", "Requests that are waiting or at work.", lambda: queue.length)
        self.gauge("spool_length", "Reports that are not yet learned.", lambda: spool.length if spool else 0)
