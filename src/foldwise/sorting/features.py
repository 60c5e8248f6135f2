"""What the default learner sees of a message: hashes, with no text but the sender's address."""

import re
import struct
from array import array
from collections.abc import Iterable
from itertools import repeat
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np

from foldwise.errors import FoldwiseError
from foldwise.mail.message import Message
from foldwise.mail.relays import origin
from foldwise.sorting.arrays import TOKEN, Tokens
from foldwise.sorting.constants import (
    AUDIENCE,
    BODY,
    KEY,
    KEYS,
    MAX_TOKENS,
    PEOPLE,
    SENDER,
    SUBJECT,
)
from foldwise.sorting.words import hash_words

MAX_TEXT = 6000
MAX_BODY_WORDS = 200
MAX_SUBJECT_WORDS = 30
MAX_PEOPLE = 30
NO_KEY = 0
AUTHOR = KEYS  # The people follow the keys, and the sender is the first.

REPLY_MARKS = re.compile(r"(?:\s*(?:re|fwd?|aw|wg|sv|vs|tr|rv|res|enc|odp|回复|答复|转发)\s*[:：])+")
DIGITS = re.compile(r"\d+")
HEADER = struct.Struct("<16sd???H")


class Features(NamedTuple):
    identity: str
    arrived: float
    sender: str
    listed: bool  # It came through a mailing list.
    reply: bool
    addressed: bool  # It names one recipient.
    packed_tokens: bytes

    @property
    def tokens(self) -> Tokens:
        return np.frombuffer(self.packed_tokens, TOKEN)

    def key(self, which: int) -> int:
        return int.from_bytes(self.packed_tokens[4 * which : 4 * which + 4], "little")

    @property
    def stream(self) -> int:
        """The key of its list, or else of its sender."""
        return self.key(AUDIENCE if self.listed else SENDER)

    def pack(self) -> bytes:
        sender = self.sender.encode(errors="replace")
        flags = self.listed, self.reply, self.addressed
        header = HEADER.pack(bytes.fromhex(self.identity), self.arrived, *flags, len(sender))
        return header + sender + self.packed_tokens

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        identity, arrived, listed, reply, addressed, length = HEADER.unpack_from(data.ljust(HEADER.size))
        end = HEADER.size + length
        tokens, spare = divmod(len(data) - end, TOKEN.itemsize)
        if spare or not KEYS <= tokens <= MAX_TOKENS:  # The kernels count on it.
            raise FoldwiseError("A stored lesson is damaged. No mail was harmed; run `foldwise rebuild`.")
        sender = data[HEADER.size : end].decode(errors="replace")
        return cls(identity.hex(), arrived, sender, listed, reply, addressed, data[end:])


def _hash_names(names: Iterable[str], field: int, salts: Iterable[int]) -> bytes:
    tokens = [
        crc32(name.encode("utf-8", "replace"), salt) & 0xFFFFFFF0 | field << 2 if name else NO_KEY
        for name, salt in zip(names, salts, strict=False)
    ]
    return array("I", tokens).tobytes()


def extract_features(message: Message) -> Features:
    sender = message.sender[:320]
    # A list's own address may stand for all its members, but the list is what tells its mail apart.
    author = sender if message.list_id else origin(sender, message.sender_name)
    subject = message.subject[:500].lower()
    marks = REPLY_MARKS.match(subject)
    topic = subject[marks.end() if marks else 0 :].strip()
    pattern = DIGITS.sub("#", topic)
    domain = sender.rpartition("@")[2]
    recipients = (message.to + message.cc)[:MAX_PEOPLE]
    keys = (
        "all",
        author,
        " ".join(sorted({sender, *recipients})),
        # One key serves both, so that what the ranker learned without lists carries over to them.
        message.list_id or " ".join(sorted(message.to[:MAX_PEOPLE])),
        domain,
        " ".join(pattern.split(maxsplit=3)[:3]),
        f"{author} {pattern}",
        topic,
        message.references[0] if message.references else message.message_id,
    )
    people = dict.fromkeys((sender, f"from {author}", domain, message.list_id, *recipients))
    body = " ".join(
        (topic, sender, message.sender_name[:100], *message.attachments[:5], message.text[:MAX_TEXT])
    )
    tokens = (
        _hash_names(keys, KEY, range(KEYS)),
        _hash_names(filter(None, people), PEOPLE, repeat(0)),
        hash_words(topic, SUBJECT, MAX_SUBJECT_WORDS).tobytes(),
        hash_words(body, BODY, MAX_BODY_WORDS).tobytes(),
    )
    return Features(
        message.identity,
        message.arrived,
        sender,
        bool(message.list_id),
        bool(marks),
        len(recipients) == 1,
        b"".join(tokens),
    )
