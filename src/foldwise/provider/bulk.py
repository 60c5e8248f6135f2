"""Learning many users' existing mail, on this machine or on a cluster. The mail is only read."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.retention import forget_old_mail
from foldwise.app.sync import sync
from foldwise.errors import FoldwiseError
from foldwise.forecasting.workers import Workers
from foldwise.mailboxes.maildir import Maildir
from foldwise.mailboxes.maildir_folders import MaildirFolders
from foldwise.mailboxes.protocol import Folder, Role
from foldwise.mailboxes.roles import role_of
from foldwise.provider.cache import open_or_create
from foldwise.provider.setup_errors import trying_to
from foldwise.provider.users import User
from foldwise.store.files import accounts_directory, make_private_directory

if TYPE_CHECKING:
    from foldwise.app.outlook.event_table import By

FEWEST_PARTS = 64
LARGEST_PART = 50  # Users. A part's arrivals are in memory together.

_home_in_use = threading.Lock()


class Learned(NamedTuple):
    users: int
    messages: int
    unreadable: int
    failures: dict[str, str]  # By user.


class _Job(NamedTuple):
    marker: Path  # A file among the accounts. A worker that cannot see it has another disk.
    now: float
    budget: float
    events: Path | None
    by: "By"


class _ServedMaildir(Maildir):
    """The server may have said that a folder is the trash, say, whatever its name is."""

    def __init__(self, path: Path, account: Account) -> None:
        super().__init__(path)
        folders = account.store.folders.all()
        self._roles = {folder.name: Role(folder.role) for folder in folders if folder.role != Role.OWN}

    def folders(self) -> list[Folder]:
        return [replace(each, role=self._roles.get(each.name, each.role)) for each in super().folders()]


def learn_users(
    users: Sequence[User],
    workers: Workers,
    now: float,
    *,
    budget: float,
    events: Path | None = None,
    by: "By" = "folder",
) -> Learned:
    """With `events`, that folder gets every arrival, in one Parquet file for each part of the users."""
    if events and events.exists() and any(events.iterdir()):
        raise FoldwiseError(f"{events} is not empty. Name a new folder for the events.")
    size = max(1, min(len(users) // FEWEST_PARTS, LARGEST_PART))
    parts = list(enumerate(users[start : start + size] for start in range(0, len(users), size)))
    make_private_directory(accounts := accounts_directory())
    with ExitStack() as stack:
        with trying_to(f"write to {accounts}"):
            marker = stack.enter_context(NamedTemporaryFile(dir=accounts, prefix=".learning-"))
        draft = None
        if events:
            from foldwise.forecasting.tables.writing import replacing

            draft = stack.enter_context(replacing(events.absolute()))
            draft.mkdir(0o700)
        job = _Job(Path(marker.name), now, budget, draft, by)
        return _total(list(workers.map("Learning users", partial(_learn_part, job), parts)))


def _learn_part(job: _Job, part: tuple[int, Sequence[User]]) -> Learned:
    number, users = part
    if not job.marker.exists() or (job.events and not job.events.exists()):
        raise FoldwiseError(f"Every worker must see {job.marker.parent}, and any --events, at the same path.")
    learned, names = [], []
    with _home(job.marker.parent.parent):
        for user in users:
            try:
                path = _maildir_of(user)
                with open_or_create(user.name, job.budget) as account:
                    account.mailbox = _ServedMaildir(path, account)
                    synced = sync(account, job.now)
                    forget_old_mail(account, job.now)
                    account.model.save_if_due()
                    account.store.features.compress()
                learned.append(Learned(1, synced.read, synced.unreadable, {}))
                names.append(user.name)
            except (FoldwiseError, OSError) as error:
                learned.append(Learned(0, 0, 0, {user.name: str(error)}))
        if job.events and names:
            from foldwise.app.outlook.event_table import write_events

            write_events(names, job.by, job.events / f"part-{number:06}.parquet")
    return _total(learned)


def _maildir_of(user: User) -> Path:
    path = Path(user.location)
    folders = MaildirFolders(path).paths if path.is_dir() else {}
    if not folders:
        raise FoldwiseError(f"{path} is not a Maildir that can be read.")
    # Seen from the home folder, every folder would get a name that Dovecot does not know.
    if Role.INBOX not in map(role_of, folders):
        raise FoldwiseError(f"{path} has no inbox. Is the Maildir {min(folders.values())}?")
    return path


@contextmanager
def _home(home: Path) -> Iterator[None]:
    """A worker keeps accounts where the job says, and may have jobs for several shards at once."""
    with _home_in_use:
        before = os.environ.get("FOLDWISE_HOME", "")
        os.environ["FOLDWISE_HOME"] = str(home)
        try:
            yield
        finally:
            os.environ["FOLDWISE_HOME"] = before


def _total(parts: list[Learned]) -> Learned:
    return Learned(
        sum(part.users for part in parts),
        sum(part.messages for part in parts),
        sum(part.unreadable for part in parts),
        {name: trouble for part in parts for name, trouble in part.failures.items()},
    )
