"""The folders that a plan names, some of which are not made yet."""

from foldwise.app.accounts import Account
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.protocol import Role
from foldwise.mailboxes.roles import comparable, role_of


class FolderNames:
    def __init__(self, account: Account) -> None:
        self._roles = {folder.name: folder.role for folder in account.store.folders.all()}
        self._spellings = {comparable(name): name for name in self._roles}

    def exists(self, name: str) -> bool:
        return self._roles.get(name) == Role.OWN

    def proposal(self, name: str) -> str:
        """The person's own folder of that name, even in the singular or inside the inbox."""
        for alike in (name, name.removesuffix("s"), f"INBOX/{name}"):
            if self.exists(known := self._spellings.get(comparable(alike), "")):
                return known
        return name

    def resolve(self, typed: str) -> str:
        """Two spellings of one name give one folder."""
        name = "/".join(filter(None, (" ".join(level.split()) for level in typed.split("/"))))
        if not name:
            raise FoldwiseError("A folder needs a name.")
        if name not in self._roles:
            name = self._spellings.setdefault(comparable(name), name)
        if self._roles.get(name, role_of(name)) != Role.OWN:
            raise FoldwiseError(f"Mail is never filed in a folder called {name}. Choose another name.")
        return name
