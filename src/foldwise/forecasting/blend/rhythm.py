"""What one stream's own past says about a coming window: its pace, its gaps and its place in the calendar.

Nothing here knows which category a stream is, so what is learned from it holds for new ones too.
"""

import numpy as np
from numba import njit

from foldwise.forecasting.calendar import month_starts
from foldwise.forecasting.events import DAY_US, WEEK_US, Array, first_after

RECENT_GAPS = 12
WEEKS = 10
MONTHS = 6
LONGEST_BEAT, BEATS_TRIED = 6, 6
UNKNOWN = -1.0

SIGNALS = (
    *("age", "age_of_first", "count", "last_gap", "gap_before", "usual_gap", "gap_spread", "lateness"),
    *("due_by_last_gap", "due_by_usual_gap", "gaps_outlasted", "gaps_that_fit"),
    *("weekly_hits", "weekly_share", "weekly_lead", "fortnightly_hits"),
    *("monthly_hits", "monthly_hits_from_end", "monthly_hits_loosely", "monthly_share", "months_known"),
    *("monthly_lead", "monthly_lead_before", "monthly_lag", "yearly_lead"),
    *("thirty_day_hits", "beat_length", "beat_votes"),
)


def past_windows(time: Array, window: int) -> Array:
    """Each moment's window moved back by whole months: [moment, months back, alignment, edge].

    The first alignment keeps the day of the month, the second the days to its end. The last day of a short
    month also stands for the days that it lacks, so it maps to the last day in both.
    """
    edges = []
    for edge in (time, time + window):
        starts = month_starts(edge, 1 - np.arange(MONTHS + 2))
        since, until = edge[:, None] - starts[:, 1:2], starts[:, :1] - edge[:, None]
        start, end = starts[:, 2:], starts[:, 1:-1]
        from_start, from_end = np.minimum(start + since, end - 1), np.maximum(end - until, start - 1)
        edges.append(np.stack([np.where(until <= DAY_US, from_end, from_start), from_end], -1))
    return np.stack(edges, -1)


@njit(cache=True, nogil=True, error_model="numpy")
def rhythm(
    times: Array, lows: Array, highs: Array, moment: Array, now: Array, months: Array, window: int
) -> Array:
    """`SIGNALS` by row, for each stream `times[low:high]` as seen at its moment. Spans count in windows."""
    out = np.full((len(SIGNALS), len(moment)), UNKNOWN, np.float32)
    gaps = np.empty(RECENT_GAPS)
    for cell in range(len(moment)):
        low, high, at = lows[cell], highs[cell], moment[cell]
        age = (now[at] - times[high - 1]) / window
        out[0, cell] = age
        out[1, cell] = (now[at] - times[low]) / window
        out[2, cell] = high - low
        if high - low > 1:
            _gaps(times, low, high, age, window, gaps, out, cell)
            _beats(times, low, high, now[at], window, out, cell)
        _weeks(times, low, high, now[at], window, out, cell)
        _months(times, low, high, now[at], months, at, window, out, cell)
        out[25, cell] = _thirty_day_hits(times, low, high, now[at], window)
    return out


@njit(cache=True, inline="always")
def _gaps(
    times: Array, low: int, high: int, age: float, window: int, gaps: Array, out: Array, cell: int
) -> None:
    count = min(high - low - 1, RECENT_GAPS)
    outlasted = fit = 0
    for back in range(count):
        gap = (times[high - 1 - back] - times[high - 2 - back]) / window
        if back < 2:
            out[3 + back, cell] = gap
        outlasted += gap <= age
        fit += age < gap <= age + 1
        place = back
        while place and gaps[place - 1] > gap:
            gaps[place] = gaps[place - 1]
            place -= 1
        gaps[place] = gap
    usual = gaps[count // 2]
    out[5, cell] = usual
    if count > 1:
        out[6, cell] = (gaps[count - 1 - count // 4] - gaps[count // 4]) / usual
    out[7, cell] = age / usual
    out[8, cell] = out[3, cell] - age
    out[9, cell] = usual - age
    out[10, cell] = outlasted / count
    out[11, cell] = fit / (count - outlasted + 0.5)


@njit(cache=True, inline="always")
def _weeks(times: Array, low: int, high: int, now: int, window: int, out: Array, cell: int) -> None:
    weight = 1.0
    hits = weights = even_hits = even_weights = inside = total = 0.0
    later = high
    for back in range(1, WEEKS + 1):
        start = now - back * WEEK_US
        if start + WEEK_US < times[low]:
            break
        first = first_after(times, low, later, start)
        count = first_after(times, first, later, start + window) - first
        if back == 1 and first < high:
            out[14, cell] = (times[first] - start) / window
        hits += weight * (count > 0)
        weights += weight
        if back % 2 == 0:
            even_hits += weight * (count > 0)
            even_weights += weight
        inside += weight * count
        total += weight * (later - first)
        later = first
        weight *= 0.85
    out[12, cell] = hits / (weights + 0.5)
    out[13, cell] = (inside + min(window / WEEK_US, 1.0)) / (total + 1)
    out[15, cell] = even_hits / (even_weights + 0.5)


@njit(cache=True, inline="always")
def _months(
    times: Array, low: int, high: int, now: int, months: Array, at: int, window: int, out: Array, cell: int
) -> None:
    weight = 1.0
    hits = hits_from_end = loose_hits = weights = inside = total = 0.0
    later = high
    known = 0
    for back in range(MONTHS):
        start, end = months[at, back, 0, 0], months[at, back, 0, 1]
        first = first_after(times, low, later, start)
        count = first_after(times, first, later, end) - first
        inside += weight * count
        total += weight * (later - first)
        if back < 2 and first < high:
            out[21 + back, cell] = (times[first] - start) / window
        if back == 0 and first > low:
            out[23, cell] = (start - times[first - 1]) / window
        if end + 2 * DAY_US < times[low]:
            break
        hits += weight * (count > 0)
        hits_from_end += weight * _holds(times, low, high, months[at, back, 1, 0], months[at, back, 1, 1])
        loose_hits += weight * _holds(times, low, high, start - 2 * DAY_US, end + 2 * DAY_US)
        weights += weight
        known += 1
        later = first
        weight *= 0.75
    if known:
        out[16, cell] = hits / weights
        out[17, cell] = hits_from_end / weights
        out[18, cell] = loose_hits / weights
    out[19, cell] = (inside + min(window / (30 * DAY_US), 1.0)) / (total + 1)
    out[20, cell] = known
    last_year = now - 365 * DAY_US
    if times[low] <= last_year + window:
        first = first_after(times, low, high, last_year)
        if first < high:
            out[24, cell] = (times[first] - last_year) / window


@njit(cache=True, inline="always")
def _thirty_day_hits(times: Array, low: int, high: int, now: int, window: int) -> float:
    """Many billing systems count 30 days, and so drift through the calendar's months."""
    weight, hits, weights = 1.0, 0.0, 0.0
    for start in range(now - 30 * DAY_US, max(times[low] - window, now - 120 * DAY_US) - 1, -30 * DAY_US):
        hits += weight * _holds(times, low, high, start, start + window)
        weights += weight
        weight *= 0.75
    return hits / (weights + 0.3)


@njit(cache=True, inline="always")
def _beats(times: Array, low: int, high: int, now: int, window: int, out: Array, cell: int) -> None:
    """Runs of evenly spaced events, whatever lies between them, whose next beat falls in the window."""
    longest = votes = 0
    for last in range(max(low, high - RECENT_GAPS), high):
        first = first_after(times, low, last, 2 * times[last] - now - window - 1)
        for before in range(first, min(last, first + BEATS_TRIED)):
            gap = times[last] - times[before]
            if times[last] + gap <= now:
                break
            length, at, slack = 1, before, gap // 50
            while length < LONGEST_BEAT:
                earlier = first_after(times, low, at, times[at] - gap - slack - 1)
                if earlier == at or times[earlier] > times[at] - gap + slack:
                    break
                length, at = length + 1, earlier
            longest, votes = max(longest, length), votes + length - 1
    out[26, cell], out[27, cell] = longest, votes


@njit(cache=True, inline="always")
def _holds(times: Array, low: int, high: int, start: int, end: int) -> bool:
    first = first_after(times, low, high, start)
    return first < high and times[first] <= end
