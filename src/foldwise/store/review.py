"""What the person looks through: mail that waits for an answer, and the history of moves."""

from collections.abc import Collection
from typing import NamedTuple

from foldwise.store.messages import IN_INBOX, Mail
from foldwise.store.store import Store

# Mail that is pinned and has taught "leave it" was left, or brought back, on purpose.
UNANSWERED = f"{IN_INBOX} AND NOT (pinned AND lesson IS NOT NULL)"

Span = tuple[float, float]  # Of arrival: from, and until.
Position = tuple[float, int]  # In the queue: arrival and id.


class UncheckedMove(NamedTuple):
    id: int
    target: str
    sender: str
    list_id: str
    subject: str


def count_unanswered(store: Store, span: Span) -> int:
    count: int = store.db.value(
        f"SELECT count(*) FROM messages m WHERE {UNANSWERED} AND arrived >= ? AND arrived < ?", *span
    )
    return count


def unanswered_from(store: Store, span: Span, start: Position, most: int) -> list[Mail]:
    """The message at `start` and older ones, newest first."""
    return store.messages.select(
        f"WHERE {UNANSWERED} AND arrived >= ? AND arrived < ? AND (arrived, id) <= (?, ?)"
        " ORDER BY arrived DESC, id DESC LIMIT ?",
        *span,
        *start,
        most,
    )


def unanswered_before(store: Store, span: Span, start: Position) -> Mail | None:
    """The next newer message."""
    newer = store.messages.select(
        f"WHERE {UNANSWERED} AND arrived >= ? AND arrived < ? AND (arrived, id) > (?, ?)"
        " ORDER BY arrived, id LIMIT 1",
        *span,
        *start,
    )
    return next(iter(newer), None)


def unanswered_near(store: Store, mail: Mail, subjects: Collection[str], most: int) -> list[Mail]:
    """Other unflagged mail from its sender or list, or with one of these subjects; newest first."""
    return store.messages.select(
        f"WHERE {UNANSWERED} AND NOT flagged AND id != ?"
        f" AND (sender = ? OR list_id = ? OR subject IN ({_marks(subjects)})) ORDER BY arrived DESC LIMIT ?",
        mail.id,
        mail.sender,
        mail.list_id or None,
        *subjects,
        most,
    )


def find_mail(store: Store, number: int) -> Mail | None:
    return next(iter(store.messages.select("WHERE id = ?", number)), None)


def unchecked_moves(store: Store, targets: Collection[str]) -> list[UncheckedMove]:
    """The sorter's moves to these folders on which the person has had no say, newest first."""
    rows = store.db.rows(
        "SELECT j.id, target, sender, list_id, subject FROM moves j CROSS JOIN messages m USING (identity)"
        f" WHERE mover = 'sorter' AND outcome = 'unseen' AND target IN ({_marks(targets)})"
        " AND role = 'own' AND NOT gone ORDER BY j.id DESC",
        *targets,
    )
    return list(map(UncheckedMove._make, rows))


def _marks(values: Collection[object]) -> str:
    return ", ".join("?" * len(values))
