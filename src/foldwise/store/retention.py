"""Erasing what deleted mail said, and dropping the oldest mail."""

import json
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from foldwise.durations import DAY
from foldwise.store.database import Database
from foldwise.store.features import StoredFeatures
from foldwise.store.files import writing
from foldwise.store.places import SKIPPED

DISCARDED = "outline IS NULL AND (gone OR role IN ('trash', 'junk'))"  # As in its index.
AMONG = "IN (SELECT value FROM json_each(?))"
LABEL = "~"  # Starts what stands for an erased reference number.

# How many times more slowly some mail ages, when the oldest must go.
PERSONS_WORD, SCARCE = 20, 5
FEW_LESSONS = 50  # A folder's latest: with them, it can still be filed to.
UNDO_KEPT = 90 * DAY  # However old its message, a move can be undone for this long.


class Texts(NamedTuple):
    id: int
    sender: str
    subject: str
    references: str
    outline: str | None


class Retention:
    def __init__(self, db: Database) -> None:
        self._db, self._features = db, StoredFeatures(db)

    def date_discarded(self, now: float) -> None:
        """Counts what is in Trash or Junk as deleted from now on, unless it already does."""
        undated = f"{DISCARDED} AND gone_at IS NULL"
        if self._db.value(f"SELECT 1 FROM messages WHERE {undated} LIMIT 1"):
            self._db.run(f"UPDATE messages SET gone_at = ? WHERE {undated}", now)

    def deleted_before(self, time: float) -> list[Texts]:
        """Of mail that is still whole."""
        return self._texts(f"{DISCARDED} AND gone_at <= ?", time)

    def sent_by(self, senders: Iterable[str]) -> list[Texts]:
        return self._texts(f"sender {AMONG}", json.dumps(list(senders)))

    def erase(self, erased: Iterable[Texts], features: Mapping[int, bytes]) -> None:
        """Stores these in place of what the messages had. Why they were moved or left goes too."""
        self._db.run_many(
            "UPDATE messages SET subject = ?, outline = ?, unsubscribe = '' WHERE id = ?",
            ((each.subject, each.outline, each.id) for each in erased),
        )
        self._features.replace(features)
        numbers = json.dumps(list(features))
        self._db.run(f"DELETE FROM verdicts WHERE message {AMONG}", numbers)
        self._db.run(
            "UPDATE moves SET why = '' WHERE why != ''"
            " AND identity NOT IN (SELECT identity FROM messages WHERE outline IS NULL)"
        )
        self._relabel_references()

    def surplus(self, keep: int, now: float, awaited: Collection[float]) -> list[int]:
        """All but the `keep` youngest messages. `awaited` are the arrival times that the outlook needs."""
        rows = self._db.each_row(
            f"""SELECT id FROM (
                SELECT id, identity, (?2 - max(arrived, iif(said, ifnull(taught_at, 0), 0))) / CASE
                    WHEN said THEN {PERSONS_WORD}
                    WHEN arrived IN (SELECT value FROM json_each(?3)) THEN {SCARCE}
                    WHEN row_number() OVER (PARTITION BY lesson ORDER BY arrived DESC) <= {FEW_LESSONS}
                        THEN {SCARCE}
                    ELSE 1 END AS age
                FROM (SELECT id, identity, arrived, taught_at, lesson, teacher IN ('corrected', 'kept')
                    OR (pinned AND role = 'inbox' AND NOT gone) AS said FROM messages)
                ORDER BY age LIMIT -1 OFFSET ?1
            ) WHERE id NOT IN (SELECT message FROM changes)
            AND identity NOT IN (SELECT identity FROM moves WHERE outcome = 'intended' OR at > ?4)""",
            keep,
            now,
            json.dumps(list(awaited)),
            now - UNDO_KEPT,
        )
        return [number for (number,) in rows]

    def drop(self, messages: list[int]) -> None:
        """Their places stay, as mail that is too old to read, so that no sync fetches them again."""
        numbers = json.dumps(messages)
        self._db.run(f"UPDATE places SET message = {SKIPPED} WHERE message {AMONG}", numbers)
        for table in ("verdicts", "steps"):
            self._db.run(f"DELETE FROM {table} WHERE message {AMONG}", numbers)
        self._db.run(
            f"DELETE FROM moves WHERE identity IN (SELECT identity FROM messages WHERE id {AMONG})", numbers
        )
        self._db.run(f"DELETE FROM messages WHERE id {AMONG}", numbers)
        self._features.replace(dict.fromkeys(messages, b""))
        self._relabel_references()

    def drop_copies(self, before: float) -> None:
        """Of the database. They hold every subject that it held."""
        for copy in self._db.copies():
            with writing(copy), suppress(FileNotFoundError):
                if copy.stat().st_mtime <= before:
                    copy.unlink()

    def _texts(self, where: str, *values: object) -> list[Texts]:
        rows = self._db.rows(
            f"SELECT id, sender, subject, refs, outline FROM messages WHERE {where}", *values
        )
        return list(map(Texts._make, rows))

    def _relabel_references(self) -> None:
        """A label ties an erased order to its erased notice. A number that whole mail quotes is no secret."""
        whole = self._db.each_row("SELECT refs FROM messages WHERE outline IS NULL AND refs != ''")
        labels = {reference: reference for (refs,) in whole for reference in refs.split()}
        for number, refs in self._db.rows("SELECT id, refs FROM messages WHERE outline NOT NULL"):
            relabelled = " ".join(
                each if each.startswith(LABEL) else labels.setdefault(each, f"{LABEL}{number}.{place}")
                for place, each in enumerate(refs.split())
            )
            if relabelled != refs:
                self._db.run("UPDATE messages SET refs = ? WHERE id = ?", relabelled, number)
