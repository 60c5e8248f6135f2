"""The record of who moved what. No mailbox can give it back, so a file beside the database holds a copy."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from foldwise.store.database import Database
from foldwise.store.files import append_durably, reading, replace_durably
from foldwise.store.names import Names, pack_names, replace_names, replace_values, unpack_names


class Mover(StrEnum):
    SORTER = "sorter"
    RULE = "rule"
    KIND = "kind"
    PERSON = "person"  # Through Foldwise. Moves made in a mail client are lessons, and are not journalled.
    UNDO = "undo"


class Outcome(StrEnum):
    INTENDED = "intended"  # It may or may not have happened.
    UNSEEN = "unseen"
    CONFIRMED = "confirmed"
    CORRECTED = "corrected"
    UNDONE = "undone"


class Move(NamedTuple):
    identity: str
    at: float
    source: str
    target: str
    mover: Mover
    why: str = ""
    confidence: float | None = None
    batch: int = 0  # The id of the first move of the same run.
    undoes: int | None = None
    key: str = ""  # The message's key in `source`, until the move is known to have happened.
    alone: bool = False  # No other folder held the message.
    id: int = 0
    outcome: Outcome = Outcome.INTENDED
    lesson: Names | None = None  # Where the person then wanted it.
    # Of the message, as last seen.
    sender: str = ""
    sender_name: str = ""
    subject: str = ""
    read: bool = False

    @property
    def filing(self) -> bool:
        """Foldwise chose the target."""
        return self.mover in (Mover.SORTER, Mover.RULE, Mover.KIND)


COPY_BYTES_PER_MOVE = 1000  # About twice what a move and its outcomes take.
_COLUMNS = Move._fields[: Move._fields.index("lesson")]
_SELECT = (
    f"SELECT {', '.join(f'j.{name}' for name in _COLUMNS)}, j.lesson,"
    " ifnull(sender, ''), ifnull(sender_name, ''), ifnull(subject, ''), read"
    " FROM moves j LEFT JOIN messages m USING (identity)"
)
_FILING = "mover IN ('sorter', 'rule', 'kind') AND outcome != 'intended'"
_MATCHING = (
    "(?2 = '' OR holds(target || ' ' || ifnull(subject || ' ' || sender || ' ' || sender_name, ''), ?2))"
)


class Journal:
    def __init__(self, db: Database, copy: Path) -> None:
        self._db, self._copy = db, copy
        self._unwritten: list[str] | None = None

    @contextmanager
    def together(self) -> Iterator[None]:
        """A transaction whose changes reach the copy in one write, just before it ends."""
        if self._unwritten is not None:
            yield
            return
        lines: list[str] = []
        self._unwritten = lines
        try:
            with self._db.transaction():
                yield
                if lines:
                    append_durably(self._copy, "".join(lines))
        finally:
            self._unwritten = None

    def enter(self, move: Move) -> Move:
        """Gives the move its id, and starts a batch with it if it has none."""
        with self._db.transaction():
            number = (self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'moves'") or 0) + 1
            move = move._replace(id=number, batch=move.batch or number)
            self._record("enter", *move[: len(_COLUMNS)])
        return move

    def judge(self, move: Move, outcome: Outcome, lesson: Names | None = None) -> None:
        if (move.outcome, move.lesson) != (outcome, lesson):
            self._record("judge", move.id, outcome, pack_names(lesson))

    def strike(self, move: Move) -> None:
        """It did not happen."""
        self._record("strike", move.id)

    def trim_copy(self) -> None:
        """A move that is refused at every pass would otherwise grow the copy without end."""
        with reading(self._copy):
            size = self._copy.stat().st_size
        if size > COPY_BYTES_PER_MOVE * (self._db.value("SELECT count(*) FROM moves") + 20):
            self.rewrite_copy()

    def rewrite_copy(self) -> None:
        """Afresh from the database, so that it holds nothing that the database has dropped."""
        with self._db.transaction():
            lines = []
            for *values, lesson in self._db.rows(
                f"SELECT {', '.join(_COLUMNS)}, lesson FROM moves ORDER BY id"
            ):
                lines.append(_line("enter", values))
                if lesson:
                    lines.append(_line("judge", (*values[-2:], lesson)))
            replace_durably(self._copy, "".join(lines))

    def rename_folders(self, new: Mapping[str, str]) -> None:
        self._record("rename", *chain.from_iterable(new.items()))

    def get(self, number: int) -> Move | None:
        return next(iter(self._select("j.id = ?", number)), None)

    def unanswered(self) -> list[Move]:
        return self._select("outcome = 'intended' ORDER BY j.id")

    def filing_of(self, identity: str) -> Move | None:
        """The latest. Unasked, Foldwise files a message once at most."""
        return next(iter(self._select(f"j.identity = ? AND {_FILING} ORDER BY j.id DESC", identity)), None)

    def moves(
        self,
        since: float = 0,
        text: str = "",
        limit: int | None = None,
        offset: int = 0,
        outcome: Outcome | None = None,
    ) -> list[Move]:
        """Newest first, without those that undid others. `text` is sought in subject, sender and target."""
        return self._select(
            f"at >= ?1 AND {_MATCHING} AND mover != 'undo' AND outcome != 'intended'"
            f" AND (?5 IS NULL OR ({_FILING} AND outcome = ?5)) ORDER BY j.id DESC LIMIT ?3 OFFSET ?4",
            since,
            text,
            -1 if limit is None else limit,
            offset,
            outcome,
        )

    def batch_before(self, number: float) -> list[Move]:
        """The latest batch of filings whose number is below `number`."""
        latest = f"SELECT max(batch) FROM moves WHERE {_FILING} AND batch < ?"
        return self._select(f"{_FILING} AND batch = ({latest}) ORDER BY j.id DESC", number)

    def batch(self, number: int) -> list[Move]:
        return self._select(
            "batch = ? AND mover != 'undo' AND outcome != 'intended' ORDER BY j.id DESC", number
        )

    def unseen_filings(self) -> list[Move]:
        return self._select(f"{_FILING} AND outcome = 'unseen' ORDER BY j.id")

    def outcomes(self) -> defaultdict[str, Counter[Outcome]]:
        """Of filings, by target."""
        counts: defaultdict[str, Counter[Outcome]] = defaultdict(Counter)
        for target, outcome, count in self._db.rows(
            f"SELECT target, outcome, count(*) FROM moves WHERE {_FILING} GROUP BY 1, 2"
        ):
            counts[target][Outcome(outcome)] = count
        return counts

    def recover(self) -> None:
        """Fills an empty journal from the copy."""
        for line in self._copy.read_bytes().splitlines() if self._copy.exists() else ():
            try:
                action, *values = json.loads(line)
            except (ValueError, TypeError):
                continue  # Torn by a crash or a full disk, before the database took the change.
            self._apply(action, values)

    def _record(self, action: str, *values: object) -> None:
        with self.together():
            self._apply(action, list(values))
            assert self._unwritten is not None
            self._unwritten.append(_line(action, values))

    def _apply(self, action: str, values: list[Any]) -> None:
        """A line of the copy is an action and its values. To change their form, name a new action."""
        match action:
            case "enter":
                marks = ", ".join("?" * len(_COLUMNS))
                self._db.run(f"REPLACE INTO moves ({', '.join(_COLUMNS)}) VALUES ({marks})", *values)
            case "judge":
                self._db.run("UPDATE moves SET outcome = ?2, lesson = ?3, key = '' WHERE id = ?1", *values)
            case "strike":
                self._db.run("DELETE FROM moves WHERE id = ?", *values)
            case "rename":
                new = dict(zip(values[::2], values[1::2], strict=True))
                for column in ("source", "target"):
                    replace_values(self._db, "moves", column, new)
                replace_names(self._db, "moves", "lesson", new)

    def _select(self, where: str, *values: object) -> list[Move]:
        moves = map(Move._make, self._db.rows(f"{_SELECT} WHERE {where}", *values))
        return [
            move._replace(
                mover=Mover(move.mover),
                outcome=Outcome(move.outcome),
                lesson=unpack_names(move.lesson),
                read=bool(move.read),
            )
            for move in moves
        ]


def _line(action: str, values: Sequence[object]) -> str:
    """The line break comes first, so that a torn line cannot spoil the next."""
    return "\n" + json.dumps([action, *values], separators=(",", ":"))
