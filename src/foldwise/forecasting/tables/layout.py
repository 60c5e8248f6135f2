"""What a person can say about a table where the file itself does not."""

from collections.abc import Sequence
from dataclasses import dataclass

COLUMNS = ("user", "time", "category")


@dataclass(frozen=True)
class Layout:
    user: str = "user"
    time: str = "time"
    category: str = "category"
    timezone: str = "UTC"  # For times that name none.
    day_first: bool | None = None  # For dates like 01/02/2024; None lets the file's other dates decide.
    time_unit: str | None = None  # For times that are numbers; None goes by their size.
    encoding: str = "utf-8"

    @property
    def headings(self) -> tuple[str, str, str]:
        return self.user, self.time, self.category

    def locate(self, headings: Sequence[str]) -> list[list[int]]:
        """The places of the headings that could be each of the three columns.

        >>> Layout().locate(["Category ", "id", "USER"])
        [[2], [], [0]]
        """
        plain = list(map(_plain, headings))
        return [_where(headings, wanted) or _where(plain, _plain(wanted)) for wanted in self.headings]


def _where(headings: Sequence[str], wanted: str) -> list[int]:
    return [place for place, heading in enumerate(headings) if heading == wanted]


def _plain(heading: str) -> str:
    return " ".join(heading.replace("_", " ").casefold().split())
