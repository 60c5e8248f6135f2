"""What every mailbox offers. There is no verb that deletes mail, sets a flag or alters a message."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Protocol

from foldwise.errors import FoldwiseError


class Role(StrEnum):
    INBOX = "inbox"
    OWN = "own"  # One of the person's folders: the only kind that is a destination.
    SENT = "sent"
    DRAFTS = "drafts"
    TRASH = "trash"
    JUNK = "junk"
    ARCHIVE = "archive"
    ALL = "all"  # Gmail's All Mail: mail that is here and nowhere else was archived.
    SNOOZED = "snoozed"
    VIEW = "view"  # Starred, Important and the like: says nothing of where mail is filed.


@dataclass(frozen=True, slots=True)
class Folder:
    name: str  # As people read it: decoded, without a namespace prefix, "/" between levels.
    role: Role
    version: str | None = None  # While this is unchanged, so are the entries. None: cannot tell.


class Entry(NamedTuple):
    key: str  # Names one message in one folder. Survives a change of flags; never names another message.
    read: bool = False
    flagged: bool = False
    shared_id: str | None = None  # The server's id across folders (X-GM-MSGID, EMAILID), if it has one.


class Fetched(NamedTuple):
    key: str
    raw: bytes  # The message, or its first READ_BYTES. Empty if it could not be read.
    stored_at: float  # The store's own time: file time or INTERNALDATE.


class MailboxError(FoldwiseError):
    """The mailbox failed. A move under way may or may not have happened."""


class MoveRefused(MailboxError):
    """The move certainly did not happen."""


class FolderMissing(MoveRefused):
    def __init__(self, folder: str) -> None:
        super().__init__(f"The folder {folder} does not exist.")
        self.folder = folder


class FolderUnavailable(FolderMissing):
    """The folder is there, but cannot be read now. That says nothing of the mail in it."""

    def __init__(self, folder: str, cause: str) -> None:
        MoveRefused.__init__(self, f"The folder {folder} cannot be read now. {cause}")
        self.folder = folder


class MessageGone(MoveRefused):
    """Someone else moved or deleted the message first."""


class Source(Protocol):
    """Mail that can be read. Reading changes nothing."""

    def folders(self) -> list[Folder]: ...

    def entries(self, folder: str) -> list[Entry]:
        """Oldest first, as far as the store can tell cheaply, without mail that is marked deleted."""

    def fetch(self, folder: str, keys: Sequence[str]) -> Iterator[Fetched]:
        """Skips messages that have gone, or that the store cannot give until later."""

    def locate(self, folder: str, key: str) -> str:
        """Where a person finds the message: its file's path, or its folder and position."""

    def close(self) -> None: ...


class Mailbox(Source, Protocol):
    """Mail that can also be filed."""

    def obstacle(self) -> str | None:
        """Why mail cannot be moved safely here, or None if it can."""

    def move_many(self, folder: str, keys: Sequence[str], target: str) -> dict[str, str | MoveRefused | None]:
        """Keeps bytes, flags and dates. Gives each its new key, None if that is untold, or its refusal.

        Raises `MoveRefused` only if nothing at all was moved, and `MailboxError` if that is unknown.
        """

    def finish_move(self, folder: str, key: str, target: str, copy: str) -> None:
        """Ends a move that was cut off halfway: drops `key` only if `copy` in `target` is the same mail."""

    def create_folder(self, name: str) -> None:
        """Only ever on the person's explicit request."""

    def deliver(self, raw: bytes) -> None:
        """Puts a new, unread message (the digest) in the inbox."""
