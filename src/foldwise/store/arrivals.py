"""Stored mail, as the outlook sees it."""

from math import inf
from typing import Any

from foldwise.outlook.arrival import Arrival
from foldwise.store.database import Database


def arrivals(db: Database, until: float = inf) -> list[Arrival]:
    """All received mail, oldest first, even what has since been deleted."""
    rows = db.rows(
        "SELECT arrived, sender, sender_name, subject, list_id, automatic, refs, home, role = 'junk', kind,"
        " gone, outline FROM messages WHERE role NOT IN ('sent', 'drafts') AND arrived <= ? ORDER BY arrived",
        until,
    )
    return list(map(_arrival, rows))


def _arrival(row: Any) -> Arrival:
    time, sender, name, subject, listed, machine, refs, home, junk, kind, gone, outline = row
    left = None if outline is None else tuple(outline.split())
    references = tuple(refs.split())
    return Arrival(
        time,
        sender,
        name,
        subject,
        listed,
        bool(machine),
        references,
        home,
        bool(junk),
        kind,
        bool(gone),
        left,
    )
