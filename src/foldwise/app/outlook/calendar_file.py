"""An outlook as an iCalendar file (RFC 5545)."""

import hashlib
from datetime import UTC, date, datetime, timedelta

from icalendar import Calendar, Component, Event, Timezone

from foldwise.app.outlook.wording import coming
from foldwise.durations import DAY
from foldwise.mail.printable import printable
from foldwise.outlook.survey import Outlook

LEAST_DAYS = 35  # A calendar is for looking further ahead: far enough for every monthly bill.


def as_calendar(outlook: Outlook) -> bytes:
    """An all-day event for each overdue message and for each series' next one."""
    events: list[Component] = []
    for alert in outlook.overdue:
        name = f"overdue {alert.series.key} {alert.expected_by} {alert.after and alert.after.arrived}"
        events.append(_event(outlook, name, outlook.today, f"Overdue: {alert.series.title}", alert.evidence))
    for day, one in coming(outlook, max(LEAST_DAYS, outlook.window / DAY)):
        name = f"expected {one.series and one.series.key}"
        events.append(_event(outlook, name, day, f"Expected: {one.category}", f"Basis: {one.basis}."))
    calendar = Calendar(version="2.0", prodid="-//Foldwise//Outlook//EN")
    # A calendar must have a component (section 3.6), and a time zone shows nothing to the person.
    for component in events or [Timezone.from_tzinfo(UTC, "UTC")]:
        calendar.add_component(component)
    return bytes(calendar.to_ical())


def _event(outlook: Outlook, name: str, day: date, summary: str, description: str) -> Event:
    event = Event()
    # The same in the next export, so that importing it moves the event and does not double it.
    event.add("uid", f"{hashlib.sha256(name.encode()).hexdigest()[:32]}@foldwise.invalid")
    event.add("dtstamp", datetime.fromtimestamp(outlook.at, UTC))
    event.add("dtstart", day)
    event.add("dtend", day + timedelta(days=1))
    event.add("summary", printable(summary))
    event.add("description", printable(description))
    event.add("transp", "TRANSPARENT")
    return event
