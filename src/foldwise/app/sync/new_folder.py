"""A folder that the person names may have been made in their client a moment ago."""

from foldwise.app.accounts import Account
from foldwise.app.folders import knows_folder
from foldwise.app.sync import sync


def look_for_folder(account: Account, typed: str, now: float) -> None:
    if account.profile.location and not knows_folder(account, typed):
        sync(account, now)
