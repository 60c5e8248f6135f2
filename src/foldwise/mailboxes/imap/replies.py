"""Reading those replies that IMAPClient has no verb for, or reads too slowly."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

UID = re.compile(rb"[( ]UID (\d+)", re.IGNORECASE)
FLAGS = re.compile(rb"[( ]FLAGS \(([^)]*)\)", re.IGNORECASE)
SHARED_ID = re.compile(rb"[( ](?:X-GM-MSGID |EMAILID \()([\w-]+)", re.IGNORECASE)
TRAITS = (re.compile(rb'INTERNALDATE "([^"]+)"', re.I), re.compile(rb"RFC822\.SIZE (\d+)", re.I), SHARED_ID)
COPYUID = re.compile(rb"(\d+) ([\d:,]+) ([\d:,]+)")
LONGEST_RANGE = 10_000  # Far more than one command moves.
READ, FLAGGED, DELETED = 1, 2, 4

# IMAPClient's parser takes "[" for the start of a section, but a bare name may hold one (RFC 9051, 9).
QUOTED = r'"(?:\\.|[^"\\])*"'
LISTED = re.compile(
    rf"\(([^)]*)\) +(NIL|{QUOTED}|\"\\\") +({QUOTED}|[^(]+?)(?: +\(.*\))? *", re.I | re.DOTALL
)
STATUS = re.compile(r"(.+?) *\(([^()]*)\) *", re.DOTALL)
HOME = re.compile(rf"X-MAILBOX ({QUOTED}|[^ )]+)", re.DOTALL)

Status = dict[str, int]


class Listed(NamedTuple):
    name: str  # As on the wire.
    separator: str
    attributes: frozenset[str]  # In lower case.


class Namespaces(NamedTuple):
    """By their prefixes."""

    own: str = ""
    also_own: Sequence[str] = ()
    foreign: Sequence[str] = ()  # Other people's, and shared ones.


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
    r"""
    >>> read_list([rb'(\Trash) "." Orders[2025'])
    [Listed(name='Orders[2025', separator='.', attributes=frozenset({'\\trash'}))]
    """
    listed = []
    for response in _responses(lines):
        if not (match := LISTED.fullmatch(response)):
            raise ValueError("its list of folders is malformed")  # One left out would seem deleted.
        separator = "" if match[2].upper() == "NIL" else match[2][-2:-1].strip('"')
        listed.append(Listed(_unquoted(match[3]), separator, frozenset(match[1].lower().split())))
    return listed


def read_statuses(lines: list[Any]) -> dict[str, Status]:
    return {
        _unquoted(match[1]): {
            item.upper(): int(count) for item, count in re.findall(r"(\S+) (\d+)", match[2])
        }
        for match in filter(None, map(STATUS.fullmatch, _responses(lines)))
    }


def read_home(lines: list[Any]) -> str | None:
    return next((_unquoted(match[1]) for match in map(HOME.search, _responses(lines)) if match), None)


def read_rights(lines: list[Any]) -> str | None:
    return next((_unquoted(response.rpartition(" ")[2]) for response in _responses(lines)), None)


def quoted(text: str) -> bytes:
    return b'"%s"' % re.sub(r'["\\]', r"\\\g<0>", text).encode(errors="surrogateescape")


def _uids(ranges: bytes) -> set[int]:
    bounds = [sorted(map(int, part.split(b":"))) for part in re.findall(rb"\d+(?::\d+)?", ranges)]
    return {uid for ends in bounds for uid in range(ends[0], ends[-1] + 1)[:LONGEST_RANGE]}


def _responses(lines: list[Any]) -> Iterator[str]:
    """imaplib gives a response as a tuple for each literal in it, and then the rest of its line."""
    start = b""
    for line in lines:
        if isinstance(line, tuple):
            start += line[0].rpartition(b"{")[0] + quoted(line[1].decode(errors="surrogateescape"))
        else:
            yield (start + line).decode(errors="surrogateescape")
            start = b""


def _unquoted(name: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", name[1:-1]) if name.startswith('"') else name
