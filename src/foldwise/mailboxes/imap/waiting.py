"""Waiting for a change. IDLE tells only of the inbox, so other folders are looked at in between."""

import select
import socket
import time
from collections.abc import Mapping

from foldwise.mailboxes.imap.connection import Connection
from foldwise.mailboxes.imap.providers import provider_at
from foldwise.mailboxes.imap.replies import Status
from foldwise.mailboxes.imap.wire import SLOWED_SECONDS

LOOK_SECONDS = 3.0
REST_PER_LOOK = 5  # A server that is slow to answer is busy with us for a sixth of the time at most.
MOST_ASKED = 5  # Without LIST-STATUS, each folder costs a command.
ACTIVE_SECONDS = 600  # Hosted providers count commands, so there the looks end this long after a change.
COUNTS = ("UIDVALIDITY", "UIDNEXT", "MESSAGES")


class Lookout:
    """Folders are named as on the wire."""

    def __init__(self) -> None:
        self._statuses: dict[str, Status] = {}  # The folder that changed last comes first.
        self._changed_at = time.monotonic()

    def note(self, statuses: Mapping[str, Status]) -> None:
        """Takes what a sync has seen, outside the inbox."""
        changed = {name: status for name, status in statuses.items() if status != self._statuses.get(name)}
        if changed:
            self._changed_at = time.monotonic()
        self._statuses = changed | {name: statuses[name] for name in self._statuses if name in statuses}

    def wait(self, connection: Connection, seconds: float, interrupt: socket.socket) -> bool:
        """Whether mail came or went. The inbox must be open."""
        wire = connection.wire
        wire.mail_came = wire.mail_left = False
        if wire.slowed:
            return _await_inbox(connection, max(seconds, SLOWED_SECONDS), interrupt)
        deadline, pause = time.monotonic() + seconds, LOOK_SECONDS
        while (left := deadline - time.monotonic()) > 0:
            looking = self._may_look(connection)
            if _await_inbox(connection, min(left, pause) if looking else left, interrupt):
                break
            if _is_set(interrupt):
                return False
            began = time.monotonic()
            if wire.mail_left or (looking and began < deadline and self._sees_change(connection)):
                break
            pause = max(LOOK_SECONDS, REST_PER_LOOK * (time.monotonic() - began))
        else:
            return wire.mail_came or wire.mail_left
        self._changed_at = time.monotonic()
        return True

    def _may_look(self, connection: Connection) -> bool:
        hosted = bool(provider_at(connection.host).hosts)
        resting = hosted and time.monotonic() > self._changed_at + ACTIVE_SECONDS
        return not (resting or connection.wire.slowed)

    def _sees_change(self, connection: Connection) -> bool:
        if "LIST-STATUS" in connection.capabilities:
            statuses = connection.list_folders()[1]
        else:
            statuses = {name: connection.status(name) for name in list(self._statuses)[:MOST_ASKED]}
        return any(
            statuses[name].get(item) != self._statuses[name].get(item)
            for name in statuses.keys() & self._statuses.keys()
            for item in COUNTS
        )


def _await_inbox(connection: Connection, seconds: float, interrupt: socket.socket) -> bool:
    """Whether mail has arrived."""
    if "IDLE" in connection.capabilities:
        connection.idle(seconds, interrupt)
    elif not connection.wire.mail_came and not _is_set(interrupt, seconds):
        connection.ask_for_news()
    return connection.wire.mail_came


def _is_set(interrupt: socket.socket, seconds: float = 0) -> bool:
    return bool(select.select([interrupt], [], [], seconds)[0])
