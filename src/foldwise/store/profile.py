"""An account as the person set it up."""

from enum import StrEnum
from typing import Any, NamedTuple, Self


class Mode(StrEnum):
    AUTO = "auto"
    AFTER_READ = "after-read"
    SUGGEST = "suggest"
    OFF = "off"
    TRAY = "tray"


class Field(StrEnum):
    """What a rule looks at, the most particular first."""

    SUBJECT = "subject"
    LIST = "list"
    SENDER = "sender"


class Rule(NamedTuple):
    field: Field
    pattern: str
    folder: str  # Or LEAVE.


class Profile(NamedTuple):
    name: str
    location: str  # Empty where Foldwise is told about mail and has no mailbox to look in.
    budget: float
    history: int  # The most messages that the first learning reads.
    modes: dict[str, Mode]  # By folder. Those that the person chose.
    read_first: tuple[str, ...] = ()  # Folders whose mail the person was seen to read first and file later.
    rules: tuple[Rule, ...] = ()
    tray_budget: float = 0.1
    allow_moves: bool = False  # Even in a sync tool's copy of a server.

    def mode_of(self, folder: str) -> Mode:
        return self.modes.get(folder, Mode.AFTER_READ if folder in self.read_first else Mode.AUTO)

    def opens_like(self, other: "Profile") -> bool:
        return (self.location, self.allow_moves) == (other.location, other.allow_moves)

    def is_tray(self, folders: tuple[str, ...]) -> bool:
        """Whether mail in these folders is in a tray, and nowhere else."""
        return bool(folders) and all(self.modes.get(folder) is Mode.TRAY for folder in folders)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        return cls(**fields)._replace(
            modes={folder: Mode(mode) for folder, mode in fields["modes"].items()},
            read_first=tuple(fields["read_first"]),
            rules=tuple(Rule(Field(field), pattern, folder) for field, pattern, folder in fields["rules"]),
        )
