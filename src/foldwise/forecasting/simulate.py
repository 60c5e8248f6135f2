"""An invented log like that of Zhang et al. (2017): subscriptions, monthly bills, and chains of mail."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from foldwise.durations import DAY
from foldwise.forecasting.events import SECOND_US, Array
from foldwise.forecasting.forecast_files import check_output, collecting
from foldwise.forecasting.log import SIMULATED_USER
from foldwise.forecasting.streams import spread
from foldwise.forecasting.tables.times import UTC
from foldwise.progress import Report, quiet

USERS, DAYS = 102_743, 90
FIRST_DAY = np.datetime64("2016-08-01")
USERS_A_FILE = 50_000

# The share of users who take it, and the days between issues that a subscriber may have.
SUBSCRIPTIONS = {
    "newsletter": (0.34, (1, 7, 7, 7, 7, 14, 14)),
    "promotion": (0.2, (2, 3.5, 7, 7, 14)),
    "social_digest": (0.08, (1, 7, 7, 7)),
    "job_listing": (0.04, (1, 3.5, 7)),
}
# The share of users who get it on a day of the month that is their own.
MONTHLY = {"bill": 0.42, "bank_statement": 0.25}
# Occasions in a day, for the average user.
OCCASIONS = {"order": 0.0187, "flight_booking": 0.002, "restaurant_booking": 0.003, "event_ticket": 0.003}
# What may follow: its category, its chance, and the usual days until it.
CHAINS = {
    "order": [("shipping", 0.85, 1.2)],
    "shipping": [("delivery", 0.75, 2.0)],
    "delivery": [("review_request", 0.3, 4.0)],
    "bill": [("payment_receipt", 0.6, 2.5)],
    "flight_booking": [("hotel_booking", 0.45, 0.5), ("check_in", 0.9, 14.0)],
    "event_ticket": [("event_reminder", 0.7, 6.0)],
}
LEAD_DAYS = 30  # Chains begin this long before the log, so that its first days look like the rest.


def simulate(
    output: Path, users: int = USERS, days: int = DAYS, seed: int = 0, report: Report = quiet
) -> int:
    """Writes a table, or a folder of Parquet files if the name has no suffix. Gives the number of events."""
    check_output(output)
    events = 0
    with collecting(output, output.parent) as folder:
        assert folder
        for number, first in enumerate(range(0, users, USERS_A_FILE)):
            report("Simulating", first, users)
            part = invent(range(first, min(first + USERS_A_FILE, users)), days, seed)
            part.write_parquet(folder / f"part-{number:05}.parquet")
            events += len(part)
    return events


def invent(users: range, days: int = DAYS, seed: int = 0) -> pl.DataFrame:
    random = np.random.default_rng([seed, users.start])
    frames = [
        pl.DataFrame({"user": user + users.start, "day": day}).with_columns(category=pl.lit(category))
        for started in _starts(random, len(users), days)
        for category, user, day in _with_sequels(random, *started)
    ]
    seconds = (pl.col("day") * DAY).cast(pl.Int64) + FIRST_DAY.astype("datetime64[s]").astype(int)
    return (
        pl.concat(frames)
        .filter(pl.col("day").is_between(0, days, closed="left"))
        .sort("user", "day", maintain_order=True)
        .select(
            user=SIMULATED_USER + pl.col("user").cast(pl.String).str.zfill(7),
            time=(seconds * SECOND_US).cast(UTC),
            category="category",
        )
    )


def _starts(random: np.random.Generator, users: int, days: int) -> Iterator[tuple[str, Array, Array]]:
    """Mail that follows no other: its category, users and days. Everyone has at least one regular sender."""
    shares = {name: share for name, (share, _) in SUBSCRIPTIONS.items()} | MONTHLY
    chances = np.array(list(shares.values()))
    takes = random.random((users, len(shares))) < chances
    without = np.flatnonzero(~takes.any(1))
    takes[without, random.choice(len(shares), len(without), p=chances / chances.sum())] = True
    takers = dict(zip(shares, map(np.flatnonzero, takes.T), strict=True))

    for name, (_, paces) in SUBSCRIPTIONS.items():
        pace = random.choice(paces, len(takers[name]))
        who, issue = spread(np.ceil(days / pace).astype(int))
        day = (random.random(len(pace)) * pace)[who] + issue * pace[who] + random.normal(0, 0.02, len(who))
        leaves = 30 + random.exponential(400, len(pace))
        sent = ((random.random(len(who)) < 0.95) | (issue < 2)) & (day < leaves[who])
        yield name, takers[name][who][sent], day[sent]

    months = (FIRST_DAY.astype("datetime64[M]") + np.arange(-1, days // 28 + 1) - FIRST_DAY).astype(int)
    for name in MONTHLY:
        day = (random.uniform(0, 28, (len(takers[name]), 1)) + months).ravel()
        yield name, takers[name].repeat(len(months)), day + random.normal(0, 0.05, len(day))

    for name, rate in OCCASIONS.items():
        who, _ = spread(random.poisson(random.gamma(0.6, rate / 0.6, users) * (days + LEAD_DAYS)))
        yield (
            name,
            who,
            random.integers(-LEAD_DAYS, days, len(who)) + random.triangular(0.3, 0.8, 1, len(who)),
        )


def _with_sequels(
    random: np.random.Generator, category: str, user: Array, day: Array
) -> Iterator[tuple[str, Array, Array]]:
    yield category, user, day
    for sequel, chance, delay in CHAINS.get(category, []):
        follows = random.random(len(user)) < chance
        later = day[follows] + delay * random.lognormal(0, 0.35, follows.sum())
        yield from _with_sequels(random, sequel, user[follows], later)
