"""Several folders' names in one column."""

import json
from collections.abc import Mapping
from functools import lru_cache

from foldwise.store.database import Database

Names = tuple[str, ...]


@lru_cache(4096)
def pack_names(names: Names | None) -> str | None:
    return None if names is None else json.dumps(names)


@lru_cache(4096)
def unpack_names(text: str | None) -> Names | None:
    return None if text is None else tuple(json.loads(text))


def replace_names(db: Database, table: str, column: str, new: Mapping[str, str | None]) -> None:
    """A name whose new one is None is dropped, and a row with no name left gets NULL."""
    texts = {}
    for (text,) in db.rows(f"SELECT DISTINCT {column} FROM {table}"):
        if not new.keys().isdisjoint(names := unpack_names(text) or ()):
            kept = {each for name in names if (each := new.get(name, name)) is not None}
            texts[text] = pack_names(tuple(sorted(kept)) or None)
    replace_values(db, table, column, texts)


def replace_values(db: Database, table: str, column: str, new: Mapping[str, str | None]) -> None:
    """In one pass over the table, however many they are."""
    rows = db.rows(f"SELECT {column}, id FROM {table}") if new else []
    db.run_many(
        f"UPDATE {table} SET {column} = ? WHERE id = ?", ((new[old], row) for old, row in rows if old in new)
    )
