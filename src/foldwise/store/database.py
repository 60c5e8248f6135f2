"""One SQLite connection, its transactions, and its failures in plain words."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from foldwise.errors import FoldwiseError
from foldwise.store.files import StoreError, open_private, writing
from foldwise.store.migrations import MIGRATIONS

BUSY_SECONDS = 30
BEFORE_UPGRADE = "before-upgrade"
COLUMNS = (
    "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c"
    " WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY 1, 2"
)


class Damaged(StoreError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"The database {path} is damaged. No mail was harmed; `foldwise rebuild` makes a new one."
        )


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.rollbacks = 0  # Whoever caches what a transaction wrote must watch this.
        # Closing any descriptor of a file drops the locks that SQLite holds on it, so never reopen it.
        with writing(path):
            if not path.exists():
                os.close(open_private(path, os.O_CREAT))
            self._inode = path.stat().st_ino
        try:
            self._connection = sqlite3.connect(
                path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error
        # SQLite's own LIKE ignores case in ASCII alone.
        self._connection.create_function("holds", 2, lambda text, part: part.casefold() in text.casefold())
        try:
            if not self.value("PRAGMA page_count"):
                self.rows("PRAGMA auto_vacuum = FULL")  # Can only be chosen while the file is empty.
            self.rows("PRAGMA journal_mode = WAL")
            self.rows("PRAGMA synchronous = FULL")  # A move's intent must be on disk before the move.
            self.rows("PRAGMA journal_size_limit = 200000")
            self.rows("PRAGMA wal_autocheckpoint = 48")
            self._migrate()
        except BaseException:
            self.close()
            raise

    def rows(self, sql: str, *values: object) -> list[Any]:
        return list(self.each_row(sql, *values))

    def each_row(self, sql: str, *values: object) -> Iterator[Any]:
        """For many rows, which need not all be in memory. Read it to its end."""
        try:
            yield from self._connection.execute(sql, values)
        except UnicodeEncodeError as error:
            raise FoldwiseError(f"{error.object!a} is not valid text.") from error
        except UnicodeDecodeError as error:  # SQLite's complaint quoted a garbled schema.
            raise Damaged(self.path) from error
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def run(self, sql: str, *values: object) -> int:
        """Gives the id of the row last inserted."""
        try:
            return self._connection.execute(sql, values).lastrowid or 0
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            self._connection.executemany(sql, rows)
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    @contextmanager
    def blob(self, table: str, column: str, row: int, *, readonly: bool) -> Iterator[sqlite3.Blob]:
        """For large values: a statement would hold two more copies in memory."""
        try:
            with self._connection.blobopen(table, column, row, readonly=readonly) as blob:
                yield blob
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """Inside another transaction it is part of that one."""
        if self._connection.in_transaction:
            yield
            return
        self.run("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            yield
            self.run("COMMIT")
        except BaseException:
            self.rollbacks += 1
            self._connection.rollback()
            raise

    def limit_cache(self, kilobytes: int) -> None:
        self.rows(f"PRAGMA cache_size = -{kilobytes}")

    def empty_log(self) -> bool:
        """Until it is emptied, the write-ahead log holds a copy of what was last written.

        False if another process kept reading from it.
        """
        return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")

    def compact(self) -> bool:
        """Writes every page afresh, since old values linger in their unused parts. Answers as `empty_log`."""
        self.run("VACUUM")
        return self.empty_log()

    def copies(self) -> list[Path]:
        """Those beside it that were set aside as damaged, or kept before an upgrade or a restore."""
        names = ("damaged", BEFORE_UPGRADE, "before-restore")
        return [path for name in names for path in self.path.parent.glob(f"{name}*")]

    def replaced(self) -> bool:
        return self.path.stat().st_ino != self._inode

    def check(self) -> None:
        with closing(sqlite3.connect(":memory:")) as sound:
            sound.executescript("".join(script.read_text() for script in MIGRATIONS))
            columns = sound.execute(COLUMNS).fetchall()
        if self.value("PRAGMA integrity_check(1)") != "ok" or self.rows(COLUMNS) != columns:
            raise Damaged(self.path)

    def close(self) -> None:
        self._connection.close()

    def _migrate(self) -> None:
        if self.value("PRAGMA user_version") == len(MIGRATIONS):
            return
        with self.transaction():
            version = self.value("PRAGMA user_version")
            if version > len(MIGRATIONS):
                raise StoreError(
                    f"{self.path} was written by a newer Foldwise: it has format {version}, and this one"
                    f" reads up to {len(MIGRATIONS)}. Nothing was changed. Upgrade Foldwise to open it."
                )
            if 0 < version < len(MIGRATIONS):
                self._keep_copy(self.path.with_name(f"{BEFORE_UPGRADE}-{version}.sqlite"))
            for script in MIGRATIONS[version:]:
                for statement in script.read_text().split(";\n"):
                    self.run(statement)
            self.run(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _keep_copy(self, copy: Path) -> None:
        """Through a second connection: this one holds the write lock, and cannot copy meanwhile."""
        draft = copy.with_suffix(".new")
        with writing(copy):
            os.close(open_private(draft, os.O_CREAT | os.O_WRONLY | os.O_TRUNC))
            try:
                with closing(sqlite3.connect(self.path, timeout=BUSY_SECONDS)) as reader:
                    reader.execute("VACUUM INTO CAST(? AS TEXT)", (os.fsencode(draft),))
            except sqlite3.DatabaseError as error:
                draft.unlink()
                raise self._explained(error) from error
            draft.replace(copy)

    def _explained(self, error: sqlite3.DatabaseError) -> Exception:
        # Text that is not UTF-8 is reported by Python, without a code.
        match getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF:
            case _ if isinstance(error, sqlite3.ProgrammingError):
                return RuntimeError(error)
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                return Damaged(self.path)
            case sqlite3.SQLITE_FULL:
                cause = "the disk is full"
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                cause = "it or its folder is read-only, or belongs to someone else"
            case sqlite3.SQLITE_IOERR:
                cause = "the disk failed or has no room"
            case sqlite3.SQLITE_ERROR:
                cause = f"{error}. If it is damaged, `foldwise rebuild` makes a new one"
            case _:
                cause = str(error)
        return StoreError(f"Cannot use {self.path}: {cause}. No mail was harmed.")
