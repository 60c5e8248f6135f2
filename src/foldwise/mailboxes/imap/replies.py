"""Reading those replies that IMAPClient has no verb for, or reads too slowly."""

import re
import time
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from imapclient.response_parser import parse_response

from foldwise.durations import HOUR
from foldwise.mailboxes.imap.errors import Throttled

UID = re.compile(rb"[( ]UID (\d+)", re.IGNORECASE)
FLAGS = re.compile(rb"[( ]FLAGS \(([^)]*)\)", re.IGNORECASE)
SHARED_ID = re.compile(rb"[( ](?:X-GM-MSGID |EMAILID \()([\w-]+)", re.IGNORECASE)
READ, FLAGGED, DELETED = 1, 2, 4

SUGGESTED_BACKOFF = re.compile(r"Suggested Backoff Time: (\d{1,9}) milliseconds", re.IGNORECASE)
PAUSES = {"exceeded command or bandwidth limits": HOUR, "request is throttled": 300, "[throttled]": 300}

Status = dict[str, int]


class Listed(NamedTuple):
    name: str  # As on the wire.
    separator: str
    attributes: frozenset[str]  # In lower case.


def read_marks(lines: Iterable[Any]) -> Iterator[tuple[int, int, str | None]]:
    r"""UID, marks and shared id from FETCH lines. Every listing runs this once a message.

    >>> list(read_marks([rb"1 (X-GM-MSGID 18446744073709551615 UID 7 FLAGS (\Flagged \Seen $Junk))"]))
    [(7, 3, '18446744073709551615')]
    """
    for line in lines:
        if isinstance(line, bytes) and (uid := UID.search(line)) and (flags := FLAGS.search(line)):
            names = flags[1].lower().split()
            marks = READ * (rb"\seen" in names) | FLAGGED * (rb"\flagged" in names)
            shared_id = SHARED_ID.search(line)
            yield int(uid[1]), marks | DELETED * (rb"\deleted" in names), shared_id and shared_id[1].decode()


def read_list(lines: list[Any]) -> list[Listed]:
    return [
        Listed(_text(name), _text(separator or b""), frozenset(_text(each).lower() for each in attributes))
        for attributes, separator, name, *_ in _responses(lines)
    ]


def read_statuses(lines: list[Any]) -> dict[str, Status]:
    return {
        _text(name): {_text(item).upper(): count for item, count in zip(pairs[::2], pairs[1::2], strict=True)}
        for name, pairs in _responses(lines)
    }


def read_throttling(reply: str) -> Throttled | None:
    """Microsoft says how long to wait; Gmail does not."""
    suggested = SUGGESTED_BACKOFF.search(reply)
    pauses = [int(suggested[1]) / 1000] if suggested else []
    pauses += [seconds for words, seconds in PAUSES.items() if words in reply.lower()]
    if not pauses:
        return None
    return Throttled("The provider has asked Foldwise to slow down.", time.time() + pauses[0])


def _responses(lines: list[Any]) -> Iterator[Any]:
    """imaplib gives a response as a tuple for each literal in it, and then the rest of its line."""
    parts = []
    for line in lines:
        parts.append(line)
        if not isinstance(line, tuple):
            yield parse_response([part for part in parts if part])
            parts = []


def _text(atom: bytes | int | None) -> str:
    """The parser makes a number of the folder 2025, and None of a folder called NIL."""
    if isinstance(atom, bytes):
        return atom.decode(errors="surrogateescape")
    return "NIL" if atom is None else str(atom)
