"""One account while the page is served. Only `mover` and `fetcher` ever wait for its mailbox."""

import logging
import secrets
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
from foldwise.app.sync import sync
from foldwise.app.tidy.choices import Edits
from foldwise.app.tidy.never_opened import Unopened, never_opened
from foldwise.app.tidy.plan import Plan, make_plan
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.imap.errors import SignInFailed
from foldwise.mailboxes.protocol import MailboxError
from foldwise.outlook.survey import Outlook
from foldwise.progress import Report
from foldwise.store.files import Busy, StoreError
from foldwise.store.review import writes_seen
from foldwise.web.notices import Notice
from foldwise.web.worker import Slow, Worker

CHECK_SECONDS = 60
OPEN_CHECK_SECONDS = 20  # While a view is open.
SIGN_IN_RETRY_SECONDS = 900  # Servers lock an account whose sign-in keeps failing.
QUIET_SECONDS = 10  # A check would hold up the answers of someone who is in the middle of reviewing.
TICK_SECONDS = 2
MOST_ANSWERS = 100  # That can be taken back. History can undo any move.


@dataclass
class Job:
    """A change to the mailbox that the person asked for."""

    label: str
    stage: str = ""
    done: int = 0
    total: int = 0


class Proposal(NamedTuple):
    plan: Plan
    unopened: list[Unopened]


class ServedAccount:
    def __init__(self, name: str, *, watched: bool) -> None:
        """`watched`: something else keeps it in sync."""
        self.name = name
        self._workers = [Worker(name) for _ in range(6)]
        self.reader, self.writer, self.mover, self.fetcher, surveyor, planner = self._workers
        self.outlook = Slow(surveyor, _whole_outlook)
        self.proposal = Slow(planner, self._propose)
        self.tidy_edits: Edits | None = None  # Not yet confirmed.
        self.job: Job | None = None
        self.notice: Notice | None = None  # Until a view has shown it.
        self.unsaved = ""  # Why the last change could not be stored. The store cannot say so itself.
        self.answers: dict[str, Answer] = {}  # Those that can be taken back, by ticket, oldest first.
        self._check: Future[None] | None = None
        self._asked = False
        self._changed_at = self._tried_at = self._locked_out_at = self._looked_at = 0.0
        self._closed = threading.Event()
        if not watched:  # Beside `watch`, the page takes its memory only once someone opens it.
            self.reader.submit(lambda account: account.model.sorter())
            self.outlook.renew()
            threading.Thread(target=self._keep_in_sync, daemon=True).start()

    @property
    def checking(self) -> bool:
        """Routine checks go unmentioned."""
        return self._asked and bool(self._check and not self._check.done())

    def edition(self, account: Account) -> object:
        """Changes whenever a view might. Open views ask for it all the time, on `reader`."""
        self._looked_at = time.time()
        minute = self._looked_at // 60  # Views say how long ago things were.
        slow = self.outlook.runs, self.proposal.runs
        return (
            writes_seen(account.store),
            repr(self.job),
            self.checking,
            self.notice,
            self.unsaved,
            slow,
            minute,
        )

    def check(self, *, asked: bool = True) -> Future[None]:
        """Learns what changed in the mailbox. A failure shows as the account's trouble."""
        if not self._check or self._check.done():
            self._check, self._asked = self.mover.submit(self._sync), False
        self._asked |= asked
        return self._check

    def adjust(self, work: Callable[[Account], str]) -> Future[None]:
        """For a change that needs no mailbox. `work` gives the notice to show, if any."""
        return self.writer.submit(lambda account: self._attempt("Saving", lambda: Notice(work(account))))

    def change(self, label: str, work: Callable[[Account, Report], Notice]) -> Future[None]:
        """`work` takes a `report` of progress, and gives the notice to show."""
        if self.job:
            raise FoldwiseError("The last change is still under way, so this one was not made.")
        job = self.job = Job(label)

        def report(stage: str, done: int, total: int) -> None:
            if self._closed.is_set():
                raise FoldwiseError("Foldwise was stopped.")
            job.stage, job.done, job.total = stage, done, total

        def finish(_: Future[None]) -> None:
            self.job, self._changed_at = None, time.time()

        future = self.mover.submit(lambda account: self._attempt(label, lambda: work(account, report)))
        future.add_done_callback(finish)
        return future

    def keep(self, answer: Answer) -> str:
        """Gives the ticket that takes it back."""
        ticket = secrets.token_hex(8)
        self.answers[ticket] = answer
        if len(self.answers) > MOST_ANSWERS:
            del self.answers[next(iter(self.answers))]
        return ticket

    def close(self) -> None:
        self._closed.set()
        for worker in self._workers:
            worker.stop()
        self.mover.join(2)  # A move that is cut off even so is in the journal, and is reconciled later.

    def _attempt(self, label: str, work: Callable[[], Notice]) -> None:
        try:
            notice, self.unsaved = work(), ""
            self.notice = notice if notice.text else None
        except MailboxError as error:  # Only a sync can tell whether a move under way happened.
            self.notice = Notice(
                f"{label} did not finish. {error} History shows what was moved.", failed=True
            )
            self.check()
        except FoldwiseError as error:
            self.notice = Notice(f"{label} failed. {error}", failed=True)
            if isinstance(error, StoreError) and not isinstance(error, Busy):
                self.unsaved = str(error)
        except Exception:  # The page may have stopped waiting, and would never tell.
            logging.getLogger(__name__).exception("%s failed.", label)
            self.notice = Notice(
                f"{label} stopped at a fault in Foldwise. History shows what was moved.", True
            )

    def _propose(self, account: Account) -> Proposal:
        return Proposal(make_plan(account, time.time(), self.tidy_edits), never_opened(account, time.time()))

    def _sync(self, account: Account) -> None:
        try:
            notices = sync(account, time.time(), mend=True).notices if account.profile.location else []
        except SignInFailed:
            self._locked_out_at = time.time()
        except FoldwiseError:
            account.disconnect()
        else:
            self._locked_out_at, self.unsaved = 0, ""
            if notices and not self.notice:
                self.notice = Notice(" ".join(notices))
        finally:
            self._tried_at = time.time()

    def _keep_in_sync(self) -> None:
        while True:
            with suppress(FoldwiseError):  # Every view says so if the account cannot be opened.
                if self.writer.submit(self._is_due).result():
                    self.check(asked=False)
            if self._closed.wait(TICK_SECONDS):
                return

    def _is_due(self, account: Account) -> bool:
        state, now = account.store.state, time.time()
        pause = OPEN_CHECK_SECONDS if now - self._looked_at < OPEN_CHECK_SECONDS else CHECK_SECONDS
        return now > max(
            max(state.synced_at or 0, self._tried_at) + pause,
            self._locked_out_at + SIGN_IN_RETRY_SECONDS if state.trouble else 0,
            self._changed_at + QUIET_SECONDS,
        )


def _whole_outlook(account: Account) -> Outlook:
    outlook = account_outlook(account, time.time())
    # Each part is worked out when first asked for.
    _ = outlook.expected, outlook.overdue, outlook.in_junk, outlook.taken_for, outlook.silenced_orders
    return outlook
