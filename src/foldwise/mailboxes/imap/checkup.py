"""Trying out a server with commands that change nothing."""

from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from foldwise.mailboxes.findings import Finding, Level, describe_roles, try_reading
from foldwise.mailboxes.imap.connection import Connection
from foldwise.mailboxes.imap.credentials import load_credentials, unencrypted_notice
from foldwise.mailboxes.imap.errors import Refused
from foldwise.mailboxes.imap.mailbox import ImapMailbox
from foldwise.mailboxes.imap.moving import obstacle
from foldwise.mailboxes.imap.names import INBOX
from foldwise.mailboxes.imap.session import Session
from foldwise.mailboxes.imap.transcript import Transcript
from foldwise.mailboxes.protocol import MailboxError, Role

USED = ("MOVE", "UIDPLUS", "IDLE", "CONDSTORE", "LIST-STATUS", "SPECIAL-USE", "NAMESPACE", "OBJECTID")
SLOWED = "The provider is delaying its answers. Foldwise asks less until that ends; close other busy clients."


def check_server(directory: Path, transcript: Transcript) -> Iterator[Finding]:
    """It ends at a fault that would make every later step fail."""
    session = Session(directory, transcript=transcript)
    topic = "sign-in"
    with closing(ImapMailbox(session, read_only=True)) as mailbox:
        try:
            offered = set(session.connect().capabilities)
            yield Finding(topic, Level.OK, "Signed in over verified TLS.")
            if notice := unencrypted_notice(load_credentials(directory), directory):
                yield Finding(topic, Level.NOTE, notice)
            topic = "folders"
            folders = mailbox.folders()
            yield _capabilities(offered, session.connect())
            yield from describe_roles(folders)
            for folder in folders:
                if folder.role not in (Role.INBOX, Role.VIEW) and (fault := mailbox.fault_in(folder.name)):
                    text = f"{fault} The others are still sorted. If it lasts, tell whoever runs the server."
                    yield Finding(topic, Level.FAULT, text)
            yield try_reading(mailbox, folders)
            topic = "moves"
            yield session.read(_moves)
            topic = "new mail"
            with session.once() as connection:
                yield _idle(connection)
                if connection.wire.slowed:
                    yield Finding("speed", Level.NOTE, SLOWED)
        except MailboxError as error:
            yield Finding(topic, Level.FAULT, str(error))


def _capabilities(offered: set[str], connection: Connection) -> Finding:
    lists = {
        "Has": [name for name in USED if name in connection.capabilities],
        "Lacks": [name for name in USED if name not in offered],
        "Offers but refuses": [name for name in USED if name in offered - connection.capabilities],
    }
    text = " ".join(f"{verb} {', '.join(names)}." for verb, names in lists.items() if names)
    return Finding("capabilities", Level.OK, text)


def _moves(connection: Connection) -> Finding:
    if reason := obstacle(connection):
        return Finding(
            "moves", Level.FAULT, f"{reason} Ask whoever runs the server to switch one of them on."
        )
    if "ACL" in connection.capabilities:
        with suppress(Refused):
            rights = connection.rights_in(INBOX)
            if rights is not None and "d" not in rights and not {"t", "e"} <= set(rights):  # RFC 4314, 2.1
                text = "This account may not take mail out of its inbox. Ask whoever runs the server."
                return Finding("moves", Level.FAULT, text)
    way = "MOVE" if "MOVE" in connection.capabilities else "COPY and UID EXPUNGE"
    return Finding("moves", Level.OK, f"The server offers them, by {way}. None was tried.")


def _idle(connection: Connection) -> Finding:
    connection.open(INBOX)
    if "IDLE" in connection.capabilities:
        connection.idle(0)
    if "IDLE" in connection.capabilities:  # A refusal withdraws it.
        return Finding("new mail", Level.OK, "IDLE works, so `watch` hears of it at once.")
    return Finding("new mail", Level.NOTE, "There is no working IDLE, so `watch` asks for it at intervals.")
