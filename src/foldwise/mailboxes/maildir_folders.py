"""A Maildir's folders: their directories, names and roles."""

import os
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from foldwise.errors import FoldwiseError
from foldwise.mailboxes.files import walk
from foldwise.mailboxes.layout import Layout, decoded_level
from foldwise.mailboxes.protocol import Role
from foldwise.mailboxes.roles import role_of, roles_of
from foldwise.mailboxes.views import Sample, find_views

SUBDIRECTORIES = ("new", "cur", "tmp")
SAMPLE = 40  # Files from each of new and cur.

# Of a directory with several names, the first of these roles holds.
_STRICTEST = (Role.INBOX, Role.TRASH, Role.JUNK, *Role)


class MaildirFolders:
    """As they were when it was made."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._links: list[Path] = []
        found = [path for path, _ in walk(root, SUBDIRECTORIES, self._links) if is_maildir_folder(path)]
        self._layout = Layout.of([self._written_name(path) for path in found])
        self.paths: dict[str, Path] = {}
        seen = set()
        # Two directories are one folder if only their cur is linked.
        for path in sorted(found, key=lambda path: (path / "cur").is_symlink()):
            if (identity := _identity(path / "cur")) in seen:
                self._links.append(path)
                continue
            seen.add(identity)
            name = self._name(path)
            while name in self.paths:  # Both layouts at once: neither directory may hide the other.
                name += "_"
            self.paths[name] = path

    @cached_property
    def samples(self) -> dict[str, Sample]:
        return {name: sample_of(path) for name, path in self.paths.items()}

    @cached_property
    def roles(self) -> dict[str, Role]:
        roles = roles_of(self.paths, self._roles_by_link())
        return roles | dict.fromkeys(find_views(self.paths, roles, self.samples), Role.VIEW)

    def path_for_new(self, name: str) -> Path:
        """Where a folder belongs, in the layout that this Maildir already has."""
        levels, root = name.split("/"), self._root
        if not name.isprintable() or any(not level.strip() or level.startswith(".") for level in levels):
            raise FoldwiseError(f"{name!r} cannot be a folder's name.")
        tops = [path.relative_to(root).parts[0] for path in self.paths.values() if path != root]
        if any(top.startswith(".") for top in tops) or not tops:
            if "." in name:
                raise FoldwiseError("A folder's name in this Maildir cannot hold a dot.")
            from imapclient import imap_utf7

            return root / ("." + str(imap_utf7.encode(".".join(levels)).decode()))
        if set(levels) & set(SUBDIRECTORIES):
            raise FoldwiseError("A folder in this Maildir cannot be named cur, new or tmp.")
        written = self._layout.written(name)
        if self._layout.readable(written) != name:
            raise FoldwiseError(f'A folder\'s name in this Maildir cannot hold "{self._layout.separator}".')
        return root / written

    def _written_name(self, path: Path) -> str:
        return _folder_name(path.relative_to(self._root).parts)

    def _name(self, path: Path) -> str:
        return self._layout.readable(self._written_name(path))

    def _roles_by_link(self) -> dict[str, Role]:
        """A directory that is special under any of its names is special under all."""
        aliases: dict[Path, list[Role]] = defaultdict(list)
        links = [*self._links, *(path for path in self.paths.values() if (path / "cur").is_symlink())]
        for link in links:
            real = _real(link)
            aliases[real].append(role_of(self._name(link)))
            if not real.is_relative_to(self._root.resolve()):  # It may be another account's.
                role = role_of(self._layout.readable(_folder_name((real.name,))))
                aliases[real].append(Role.ARCHIVE if role is Role.INBOX else role)
        declared = {}
        for name, path in self.paths.items() if links else ():
            real = _real(path)
            above = [role for parent in real.parents for role in aliases.get(parent, ())]
            inherited = [role for role in above if role not in (Role.INBOX, Role.ARCHIVE)]
            if special := {role_of(name), *aliases.get(real, ()), *inherited} - {Role.OWN}:
                declared[name] = min(special, key=_STRICTEST.index)
        return declared


def is_maildir_folder(path: Path) -> bool:
    return (path / "cur").is_dir() or ((path / "new").is_dir() and (path / "tmp").is_dir())


def sample_of(folder: Path) -> Sample:
    sample: Sample = []
    for directory in ("new", "cur"):
        with suppress(OSError), os.scandir(folder / directory) as items:  # A listing will say what is wrong.
            sample += (item for item in islice(items, SAMPLE) if item.name[0] != ".")
    return sample


def _real(folder: Path) -> Path:
    cur = (folder / "cur").resolve()
    return cur.parent if cur.name == "cur" else folder.resolve()


def _identity(directory: Path) -> object:
    try:
        status = directory.stat()
    except OSError:
        return directory
    return status.st_dev, status.st_ino


def _folder_name(parts: tuple[str, ...]) -> str:
    """mbsync writes the inbox's own subfolders with two dots.

    >>> [_folder_name(parts) for parts in [(".Money.B&APw-ro",), ("Lists", "example.org"), ("..Sub",), ()]]
    ['Money/Büro', 'Lists/example.org', 'INBOX/Sub', 'INBOX']
    """
    if not parts:
        return "INBOX"
    top, *below = parts[0][1:].split(".") if parts[0].startswith(".") else [parts[0]]
    below += [part.removeprefix(".") for part in parts[1:]]
    return "/".join(map(decoded_level, [top or "INBOX", *below]))
