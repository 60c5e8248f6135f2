"""What the person chose in `tidy`: which mail goes to which folder, and whether that is in force."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.kinds.kind import Kind
from foldwise.store.profile import Mode

DROPPED = ""  # In place of a row's folder.

# The plan's row for each kind that may move. A row is named for the folder that it proposes.
ROW_OF = {
    Kind.NEWSLETTER: "Newsletters",
    Kind.LIST: "Lists",
    Kind.PURCHASE: "Orders",
    Kind.PARCEL: "Orders",
    Kind.MONEY: "Money",
    Kind.TRAVEL: "Travel",
    Kind.SOCIAL: "Notifications",
    Kind.NOTICE: "Notifications",
}
KIND_ROWS = tuple(dict.fromkeys(ROW_OF.values()))
AFTER_READ_ROWS = frozenset({"Money", "Travel"})


class Edits(NamedTuple):
    """A row that is not named keeps the folder that it has, or that is proposed for it."""

    folders: Mapping[str, str] = {}  # By the row's key: a name as typed, or DROPPED.
    kept: frozenset[str] = frozenset()  # The keys of senders whose mail stays.


@dataclass(frozen=True)
class Choices:
    filing: bool = False  # New mail is filed by kind.
    folders: dict[str, str] = field(default_factory=dict)  # By the row's key: a folder, or DROPPED.
    kept: list[str] = field(default_factory=list)
    confirmed_at: float = 0  # When the filing began.
    by_default: bool = False  # The provider's default set these, and may change them.
    made_after_read: list[str] = field(default_factory=list)  # Folders that had no mode of their own.
    resumed_after: dict[str, int] = field(default_factory=dict)  # By kind. Earlier moves do not pause it.
    batches: list[int] = field(default_factory=list)  # Of the piles that were moved, oldest first.
    unfinished: bool = False  # The last pile was cut off, and the rest of it belongs in the same batch.
    undone: list[int] = field(default_factory=list)


def choices_of(account: Account) -> Choices:
    return Choices(**account.store.settings.get("tidy", {}))


def save_choices(account: Account, choices: Choices) -> None:
    with account.store.db.transaction():
        account.store.settings.set("tidy", asdict(choices))
        account.store.revise()


def start_filing(account: Account, choices: Choices, now: float) -> None:
    """The folders of Money and Travel become after-read, unless the person has given them a mode."""
    with account.store.db.transaction():
        modes = account.profile.modes
        slow = sorted(after_read_folders(choices.folders) - modes.keys())
        _set_modes(account, modes | dict.fromkeys(slow, Mode.AFTER_READ))
        made = [*choices.made_after_read, *slow]
        since = choices.confirmed_at if choices.filing else now
        save_choices(account, replace(choices, filing=True, confirmed_at=since, made_after_read=made))


def stop_filing(account: Account, choices: Choices) -> None:
    """The folders' names and the senders to keep are remembered for another time."""
    with account.store.db.transaction():
        ours = {(folder, Mode.AFTER_READ) for folder in choices.made_after_read}
        _set_modes(account, dict(each for each in account.profile.modes.items() if each not in ours))
        save_choices(account, replace(choices, filing=False, unfinished=False, made_after_read=[]))


def after_read_folders(folders: Mapping[str, str]) -> set[str]:
    return {folder for row in AFTER_READ_ROWS if (folder := folders.get(row))}


def batch_undone(account: Account, batch: int) -> bool:
    """Undoing a pile also stops the filing. Tells whether the batch was a pile."""
    with account.store.db.transaction():
        choices = choices_of(account)
        if batch in choices.batches:
            standing = [other for other in choices.batches if other != batch]
            stop_filing(account, replace(choices, batches=standing, undone=[*choices.undone, batch]))
        return batch in choices.batches


def rename_folder(account: Account, old: str, new: str) -> None:
    choices = choices_of(account)
    if old in (*choices.folders.values(), *choices.made_after_read):
        folders = {row: new if folder == old else folder for row, folder in choices.folders.items()}
        made = [new if folder == old else folder for folder in choices.made_after_read]
        save_choices(account, replace(choices, folders=folders, made_after_read=made))


def _set_modes(account: Account, modes: dict[str, Mode]) -> None:
    account.store.change_profile(lambda profile: profile._replace(modes=modes))
