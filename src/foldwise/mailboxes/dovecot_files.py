"""Dovecot's own files in a Maildir: its subscriptions, and each folder's table of keywords.

A keyword is a lower-case letter in a message's file name, which only that table gives a meaning.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from string import ascii_lowercase

from foldwise.mailboxes.files import flush, inherit_access
from foldwise.mailboxes.protocol import MoveRefused

KEYWORDS = "dovecot-keywords"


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
    table = folder / KEYWORDS
    text = table.read_text("latin-1") if table.exists() else ""
    lines = re.findall(r"(?m)^(1?\d|2[0-5]) (.+)$", text)
    return {ascii_lowercase[int(number)]: keyword for number, keyword in lines}


def _enter(wanted: list[str], folder: Path) -> None:
    with _locked(folder / "dovecot-uidlist.lock"):  # Dovecot changes the table only while it holds this.
        known = _keywords(folder)
        new = [keyword for keyword in dict.fromkeys(wanted) if keyword not in known.values()]
        free = [letter for letter in ascii_lowercase if letter not in known]
        if len(new) > len(free):
            raise MoveRefused(f"That folder has no letter left for the keyword {new[-1]}. Use IMAP.")
        entries = sorted((known | dict(zip(free, new, strict=False))).items())
        _rewrite(folder / KEYWORDS, "".join(f"{ord(letter) - ord('a')} {word}\n" for letter, word in entries))


def subscribe(root: Path, folder: Path) -> None:
    """Many clients show only subscribed folders, so mail filed in another would seem to vanish."""
    table = root / "subscriptions"
    if not table.exists():
        return
    name = folder.relative_to(root).as_posix()
    name, separator = (name[1:], ".") if name.startswith(".") else (name, "/")
    with _locked(root / "subscriptions.lock"):
        lines = table.read_text("latin-1").removesuffix("\n").split("\n")
        line = os.fsencode(name.replace(separator, "\t") if lines[:1] == ["V\t2"] else name).decode("latin-1")
        if line not in lines:
            _rewrite(table, "\n".join([*lines, line, ""]))


@contextmanager
def _locked(lock: Path) -> Iterator[None]:
    try:
        lock.touch(exist_ok=False)
    except FileExistsError:
        raise MoveRefused(f"Dovecot is busy in {lock.parent}.") from None
    try:
        yield
    finally:
        lock.unlink()


def _rewrite(table: Path, text: str) -> None:
    draft = table.with_name(f"{table.name}.foldwise")
    draft.write_text(text, "latin-1")
    inherit_access(draft, table.parent)
    if table.exists():  # Dovecot reads it again only if its time, in seconds, has changed.
        later = max(draft.stat().st_mtime, table.stat().st_mtime + 1)
        os.utime(draft, (later, later))
    flush(draft)
    draft.replace(table)
