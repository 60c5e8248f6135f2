"""Seeded chance over the invented year's calendar."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from random import Random

from foldwise.app.demo.invented.letter import INBOX

DAY = timedelta(days=1)


def working_day(day: date, step: int = 1) -> date:
    """`day`, or the nearest working day in the direction of `step`."""
    while day.weekday() > 4 or (day.month, day.day) in {(12, 25), (1, 1)}:
        day += step * DAY
    return day


class Dice:
    def __init__(self, seed: int, end: float, days: int, zone: tzinfo | None) -> None:
        self.random = Random(seed)
        self.zone = zone
        self.last = datetime.fromtimestamp(end, zone).date()
        self.first = self.last - days * DAY

    def days(self) -> Iterator[date]:
        return (self.first + n * DAY for n in range((self.last - self.first).days + 1))

    def some_days(self, a_year: float) -> list[date]:
        return [day for day in self.days() if self.chance(a_year / 365)]

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def at(self, day: date, earliest: float = 7, latest: float = 22) -> float:
        """A whole second between two hours of a local day."""
        wall = datetime.combine(day, time(), self.zone) + timedelta(
            hours=self.random.uniform(earliest, latest)
        )
        return float(round(wall.timestamp()))

    def end_of(self, day: date) -> float:
        return datetime.combine(day + DAY, time(), self.zone).timestamp()

    def amount(self, typical: float) -> str:
        return f"£{typical * self.random.lognormvariate(0, 0.25):,.2f}"

    def usually(self, folder: str, slips: float = 0.004, otherwise: str = INBOX) -> str:
        """Nobody files with perfect consistency."""
        return otherwise if self.chance(slips) else folder
