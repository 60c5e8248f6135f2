"""Whether a Maildir is a sync tool's copy of a server."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple


class Mirror(NamedTuple):
    tool: str
    location: str | None = None  # The server's, as `foldwise add` takes it, if the tool's settings tell.

    @property
    def advice(self) -> str:
        location = self.location or "imaps://USER@HOST"
        return (
            f"This Maildir is {self.tool}'s copy of a server. A move in it can double mail that another "
            f"device changes before the next sync, so Foldwise only learns and suggests. To file mail, add "
            f"the server itself: {location}. If no other device touches this mail, add it with --allow-moves."
        )


def find_mirror(root: Path, folders: Collection[Path]) -> Mirror | None:
    if any((folder / ".mbsyncstate").exists() for folder in folders):
        return Mirror("mbsync")
    return None
