"""What rules look at, of all the received mail that is known."""

from typing import NamedTuple

from foldwise.store.database import Database


class Heading(NamedTuple):
    sender: str
    sender_name: str
    subject: str
    list_id: str


def known_headings(db: Database) -> list[Heading]:
    rows = db.rows(
        "SELECT sender, sender_name, subject, list_id FROM messages"
        " WHERE role NOT IN ('', 'sent', 'drafts') AND NOT gone"
    )
    return list(map(Heading._make, rows))
