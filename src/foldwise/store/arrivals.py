"""Stored mail, as the outlook sees it."""

from math import inf

from foldwise.outlook.arrival import Arrival
from foldwise.store.database import Database


def arrivals(db: Database, until: float = inf) -> list[Arrival]:
    """All received mail, oldest first, even what has since been deleted."""
    rows = db.rows(
        "SELECT arrived, sender, sender_name, subject, list_id, automatic, refs, home, role = 'junk'"
        " FROM messages WHERE role NOT IN ('sent', 'drafts') AND arrived <= ? ORDER BY arrived",
        until,
    )
    return [
        Arrival(time, sender, name, subject, listed, bool(machine), tuple(refs.split()), home, bool(junk))
        for time, sender, name, subject, listed, machine, refs, home, junk in rows
    ]
