"""A mailbox's folders, as last seen."""

from typing import NamedTuple

from foldwise.store.database import Database

HABIT_LENGTH = 8


class StoredFolder(NamedTuple):
    id: int
    name: str
    role: str
    version: str | None  # The folder's own, when its entries were last listed. None: list them again.


class Folders:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[StoredFolder]:
        rows = self._db.rows("SELECT id, name, role, version FROM folders WHERE NOT dropped ORDER BY name")
        return list(map(StoredFolder._make, rows))

    def role_of(self, name: str) -> str | None:
        role: str | None = self._db.value("SELECT role FROM folders WHERE name = ? AND NOT dropped", name)
        return role

    def was_dropped(self, name: str) -> bool:
        return bool(self._db.value("SELECT dropped FROM folders WHERE name = ?", name))

    def add(self, name: str, role: str) -> StoredFolder:
        self._db.run(
            "INSERT INTO folders (name, role) VALUES (?, ?)"
            " ON CONFLICT DO UPDATE SET role = excluded.role, dropped = 0, version = NULL",
            name,
            role,
        )
        return StoredFolder(self._db.value("SELECT id FROM folders WHERE name = ?", name), name, role, None)

    def set_version(self, name: str, version: str | None) -> None:
        self._db.run("UPDATE folders SET version = ? WHERE name = ?", version, name)

    def without_lessons(self) -> set[str]:
        """A lesson that names one of these is kept, but counts only if the folder comes back."""
        return {name for (name,) in self._db.rows("SELECT name FROM folders WHERE dropped OR role != 'own'")}

    def newest_arrivals(self) -> dict[str, float | None]:
        """For each own folder, that of the newest mail that it has been seen to hold."""
        self._db.run(
            "UPDATE folders SET newest = max(ifnull(newest, 0), seen) FROM ("
            "SELECT folder, max(arrived) AS seen FROM places JOIN messages m ON message = m.id GROUP BY 1"
            ") WHERE folder = id"
        )
        return dict(self._db.rows("SELECT name, newest FROM folders WHERE role = 'own' AND NOT dropped"))

    def rename(self, old: str, new: str) -> None:
        self._db.run("DELETE FROM places WHERE folder = (SELECT id FROM folders WHERE name = ?)", new)
        self._db.run("UPDATE OR REPLACE folders SET name = ?, version = NULL WHERE name = ?", new, old)

    def drop(self, name: str) -> None:
        self.add(name, self.role_of(name) or "own")
        self._db.run("UPDATE folders SET dropped = 1 WHERE name = ?", name)

    def extend_habit(self, name: str, read_first: bool) -> str:
        """Gives the folder's latest filings: 1 for mail read first and filed later, otherwise 0."""
        habit: str = self._db.value(
            "INSERT INTO folders (name, role, habit) VALUES (?, 'own', ?)"
            f" ON CONFLICT DO UPDATE SET habit = substr(habit || excluded.habit, -{HABIT_LENGTH})"
            " RETURNING habit",
            name,
            str(int(read_first)),
        )
        return habit
