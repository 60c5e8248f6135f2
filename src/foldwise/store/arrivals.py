"""Stored mail, as the outlook sees it."""

from math import inf
from sys import intern
from typing import Any

from foldwise.outlook.arrival import Arrival
from foldwise.store.database import Database


def arrivals(db: Database, until: float = inf) -> list[Arrival]:
    """All received mail, oldest first, even what has since been deleted."""
    rows = db.each_row(
        "SELECT arrived, sender, sender_name, subject, list_id, automatic, refs, home, role = 'junk', kind,"
        " gone, outline FROM messages WHERE role NOT IN ('sent', 'drafts') AND arrived <= ? ORDER BY arrived",
        until,
    )
    return list(map(_arrival, rows))


def _arrival(row: Any) -> Arrival:
    """Names recur, and sharing them saves memory in a large mailbox."""
    time, sender, name, subject, list_id, automatic, references, folder, junk, kind, gone, outline = row
    return Arrival(
        time,
        intern(sender),
        intern(name),
        subject,
        intern(list_id),
        bool(automatic),
        tuple(references.split()),
        intern(folder),
        bool(junk),
        intern(kind),
        bool(gone),
        None if outline is None else tuple(map(intern, outline.split())),
    )
