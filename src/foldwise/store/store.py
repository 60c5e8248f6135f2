"""All that is remembered of one account, in a folder of its own."""

from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from foldwise.errors import FoldwiseError
from foldwise.sorting.decision import Teacher
from foldwise.store.contacts import Contacts
from foldwise.store.database import Damaged, Database
from foldwise.store.features import StoredFeatures
from foldwise.store.files import StoreError, account_directory, accounts_directory, reading, writing
from foldwise.store.folders import Folders
from foldwise.store.journal import Journal
from foldwise.store.messages import Messages
from foldwise.store.places import Places
from foldwise.store.profile import Profile
from foldwise.store.settings import Settings, Values, read_copy
from foldwise.store.state import State
from foldwise.store.steps import Steps
from foldwise.store.verdicts import Knowledge, Verdicts

DATABASE = "state.sqlite"
SETTINGS_COPY = "settings.json"
JOURNAL_COPY = "moves.jsonl"
JSON_COLUMNS = (
    ("settings", "value"),
    ("state", "value"),
    ("messages", "folders"),
    ("messages", "lesson"),
    ("verdicts", "candidates"),
    ("steps", "details"),
)


class Store:
    def __init__(self, directory: Path) -> None:
        self.db = Database(directory / DATABASE)
        self.settings = Settings(self.db, directory / SETTINGS_COPY)
        self.state = State(self.db, "state")
        self.folders = Folders(self.db)
        self.places = Places(self.db)
        self.messages = Messages(self.db)
        self.contacts = Contacts(self.db)
        self.features = StoredFeatures(self.db)
        self.verdicts = Verdicts(self.db, self.messages)
        self.journal = Journal(self.db, directory / JOURNAL_COPY)
        self.steps = Steps(self.db)

    def profile(self) -> Profile:
        try:
            return Profile.from_json(self.settings.get("profile"))
        except (ValueError, KeyError, TypeError) as error:
            raise Damaged(self.db.path) from error

    def check(self) -> None:
        """Raises `Damaged`. SQLite checks its own structure, but not what the values say."""
        self.db.check()
        self.features.check()
        self.profile()
        for table, column in JSON_COLUMNS:
            if self.db.value(f"SELECT 1 FROM {table} WHERE {column} NOT NULL AND NOT json_valid({column})"):
                raise Damaged(self.db.path)
        for table in ("state", "folders", "places", "messages", "verdicts"):
            self.db.rows(f"SELECT * FROM {table}")  # Only reading it finds text that is not UTF-8.
        try:
            self.journal.moves()
            for (teacher,) in self.db.rows("SELECT DISTINCT teacher FROM messages WHERE teacher NOT NULL"):
                Teacher(teacher)
        except ValueError as error:
            raise Damaged(self.db.path) from error

    def establish(self, profile: Profile) -> None:
        """Makes the account exist. One that has only lost the copy of its settings keeps its own profile."""
        with self.db.transaction():
            if self.settings.get("profile") is None:
                Values(self.db, "settings").set("profile", profile._asdict())
            elif holds_account(self.db.path.parent):
                raise FoldwiseError(f"There is already an account called {profile.name}.")
        self.set_profile(self.profile())  # The copy comes last: a failed commit must not leave one.

    def set_profile(self, profile: Profile) -> None:
        with self.db.transaction():
            self.settings.set("profile", profile._asdict())
            self.revise()

    def change_profile(self, change: Callable[[Profile], Profile]) -> None:
        with self.db.transaction():
            before = self.profile()
            if (after := change(before)) != before:
                self.set_profile(after)

    def revise(self) -> None:
        """Mail that was left in the inbox gets another look."""
        with self.db.transaction():
            self.state.revision += 1

    def knowledge(self) -> Knowledge:
        return Knowledge(self.state.revision, self.state.taught)

    def close(self) -> None:
        self.db.close()


def holds_account(directory: Path) -> bool:
    """The settings are written last, so an account is either whole or absent."""
    with reading(directory):
        return (directory / SETTINGS_COPY).exists()


class Roll(NamedTuple):
    profiles: list[Profile]
    faults: list[str]  # One for each account that cannot even tell its name.


def roll_call() -> Roll:
    """Every account. It reads the copies first, so that a damaged database hides none."""
    root, roll = accounts_directory(), Roll([], [])
    with reading(root):
        directories = sorted(root.iterdir()) if root.exists() else []
    for directory in directories:
        try:
            if holds_account(directory):
                roll.profiles.append(_stored_profile(directory))
        except StoreError as fault:
            roll.faults.append(str(fault))
    return roll


def _stored_profile(directory: Path) -> Profile:
    if copied := _copied_settings(directory):
        return Profile.from_json(copied["profile"])
    try:
        with closing(Store(directory)) as store:
            return store.profile()
    except Damaged as error:
        raise _past_repair(directory) from error


def _copied_settings(directory: Path) -> dict[str, Any] | None:
    """None if the copy is damaged, or was edited into another account's."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        copied = read_copy(directory / SETTINGS_COPY)
        if account_directory(Profile.from_json(copied["profile"]).name) == directory:
            return copied
    return None


def _past_repair(directory: Path) -> StoreError:
    return StoreError(
        f"Both the database and the settings in {directory} are damaged. No mail was harmed;"
        " remove that account and add it again."
    )


def repair(directory: Path) -> bool:
    """Sets a damaged database aside, and starts a new one from the copies. Tells whether it had to."""
    try:
        with closing(Store(directory)) as store:
            store.check()
            store.set_profile(store.profile())  # Mends the copy, should that be what is damaged.
    except Damaged:
        copied = _copied_settings(directory)
        if copied is None:
            raise _past_repair(directory) from None
    else:
        return False
    with writing(directory):
        for suffix in ("-wal", "-shm"):
            (directory / f"{DATABASE}{suffix}").unlink(missing_ok=True)
        (directory / DATABASE).replace(directory / "damaged.sqlite")
    with closing(Store(directory)) as store, store.db.transaction():
        store.journal.recover()
        store.settings.recover(copied)
    return True
