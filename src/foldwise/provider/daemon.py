"""What the daemon does for its API. Each call starts in the event loop, and works in the account's turn."""

import time
from collections.abc import Sequence
from typing import Any

from foldwise.app.accounts import open_account, remove_account
from foldwise.app.folders import add_folder
from foldwise.app.judging import Verdict, classify
from foldwise.app.outlook.account import account_outlook
from foldwise.app.outlook.json_form import as_json
from foldwise.app.tidy.delivery import unknown_folders
from foldwise.mailboxes.protocol import Role
from foldwise.provider.account_queue import AccountQueue
from foldwise.provider.cache import AccountCache
from foldwise.provider.event_lessons import learn_events, read_message
from foldwise.provider.events import Action, Event
from foldwise.provider.metrics import Metrics
from foldwise.provider.pending_filings import PendingFilings
from foldwise.provider.spool import Spool
from foldwise.provider.spool_reader import SpoolReader


class Daemon:
    def __init__(self, cache: AccountCache, longest_queue: int, spool: Spool | None) -> None:
        self.cache, self.queue = cache, AccountQueue(longest_queue)
        self.metrics = Metrics(cache, self.queue, spool)
        self._pending = PendingFilings()
        self.spool_reader = (
            SpoolReader(spool, cache, self.queue, self.metrics, self._pending) if spool else None
        )

    async def classify(
        self, name: str, raw: bytes, receipt: str = "", existing: Sequence[str] = ()
    ) -> Verdict:
        """Stores nothing of the message.

        `receipt` names the report in which a hook will say what came of the answer. `existing` are folders
        that the account is known to have.
        """

        def work() -> Verdict:
            now = time.time()
            message = read_message(raw, now, Action.DELIVERED)
            with self.cache.use(name) as account:
                for folder in unknown_folders(account, existing):
                    add_folder(account, folder, Role.OWN)
                if receipt and self.spool_reader:
                    return self._pending.decide(account, receipt, message, now)
                return classify(account, message, now)

        if receipt and self.spool_reader:
            await self.spool_reader.catch_up(name)
        verdict = await self.queue.take(name, work, quick=name in self.cache)
        self.metrics.decisions.labels(verdict.reason).inc()
        return verdict

    async def learn(self, event: Event, raw: bytes) -> None:
        """When it returns, the lesson is on disk."""

        def work() -> None:
            message = read_message(raw, event.at, event.action)
            with self.cache.use(event.account, create=True) as account:
                learn_events(account, [(event, message)], {})

        await self.queue.take(event.account, work)
        self.metrics.events.labels(event.action).inc()

    async def outlook(self, name: str, window: float) -> dict[str, Any]:
        """On a thread of its own, since it takes a hundred times as long as a decision."""

        def work() -> dict[str, Any]:
            with open_account(name) as account:
                return as_json(account_outlook(account, time.time(), window))

        return await self.queue.take_aside(work)

    async def erase(self, name: str) -> None:
        discard_reports = self.spool_reader.discarder(name) if self.spool_reader else lambda: None

        def work() -> None:
            discard_reports()
            self._pending.close(name)
            self.cache.drop(name)
            remove_account(name)

        await self.queue.take(name, work)

    def close(self) -> None:
        self.queue.close()
        self.cache.close()
