"""Adding an account, signing in to it afresh, or following its mailbox to another place."""

from contextlib import closing
from pathlib import Path

from foldwise.app.accounts import Account, account_exists, check_name, create_account, open_account
from foldwise.app.locations import open_mailbox
from foldwise.app.sync.restamped import sample_known
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.imap.credentials import Credentials, forget_credentials, save_credentials
from foldwise.mailboxes.protocol import Role, Source
from foldwise.store.files import account_directory, make_private_directory
from foldwise.store.store import roll_call


def check_addition(name: str, location: str) -> None:
    """Two accounts on one mailbox would learn each other's guesses."""
    check_name(name)
    for other in roll_call().profiles:
        if other.name != name and other.location == location:
            raise FoldwiseError(f"That mailbox is already the account {other.name}.")
        if other.name == name and not other.location:
            raise FoldwiseError(f"{name} is already an account, whose mail is sorted at delivery.")


def add_account(name: str, location: str, credentials: Credentials | None, history: int) -> str | None:
    """Gives the account's former location, if it had another. The next `sync` reads the mail."""
    directory = account_directory(name)
    if not account_exists(name):
        make_private_directory(directory)
        _keep(directory, credentials)
        create_account(name, location, history=history).close()
    with open_account(name) as account:
        former = account.profile.location
        if former == location:
            _keep(directory, credentials)
            return None
        _relocate(account, location, credentials)
        return former


def _relocate(account: Account, location: str, credentials: Credentials | None) -> None:
    store = account.store
    with account.lock():
        with closing(open_mailbox(location, account.directory, read_only=True, signed_in=credentials)) as new:
            _check_same_mail(account, new)
        # First, since a key from the old place could name another message in the new one.
        with store.db.transaction():
            store.places.forget_names()
        _keep(account.directory, credentials)
        store.change_profile(lambda profile: profile._replace(location=location, allow_moves=False))


def _check_same_mail(account: Account, mailbox: Source) -> None:
    """In another mailbox, or a copy that has barely begun, every folder would seem to have been deleted."""
    expected = account.store.messages.count_folders()
    found = sum(
        any(sample_known(account.store, mailbox, folder.name).values())
        for folder in mailbox.folders()
        if folder.role is not Role.VIEW
    )
    if 2 * found < expected:
        raise FoldwiseError(
            f"{account.name} is the account for {account.profile.location}, and most of its mail is not at"
            " the new place, so nothing was changed. If the mail is still being copied, try again later."
            " For another mailbox, choose another name."
        )


def _keep(directory: Path, credentials: Credentials | None) -> None:
    if credentials:
        save_credentials(directory, credentials)
    else:
        forget_credentials(directory)
