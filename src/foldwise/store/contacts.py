"""Whom the person writes to and what they have answered, from their sent mail. All are digests."""

from hashlib import blake2b
from typing import TYPE_CHECKING

from foldwise.store.database import Database

if TYPE_CHECKING:
    from foldwise.store.messages import Mail

WRITTEN_TO, WRITTEN, ANSWERED = "to", "own", "answered"


def digest(name: str) -> str:
    """Of an address or a Message-ID."""
    return name and blake2b(name.encode(errors="replace"), digest_size=6).hexdigest()


class Contacts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add_sent(self, mail: "Mail") -> None:
        facts = [(WRITTEN_TO, each) for each in mail.recipient_digests.split()]
        facts += [(WRITTEN, mail.id_digest), (ANSWERED, mail.parent_digest)]
        self._db.run_many("INSERT OR IGNORE INTO contacts VALUES (?, ?)", (fact for fact in facts if fact[1]))

    def is_personal(self, mail: "Mail") -> bool:
        """It is from someone whom the person has written to, or it replies to their own mail."""
        return self._holds(WRITTEN_TO, digest(mail.sender)) or self._holds(WRITTEN, mail.parent_digest)

    def was_answered(self, mail: "Mail") -> bool:
        return self._holds(ANSWERED, mail.id_digest)

    def _holds(self, relation: str, which: str) -> bool:
        sql = "SELECT 1 FROM contacts WHERE relation = ? AND digest = ?"
        return bool(which and self._db.value(sql, relation, which))
