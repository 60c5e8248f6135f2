"""A thread with an open account of its own, so that one slow thing holds up nothing else."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from foldwise.app.accounts import Account, account_exists, open_account
from foldwise.store.review import fingerprint

T = TypeVar("T")

FRESH_SECONDS = 600  # Time alone changes a result, too.


class Worker:
    """Unlike an executor's thread, it does not keep the process alive while a dead server times out."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._account: Account | None = None
        self._queue: SimpleQueue[tuple[Callable[[Account], Any], Future[Any]] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def submit(self, work: Callable[[Account], T]) -> Future[T]:
        future: Future[T] = Future()
        self._queue.put((work, future))
        return future

    def stop(self) -> None:
        self._queue.put(None)

    def join(self, seconds: float) -> None:
        self._thread.join(seconds)

    def _run(self) -> None:
        while task := self._queue.get():
            work, future = task
            if not future.set_running_or_notify_cancel():
                continue
            try:
                future.set_result(work(self._opened()))
            except Exception as error:
                future.set_exception(error)
        self._close_account()

    def _opened(self) -> Account:
        """Another process may have removed or rebuilt the account."""
        if self._account and (not account_exists(self._name) or self._account.store.db.replaced()):
            self._close_account()
        self._account = self._account or open_account(self._name)
        return self._account

    def _close_account(self) -> None:
        if self._account:
            self._account.close()
        self._account = None


class Slow(Generic[T]):
    """Too slow to work out for each request. A view shows the last result while the next is made."""

    def __init__(self, worker: Worker, work: Callable[[Account], T]) -> None:
        self._worker, self._work = worker, work
        self.latest: T | None = None
        self.runs = 0  # That have ended.
        self._future: Future[None] | None = None
        self._fresh_until = 0.0
        self._made_from: object = None

    def spoil(self) -> None:
        self._fresh_until = 0

    def forget(self) -> None:
        """For a result that would mislead until the next is ready."""
        self.latest = None
        self.spoil()

    def follow(self, account: Account) -> None:
        """Spoils the result if the account has changed since it was made, in whatever process."""
        if fingerprint(account.store) != self._made_from:
            self.spoil()

    def renew(self) -> Future[None]:
        """Starts the work, unless the last result is fresh."""
        if not self._future or (self._future.done() and time.time() > self._fresh_until):
            self._future = self._worker.submit(self._run)
            self._future.add_done_callback(self._count)
        return self._future

    def _run(self, account: Account) -> None:
        self._made_from, self._fresh_until = fingerprint(account.store), time.time() + FRESH_SECONDS
        self.latest = self._work(account)

    def _count(self, _: Future[None]) -> None:
        self.runs += 1
