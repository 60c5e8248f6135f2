"""An outlook as an iCalendar file (RFC 5545)."""

import hashlib
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta

from foldwise.app.outlook.wording import coming
from foldwise.durations import DAY
from foldwise.mail.printable import printable
from foldwise.outlook.survey import Outlook

LEAST_DAYS = 35  # A calendar is for looking further ahead: far enough for every monthly bill.
LONGEST_LINE = 75  # Octets (section 3.1).


def as_calendar(outlook: Outlook) -> bytes:
    """An all-day event for each overdue message and for each series' next one."""
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Foldwise//Outlook//EN"]
    for alert in outlook.overdue:
        name = f"overdue {alert.series.key} {alert.expected_by} {alert.after and alert.after.arrived}"
        lines += _event(outlook, name, outlook.today, f"Overdue: {alert.series.title}", alert.evidence)
    for day, one in coming(outlook, max(LEAST_DAYS, outlook.window / DAY)):
        name = f"expected {one.series and one.series.key}"
        lines += _event(outlook, name, day, f"Expected: {one.category}", f"Basis: {one.basis}.")
    lines.append("END:VCALENDAR")
    return b"".join(piece + b"\r\n" for line in lines for piece in _folded(line))


def _event(outlook: Outlook, name: str, day: date, summary: str, description: str) -> list[str]:
    return [
        "BEGIN:VEVENT",
        # The same in the next export, so that importing it moves the event and does not double it.
        f"UID:{hashlib.sha256(name.encode()).hexdigest()[:32]}@foldwise.invalid",
        f"DTSTAMP:{datetime.fromtimestamp(outlook.at, UTC):%Y%m%dT%H%M%SZ}",
        f"DTSTART;VALUE=DATE:{day:%Y%m%d}",
        f"DTEND;VALUE=DATE:{day + timedelta(days=1):%Y%m%d}",
        f"SUMMARY:{_text(summary)}",
        f"DESCRIPTION:{_text(description)}",
        "TRANSP:TRANSPARENT",
        "END:VEVENT",
    ]


def _text(text: str) -> str:
    return re.sub(r"[\\;,]", r"\\\g<0>", printable(text))


def _folded(line: str) -> Iterator[bytes]:
    piece = b""
    for character in map(str.encode, line):
        if len(piece) + len(character) > LONGEST_LINE:
            yield piece
            piece = b" "
        piece += character
    yield piece
