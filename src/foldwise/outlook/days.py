"""The person's local days, as numbers: 0 is 1 January 1970, and 0.5 is noon on their clock that day."""

from datetime import date, datetime, timedelta, tzinfo

from foldwise.durations import DAY, HOUR, MINUTE

EPOCH = date(1970, 1, 1)
MONDAY, FRIDAY, SATURDAY = 0, 4, 5
YEAR_END = {(12, 24), (12, 25), (12, 26), (12, 31), (1, 1)}


def local_time(time: float, zone: tzinfo | None) -> float:
    """Without a `zone`, days are this machine's."""
    wall = datetime.fromtimestamp(time, zone)
    return day_of(wall) + (wall.hour * HOUR + wall.minute * MINUTE + wall.second) / DAY


def day_of(when: date) -> int:
    return when.toordinal() - EPOCH.toordinal()


def date_of(day: float) -> date:
    return EPOCH + timedelta(days=day // 1)


def weekday(day: int) -> int:
    """
    >>> weekday(day_of(date(2025, 3, 3))) == MONDAY
    True
    """
    return (day + 3) % 7


def is_weekend(day: int) -> bool:
    return weekday(day) >= SATURDAY


def is_year_end(day: int) -> bool:
    """The few days off that most of the world's senders share."""
    when = date_of(day)
    return (when.month, when.day) in YEAR_END


def off_weekend(day: int, step: int = 1) -> int:
    """`day`, or the nearest weekday in the direction of `step`."""
    while is_weekend(day):
        day += step
    return day


def spell(when: date) -> str:
    """
    >>> spell(date(2025, 3, 3))
    'Mon 3 Mar'
    """
    return f"{when:%a} {when.day} {when:%b}"
