"""An outlook in the words that the terminal, the digest, the calendar and the page share."""

from datetime import date, timedelta

from foldwise.outlook.expected import TESTED_DAYS, Expected
from foldwise.outlook.self_test import Score
from foldwise.outlook.survey import Outlook


def chance(probability: float) -> str:
    """A guess is never certain.

    >>> chance(0.004), chance(0.826), chance(0.9999)
    ('<1%', '83%', '99%')
    """
    return f"{min(probability, 0.99):.0%}" if probability >= 0.005 else "<1%"


def track_record(score: Score, what: str) -> str:
    if not score.forecasts:
        return f"There is too little history to test the forecasts for {what}."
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
    due = [
        (one.likely_day, one)
        for one in outlook.expected
        if one.series and one.series not in missing and one.likely_day and one.likely_day <= last
        if one.series.rhythm or max(one.by_day.values()) >= 0.25
    ]
    return sorted(due, key=lambda entry: entry[0])
