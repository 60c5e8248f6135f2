"""Kinds for an account that is sorted at delivery. It has no plan, and no folder is made for it."""

from collections.abc import Collection
from dataclasses import replace

from foldwise.app.accounts import Account
from foldwise.app.tidy.choices import AFTER_READ_ROWS, KIND_ROWS, choices_of, start_filing, stop_filing
from foldwise.app.tidy.pausing import resumed
from foldwise.errors import FoldwiseError

# Nothing is moved after delivery, so mail that is to be read first has no folder here.
DELIVERY_FOLDERS = tuple(row for row in KIND_ROWS if row not in AFTER_READ_ROWS)


def switch_kinds(account: Account, on: bool, now: float, *, by_default: bool = False) -> None:
    """Switching them on also resumes those that have paused."""
    if account.profile.location:
        raise FoldwiseError(f"{account.name} has a mailbox of its own. `foldwise tidy` files it by kind.")
    with account.store.db.transaction():
        choices = choices_of(account)
        folders = {row: row for row in DELIVERY_FOLDERS} | choices.folders
        choices = replace(choices, folders=folders, by_default=by_default)
        if on:
            start_filing(account, resumed(account, choices), now)
        else:
            stop_filing(account, choices)


def follow_default(account: Account, on: bool, now: float) -> None:
    """Unless kinds were switched for this very account."""
    choices = choices_of(account)
    if choices.filing != on and (choices.by_default or not choices.folders):
        switch_kinds(account, on, now, by_default=True)


def unknown_folders(account: Account, existing: Collection[str]) -> list[str]:
    """Those that kinds could use, but of which no event has told yet, since they are still empty."""
    choices = choices_of(account)
    wanted = choices.folders.values() if choices.filing else ()
    return [name for name in existing if name in wanted and account.store.folders.role_of(name) is None]
