"""Which message each key of each folder names, and which messages have changed places or flags."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from foldwise.store.database import Database

# In place of a message's id. Anything lower awaits fetching, and counts down from a folder's newest entry.
SKIPPED, UNREADABLE, DIGEST = 0, -1, -2
AWAITED = -3
_CHANGED_PLACES = (
    "changes c CROSS JOIN messages m ON c.message = m.id CROSS JOIN places p ON p.message = m.id"
    " CROSS JOIN folders f ON p.folder = f.id"
)


class Read(IntEnum):
    NO = 0
    YES = 1
    SKIMMED = 2  # Marked read along with the rest of its folder.


class Place(NamedTuple):
    folder: str
    role: str
    key: str
    read: int  # A `Read`.
    flagged: bool
    shared_id: str | None


class Places:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, message: int) -> list[Place]:
        rows = self._db.rows(
            "SELECT name, role, key, read, flagged, shared_id FROM places JOIN folders ON folder = id"
            " WHERE message = ?",
            message,
        )
        return list(map(Place._make, rows))

    def flags_in(self, folder: int) -> dict[str, tuple[int, int]]:
        """Read and flagged, by key."""
        rows = self._db.each_row("SELECT key, read > 0, flagged FROM places WHERE folder = ?", folder)
        return {key: (read, flagged) for key, read, flagged in rows}

    def identity_at(self, folder: int, key: str) -> str | None:
        identity: str | None = self._db.value(
            "SELECT identity FROM places JOIN messages ON message = id WHERE folder = ? AND key = ?",
            folder,
            key,
        )
        return identity

    def add(self, folder: int, entries: Sequence[tuple[str, bool, bool, str | None]]) -> None:
        """Entries come oldest first, and await fetching."""
        self._db.run_many(
            "INSERT OR IGNORE INTO places (folder, message, key, read, flagged, shared_id)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            ((folder, AWAITED - age, *entry) for age, entry in enumerate(reversed(entries))),
        )

    def set_flags(self, folder: int, flags: Sequence[tuple[str, Read, bool]]) -> None:
        self._touch(folder, [key for key, _, _ in flags])
        self._db.run_many(
            "UPDATE places SET read = iif(read AND ?3, read, ?3), flagged = ?4"
            " WHERE folder = ?1 AND key = ?2",
            ((folder, *each) for each in flags),
        )

    def remove(self, folder: int, keys: Sequence[str]) -> None:
        self._touch(folder, keys)
        self._db.run_many("DELETE FROM places WHERE folder = ? AND key = ?", ((folder, key) for key in keys))

    def clear(self, folder: int) -> None:
        self.remove(folder, list(self.flags_in(folder)))

    def relocate(self, source: str, key: str, target: str, new_key: str | None) -> None:
        """Without the new key, the next scan of `target` finds the message."""
        folder = "(SELECT id FROM folders WHERE name = ?)"
        here = f"folder = {folder} AND key = ?"
        if new_key is None:
            self._db.run(f"DELETE FROM places WHERE {here}", source, key)
        else:
            change = f"folder = {folder}, key = ?"
            self._db.run(f"UPDATE OR REPLACE places SET {change} WHERE {here}", target, new_key, source, key)

    def recognise(self) -> None:
        """Names the awaited entries whose id on the server is known from another folder."""
        found = self._db.rows(
            "SELECT new.folder, new.key, max(old.message) FROM places new INDEXED BY places_by_message"
            " JOIN places old USING (shared_id) WHERE new.message <= ?1 AND old.message > 0"
            " GROUP BY 1, 2",
            AWAITED,
        )
        self.name(found)

    def awaited(self, folder: int) -> list[str]:
        """Newest first."""
        rows = self._db.rows(
            "SELECT key FROM places INDEXED BY places_by_message WHERE message <= ? AND folder = ?"
            " ORDER BY message DESC",
            AWAITED,
            folder,
        )
        return [key for (key,) in rows]

    def awaited_counts(self) -> dict[int, int]:
        """By folder."""
        return dict(
            self._db.rows(
                "SELECT folder, count(*) FROM places INDEXED BY places_by_message"
                " WHERE message <= ? GROUP BY 1",
                AWAITED,
            )
        )

    def name(self, found: Sequence[tuple[int, str, int]]) -> None:
        """Says which message is at each folder and key, and so wherever else the server has that id."""
        self._db.run_many("UPDATE places SET message = ?3 WHERE folder = ?1 AND key = ?2", found)
        read = [each for each in found if each[2] != SKIPPED]
        self._db.run_many(
            "UPDATE places INDEXED BY places_by_shared_id SET message = ?3"
            " WHERE shared_id = (SELECT shared_id FROM places WHERE folder = ?1 AND key = ?2)"
            " AND message <= 0",
            read,
        )
        self.mark_changed(message for _, _, message in read if message > 0)

    def count(self, kind: int) -> int:
        """Of entries that are SKIPPED or UNREADABLE."""
        count: int = self._db.value("SELECT count(*) FROM places WHERE message = ?", kind)
        return count

    def count_by_folder(self) -> dict[int, int]:
        return dict(self._db.rows("SELECT folder, count(*) FROM places GROUP BY folder"))

    def received(self) -> list[tuple[float, str, str]]:
        """Each received message's arrival, its list or sender, and the folder that the person put it in."""
        holders = "SELECT name FROM places JOIN folders f ON folder = f.id WHERE message = m.id AND f.role IN"
        ours = "SELECT target FROM moves WHERE identity = m.identity AND mover != 'person'"
        return self._db.rows(
            "SELECT arrived, iif(list_id = '', sender, list_id),"
            f" ifnull(({holders} ('own') AND name NOT IN ({ours})), '') FROM messages m"
            " WHERE role NOT IN ('sent', 'drafts', 'junk')"
            f" AND NOT EXISTS ({holders} ('sent', 'drafts', 'junk'))"
        )

    def changes_from_inbox(self) -> list[tuple[str, str, int]]:
        """To which own folder changed inbox mail has gone, from which list or sender, and how much."""
        return self._db.rows(
            f"SELECT f.name, iif(list_id = '', sender, list_id), count(*) FROM {_CHANGED_PLACES}"
            " WHERE m.role = 'inbox' AND f.role = 'own' GROUP BY 1, 2"
        )

    def changes_of_folder(self) -> list[tuple[str, str, int, int]]:
        """From and to which own folders changed mail has gone, how much, and how much of it has a lesson."""
        return self._db.rows(
            f"SELECT home, f.name, count(*), count(lesson) FROM {_CHANGED_PLACES}"
            " WHERE m.role = 'own' AND f.role = 'own' AND f.name != home GROUP BY 1, 2"
        )

    def forget_names(self) -> None:
        """Everything is listed and fetched again, but for old mail that was skipped."""
        self._db.run("INSERT OR IGNORE INTO changes (message) SELECT message FROM places WHERE message > 0")
        self._db.run("DELETE FROM places WHERE message != ?", SKIPPED)
        self._db.run("UPDATE folders SET version = NULL")

    def mark_changed(self, messages: Iterable[int], *, missed: bool = False) -> None:
        self._db.run_many("REPLACE INTO changes VALUES (?, ?)", ((message, missed) for message in messages))

    def take_changed(self) -> list[tuple[int, bool]]:
        """Oldest mail first, each with whether the sync before this one missed it too."""
        rows = self._db.rows(
            "SELECT message, missed FROM changes CROSS JOIN messages ON message = id"
            " ORDER BY arrived, identity"
        )
        if rows:
            self._db.run("DELETE FROM changes")
        return rows

    def _touch(self, folder: int, keys: Sequence[str]) -> None:
        self._db.run_many(
            "REPLACE INTO changes SELECT message, 0 FROM places WHERE folder = ? AND key = ? AND message > 0",
            ((folder, key) for key in keys),
        )
