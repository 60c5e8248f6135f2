"""A mock of Gmail's IMAP, with German system folders: folders are views of labels on shared messages."""

import imaplib
import re
import shlex
import socket
import socketserver
import time
from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import dataclass, field

from tests.support.imap_proxy import LoopbackServer
from tests.support.mail import START
from tests.support.servers import PASSWORD, server_context

ALL_MAIL, IMPORTANT, TRASH = "[Gmail]/Alle Nachrichten", "[Gmail]/Wichtig", "[Gmail]/Papierkorb"
SYSTEM_FOLDERS = {
    "INBOX": "",
    "[Gmail]": r"\Noselect",
    ALL_MAIL: r"\All",
    IMPORTANT: r"\Important",
    TRASH: r"\Trash",
    "[Gmail]/Markiert": r"\Flagged",
    "[Gmail]/Gesendet": r"\Sent",
    "[Gmail]/Entw&APw-rfe": r"\Drafts",
    "[Gmail]/Spam": r"\Junk",
}
BEFORE_LOGIN = "IMAP4rev1 UNSELECT IDLE NAMESPACE ID CHILDREN X-GM-EXT-1 SASL-IR AUTH=XOAUTH2 AUTH=PLAIN"
AFTER_LOGIN = (
    "IMAP4rev1 UNSELECT IDLE NAMESPACE ID CHILDREN X-GM-EXT-1 UIDPLUS ENABLE MOVE CONDSTORE "
    "LIST-EXTENDED LIST-STATUS SPECIAL-USE"
)


@dataclass
class GmailMessage:
    raw: bytes
    at: float
    id: int
    modseq: int = 0
    read: bool = False
    uids: dict[str, int] = field(default_factory=dict)  # By label.

    @property
    def labels(self):
        return set(self.uids) - {ALL_MAIL}


class GmailMock(LoopbackServer):
    def __init__(self, accepts_token=lambda token: False):
        super().__init__(_Session)
        self.accepts_token = accepts_token
        self.next_uid = dict.fromkeys(SYSTEM_FOLDERS, 1)
        self.messages = []
        self.modseq = 1  # One for the whole account, so any change shows in every folder's status.
        self.commands = []
        self.over_limit = False
        self.refusing = False  # Whether it refuses every move.
        self.throttled_by = None  # Seconds by which each answer is then late.

    def add(self, raw, *labels, at=START):
        message = GmailMessage(raw.replace(b"\n", b"\r\n"), at, id=2**64 - 1 - len(self.messages))
        self.messages.append(message)
        self.relabel(message, add=[ALL_MAIL, *labels])
        return message

    def relabel(self, message, add=(), remove=()):
        for label in remove:
            del message.uids[label]
        for label in set(add) - set(message.uids):
            message.uids[label] = self.next_uid.setdefault(label, 1)
            self.next_uid[label] += 1
        self.modseq = message.modseq = self.modseq + 1

    def view(self, label):
        return sorted((message.uids[label], message) for message in self.messages if label in message.uids)

    def validity(self, label):
        return list(self.next_uid).index(label) + 1


def _within(number, ranges):
    bounds = (part.replace("*", str(2**32)).split(":") for part in ranges.split(","))
    return any(int(ends[0]) <= number <= int(ends[-1]) for ends in bounds)


class _Session(socketserver.BaseRequestHandler):
    def handle(self):
        self.capabilities = BEFORE_LOGIN
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with (
            suppress(OSError),
            server_context().wrap_socket(self.request, server_side=True) as self.link,
            self.link.makefile("rb") as self.lines,
        ):
            self.say("* OK Gimap ready")
            for line in self.lines:
                tag, command = line.decode().strip().split(" ", 1)
                self.server.commands.append(command)
                verb, *arguments = shlex.split(re.sub(r"^UID ", "UID_", command))
                verdict = getattr(self, verb, lambda *_: "BAD Unknown command")(*arguments)
                if self.server.throttled_by is not None and not verdict:
                    time.sleep(self.server.throttled_by)
                    verdict = "OK Success [THROTTLED]"
                self.say(f"{tag} {verdict or 'OK Success'}")

    def say(self, line):
        self.link.sendall((line if isinstance(line, bytes) else line.encode()) + b"\r\n")

    def CAPABILITY(self):
        self.say(f"* CAPABILITY {self.capabilities}")

    def AUTHENTICATE(self, mechanism):
        self.say("+ ")
        answer = b64decode(self.lines.readline()).decode()
        if mechanism == "PLAIN" and answer.split("\0")[2] != PASSWORD:
            return "NO [ALERT] Application-specific password required (Failure)"
        if mechanism == "XOAUTH2" and not self.server.accepts_token(answer.split("Bearer ")[1].strip("\1")):
            self.say(b"+ " + b64encode(b'{"status":"400","schemes":"Bearer"}'))
            if self.lines.readline().strip():
                return "BAD Could not parse command"
            return "NO [AUTHENTICATIONFAILED] Invalid credentials (Failure)"
        self.capabilities = AFTER_LOGIN
        return None

    def ID(self, *_):
        self.say('* ID ("name" "GImap")')

    def ENABLE(self, name):
        self.say(f"* ENABLED {name}")

    def NAMESPACE(self):
        self.say('* NAMESPACE (("" "/")) NIL NIL')

    def LIST(self, *_):
        for label in self.server.next_uid:
            self.say(f'* LIST ({SYSTEM_FOLDERS.get(label, "")}) "/" "{label}"')
            if label != "[Gmail]":
                self.STATUS(label)

    def STATUS(self, label, *_):
        gmail = self.server
        if label not in gmail.next_uid:
            return "NO [NONEXISTENT] Invalid folder (Failure)"
        counts = f"MESSAGES {len(gmail.view(label))} UIDNEXT {gmail.next_uid[label]}"
        return self.say(
            f'* STATUS "{label}" (HIGHESTMODSEQ {gmail.modseq} {counts} UIDVALIDITY {gmail.validity(label)})'
        )

    def SELECT(self, label):
        gmail = self.server
        if label not in gmail.next_uid:
            return "NO [NONEXISTENT] Unknown Mailbox (Failure)"
        self.label = label
        self.say(f"* OK [UIDVALIDITY {gmail.validity(label)}] UIDs valid.")
        self.say(f"* {len(gmail.view(label))} EXISTS")
        self.say(f"* OK [UIDNEXT {gmail.next_uid[label]}] Predicted next UID.")
        return self.say(f"* OK [HIGHESTMODSEQ {gmail.modseq}]")

    EXAMINE = SELECT

    def CREATE(self, label):
        self.server.next_uid.setdefault(label, 1)

    def SUBSCRIBE(self, label):
        """Every label is subscribed to."""

    def IDLE(self):
        self.say("+ idling")
        self.lines.readline()

    def UNSELECT(self):
        self.label = None

    def FETCH(self, ranges, *items, by_uid=False):
        if self.server.over_limit:
            self.say("* BYE [OVERQUOTA] Account exceeded command or bandwidth limits.")
            raise ConnectionAbortedError
        asked = " ".join(items)
        since = int(match[1]) if (match := re.search(r"CHANGEDSINCE (\d+)", asked)) else 0
        for position, (uid, message) in enumerate(self.server.view(self.label), 1):
            if not _within(uid if by_uid else position, ranges) or message.modseq <= since:
                continue
            if "BODY.PEEK[]" in asked:
                head = f"* {position} FETCH (UID {uid} INTERNALDATE {imaplib.Time2Internaldate(message.at)}"
                section = "BODY[]<0>" if "<0." in asked else "BODY[]"
                self.say(f"{head} {section} {{{len(message.raw)}}}\r\n".encode() + message.raw + b")")
            else:
                flags = r"\Seen" if message.read else ""
                self.say(f"* {position} FETCH (X-GM-MSGID {message.id} UID {uid} FLAGS ({flags}))")

    def UID_FETCH(self, *arguments):
        return self.FETCH(*arguments, by_uid=True)

    def UID_SEARCH(self, _, ranges):
        self.say(
            " ".join(
                ["* SEARCH", *(str(uid) for uid, _ in self.server.view(self.label) if _within(uid, ranges))]
            )
        )

    def UID_MOVE(self, ranges, target):
        gmail = self.server
        if gmail.refusing:
            return "NO [OVERQUOTA] Account is over its storage quota (Failure)"
        moved = {uid: message for uid, message in gmail.view(self.label) if _within(uid, ranges)}
        if not moved:
            return "OK No messages moved. (Success)"
        for message in reversed(moved.values()):  # Gmail numbers them backwards.
            gmail.relabel(message, add=[target], remove={self.label} - {ALL_MAIL})
        old, new = ",".join(map(str, moved)), ",".join(str(each.uids[target]) for each in moved.values())
        return f"OK [COPYUID {gmail.validity(target)} {old} {new}] (Success)"

    def LOGOUT(self):
        self.say("* BYE LOGOUT Requested")
