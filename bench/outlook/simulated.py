"""Overdue alerts on simulated mailboxes: python -m bench.outlook.simulated [FIRST_SEED] [MAILBOXES]

In each mailbox's last quarter, every bill and up to ten shipping notices are withheld, one at a time. One
counts as reported if its alert shows at the first or the last noon that is within three days of the end of
its usual latest day. False alerts are counted at each noon of that quarter, with nothing withheld.
"""

import sys
from collections import Counter
from datetime import datetime
from zoneinfo import ZoneInfo

from bench.outlook.rough import rough_year
from foldwise.app.demo.invented.year import invent_year, withhold
from foldwise.durations import DAY
from foldwise.outlook.survey import Outlook
from tests.support.outlook import arrival_of

ZONES = ("Europe/London", "America/Los_Angeles", "Asia/Tokyo", "Australia/Sydney")
QUARTER = 91


def is_about(alert, lost):
    if lost.reference:
        return bool(alert.after) and alert.series.last.sender == lost.sender.address
    return not alert.after and alert.series.last.sender == lost.sender.address


def measure(generate, seed):
    zone = ZoneInfo(ZONES[seed % len(ZONES)])
    end = datetime(2025, 1, 1, 12, tzinfo=zone).timestamp() + seed * 37 % 365 * DAY
    letters = [letter for letter in generate(seed, end, 365, zone) if letter.folder != "Sent"]
    arrivals = {id(letter): arrival_of(letter) for letter in letters}
    noons = [end - days * DAY for days in range(QUARTER, -1, -1)]
    false = {
        (alert.series.key, alert.expected_by, alert.after): alert.evidence
        for noon in noons
        for alert in Outlook(arrivals.values(), noon, zone=zone).overdue
    }
    counts = Counter(mailboxes=1, false=len(false), noisy=int(len(false) > 1))
    for kind, most in (("bill", None), ("notice", 10)):
        due = [
            one for one in letters if one.stream.startswith(kind) and noons[0] < one.latest < end - 3 * DAY
        ]
        for lost in due[:most]:
            rest = [arrivals[id(letter)] for letter in withhold(letters, lost)]
            within = [noon for noon in noons if lost.latest < noon <= lost.latest + 3 * DAY]
            alerts = [
                alert for noon in (within[0], within[-1]) for alert in Outlook(rest, noon, zone=zone).overdue
            ]
            counts[kind] += 1
            counts[kind, "reported"] += any(
                is_about(alert, lost) and (alert.series.key, alert.expected_by, alert.after) not in false
                for alert in alerts
            )
    return counts


def main(first_seed=1000, mailboxes=20):
    for generate in (invent_year, rough_year):
        total = sum((measure(generate, first_seed + n) for n in range(mailboxes)), Counter())
        print(f"{generate.__name__} (simulated), seeds {first_seed} to {first_seed + mailboxes - 1}")
        for kind in ("bill", "notice"):
            reported = total[kind, "reported"]
            print(f"  withheld {kind}s reported: {reported} of {total[kind]} ({reported / total[kind]:.1%})")
        rate = total["false"] / mailboxes
        print(
            f"  false alerts in a quarter: {rate:.2f} a mailbox; more than one in {total['noisy']}",
            flush=True,
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
