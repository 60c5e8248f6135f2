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
LOOK_AHEAD = 8192  # Enough for a separator and the first headers after it.

# A field follows, perhaps after empty lines and further separators that an exporter left.
_FROM_LINE = re.compile(
    rb"\nFrom ([^\r\n]{0,400})\r?\n((?:(?:>*From [^\n]{0,400}|\r?)\n){0,4})(?=[!-9;-~]{1,100}:)"
)
_DATE = re.compile(
    rb"(?:\b[A-Z][a-z]{2} +[A-Z][a-z]{2} +\d\d? +\d?\d:\d\d(?::\d\d)?(?: +[A-Z+-][A-Z\d+]{1,8})? +\d{4}"
    rb"|\b\d\d? [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d)(?: +[+-]\d{4})?"
)
_ENVELOPE = re.compile(rb"\s*(?:$|- |-$|\S+@\S|MAILER-DAEMON)")
_LOGIN_AND_DAY = re.compile(rb"\s*\S+ +[A-Z][a-z]{2} +[A-Z][a-z]{2} +\d")
_GIT_PATCH = b" Mon Sep 17 00:00:00 2001"  # Every patch that git writes starts so.
_MAIL_FIELD = re.compile(rb"\n(from|date|subject|message-id|received|return-path|mime-version|content-type):")
_EMPTY_LINE = re.compile(rb"\n\r?\n")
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
    return bool(_FROM_LINE.match(b"\n" + start.removeprefix(b"\xef\xbb\xbf").lstrip()))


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
    """Where each separator starts and ends, and its time."""
    with path.open("rb") as file:
        if file.read(3) != b"\xef\xbb\xbf":
            file.seek(0)
        window, window_at, reached, first = b"\n", file.tell() - 1, -1, None
        while True:
            block = file.read(BLOCK_BYTES)
            window += block
            decided = max(0, len(window) - LOOK_AHEAD) if block else len(window)
            for match in _FROM_LINE.finditer(window, max(0, reached - window_at)):
                if match.start() >= decided:
                    break
                since = reached - window_at
                if first and since >= 0 and not _EMPTY_LINE.search(window, since - 1, match.start() + 1):
                    continue  # Among the headers of the message before.
                if first is None or _separates(match, first):
                    first, reached = first or match[1] or b" ", window_at + match.end()
                    date = _DATE.search(match[1])
                    yield (
                        window_at + match.start() + 1,
                        reached,
                        parse_time(date[0].decode()) if date else None,
                    )
            if not block:
                return
            window_at, window = window_at + decided, window[decided:]


def _separates(match: re.Match[bytes], first: bytes) -> bool:
    """Not every writer escapes "From " in a body. `first` is what followed it on the file's first line."""
    line, dated = match[1], _DATE.search(match[1])
    if _GIT_PATCH in line and _GIT_PATCH not in first:
        return False
    complete = dated and (_ENVELOPE.match(line) or _LOGIN_AND_DAY.match(line))
    if (complete or line.strip() == first.strip()) and not match[2]:
        return True
    if not dated and _DATE.search(first) and not _ENVELOPE.match(line):
        return False
    head = _EMPTY_LINE.split(match.string[match.end() - 1 : match.start() + LOOK_AHEAD], 1)[0]
    fields = set(_MAIL_FIELD.findall(head.lower()))
    return len(fields) > 1 and fields != {b"date", b"subject"}  # People type those two under a "From Ann".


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
