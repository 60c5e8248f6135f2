"""Small values by name."""

import json
from pathlib import Path
from typing import Any

from foldwise.store.database import Database
from foldwise.store.files import replace_durably

COPY_FORMAT = 1


class Values:
    def __init__(self, db: Database, table: str) -> None:
        self._db, self._table = db, table

    def get(self, key: str, default: Any = None) -> Any:
        text = self._db.value(f"SELECT value FROM {self._table} WHERE key = ?", key)
        return default if text is None else json.loads(text)

    def set(self, key: str, value: Any) -> None:
        self._db.run(f"REPLACE INTO {self._table} VALUES (?, ?)", key, json.dumps(value))


class Settings(Values):
    """What the person chose. No mailbox can give it back, so a file beside the database holds a copy."""

    def __init__(self, db: Database, copy: Path) -> None:
        super().__init__(db, "settings")
        self._copy = copy

    def set(self, key: str, value: Any) -> None:
        with self._db.transaction():
            super().set(key, value)
            settings = {key: json.loads(text) for key, text in self._db.rows("SELECT * FROM settings")}
            replace_durably(self._copy, json.dumps({"format": COPY_FORMAT, "settings": settings}, indent=1))

    def recover(self, copied: dict[str, Any]) -> None:
        for key, value in copied.items():
            super().set(key, value)


def read_copy(copy: Path) -> dict[str, Any]:
    settings: dict[str, Any] = json.loads(copy.read_bytes())["settings"]
    return settings
