"""How a source on disk spells its folders: what separates their levels, and what comes before them all.

Maildir++ says so by a leading dot, and a tree by its directories. OfflineIMAP, mbsync's Flatten and some
exporters write a server's names side by side, as INBOX.Money.Bills, and there it has to be worked out.
An IMAP server tells its own.
"""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple, Self

from foldwise.mailboxes.files import readable_name
from foldwise.mailboxes.folder_words import ROLE_NAMES, bare_words

_SEPARATORS = ".|^\\"
_SERVERS_PARENT = re.compile(r"(?i)inbox|\[[\w ]+\]")
_DOMAIN = re.compile(r"[A-Za-z0-9]\.(?:com|org|net|edu|gov|info|biz|dev|app|example|[a-z]{2})$")
_MODIFIED_UTF7 = re.compile(r"(?:[ -%'-~]|&-|&[A-Za-z0-9+,]{3,}-)*")


class Layout(NamedTuple):
    separator: str = "/"
    prefix: str = ""  # As "INBOX.", on servers that keep every folder inside the inbox.
    names: frozenset[str] = frozenset()

    @classmethod
    def of(cls, names: Collection[str]) -> Self:
        """`names` are all of one source's, with "/" wherever the store itself shows a level.

        >>> layout = Layout.of(["INBOX", "INBOX.Money.Bills", "INBOX.example.org"])
        >>> layout.readable("INBOX.Money.Bills"), layout.readable("INBOX.example.org"), layout.written("A/B")
        ('Money/Bills', 'example.org', 'INBOX.A.B')
        """
        known, nested = frozenset(names), any("/" in name for name in names)
        for separator in _SEPARATORS:
            if any(_shows_separator(name, separator, known, nested) for name in names):
                others = [name for name in names if name.upper() != "INBOX"]
                inside = sum(name.startswith(f"INBOX{separator}") for name in others)
                return cls(separator, f"INBOX{separator}" if 2 * inside > len(others) else "", known)
        return cls()

    def readable(self, name: str) -> str:
        """With "/" between its levels, and without the prefix."""
        if self.separator == "/":
            return name
        first, *rest = name.split(self.separator)
        readable, parent, is_domain = first, first, _DOMAIN.search(name)
        for number, piece in enumerate(rest, 1):
            child = f"{parent}{self.separator}{piece}"
            if is_domain:
                splits = _is_fixed_parent(parent) or (parent in self.names and number < len(rest))
            else:
                splits = bool(parent and piece[:1].strip())  # Not in "Dr. Lee".
            readable, parent = f"{readable}{'/' if splits else self.separator}{piece}", child
        inner = readable.removeprefix("INBOX/") if self.prefix else readable
        return readable if inner.upper() == "INBOX" or inner in self.names else inner

    def written(self, name: str) -> str:
        return self.prefix + name.replace("/", self.separator)


def _is_fixed_parent(name: str) -> bool:
    return bool(_SERVERS_PARENT.fullmatch(name))


def _shows_separator(name: str, separator: str, names: frozenset[str], nested: bool) -> bool:
    top, _, rest = name.partition(separator)
    if not rest[:1].strip():
        return False
    if _is_fixed_parent(top):
        return True
    if nested or _DOMAIN.search(name):
        return False
    parent, _, last = name.rpartition(separator)
    return top in names or parent in names or bare_words(top) in ROLE_NAMES or bare_words(last) in ROLE_NAMES


def decoded_level(filename: str) -> str:
    """IMAP servers write modified UTF-7 (RFC 3501, 5.1.3); other tools write the name as it is."""
    level = readable_name(filename)
    if "&" in level and _MODIFIED_UTF7.fullmatch(level):
        from imapclient import imap_utf7

        with suppress(UnicodeError):
            decoded: str = imap_utf7.decode(level.encode())
            decoded.encode()  # Refuses half of a surrogate pair.
            return decoded
    return level
