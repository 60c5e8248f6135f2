"""Every message that Foldwise has seen: where it is, and what it has taught."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, fields
from math import inf
from operator import attrgetter
from typing import Any

from foldwise.mail.message import Message
from foldwise.store.database import Database
from foldwise.store.features import StoredFeatures
from foldwise.store.names import Names, pack_names, replace_name, unpack_names

LONGEST_TEXT = 500  # Of a subject or a name, as stored.
PAGE = 2000


@dataclass(slots=True)
class Mail:
    id: int
    identity: str
    arrived: float
    sender: str
    sender_name: str
    subject: str
    list_id: str
    folders: Names  # Where it was last seen: several, if the person's own folders hold it.
    lesson: Names | None
    role: str  # The role of `folders`; empty until it has been observed.
    home: str  # The own folder that holds it, or last held it.
    gone: bool
    read: bool
    flagged: bool
    read_at: float | None  # When the person was seen to have opened it.
    waiting_since: float | None  # When its week in the inbox began.
    due: float | None  # When it may teach something by staying where it is.
    pinned: bool  # The person has had their say, so it is never filed.
    teacher: str | None
    taught_at: float | None


_NAMES = [field.name for field in fields(Mail)]
_PLAIN_STATE = _NAMES[_NAMES.index("role") :]
_plain_state = attrgetter(*_PLAIN_STATE)
_SAVE = f"UPDATE messages SET folders = ?, lesson = ?, {' = ?, '.join(_PLAIN_STATE)} = ? WHERE id = ?"
_SELECT = f"SELECT {', '.join(f'm.{name}' for name in _NAMES)} FROM messages m"
IN_INBOX = "m.role = 'inbox' AND NOT m.gone"


class Messages:
    def __init__(self, db: Database) -> None:
        self._db, self._features = db, StoredFeatures(db)

    def remember(self, message: Message, references: tuple[str, ...], features: bytes) -> int:
        """Gives its id. A message that is known already stays as it is."""
        number: int | None = self._db.value("SELECT id FROM messages WHERE identity = ?", message.identity)
        if number is None:
            texts = (message.sender, message.sender_name, message.subject, message.list_id)
            number = self._db.run(
                "INSERT INTO messages"
                " (identity, arrived, sender, sender_name, subject, list_id, automatic, refs)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                message.identity,
                message.arrived,
                *(text[:LONGEST_TEXT].encode(errors="replace").decode() for text in texts),
                message.automatic,
                " ".join(references),
            )
        self._features.put(number, features)
        return number

    def save(self, mail: Mail) -> None:
        self._db.run(_SAVE, pack_names(mail.folders), pack_names(mail.lesson), *_plain_state(mail), mail.id)

    def select(self, clauses: str, *values: object) -> list[Mail]:
        """`clauses` follow "FROM messages m"."""
        return list(map(_mail, self._db.rows(f"{_SELECT} {clauses}", *values)))

    def get(self, number: int) -> Mail:
        return self.select("WHERE id = ?", number)[0]

    def find(self, identity: str) -> Mail | None:
        return next(iter(self.select("WHERE identity = ?", identity)), None)

    def search(self, text: str, limit: int) -> list[Mail]:
        """Received mail with `text` in its subject or sender, newest first."""
        return self.select(
            "WHERE role NOT IN ('', 'sent', 'drafts')"
            " AND holds(subject || ' ' || sender || ' ' || sender_name, ?)"
            " ORDER BY arrived DESC LIMIT ?",
            text,
            limit,
        )

    def in_inbox(self, since: float = -inf, until: float = inf) -> list[Mail]:
        """Oldest first."""
        return self.select(
            f"WHERE {IN_INBOX} AND arrived >= ? AND arrived < ? ORDER BY arrived", since, until
        )

    def due(self, now: float) -> list[Mail]:
        return self.select("WHERE due <= ? ORDER BY due", now)

    def features(self, number: int) -> bytes:
        return self._features.of(number)

    def taught(self) -> Iterator[tuple[bytes, Names | None]]:
        """The features and lesson of all mail that teaches. Sent mail has no lesson."""
        last = 0
        while rows := self._db.rows(
            "SELECT id, iif(role = 'sent', NULL, lesson) FROM messages"
            " WHERE id > ? AND (lesson IS NOT NULL OR role = 'sent') ORDER BY id LIMIT ?",
            last,
            PAGE,
        ):
            yield from ((self.features(number), unpack_names(lesson)) for number, lesson in rows)
            last = rows[-1][0]

    def lesson_counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for lesson, count in self._db.rows("SELECT lesson, count(*) FROM messages GROUP BY lesson"):
            counts.update(dict.fromkeys(unpack_names(lesson) or (), count))
        return counts

    def count(self) -> int:
        count: int = self._db.value("SELECT count(*) FROM messages")
        return count

    def count_folders(self) -> int:
        """Of those that held mail when last seen."""
        rows = self._db.rows("SELECT DISTINCT folders FROM messages WHERE NOT gone")
        return len({name for (folders,) in rows for name in unpack_names(folders) or ()})

    def rename_folder(self, old: str, new: str) -> None:
        self._db.run("UPDATE messages SET home = ? WHERE home = ?", new, old)
        replace_name(self._db, "messages", "folders", old, new)
        replace_name(self._db, "messages", "lesson", old, new)

    def drop_folder(self, name: str) -> None:
        self._db.run("UPDATE messages SET home = '' WHERE home = ?", name)
        replace_name(self._db, "messages", "lesson", name, None)


def _mail(row: Any) -> Mail:
    mail = Mail(*row)
    mail.folders, mail.lesson = unpack_names(row[7]) or (), unpack_names(row[8])
    mail.gone, mail.read, mail.flagged, mail.pinned = map(
        bool, (mail.gone, mail.read, mail.flagged, mail.pinned)
    )
    return mail
