"""Copies of an account's store: one that is in use, and one that comes back from a backup."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from foldwise.store.database import BUSY_SECONDS
from foldwise.store.files import StoreError, open_private
from foldwise.store.journal import Move, Outcome
from foldwise.store.store import DATABASE, JOURNAL_COPY, Store


def copy_database(directory: Path, target: Path) -> None:
    """Into the folder `target`, as it was at one moment. Whoever is writing to it is not held up."""
    os.close(open_private(target / DATABASE, os.O_CREAT))
    try:
        with (
            closing(sqlite3.connect(directory / DATABASE, timeout=BUSY_SECONDS)) as source,
            closing(sqlite3.connect(target / DATABASE)) as copy,
        ):
            source.backup(copy)
    except sqlite3.DatabaseError as error:
        raise StoreError(f"Cannot copy {directory / DATABASE}: {error}. No mail was harmed.") from error


def write_side_copies(store: Store) -> None:
    """The files beside the database, which a backup leaves out. They make the account exist."""
    store.journal.rewrite_copy()
    store.settings.set("profile", store.profile()._asdict())


def adopt_later_moves(store: Store, directory: Path, scratch: Path) -> int:
    """Enters the moves and undos that the account in `directory` knows of and `store` does not.

    They come from the journal's copy, since a damaged database is the usual reason to restore.
    """
    if not (directory / JOURNAL_COPY).exists():
        return 0
    with TemporaryDirectory(dir=scratch) as folder:
        shutil.copy(directory / JOURNAL_COPY, folder)
        with closing(Store(Path(folder))) as other, other.db.transaction():
            other.journal.recover()
            theirs = _every_move(other)
    journal = store.journal
    # An account that was removed and added again numbers its moves afresh, so ids cannot match them up.
    ours = {_event(move): move for move in _every_move(store)}
    ids: dict[int | None, int] = {}
    adopted = 0
    with journal.together():
        for move in theirs:
            known = ours.get(_event(move))
            if known is None:
                renumbered = move._replace(batch=ids.get(move.batch, 0), undoes=ids.get(move.undoes))
                known = journal.enter(renumbered)._replace(lesson=None)
                adopted += move.filing and move.outcome is not Outcome.INTENDED
            elif move.outcome is not Outcome.UNDONE and known.outcome is not Outcome.INTENDED:
                move = known  # The next sync sees a correction or a confirmation again, and learns from it.
            journal.judge(known, move.outcome, move.lesson)
            ids[move.id] = known.id
    return adopted


def _every_move(store: Store) -> list[Move]:
    numbers = store.db.rows("SELECT id FROM moves ORDER BY id")
    return [move for (number,) in numbers if (move := store.journal.get(number))]


def _event(move: Move) -> tuple[object, ...]:
    """Not its folders, which may have been renamed since."""
    return move.identity, move.at, move.mover
