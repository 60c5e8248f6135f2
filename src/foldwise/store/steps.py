"""The stored model: a snapshot, and the steps of learning since. A step is one small, durable row."""

import json
from typing import Any, NamedTuple

from foldwise.store.database import Database
from foldwise.store.features import StoredFeatures


class Step(NamedTuple):
    id: int
    action: str
    features: bytes
    details: list[Any]
    workings: bytes


class Steps:
    def __init__(self, db: Database) -> None:
        self._db, self._features = db, StoredFeatures(db)

    def add(self, action: str, message: int | None, *details: object, workings: bytes = b"") -> int:
        return self._db.run(
            "INSERT INTO steps VALUES (NULL, ?, ?, ?, ?)", action, message, json.dumps(details), workings
        )

    def after(self, step: int) -> list[Step]:
        rows = self._db.rows("SELECT * FROM steps WHERE id > ? ORDER BY id", step)
        return [
            Step(number, action, self._features.of(mail) if mail else b"", json.loads(details), workings)
            for number, action, mail, details, workings in rows
        ]

    def count(self) -> int:
        count: int = self._db.value("SELECT count(*) FROM steps")
        return count

    def snapshot_step(self) -> int:
        """The last step that the snapshot holds; 0 if there is no snapshot."""
        return self._db.value("SELECT step FROM snapshot") or 0

    def snapshot_size(self) -> int:
        return self._db.value("SELECT length(model) FROM snapshot") or 0

    def snapshot(self) -> bytes:
        with self._db.blob("snapshot", "model", self.snapshot_step(), readonly=True) as blob:
            return blob.read()

    def save_snapshot(self, step: int, model: bytes) -> None:
        with self._db.transaction():
            if step <= self.snapshot_step():
                return  # Another process was quicker.
            self._db.run("DELETE FROM snapshot")
            self._db.run("DELETE FROM steps WHERE id <= ?", step)
            self._db.run("INSERT INTO snapshot VALUES (?, zeroblob(?))", step, len(model))
            with self._db.blob("snapshot", "model", step, readonly=False) as blob:
                blob.write(model)
