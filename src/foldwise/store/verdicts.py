"""Why each message in the inbox was left there, and whether it is worth another look."""

import json
from typing import NamedTuple

from foldwise.sorting.decision import Candidate
from foldwise.store.database import Database
from foldwise.store.messages import IN_INBOX, IN_TRAY, Mail, Messages

_AWAITS_READING = "reason IN ('after-read', 'urgent')"  # Such mail is filed once read, at any age.


class Knowledge(NamedTuple):
    """Counters that tell whether anything has changed since a verdict."""

    revision: int  # Of rules, modes, budget and folders.
    taught: int


class StoredVerdict(NamedTuple):
    guess: str
    confidence: float
    reason: str
    why: str
    candidates: tuple[Candidate, ...]


class Verdicts:
    def __init__(self, db: Database, messages: Messages) -> None:
        self._db, self._messages = db, messages

    def of(self, message: int) -> StoredVerdict | None:
        sql = "SELECT guess, confidence, reason, why, candidates FROM verdicts WHERE message = ?"
        for guess, confidence, reason, why, candidates in self._db.rows(sql, message):
            return StoredVerdict(
                guess, confidence, reason, why, tuple(map(Candidate._make, json.loads(candidates)))
            )
        return None

    def keep(self, message: int, verdict: StoredVerdict, knowledge: Knowledge) -> None:
        self._db.run(
            "REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            message,
            *knowledge,
            *verdict[:-1],
            json.dumps(verdict.candidates),
        )

    def discard(self, message: int) -> None:
        self._db.run("DELETE FROM verdicts WHERE message = ?", message)

    def clear(self) -> None:
        self._db.run(f"DELETE FROM verdicts WHERE NOT {_AWAITS_READING}")

    def wanted(self, since: float, until: float, knowledge: Knowledge, read_before: float) -> list[Mail]:
        """Inbox mail that has no verdict, or one that may no longer hold; oldest first.

        Mail whose move was refused comes last, so that it holds up no other.

        New lessons reopen unread mail only. What the person read and let lie, they probably want there;
        and the rest of a burst must not trickle out as the stakes on its first few lapse.
        """
        return self._messages.select(
            f"LEFT JOIN verdicts v ON v.message = m.id WHERE {IN_INBOX} AND NOT pinned AND m.id IN ("
            f"SELECT id FROM messages m WHERE {IN_INBOX} AND arrived BETWEEN ?1 AND ?2 AND lesson IS NULL"
            f" UNION SELECT message FROM verdicts WHERE {_AWAITS_READING}"
            ") AND (v.message IS NULL OR revision != ?3"
            " OR (NOT read AND taught != ?4 AND reason != 'at-stake' AND arrived >= ?1)"
            f" OR ({_AWAITS_READING} AND read AND ifnull(read_at, 0) <= ?5)"
            " OR (reason = 'flagged' AND NOT flagged) OR reason = 'refused')"
            " ORDER BY reason IS 'refused', arrived, identity",
            since,
            until,
            *knowledge,
            read_before,
        )

    def wanted_in_tray(self, knowledge: Knowledge) -> list[Mail]:
        return self._messages.select(
            f"LEFT JOIN verdicts v ON v.message = m.id WHERE {IN_TRAY} AND NOT pinned"
            " AND (v.message IS NULL OR revision != ? OR taught != ? OR reason = 'refused') ORDER BY arrived",
            *knowledge,
        )
