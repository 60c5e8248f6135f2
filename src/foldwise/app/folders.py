"""The person's folders: their modes and records, and what follows when they are renamed or deleted."""

from collections.abc import Container, Mapping
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.tidy import choices
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.protocol import Role
from foldwise.mailboxes.roles import comparable, role_of
from foldwise.store.journal import Outcome
from foldwise.store.profile import Mode, Profile


class FolderSummary(NamedTuple):
    name: str
    mode: Mode
    mode_learned: bool  # Foldwise chose the mode, from the person's habit.
    lessons: int
    filed: int
    confirmed: int
    corrected: int
    unseen: int


def own_folders(account: Account) -> list[str]:
    """Those that mail can be filed in."""
    profile = account.profile
    return [
        each.name
        for each in account.store.folders.all()
        if each.role == Role.OWN and not profile.is_tray((each.name,))
    ]


def trays(account: Account) -> list[str]:
    profile = account.profile
    return [folder.name for folder in account.store.folders.all() if profile.is_tray((folder.name,))]


def folder_records(account: Account) -> list[FolderSummary]:
    profile = account.profile
    lessons, outcomes = account.store.messages.lesson_counts(), account.store.journal.outcomes()
    return [
        FolderSummary(
            name,
            profile.mode_of(name),
            name in profile.read_first and name not in profile.modes,
            lessons[name],
            outcomes[name].total(),
            *(outcomes[name][outcome] for outcome in (Outcome.CONFIRMED, Outcome.CORRECTED, Outcome.UNSEEN)),
        )
        for name in sorted([*own_folders(account), *trays(account)])
    ]


def find_folder(account: Account, typed: str) -> str:
    """The name of one of the person's own folders, in whatever case they typed it."""
    name = exact_name(account, typed)
    if name not in own_folders(account):
        raise FoldwiseError(f"{name} is not one of your own folders, so mail is never filed there.")
    return name


def knows_folder(account: Account, typed: str) -> bool:
    return any(comparable(folder.name) == comparable(typed) for folder in account.store.folders.all())


def exact_name(account: Account, typed: str) -> str:
    from difflib import get_close_matches

    roles = {folder.name: folder.role for folder in account.store.folders.all()}
    alike = [typed] if typed in roles else [name for name in roles if comparable(name) == comparable(typed)]
    if len(alike) != 1:
        similar = alike or get_close_matches(typed, own_folders(account))
        advice = f"Did you mean {' or '.join(similar)}?" if similar else "Make it in your mail client first."
        raise FoldwiseError(f"Foldwise knows no folder {typed} in {account.name}. {advice}")
    return alike[0]


def set_mode(account: Account, folder: str, mode: Mode | str) -> str:
    """Gives the folder's exact name."""
    store, name, mode = account.store, exact_name(account, folder), _mode(mode)
    role, was_tray = store.folders.role_of(name), name in trays(account)
    if mode is Mode.TRAY:
        if role not in (Role.OWN, Role.ARCHIVE) or not account.profile.location:
            raise FoldwiseError(
                f"{name} cannot be a tray. Choose one of your own folders or labels, or Archive."
            )
    elif not was_tray and name not in store.state.swept:
        find_folder(account, name)
    with store.db.transaction():
        store.change_profile(lambda profile: profile._replace(modes=profile.modes | {name: mode}))
        if mode is not Mode.TRAY and name in store.state.swept:
            store.state.swept = [other for other in store.state.swept if other != name]
            change_role(account, name, Role.OWN)
        # An archive's old mail is not for the tray to take.
        elif was_tray != (mode is Mode.TRAY) and (was_tray or role == Role.OWN):
            change_role(account, name, Role(role or Role.OWN))
    return name


def create_folder(account: Account, name: str) -> None:
    """Only ever on the person's explicit request."""
    if role_of(name) is not Role.OWN:
        raise FoldwiseError(f"Mail is never filed in a folder called {name}. Choose another name.")
    with account.lock():
        account.mailbox.create_folder(name)
        add_folder(account, name, Role.OWN)


def add_folder(account: Account, name: str, role: Role) -> None:
    """It is new, or it has come back, and then so do its lessons. The mailbox is not touched."""
    store = account.store
    with store.db.transaction():
        if role is Role.OWN and store.folders.was_dropped(name):
            store.state.relearn = True
        store.folders.add(name, role)
        store.state.surveyed_at = 0


def change_role(account: Account, name: str, role: Role) -> None:
    """Its mail teaches anew at the next sync, as if it had always had that role."""
    store = account.store
    with store.db.transaction():
        store.folders.add(name, role)
        store.messages.start_over_in(name)
        store.state.relearn = True
        account.model.drop_folder(name)


def drop_special_folders(account: Account) -> None:
    """An earlier version took some for the person's own. This is for accounts with no mailbox to scan."""
    for folder in account.store.folders.all():
        if folder.role == Role.OWN and (role := role_of(folder.name)) is not Role.OWN:
            change_role(account, folder.name, role)


def rename_folders(account: Account, new: Mapping[str, str]) -> None:
    """The person renamed them: lessons, moves, rules and modes follow. The mailbox is not touched."""
    store = account.store
    with account.lock(), store.journal.together():
        for old, name in new.items():
            store.folders.rename(old, name)
            account.model.rename_folder(old, name)
        store.messages.rename_folders(new)
        store.journal.rename_folders(new)
        store.change_profile(
            lambda profile: profile._replace(modes=_without(profile.modes, set(new.values())))
        )
        hand_over(account, new)
        store.verdicts.clear()
        store.state.surveyed_at = 0


def hand_over(account: Account, new: Mapping[str, str]) -> None:
    """What the person chose for each folder holds for its `new` one from now on, whose own mode stays."""

    def renamed(name: str) -> str:
        return new.get(name, name)

    def follow(profile: Profile) -> Profile:
        return profile._replace(
            modes={renamed(name): mode for name, mode in profile.modes.items()}
            | _without(profile.modes, new),
            read_first=tuple(map(renamed, profile.read_first)),
            rules=tuple(rule._replace(folder=renamed(rule.folder)) for rule in profile.rules),
        )

    account.store.change_profile(follow)
    for old, name in new.items():
        choices.rename_folder(account, old, name)


def drop_folder(account: Account, name: str) -> None:
    """It has gone. Its lessons are kept, in case it comes back. The mailbox is not touched."""
    store = account.store
    with account.lock(), store.db.transaction():
        store.folders.drop(name)
        store.messages.drop_folder(name)
        store.revise()
        store.state.surveyed_at = 0
        account.model.drop_folder(name)


def _mode(word: str) -> Mode:
    try:
        return Mode(str(word).lower())
    except ValueError:
        raise FoldwiseError(f"{word!r} is not a mode; choose from {', '.join(Mode)}.") from None


def _without(modes: dict[str, Mode], names: Container[str]) -> dict[str, Mode]:
    return {folder: mode for folder, mode in modes.items() if folder not in names}
