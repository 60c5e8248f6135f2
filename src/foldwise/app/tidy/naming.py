"""The folders that a plan names, some of which are not made yet."""

from collections import Counter
from collections.abc import Sequence

from foldwise.app.accounts import Account
from foldwise.app.folders import trays
from foldwise.app.tidy.choices import ROW_OF
from foldwise.app.tidy.series import sender_key
from foldwise.errors import FoldwiseError
from foldwise.kinds.kind import Kind
from foldwise.mailboxes.protocol import Role
from foldwise.mailboxes.roles import comparable, role_of
from foldwise.store.messages import Mail

# A folder is for a row if it takes most such mail, holds little else, and is not one firm's.
MOST = 0.6
FEWEST_SENDERS = 3


class FolderNames:
    def __init__(self, account: Account) -> None:
        self._roles = {folder.name: folder.role for folder in account.store.folders.all()}
        self._trays = trays(account)
        self._spellings = {comparable(name): name for name in self._roles}

    def exists(self, name: str) -> bool:
        return name in self._roles and self.is_usable(name)

    def is_usable(self, name: str) -> bool:
        return self._roles.get(name, role_of(name)) == Role.OWN and name not in self._trays

    def proposal(self, row: str, filed: Sequence[Mail]) -> str:
        """The person's own folder for such mail, if they have one. `filed` is what they filed by hand."""
        for alike in (row, row.removesuffix("s"), f"INBOX/{row}"):
            if self.exists(known := self._spellings.get(comparable(alike), "")):
                return known
        such = [mail for mail in filed if mail.kind in ROW_OF and ROW_OF[Kind(mail.kind)] == row]
        for folder, count in Counter(mail.home for mail in such).most_common(1):
            senders = {sender_key(mail) for mail in such if mail.home == folder}
            is_usual = count >= MOST * max(len(such), sum(mail.home == folder for mail in filed))
            if is_usual and len(senders) >= FEWEST_SENDERS and self.exists(folder):
                return folder
        return row if self.is_usable(row) else f"{row} 2"

    def resolve(self, typed: str) -> str:
        """Two spellings of one name give one folder."""
        name = "/".join(filter(None, (" ".join(level.split()) for level in typed.split("/"))))
        if not name:
            raise FoldwiseError("A folder needs a name.")
        if name not in self._roles:
            name = self._spellings.setdefault(comparable(name), name)
        if not self.is_usable(name):
            raise FoldwiseError(f"Mail is never filed in a folder called {name}. Choose another name.")
        return name
