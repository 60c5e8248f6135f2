"""Exported mail: one mbox, or directories that hold mboxes or one message a file. It is only ever read."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from foldwise.errors import FoldwiseError
from foldwise.mailboxes import mbox
from foldwise.mailboxes.export_names import CONTAINER_SUFFIX, Levels, export_names
from foldwise.mailboxes.files import failing_as, read_start, readable_name, walk
from foldwise.mailboxes.protocol import Entry, Fetched, Folder, FolderMissing, MailboxError
from foldwise.mailboxes.roles import roles_of

# What mail clients and file managers keep beside the mail.
_NOT_MAIL = re.compile(
    r"\..*|.*\.(?:msf|dat|plist|sqlite|json|csv|html|db|ini|lock)|table_of_contents|(?:readme|index)(?:\.\w+)?",
    re.IGNORECASE | re.DOTALL,
)
# These are counted as unreadable, and not passed over, if they do not start like mail.
_MEANT_AS_MAIL = re.compile(r"(?is)[\d._]+|.*\.(?:msg|pst|ost|olm|mbox|mbx|gz)")
# Lines in these can look like fields, but a folder may have such a name too.
_DOCUMENT = re.compile(r"(?is).*\.(?:ics|vcf|log|xml|ya?ml)|(?:export.?)?summary(?:\.txt)?")
_LIKE_MAIL = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:>*From |(?=[\w-]+ ?:)"
    rb"(?is:(?:.*[\r\n])?(?:from|subject|received|message-id) ?:))"
)
# Thunderbird's copies for the system's search, what macOS adds to a ZIP file, and Outlook's saved searches.
_NO_FOLDER = re.compile(r"(?s)\.(?!.+\.directory$).*|.*(?:\.mozmsgs|__MACOSX)|Search Root")
MANY_FILES = 10


class FileTree:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._keys: dict[str, list[str]] = defaultdict(list)  # By folder. A file's key is its path.
        self._at_path: dict[Levels, list[str]] = defaultdict(list)  # Of mail that has no labels.
        self._in_mbox: dict[str, tuple[str, mbox.Stored]] = {}
        with failing_as(MailboxError, "read the mail"):
            if root.is_dir():
                for directory, filenames in walk(root):
                    self._add_directory(directory, filenames)
            else:
                self._add_mbox(root, ())
        mboxes = {levels for levels, keys in self._at_path.items() if keys[0] in self._in_mbox}
        for levels, folder in export_names(self._at_path, mboxes).items():
            self._keys[folder] += self._at_path[levels]

    def folders(self) -> list[Folder]:
        return [Folder(name, role) for name, role in roles_of(self._keys).items()]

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
        if any(map(_NO_FOLDER.fullmatch, levels)):
            return
        if any(filename.endswith(".emlx") for filename in filenames):
            raise FoldwiseError(
                f"{self._root} is Apple Mail's own store. Name an export (Mailbox > Export Mailbox)."
            )
        messages, mboxes = _sort_files(directory, filenames)
        if messages:
            self._at_path[levels] += [f"{directory}/{filename}" for filename in messages]
        for filename in mboxes:
            self._add_mbox(directory / filename, (*levels, filename))

    def _add_mbox(self, path: Path, levels: Levels) -> None:
        name = str(path)
        for stored in mbox.index(path):
            key = f"{name}#{stored.position}"
            self._in_mbox[key] = (name, stored)
            for label in stored.labels:
                self._keys[label].append(key)
            if not stored.labels:
                self._at_path[levels].append(key)


def _sort_files(directory: Path, filenames: list[str]) -> tuple[list[str], list[str]]:
    """The files of one message, and the mboxes. The rest are indexes, notes and saved attachments."""
    # Thunderbird keeps an index beside each folder, whatever its name.
    indexed = {name.removesuffix(".msf") for name in filenames if name.endswith(".msf")}
    mail, like_mboxes = [], []
    for name in filenames:
        if name in indexed or name.lower().endswith(".eml"):
            mail.append(name)
        elif not _NOT_MAIL.fullmatch(name):
            start = _start_of(f"{directory}/{name}")
            if _DOCUMENT.fullmatch(name) and not mbox.starts_with_separator(start or b""):
                continue
            if start is not None and (not start.strip() or mbox.starts_with_separator(start)):
                like_mboxes.append(name)
            elif start and not _MEANT_AS_MAIL.fullmatch(name) and not _LIKE_MAIL.match(start):
                continue
            mail.append(name)
    mboxes = indexed | _find_mboxes(directory, like_mboxes)
    return [name for name in mail if name not in mboxes], [name for name in mail if name in mboxes]


def _find_mboxes(directory: Path, filenames: list[str]) -> set[str]:
    """A file of one message may start with a separator too. Then its name is a number, not a folder's."""
    named, single, several = set[str](), set[str](), set[str]()
    for name in filenames:
        if CONTAINER_SUFFIX.search(name) or not any(map(str.isdigit, name)):
            named.add(name)
        else:
            (several if mbox.holds_several(directory / name) else single).add(name)
    if CONTAINER_SUFFIX.search(directory.name):
        return named | single | several
    # Among many files of one message, one that seems to hold several only quotes them.
    return named if len(single) > max(MANY_FILES, len(several)) else named | several


def _start_of(path: str) -> bytes | None:
    try:
        return read_start(path, length=mbox.LOOK_AHEAD)[0]
    except OSError:
        return None  # It is counted as unreadable later.
