"""Dovecot's keywords: lower-case letters in a file's name, of which each folder has its own table."""

import os
import re
from pathlib import Path
from string import ascii_lowercase

from foldwise.mailboxes.files import flush
from foldwise.mailboxes.protocol import MoveRefused

TABLE = "dovecot-keywords"
LOCK = "dovecot-uidlist.lock"  # Dovecot changes the table only while it holds this.


def translated_flags(flags: str, source: Path, target: Path) -> str:
    """The letters that mean in `target` what `flags` mean in `source`. Enters keywords that it lacks."""
    if flags == flags.upper():
        return flags
    meant = _keywords(source)
    wanted = [meant[flag] for flag in flags if flag in meant]
    if not set(wanted) <= set(_keywords(target).values()):
        _enter(wanted, target)
    letters = {keyword: letter for letter, keyword in _keywords(target).items()}
    translated = "".join(letters[meant[flag]] if flag in meant else flag for flag in flags)
    return flags if translated == flags else "".join(sorted(translated))


def _keywords(folder: Path) -> dict[str, str]:
    table = folder / TABLE
    text = table.read_text("latin-1") if table.exists() else ""
    lines = re.findall(r"(?m)^(1?\d|2[0-5]) (.+)$", text)
    return {ascii_lowercase[int(number)]: keyword for number, keyword in lines}


def _enter(wanted: list[str], folder: Path) -> None:
    lock, table = folder / LOCK, folder / TABLE
    try:
        lock.touch(exist_ok=False)
    except FileExistsError:
        raise MoveRefused("Dovecot is busy with that folder.") from None
    try:
        known = _keywords(folder)
        new = [keyword for keyword in dict.fromkeys(wanted) if keyword not in known.values()]
        free = [letter for letter in ascii_lowercase if letter not in known]
        if len(new) > len(free):
            raise MoveRefused(f"That folder has no letter left for the keyword {new[-1]}. Use IMAP.")
        entries = sorted((known | dict(zip(free, new, strict=False))).items())
        draft = folder / f"{TABLE}.lock"
        draft.write_text("".join(f"{ord(letter) - ord('a')} {word}\n" for letter, word in entries), "latin-1")
        if table.exists():  # Dovecot reads it again only if its time, in seconds, has changed.
            later = max(draft.stat().st_mtime, table.stat().st_mtime + 1)
            os.utime(draft, (later, later))
        flush(draft)
        draft.replace(table)
    finally:
        lock.unlink()
