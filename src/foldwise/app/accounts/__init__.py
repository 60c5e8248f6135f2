"""Adding, opening and removing accounts."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from numbers import Real
from pathlib import Path
from threading import RLock
from typing import Self

from foldwise.app.accounts.stored_sorter import Model
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.files import typed_path
from foldwise.mailboxes.protocol import Mailbox, Source
from foldwise.store import files
from foldwise.store.profile import Profile
from foldwise.store.store import Store, holds_account, roll_call

DEFAULT_BUDGET = 0.02
LARGEST_BUDGET = 0.5
DEFAULT_HISTORY = 50_000
NO_ACCOUNT_YET = "There is no account yet. Add one with `foldwise add NAME LOCATION`."
PATIENCE = 60.0  # Seconds to wait for another process.


class NoSuchAccount(FoldwiseError):
    def __init__(self, name: str) -> None:
        super().__init__(f"There is no account called {name}. `foldwise status` lists the accounts.")


class Account:
    """For one thread at a time. Any number of processes may have the same account open."""

    def __init__(self, name: str, *, read_only: bool = False) -> None:
        self.name = name
        self.directory = files.account_directory(name)
        self.store = Store(self.directory)
        self.model = Model(self.store)
        self._read_only = read_only
        self._mailbox: Mailbox | None = None
        self._opened_as: Profile | None = None  # As it was when `_mailbox` was opened.
        self._thread_lock = RLock()
        self._locked = False

    @property
    def profile(self) -> Profile:
        return self.store.profile()

    @property
    def mailbox(self) -> Mailbox:
        if self._mailbox is None:
            from foldwise.app.locations import open_mailbox

            self._opened_as = profile = self.profile
            self._mailbox = open_mailbox(
                profile.location, self.directory, read_only=self._read_only, allow_moves=profile.allow_moves
            )
        return self._mailbox

    @mailbox.setter
    def mailbox(self, mailbox: Mailbox) -> None:
        self._mailbox = mailbox

    @contextmanager
    def lock(self, patience: float | None = None) -> Iterator[None]:
        """Held while mail is scanned or moved. It can be taken again by whoever holds it."""
        with self._thread_lock:
            if self._locked:
                yield
                return
            if not self.store.db.path.exists():
                raise NoSuchAccount(self.name)
            with files.exclusive(self.directory, self.name, PATIENCE if patience is None else patience):
                if self.store.db.replaced():
                    self._reopen()
                elif self._opened_as and not self.profile.opens_like(self._opened_as):
                    self.disconnect()  # Another process has pointed the account elsewhere.
                self._locked = True
                try:
                    yield
                finally:
                    self._locked = False

    def disconnect(self) -> None:
        """The mailbox is opened again when it is next needed."""
        mailbox, self._mailbox, self._opened_as = self._mailbox, None, None
        if mailbox is not None:
            mailbox.close()

    def close(self) -> None:
        self.store.close()
        self.disconnect()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        with closing(self):
            if isinstance(error, ValueError | TypeError):  # A stored value may be the cause.
                self.store.check()

    def _reopen(self) -> None:
        """Another process rebuilt the account, or removed it and added it again."""
        self.close()
        self.store = Store(self.directory)
        self.model = Model(self.store)


def account_exists(name: str) -> bool:
    return holds_account(files.account_directory(name))


def create_account(
    name: str, location: str | Path = "", *, budget: float = DEFAULT_BUDGET, history: int = DEFAULT_HISTORY
) -> Account:
    """Learns nothing yet: the first `sync` does. Without a location, the account has no mailbox."""
    check_name(name)
    if not isinstance(history, int) or history < 1:
        raise FoldwiseError(f"`history` is a number of messages, not {history!r}.")
    if location:
        from foldwise.app.locations import canonical_location

        location = canonical_location(str(location))
    profile = Profile(name, str(location), _checked(budget), history, modes={})
    directory = files.account_directory(name)
    files.make_private_directory(directory)
    account = Account(name)
    try:
        account.store.establish(profile)
    except BaseException:
        account.close()
        raise
    return account


def open_account(name: str, *, read_only: bool = False) -> Account:
    """With `read_only`, an IMAP mailbox refuses every command that would change it."""
    check_name(name)
    if not account_exists(name):
        raise NoSuchAccount(name)
    account = Account(name, read_only=read_only)
    try:
        account.store.profile()  # A database that was emptied or deleted must not pass for a new one.
    except BaseException:
        account.close()
        raise
    return account


def account_names() -> list[str]:
    """Without those that are past repair: `account_faults` tells of them."""
    return sorted(profile.name for profile in roll_call().profiles)


def account_faults() -> list[str]:
    return roll_call().faults


def choose_names(name: str | None) -> list[str]:
    """The named account, or else every account."""
    if name is not None:
        if not account_exists(name):
            raise NoSuchAccount(name)
        return [name]
    if names := account_names():
        return names
    raise FoldwiseError("\n".join(account_faults()) or NO_ACCOUNT_YET)


def choose_name(name: str | None) -> str:
    """The named account, or else the only one."""
    names = choose_names(name)
    if len(names) > 1 or (name is None and account_faults()):
        raise FoldwiseError(f"Name one of the accounts: {', '.join(names)}.")
    return names[0]


def split_name(words: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    """The account that the first word names, or else the only one; and the other words."""
    if words and account_exists(words[0]):
        return words[0], words[1:]
    return choose_name(None), words


def remove_account(name: str) -> None:
    """Needs no working database, and does not touch the mail."""
    import shutil
    from tempfile import mkdtemp

    from foldwise.mailboxes.imap.credentials import forget_credentials

    directory = files.account_directory(choose_name(name))
    with files.exclusive(directory, name, PATIENCE), files.writing(directory):
        forget_credentials(directory)
        # Out of the way first, or a process that has the account open could write into it again.
        doomed = Path(mkdtemp(prefix="removed-", dir=directory.parent))
        directory.rename(doomed / directory.name)
        shutil.rmtree(doomed)


def set_budget(account: Account, budget: float) -> None:
    account.store.change_profile(lambda profile: profile._replace(budget=_checked(budget)))


def set_tray_budget(account: Account, budget: float) -> None:
    account.store.change_profile(lambda profile: profile._replace(tray_budget=_checked(budget)))


def allow_moves(account: Account, allowed: bool) -> None:
    """In a sync tool's copy of a server, which is safe only if no other device touches the mail."""
    account.store.change_profile(lambda profile: profile._replace(allow_moves=allowed))


def open_named_source(name_or_path: str) -> Source:
    """An account's mailbox, or mail on disk. Where a name could be both, write the path as ./name."""
    from foldwise.app.locations import open_mailbox
    from foldwise.mailboxes.local import open_source

    if account_exists(name_or_path):
        with open_account(name_or_path) as account:
            return open_mailbox(account.profile.location, account.directory, read_only=True)
    check_source(name_or_path)
    return open_source(name_or_path)


def check_source(name_or_path: str) -> None:
    on_disk = os.path.exists(typed_path(name_or_path))  # noqa: PTH110 (Path's own raises, before Python 3.14.)
    if not on_disk and not account_exists(name_or_path):
        raise FoldwiseError(f"{name_or_path} is no account, and no such file or directory exists.")


def check_name(name: str) -> None:
    if not isinstance(name, str) or not name.strip():
        raise FoldwiseError("An account needs a name.")


def _checked(budget: float) -> float:
    if not isinstance(budget, Real) or not 0 < float(budget) <= LARGEST_BUDGET:
        raise FoldwiseError(f"A budget is a share above 0, up to {LARGEST_BUDGET:.0%}.")
    return float(budget)
