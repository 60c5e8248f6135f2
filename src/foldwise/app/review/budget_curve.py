"""What each budget would mean for an account."""

from typing import TYPE_CHECKING

from foldwise.app.accounts import Account
from foldwise.store.profile import Mode

if TYPE_CHECKING:
    from foldwise.sorting.guess_record import CurvePoint


def budget_curve(account: Account) -> "list[CurvePoint]":
    """As `sort` would act: nothing goes to a folder whose mode forbids it."""
    modes = account.profile.modes
    held = [folder for folder, mode in modes.items() if mode not in (Mode.AUTO, Mode.AFTER_READ)]
    return account.model.sorter().curve(held)
