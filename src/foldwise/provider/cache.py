"""The accounts that are open, with their models in memory. Those unused for longest make way."""

import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from foldwise.app.accounts import Account, account_exists, create_account, open_account
from foldwise.app.folders import drop_special_folders
from foldwise.app.tidy.delivery import follow_default
from foldwise.provider.events import Refused

MEGABYTE = 1 << 20
PAGE_CACHE_KB = 64
# An account's memory, from its stored model's size. bench.provider.daemon shows how close it is.
OPEN_ACCOUNT_BYTES = MEGABYTE // 2
BYTES_PER_STORED_BYTE = 2


def open_or_create(name: str, budget: float) -> Account:
    account = open_account(name) if account_exists(name) else create_account(name, budget=budget)
    if location := account.profile.location:
        account.close()
        raise Refused(f"The account {name} was added for {location}, and learns from there.")
    return account


def _mend(account: Account) -> None:
    """What an upgrade asks for, before the first decision. It raises `Busy` rather than decide without."""
    if not account.profile.location:
        drop_special_folders(account)
        if account.store.state.relearn:
            with account.lock(patience=0):
                account.model.relearn_if_due()


class _Resident(NamedTuple):
    account: Account
    size: int = 0


class AccountCache:
    """For several threads, each with another account. One that is in use is never closed."""

    def __init__(self, memory: int, most_open: int, budget: float, *, kinds: bool = False) -> None:
        """`budget` is for new accounts, and `kinds` for all that have not been switched on or off."""
        self.memory, self._most_open, self._budget, self._kinds = memory, most_open, budget, kinds
        self.size = self.loads = 0
        self._idle: OrderedDict[str, _Resident] = OrderedDict()
        self._guard = threading.Lock()

    def __len__(self) -> int:
        return len(self._idle)

    def __contains__(self, name: str) -> bool:
        return name in self._idle

    @contextmanager
    def use(self, name: str, *, create: bool = False) -> Iterator[Account]:
        resident = self._take(name) or self._open(name, create)
        try:
            if not resident.account.profile.location:
                follow_default(resident.account, self._kinds, time.time())
            yield resident.account
            stored = resident.account.store.steps.snapshot_size()
        except BaseException:
            resident.account.close()
            raise
        self._put(name, resident._replace(size=OPEN_ACCOUNT_BYTES + BYTES_PER_STORED_BYTE * stored))

    def drop(self, name: str) -> None:
        if resident := self._take(name):
            resident.account.close()

    def close(self) -> None:
        for name in list(self._idle):
            self.drop(name)

    def _take(self, name: str) -> _Resident | None:
        with self._guard:
            resident = self._idle.pop(name, None)
            if resident is None:
                return None
            self.size -= resident.size
        with suppress(OSError):
            if not resident.account.store.db.replaced():
                return resident
        resident.account.close()  # `foldwise remove` or `rebuild` has taken its database away.
        return None

    def _open(self, name: str, create: bool) -> _Resident:
        account = open_or_create(name, self._budget) if create else open_account(name)
        try:
            account.store.db.limit_cache(PAGE_CACHE_KB)
            _mend(account)
        except BaseException:
            account.close()
            raise
        with self._guard:
            self.loads += 1
        return _Resident(account)

    def _put(self, name: str, resident: _Resident) -> None:
        leaving = []
        with self._guard:
            self._idle[name] = resident
            self.size += resident.size
            while self.size > self.memory or len(self._idle) > self._most_open:
                leaving.append(self._idle.popitem(last=False)[1])
                self.size -= leaving[-1].size
        for each in leaving:
            each.account.close()
