"""Opens mail on disk, whatever way it is stored."""

from collections.abc import Collection
from pathlib import Path

from foldwise.errors import FoldwiseError
from foldwise.mailboxes import mbox
from foldwise.mailboxes.file_tree import FileTree
from foldwise.mailboxes.files import failing_as, read_start, typed_path, walk
from foldwise.mailboxes.maildir import Maildir
from foldwise.mailboxes.maildir_folders import SUBDIRECTORIES, MaildirFolders
from foldwise.mailboxes.protocol import MailboxError, Role, Source
from foldwise.mailboxes.roles import role_of


def open_source(path: Path | str) -> Source:
    path = typed_path(path)
    with failing_as(MailboxError, "read the mail"):
        if not path.exists():
            raise FoldwiseError(f"{path} does not exist.")
        if path.is_dir():
            if _is_maildir(path, (folders := MaildirFolders(path).paths).values()):
                _refuse_accounts(path, folders)
                return Maildir(path)
        elif path.is_file() and not path.stat().st_size:
            raise FoldwiseError(f"{path} is empty.")
        elif not path.is_file() or not mbox.starts_with_separator(read_start(str(path))[0]):
            raise FoldwiseError(
                f"{path} is neither a directory nor an mbox, which starts with a line like 'From ...'. "
                "If it is compressed, unpack it first."
            )
    tree = FileTree(path)
    _refuse_accounts(path, [folder.name for folder in tree.folders()])
    return tree


def _is_maildir(root: Path, folders: Collection[Path]) -> bool:
    """Copying can drop a Maildir's empty directories, but a tree can have a folder named cur too."""
    if not folders:
        return False
    if any(all((folder / name).is_dir() for name in SUBDIRECTORIES) for folder in folders):
        return True
    inside = outside = 0
    for directory, filenames in walk(root):
        if directory.name in SUBDIRECTORIES:
            inside += len(filenames)
        elif not any(level.startswith(".") for level in directory.relative_to(root).parts):
            outside += len(filenames)
    return inside >= outside


def _refuse_accounts(path: Path, folders: Collection[str]) -> None:
    """From a level too high, every inbox, Sent and Trash would pass for one of the person's own folders."""
    tops, accounts = set(), set()
    for folder in folders:
        levels = folder.split("/")
        tops.add(levels[0])
        if role_of(folder) is Role.OWN and {Role.INBOX, Role.SENT} & set(map(role_of, levels[1:])):
            accounts.add(levels[0])
    if accounts and accounts == tops:
        raise FoldwiseError(
            f"{path} holds whole accounts, not folders. Name one directory in it, such as {min(accounts)}."
        )
