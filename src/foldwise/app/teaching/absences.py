"""When the person was away. Mail that lies in the inbox meanwhile says nothing of what they want."""

from dataclasses import dataclass, field

from foldwise.durations import DAY

LONGEST_PAUSE = 3 * DAY  # A weekend is no absence.
ABSENCES_KEPT = 20


@dataclass
class Presence:
    """
    >>> presence = Presence(last_active=0)
    >>> presence.act(now=10 * DAY, idle_until=9 * DAY)
    >>> presence.time_present(since=1 * DAY, now=12 * DAY) / DAY
    3.0
    """

    last_active: float
    absences: list[tuple[float, float]] = field(default_factory=list)

    def act(self, now: float, idle_until: float) -> None:
        """The person did something between `idle_until`, when Foldwise last looked, and `now`."""
        self.absences = self._absences(idle_until)[-ABSENCES_KEPT:]
        self.last_active = now

    def time_present(self, since: float, now: float) -> float:
        return now - since - sum(max(0.0, end - max(start, since)) for start, end in self._absences(now))

    def _absences(self, idle_until: float) -> list[tuple[float, float]]:
        if idle_until - self.last_active > LONGEST_PAUSE:
            return [*self.absences, (self.last_active, idle_until)]
        return self.absences
