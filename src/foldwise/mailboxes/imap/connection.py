"""A typed adapter over IMAPClient that offers only safe verbs.

There is no plain EXPUNGE and no CLOSE, which would remove mail that other clients have marked deleted,
and no way to read a body without PEEK.
"""

import select
import socket
import ssl
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from typing import Any, NamedTuple

from imapclient import IMAPClient

from foldwise.mailboxes.imap import replies
from foldwise.mailboxes.imap.errors import Refused
from foldwise.mailboxes.imap.failures import translated
from foldwise.mailboxes.imap.replies import Copied, Listed, Namespaces, Status, quoted, uid_set
from foldwise.mailboxes.imap.transcript import Transcript
from foldwise.mailboxes.imap.wire import PATIENT_SECONDS, Wire

QUICK_ANSWER_SECONDS = 10  # For IDLE, DONE and LOGOUT, which cost a server nothing.
IN_REVISION_2 = {"MOVE", "UIDPLUS", "IDLE", "NAMESPACE", "UNSELECT", "ENABLE", "LIST-STATUS"}  # RFC 9051


class Opened(NamedTuple):
    validity: int
    messages: int
    next_uid: int | None
    modseq: int | None
    allows_removal: bool


class Connection:
    """Folders are named as on the wire. After ConnectionLost or Throttled it must be dropped."""

    def __init__(self, client: IMAPClient, secret: str, transcript: Transcript | None = None) -> None:
        self._client = client
        self._secret = secret
        self._imap: Any = client._imap
        self._imap.debug = 0  # Or mail and SASL exchanges are formatted for the log.
        # imaplib writes a literal and its line end apart, which Nagle's algorithm would hold up.
        self._imap.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.folder_encode = False
        client.normalise_times = False
        self.wire = Wire(self._imap, transcript)
        self.host: str = client.host
        self.capabilities: set[str] = set()
        self.received = 0  # Bytes of listings and mail, for providers that count them.

    def authenticate(self, user: str, *, is_token: bool) -> None:
        with self._translated():
            if is_token:
                # Gmail explains a refusal in a challenge, which must get an empty answer.
                answers = iter([f"user={user}\1auth=Bearer {self._secret}\1\1"])
                self._client.sasl_login("XOAUTH2", lambda challenge: next(answers, ""))
            elif "AUTH=PLAIN" in self._imap.capabilities or not (user + self._secret).isascii():
                self._client.plain_login(user, self._secret)
            else:
                self._client.login(quoted(user).decode(), self._secret)
        # Servers tell more once they know who is asking.
        self.capabilities = set(b" ".join(self._ask("CAPABILITY", "CAPABILITY")).decode().upper().split())
        # A server that offers both revisions speaks the first unless asked (RFC 9051, appendix A).
        if "IMAP4REV2" in self.capabilities and "IMAP4REV1" not in self.capabilities:
            self.capabilities |= IN_REVISION_2
        self._client._cached_capabilities = tuple(name.encode() for name in self.capabilities)
        if "ID" in self.capabilities:
            with suppress(Refused), self._translated():
                self._client.id_({"name": "Foldwise"})
        if {"ENABLE", "CONDSTORE"} <= self.capabilities:
            with suppress(Refused):
                self._ask("ENABLED", "ENABLE", "CONDSTORE")

    @property
    def is_gmail(self) -> bool:
        return "X-GM-EXT-1" in self.capabilities

    @property
    def is_proton(self) -> bool:
        return b"proton" in self._imap.welcome.lower()

    @cached_property
    def namespaces(self) -> Namespaces:
        if "NAMESPACE" not in self.capabilities:
            return Namespaces()
        with self._translated():
            own, others, shared = (
                [prefix.decode() for prefix, _ in kind or ()] for kind in self._client.namespace()
            )
        own.sort(key=lambda prefix: prefix.upper().rstrip("./") not in ("", "INBOX"))  # The inbox's first.
        return Namespaces(own[0] if own else "", own[1:], others + shared)

    def leave_folder(self) -> None:
        """The status of an open folder may be stale."""
        if self._imap.state == "SELECTED":
            with self._translated():
                self._client.unselect_folder() if "UNSELECT" in self.capabilities else self._imap.noop()

    def list_folders(self) -> tuple[list[Listed], dict[str, Status]]:
        """With each folder's status, if the server can give that in the same answer."""
        wanted = []
        if "SPECIAL-USE" in self.capabilities and self.capabilities & {"LIST-STATUS", "LIST-EXTENDED"}:
            wanted.append("SPECIAL-USE")
        if "LIST-STATUS" in self.capabilities:
            wanted.append(f"STATUS {self._status_items()}")
        try:
            listed = self._ask(
                "LIST", "LIST", '""', '"*"', *([f"RETURN ({' '.join(wanted)})"] if wanted else [])
            )
        except Refused as refusal:
            if not wanted or (refusal.passing and "LIST-STATUS" not in self.capabilities):
                raise
            # It cannot do what it offers, or one folder's status fails the whole answer.
            self.capabilities.remove("LIST-STATUS" if "LIST-STATUS" in self.capabilities else "LIST-EXTENDED")
            return self.list_folders()
        statuses = self._untagged("STATUS")
        self.received += sum(map(len, listed + statuses))
        with self._translated():
            return replies.read_list(listed), replies.read_statuses(statuses)

    def status(self, folder: str) -> Status:
        lines = self._ask("STATUS", "STATUS", quoted(folder), self._status_items())
        with self._translated():
            return next(reversed(replies.read_statuses(lines).values()), {})

    def open(self, folder: str, *, writable: bool = False) -> Opened:
        with self._translated():
            try:
                self._check(*self._imap.select(quoted(folder), readonly=not writable))
            except IMAPClient.ReadOnlyError:
                self._imap.is_readonly, writable = True, False
            validity, count, next_uid, modseq = (
                int(found[-1]) if (found := self._untagged(name)) else None
                for name in ("UIDVALIDITY", "EXISTS", "UIDNEXT", "HIGHESTMODSEQ")
            )
        if validity is None or self._untagged("UIDNOTSTICKY"):
            raise Refused(f"{self.host} keeps no lasting UIDs there, so its mail cannot be followed.")
        permanent = self._untagged("PERMANENTFLAGS")
        allows_removal = writable and (not permanent or rb"\deleted" in permanent[-1].lower())
        modseq = modseq if "CONDSTORE" in self.capabilities else None
        return Opened(validity, count or 0, next_uid, modseq, allows_removal)

    def marks_at(self, first: int, last: int) -> Iterator[tuple[int, int, str | None]]:
        """By position, which holds still: no EXPUNGE is reported during a FETCH (RFC 9051, 7.5.1)."""
        return self._marks("FETCH", f"{first}:{last}", self._mark_items())

    def marks_changed_since(self, modseq: int) -> Iterator[tuple[int, int, str | None]]:
        return self._marks("UID", "FETCH", "1:*", self._mark_items(), f"(CHANGEDSINCE {modseq})")

    def marks_of(self, uids: Collection[int]) -> dict[int, int]:
        """Without the messages that have gone."""
        if not uids:
            return {}
        try:
            found = self._marks("UID", "FETCH", uid_set(uids), "(UID FLAGS)")
        except Refused as refusal:
            if not refusal.says("EXPUNGEISSUED"):
                raise
            found = replies.read_marks(self._untagged("FETCH"))  # It has answered for the others.
        if self._untagged("EXPUNGE"):  # The flags of a message may come just before the news of its end.
            return self.marks_of(uids)
        return {uid: marks for uid, marks, _ in found if uid in uids}

    def traits_of(self, uids: Collection[int]) -> dict[int, bytes]:
        """What tells messages apart cheaply, and stays the same when they are moved."""
        items = f"(UID INTERNALDATE RFC822.SIZE{self._shared_id_item()})"
        return replies.read_traits(self._ask("FETCH", "UID", "FETCH", uid_set(uids), items))

    def home_of_first(self) -> str | None:
        """The folder that really holds the open folder's first message. Only Dovecot tells."""
        with suppress(Refused):
            return replies.read_home(self._ask("FETCH", "FETCH", "1", "(X-MAILBOX)"))
        return None

    def rights_in(self, folder: str) -> str | None:
        """As RFC 4314 spells them."""
        return replies.read_rights(self._ask("MYRIGHTS", "MYRIGHTS", quoted(folder)))

    def uids_between(self, first: int, last: int) -> list[int]:
        found = b" ".join(self._ask("SEARCH", "UID", "SEARCH", "UID", f"{first}:{last}"))
        self.received += len(found)
        return [int(word) for word in found.split() if word.isdigit()]

    def peek(self, uids: Sequence[int], limit: int | None = None) -> dict[int, tuple[bytes, float]]:
        """Each message's first `limit` bytes, and its INTERNALDATE."""
        self._imap.untagged_responses.clear()
        with self._translated():
            body = f"BODY.PEEK[]<0.{limit}>" if limit else "BODY.PEEK[]"
            answer = self._client.fetch(uids, ["INTERNALDATE", body])
        found = {}
        for uid, items in answer.items():
            # A server gives NIL for mail that has just been expunged.
            if isinstance(raw := items.get(b"BODY[]<0>", items.get(b"BODY[]")), bytes):
                stored = items.get(b"INTERNALDATE")
                found[uid] = raw, stored.timestamp() if stored else 0.0
                self.received += len(raw)
        return found

    def move(self, uids: Collection[int], target: str) -> Copied:
        return replies.read_copied(self._ask("COPYUID", "UID", "MOVE", uid_set(uids), quoted(target)))

    def copy(self, uids: Collection[int], target: str) -> Copied:
        return replies.read_copied(self._ask("COPYUID", "UID", "COPY", uid_set(uids), quoted(target)))

    def expunge(self, uids: Collection[int]) -> set[int]:
        """Gives those that no other client took first, which STORE and EXPUNGE do not tell."""
        self._ask("FETCH", "UID", "STORE", uid_set(uids), "+FLAGS.SILENT", r"(\Deleted)")
        if present := set(self.marks_of(uids)):
            self._ask("EXPUNGE", "UID", "EXPUNGE", uid_set(present))
        return present

    def create(self, folder: str) -> None:
        self._ask("CREATE", "CREATE", quoted(folder))
        with suppress(Refused):  # Many clients show only folders that are subscribed to.
            self._ask("SUBSCRIBE", "SUBSCRIBE", quoted(folder))

    def append(self, folder: str, raw: bytes) -> None:
        with self._translated():
            self._client.append(folder, raw)

    def idle(self, seconds: float, *interrupts: socket.socket) -> None:
        """Waits until the open folder gets mail, time is up, or an interrupt becomes readable."""
        imap, deadline = self._imap, time.monotonic() + seconds
        imap.untagged_responses.clear()
        try:
            with self._translated(), self._timeout(self._patience(QUICK_ANSWER_SECONDS)):
                tag = imap._command("IDLE")
                while imap._get_response() is not None:  # News may come before the go-ahead.
                    if imap.tagged_commands[tag]:
                        self._check(*imap._command_complete("IDLE", tag))
                        return
                while not self.wire.mail_came and (left := deadline - time.monotonic()) > 0:
                    imap._check_bye()
                    if not self._read_waiting_line():
                        ready = select.select([imap.sock, *interrupts], [], [], left)[0]
                        if set(ready) & set(interrupts):
                            break
                imap._check_bye()
                imap.send(b"DONE\r\n")
                self._check(*imap._command_complete("IDLE", tag))
        except Refused:
            self.capabilities.discard("IDLE")

    def ask_for_news(self) -> None:
        self._ask("NOOP", "NOOP")

    def log_out(self) -> None:
        with suppress(OSError, IMAPClient.Error):
            self._imap.sock.settimeout(QUICK_ANSWER_SECONDS)
            self._imap.logout()
        self.drop()

    def drop(self) -> None:
        with suppress(OSError):
            self._imap.shutdown()

    def _read_waiting_line(self) -> bool:
        """IMAPClient's `idle_check` polls the socket first: it misses a buffered line, and hides EOF."""
        with self._timeout(0), suppress(ssl.SSLWantReadError):
            self._imap._get_response()
            return True
        return False

    @contextmanager
    def _timeout(self, seconds: float) -> Iterator[None]:
        usual = self._imap.sock.gettimeout()
        self._imap.sock.settimeout(seconds)
        try:
            yield
        finally:
            self._imap.sock.settimeout(self._patience(usual))

    def _patience(self, usual: float) -> float:
        return PATIENT_SECONDS if self.wire.slowed else usual

    def _marks(self, *command: str) -> Iterator[tuple[int, int, str | None]]:
        lines = self._ask("FETCH", *command)
        self.received += sum(map(len, lines))
        return replies.read_marks(lines)

    def _mark_items(self) -> str:
        return f"(UID FLAGS{self._shared_id_item()})"

    def _shared_id_item(self) -> str:
        return " X-GM-MSGID" if self.is_gmail else " EMAILID" if "OBJECTID" in self.capabilities else ""

    def _status_items(self) -> str:
        modseq = " HIGHESTMODSEQ" if "CONDSTORE" in self.capabilities else ""
        return f"(UIDVALIDITY UIDNEXT MESSAGES UNSEEN{modseq})"

    def _ask(self, response: str, *command: str | bytes) -> list[Any]:
        self._imap.untagged_responses.clear()  # Or a long session hoards every notice.
        with self._translated():
            self._check(*self._imap._simple_command(*command))
        return self._untagged(response)

    def _untagged(self, response: str) -> list[Any]:
        return list(self._imap.untagged_responses.pop(response, ()))

    def _check(self, verdict: str, text: list[bytes]) -> None:
        if verdict != "OK":
            raise IMAPClient.Error(text[-1].decode(errors="replace"))

    def _translated(self) -> AbstractContextManager[None]:
        return translated(self.host, self._secret, self.wire)
