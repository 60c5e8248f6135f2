"""One account while the page is served. Only `mover` and `fetcher` ever wait for its mailbox."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.outlook.account import account_outlook
from foldwise.app.review.answers import Answer
from foldwise.app.status import account_status
from foldwise.app.sync import sync
from foldwise.app.tidy.inbox_series import largest_piles
from foldwise.errors import FoldwiseError
from foldwise.outlook.survey import Outlook
from foldwise.progress import Report
from foldwise.web.worker import Slow, Worker

CHECK_SECONDS = 60
RETRY_SECONDS = 900  # Servers lock an account whose sign-in keeps failing.
QUIET_SECONDS = 15  # A check would hold up the answers of someone who is in the middle of reviewing.


class Notice(NamedTuple):
    text: str
    failed: bool = False


@dataclass
class Job:
    """A change to the mailbox that the person asked for."""

    label: str
    done: int = 0
    total: int = 0


class ServedAccount:
    def __init__(self, name: str, *, watched: bool) -> None:
        self.name = name
        self._workers = [Worker(name) for _ in range(5)]
        self.reader, self.writer, self.mover, self.fetcher, surveyor = self._workers
        self.outlook = Slow(surveyor, _whole_outlook)
        self.piles = Slow(surveyor, largest_piles)
        self.job: Job | None = None
        self.notice: Notice | None = None
        self.answers: dict[str, Answer] = {}  # Those that can be taken back, oldest first.
        self._check: Future[None] | None = None
        self._changed_at = self._failed_at = 0.0
        self._closed = threading.Event()
        self.reader.submit(lambda account: account.model.sorter())
        self.outlook.renew()
        if not watched:
            threading.Thread(target=self._keep_in_sync, daemon=True).start()

    @property
    def checking(self) -> bool:
        return bool(self._check and not self._check.done())

    def check(self) -> Future[None]:
        """Learns what changed in the mailbox. A failure shows as the account's trouble."""
        if not self._check or self._check.done():
            self._check = self.mover.submit(self._sync)
        return self._check

    def change(self, label: str, work: Callable[[Account, Report], Notice]) -> Future[None]:
        """`work` takes a `report` of progress, and gives the notice to show."""
        if self.job:
            raise FoldwiseError("The last change is still under way, so this one was not made.")
        job = self.job = Job(label)

        def report(stage: str, done: int, total: int) -> None:
            if self._closed.is_set():
                raise FoldwiseError("Foldwise was stopped.")
            job.label, job.done, job.total = stage, done, total

        def run(account: Account) -> None:
            try:
                notice = work(account, report)
            except FoldwiseError as error:
                notice = Notice(str(error), failed=True)
            except Exception:  # The page may have stopped waiting, and would never tell.
                logging.getLogger(__name__).exception("%s failed.", label)
                notice = Notice(
                    f"{label} stopped at a fault in Foldwise. History shows what was moved.", True
                )
            self.notice = notice
            self.piles.spoil()
            if notice.failed:  # Most often the mail is no longer where it was last seen.
                self.check()

        def finish(_: Future[None]) -> None:
            self.job, self._changed_at = None, time.time()

        future = self.mover.submit(run)
        future.add_done_callback(finish)
        return future

    def close(self) -> None:
        self._closed.set()
        for worker in self._workers:
            worker.stop()
        self.mover.join(2)  # A move that is cut off even so is in the journal, and is reconciled later.

    def _sync(self, account: Account) -> None:
        if not account.profile.location:
            return
        try:
            notices = sync(account, time.time(), mend=True).notices
        except FoldwiseError:
            self._failed_at = time.time()
        else:
            self._failed_at = 0
            if notices and not self.notice:
                self.notice = Notice(" ".join(notices))
            self.outlook.spoil()
            self.piles.spoil()

    def _keep_in_sync(self) -> None:
        while True:
            with suppress(FoldwiseError):  # Every view says so if the account cannot be opened.
                synced_at = self.writer.submit(account_status).result().synced_at or 0
                waits = (
                    synced_at + CHECK_SECONDS,
                    self._failed_at + RETRY_SECONDS,
                    self._changed_at + QUIET_SECONDS,
                )
                if time.time() > max(waits):
                    self.check()
            if self._closed.wait(QUIET_SECONDS):
                return


Desk = ServedAccount


def _whole_outlook(account: Account) -> Outlook:
    outlook = account_outlook(account, time.time())
    _ = outlook.expected, outlook.overdue, outlook.in_junk  # Each part is worked out when first asked for.
    return outlook
