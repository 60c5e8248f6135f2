"""What a folder is for, by its name and its neighbours'. What a server declares goes before that."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import lru_cache

from foldwise.mailboxes.folder_words import MARK_WORDS, MONTHS, ROLE_NAMES, bare_words, name_set
from foldwise.mailboxes.periods import without_dates
from foldwise.mailboxes.protocol import Role

FEWEST_MONTHS = 4  # Side by side, fewer may be people: April, May and June.

# However a sync tool has spelt the separator after them.
_GMAIL_PARENT = re.compile(r"(?i)(?:inbox[./])?\[(?:gmail|google ?mail)\][\W_]*")
_OTHER_PARENTS = re.compile(r"(?i)(?:inbox(?: ?[./\\|:^_-]+ ?)(?=.)|\[imap\][\W_]*)+")
_GMAIL_ALL_MAIL = ("todos", "wszystkie")  # Anywhere else these could be a person's own names.
_SECOND_COPY = re.compile(r" ?(?:\([^()]*\)|\d\d?)$")  # Clients make "Trash-1" and "Sent (ann@example.org)".
_EVERYDAY_WORDS = name_set(
    "bin, bulk, deleted, quarantine, lixo, kosz, koš, kuka, gelöscht, garbage, rubbish, sampah, smeće, skräp"
)
_DISCARDING = (Role.TRASH, Role.JUNK)


def comparable(name: str) -> str:
    """Equal for two ways of typing one folder's name.

    >>> comparable("Junk_E-mail")
    'junk e mail'
    """
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFC", name).casefold()).strip()


@lru_cache(maxsize=4096)
def role_of(name: str) -> Role:
    """`name` has "/" between its levels. Folders inside Trash, Sent and the like share that role.

    >>> [role_of(name).value for name in ("Papierkorb", "Archive/2025", "INBOX/Bills", "Archive/Clients")]
    ['trash', 'archive', 'own', 'own']
    """
    if gmail := _GMAIL_PARENT.match(name):
        below = bare_words(re.split(r"[./]", name[gmail.end() :])[0])
        return Role.ALL if below in _GMAIL_ALL_MAIL else ROLE_NAMES.get(below, Role.VIEW)
    if ROLE_NAMES.get(bare_words(name)) is Role.INBOX and "/" not in name:
        return Role.INBOX
    parents = _OTHER_PARENTS.match(name)  # Some servers keep every folder inside the inbox.
    name = name[parents.end() :] if parents else name
    levels = without_dates(name).split("/")
    if _named_role(levels[0]) is Role.INBOX:
        if len(levels) == 1:
            return Role.OWN if levels == [name] and parents else Role.ARCHIVE
        del levels[0]
    if levels == [""]:
        return Role.ARCHIVE
    if (role := _named_role(levels[0])) not in (Role.OWN, Role.INBOX):
        return role
    # Dots count too, in case the source's separator was not recognised.
    pieces = [*levels[1:], *(piece for level in levels if "." in level for piece in level.split("."))]
    deeper = (_named_role(piece) for piece in pieces if bare_words(piece) not in _EVERYDAY_WORDS)
    return next((role for role in deeper if role in _DISCARDING), Role.OWN)


def roles_of(names: Collection[str], declared: Mapping[str, Role] | None = None) -> dict[str, Role]:
    """The roles of all a source's folders. `declared` has those that the source itself knows.

    >>> roles = roles_of(["Job/Inbox", "Job/Sent", "Job/Trash", "Invoices/Sent"])
    >>> [role.value for role in roles.values()]
    ['archive', 'sent', 'trash', 'own']
    """
    known = _told_by_neighbours(names) | dict(declared or {})
    return {name: _inherited_role(name, known) for name in names}


def _named_role(level: str) -> Role:
    return ROLE_NAMES.get(bare_words(_SECOND_COPY.sub("", level)), Role.OWN)


def _inherited_role(name: str, known: Mapping[str, Role]) -> Role:
    parent = name
    while parent:
        role = known.get(parent)
        if role is Role.ARCHIVE:
            return role_of("Archive" + name.removeprefix(parent))
        if role and (role is not Role.INBOX or parent == name):
            return role
        parent = parent.rpartition("/")[0]
    return role_of(name)


def _told_by_neighbours(names: Collection[str]) -> dict[str, Role]:
    """Another account's folders kept under one parent, Gmail's views, and the months of no year."""
    special: dict[str, dict[str, Role]] = defaultdict(dict)
    for name in names:
        parent, _, level = name.rpartition("/")
        if parent and role_of(parent) is Role.OWN and (role := _named_role(level)) is not Role.OWN:
            special[parent][name] = role
    told = {
        name: Role.ARCHIVE if role is Role.INBOX else role
        for roles in special.values()
        if len(kinds := set(roles.values())) > 1 and kinds & {Role.INBOX, *_DISCARDING}
        for name, role in roles.items()
    }
    if Role.ALL in map(role_of, names):  # Gmail's, which a sync tool has taken out of [Gmail].
        told |= {name: Role.VIEW for name in names if bare_words(name) in MARK_WORDS}
    months = [name for name in names if _is_month(bare_words(name))]
    return told | dict.fromkeys(months if len(months) >= FEWEST_MONTHS else [], Role.ARCHIVE)


def _is_month(words: str) -> bool:
    """Or a quarter, and perhaps with its year in two digits."""
    return (word := re.sub(r" ?\d\d$", "", words)) in MONTHS or word in ("q1", "q2", "q3", "q4")
