"""A person with a mail client. Messages are named by their bytes, which no move changes."""

import shutil
from pathlib import Path

from tests.support.mail import files_in, folder_path, make_maildir, put


class MaildirPerson:
    """For another kind of mailbox, write a class with these same methods."""

    def __init__(self, root):
        self.root = make_maildir(root)
        self.location = str(root)

    def sign_in(self, directory):
        """Stores in an account's folder whatever it takes to open the mailbox."""

    def create_folder(self, folder):
        make_maildir(self.root, folder)

    def put(self, folder, raw, *, read=False, flagged=False):
        """Makes the folder if need be, as does `move`."""
        put(self.root, folder, raw, flags="F" * flagged + "S" * read or None)

    def mark_read(self, folder, raw):
        self._set_flag(folder, raw, "S", True)

    def flag(self, folder, raw, flagged=True):
        self._set_flag(folder, raw, "F", flagged)

    def move(self, folder, raw, target):
        """Under a new name, as clients do."""
        file = self._find(folder, raw)
        file.replace(put(self.root, target, b"", flags=_flags(file)))

    def delete(self, folder, raw):
        self._find(folder, raw).unlink()

    def rename_folder(self, old, new):
        folder_path(self.root, old).rename(folder_path(self.root, new))

    def delete_folder(self, folder):
        shutil.rmtree(folder_path(self.root, folder))

    def folders(self):
        return sorted(["INBOX", *(path.name[1:].replace(".", "/") for path in self.root.glob(".*/"))])

    def messages(self, folder):
        """Each message's bytes, flags and date."""
        files = files_in(self.root, folder)
        return [(file.read_bytes(), _flags(file), file.stat().st_mtime_ns) for file in files]

    def _find(self, folder, raw) -> Path:
        files = reversed(files_in(self.root, folder))
        return next(file for file in files if file.stat().st_size == len(raw) and file.read_bytes() == raw)

    def _set_flag(self, folder, raw, flag, on):
        file = self._find(folder, raw)
        flags = {*_flags(file), flag} if on else {*_flags(file)} - {flag}
        file.rename(file.parent.parent / "cur" / f"{file.name.partition(':')[0]}:2,{''.join(sorted(flags))}")


def _flags(file):
    return file.name.partition(":2,")[2]


def where(person, raw):
    """Every folder that holds the message, once for each copy."""
    return [folder for folder in person.folders() for each, *_ in person.messages(folder) if each == raw]


def everything(person):
    """All the mail with its flags and dates, wherever it is."""
    return sorted(message for folder in person.folders() for message in person.messages(folder))
