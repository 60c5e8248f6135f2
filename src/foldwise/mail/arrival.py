"""When a message arrived: its newest Received stamp, else a plausible Date, else the store's own time."""

from datetime import UTC, datetime
from email.utils import parsedate_tz

from foldwise.durations import DAY
from foldwise.mail.headers import Fields

EARLIEST = datetime(1985, 1, 1, tzinfo=UTC).timestamp()  # Unset clocks start in 1970 or 1980.
LATEST = datetime(2090, 1, 1, tzinfo=UTC).timestamp()
LONGEST_TRANSIT = 7 * DAY  # Servers give up on a message after about five days (RFC 5321, 4.5.4.1).

_RECEIVED = Fields("received")


def arrival_time(head: str, date: str, stored_at: float) -> float:
    written = parse_time(date)
    # Nothing is stored before it arrives. The day's grace is for times written without a zone.
    latest = stored_at + DAY if stored_at >= EARLIEST else LATEST
    stamps = (parse_time(hop.rpartition(";")[2]) for hop in _RECEIVED.every(head))
    believable = (stamp for stamp in stamps if stamp and (stamp <= latest or _agree(stamp, written)))
    newest = next(believable, None)
    if newest is None:
        return written if written and written <= latest else stored_at
    if written and newest - written > LONGEST_TRANSIT:
        # A migration stamps old mail again. If an earlier hop bears out the Date, that was the arrival.
        return next((stamp for stamp in believable if _agree(stamp, written)), newest)
    return newest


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
