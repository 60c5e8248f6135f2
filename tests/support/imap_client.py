"""The person's own mail client, which shares no code with Foldwise's."""

import time
from datetime import UTC, datetime
from email import message_from_bytes
from typing import NamedTuple

from tests.support.mail import START
from tests.support.servers import save_login

FLAGS = {"S": r"\Seen", "F": r"\Flagged", "T": r"\Deleted", "R": r"\Answered", "k": "Keyword"}


class Stored(NamedTuple):
    folder: str
    uid: int
    raw: bytes
    flags: frozenset[str]
    at: float


class MailClient:
    """Folders are named with "/" and without a prefix, whatever the server uses."""

    def __init__(self, server, user):
        self.server, self.user = server, user
        self.connect()
        has_namespaces = self.imap.has_capability("NAMESPACE")
        self.prefix, self.separator = self.imap.namespace().personal[0] if has_namespaces else ("", "/")

    def connect(self):
        self.imap = self.server.client(self.user)

    def wire(self, folder):
        return folder if folder == "INBOX" else self.prefix + folder.replace("/", self.separator)

    def folders(self):
        listed = [name for flags, _, name in self.imap.list_folders() if rb"\Noselect" not in flags]
        return sorted(name.removeprefix(self.prefix).replace(self.separator, "/") for name in listed)

    def create(self, *folders):
        for folder in folders:
            self.imap.create_folder(self.wire(folder))

    def rename(self, old, new):
        self.imap.select_folder("INBOX", readonly=True)
        self.imap.rename_folder(self.wire(old), self.wire(new))

    def delete(self, folder):
        self.imap.select_folder("INBOX", readonly=True)
        self.imap.delete_folder(self.wire(folder))

    def add(self, folder, raw, flags="", at=START):
        when = datetime.fromtimestamp(at, UTC)
        self.imap.append(self.wire(folder), raw, [FLAGS[letter] for letter in flags], when)

    def move(self, stored, target):
        self.imap.select_folder(self.wire(stored.folder))
        self.imap.move([stored.uid], self.wire(target))

    def flag(self, stored, flags):
        self.imap.select_folder(self.wire(stored.folder))
        self.imap.add_flags([stored.uid], [FLAGS[letter] for letter in flags])

    def mail(self, *folders):
        """Every message, even those marked deleted."""
        found = []
        for folder in folders or self.folders():
            self.imap.select_folder(self.wire(folder), readonly=True)
            uids, fetched = self.imap.search(), {}
            for start in range(0, len(uids), 1000):  # Servers limit a command's length.
                fetched |= self.imap.fetch(
                    uids[start : start + 1000], ["FLAGS", "INTERNALDATE", "BODY.PEEK[]"]
                )
            for uid, items in fetched.items():
                flags = frozenset(flag.decode() for flag in items[b"FLAGS"]) - {r"\Recent"}
                raw = items[b"BODY[]"].replace(b"\r\n", b"\n")
                found.append(Stored(folder, uid, raw, flags, items[b"INTERNALDATE"].timestamp()))
        return found

    def census(self):
        """What no move may change, and what a loss or a double would."""
        return sorted((stored.raw, sorted(stored.flags), stored.at) for stored in self.mail())


class ImapPerson:
    """`MaildirPerson`, on a server."""

    def __init__(self, client, location):
        self.client, self.location = client, location
        self.rename_folder, self.delete_folder, self.folders = client.rename, client.delete, client.folders

    def sign_in(self, directory):
        save_login(directory, self.location)

    def create_folder(self, folder):
        if folder not in self.folders():
            self.client.create(folder)

    def put(self, folder, raw, *, read=False, flagged=False):
        self.create_folder(folder)
        self.client.add(folder, raw, "F" * flagged + "S" * read, time.time())

    def move(self, folder, raw, target):
        self.create_folder(target)
        self.client.imap.select_folder(self.client.wire(folder))
        uid = self.client.imap.search(["HEADER", "Message-ID", message_from_bytes(raw)["Message-ID"]])[-1]
        self.client.imap.move([uid], self.client.wire(target))

    def messages(self, folder):
        return [(stored.raw, sorted(stored.flags), stored.at) for stored in self.client.mail(folder)]
