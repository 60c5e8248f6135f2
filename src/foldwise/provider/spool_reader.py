"""Learns the reports in the spool, each account's in order, and keeps decisions from outrunning them."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice, takewhile

from foldwise.errors import FoldwiseError
from foldwise.mail.limits import Unreadable
from foldwise.mailboxes.protocol import Role
from foldwise.provider.account_queue import THREADS, AccountQueue, Overloaded
from foldwise.provider.cache import AccountCache
from foldwise.provider.event_lessons import learn_events, read_message
from foldwise.provider.events import Action
from foldwise.provider.metrics import Metrics
from foldwise.provider.pending_filings import PendingFilings
from foldwise.provider.spool import KEPT_FOR, LITTER_AFTER, Spool, Spooled
from foldwise.store.files import Busy

BATCH = 100  # Reports that are learned in one transaction.
QUICK_SCAN = 1000  # A spool with more reports than this is not listed for every delivery.
# In seconds:
POLL = 0.1
RETRY_AFTER = 1.0  # For an account that another process has locked.
RETRY_BROKEN_AFTER = 30.0  # For one that is damaged or cannot be written.
LONGEST_WAIT = 0.5  # Of a decision, for earlier reports. The hook itself waits for a second.

log = logging.getLogger("foldwise.serve")


class SpoolReader:
    def __init__(
        self,
        spool: Spool,
        cache: AccountCache,
        queue: AccountQueue,
        metrics: Metrics,
        pending: PendingFilings,
    ) -> None:
        self._spool, self._cache, self._queue, self._metrics = spool, cache, queue, metrics
        self._pending = pending
        self._learning: dict[str, asyncio.Task[None]] = {}
        self._resting_until: dict[str, float] = {}

    async def run(self) -> None:
        """Until it is cancelled."""
        tidied = -float("inf")
        while True:
            now = time.monotonic()
            try:
                self._spool.beat()
                self._spool.scan()
                if now - tidied > LITTER_AFTER:
                    self._spool.clear_litter()
                    tidied = now
            except OSError as error:
                log.error("Cannot use %s: %s.", self._spool.directory, error.strerror)
                await asyncio.sleep(RETRY_AFTER)
            self._pending.expire(time.time())
            self._resting_until = {name: until for name, until in self._resting_until.items() if until > now}
            self._learn_more()
            await asyncio.sleep(min(POLL + 10 * (time.monotonic() - now), 1))

    async def catch_up(self, name: str) -> None:
        """Waits until the reports that bear on the account's next decision are learned."""
        deadline = time.monotonic() + LONGEST_WAIT
        if self._spool.length < QUICK_SCAN:
            with suppress(OSError):  # `run` logs it.
                self._spool.scan()
        while any(map(self._bears_on_decisions, self._spool.waiting.get(name, ()))):
            if time.monotonic() > deadline or name in self._resting_until:
                raise Overloaded
            await asyncio.wait([self._start_learning(name)], timeout=POLL)

    def discarder(self, name: str) -> Callable[[], None]:
        """A function that deletes the reports that are waiting now."""
        self._spool.scan()
        return partial(self._spool.remove, list(self._spool.waiting.get(name, ())))

    def _bears_on_decisions(self, spooled: Spooled) -> bool:
        """A correction does, and so does a filing that the limit on bursts does not count yet."""
        event = spooled.event
        if event.action is Action.DELIVERED:
            return event.role is not Role.INBOX and (event.account, spooled.name) not in self._pending
        return event.action is not Action.FLAGGED

    def _learn_more(self) -> None:
        """Half of the threads stay free for decisions."""
        taken = self._learning.keys() | self._resting_until.keys()
        ready = (name for name in self._spool.waiting if name not in taken)
        for name in list(islice(ready, max(0, THREADS // 2 - len(self._learning)))):
            self._start_learning(name)

    def _start_learning(self, name: str) -> asyncio.Task[None]:
        if name not in self._learning:
            self._learning[name] = asyncio.create_task(self._learn(name))
        return self._learning[name]

    async def _learn(self, name: str) -> None:
        batch = list(islice(self._spool.waiting[name], BATCH))
        try:
            await self._queue.take(name, partial(self._learn_batch, name, batch))
            self._spool.forget(name, len(batch))
        except (Overloaded, Busy):
            self._resting_until[name] = time.monotonic() + RETRY_AFTER
        except (FoldwiseError, OSError) as error:
            log.error("Reports for %r must wait, for a day at most. %s", name, error)
            self._resting_until[name] = time.monotonic() + RETRY_BROKEN_AFTER
            old = list(
                takewhile(lambda each: time.time() - each.event.at > KEPT_FOR, self._spool.waiting[name])
            )
            with suppress(OSError):
                self._spool.remove(old)
                self._spool.forget(name, len(old))
                self._metrics.dropped.inc(len(old))
        finally:
            del self._learning[name]
        self._learn_more()

    def _learn_batch(self, name: str, batch: list[Spooled]) -> None:
        try:
            events = []
            for spooled in batch:
                event = spooled.event
                with suppress(Unreadable):
                    events.append((event, read_message(self._spool.message(spooled), event.at, event.action)))
            if events:
                with self._cache.use(name, create=True) as account:
                    learn_events(account, events, self._pending.verdicts(name))
        except (FoldwiseError, OSError):
            raise
        except Exception:
            # One report must not hold up the account for ever, nor take others with it.
            if len(batch) > 1:
                for spooled in batch:
                    self._learn_batch(name, [spooled])
            else:
                log.exception("A report for %r could not be learned, and was dropped.", name)
                self._metrics.dropped.inc()
        else:
            for event, _ in events:
                self._metrics.events.labels(event.action).inc()
        self._pending.close(name, [spooled.name for spooled in batch])
        self._spool.remove(batch)
