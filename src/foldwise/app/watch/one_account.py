"""One account's part of `watch`: sort, wait for mail, and sit out trouble."""

import logging
import select
import socket
import time
from collections.abc import Callable

from foldwise.app.accounts import Account, account_exists, open_account
from foldwise.app.digest.delivery import deliver_if_due
from foldwise.app.sort import Sorted, sort_inbox
from foldwise.app.status import record_trouble
from foldwise.app.watch.failures import describe_failure
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.imap.errors import ConnectionLost, Refused, SignInFailed, Throttled
from foldwise.mailboxes.imap.location import is_imap
from foldwise.mailboxes.imap.mailbox import ImapMailbox
from foldwise.mailboxes.protocol import MailboxError

POLL_SECONDS = 30.0
LOCAL_POLL_SECONDS = 3.0
SETTLING_SECONDS = 0.25  # Another client that the same mail woke should not move it at the same instant.
READING_SECONDS = 300.0  # After-read mail must not vanish from under its reader's eyes.
FIRST_RETRY_SECONDS = 1.0
LONGEST_RETRY_SECONDS = 300.0
SIGN_IN_RETRY_SECONDS = 1800.0

log = logging.getLogger("foldwise.watch")


class Stop:
    """An event that a signal handler may set, and that can be awaited together with a socket."""

    def __init__(self) -> None:
        self.socket, self._other_end = socket.socketpair()

    def set(self) -> None:
        self._other_end.close()

    def wait(self, seconds: float) -> bool:
        return bool(select.select([self.socket], [], [], max(0.0, seconds))[0])

    def is_set(self) -> bool:
        return self.wait(0)


class _Stopped(Exception):
    """Ends a long pass at a point where its progress is saved."""


def retry_delay(error: Exception, failures: int) -> float:
    """
    >>> [retry_delay(ConnectionLost(), failures) for failures in (1, 2, 3, 5000)]
    [1.0, 2.0, 4.0, 300.0]
    """
    if isinstance(error, SignInFailed):
        return SIGN_IN_RETRY_SECONDS
    delay = min(FIRST_RETRY_SECONDS * 2.0 ** min(failures - 1, 20), LONGEST_RETRY_SECONDS)
    return max(delay, error.until - time.time()) if isinstance(error, Throttled) else delay


class Watcher:
    def __init__(self, name: str, stop: Stop, count: Callable[[Sorted], None] | None = None) -> None:
        self._name = name
        self._count = count
        self._local = False
        self._stop = stop
        self._account: Account | None = None
        self._news: str | None = None  # How the account was last said to be doing.
        self._failed_passes = self._failed_waits = 0

    def run(self) -> None:
        """Returns when it is stopped, or the account is removed."""
        while not self._stop.is_set() and account_exists(self._name):
            try:
                self._account = self._account or open_account(self._name)
                self._local = not is_imap(self._account.profile.location)
                self._sort(self._account)
                self._await_mail(self._account)
                self._failed_passes = 0
            except _Stopped:
                break
            except Exception as error:
                self._sit_out(error)
        if not self._stop.is_set():
            self._tell("Removed.")
        if self._account:
            self._account.close()

    def _sort(self, account: Account) -> None:
        outcome = sort_inbox(account, time.time(), reading_time=READING_SECONDS, report=self._check_stop)
        self._tell(outcome.obstacle or account.store.state.trouble or "Watching.")
        for line in _summary(outcome):
            log.info("%s: %s", self._name, line)
        if self._count:
            self._count(outcome)
        deliver_if_due(account, time.time())

    def _await_mail(self, account: Account) -> None:
        mailbox = account.mailbox
        if not isinstance(mailbox, ImapMailbox):
            self._stop.wait(LOCAL_POLL_SECONDS)
            return
        try:
            arrived = mailbox.await_mail(POLL_SECONDS, self._stop.socket)
        except (ConnectionLost, Refused) as error:
            # Servers end idle sessions as a matter of course. It is trouble only if the next pass fails.
            self._failed_waits += 1
            self._stop.wait(min(retry_delay(error, self._failed_waits), POLL_SECONDS))
            return
        self._failed_waits = 0
        if arrived is None:
            self._stop.wait(POLL_SECONDS)
        elif arrived:
            self._stop.wait(SETTLING_SECONDS)

    def _sit_out(self, error: Exception) -> None:
        if not account_exists(self._name):
            return
        trouble = describe_failure(error)
        if self._account:
            record_trouble(self._account, trouble)
            self._account.disconnect()
        self._tell(trouble)
        self._failed_passes += 1
        delay = retry_delay(error, self._failed_passes)
        if self._local and isinstance(error, MailboxError):  # No server minds, and a disk may soon be back.
            delay = min(delay, LOCAL_POLL_SECONDS)
        deadline = time.monotonic() + delay
        while (left := deadline - time.monotonic()) > 0 and not self._stop.wait(min(left, POLL_SECONDS)):
            if isinstance(error, SignInFailed) and self._mended_elsewhere():
                return

    def _mended_elsewhere(self) -> bool:
        """Signing in afresh ends with a good sync, which clears the trouble."""
        try:
            with open_account(self._name) as account:
                return account.store.state.trouble is None
        except FoldwiseError:
            return True

    def _tell(self, news: str) -> None:
        if news != self._news:
            self._news = news
            log.info("%s: %s", self._name, news)

    def _check_stop(self, stage: str, done: int, total: int) -> None:
        if self._stop.is_set():
            raise _Stopped


def _summary(outcome: Sorted) -> list[str]:
    counts = {
        "filed": len(outcome.filed),
        "lessons": outcome.synced.lessons,
        "corrections": outcome.synced.corrections,
        "unreadable": outcome.synced.unreadable,
    }
    line = ", ".join(f"{what} {count}" for what, count in counts.items() if count)
    return [*outcome.synced.notices, *filter(None, [line])]
