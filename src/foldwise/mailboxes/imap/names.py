"""From a server's folder names to those that people read, and back."""

from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from imapclient import imap_utf7

from foldwise.mailboxes.imap.replies import Listed, Namespaces
from foldwise.mailboxes.protocol import MailboxError, Role
from foldwise.mailboxes.roles import comparable, roles_of

INBOX = "INBOX"
SLASH_IN_A_NAME = "\N{DIVISION SLASH}"  # Where "/" is not the server's separator, it must not read as one.
SPECIAL_USE = {  # RFC 6154, 8457 and 9979
    r"\all": Role.ALL,
    r"\archive": Role.ARCHIVE,
    r"\drafts": Role.DRAFTS,
    r"\scheduled": Role.DRAFTS,
    r"\junk": Role.JUNK,
    r"\sent": Role.SENT,
    r"\trash": Role.TRASH,
    r"\snoozed": Role.SNOOZED,
    r"\flagged": Role.VIEW,
    r"\important": Role.VIEW,
    r"\memos": Role.VIEW,
    # From XLIST, which came first. Some servers give these in LIST too.
    r"\allmail": Role.ALL,
    r"\spam": Role.JUNK,
    r"\starred": Role.VIEW,
}
VIEW_PARENTS = ("virtual", "virtual folders", "search folders", "saved searches")
PROTON_FOLDERS, PROTON_LABELS = "Folders", "Labels"
HARMFUL = (Role.TRASH, Role.JUNK, Role.SENT, Role.DRAFTS, Role.ALL)
UNSELECTABLE = {r"\noselect", r"\nonexistent"}


class Remote(NamedTuple):
    wire_name: str
    role: Role


class FolderNames:
    """The person's own folders that can hold mail, by the names that people read."""

    def __init__(
        self,
        listed: list[Listed],
        namespaces: Namespaces,
        views: Collection[str] = (),
        *,
        proton: bool = False,
    ) -> None:
        """`views` are no places for mail, nor is anything inside them. They are named as on the wire."""
        own = self._prefix = namespaces.own
        self._separator = next((folder.separator for folder in listed if folder.separator), "")
        foreign = [prefix for prefix in namespaces.foreign if not own.startswith(prefix)]
        mine = {
            self._readable(folder): folder
            for folder in sorted(listed)
            if folder.name.upper() != INBOX
            and folder.name.startswith(own)
            and not any((folder.name + folder.separator).startswith(prefix) for prefix in foreign)
        }
        parents = {name for name, folder in mine.items() if folder.attributes & UNSELECTABLE}
        declared = dict.fromkeys((name for name in parents if comparable(name) in VIEW_PARENTS), Role.VIEW)
        declared |= {self._readable(Listed(name, self._separator, frozenset())): Role.VIEW for name in views}
        self._proton = proton or parents >= {PROTON_FOLDERS, PROTON_LABELS}
        if self._proton:  # A move to a label leaves the mail where it was (Bridge's `MoveMessages`).
            declared[PROTON_LABELS] = Role.VIEW
        declared |= {
            name: role
            for name, folder in mine.items()
            for attribute, role in SPECIAL_USE.items()
            if attribute in folder.attributes
        }
        # A folder copied from a server with other separators keeps them in its name: "[Gmail]/Trash".
        spelt = {name: name.replace(SLASH_IN_A_NAME, "/") for name in sorted(mine.keys() - parents)}
        roles = roles_of({*spelt, *spelt.values()}, declared)
        self.folders = {INBOX: Remote(INBOX, Role.INBOX)}
        for name, respelt in spelt.items():
            role = roles[respelt] if roles[name] is Role.OWN and roles[respelt] in HARMFUL else roles[name]
            # IMAP has one inbox, whatever the language.
            self.folders[name] = Remote(mine[name].name, Role.OWN if role is Role.INBOX else role)

    def wire_name_for_new(self, name: str) -> str:
        levels = name.split("/")
        if not all(levels) or not name.isprintable():
            raise MailboxError(f"{name!r} is not a folder's name.")
        if self._proton and levels[0] != PROTON_FOLDERS:
            raise MailboxError(f"Proton keeps your folders inside {PROTON_FOLDERS}: {PROTON_FOLDERS}/{name}.")
        if self._separator not in ("", "/") and self._separator in name:
            raise MailboxError(f'On this server a folder\'s name cannot contain "{self._separator}".')
        return self._prefix + str(imap_utf7.encode((self._separator or "/").join(levels)).decode())

    def _readable(self, folder: Listed) -> str:
        name = folder.name.removeprefix(self._prefix)
        if name.upper() == INBOX:
            name = folder.name  # INBOX.Inbox is not the inbox.
        levels = name.split(folder.separator) if folder.separator else [name]
        return "/".join(decoded(level).replace("/", SLASH_IN_A_NAME) for level in levels)


def decoded(level: str) -> str:
    raw = level.encode(errors="surrogateescape")
    with suppress(UnicodeError):
        if imap_utf7.encode(text := imap_utf7.decode(raw)) == raw:
            return str(text)
    return raw.decode(errors="replace")  # Some servers pass on names that were never encoded.
