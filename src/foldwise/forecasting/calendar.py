"""Where a time falls in the week and the month, in UTC."""

import numpy as np

from foldwise.forecasting.events import DAY_US, Array


def days_into_week(time: Array) -> Array:
    """From Monday midnight; the epoch was a Thursday."""
    days: Array = (time + 3 * DAY_US) % (7 * DAY_US) / DAY_US
    return days


def month_starts(time: Array, shifts: Array) -> Array:
    """For each time a row: the start of the month that lies each of `shifts` months from its own."""
    days, which = np.unique(time // DAY_US, return_inverse=True)
    months = days.astype("datetime64[D]").astype("datetime64[M]")[:, None] + shifts
    starts: Array = months.astype("datetime64[us]").astype(np.int64)[which]
    return starts


def days_into_month(time: Array) -> Array:
    days: Array = (time - month_starts(time, np.array([0]))[:, 0]) / DAY_US
    return days
