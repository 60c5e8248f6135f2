"""Invented mail as a Maildir++."""

import math
import os
from collections.abc import Iterable
from pathlib import Path

from foldwise.app.demo.invented.letter import INBOX, JUNK, SENT, Letter


def write_maildir(path: Path, letters: Iterable[Letter], unsorted_since: float = math.inf) -> None:
    """Mail is read and where the person would put it; from `unsorted_since` on, it is new in the inbox."""
    directories = {INBOX: make_folder(path, INBOX)}
    for letter in letters:
        if letter.folder not in directories:
            directories[letter.folder] = make_folder(path, letter.folder)
        name = f"{letter.arrived:.0f}.{letter.message_id[1:17]}.invented"
        if letter.arrived >= unsorted_since and letter.folder not in (SENT, JUNK):
            file = path / "new" / name
        else:
            file = directories[letter.folder] / "cur" / f"{name}:2,S"
        file.write_bytes(letter.raw)
        os.utime(file, (letter.arrived, letter.arrived))


def make_folder(root: Path, folder: str) -> Path:
    directory = root / f".{folder.replace('/', '.')}" if folder else root
    for part in ("cur", "new", "tmp"):
        (directory / part).mkdir(parents=True, exist_ok=True)
    return directory
