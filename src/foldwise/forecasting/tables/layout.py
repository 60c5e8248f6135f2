"""What a person can say about a table where the file itself does not."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from zoneinfo import available_timezones

from foldwise.errors import FoldwiseError

COLUMNS = ("user", "time", "category")
TIME_UNITS = ("s", "ms", "us", "ns", "spreadsheet")
STRAY_DATES = ("refuse", "drop", "keep")
ONLY_USER = "me"
USER_HEADING = re.compile(
    r"(.* )?(user|customer|cust|client|account|member|person|recipient|subscriber|owner|household|mailbox"
    r"|employee|patient|visitor|device|case|entity|who|to|email|uid)s? ?(id|key|name|no|number|address)?"
)


@dataclass(frozen=True)
class Layout:
    user: str = "user"
    time: str = "time"
    category: str = "category"
    timezone: str = "UTC"  # For times that name none.
    day_first: bool | None = None  # For dates like 01/02/2024; None lets the file's other dates decide.
    time_unit: str | None = None  # For times that are numbers; None goes by their size.
    encoding: str = "utf-8"
    one_user: bool = False  # Whatever columns the table has.
    stray_dates: str = "refuse"
    exact_categories: bool = False

    def __post_init__(self) -> None:
        if self.timezone != "UTC" and self.timezone not in available_timezones():
            raise FoldwiseError(f"{self.timezone!r} is not a time zone; write it like Europe/Berlin.")
        if self.time_unit not in (None, *TIME_UNITS):
            raise FoldwiseError(f"--time-unit must be one of {', '.join(TIME_UNITS)}.")
        if self.stray_dates not in STRAY_DATES:
            raise FoldwiseError(f"--stray-dates must be one of {', '.join(STRAY_DATES)}.")
        try:
            TextIOWrapper(BytesIO(), self.encoding)
        except LookupError as error:
            raise FoldwiseError(
                f"{self.encoding!r} is not an encoding; write it like cp1252 or utf-16."
            ) from error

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

    def places(self, table: str, headings: Sequence[str]) -> dict[str, int]:
        """Each column's place. A table of one user has none for `user`."""
        found = dict(zip(COLUMNS, self.locate(headings), strict=True))
        if self.one_user or (self.user == "user" and not found["user"]):
            del found["user"]
        for column, places in found.items():
            wanted = getattr(self, column)
            if len(places) > 1:
                raise FoldwiseError(f"{table} has more than one column named {wanted!r}. Rename one.")
            if not places:
                present = ", ".join(repr(heading[:40]) for heading in headings[:20]) or "none"
                raise FoldwiseError(
                    f"{table} has no column named {wanted!r}; its columns are {present}. "
                    f"Name the right one with --{column}-column."
                )
        if "user" not in found and not self.one_user:
            for place, heading in enumerate(headings):
                if [place] not in found.values() and USER_HEADING.fullmatch(_plain(heading)):
                    raise FoldwiseError(
                        f"{table} has no column named 'user', but {heading!r} may be it. "
                        "Name it with --user-column, or give --one-user if all rows are one person's."
                    )
        return {column: places[0] for column, places in found.items()}


def _where(headings: Sequence[str], wanted: str) -> list[int]:
    return [place for place, heading in enumerate(headings) if heading == wanted]


def _plain(heading: str) -> str:
    return " ".join(re.sub("[_-]", " ", heading).casefold().split())
