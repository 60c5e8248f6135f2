"""How a Maildir names its files (https://cr.yp.to/proto/maildir.html, and Maildir++)."""

import os
import re
import secrets
from pathlib import Path

from foldwise.mailboxes.dovecot_files import translated_flags
from foldwise.mailboxes.files import readable_name

_INFO = re.compile(r"[:;!]2,([^:;!]*)$")  # File systems that forbid ":" get ";" or "!".
_SYNC_ID = re.compile(r",(?:U=\d+|FMD5=\w+)")  # mbsync and OfflineIMAP: valid in one folder only.
_SIZE = re.compile(r",[SW]=\d+")


def key_and_flags(filename: str) -> tuple[str, str]:
    """The key leaves out all that other tools change while the file stays in its folder.

    >>> key_and_flags("1700000000.R5.host,U=7:2,FS")
    ('1700000000.R5.host', 'FS')
    """
    info = _INFO.search(filename)
    unique, flags = (filename[: info.start()], info[1]) if info else (filename, "")
    if "," in unique:
        unique = _SYNC_ID.sub("", unique)
    return unique if unique.isascii() else readable_name(unique), flags


def fresh_name(seconds: float) -> str:
    """Unique by 128 random bits, so a rename to it overwrites nothing."""
    return f"{int(seconds)}.P{os.getpid()}R{secrets.token_hex(16)}.foldwise"


def moved_name(path: Path, target: Path) -> str:
    """A fresh name with the old sizes and flags. With its old UID, mbsync could delete the message."""
    sizes = "".join(_SIZE.findall(path.name))
    info = _INFO.search(path.name)
    suffix = info[0][:3] + translated_flags(info[1], path.parent.parent, target) if info else ""
    return fresh_name(path.stat().st_mtime) + sizes + suffix
