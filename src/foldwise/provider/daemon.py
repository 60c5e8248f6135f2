"""What the daemon does for its API. Each call starts in the event loop, and works in the account's turn."""

import time
from typing import Any

from foldwise.app.accounts import open_account, remove_account
from foldwise.app.judging import Verdict, classify
from foldwise.app.outlook.account import account_outlook
from foldwise.app.outlook.json_form import as_json
from foldwise.provider.account_queue import Turns
from foldwise.provider.cache import AccountCache
from foldwise.provider.event_lessons import hear, read_message
from foldwise.provider.events import Event, Kind
from foldwise.provider.metrics import Metrics
from foldwise.provider.pending_filings import Offers
from foldwise.provider.spool import Spool
from foldwise.provider.spool_reader import Intake


class Daemon:
    def __init__(self, cache: AccountCache, queue: int, spool: Spool | None) -> None:
        self.cache, self.turns = cache, Turns(queue)
        self.metrics = Metrics(cache, self.turns, spool)
        self._offers = Offers()
        self.intake = spool and Intake(spool, cache, self.turns, self.metrics, self._offers)

    async def classify(self, name: str, raw: bytes, receipt: str = "") -> Verdict:
        """Stores nothing. `receipt` names the report in which a hook will say what came of the answer."""

        def work() -> Verdict:
            now = time.time()
            message = read_message(raw, now, Kind.DELIVERED)
            with self.cache.use(name) as account:
                if receipt and self.intake:
                    return self._offers.make(account, receipt, message, now)
                return classify(account, message, now)

        if receipt and self.intake:
            await self.intake.catch_up(name)
        verdict = await self.turns.take(name, work, quick=name in self.cache)
        self.metrics.decisions.labels(verdict.reason).inc()
        return verdict

    async def learn(self, event: Event, raw: bytes) -> None:
        """When it returns, the lesson is on disk."""

        def work() -> None:
            message = read_message(raw, event.at, event.kind)
            with self.cache.use(event.account, create=True) as account:
                hear(account, [(event, message)], {})

        await self.turns.take(event.account, work)
        self.metrics.events.labels(event.kind).inc()

    async def outlook(self, name: str, window: float) -> dict[str, Any]:
        """On a thread of its own, since it takes a hundred times as long as a decision."""

        def work() -> dict[str, Any]:
            with open_account(name) as account:
                return as_json(account_outlook(account, time.time(), window))

        return await self.turns.take_aside(work)

    async def erase(self, name: str) -> None:
        discard_reports = self.intake.discarder(name) if self.intake else lambda: None

        def work() -> None:
            discard_reports()
            self._offers.close(name)
            self.cache.drop(name)
            remove_account(name)

        await self.turns.take(name, work)

    def close(self) -> None:
        self.turns.close()
        self.cache.close()
