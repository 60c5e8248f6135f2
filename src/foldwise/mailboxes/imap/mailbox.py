"""An IMAP account as a `Mailbox`."""

import socket
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from foldwise.mailboxes.imap import moving
from foldwise.mailboxes.imap.connection import Connection
from foldwise.mailboxes.imap.credentials import Credentials
from foldwise.mailboxes.imap.errors import ConnectionLost, Refused, Stalled
from foldwise.mailboxes.imap.fetching import fetch_batch
from foldwise.mailboxes.imap.listing import Known, list_entries
from foldwise.mailboxes.imap.names import INBOX, FolderNames, Remote
from foldwise.mailboxes.imap.providers import provider_at
from foldwise.mailboxes.imap.replies import Status
from foldwise.mailboxes.imap.session import Answer, Session
from foldwise.mailboxes.imap.virtual import VirtualNamespaces
from foldwise.mailboxes.imap.waiting import Lookout
from foldwise.mailboxes.protocol import (
    Entry,
    Fetched,
    Folder,
    FolderMissing,
    FolderUnavailable,
    MoveRefused,
    Role,
)

BATCH = 100  # Keeps a command well under 8 KB (RFC 7162, 4), and its answer under 13 MB.
RELIST_SECONDS = 900
WATCHED = (Role.OWN, Role.ARCHIVE, Role.JUNK)  # Where a correction starts or ends.


def open_imap(
    directory: Path, *, read_only: bool = False, signed_in: Credentials | None = None
) -> "ImapMailbox":
    """`directory` holds the credentials, unless they are given. It connects when something is asked."""
    return ImapMailbox(Session(directory, signed_in), read_only=read_only)


class ImapMailbox:
    def __init__(self, session: Session, *, read_only: bool) -> None:
        self._session = session
        self._read_only = read_only  # EXAMINE is no guard: Dovecot 2.3 carries out a MOVE after it.
        self._remotes: dict[str, Remote] = {}
        self._known: dict[str, Known | None] = {}
        self._virtual = VirtualNamespaces()
        self._lookout = Lookout()
        self._inbox_next_uid: int | None = None  # As of the last listing.

    def folders(self) -> list[Folder]:
        return self._session.read(self._survey)

    def entries(self, folder: str) -> list[Entry]:
        def list_folder(connection: Connection) -> list[Entry]:
            opened = connection.open(wire_name)
            entries, self._known[folder] = list_entries(connection, opened, self._known.get(folder))
            if wire_name == INBOX:
                self._inbox_next_uid = opened.next_uid
            return entries

        wire_name = self._wire_name(folder)
        self._session.allowance.check_bytes()
        return self._read_folder(folder, list_folder)

    def fault_in(self, folder: str) -> str | None:
        """Why the folder cannot be opened, if it cannot."""
        try:
            self._read_folder(folder, lambda connection: connection.open(self._wire_name(folder)))
        except FolderMissing as error:
            return str(error)
        return None

    def fetch(self, folder: str, keys: Sequence[str]) -> Iterator[Fetched]:
        try:
            for start in range(0, len(keys), BATCH):
                yield from fetch_batch(self._session, self._wire_name(folder), keys[start : start + BATCH])
        except FolderMissing:
            return  # Its messages have gone with it.
        except Refused:
            if folder == INBOX:  # Any other folder can wait, and must not stop the account.
                raise

    def locate(self, folder: str, key: str) -> str:
        return f"{folder}, UID {key.partition(':')[2]}"

    def close(self) -> None:
        self._session.close()

    def obstacle(self) -> str | None:
        return moving.obstacle(self._session.connect())

    def move_many(self, folder: str, keys: Sequence[str], target: str) -> moving.Outcomes:
        self._check_writable()
        source_name, target_name = self._wire_name(folder), self._wire_name(target)
        with self._expecting(target, folder):
            return moving.move_many(self._session, source_name, keys, target_name)

    def finish_move(self, folder: str, key: str, target: str, copy: str) -> None:
        self._check_writable()
        source_name, target_name = self._wire_name(folder), self._wire_name(target)
        with self._expecting(target, folder), self._session.once() as connection:
            moving.finish(connection, source_name, key, target_name, copy)

    def create_folder(self, name: str) -> None:
        self._check_writable()
        names, _ = self._session.read(self._list)
        if name not in names.folders:
            with self._session.once() as connection:
                connection.create(names.wire_name_for_new(name))

    def deliver(self, raw: bytes) -> None:
        self._check_writable()
        with self._session.once() as connection:
            connection.append(INBOX, raw)

    def await_mail(self, seconds: float, interrupt: socket.socket) -> bool:
        """Whether mail has come or gone since the last sync. A server that is slowing us gets longer."""
        with self._session.once() as connection:
            # IDLE says nothing of mail that came before the folder was opened.
            listed, self._inbox_next_uid = self._inbox_next_uid, connection.open(INBOX).next_uid
            return listed != self._inbox_next_uid or self._lookout.wait(connection, seconds, interrupt)

    def _read_folder(self, folder: str, question: Callable[[Connection], Answer]) -> Answer:
        """One folder that fails must not stop the account, unless it is the inbox."""
        self._session.connect()
        try:
            with self._expecting(folder):
                return self._session.read(question)
        except Refused as refusal:
            if folder == INBOX:
                raise Refused(f"Cannot read the inbox. {refusal}") from None
            raise FolderUnavailable(folder, str(refusal)) from None
        except ConnectionLost as loss:
            if folder == INBOX or isinstance(loss, Stalled):
                raise
            self._session.read(self._list)  # A damaged folder can end the session, but so can an outage.
            raise FolderUnavailable(folder, str(loss)) from None

    def _list(self, connection: Connection) -> tuple[FolderNames, dict[str, Status]]:
        connection.leave_folder()
        listed, statuses = connection.list_folders()
        views = [*provider_at(connection.host).not_mail, *self._virtual.parents(connection, listed)]
        names = FolderNames(listed, connection.namespaces, views, proton=connection.is_proton)
        self._remotes = names.folders
        return names, statuses

    def _survey(self, connection: Connection) -> list[Folder]:
        names, statuses = self._list(connection)
        folders, watched = [], {}
        for name, (wire_name, role) in names.folders.items():
            status = statuses.get(wire_name, {})
            if not status and role is not Role.VIEW:
                with suppress(Refused):  # Its entries are then asked for, which tells what is wrong.
                    status = connection.status(wire_name)
            if status and role in WATCHED:
                watched[wire_name] = status
            folders.append(Folder(name, role, _version(status, role)))
        self._lookout.note(watched)
        self._known = {name: known for name, known in self._known.items() if name in names.folders}
        return folders

    def _wire_name(self, folder: str) -> str:
        if folder not in self._remotes:
            self._session.read(self._list)
        if folder not in self._remotes:
            raise FolderMissing(folder)
        return self._remotes[folder].wire_name

    @contextmanager
    def _expecting(self, *folders: str) -> Iterator[None]:
        """Servers word "no such folder" as they please, so a refusal is checked against a new list."""
        try:
            yield
        except (Refused, MoveRefused):
            self._session.read(self._list)
            for folder in folders:
                if folder not in self._remotes:
                    raise FolderMissing(folder) from None
            raise

    def _check_writable(self) -> None:
        if self._read_only:
            raise MoveRefused("The mailbox was opened for reading only.")


def _version(status: Status, role: Role) -> str | None:
    if status.get("HIGHESTMODSEQ"):
        return str(sorted(status.items()))
    if role is Role.INBOX or not {"UIDVALIDITY", "UIDNEXT", "MESSAGES"} <= status.keys():
        return None
    # Counts show mail that came, left or was read, but not a flag or a deletion mark: look now and then.
    return f"{sorted(status.items())} {int(time.time() // RELIST_SECONDS)}"
