"""Mail that should have come and has not: a rhythm missed, or a follow-up missed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from statistics import median

from foldwise.outlook.arrival import Arrival
from foldwise.outlook.days import FRIDAY, date_of, is_weekend, is_year_end, spell, weekday
from foldwise.outlook.follow_ups import FollowUp
from foldwise.outlook.rhythm import WELL_KNOWN, Rhythm, usual_most
from foldwise.outlook.series import Dated, Series, since

ENDED_AFTER_SLOTS = 3
ENDED_AFTER_DAYS = (7, 62)  # At the least and at the most, whatever the rhythm.
FOLLOW_UP_SHOWN_DAYS = 21
UNTIL_MONDAY = 3 + 10 / 24  # From the start of Friday to ten in the morning.
# A series that often skips a slot is reported only after a run of them that it has this rarely.
ALERTS_A_MONTH = 2.5


@dataclass(frozen=True)
class Overdue:
    series: Series  # The one whose mail is missing.
    expected_by: date
    evidence: str
    key: str  # Names it to the person: the series' code, or the one order's.
    after: Arrival | None = None  # For a follow-up: the order that waits for it.
    reference: str = ""


def has_ended(rhythm: Rhythm, now: float) -> bool:
    due = rhythm.due_days(ENDED_AFTER_SLOTS)
    soonest, latest = (due[0] + days for days in ENDED_AFTER_DAYS)
    return now > min(max(due[-1], soonest), latest) + rhythm.latest + 1


def missed_rhythm(
    series: Series, stand_ins: Sequence[Dated], mail: Sequence[Dated], now: float
) -> Overdue | None:
    """For a series that has not ended."""
    rhythm = series.rhythm
    if not rhythm or series.unwanted:
        return None
    due = rhythm.due_days(12)
    if stand_ins:
        if rhythm.schedule.frequent:
            return None  # Under its new wording or address it will be a series of its own within days.
        due = rhythm.due_after(max(due[0], rhythm.day_for(stand_ins[-1].time)), 12)
    if rhythm.schedule.frequent:
        if not series.fixed and not series.marked:
            return None  # A busy correspondent writes on most days, but promises nothing.
        due = [day for day in due if day > now or not _is_holiday(day, mail, now)]
    patience = _patience(rhythm)
    if len(due) < patience or now < _deadline(rhythm, due[patience - 1]):
        return None
    expected_by = date_of(rhythm.settle(due[0] + rhythm.latest))
    return Overdue(series, expected_by, _rhythm_evidence(rhythm, expected_by), series.key)


def missed_follow_ups(follow_up: FollowUp, now: float) -> Iterator[Overdue]:
    followed, total = follow_up.record(now)
    grace = 1 if followed >= WELL_KNOWN else 2
    for key, (lead, _, reference) in follow_up.waiting().items():
        day = follow_up.expected_by(lead)
        # Once its number is erased, nothing could answer it.
        if lead.arrival.outline is None and day + 1 + grace <= now < day + FOLLOW_UP_SHOWN_DAYS:
            unit = "working day" if follow_up.in_working_days else "day"
            wait = f"within {follow_up.latest} {unit}{'s' * (follow_up.latest > 1)}"
            evidence = (
                f"“{lead.arrival.subject}” came on {spell(date_of(lead.time))}, and {followed} of the last "
                f"{total} like it were followed up, usually {wait if follow_up.latest else 'that day'}; "
                f"nothing {f'about {reference} ' if reference else 'for it '}is in any folder."
            )
            yield Overdue(follow_up.follower, date_of(day), evidence, key, lead.arrival, reference)


def _patience(rhythm: Rhythm) -> int:
    """How many slots in a row must be empty."""
    record = rhythm.record(40)
    # A week off is one run, and says little about single days.
    runs = [len(list(run)) for empty, run in groupby(record, lambda lateness: lateness is None) if empty]
    bearable = int(ALERTS_A_MONTH * len(record) * rhythm.schedule.period / 30)
    return 1 + max(sorted(runs, reverse=True)[bearable:], default=0)


def _deadline(rhythm: Rhythm, due: int) -> float:
    if rhythm.schedule.frequent:
        last_minute = usual_most([round(hour * 1440) for hour in rhythm.hours]) / 1440
        return due + min(last_minute + 0.25, max(1.0, last_minute + 0.05))
    latest = due + rhythm.latest
    # With few arrivals and some jitter, the latest day seen is probably not the latest there is.
    jitters = rhythm.latest > rhythm.earliest
    unsure = jitters and len(rhythm.visits) < WELL_KNOWN
    last = max(min(latest, rhythm.settle(latest)) + unsure, rhythm.settle(latest))
    # A sender who rests at weekends cannot use Saturday as the day of grace.
    return last + (UNTIL_MONDAY if jitters and rhythm.weekend_step and weekday(last) == FRIDAY else 2)


def _is_holiday(day: int, mail: Sequence[Dated], now: float) -> bool:
    """No calendar knows this person's holidays, but on them their other mail thins out too."""
    if is_year_end(day):
        return True
    elapsed = min(now - day, 1)

    def count(start: int) -> int:
        return len(since(mail, start, start + elapsed))

    usual = median(count(day - 7 * weeks) for weeks in range(1, 6))
    return not is_weekend(day) and usual >= 6 and count(day) < 0.25 * usual


def _rhythm_evidence(rhythm: Rhythm, expected_by: date) -> str:
    schedule, record = rhythm.schedule, rhythm.record(20 if rhythm.schedule.frequent else 12)
    came = sum(lateness is not None for lateness in record)
    dates = [date_of(visit.day).day for visit in rhythm.visits[-came:]]
    by = (
        f" by the {_ordinal(max(dates))}"
        if schedule.name == "monthly" and max(dates) - min(dates) < 12
        else ""
    )
    return (
        f"It comes {schedule.name}, and came{by} in {came} of the last {len(record)} {schedule.unit}; "
        f"it was due by {spell(expected_by)}, and is not in any folder."
    )


def _ordinal(day: int) -> str:
    """
    >>> [_ordinal(day) for day in (1, 11, 22)]
    ['1st', '11th', '22nd']
    """
    return str(day) + ("th" if 11 <= day <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th"))
