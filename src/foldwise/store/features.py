"""Each message's features. Older ones can be compressed in blocks, since neighbours share many words."""

import struct
import zlib
from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate, pairwise

from foldwise.store.database import Damaged, Database

BLOCK = 64  # Messages, by id.
ENDS = struct.Struct(f"<{BLOCK}I")  # A block starts with where each message's features end.


class StoredFeatures:
    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, message: int, packed: bytes) -> None:
        self._db.run("REPLACE INTO features VALUES (?, ?)", message, packed)

    def of(self, message: int) -> bytes:
        packed = self._db.value("SELECT packed FROM features WHERE message = ?", message)
        return packed or self._block(message // BLOCK)[message % BLOCK]

    def replace(self, changed: Mapping[int, bytes]) -> None:
        """Unlike `put`, it leaves no earlier form in a block. Empty features are dropped."""
        for number in {message // BLOCK for message in changed}:
            if any(parts := self._block(number)):
                self._save_block(number, [changed.get(*each) for each in enumerate(parts, number * BLOCK)])
        self._db.run_many("UPDATE features SET packed = ?2 WHERE message = ?1", changed.items())
        self._db.run("DELETE FROM features WHERE packed = x''")

    def compress(self) -> None:
        """All but the last two blocks, whose mail the person is still reading and filing."""
        old = (self._db.value("SELECT max(message) FROM features") or 0) // BLOCK - 1
        sql = "SELECT DISTINCT message / ? FROM features WHERE message < ?"
        if blocks := self._db.rows(sql, BLOCK, old * BLOCK):
            with self._db.transaction():
                for (number,) in blocks:
                    self._save_block(number, [self.of(number * BLOCK + place) for place in range(BLOCK)])
                self._db.run("DELETE FROM features WHERE message < ?", old * BLOCK)

    def check(self) -> None:
        for (number,) in self._db.rows("SELECT number FROM feature_blocks"):
            self._block(number)

    def _save_block(self, number: int, parts: list[bytes]) -> None:
        if any(parts):
            block = ENDS.pack(*accumulate(map(len, parts))) + b"".join(parts)
            self._db.run("REPLACE INTO feature_blocks VALUES (?, ?)", number, zlib.compress(block))
        else:
            self._db.run("DELETE FROM feature_blocks WHERE number = ?", number)

    def _block(self, number: int) -> list[bytes]:
        stored = self._db.value("SELECT packed FROM feature_blocks WHERE number = ?", number)
        try:
            return _unpack(stored) if stored else [b""] * BLOCK
        except zlib.error as error:
            raise Damaged(self._db.path) from error


@lru_cache(maxsize=1)  # Learning afresh reads a block's messages one after another.
def _unpack(stored: bytes) -> list[bytes]:
    block = zlib.decompress(stored)
    parts = block[ENDS.size :]
    return [parts[start:end] for start, end in pairwise((0, *ENDS.unpack_from(block)))]
