"""Exported mail: one mbox, or directories that hold mboxes or one message a file. It is only ever read."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from foldwise.errors import FoldwiseError
from foldwise.mailboxes import mbox
from foldwise.mailboxes.files import failing_as, read_start, readable_name, walk
from foldwise.mailboxes.protocol import Entry, Fetched, Folder, FolderMissing, MailboxError
from foldwise.mailboxes.roles import role_of

# What mail clients and file managers keep beside the mail.
_NOT_MAIL = re.compile(
    r"\..*|.*\.(?:msf|dat|plist|sqlite|json|csv|html|db|ini|lock)|table_of_contents|readme(?:\.\w+)?",
    re.IGNORECASE | re.DOTALL,
)
_CONTAINER_SUFFIX = re.compile(r"\.(?:mbox|mbx|sbd)$", re.IGNORECASE)
MANY_FILES = 10


class FileTree:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._keys: dict[str, list[str]] = defaultdict(list)  # By folder. A file's key is its path.
        self._in_mbox: dict[str, tuple[str, mbox.Stored]] = {}
        with failing_as(MailboxError, "read the mail"):
            if root.is_dir():
                for directory, filenames in walk(root):
                    self._add_directory(directory, filenames)
            else:
                self._add_mbox(root, "INBOX")

    def folders(self) -> list[Folder]:
        return [Folder(name, role_of(name)) for name in self._keys]

    def entries(self, folder: str) -> list[Entry]:
        if folder not in self._keys:
            raise FolderMissing(folder)
        return [Entry(key, shared_id=key if key in self._in_mbox else None) for key in self._keys[folder]]

    def fetch(self, folder: str, keys: Sequence[str]) -> Iterator[Fetched]:
        for key in keys:
            try:
                if key in self._in_mbox:
                    path, stored = self._in_mbox[key]
                    yield Fetched(key, mbox.read(path, stored), stored.stored_at)
                else:
                    yield Fetched(key, *read_start(key))
            except FileNotFoundError:
                continue
            except OSError:
                yield Fetched(key, b"", 0.0)

    def locate(self, folder: str, key: str) -> str:
        return readable_name(key)

    def close(self) -> None:
        """No file stays open."""

    def _add_directory(self, directory: Path, filenames: list[str]) -> None:
        levels = directory.relative_to(self._root).parts
        if any(level.startswith(".") or level.endswith(".mozmsgs") for level in levels):
            return  # The latter are Thunderbird's copies for the system's search.
        folder = _folder_name(levels)
        if any(filename.endswith(".emlx") for filename in filenames):
            raise FoldwiseError(
                f"{self._root} is Apple Mail's own store. Name an export (Mailbox > Export Mailbox)."
            )
        # Thunderbird keeps an index beside each folder, whatever its name.
        indexed = {name.removesuffix(".msf") for name in filenames if name.endswith(".msf")}
        mail = [name for name in filenames if name in indexed or not _NOT_MAIL.fullmatch(name)]
        mboxes = indexed | _find_mboxes(directory, mail)
        for filename in mail:
            if filename not in mboxes:
                self._keys[folder].append(f"{directory}/{filename}")
            elif filename == "mbox":  # Apple Mail exports a folder as NAME.mbox/mbox.
                self._add_mbox(directory / filename, folder)
            else:
                self._add_mbox(directory / filename, _folder_name((*levels, filename)))

    def _add_mbox(self, path: Path, folder: str) -> None:
        name = str(path)
        for stored in mbox.index(path):
            key = f"{name}#{stored.position}"
            self._in_mbox[key] = (name, stored)
            for label in stored.labels or [folder]:
                self._keys[label].append(key)


def _folder_name(levels: tuple[str, ...]) -> str:
    """
    >>> _folder_name(("Money.sbd", "Bills")), _folder_name(("Travel.mbox",)), _folder_name(())
    ('Money/Bills', 'Travel', 'INBOX')
    """
    return "/".join(_CONTAINER_SUFFIX.sub("", readable_name(level)) for level in levels) or "INBOX"


def _find_mboxes(directory: Path, filenames: list[str]) -> set[str]:
    """A file of one message may start with a separator too. Then its name is a number, not a folder's."""
    named, single, several = set[str](), set[str](), set[str]()
    for name in filenames:
        if name.lower().endswith(".eml") or not _starts_like_mbox(f"{directory}/{name}"):
            continue
        if _CONTAINER_SUFFIX.search(name) or not any(map(str.isdigit, name)):
            named.add(name)
        else:
            (several if mbox.holds_several(directory / name) else single).add(name)
    if _CONTAINER_SUFFIX.search(directory.name):
        return named | single | several
    # Among many files of one message, one that seems to hold several only quotes them.
    return named if len(single) > max(MANY_FILES, len(several)) else named | several


def _starts_like_mbox(path: str) -> bool:
    try:
        start, _ = read_start(path, length=mbox.OVERLAP)
    except OSError:
        return False  # It is counted as unreadable later.
    return not start.strip() or mbox.starts_with_separator(start)
