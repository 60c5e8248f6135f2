"""One mbox file: where its messages lie, and their bytes. It is never held in memory."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from foldwise.mail.arrival import parse_time
from foldwise.mail.headers import Fields, split_message
from foldwise.mail.limits import READ_BYTES, Unreadable
from foldwise.mailboxes.files import read_start
from foldwise.mailboxes.gmail_labels import folders_of

BLOCK_BYTES = 1 << 20
OVERLAP = 1024  # Longer than a separator and the field name after it.

# Not every writer escapes "From " in a body, so a separator has a date, or nothing, and a field follows.
_SEPARATOR = re.compile(
    rb"\nFrom (?:[^\n]{0,300}?(\w{3} +\w{1,3} +\w{1,3} +\d?\d:\d\d[^\r\n]{0,40})|\S{0,300} ?)\r?\n"
    rb"(?=[!-9;-~]{1,100}:|>From )"
)
_ESCAPED_FROM = re.compile(rb"\n>(>*From )")
_STORE_FIELDS = Fields("x-gmail-labels", "x-mozilla-status", "x-mozilla-status2", "x-status", "x-imap")
_HAS_STORE_FIELD = re.compile(rb"(?i)\nx-(?:gmail-l|mozilla-s|status|imap)")


class Stored(NamedTuple):
    position: int  # The first message is 1.
    offset: int
    length: int
    stored_at: float
    labels: list[str]  # The folders that a Takeout export names; empty in any other mbox.


def starts_with_separator(start: bytes) -> bool:
    return bool(_SEPARATOR.match(b"\n" + start.removeprefix(b"\xef\xbb\xbf").lstrip()))


def holds_several(path: Path) -> bool:
    return len(list(islice(_separators(path), 2))) > 1


def index(path: Path) -> Iterator[Stored]:
    """Leaves out mail that was deleted but not yet compacted away."""
    status = path.stat()
    separators = list(_separators(path))
    repeats = Counter(time for _, _, time in separators)
    bounds = pairwise([*separators, (status.st_size, 0, None)])
    with path.open("rb") as file:
        for position, ((_, offset, time), (end, _, _)) in enumerate(bounds, start=1):
            file.seek(offset - 1)
            fields = _store_fields(file.read(min(end - offset + 1, READ_BYTES)))
            if _is_deleted(fields):
                continue
            made_up = 2 * repeats[time] > len(separators)  # Some exports write one date on every separator.
            stored_at = time if time and not made_up else status.st_mtime
            # Once Thunderbird holds the mail, its folders are the person's newer choice.
            labelled = "x-gmail-labels" in fields and "x-mozilla-status" not in fields
            labels = folders_of(fields["x-gmail-labels"]) if labelled else []
            yield Stored(position, offset, end - offset, stored_at, labels)


def read(path: str, stored: Stored) -> bytes:
    raw, _ = read_start(path, stored.offset, stored.length)
    return _ESCAPED_FROM.sub(rb"\n\1", raw)


def _separators(path: Path) -> Iterator[tuple[int, int, float | None]]:
    """Where each separator line starts and ends, and its time."""
    with path.open("rb") as file:
        if file.read(3) != b"\xef\xbb\xbf":
            file.seek(0)
        window, window_at, reached = b"\n", file.tell() - 1, -1
        while block := file.read(BLOCK_BYTES):
            window += block
            for match in _SEPARATOR.finditer(window):
                if window_at + match.end() > reached:
                    reached = window_at + match.end()
                    time = parse_time((match[1] or b"").decode(errors="ignore"))
                    yield window_at + match.start() + 1, reached, time
            window_at += max(0, len(window) - OVERLAP)
            window = window[-OVERLAP:]


def _store_fields(raw: bytes) -> dict[str, str]:
    if not _HAS_STORE_FIELD.search(raw):
        return {}
    try:
        return _STORE_FIELDS.first(split_message(raw)[0])
    except Unreadable:
        return {}  # It is counted when it is parsed.


def _is_deleted(fields: dict[str, str]) -> bool:
    return (
        _has_bit(fields.get("x-mozilla-status", ""), 0x0008)  # Expunged, in nsMsgMessageFlags.
        or _has_bit(fields.get("x-mozilla-status2", ""), 0x00200000)  # Deleted on the IMAP server.
        or "D" in fields.get("x-status", "")
        or "x-imap" in fields  # No mail, but an IMAP server's own record of the folder.
    )


def _has_bit(digits: str, bit: int) -> bool:
    return bool(re.fullmatch(r"[0-9a-fA-F]{1,8}", digits) and int(digits, 16) & bit)
