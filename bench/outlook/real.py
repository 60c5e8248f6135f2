"""The outlook on real mailboxes, replayed day by day: python -m bench.outlook.real MAILBOXES

The regular series are chosen by a rule that owes nothing to the outlook: one sender and one subject, once
digits and the names of months and weekdays are removed; not a reply or a forward; on 12 or more days; and
four gaps in five are one working day or less, or 6 to 8 days, or 27 to 34 days. Up to 20 of each series'
messages are withheld, one at a time, evenly spaced from its ninth on and each alone on its day. One counts
as reported if an alert that names its sender, and is not raised with it in place, shows at one of the
next four local midnights.
"""

import calendar
import re
import sys
from collections import defaultdict
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np

from foldwise.app.outlook.source import read_arrivals
from foldwise.durations import DAY
from foldwise.mailboxes.local import open_source
from foldwise.outlook.survey import Outlook

NAMES = [*calendar.month_name, *calendar.month_abbr, *calendar.day_name, *calendar.day_abbr]
DATES = re.compile(rf"\d+(?:st|nd|rd|th)?|\b(?:{'|'.join(filter(None, NAMES))})\b|\W", re.IGNORECASE)
WINDOW = 3 * DAY


def regular_series(arrivals, zone):
    groups = defaultdict(lambda: defaultdict(list))
    for one in arrivals:
        if not re.match(r"\s*(re|fwd?):", one.subject, re.IGNORECASE):
            day = datetime.fromtimestamp(one.arrived, zone).date()
            groups[one.sender, DATES.sub("", one.subject).lower()][day].append(one)
    for by_day in groups.values():
        days = np.array(sorted(by_day), "datetime64[D]")
        if len(days) >= 12:
            gaps = np.diff(days).astype(int)
            kinds = (np.busday_count(days[:-1], days[1:]) <= 1, abs(gaps - 7) <= 1, abs(gaps - 30.5) <= 3.5)
            if max(kind.mean() for kind in kinds) >= 0.8:
                yield [by_day[day] for day in sorted(by_day)]


def midnights(after, count, zone):
    day = datetime.fromtimestamp(after, zone).date()
    return [datetime.combine(day + timedelta(days=n + 1), time(), zone).timestamp() for n in range(count)]


def alerts(outlook):
    return {(alert.series.last.sender, alert.expected_by, alert.reference) for alert in outlook.overdue}


def replay(arrivals, zone):
    """Each midnight's alerts, and for every ninth the squared errors of folder forecasts and plain rates."""
    # A few stray dates would stretch the months that the alerts are shared among.
    first, last = np.quantile([one.arrived for one in arrivals], (0.01, 1))
    moments = np.array(midnights(first, int((last - first) / DAY), zone))
    folders = defaultdict(list)
    for one in arrivals:
        folders[one.folder].append(one.arrived)
    came = {
        f: np.searchsorted(t, moments + WINDOW, "right") > np.searchsorted(t, moments, "right")
        for f, t in folders.items()
    }
    raised, errors = {}, []
    for index, at in enumerate(moments):
        outlook = Outlook(arrivals, at, WINDOW, zone)
        raised[at] = alerts(outlook)
        if index % 9 == 0 and at + WINDOW <= last:
            for one in (one for one in outlook.expected if not one.series):
                past = came[one.category][(moments >= folders[one.category][0]) & (moments + WINDOW <= at)]
                truth, plain = came[one.category][index], (past.sum() + 0.5) / (len(past) + 1)
                errors.append(((one.probability - truth) ** 2, (plain - truth) ** 2))
    return raised, np.mean(errors, axis=0)


def withhold(arrivals, zone, raised):
    """For each regular series, whether each withheld message was reported."""
    for series in regular_series(arrivals, zone):
        alone = [mail[0] for mail in series[8:] if len(mail) == 1]
        reported = []
        for lost in alone[:: -(-len(alone) // 20) or 1]:
            rest = [one for one in arrivals if one is not lost]
            reported.append(
                any(
                    sender == lost.sender
                    for at in midnights(lost.arrived, 4, zone)
                    for sender, _, _ in alerts(Outlook(rest, at, WINDOW, zone)) - raised.get(at, set())
                )
            )
        yield reported


def main(root):
    paths = [*sorted(root.glob("filed/*")), *sorted(root.glob("whole/*")), *sorted(root.glob("lists-*"))]
    rates, briers, outcomes = [], [], []
    print(
        f"{'mailbox':14}{'months':>7}{'alerts':>7}{'a month':>8}{'Brier':>7}{'plain':>7}  withheld, reported"
    )
    for path in paths:
        zone = UTC if path.name.startswith("lists") else ZoneInfo("America/Chicago")
        arrivals = sorted(read_arrivals(open_source(str(path))))
        raised, brier = replay(arrivals, zone)
        series = [reported for reported in withhold(arrivals, zone, raised) if reported]
        months, count = len(raised) / 30.44, len(set().union(*raised.values()))
        rates.append(count / months)
        briers.append(brier)
        outcomes += [one for reported in series for one in reported]
        shares = " ".join(f"{sum(reported)}/{len(reported)}" for reported in series)
        print(
            f"{path.name:14}{months:7.1f}{count:7}{rates[-1]:8.2f}{brier[0]:7.3f}{brier[1]:7.3f}  {shares}",
            flush=True,
        )
    print(f"alerts a month: mean {np.mean(rates):.2f}, most {max(rates):.2f}")
    print(f"withheld messages reported: {sum(outcomes)} of {len(outcomes)} ({np.mean(outcomes):.1%})")
    model, plain = np.mean(briers, axis=0)
    print(
        f"Brier: {model:.4f} against {plain:.4f}; better in {sum(a < b for a, b in briers)} of {len(briers)}"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
