"""A Maildir, in any layout. A move is one rename."""

import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from foldwise.mailboxes import maildir_names as names
from foldwise.mailboxes.dovecot_files import subscribe
from foldwise.mailboxes.files import (
    failing_as,
    flush,
    inherit_access,
    make_directory,
    read_start,
    readable_name,
)
from foldwise.mailboxes.maildir_folders import SUBDIRECTORIES, MaildirFolders, is_maildir_folder, sample_of
from foldwise.mailboxes.mirrors import Mirror, find_mirror
from foldwise.mailboxes.protocol import (
    Entry,
    Fetched,
    Folder,
    FolderMissing,
    FolderUnavailable,
    MailboxError,
    MessageGone,
    MoveRefused,
    Role,
)
from foldwise.mailboxes.views import holds_results

CLOCK_TICK = 2.0  # Seconds. The coarsest file systems give changes this close the same time.
ATTEMPTS = 4  # A mail client may rename a file between our listing it and our using it.


class _File(NamedTuple):
    path: str
    flags: str


class Maildir:
    def __init__(self, path: Path | str, *, allow_moves: bool = False) -> None:
        """`allow_moves` lets mail be moved even in a sync tool's copy of a server."""
        self._root = Path(path)
        self._allow_moves = allow_moves
        self._listings: dict[str, dict[str, _File]] = {}
        self._find_folders()

    def folders(self) -> list[Folder]:
        self._find_folders()
        self._listings.clear()
        roles = self._folders.roles
        return [Folder(name, roles[name], _version(path)) for name, path in self._folders.paths.items()]

    def entries(self, folder: str) -> list[Entry]:
        return [
            Entry(key, read="S" in file.flags, flagged="F" in file.flags)
            for key, file in sorted(self._list(folder).items())
        ]

    def fetch(self, folder: str, keys: Sequence[str]) -> Iterator[Fetched]:
        listing = self._listings.get(folder, {})
        if not all(key in listing for key in keys):
            listing = self._list(folder)
        for key in keys:
            for _ in range(ATTEMPTS):
                if key not in listing:
                    break
                try:
                    fetched = Fetched(key, *read_start(listing[key].path))
                except FileNotFoundError:
                    listing = self._list(folder)
                    continue
                except PermissionError:
                    fetched = Fetched(key, b"", 0.0)
                except OSError:
                    break  # A network drive's fault passes, so the message is not given up as unreadable.
                yield fetched
                break

    def locate(self, folder: str, key: str) -> str:
        file = self._listings.get(folder, {}).get(key) or self._list(folder).get(key)
        return readable_name(file.path) if file else f"{folder}/{key}"

    def close(self) -> None:
        self._listings.clear()

    def obstacle(self) -> str | None:
        inbox = self._inbox()
        if inbox is None:
            return f"The Maildir {self._root} has no inbox. If it holds several accounts, add each by itself."
        if not all(os.access(path, os.W_OK) for path in (inbox / "new", inbox / "cur") if path.exists()):
            return f"The inbox of the Maildir {self._root} is read-only."
        if not self._allow_moves and (mirror := self.mirror()):
            return mirror.advice
        return None

    def mirror(self) -> Mirror | None:
        filenames = [item.name for sample in self._folders.samples.values() for item in sample]
        return find_mirror(self._root, self._folders.paths.values(), filenames)

    def move_many(self, folder: str, keys: Sequence[str], target: str) -> dict[str, str | MoveRefused | None]:
        # A search may have filled it since the folders were listed.
        if holds_results(sample_of(self._path(target))) and self._folders.roles[target] is not Role.INBOX:
            raise MoveRefused(f"{target} holds the results of a search, and the next search would empty it.")
        outcomes: dict[str, str | MoveRefused | None] = {}
        filled, emptied = set(), set()
        for key in dict.fromkeys(keys):
            try:
                with failing_as(MoveRefused, f"move the message to {target}"):
                    old, new = self._rename(folder, key, target)
            except MoveRefused as refusal:
                outcomes[key] = refusal
            else:
                outcomes[key] = names.key_and_flags(new.name)[0]
                filled.add(new.parent)
                emptied.add(old.parent)
        with failing_as(MailboxError, f"write the move to {target} to disk"):
            for directory in (*filled, *emptied):  # In this order a power cut loses nothing.
                flush(directory)
        return outcomes

    def finish_move(self, folder: str, key: str, target: str, copy: str) -> None:
        """A rename is never left halfway, so a second copy is the person's own, and stays."""

    def create_folder(self, name: str) -> None:
        self._find_folders()
        if name in self._folders.paths:
            return
        path = self._folders.path_for_new(name)
        with failing_as(MailboxError, f"create the folder {name}"):
            subscribe(self._root, path)
            for subdirectory in SUBDIRECTORIES:
                make_directory(path / subdirectory)

    def deliver(self, raw: bytes) -> None:
        inbox = self._inbox()
        if inbox is None:
            raise FolderMissing("INBOX")
        draft = inbox / "tmp" / names.fresh_name(time.time())
        with failing_as(MailboxError, "deliver the message"):
            for subdirectory in SUBDIRECTORIES:
                make_directory(inbox / subdirectory)
            try:
                draft.touch(mode=0o600, exist_ok=False)
                draft.write_bytes(raw)
                inherit_access(draft, inbox)
                flush(draft)
                draft.rename(inbox / "new" / draft.name)
            finally:
                draft.unlink(missing_ok=True)
            flush(inbox / "new")

    def _rename(self, folder: str, key: str, target: str) -> tuple[Path, Path]:
        file = self._listings.get(folder, {}).get(key)
        for _ in range(ATTEMPTS):
            destination = self._path(target)
            file = file or self._list(folder).get(key)
            if file is None:
                break
            old = Path(file.path)
            try:
                new = destination / old.parent.name / names.moved_name(old, destination)
                if not new.parent.is_dir():  # Copying tools drop an empty new/ or cur/.
                    new.parent.mkdir(mode=0o700, exist_ok=True)  # But the folder itself is never made again.
                    inherit_access(new.parent, destination)
                _anchor(old)
                return old, old.rename(new)
            except FileNotFoundError:
                file = None
        raise MessageGone(f"The message is no longer in {folder}.")

    def _find_folders(self) -> None:
        with failing_as(MailboxError, "read the Maildir"):
            self._folders = MaildirFolders(self._root)
        if not self._folders.paths:  # An unmounted disk must not look like a mailbox that was emptied.
            raise MailboxError(
                f"There is no Maildir at {self._root}: no folder there holds cur and new. "
                "If it is on a drive, mount that. If it has moved, run `foldwise add NAME NEW_PLACE`."
            )

    def _path(self, folder: str) -> Path:
        if folder not in self._folders.paths or not is_maildir_folder(self._folders.paths[folder]):
            self._find_folders()
        if folder not in self._folders.paths:
            raise FolderMissing(folder)
        return self._folders.paths[folder]

    def _inbox(self) -> Path | None:
        roles = self._folders.roles
        return next((path for name, path in self._folders.paths.items() if roles[name] is Role.INBOX), None)

    def _list(self, folder: str) -> dict[str, _File]:
        """A listing can skip a file that is being renamed, so it is repeated until the folder holds still."""
        try:
            for _ in range(ATTEMPTS):
                path = self._path(folder)
                before = _change_times(path)
                listing = _list_once(path)
                if _change_times(path) == before:
                    break
        except OSError as error:
            raise FolderUnavailable(folder, f"{error.strerror}.") from error
        self._listings[folder] = listing
        return listing


def _list_once(folder: Path) -> dict[str, _File]:
    listing: dict[str, _File] = {}
    for directory in _message_directories(folder):
        with os.scandir(directory) as items:
            filenames = sorted(item.name for item in items if item.name[0] != "." and item.is_file())
        for filename in filenames:
            key, flags = names.key_and_flags(filename)
            if key in listing and Path(listing[key].path).exists():  # Two files with one "unique" name.
                key = f"{directory.name}/{readable_name(filename)}"
            if "T" not in flags:
                listing[key] = _File(f"{directory}/{filename}", flags)
    return listing


def _message_directories(folder: Path) -> list[Path]:
    """Mail goes from new to cur, so in this order none slips between the two."""
    return [directory for directory in (folder / "new", folder / "cur") if directory.is_dir()]


def _change_times(folder: Path) -> list[int]:
    """Unlike the time of modification, no program can set these back."""
    return [directory.stat().st_ctime_ns for directory in _message_directories(folder)]


def _version(folder: Path) -> str | None:
    now = time.time()
    try:
        changes = _change_times(folder)
    except OSError:
        return None
    if not changes or now - max(changes) / 1e9 < CLOCK_TICK:
        return None  # A further change might leave the same times.
    return "-".join(map(str, changes))


def _anchor(link: Path) -> None:
    """A relative link would lead nowhere from another folder. At every moment the message has one name."""
    if link.is_symlink() and not link.readlink().is_absolute():
        draft = link.with_name(f".{names.fresh_name(0)}")
        draft.symlink_to(link.resolve(strict=True))
        draft.replace(link)
