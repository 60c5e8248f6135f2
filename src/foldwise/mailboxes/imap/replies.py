"""Reading those replies that IMAPClient has no verb for, or reads too slowly."""

import re
import time
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from imapclient.response_parser import parse_response

from foldwise.durations import HOUR
from foldwise.mailboxes.imap.errors import Throttled

UID = re.compile(rb"[( ]UID (\d+)", re.IGNORECASE)
FLAGS = re.compile(rb"[( ]FLAGS \(([^)]*)\)", re.IGNORECASE)
SHARED_ID = re.compile(rb"[( ](?:X-GM-MSGID |EMAILID \()([\w-]+)", re.IGNORECASE)
TRAITS = (re.compile(rb'INTERNALDATE "([^"]+)"', re.I), re.compile(rb"RFC822\.SIZE (\d+)", re.I), SHARED_ID)
COPYUID = re.compile(rb"(\d+) ([\d:,]+) ([\d:,]+)")
LONGEST_RANGE = 10_000  # Far more than one command moves.
READ, FLAGGED, DELETED = 1, 2, 4

SUGGESTED_BACKOFF = re.compile(r"Suggested Backoff Time: (\d{1,9}) milliseconds", re.IGNORECASE)
PAUSES = {"exceeded command or bandwidth limits": HOUR, "request is throttled": 300, "[throttled]": 300}

Status = dict[str, int]


class Listed(NamedTuple):
    name: str  # As on the wire.
    separator: str
    attributes: frozenset[str]  # In lower case.


class Copied(NamedTuple):
    """What a server confirms of a COPY or a MOVE (RFC 4315, 3)."""

    validity: int = 0  # The target's.
    sources: frozenset[int] = frozenset()
    copies: frozenset[int] = frozenset()


def uid_set(uids: Iterable[int]) -> str:
    """
    >>> uid_set([9, 3, 1, 2, 7, 10])
    '1:3,7,9:10'
    """
    runs = [[uid for _, uid in run] for _, run in groupby(enumerate(sorted(uids)), lambda at: at[1] - at[0])]
    return ",".join(f"{run[0]}:{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def read_copied(codes: Iterable[bytes]) -> Copied:
    """A server may confirm one MOVE in several parts, or leave the code empty.

    >>> copied = read_copied([b"52 4:3 8,9", b"52 6 10] Done", b"14  "])
    >>> copied.validity, sorted(copied.sources), sorted(copied.copies)
    (52, [3, 4, 6], [8, 9, 10])
    """
    copied = Copied()
    for match in filter(None, map(COPYUID.match, codes)):
        copied = Copied(int(match[1]), copied.sources | _uids(match[2]), copied.copies | _uids(match[3]))
    return copied


def read_traits(lines: Iterable[Any]) -> dict[int, bytes]:
    found = {}
    for line in lines:
        if isinstance(line, bytes) and (uid := UID.search(line)):
            traits = [match[1] for trait in TRAITS if (match := trait.search(line))]
            if traits:  # A notice of changed flags has none.
                found[int(uid[1])] = b" ".join(traits)
    return found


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


def _uids(ranges: bytes) -> set[int]:
    bounds = [sorted(map(int, part.split(b":"))) for part in re.findall(rb"\d+(?::\d+)?", ranges)]
    return {uid for ends in bounds for uid in range(ends[0], ends[-1] + 1)[:LONGEST_RANGE]}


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
