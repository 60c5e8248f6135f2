"""What the person looks through: mail that waits for an answer, and the history of moves."""

from collections.abc import Collection, Sequence
from math import inf
from typing import NamedTuple

from foldwise.store.journal import Outcome
from foldwise.store.messages import IN_INBOX, IN_TRAY, Mail
from foldwise.store.names import Names, unpack_names
from foldwise.store.store import Store

# The last sync found it nowhere. Only the next one would call it gone.
_MISSED = "m.id IN (SELECT message FROM changes WHERE missed)"
# Mail that is pinned and has taught "leave it" was left, or brought back, on purpose.
_UNANSWERED = f"{IN_INBOX} AND NOT (pinned AND lesson IS NOT NULL) AND NOT {_MISSED}"
_LEFT_IN_TRAY = f"{IN_TRAY} AND NOT {_MISSED}"
_STANDS = (
    "outcome IN ('unseen', 'confirmed') AND (mover = 'person' OR teacher IS NOT 'chosen') AND EXISTS"
    " (SELECT 1 FROM places JOIN folders f ON folder = f.id WHERE message = m.id AND f.name = target)"
)
_HEADING = "subject || ' ' || sender || ' ' || sender_name || ' ' || list_id"

Position = tuple[float, int]  # In a queue: arrival and id.


class Queue(NamedTuple):
    """The unanswered mail of the inbox or the tray that arrived in some span."""

    since: float = -inf
    until: float = inf
    tray: bool = False


class FoundMove(NamedTuple):
    id: int
    batch: int
    stands: bool  # The message is where this move put it, so the move can be undone or corrected.


def count_in(store: Store, queue: Queue) -> int:
    count: int = store.db.value(f"SELECT count(*) FROM messages m {_where(queue)}", queue.since, queue.until)
    return count


def mail_from(store: Store, queue: Queue, start: Position, most: int) -> list[Mail]:
    """The message at `start` and older ones, newest first."""
    return _select(
        store, queue, "(arrived, id) <= (?, ?) ORDER BY arrived DESC, id DESC LIMIT ?", *start, most
    )


def mail_before(store: Store, queue: Queue, start: Position) -> Mail | None:
    """The next newer message."""
    return next(
        iter(_select(store, queue, "(arrived, id) > (?, ?) ORDER BY arrived, id LIMIT 1", *start)), None
    )


def mail_near(store: Store, mail: Mail, subjects: Collection[str], most: int) -> list[Mail]:
    """Other unflagged mail that waits beside it: from its sender or list, or with one of these subjects."""
    return _select(
        store,
        Queue(tray=mail.in_tray),
        f"NOT flagged AND id != ? AND (sender = ? OR list_id = ? OR subject IN ({_marks(subjects)}))"
        " ORDER BY arrived DESC LIMIT ?",
        mail.id,
        mail.sender,
        mail.list_id or None,
        *subjects,
        most,
    )


def find_mail(store: Store, number: int) -> Mail | None:
    return next(iter(store.messages.select("WHERE id = ?", number)), None)


def is_unanswered(store: Store, mail: Mail) -> bool:
    return bool(_select(store, Queue(tray=mail.in_tray), "id = ?", mail.id))


def folders_now(store: Store, mail: Mail) -> Names:
    """As of the last sync. None at all if it has been deleted."""
    folders = store.db.value(
        f"SELECT folders FROM messages m WHERE id = ? AND NOT gone AND NOT {_MISSED}", mail.id
    )
    return unpack_names(folders) or ()


def find_moves(store: Store, words: Sequence[str], outcome: Outcome | None) -> list[FoundMove]:
    """Newest first, without those that undid others. Each word is in the heading or the target."""
    rows = store.db.rows(
        f"SELECT j.id, batch, {_STANDS} FROM moves j LEFT JOIN messages m USING (identity)"
        " WHERE mover != 'undo' AND outcome != 'intended'"
        " AND (?1 IS NULL OR mover != 'person' AND outcome = ?1)"
        + _holding(f"target || ' ' || ifnull({_HEADING}, '')", words)
        + " ORDER BY j.id DESC",
        outcome,
        *words,
    )
    return list(map(FoundMove._make, rows))


def find_unmoved(store: Store, words: Sequence[str], most: int) -> list[Mail]:
    """Received mail that Foldwise never moved, with each word in its heading. The inbox's comes first."""
    return store.messages.select(
        "WHERE role NOT IN ('', 'sent', 'drafts') AND NOT gone"
        " AND identity NOT IN (SELECT identity FROM moves)"
        f"{_holding(_HEADING, words)} ORDER BY role != 'inbox', arrived DESC LIMIT ?",
        *words,
        most,
    )


def unchecked_like(store: Store, mail: Mail, target: str, most: int) -> list[tuple[int, int]]:
    """The ids of move and message, for the latest unchecked moves from its list or sender to `target`."""
    return store.db.rows(
        "SELECT j.id, m.id FROM moves j CROSS JOIN messages m USING (identity)"
        " WHERE mover NOT IN ('person', 'undo') AND outcome = 'unseen' AND target = ?1"
        f" AND list_id = ?2 AND (?2 != '' OR sender = ?3) AND {_STANDS} ORDER BY j.id DESC LIMIT ?4",
        target,
        mail.list_id,
        mail.sender,
        most,
    )


def writes_seen(store: Store) -> int:
    """Differs from its last value once any other connection has written (SQLite's `data_version`)."""
    version: int = store.db.value("PRAGMA data_version")
    return version


def fingerprint(store: Store) -> tuple[object, ...]:
    """Changes with the mail, its places and flags, the lessons and the settings; not with an idle sync."""
    [values] = store.db.rows(
        "SELECT count(*), total(message * (4 * folder + 2 * (read > 0) + flagged)),"
        " (SELECT max(id) FROM messages), (SELECT count(*) FROM changes),"
        " (SELECT total(seq) FROM sqlite_sequence), (SELECT group_concat(value) FROM settings) FROM places"
    )
    return tuple(values)


def _where(queue: Queue) -> str:
    return f"WHERE {_LEFT_IN_TRAY if queue.tray else _UNANSWERED} AND arrived >= ? AND arrived < ?"


def _select(store: Store, queue: Queue, clauses: str, *values: object) -> list[Mail]:
    return store.messages.select(f"{_where(queue)} AND {clauses}", queue.since, queue.until, *values)


def _holding(text: str, words: Sequence[str]) -> str:
    return f" AND holds({text}, ?)" * len(words)


def _marks(values: Collection[object]) -> str:
    return ", ".join("?" * len(values))
