"""An account's health and record, from the store alone."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.folders import trays
from foldwise.app.tidy.choices import choices_of
from foldwise.app.tidy.pausing import pause_notices
from foldwise.mailboxes.protocol import MailboxError, Role
from foldwise.mailboxes.roles import role_of
from foldwise.sorting.holdback import Holdback
from foldwise.store.files import StoreError
from foldwise.store.journal import Outcome
from foldwise.store.places import SKIPPED, UNREADABLE
from foldwise.store.store import Store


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
    discarded: int  # Filed into Trash or Junk, which were once taken for the person's own folders.
    trays: list[str]
    tray_budget: float
    in_tray: int
    pauses: list[str]  # About kinds whose filing has stopped.
    holdback: Holdback | None  # The largest cause of little filing.


def account_status(account: Account) -> Status:
    store, profile = account.store, account.profile
    by_target = store.journal.outcomes()
    outcomes: Counter[Outcome] = sum(by_target.values(), Counter())
    synced_at = store.state.synced_at
    return Status(
        account.name,
        profile.location,
        profile.budget,
        synced_at,
        store.state.trouble,
        store.state.obstacle,
        bool(profile.location and (synced_at is None or not store.steps.snapshot_step())),
        store.messages.count(),
        store.places.count(UNREADABLE),
        store.places.count(SKIPPED),
        outcomes.total(),
        outcomes[Outcome.CONFIRMED],
        outcomes[Outcome.CORRECTED],
        outcomes[Outcome.UNDONE],
        outcomes[Outcome.UNSEEN],
        sum(
            each.total() - each[Outcome.UNDONE]
            for target, each in by_target.items()
            if _discards(store, target)
        ),
        trays(account),
        profile.tray_budget,
        store.messages.count_in_tray(),
        pause_notices(account),
        _holdback(account),
    )


def _holdback(account: Account) -> Holdback | None:
    """None once the person has taken the step that it advises."""
    cause = account.store.state.holdback
    if not cause or choices_of(account).filing or (cause == Holdback.UNCLEAR_FOLDERS and trays(account)):
        return None
    return Holdback(cause)


def _discards(store: Store, folder: str) -> bool:
    return not {store.folders.role_of(folder), role_of(folder)}.isdisjoint((Role.TRASH, Role.JUNK))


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
