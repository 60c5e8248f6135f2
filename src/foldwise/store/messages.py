"""Every message that Foldwise has seen: where it is, and what it has taught."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from math import inf
from operator import attrgetter
from typing import Any, NamedTuple, Self

from foldwise.kinds.kind import Classified
from foldwise.mail.message import Message
from foldwise.store.contacts import digest
from foldwise.store.database import Database
from foldwise.store.features import StoredFeatures
from foldwise.store.names import Names, pack_names, replace_names, replace_values, unpack_names

LONGEST_TEXT = 500  # Of a subject or a name, as stored.


MOST_RECIPIENTS = 30


class Description(NamedTuple):
    """All that is stored of a message's text."""

    references: tuple[str, ...]
    features: bytes
    classified: Classified


@dataclass(slots=True)
class Mail:
    id: int
    identity: str
    arrived: float
    # What the message says of itself.
    sender: str
    sender_name: str
    subject: str
    list_id: str
    unsubscribe: str
    dmarc: str
    id_digest: str
    parent_digest: str
    recipient_digests: str
    kind: str  # Empty if it has not been read since kinds came.
    kind_confidence: float
    urgent: bool
    # What has happened to it.
    folders: Names = ()  # Where it was last seen: several, if the person's own folders hold it.
    lesson: Names | None = None
    role: str = ""  # The role of `folders`; empty until it has been observed.
    home: str = ""  # The own folder that holds it, or last held it.
    gone: bool = False
    gone_at: float | None = None
    read: bool = False
    flagged: bool = False
    read_at: float | None = None  # When the person was seen to have opened it.
    waiting_since: float | None = None  # When its week in the inbox began.
    due: float | None = None  # When it may teach something by staying where it is.
    pinned: bool = False  # The person has had their say, so it is never filed.
    in_tray: bool = False  # The person dropped it in the tray, and it is still there.
    teacher: str | None = None
    taught_at: float | None = None

    @classmethod
    def of(cls, message: Message, classified: Classified) -> Self:
        """As newly delivered, and not yet stored."""
        texts = (message.sender, message.sender_name, message.subject, message.list_id)
        sender, name, subject, list_id = (_storable(text[:LONGEST_TEXT]) for text in texts)
        return cls(
            0,
            message.identity,
            message.arrived,
            sender,
            name,
            subject,
            list_id,
            _storable(message.unsubscribe),
            message.dmarc,
            digest(message.message_id),
            digest("".join(message.references[-1:])),
            " ".join(map(digest, (message.to + message.cc + message.bcc)[:MOST_RECIPIENTS])),
            *classified,
        )


_NAMES = [field.name for field in fields(Mail)]
_SAID = _NAMES[_NAMES.index("sender") : _NAMES.index("folders")]
_PLAIN_STATE = _NAMES[_NAMES.index("role") :]
_said, _plain_state = attrgetter(*_SAID), attrgetter(*_PLAIN_STATE)
_READ_COLUMNS = [*_SAID, "automatic", "refs"]
_REMEMBER = (
    f"INSERT INTO messages (identity, arrived, {', '.join(_READ_COLUMNS)})"
    f" VALUES (?, ?{', ?' * len(_READ_COLUMNS)}) ON CONFLICT (identity) DO UPDATE SET"
    f" {', '.join(f'{name} = excluded.{name}' for name in _READ_COLUMNS)},"
    " outline = NULL, arrived = min(arrived, excluded.arrived) RETURNING id"
)
_SAVE = f"UPDATE messages SET folders = ?, lesson = ?, {' = ?, '.join(_PLAIN_STATE)} = ? WHERE id = ?"
_SELECT = f"SELECT {', '.join(f'm.{name}' for name in _NAMES)} FROM messages m"
IN_INBOX = "m.role = 'inbox' AND NOT m.gone"
IN_TRAY = "m.in_tray AND NOT m.gone"


class Messages:
    def __init__(self, db: Database) -> None:
        self._db, self._features = db, StoredFeatures(db)

    def remember(self, message: Message, description: Description) -> int:
        """Gives its id. Of a message that is known already, all that has happened to it stands."""
        said = _said(Mail.of(message, description.classified))
        references = " ".join(description.references)
        number: int = self._db.value(
            _REMEMBER, message.identity, message.arrived, *said, message.automatic, references
        )
        self._features.put(number, description.features)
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

    def with_teacher(self, teacher: str) -> list[Mail]:
        """In the order in which they taught."""
        return self.select("WHERE teacher = ? ORDER BY taught_at", teacher)

    def has_passed_dmarc(self, domain: str) -> bool:
        """Any mail from there, or from a subdomain."""
        ending = "substr(sender, -length(?1) - 1) IN ('@' || ?1, '.' || ?1)"
        return bool(
            self._db.value(f"SELECT 1 FROM messages WHERE dmarc = 'pass' AND {ending} LIMIT 1", domain)
        )

    def dmarc_of_filed(self, mail: Mail, limit: int) -> list[tuple[str, str]]:
        """Result and folder of the latest mail that the person filed from its list, or else its sender."""
        return self._db.rows(
            "SELECT dmarc, home FROM messages WHERE list_id = ?1 AND (?1 != '' OR sender = ?2)"
            " AND role = 'own' AND lesson IS NOT NULL ORDER BY arrived DESC LIMIT ?3",
            mail.list_id,
            mail.sender,
            limit,
        )

    def features(self, number: int) -> bytes:
        return self._features.of(number)

    def taught(self) -> Iterator[tuple[bytes, Names | None, str | None]]:
        """Features, lesson and teacher of all mail that teaches, oldest first. Sent mail has no lesson."""
        for number, lesson, teacher in self._db.rows(
            "SELECT id, iif(role = 'sent', NULL, lesson), teacher FROM messages"
            " WHERE lesson IS NOT NULL OR role = 'sent' ORDER BY arrived, identity"
        ):
            yield self.features(number), unpack_names(lesson), teacher

    def lesson_counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for lesson, count in self._db.rows("SELECT lesson, count(*) FROM messages GROUP BY lesson"):
            counts.update(dict.fromkeys(unpack_names(lesson) or (), count))
        return counts

    def count(self) -> int:
        count: int = self._db.value("SELECT count(*) FROM messages")
        return count

    def count_kept(self, since: float = -inf) -> int:
        """Of those that were in the mailbox when last seen, and not on their way out."""
        recent = "arrived >= ?" if since > -inf else "+arrived >= ?"  # The index pays only for a few.
        sql = f"SELECT count(*) FROM messages WHERE {recent} AND NOT gone AND role NOT IN ('trash', 'junk')"
        count: int = self._db.value(sql, since)
        return count

    def count_in_inbox(self) -> int:
        count: int = self._db.value(f"SELECT count(*) FROM messages m WHERE {IN_INBOX}")
        return count

    def count_in_tray(self) -> int:
        count: int = self._db.value(f"SELECT count(*) FROM messages m WHERE {IN_TRAY}")
        return count

    def count_folders(self) -> int:
        """Of those that held mail when last seen."""
        rows = self._db.rows("SELECT DISTINCT folders FROM messages WHERE NOT gone")
        return len({name for (folders,) in rows for name in unpack_names(folders) or ()})

    def rename_folders(self, new: Mapping[str, str]) -> None:
        replace_values(self._db, "messages", "home", new)
        for column in ("folders", "lesson"):
            replace_names(self._db, "messages", column, new)

    def drop_folder(self, name: str) -> None:
        self._db.run("UPDATE messages SET home = '' WHERE home = ?", name)

    def start_over_in(self, folder: str) -> None:
        """Its mail is observed afresh at the next sync, and what named the folder teaches no more."""
        self.drop_folder(folder)
        replace_names(self._db, "messages", "lesson", {folder: None})
        inside = "SELECT message FROM places JOIN folders f ON folder = f.id WHERE name = ? AND message > 0"
        self._db.run(f"REPLACE INTO changes SELECT message, 0 FROM ({inside})", folder)
        self._db.run(
            f"UPDATE messages SET role = '', folders = '[]', in_tray = 0"
            f" WHERE role != 'inbox' AND id IN ({inside})",
            folder,
        )

    def pin_inbox(self) -> None:
        self._db.run(f"UPDATE messages AS m SET pinned = 1 WHERE {IN_INBOX} OR {IN_TRAY}")


def _mail(row: Any) -> Mail:
    mail = Mail(*row)
    mail.folders, mail.lesson = unpack_names(mail.folders) or (), unpack_names(mail.lesson)
    mail.urgent, mail.gone, mail.read, mail.flagged, mail.pinned, mail.in_tray = map(
        bool, (mail.urgent, mail.gone, mail.read, mail.flagged, mail.pinned, mail.in_tray)
    )
    return mail


def _storable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()
