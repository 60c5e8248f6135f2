"""Folders of links to mail that is kept elsewhere. Search tools fill them, and empty them without looking."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from foldwise.mailboxes.protocol import Role

Sample = list[os.DirEntry[str]]  # Some of a folder's files.

MOST = 0.75  # Not all: since the search, some of what it found may have been deleted.
# Its name for a link of either kind, and for a copy from an mbox.
_MAIRIX = re.compile(r"\d+\.\d+\.mairix\b")


def find_views(
    paths: Mapping[str, Path], roles: Mapping[str, Role], samples: Mapping[str, Sample]
) -> set[str]:
    names = [name for name in paths if roles[name] is not Role.INBOX]
    views = {name for name in names if holds_results(samples[name])}
    files = [item for sample in samples.values() for item in sample]
    if all(item.is_symlink() and not _MAIRIX.match(item.name) for item in files):
        return set()  # All the mail is kept elsewhere, as git-annex keeps it.
    # Dovecot copies mail by hard links, into folders that it then keeps.
    suspects = {
        name
        for name in names
        if name not in views
        and _mostly_linked(samples[name])
        and not (paths[name] / "dovecot-uidlist").exists()
    }
    if not suspects:
        return views
    others = {name: path for name, path in paths.items() if name not in views and roles[name] is not Role.ALL}
    return views | _hard_linked_views(suspects, others)


def holds_results(sample: Sample) -> bool:
    """Some real mail may have strayed in among the links. A link that was filed here is no result."""
    links = sum(item.is_symlink() and ".foldwise" not in item.name for item in sample)
    return 4 * links > len(sample) or any(_MAIRIX.match(item.name) for item in sample)


def _mostly_linked(sample: Sample) -> bool:
    try:
        return bool(sample) and sum(item.stat().st_nlink > 1 for item in sample) >= MOST * len(sample)
    except OSError:
        return False


def _hard_linked_views(suspects: set[str], paths: Mapping[str, Path]) -> set[str]:
    """Those of whose mail other folders hold most. A backup's links lie elsewhere, and do not count.

    A hard link does not say which side came first. The side that draws on more folders is the view, and
    of two folders that are alike neither can be trusted.
    """
    inodes = {name: _inodes(path) for name, path in paths.items()}
    holders: dict[int, set[str]] = defaultdict(set)
    for name, numbers in inodes.items():
        for number in numbers:
            holders[number].add(name)

    def sources(name: str, without: set[str]) -> set[str]:
        twins = [holders[number] - without - {name} for number in inodes.get(name, ())]
        return set[str]().union(*twins) if sum(map(bool, twins)) >= MOST * len(twins) else set()

    borrowing = {name: found for name in suspects if (found := sources(name, set()))}
    certain = {name for name, found in borrowing.items() if len(found) > 1 or found - borrowing.keys()}
    return certain | {name for name in borrowing if sources(name, certain)}


def _inodes(folder: Path) -> set[int]:
    numbers: set[int] = set()
    for directory in ("new", "cur"):
        with suppress(OSError), os.scandir(folder / directory) as items:
            numbers.update(item.inode() for item in items if item.name[0] != ".")
    return numbers
