"""Arrivals for tests and benchmarks of the outlook."""

from datetime import UTC, datetime, timedelta

from foldwise.app.demo.invented.letter import JUNK, TRASH
from foldwise.mail.parsing import parse_message
from foldwise.outlook.arrival import Arrival
from foldwise.outlook.survey import Outlook


def arrival_of(letter):
    folder = "" if letter.folder in (TRASH, JUNK) else letter.folder
    return Arrival.of(parse_message(letter.raw, letter.arrived), folder, junk=letter.folder == JUNK)


def at(text, zone=UTC):
    return datetime.fromisoformat(text).replace(tzinfo=zone).timestamp()


def days(first, last):
    """Each day's 09:00, with both ends."""
    start, end = (datetime.fromisoformat(day).replace(hour=9, tzinfo=UTC) for day in (first, last))
    return [start + timedelta(days=n) for n in range((end - start).days + 1)]


def sent_on(moments, subject="Your bill for {:%B %Y}", sender="bills@power.example", **fields):
    return [Arrival(when.timestamp(), sender, subject=subject.format(when), **fields) for when in moments]


def look(arrivals, when, zone=UTC, **options):
    return Outlook(arrivals, at(when, zone), zone=zone, **options)
