"""The probability of mail in a window, for many moments at once, each from what came before it.

All times are local days. `moments` are a day apart and end at the present. `spans` holds the windows, as
rows of (from, to) days after each moment. A model gives a row for each span and a column for each moment.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from foldwise.outlook.follow_ups import FollowUp
from foldwise.outlook.rhythm import Rhythm, find_rhythm

Floats = NDArray[np.float64]

REFIT_DAYS = 45
ENDING = 0.03  # The chance that any one message is its series' last.
HALF_LIVES = np.array([3.0, 12.0, 60.0])
LONGEST_MEMORY = 420


def outcomes(times: Floats, moments: Floats, window: float) -> Floats:
    came = np.searchsorted(times, moments + window, "right") > np.searchsorted(times, moments, "right")
    return came.astype(np.float64)


def plain_odds(times: Floats, moments: Floats, window: float) -> Floats:
    """The share of past windows, since the first mail, that held any."""
    starts = moments[-1] - np.arange(math.ceil(moments[-1] - times[0]), -1, -1.0)
    closed = np.searchsorted(starts + window, moments, "right")
    hits = np.concatenate(([0], np.cumsum(outcomes(times, starts, window))))
    return np.asarray((hits[closed] + 0.5) / (closed + 1))


def recent_odds(times: Floats, moments: Floats, spans: Floats) -> Floats:
    """For mail without a rhythm: its recent rate, by day of the week."""
    span = len(moments) + LONGEST_MEMORY
    busy = outcomes(times, moments[-1] - np.arange(span, 0, -1.0), 1.0)  # The last is the day just gone.
    watched = np.maximum.accumulate(busy)
    phases = np.eye(7)[np.arange(span) % 7]
    busy_by_phase = np.cumsum(phases * busy[:, None], axis=0)[-len(moments) :]
    weight = 7 * (busy_by_phase + 1) / (busy_by_phase + 1).sum(axis=1, keepdims=True)
    ahead = np.arange(math.ceil(spans.max()))
    share_of_day = np.clip(spans[:, 1:] - ahead, 0, 1) - np.clip(spans[:, :1] - ahead, 0, 1)
    phase_ahead = (np.arange(span - len(moments), span)[:, None] + 1 + ahead) % 7
    weight_ahead = np.take_along_axis(weight, phase_ahead, axis=1)
    odds = np.zeros((len(spans), len(moments)))
    for half_life in HALF_LIVES:
        decay = 0.5 ** (np.arange(span) / half_life)
        # Dividing by the weekdays' weights keeps a quiet weekend from passing for a lull.
        exposure = (_decayed(watched[:, None] * phases, decay, len(moments)) * weight).sum(axis=1)
        rate = _decayed(busy, decay, len(moments)) / (exposure + 1)
        quiet = 1 - np.minimum(rate[:, None] * weight_ahead, 0.97)
        odds += 1 - np.exp(share_of_day @ np.log(quiet).T)
    return odds / len(HALF_LIVES)


def _decayed(values: Floats, decay: Floats, count: int) -> Floats:
    """The last `count` running sums of `values`, each weighted by `decay` at its age."""
    sums = np.cumsum(values.T / decay, axis=-1) * decay
    return np.asarray(sums.T[-count:])


def rhythm_odds(times: Floats, rhythm: Rhythm, moments: Floats, spans: Floats) -> Floats:
    """Past moments get the rhythm that could be found then, or else the recent rate."""
    odds = recent_odds(times, moments, spans)
    for part in _stretches(len(moments)):
        known = times[: np.searchsorted(times, moments[part][0], "right")]
        then = rhythm if part.stop == len(moments) else find_rhythm(known.tolist())
        if then:
            odds[:, part] = _slot_odds(times, then, moments[part], spans)
    return odds


def _stretches(count: int) -> Iterator[slice]:
    for start in range(0, count - 1, REFIT_DAYS):
        yield slice(start, min(start + REFIT_DAYS, count - 1))
    yield slice(count - 1, count)


def _slot_odds(times: Floats, rhythm: Rhythm, moments: Floats, spans: Floats) -> Floats:
    schedule = rhythm.schedule
    latest = times[np.searchsorted(times, moments, "right") - 1]
    last_days, row = np.unique(np.round(latest - rhythm.hour).astype(int), return_inverse=True)
    slots = math.ceil(((moments - latest).max() + spans.max()) / schedule.period) + 2
    due = np.array([rhythm.due_after(day, slots) for day in last_days.tolist()])[row]
    record = rhythm.record(24)
    kept = (len(record) - record.count(None) + 0.9) / (len(record) + 1)
    lateness = np.array([visit.lateness for visit in rhythm.visits])
    offsets, spread = lateness + np.array(rhythm.hours), 0.02 + 0.25 * float(lateness.std())
    gone, misses = _waiting(offsets, spread, kept, moments[:, None] - due, spans)
    silence = (1 - ENDING) * np.prod(1 - gone, axis=1)
    running = silence / (silence + ENDING)
    return np.asarray(running * (1 - misses.prod(axis=-1)))


def follow_up_odds(follow_up: FollowUp, moments: Floats, spans: Floats) -> Floats:
    """For the orders that are waiting at each moment, and those yet to be placed."""
    leads = np.array([pair.lead.time for pair in follow_up.pairs])
    sequels = np.array([pair.sequel.time if pair.sequel else np.inf for pair in follow_up.pairs])
    odds = recent_odds(np.sort(sequels), moments, spans)
    for part in _stretches(len(moments)):
        now = moments[part, None]
        waits = (sequels - leads)[sequels <= now[0]]
        if len(waits) < 3:
            continue
        _, misses = _waiting(waits, 0.05 + 0.2 * float(waits.std()), 0.97, now - leads, spans)
        quiet = np.where((leads <= now) & (now < sequels), misses, 1).prod(axis=-1)
        lead_rate = (leads <= now[0]).sum() / (now[0, 0] - leads[0] + 7)
        days_to_order = np.diff(np.maximum(spans[:, :, None] - waits, 0).mean(axis=-1))
        odds[:, part] = 1 - quiet * np.exp(-lead_rate * days_to_order)
    return odds


def _waiting(
    waits: Floats, spread: float, comes: float, waited: Floats, spans: Floats
) -> tuple[Floats, Floats]:
    """For mail that `comes` at all with some probability, after one of `waits` blurred by `spread`:

    the chance that it would be here by now, and, given that it is not, that it misses each span.
    """
    blurred = np.sort((waits[:, None] + spread * np.array([-3, -1, -0.3, 0.3, 1, 3])).ravel())
    shares = np.linspace(0, comes, len(blurred))
    gone = np.interp(waited, blurred, shares)
    edges = np.interp(waited + spans[:, :, None, None], blurred, shares)
    return gone, 1 - (edges[:, 1] - edges[:, 0]) / (1 - gone)
