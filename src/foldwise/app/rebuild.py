"""Learning an account again. The record of who moved what is kept."""

from typing import NamedTuple

from foldwise.app.accounts import PATIENCE, choose_name, open_account
from foldwise.app.sync import Synced, sync
from foldwise.progress import Report, quiet
from foldwise.store.files import account_directory, exclusive
from foldwise.store.store import repair


class Rebuilt(NamedTuple):
    synced: Synced | None  # None for an account without a mailbox.
    recovered: bool  # The database was damaged, and was made anew from the copies.


def rebuild(name: str, now: float, report: Report = quiet) -> Rebuilt:
    """Reads all the mail again. Lessons of mail that has since been archived or deleted stand."""
    with exclusive(account_directory(choose_name(name)), name, PATIENCE):
        recovered = repair(account_directory(name))
    with open_account(name, read_only=True) as account, account.lock():
        if not account.profile.location:
            account.model.relearn(report)
            return Rebuilt(None, recovered)
        with account.store.db.transaction():
            account.store.state.reread = True
            account.store.state.vanished_at = 0  # Whatever is missing, the person knows of it.
        return Rebuilt(sync(account, now, report), recovered)
