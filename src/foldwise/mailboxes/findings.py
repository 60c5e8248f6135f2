"""What a check of a mailbox finds, and the part of the check that suits every kind of mailbox."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from foldwise.mailboxes.protocol import Folder, Mailbox, MailboxError, Role


class Level(StrEnum):
    OK = "ok"
    NOTE = "note"  # It works, with a limit that is worth knowing.
    FAULT = "fault"


class Finding(NamedTuple):
    topic: str
    level: Level
    text: str


def describe_roles(folders: list[Folder]) -> Iterator[Finding]:
    if own := sum(folder.role is Role.OWN for folder in folders):
        yield Finding("folders", Level.OK, f"Mail can be filed in {own:,} of {len(folders):,}.")
    else:
        yield Finding("folders", Level.NOTE, "You have none of your own yet. `foldwise tidy` proposes some.")
    for role in Role:
        names = [folder.name for folder in folders if folder.role is role]
        if names and role not in (Role.INBOX, Role.OWN):
            yield Finding(role.value, Level.OK, ", ".join(names))


def try_reading(mailbox: Mailbox, folders: list[Folder]) -> Finding:
    inbox = next((folder.name for folder in folders if folder.role is Role.INBOX), None)
    if inbox is None:
        return Finding(
            "reading", Level.FAULT, "There is no inbox. Give `foldwise add` the mailbox's top folder."
        )
    try:
        newest = [entry.key for entry in mailbox.entries(inbox)[-3:]]
        readable = any(fetched.raw for fetched in mailbox.fetch(inbox, newest))
    except MailboxError as error:
        return Finding("reading", Level.FAULT, str(error))
    if newest and not readable:
        text = "The inbox's newest mail cannot be read. See whether your mail client can open it."
        return Finding("reading", Level.FAULT, text)
    return Finding(
        "reading", Level.OK, "The inbox can be read." if newest else "The inbox opens, and is empty."
    )
