"""An account's health and record, from the store alone."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.mailboxes.protocol import MailboxError
from foldwise.store.files import StoreError
from foldwise.store.journal import Outcome
from foldwise.store.places import SKIPPED, UNREADABLE


class Status(NamedTuple):
    name: str
    location: str
    budget: float
    synced_at: float | None  # When the last good sync started.
    trouble: str | None  # Why the last sync or sort failed.
    obstacle: str | None  # Why Foldwise can only suggest.
    learning: bool  # The first learning has not finished.
    messages: int
    unreadable: int
    skipped: int  # Older than the history that was read.
    filed: int
    confirmed: int
    corrected: int
    undone: int
    unseen: int


def account_status(account: Account) -> Status:
    store, profile = account.store, account.profile
    outcomes: Counter[Outcome] = sum(store.journal.outcomes().values(), Counter())
    synced_at = store.state.synced_at
    return Status(
        account.name,
        profile.location,
        profile.budget,
        synced_at,
        store.state.trouble,
        store.state.obstacle,
        bool(profile.location and (synced_at is None or store.state.relearn)),
        store.messages.count(),
        store.places.count(UNREADABLE),
        store.places.count(SKIPPED),
        outcomes.total(),
        outcomes[Outcome.CONFIRMED],
        outcomes[Outcome.CORRECTED],
        outcomes[Outcome.UNDONE],
        outcomes[Outcome.UNSEEN],
    )


def record_trouble(account: Account, trouble: str | None) -> None:
    with suppress(StoreError):  # The trouble itself matters more than the failure to write it down.
        account.store.state.trouble = trouble


@contextmanager
def recording_trouble(account: Account) -> Iterator[None]:
    try:
        yield
    except MailboxError as error:
        record_trouble(account, str(error))
        raise
