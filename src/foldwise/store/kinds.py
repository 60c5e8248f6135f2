"""What filing by kind asks of the stored messages and moves."""

import json
from collections.abc import Collection
from typing import NamedTuple

from foldwise.kinds.kind import MOVE_CONFIDENCE, STAYING_KINDS
from foldwise.store.messages import IN_INBOX, Mail
from foldwise.store.store import Store

# Junk is left out: a forger's mail must not speak for the sender that it imitates.
_RECEIVED = "role NOT IN ('', 'sent', 'drafts', 'junk')"
_ANSWERED = "teacher IN ('corrected', 'kept')"
_AMONG = "IN (SELECT value FROM json_each(?))"


class Filing(NamedTuple):
    corrected: bool
    sender: str
    sender_name: str
    list_id: str


def received(store: Store) -> list[Mail]:
    """Oldest first, even what has since been deleted."""
    return store.messages.select(f"WHERE {_RECEIVED} ORDER BY arrived, id")


def from_list(store: Store, list_id: str, most: int) -> list[Mail]:
    return _latest_and_corrected(store, most, "list_id = ? AND list_id != ''", list_id)


def from_address(store: Store, address: str, most: int) -> list[Mail]:
    """Also from every other address in its domain that begins as it does."""
    name, at, domain = address.rpartition("@")
    where = "sender >= ? AND sender < ? AND instr(sender, ?) AND list_id = ''"
    start = name or domain
    return _latest_and_corrected(store, most, where, start, f"{start}\U0010ffff", at + domain)


def _latest_and_corrected(store: Store, most: int, where: str, *values: str) -> list[Mail]:
    """Oldest first. However old a correction is, it still holds."""
    ids = f"SELECT id FROM messages WHERE {where} AND {_RECEIVED}"
    return store.messages.select(
        f"WHERE id IN (SELECT * FROM ({ids} ORDER BY arrived DESC LIMIT ?)"
        f" UNION SELECT id FROM messages INDEXED BY messages_answered WHERE {_ANSWERED} AND {where})"
        " ORDER BY arrived, id",
        *values,
        most,
        *values,
    )


def count_movable(store: Store, read_first: Collection[str]) -> int:
    """Inbox mail that is surely of a kind that may move. Of the kinds `read_first`, only what is read."""
    count: int = store.db.value(
        f"SELECT count(*) FROM messages m WHERE {IN_INBOX} AND NOT flagged AND NOT pinned"
        f" AND kind_confidence >= ? AND kind NOT {_AMONG} AND (read OR NOT (urgent OR kind {_AMONG}))",
        MOVE_CONFIDENCE,
        json.dumps(list(STAYING_KINDS)),
        json.dumps(list(read_first)),
    )
    return count


def filings_by_kind(store: Store, folder: str, after: int, other_kinds: Collection[str]) -> list[Filing]:
    """Those into `folder` since the move `after`, newest first; none unless one of them was corrected."""
    where = "mover = 'kind' AND target = ? AND j.id > ?"
    if not store.db.value(f"SELECT 1 FROM moves j WHERE {where} AND outcome = 'corrected'", folder, after):
        return []
    rows = store.db.rows(
        "SELECT outcome = 'corrected', sender, sender_name, list_id"
        " FROM moves j JOIN messages USING (identity)"
        f" WHERE {where} AND outcome NOT IN ('intended', 'undone') AND kind NOT {_AMONG} ORDER BY j.id DESC",
        folder,
        after,
        json.dumps(list(other_kinds)),
    )
    return list(map(Filing._make, rows))


def last_move(store: Store) -> int:
    return int(store.db.value("SELECT seq FROM sqlite_sequence WHERE name = 'moves'") or 0)


def reserve_batch(store: Store) -> int:
    """A number that no move and no other batch will get, and that is below those of all later moves."""
    with store.db.transaction():
        number = last_move(store) + 1
        store.db.run("DELETE FROM sqlite_sequence WHERE name = 'moves'")
        store.db.run("INSERT INTO sqlite_sequence VALUES ('moves', ?)", number)
    return number


def returned_from(store: Store, batches: Collection[int]) -> set[str]:
    """The identities of messages whose latest move undid one of these batches."""
    rows = store.db.rows(
        "SELECT back.identity FROM moves back JOIN moves undone ON undone.id = back.undoes"
        f" WHERE undone.batch {_AMONG}"
        " AND back.id = (SELECT max(id) FROM moves WHERE identity = back.identity)",
        json.dumps(list(batches)),
    )
    return {identity for (identity,) in rows}
