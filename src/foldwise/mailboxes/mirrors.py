"""Whether a Maildir is a sync tool's copy of a server."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from foldwise.mailboxes.sync_settings import mbsync_server, offlineimap_server

_MBSYNC_FILES = (".mbsyncstate", ".uidvalidity", ".isyncuidmap.db")  # In each folder.
_STATE_FILES = {".gmailieer.json": "lieer", "mujmap.state.json": "mujmap"}  # In the Maildir or beside it.


class Mirror(NamedTuple):
    tool: str
    location: str | None = None  # The server's, as `foldwise add` takes it, if the tool's settings tell.

    @property
    def advice(self) -> str:
        location = self.location or "imaps://USER@HOST"
        return (
            f"This Maildir is {self.tool}'s copy of a server. A move in it can double mail that another "
            f"device changes before the next sync, so Foldwise only learns and suggests. To file mail, use "
            f"the server itself: `foldwise add NAME {location}`. If no other device touches this mail, "
            "add the Maildir again with --allow-moves."
        )


def find_mirror(root: Path, folders: Collection[Path], filenames: Collection[str]) -> Mirror | None:
    """`filenames` are those of some messages from every folder."""
    if any(",FMD5=" in name for name in filenames):
        return Mirror("OfflineIMAP", offlineimap_server(root))
    has_state = any(os.path.lexists(folder / name) for folder in folders for name in _MBSYNC_FILES)
    if has_state or any(",U=" in name for name in filenames):
        return Mirror("mbsync", mbsync_server(root))
    for name, tool in _STATE_FILES.items():
        if os.path.lexists(root / name) or os.path.lexists(root.parent / name):
            return Mirror(tool)
    return None
