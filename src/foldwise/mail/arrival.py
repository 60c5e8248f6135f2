"""When a message arrived: the stamp of its delivery, else a plausible Date, else the store's own time."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_tz

from foldwise.durations import DAY
from foldwise.mail.headers import Fields

EARLIEST = datetime(1985, 1, 1, tzinfo=UTC).timestamp()  # Unset clocks start in 1970 or 1980.
LATEST = datetime(2090, 1, 1, tzinfo=UTC).timestamp()
LONGEST_TRANSIT = 7 * DAY  # Servers give up on a message after about five days (RFC 5321, 4.5.4.1).

_RECEIVED = Fields("received")
_COPIED = re.compile(r"(?i)\bwith\s+(?:imap|pop3|httprest|mapi)|migrat|import")


def arrival_time(head: str, date: str, stored_at: float) -> float:
    written = parse_time(date)
    # Nothing is stored before it arrives. The day's grace is for times written without a zone.
    latest = stored_at + DAY if stored_at >= EARLIEST else LATEST
    hops = _RECEIVED.every(head)
    if hops and (newest := _time_of(hops[0])) and _agree(newest, written):
        return newest
    stamps = [stamp for stamp in map(_time_of, hops) if stamp]
    bearing_out = [stamp for stamp in stamps if _agree(stamp, written)]
    # If two servers and the sender agree, it is our own clock that is wrong.
    if bearing_out and (bearing_out[0] <= latest or len(bearing_out) > 1 or bearing_out == stamps):
        return bearing_out[0]
    stamps = [stamp for stamp in stamps if stamp <= latest]
    if not stamps:
        return written if written and written <= latest else stored_at
    # A migration stamps old mail again, long after the hops that delivered it.
    if earlier := [stamp for stamp in stamps if stamps[0] - stamp > LONGEST_TRANSIT]:
        return earlier[0]
    # It may have had no stamps before. Mail from a sender with a slow clock has made a journey.
    if written and written < stamps[0] and (len(hops) == 1 or _COPIED.search(hops[-1])):
        return written
    return stamps[0]


def _time_of(hop: str) -> float | None:
    return parse_time(hop.rpartition(";")[2])


def _agree(stamp: float, written: float | None) -> bool:
    return written is not None and abs(stamp - written) <= LONGEST_TRANSIT


def parse_time(text: str) -> float | None:
    """A time without a zone counts as UTC, so that every machine reads it alike.

    >>> parse_time("Thu, 1 Jan 2026 01:00:00 +0100"), parse_time("1 Jan 0101 00:00"), parse_time("soon")
    (1767225600.0, None, None)
    """
    try:
        parts = parsedate_tz(text)
        if parts is None:
            return None
        moment = datetime(*parts[:5], tzinfo=UTC).timestamp() + parts[5] - (parts[9] or 0)
    except (ValueError, OverflowError, IndexError):
        return None
    return moment if EARLIEST <= moment < LATEST else None
