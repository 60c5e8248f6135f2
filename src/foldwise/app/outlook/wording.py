"""An outlook in the words that the terminal, the digest, the calendar and the page share."""

from datetime import date, timedelta
from statistics import median
from typing import NamedTuple

from foldwise.kinds.kind import Kind
from foldwise.outlook.arrival import Arrival
from foldwise.outlook.expected import TESTED_DAYS, Expected
from foldwise.outlook.self_test import Score
from foldwise.outlook.series import Series
from foldwise.outlook.survey import Outlook

LIKELY = 0.5
SURENESS = ((0.9, "almost surely"), (0.75, "very likely"), (LIKELY, "likely"), (0.15, "perhaps"))
KIND_TITLES: dict[str, str] = {
    Kind.PERSON: "Mail from people",
    Kind.SECURITY: "Codes and sign-ins",
    Kind.CALENDAR: "Invitations",
    Kind.BOUNCE: "Failed deliveries",
    Kind.NEWSLETTER: "Newsletters and offers",
    Kind.LIST: "Discussion lists",
    Kind.PURCHASE: "Orders and receipts",
    Kind.PARCEL: "Shipping notices",
    Kind.MONEY: "Bills and banking",
    Kind.TRAVEL: "Tickets and bookings",
    Kind.SOCIAL: "Social networks",
    Kind.NOTICE: "Other notices",
}


class Silenced(NamedTuple):
    key: str
    title: str
    until: float | None  # None: ended.


def awaited_title(series: Series, order: Arrival | None) -> str:
    return f"{series.title} (for “{order.subject}”)" if order else series.title


def silenced(outlook: Outlook) -> list[Silenced]:
    """Series, then single orders."""
    return [Silenced(series.key, series.title, until) for series, until in outlook.silenced.items()] + [
        Silenced(alert.key, awaited_title(alert.series, alert.after), until)
        for alert, until in outlook.silenced_orders.items()
    ]


def chance(probability: float) -> str:
    """A guess is never certain.

    >>> chance(0.004), chance(0.826), chance(0.9999)
    ('<1%', '83%', '99%')
    """
    return f"{min(probability, 0.99):.0%}" if probability >= 0.005 else "<1%"


def in_words(by_day: dict[date, float], this_week: float) -> str:
    """
    >>> def week(*chances):
    ...     return {date(2025, 3, 3 + ahead): each for ahead, each in enumerate(chances)}
    >>> in_words(week(0, 0, 0, 0, 0, 0, 0.97), 0.97), in_words(week(0.8, 0, 0, 0.6, 0, 0, 0), 0.92)
    ('almost surely on Sunday', 'likely today and on Thursday')
    >>> in_words(week(0, 0.2, 0.25, 0.25, 0.24, 0, 0), 0.94), in_words(week(*[0.1] * 7), 0.52)
    ('almost surely between Tuesday and Friday', 'likely this week')
    >>> in_words(week(0.3, 0.8, 0.8, 0.8, 0.8, 0.1, 0.1), 0.99), in_words(week(*[0.01] * 7), 0.07)
    ('very likely on most days', 'unlikely this week')
    """
    today = min(by_day)
    names = {day: "today" if day == today else f"{day:%A}" for day in by_day}
    likely = {day: each for day, each in by_day.items() if each >= LIKELY}
    if len(likely) > len(by_day) / 2:
        return f"{_sureness(median(likely.values()))} on most days"
    notable = [day for day, each in by_day.items() if each >= max(by_day.values()) / 4]
    if likely or len(notable) == 1:
        days = list(likely) or notable
        when = " and ".join("on " * (day != today) + names[day] for day in days)
        sureness = _sureness(min(by_day[day] for day in days))
    else:
        span = [each for day, each in by_day.items() if notable[0] <= day <= notable[-1]]
        when = f"between {names[notable[0]]} and {names[notable[-1]]}"
        sureness = (
            _sureness(this_week * sum(span) / sum(by_day.values())) if len(span) < 6 and any(span) else ""
        )
    return f"{sureness} {when}" if sureness else f"{_sureness(this_week) or 'unlikely'} this week"


def _sureness(probability: float) -> str:
    return next((words for least, words in SURENESS if probability >= least), "")


def track_records(outlook: Outlook) -> list[str]:
    scores = {"series": outlook.series_score, "folders": outlook.folder_score, "kinds": outlook.kind_score}
    tested = [_track_record(score, what) for what, score in scores.items() if score.forecasts]
    return tested or ["There is too little history to test the forecasts."]


def _track_record(score: Score, what: str) -> str:
    hits = f"mail came {score.came:,} of the {score.called:,} times that it was called likely"
    return (
        f"Tested on the last {TESTED_DAYS} days of {what}: "
        f"{f'{hits} ({score.hit_rate:.0%})' if score.called else 'no mail was called likely'}; "
        f"Brier score {score.brier:.3f}, against {score.plain_brier:.3f} for plain rates."
    )


def coming(outlook: Outlook, days: float) -> list[tuple[date, Expected]]:
    """The series that are due in the next `days`, soonest first, without those that are overdue."""
    missing = {alert.series for alert in outlook.overdue if not alert.after}
    last = outlook.today + timedelta(days=days)
    due = []
    for one in outlook.expected:
        if not one.series or one.series in missing:
            continue
        best = max(one.by_day, key=one.by_day.__getitem__)
        if one.likely_day and one.likely_day <= last and (one.series.rhythm or one.by_day[best] >= 0.25):
            due.append((one.likely_day, one))
        elif one.this_week >= LIKELY:  # However thinly it is spread over the days.
            due.append((best, one))
    return sorted(due, key=lambda entry: entry[0])
