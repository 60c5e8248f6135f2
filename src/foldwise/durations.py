"""Lengths of time, in seconds."""

import re
from datetime import timedelta
from numbers import Real

from foldwise.errors import FoldwiseError

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY
_UNITS = {"s": 1, "m": MINUTE, "h": HOUR, "d": DAY, "w": WEEK}
_LONGEST = 10**6 * WEEK


def as_seconds(duration: float | str | timedelta) -> float:
    """
    >>> as_seconds("1.5h"), as_seconds("0"), as_seconds(90), as_seconds(timedelta(days=1))
    (5400.0, 0.0, 90.0, 86400.0)
    """
    seconds = duration.total_seconds() if isinstance(duration, timedelta) else duration
    if isinstance(seconds, str) and (
        match := re.fullmatch(r"0|(\d{1,6}(?:\.\d+)?) ?([smhdw])", seconds.strip().lower())
    ):
        seconds = float(match[1]) * _UNITS[match[2]] if match[1] else 0
    if not isinstance(seconds, Real) or not 0 <= float(seconds) <= _LONGEST:
        raise FoldwiseError(f"{duration!r} is not a duration; write it like 0, 30m, 12h, 3d or 2w.")
    return float(seconds)
